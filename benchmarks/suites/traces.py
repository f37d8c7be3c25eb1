"""`top` and `convert` against dotnet-trace, on every trace of 40 MB or more."""

from pathlib import Path

from harness.bench import Bench
from harness.inputs import is_judged, name_trace, runtime_traces
from harness.measure import Command

ROUNDS = 5
SPEEDUP = 200
MEMORY_SAVING = 40
TINY_SPEEDUP = 50


def race(bench: Bench, name: str, trace: Path) -> None:
    peer = bench.peer("dotnet-trace")
    ours, theirs = bench.scratch / "ours.speedscope.json", bench.scratch / "peer.speedscope.json"
    convert = Command(
        [bench.tracelift, "convert", trace, "-o", ours],
        output=ours,
        before=lambda: ours.unlink(missing_ok=True),
    )
    commands = {"`top`": Command([bench.tracelift, "top", trace]), "`convert`": convert}
    measured = bench.measure_in_turns(name, commands, ROUNDS)
    top_words = [peer, "report", trace, "topN"]
    convert_words = [peer, "convert", trace, "--format", "speedscope", "-o", bench.scratch / "peer"]
    peers = {
        "`top`": bench.measure(f"{name}: `dotnet-trace report topN`", top_words, repeat=False),
        "`convert`": bench.measure(
            f"{name}: `dotnet-trace convert`", convert_words, output=theirs, repeat=False
        ),
    }
    theirs.unlink()
    for command, result in measured.items():
        what, other = f"{name}: {command}", peers[command]
        bench.at_least(f"{what} is faster", other.wall / result.wall, SPEEDUP)
        saving = other.peak_bytes / result.peak_bytes
        bench.at_least(f"{what} needs less memory", saving, MEMORY_SAVING)


def run(bench: Bench) -> None:
    traces = {name: trace for name, trace in runtime_traces(bench).items() if is_judged(trace)}
    bench.note("Traces: " + ", ".join(name_trace(*each) for each in traces.items()) + ".")
    for name, trace in traces.items():
        race(bench, name, trace)

    tiny = bench.trace("busy-tiny")
    ours = bench.measure("busy-tiny: `top`", [bench.tracelift, "top", tiny])
    words = [bench.peer("dotnet-trace"), "report", tiny, "topN"]
    peer = bench.measure("busy-tiny: `dotnet-trace report topN`", words)
    bench.at_least("busy-tiny: `top` is faster", peer.wall / ours.wall, TINY_SPEEDUP)
