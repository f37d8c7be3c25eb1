"""`top` and `convert` against dotnet-trace, on large, small and 1 MB CPU traces."""

from dataclasses import dataclass

from harness.bench import Bench, size
from harness.measure import Measurement

SPEEDUP = 100
MEMORY_SAVING = 20
TIME_FOR_TEN_TIMES_THE_INPUT = 11
TINY_SPEEDUP = 50


@dataclass(frozen=True)
class Contest:
    ours: Measurement
    peer: Measurement


def measure_top(bench: Bench, name: str) -> Contest:
    trace, peer = bench.trace(name), bench.peer("dotnet-trace")
    return Contest(
        bench.measure(f"{name}: `tracelift top`", [bench.tracelift, "top", trace]),
        bench.measure(f"{name}: `dotnet-trace report topN`", [peer, "report", trace, "topN"]),
    )


def measure_convert(bench: Bench, name: str) -> Contest:
    trace, peer = bench.trace(name), bench.peer("dotnet-trace")
    ours, theirs = bench.scratch / "ours.speedscope.json", bench.scratch / "peer.speedscope.json"
    return Contest(
        bench.measure(
            f"{name}: `tracelift convert`",
            [bench.tracelift, "convert", trace, "-o", ours],
            output=ours,
            before=lambda: ours.unlink(missing_ok=True),
        ),
        bench.measure(
            f"{name}: `dotnet-trace convert`",
            [peer, "convert", trace, "--format", "speedscope", "-o", bench.scratch / "peer"],
            output=theirs,
            before=lambda: theirs.unlink(missing_ok=True),
        ),
    )


def run(bench: Bench) -> None:
    names = ["busy-large", "busy-small", "busy-tiny", "idle-large", "idle-small"]
    sizes = {name: bench.trace(name).stat().st_size for name in names}
    bench.note("Traces: " + ", ".join(f"{name} {size(sizes[name])}" for name in names) + ".")

    for workload in ("busy", "idle"):
        large_name, small_name = f"{workload}-large", f"{workload}-small"
        bench.measure_floor(large_name, bench.trace(large_name))
        for command, measure in (("top", measure_top), ("convert", measure_convert)):
            large, small = measure(bench, large_name), measure(bench, small_name)
            ours, peer, what = large.ours, large.peer, f"{large_name}: `{command}`"
            bench.at_least(f"{what} is faster", peer.wall / ours.wall, SPEEDUP)
            bench.at_least(
                f"{what} needs less memory", peer.peak_bytes / ours.peak_bytes, MEMORY_SAVING
            )
            if command == "convert":
                bench.at_least(f"{what} writes less", peer.output_bytes / ours.output_bytes, 1)
            # A recording cannot be stopped at an exact size, so the ratio is scaled to ten.
            growth = sizes[large_name] / sizes[small_name]
            bench.at_most(
                f"{workload}: `{command}` time for ten times the input",
                ours.wall / small.ours.wall * 10 / growth,
                TIME_FOR_TEN_TIMES_THE_INPUT,
            )

    tiny = measure_top(bench, "busy-tiny")
    bench.at_least("busy-tiny: `top` is faster", tiny.peer.wall / tiny.ours.wall, TINY_SPEEDUP)
