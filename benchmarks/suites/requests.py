"""What `record --requests` costs a service, and how fast `requests` reads a million of them."""

import contextlib
import json
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

from devkit import dotnet
from devkit.cache import ROOT
from harness.bench import Bench, markdown_table
from harness.growth import measure_growth
from harness.inputs import size_of
from harness.measure import Command
from harness.services import cpu_seconds, serving

REQUESTS, AWAITS, PER_BLOCK, BLOCKS_PER_WINDOW = 1_000_000, 3, 100, 100
CLIENTS, TURNS = 32, 5
WARMING_SECONDS, SETTLING_SECONDS, SECONDS = 5.0, 2.0, 1.0
HOSTING = "Microsoft.AspNetCore.Hosting"
TASKS = "System.Threading.Tasks.TplEventSource"
BRIDGE = "Microsoft-Diagnostics-DiagnosticSource"
TYPES = (
    (HOSTING, 3, ""),
    (HOSTING, 4, ""),
    (TASKS, 10, ""),
    (TASKS, 11, ""),
    (TASKS, 25, ""),
    (BRIDGE, 2, "Event"),
)
START, STOP, WAIT_BEGIN, WAIT_END, SET_ACTIVITY, BRIDGED = range(1, 7)
# Those of --requests, as far as this service has their events. The peer takes no CPU samples.
LISTENED_TO = (
    "Microsoft.AspNetCore/Microsoft.AspNetCore.Routing.EndpointMatched:-Request.RouteValues.*Enumerate",
    "Microsoft.AspNetCore/Microsoft.AspNetCore.Hosting.EndRequest:-httpContext.Response.StatusCode",
    "[AS]*/-Propagate:-Duration.Ticks",
)
SPECIFICATIONS = "\\n".join(LISTENED_TO)
PEER_PROVIDERS = (
    f'{HOSTING}:0:4,{TASKS}:0x40082:5,{BRIDGE}:0x802:4:FilterAndPayloadSpecs="{SPECIFICATIONS}"'
)
HOPS, LAST_CHUNK = b"GET /hops HTTP/1.1\r\nHost: localhost\r\n\r\n", b"0\r\n\r\n"


def utf16(text: str) -> bytes:
    return text.encode("utf-16-le") + b"\0\0"


def object_start(name: str, version: int) -> bytes:
    return b"\5\5\1" + struct.pack("<3I", version, version, len(name)) + name.encode() + b"\6"


def varint(number: int) -> bytes:
    return bytes([number & 127 | 128]) + varint(number >> 7) if number >> 7 else bytes([number])


def record(kind: int, payload: bytes, activity: bytes = b"") -> bytes:
    """A compressed event, 100 ns after the one before, on the same thread."""
    return (
        bytes([0x91 if activity else 0x81, kind, 100]) + activity + varint(len(payload)) + payload
    )


def bridged(name: str, key: str, value: str) -> bytes:
    return record(
        BRIDGED, utf16("Microsoft.AspNetCore") + utf16(name) + b"\1\0" + utf16(key) + utf16(value)
    )


ENTER, LEAVE = record(SET_ACTIVITY, bytes(16))[:-16], record(SET_ACTIVITY, bytes(16), bytes(16))
ENDED = bridged("Microsoft.AspNetCore.Hosting.EndRequest", "StatusCode", "200")
EVENTS_PER_REQUEST, AWAITS_PER_REQUEST = 6 + 6 * AWAITS + 8, AWAITS + 2


def activity_of(number: int) -> bytes:
    return b"\x1f" + struct.pack("<I", number + 1) + bytes(11)


def waits_of(number: int) -> list[tuple[int, int]]:
    """Each is a task and that of its waiter. The handler awaits three, and is two awaits deep."""
    first = (AWAITS + 2) * number + 3
    handler, outer = first + 1, first + 2
    later = [(outer + index, handler) for index in range(1, AWAITS)]
    return [(first, handler), (handler, outer), (outer, 2), *later]


def begin_wait(number: int, wait: tuple[int, int]) -> bytes:
    return record(WAIT_BEGIN, struct.pack("<5I", 1, 0, wait[0], 2, wait[1]), activity_of(number))


def end_wait(number: int, wait: tuple[int, int]) -> bytes:
    return LEAVE + record(WAIT_END, struct.pack("<3I", 1, 0, wait[0])) + ENTER + activity_of(number)


def awaits(number: int) -> bytes:
    return b"".join(begin_wait(number, wait) for wait in waits_of(number))


def request(number: int) -> bytes:
    """As the runtime reports one that awaits Task.Run three times."""
    activity = activity_of(number)
    first, *outer, second, third = waits_of(number)
    events = [
        ENTER + activity,
        record(START, utf16("GET") + utf16(f"/shop{number % 8}/orders/{number}"), activity),
        bridged("Microsoft.AspNetCore.Routing.EndpointMatched", "*Enumerate", f"[id, {number}]"),
    ]
    for begun in ([first, *outer], [second], [third]):
        events += [begin_wait(number, wait) for wait in begun]
        events += [LEAVE + ENTER + activity, end_wait(number, begun[0])]
    events += [end_wait(number, wait) for wait in outer]
    return b"".join([*events, ENDED, LEAVE, record(STOP, b"", activity)])


