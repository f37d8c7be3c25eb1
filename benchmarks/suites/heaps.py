"""`heap` against dotnet-gcdump on a real heap of 9 million objects, and on generated extremes."""

import json
from pathlib import Path

from harness.bench import Bench, size
from harness.heaps import generate_heap, recorded_heap
from harness.measure import Measurement

OBJECTS = 9_000_000
BYTES_PER_OBJECT = 56
BYTES_PER_REFERENCE = 8
TIME_FOR_TEN_TIMES_THE_OBJECTS = 15
SNAPSHOTS = 8


def check_memory(bench: Bench, what: str, run: Measurement, heap: Measurement) -> None:
    result = json.loads(heap.stdout.read_text())
    allowed = BYTES_PER_OBJECT * result["objects"] + BYTES_PER_REFERENCE * result["references"]
    bench.at_most(
        f"{what}: memory over 56 B an object and 8 B a reference", run.peak_bytes / allowed, 1
    )


def measure_heap(bench: Bench, what: str, file: Path, repeat: bool = True) -> Measurement:
    words = [bench.tracelift, "heap", file, "--json"]
    return bench.measure(f"{what}: `tracelift heap`", words, repeat=repeat)


def real_heap(bench: Bench) -> None:
    large, small = recorded_heap(bench, OBJECTS), recorded_heap(bench, OBJECTS // 10)
    report = [bench.peer("dotnet-gcdump"), "report", large / "peer.gcdump"]
    peer = bench.measure("peer.gcdump: `dotnet-gcdump report`", report)
    for name, most in (("peer.gcdump", 1), ("walk.nettrace", 2), ("walk.nettrace.zst", 2)):
        bench.measure_floor(name, large / name)
        ours = measure_heap(bench, name, large / name)
        tenth = measure_heap(bench, f"{name}, a tenth", small / name)
        bench.at_most(f"{name}: time over the peer's", ours.wall / peer.wall, most)
        check_memory(bench, name, ours, ours)
        bench.at_most(
            f"{name}: time for ten times the objects",
            ours.wall / tenth.wall,
            TIME_FOR_TEN_TIMES_THE_OBJECTS,
        )

    result, walk = json.loads(ours.stdout.read_text()), large / "walk.nettrace"
    sizes = ", ".join(
        f"{file.name} {size(file.stat().st_size)}" for file in sorted(large.iterdir())
    )
    bench.note(
        f"Real heap: {result['objects']:,} objects, {result['references']:,} references; {sizes}."
    )
    refs = bench.measure("`tracelift refs`", [bench.tracelift, "refs", walk, "Line"], repeat=False)
    check_memory(bench, "`refs`", refs, ours)
    leaks = [bench.tracelift, "leaks", *[walk] * SNAPSHOTS]
    what = f"`leaks` on {SNAPSHOTS} snapshots"
    check_memory(bench, what, bench.measure(what, leaks, repeat=False), ours)


def generated_heap(bench: Bench, what: str, objects: int, children: list[int]) -> Measurement:
    file = bench.scratch / "generated.gcdump"
    generate_heap(file, objects, children)
    run = measure_heap(bench, what, file, repeat=objects <= 10_000_000)
    node = json.loads(run.stdout.read_text())["types"][0]
    if (node["count"], node["retained_bytes"]) != (objects, 24 * objects):
        raise RuntimeError(f"{what}: wrong result {node}")
    check_memory(bench, what, run, run)
    return run


def run(bench: Bench) -> None:
    real_heap(bench)
    generated_heap(bench, "a list of 10 million", 10_000_000, [1])
    small = generated_heap(bench, "a mesh of 10 million", 10_000_000, [7, -5, 1])
    large = generated_heap(bench, "a mesh of 100 million", 100_000_000, [7, -5, 1])
    bench.at_most(
        "mesh: time for ten times the objects",
        large.wall / small.wall,
        TIME_FOR_TEN_TIMES_THE_OBJECTS,
    )
