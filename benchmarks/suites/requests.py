"""What `record --requests` costs a service, and how fast `requests` reads a million of them."""

import contextlib
import http.client
import json
import os
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from devkit import dotnet
from devkit.cache import ROOT
from harness.bench import Bench, markdown_table

REQUESTS, AWAITS, PER_BLOCK, BLOCKS_PER_WINDOW = 1_000_000, 3, 100, 100
ROUNDS, MEASURED = 3, 2000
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
# Those of --requests that take no arguments.
PEER_PROVIDERS = f"{HOSTING}:0:4,{TASKS}:0x40082:5"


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
EVENTS_PER_REQUEST = 6 + 6 * AWAITS


def request(number: int) -> bytes:
    """As the runtime reports one that awaits Task.Run three times."""
    activity = b"\x1f" + struct.pack("<I", number + 1) + bytes(11)
    events = [
        ENTER + activity,
        record(START, utf16("GET") + utf16(f"/shop{number % 8}/orders/{number}"), activity),
        bridged("Microsoft.AspNetCore.Routing.EndpointMatched", "*Enumerate", f"[id, {number}]"),
    ]
    for task in range(AWAITS * number + 1, AWAITS * number + 1 + AWAITS):
        events += [
            record(WAIT_BEGIN, struct.pack("<5I", 1, 0, task, 2, 0), activity),
            LEAVE + ENTER + activity + LEAVE,
            record(WAIT_END, struct.pack("<3I", 1, 0, task)),
            ENTER + activity,
        ]
    return b"".join([*events, ENDED, LEAVE, record(STOP, b"", activity)])


def write_trace(path: Path) -> None:
    with path.open("wb") as file:

        def block(name: str, content: bytes) -> None:
            file.write(object_start(name, 2) + struct.pack("<I", len(content)))
            file.write(bytes(-file.tell() % 4) + content + b"\6")

        file.write(b"Nettrace\x14\0\0\0!FastSerialization.1" + object_start("Trace", 4))
        file.write(
            struct.pack("<8H2Q4I", 2026, 1, 4, 1, 0, 0, 0, 0, 0, 10**9, 8, 100, 2, 10**6) + b"\6"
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
        for first in range(0, REQUESTS, PER_BLOCK):
            # A block's first event says which thread and time the others follow on from.
            sent = first * EVENTS_PER_REQUEST + first // PER_BLOCK
            numbers = (SET_ACTIVITY, sent, 1, 0, 1, 100 * sent, 16)
            opening = b"\x87" + b"".join(map(varint, numbers)) + bytes(16)
            block(
                "EventBlock",
                header + opening + b"".join(map(request, range(first, first + PER_BLOCK))),
            )
            if first // PER_BLOCK % BLOCKS_PER_WINDOW == 0:
                block("SPBlock", struct.pack("<QI", 100 * sent, 0))
        file.write(b"\1")


def measure_reading(bench: Bench) -> None:
    trace = bench.scratch / "million.nettrace"
    write_trace(trace)
    result = bench.measure("requests, a million", [bench.tracelift, "requests", trace])
    counted = json.loads(subprocess.check_output([bench.tracelift, "requests", trace, "--json"]))[
        "count"
    ]
    bench.at_least("requests finds them all", counted, REQUESTS, "")
    bench.at_most("its memory", result.peak_bytes / 2**20, 300, " MB")
    for label, other in (("the same trace", trace), ("a CPU trace", bench.trace("busy-large"))):
        top = bench.measure(f"top, {label}", [bench.tracelift, "top", other])
        ratio = (result.cpu / trace.stat().st_size) / (top.cpu / other.stat().st_size)
        bench.at_most(f"its CPU time per byte, against top on {label}", ratio, 2)


def cpu_per_request(pid: int, port: int) -> float:
    """The server's microseconds for a request with three awaits."""

    def used() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as client:
        before = used()
        for _ in range(MEASURED):
            client.request("GET", "/hops")
            client.getresponse().read()
        return (used() - before) / MEASURED * 1e6


@contextlib.contextmanager
def recording(bench: Bench, words: Sequence[object]) -> Iterator[None]:
    if not words:
        yield
        return
    with subprocess.Popen(
        list(map(str, words)), env=bench.sdk.env, stdout=subprocess.DEVNULL
    ) as recorder:
        try:
            time.sleep(3)
            yield
        finally:
            recorder.send_signal(signal.SIGINT)


def measure_cost(bench: Bench) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = dotnet.build(bench.sdk, ROOT / "tests/programs/requests")
    with program.start(port) as server:
        ours = [bench.tracelift, "record", "-p", server.pid, "-o"]
        peer = [
            bench.peer("dotnet-trace"),
            "collect",
            "-p",
            server.pid,
            "--providers",
            PEER_PROVIDERS,
            "-o",
        ]
        ways: dict[str, list[object]] = {
            "No recording": [],
            "record --requests": [*ours, bench.scratch / "all", "--requests"],
            "record, with fewer providers": [
                *ours,
                bench.scratch / "few",
                "--providers",
                PEER_PROVIDERS,
            ],
            "dotnet-trace, with those providers": [*peer, bench.scratch / "peer.nettrace"],
        }
        costs = {}
        for name, words in ways.items():
            with recording(bench, words):
                warmed = [cpu_per_request(server.pid, port) for _ in range(3 * ROUNDS)]
                costs[name] = median(warmed[-ROUNDS:])
        server.process.terminate()
    bench.note(
        markdown_table(
            ["Recorder", "Server CPU a request"],
            [[name, f"{cost:.0f} µs"] for name, cost in costs.items()],
        )
    )
    bench.at_most("--requests adds", costs["record --requests"] - costs["No recording"], 100, " µs")


def run(bench: Bench) -> None:
    measure_reading(bench)
    measure_cost(bench)
