"""`heap` against dotnet-gcdump on real heaps of 9 million objects, and on generated extremes."""

import json
from pathlib import Path

from harness.bench import Bench, size
from harness.growth import CPU_FOR_TEN_TIMES_THE_INPUT
from harness.heaps import generate_heap, recorded_heap
from harness.measure import Measurement

OBJECTS = 9_000_000
BYTES_PER_OBJECT = 56
BYTES_PER_REFERENCE = 8
SNAPSHOTS = 8
# A workload, and a type of which it has millions.
REAL_HEAPS = {"heap": "Line", "heap-service": "XElement"}


def check_memory(bench: Bench, what: str, run: Measurement, heap: Measurement) -> None:
    result = json.loads(heap.stdout.read_text())
    allowed = BYTES_PER_OBJECT * result["objects"] + BYTES_PER_REFERENCE * result["references"]
    bench.at_most(
        f"{what}: memory over 56 B an object and 8 B a reference", run.peak_bytes / allowed, 1
    )


def measure_heap(bench: Bench, what: str, file: Path, repeat: bool = True) -> Measurement:
    words = [bench.tracelift, "heap", file, "--json"]
    return bench.measure(f"{what}: `tracelift heap`", words, repeat=repeat)


def against_peer(bench: Bench, workload: str, common_type: str) -> None:
    folder = recorded_heap(bench, OBJECTS, workload)
    report = [bench.peer("dotnet-gcdump"), "report", folder / "peer.gcdump"]
    peer = bench.measure(f"{workload}: `dotnet-gcdump report`", report)
    for name in ("peer.gcdump", "walk.nettrace"):
        what, file = f"{workload}, {name} of {size((folder / name).stat().st_size)}", folder / name
        ours = measure_heap(bench, what, file)
        refs = bench.measure(
            f"{what}: `tracelift refs`", [bench.tracelift, "refs", file, common_type]
        )
        # The peer cannot read a walk.
        if name == "peer.gcdump":
            bench.at_least(f"{what}: faster than the peer", peer.wall / ours.wall, 2)
        bench.at_most(f"{what}: memory over the peer's", ours.peak_bytes / peer.peak_bytes, 1)
        bench.at_most(f"{what}: `refs` over `heap`", refs.wall / ours.wall, 1.5)
        check_memory(bench, f"{what}, `refs`", refs, ours)
    measure_heap(bench, f"{workload}, that walk in zstd", folder / "walk.nettrace.zst")
    result = json.loads(ours.stdout.read_text())
    bench.note(f"{workload}: {result['objects']:,} objects, {result['references']:,} references.")


def scaling(bench: Bench) -> None:
    walks = [recorded_heap(bench, count) / "walk.nettrace" for count in (OBJECTS, OBJECTS // 10)]
    for command, copies, *rest in (("heap", 1), ("refs", 1, "Line"), ("leaks", SNAPSHOTS)):
        large, small = (
            bench.measure(
                f"`{command}` on {copies} × {walk.parent.name}",
                [bench.tracelift, command, *[walk] * copies, *rest],
            )
            for walk in walks
        )
        claim = f"`{command}`: CPU time for ten times the objects"
        bench.at_most(claim, large.cpu / small.cpu, CPU_FOR_TEN_TIMES_THE_INPUT)


def generated_heap(bench: Bench, what: str, objects: int, children: list[int]) -> Measurement:
    file = bench.scratch / "generated.gcdump"
    generate_heap(file, objects, children)
    is_repeated = objects <= 10_000_000
    # A virtual machine's host is slow to supply memory for the first time, which a median hides.
    if not is_repeated:
        measure_heap(bench, f"{what}, the first time", file, repeat=False)
    run = measure_heap(bench, what, file, repeat=is_repeated)
    node = json.loads(run.stdout.read_text())["types"][0]
    if (node["count"], node["retained_bytes"]) != (objects, 24 * objects):
        raise RuntimeError(f"{what}: wrong result {node}")
    check_memory(bench, what, run, run)
    return run


def run(bench: Bench) -> None:
    for workload, common_type in REAL_HEAPS.items():
        against_peer(bench, workload, common_type)
    scaling(bench)
    generated_heap(bench, "a list of 10 million", 10_000_000, [1])
    small = generated_heap(bench, "a mesh of 10 million", 10_000_000, [7, -5, 1])
    large = generated_heap(bench, "a mesh of 100 million", 100_000_000, [7, -5, 1])
    claim = "mesh: CPU time for ten times the objects"
    bench.at_most(claim, large.cpu / small.cpu, CPU_FOR_TEN_TIMES_THE_INPUT)