def write_trace(
    path: Path, requests: int, events_of: Callable[[int], bytes], each: int, *, is_trace: bool
) -> None:
    """The trace has a stack for its events, and started just before the other capture."""
    with path.open("wb") as file:

        def block(name: str, content: bytes) -> None:
            file.write(object_start(name, 2) + struct.pack("<I", len(content)))
            file.write(bytes(-file.tell() % 4) + content + b"\6")

        file.write(b"Nettrace\x14\0\0\0!FastSerialization.1" + object_start("Trace", 4))
        file.write(
            struct.pack("<8H2Q4I", 2026, 1, 4, 1, 0, 0, 0, 0, not is_trace, 10**9, 8, 100, 2, 10**6)
            + b"\6"
        )
        header = struct.pack("<2H2Q", 20, 1, 0, 0)
        for index, (provider, event_id, name) in enumerate(TYPES, 1):
            described = (
                struct.pack("<I", index)
                + utf16(provider)
                + struct.pack("<I", event_id)
                + utf16(name)
            )
            block("MetadataBlock", header + record(0, described + struct.pack("<Q3I", 0, 0, 4, 0)))
        for first in range(0, requests, PER_BLOCK):
            # A block's first event says which thread and time the others follow on from.
            sent = first * each + first // PER_BLOCK
            numbers = (WAIT_BEGIN, sent, 1, 0, 1, int(is_trace), 100 * sent, 20)
            opening = b"\x8f" + b"".join(map(varint, numbers)) + bytes(20)
            if is_trace and first // PER_BLOCK % BLOCKS_PER_WINDOW == min(first, 1):
                block("StackBlock", struct.pack("<3IQ", 1, 1, 8, 0x1010))
            block(
                "EventBlock",
                header + opening + b"".join(map(events_of, range(first, first + PER_BLOCK))),
            )
            if first // PER_BLOCK % BLOCKS_PER_WINDOW == 0:
                block("SPBlock", struct.pack("<QI", 100 * sent, 0))
        file.write(b"\1")


def write_recording(folder: Path, requests: int) -> Path:
    folder.mkdir()
    write_trace(folder / "trace.nettrace", requests, awaits, AWAITS_PER_REQUEST, is_trace=True)
    write_trace(folder / "requests.nettrace", requests, request, EVENTS_PER_REQUEST, is_trace=False)
    return folder


def measure_reading(bench: Bench) -> None:
    trace = write_recording(bench.scratch / "million.trace", REQUESTS)
    tenth = write_recording(bench.scratch / "tenth.trace", REQUESTS // 10)
    measure_growth(
        bench, "`requests`", tenth, trace, lambda path: Command([bench.tracelift, "requests", path])
    )
    result = bench.measure("requests, a million", [bench.tracelift, "requests", trace])
    counted = json.loads(subprocess.check_output([bench.tracelift, "requests", trace, "--json"]))[
        "count"
    ]
    bench.at_least("requests finds them all", counted, REQUESTS, "")
    bench.at_most("its memory", result.peak_bytes / 2**20, 300, " MB")
    for label, other in (("the same trace", trace), ("a CPU trace", bench.trace("busy-large"))):
        top = bench.measure(f"top, {label}", [bench.tracelift, "top", other])
        ratio = (result.cpu / size_of(trace)) / (top.cpu / size_of(other))
        bench.at_most(f"its CPU time per byte, against top on {label}", ratio, 2)


def cpu_per_request(pid: int, clients: list[socket.socket], seconds: float) -> float:
    """The server's microseconds for a request with three awaits."""
    end, used, count = time.perf_counter() + seconds, cpu_seconds(pid), 0
    while time.perf_counter() < end:
        for client in clients:
            client.sendall(HOPS)
        for client in clients:
            while not client.recv(4096).endswith(LAST_CHUNK):
                pass
        count += len(clients)
    return (cpu_seconds(pid) - used) / count * 1e6


@contextlib.contextmanager
def recording(bench: Bench, words: Sequence[object], output: Path) -> Iterator[None]:
    if not words:
        yield
        return
    command = list(map(str, [*words, "-o", output]))
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=bench.sdk.env, stdout=quiet, stderr=quiet) as recorder:
        try:
            while not output.exists() and recorder.poll() is None:
                time.sleep(0.02)
            yield
        finally:
            recorder.send_signal(signal.SIGINT)
    if recorder.returncode:
        raise RuntimeError(f"{command} exited with {recorder.returncode}")


def measure_cost(bench: Bench) -> None:
    """The recorders take turns, so that none gets a warmer server or a faster machine."""
    program = dotnet.build(bench.sdk, ROOT / "tests/programs/requests")
    with serving(program) as (server, address):
        clients = [socket.create_connection(address) for _ in range(CLIENTS)]
        peer = [bench.peer("dotnet-trace"), "collect", "--providers", PEER_PROVIDERS]
        ways: dict[str, list[object]] = {
            "record --requests": [bench.tracelift, "record", "--requests", "-p", server.pid],
            "No recording": [],
            "dotnet-trace, with the same providers": [*peer, "-p", server.pid],
        }
        costs: dict[str, list[float]] = {name: [] for name in ways}
        cpu_per_request(server.pid, clients, WARMING_SECONDS)
        for turn in range(TURNS):
            for index, (name, words) in enumerate(ways.items()):
                with recording(bench, words, bench.scratch / f"{turn}-{index}.nettrace"):
                    warming = SETTLING_SECONDS if turn or index else WARMING_SECONDS
                    cpu_per_request(server.pid, clients, warming if words else 0.1)
                    costs[name].append(cpu_per_request(server.pid, clients, SECONDS))
    rows = [
        [name, f"{median(cost):.0f} µs", f"{min(cost):.0f} to {max(cost):.0f}"]
        for name, cost in costs.items()
    ]
    bench.note(markdown_table(["Recorder", "Server CPU a request", "Range"], rows))
    added = median(costs["record --requests"]) - median(costs["No recording"])
    bench.at_most("--requests adds", added, 100, " µs")


def run(bench: Bench) -> None:
    measure_reading(bench)
    measure_cost(bench)
