"""A generated CPU trace in which most stacks occur once, the worst case for any reader.

At every tick each of 200 threads returns from some calls and makes new ones, through a call graph
of 2,000 methods. It is laid out as the runtime would write it, so dotnet-trace reads it too.
"""

import random
import struct
from pathlib import Path
from typing import BinaryIO

from devkit.cache import CACHE, cached_file

THREADS, METHODS, CALLS_PER_METHOD = 200, 2000, 4
SHALLOWEST, DEEPEST, MOST_RETURNS = 20, 60, 12
TICK_NS, SAMPLE_NS, TICKS_PER_WINDOW = 1_000_000, 500, 20
CODE_START, METHOD_SIZE, MODULE_ID = 0x7F00_0000_0000, 0x200, 0x7E00_0000_0000
SAMPLER_THREAD, FIRST_THREAD, MANAGED = 99, 1000, 2
TICKS = {"large": 700, "small": 70}

RUNDOWN = "Microsoft-Windows-DotNETRuntimeRundown"
# Provider, event id and version.
TYPES = (
    ("Microsoft-DotNETCore-SampleProfiler", 0, 0),
    (RUNDOWN, 144, 1),
    (RUNDOWN, 154, 2),
    (RUNDOWN, 146, 1),
)
SAMPLE, METHOD, MODULE, RUNDOWN_COMPLETE = range(1, 5)


def utf16(text: str) -> bytes:
    return text.encode("utf-16-le") + b"\0\0"


def varint(number: int) -> bytes:
    return bytes([number & 127 | 128]) + varint(number >> 7) if number >> 7 else bytes([number])


class TraceFile:
    """Writes nettrace version 4."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        file.write(b"Nettrace\x14\0\0\0!FastSerialization.1")
        self._begin("Trace", 4)
        file.write(struct.pack("<8H2Q4I", 2026, 1, 4, 1, 0, 0, 0, 0, 0, 10**9, 8, 100, 2, 10**6))
        file.write(b"\6")

    def _begin(self, name: str, version: int) -> None:
        self.file.write(b"\5\5\1" + struct.pack("<3I", version, version, len(name)))
        self.file.write(name.encode() + b"\6")

    def block(self, name: str, content: bytes) -> None:
        self._begin(name, 2)
        self.file.write(struct.pack("<I", len(content)))
        self.file.write(bytes(-self.file.tell() % 4) + content + b"\6")

    def records(self, name: str, compressed: bytes, earliest: int = 0, latest: int = 0) -> None:
        self.block(name, struct.pack("<2H2Q", 20, 1, earliest, latest) + compressed)

    def describe(self, index: int, provider: str, event_id: int, name: str, version: int) -> None:
        named = struct.pack("<I", index) + utf16(provider) + struct.pack("<I", event_id)
        payload = named + utf16(name) + struct.pack("<Q3I", 0, version, 4, 0)
        self.records("MetadataBlock", b"\x80\0" + varint(len(payload)) + payload)

    def end(self) -> None:
        self.file.write(b"\1")


def _whole_record(
    kind: int, sent: int, thread: int, stack: int, time: int, payload: bytes
) -> bytes:
    """One that takes nothing from the record before. `sent` events came before it."""
    numbers = (kind, sent, SAMPLER_THREAD, 0, thread, stack, time, len(payload))
    return b"\x8f" + b"".join(map(varint, numbers)) + payload


class _Walker:
    def __init__(self, chance: random.Random, callees: list[list[int]]) -> None:
        self.chance, self.callees = chance, callees
        self.methods = [0]
        self.returns: list[int] = []

    def next_stack(self) -> bytes:
        depth = max(len(self.returns) - self.chance.randint(1, MOST_RETURNS), 0)
        del self.methods[depth + 1 :], self.returns[depth:]
        wanted = depth + self.chance.randint(1, MOST_RETURNS)
        while len(self.returns) < min(max(wanted, SHALLOWEST), DEEPEST):
            caller, site = self.methods[-1], self.chance.randrange(CALLS_PER_METHOD)
            self.returns.append(CODE_START + caller * METHOD_SIZE + 0x40 * (site + 1))
            self.methods.append(self.callees[caller][site])
        leaf = CODE_START + self.methods[-1] * METHOD_SIZE + 0x10
        count = len(self.returns) + 1
        return struct.pack(f"<I{count}Q", 8 * count, leaf, *reversed(self.returns))


def _write_tick(trace: TraceFile, walkers: list[_Walker], tick: int) -> None:
    first_stack, time = tick % TICKS_PER_WINDOW * THREADS + 1, (tick + 1) * TICK_NS
    stacks = b"".join(walker.next_stack() for walker in walkers)
    trace.block("StackBlock", struct.pack("<2I", first_stack, THREADS) + stacks)
    state = struct.pack("<I", MANAGED)
    samples = [_whole_record(SAMPLE, tick * THREADS, FIRST_THREAD, first_stack, time, state)]
    samples += (
        b"\x0c" + varint(FIRST_THREAD + i) + varint(first_stack + i) + varint(SAMPLE_NS) + state
        for i in range(1, THREADS)
    )
    end = time + THREADS * SAMPLE_NS
    trace.records("EventBlock", b"".join(samples), time, end)
    if (tick + 1) % TICKS_PER_WINDOW == 0:
        trace.block("SPBlock", struct.pack("<QIQI", end, 1, SAMPLER_THREAD, (tick + 1) * THREADS))


def _rundown() -> list[tuple[int, bytes]]:
    jitted_and_optimised = 0x8 | 4 << 7
    events = []
    for method in range(METHODS):
        start, token = CODE_START + method * METHOD_SIZE, 0x06000001 + method
        place = struct.pack(
            "<3Q3I", method + 1, MODULE_ID, start, METHOD_SIZE, token, jitted_and_optimised
        )
        names = (f"Generated.Stage{method // 20}", f"Step{method % 20}", "void  (int32)")
        events.append((METHOD, place + b"".join(map(utf16, names)) + bytes(2)))
    module = struct.pack("<2Q2I", MODULE_ID, 1, 8, 0) + utf16("/app/Generated.dll") + utf16("")
    no_pdbs = bytes(2) + 2 * (bytes(20) + utf16(""))
    return [*events, (MODULE, module + no_pdbs), (RUNDOWN_COMPLETE, bytes(2))]


def _write(path: Path, ticks: int) -> None:
    chance = random.Random(1)
    callees = [chance.sample(range(1, METHODS), CALLS_PER_METHOD) for _ in range(METHODS)]
    walkers = [_Walker(chance, callees) for _ in range(THREADS)]
    with path.open("wb") as file:
        trace = TraceFile(file)
        for index, (provider, event_id, version) in enumerate(TYPES, 1):
            trace.describe(index, provider, event_id, "", version)
        for tick in range(ticks):
            _write_tick(trace, walkers, tick)
        end = (ticks + 1) * TICK_NS
        for sent, (kind, payload) in enumerate(_rundown(), ticks * THREADS):
            record = _whole_record(kind, sent, SAMPLER_THREAD, 0, end, payload)
            trace.records("EventBlock", record, end, end)
        trace.end()


def varied_trace(size: str) -> Path:
    """`size` is "large" (48 MB), or "small" for a tenth of that."""
    path = CACHE / "benchmarks" / f"varied-{size}.nettrace"
    return cached_file(path, lambda output: _write(output, TICKS[size]))
