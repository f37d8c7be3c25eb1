"""What recording costs: `record` against dotnet-trace, and `snapshot` against dotnet-gcdump."""

import json
import shutil
import statistics

from harness.bench import Bench

SECONDS = 10
PEER_OBJECTS = 9_000_000  # dotnet-gcdump silently stops at ten million.
MANY_OBJECTS = 30_000_000
TURNS = 3


def cpu_recording(bench: Bench, workload: str, *args: object) -> None:
    file = bench.scratch / f"{workload}.nettrace"
    with bench.workload(workload).start(*args) as target:
        flags = ["-p", target.pid, "--duration", f"00:00:{SECONDS}", "-o"]
        peer = bench.measure(
            f"dotnet-trace collect, {workload}, {SECONDS} s",
            [bench.peer("dotnet-trace"), "collect", *flags, file],
            output=file,
        )
        # The peer has only the runtime's sampler. Our default is the kernel's, where allowed.
        for sampler in ("runtime", "auto"):
            case, folder = f"{workload}, --sampler {sampler}", file.with_suffix(f".{sampler}")
            ours = bench.measure(
                f"record, {case}, {SECONDS} s",
                [bench.tracelift, "record", "--sampler", sampler, *flags, folder],
                output=folder,
            )
            bench.at_most(f"record's memory, {case}", ours.peak_bytes / peer.peak_bytes, 0.2)
            bench.at_most(f"record's CPU, {case}", ours.cpu / peer.cpu, 1)


def snapshot(bench: Bench, pid: int, objects: int) -> float:
    """Checks that every object arrived, and returns the wall time."""
    folder = bench.scratch / f"{objects}.trace"
    ours = bench.measure(
        f"snapshot, {objects:,} objects",
        [bench.tracelift, "snapshot", "-p", pid, "-o", folder],
        output=folder,
        before=lambda: shutil.rmtree(folder, ignore_errors=True),
        repeat=False,
    )
    heap = bench.measure(
        f"heap, {objects:,} objects",
        [bench.tracelift, "heap", folder, "--strict", "--json"],
        repeat=False,
    )
    counts = {row["name"]: row["count"] for row in json.loads(heap.stdout.read_text())["types"]}
    bench.at_most(f"objects missing of {objects:,}", abs(objects - counts["Crowd.Member"]), 0, "")
    return ours.wall


def peer_snapshot(bench: Bench, pid: int) -> float:
    """dotnet-gcdump often idles until near its timeout. Counting that would flatter us."""
    file = bench.scratch / "peer.gcdump"
    peer = bench.measure(
        f"dotnet-gcdump collect, {PEER_OBJECTS:,} objects",
        [bench.peer("dotnet-gcdump"), "collect", "-p", pid, "-o", file],
        output=file,
        before=lambda: file.unlink(missing_ok=True),
        repeat=False,
    )
    return min(peer.wall, peer.cpu)


def run(bench: Bench) -> None:
    cpu_recording(bench, "busy", 8)
    cpu_recording(bench, "idle")
    crowd = bench.workload("crowd")
    ratios = []
    # A new target each time, because its first walk also pays for fresh memory.
    for _ in range(TURNS):
        with crowd.start(PEER_OBJECTS) as target:
            ours = snapshot(bench, target.pid, PEER_OBJECTS)
        with crowd.start(PEER_OBJECTS) as target:
            ratios.append(ours / peer_snapshot(bench, target.pid))
    bench.at_most(f"snapshot's time, median of {TURNS} turns", statistics.median(ratios), 0.5)
    with crowd.start(MANY_OBJECTS) as target:
        snapshot(bench, target.pid, MANY_OBJECTS)
