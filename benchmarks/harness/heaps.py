"""Heap snapshots: real ones of the heap workloads, which are kept, and generated ones."""

import os
import struct
import subprocess
import sys
from array import array
from collections.abc import Sequence
from pathlib import Path

from devkit.cache import CACHE, cached_directory
from harness.bench import Bench

CHUNK = 1_000_000


def recorded_heap(bench: Bench, objects: int, workload: str = "heap") -> Path:
    """A folder with one heap as peer.gcdump, walk.nettrace and walk.nettrace.zst."""

    def run(*words: object) -> None:
        environment = {**os.environ, **bench.sdk.env}
        subprocess.run(list(map(str, words)), env=environment, stdout=sys.stderr, check=True)

    def record(folder: Path) -> None:
        recording = bench.scratch / f"recording-{workload}-{objects}"
        with bench.workload(workload).start(objects) as target:
            run(bench.tracelift, "snapshot", "-p", target.pid, "-o", recording, "--timeout", "5m")
            collect = [bench.peer("dotnet-gcdump"), "collect", "--timeout", 600]
            run(*collect, "-p", target.pid, "-o", folder / "peer.gcdump")
        (recording / "heap-001.nettrace.zst").rename(folder / "walk.nettrace.zst")
        run("zstd", "--decompress", "--quiet", folder / "walk.nettrace.zst")

    return cached_directory(CACHE / "benchmarks" / f"{workload}-{objects}", record)


def _string(text: str) -> bytes:
    return struct.pack("<i", len(text)) + text.encode()


def _object_start(name: str, version: int) -> bytes:
    return b"\4\4\1" + struct.pack("<2i", version, 0) + _string(name) + b"\6"


def generate_heap(path: Path, objects: int, children: Sequence[int]) -> None:
    """A .gcdump of 24-byte objects, each of which refers to those at these distances from it.

    A root holds the first. No distance is over 63 either way.
    """
    reach = max(map(abs, children))
    inner = bytes([2, len(children), *(distance & 127 for distance in children)])
    # Near the ends, a reference that would leave the heap goes to the next object instead.
    first = bytes([2, len(children), *[1] * len(children)])
    last = bytes([2, len(children), *[0] * len(children)])
    root = bytes([4, 1, 1])
    with path.open("wb") as out:
        out.write(_string("!FastSerialization.1") + _object_start("GCHeapDump", 10))
        out.write(_object_start("Graphs.MemoryGraph", 1) + struct.pack("<q2i", 24 * objects, 0, 3))
        for name, size in (("UNDEFINED", 0), ("Node", 24), ("[.NET Roots]", 0)):
            out.write(_string(name) + struct.pack("<i", size) + _string(""))
        out.write(struct.pack("<2i", objects + 1, 2))
        for start in range(0, objects, CHUNK):
            offsets = range(5 + start * len(inner), 5 + objects * len(inner), len(inner))
            out.write(array("I", offsets[:CHUNK]))
        out.write(struct.pack("<i", 5 + objects * len(inner)) + bytes(2) + root + first * reach)
        out.write(inner * (objects - 2 * reach))
        out.write(first * (reach - 1) + last + struct.pack("<iq", objects + 1, 0))
        for start in range(0, objects, CHUNK):
            out.write(array("Q", range(24 + start * 24, 24 + objects * 24, 24)[:CHUNK]))
        out.write(b"\6\1" + struct.pack("<2f", 1, 1) + b"\1\1" + bytes(44) + b"\6\6" + bytes(12))
