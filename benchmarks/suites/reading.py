"""The analysis of traces against a plain read, against one thread, and on ten times the input."""

from functools import partial
from pathlib import Path

from harness.bench import Bench
from harness.growth import measure_growth
from harness.inputs import captures_of, is_judged, kernel_recordings, name_trace, runtime_traces
from harness.measure import Command
from harness.synthetic import varied_trace

ROUNDS = 5
MOST_TIME_OF_PIPE = 2.5
SPEEDUP_OF_TWO_THREADS = 1.6
MOST_TIME_OF_TOP = 3
# FILE stands for the trace.
ANALYSES = (
    *(f"{name} FILE" for name in ("top", "tree", "lines", "info", "explain", "gc")),
    "top FILE --metric wall --hide Step1",
    "top FILE --metric wait",
    "events FILE",
    "diff FILE FILE",
    "report FILE -o -",
    *(
        f"convert FILE -o - --format {name}"
        for name in ("speedscope", "pprof", "perfetto", "folded")
    ),
)


def tracelift(bench: Bench, line: str, trace: Path) -> Command:
    return Command([bench.tracelift, *(trace if word == "FILE" else word for word in line.split())])


def measure_trace(bench: Bench, name: str, trace: Path) -> None:
    lines = {
        "`top`": "top FILE --threads 2",
        "`top`, one thread": "top FILE --threads 1",
        "`lines`": "lines FILE --threads 2",
        "`report`": "report FILE -o - --threads 2",
        "`explain`": "explain FILE --threads 2",
    }
    commands = {label: tracelift(bench, line, trace) for label, line in lines.items()}
    pipe = Command(["sh", "-c", 'cat "$@" | cat >/dev/null', "sh", *captures_of(trace)])
    measured = bench.measure_in_turns(name, {"`cat` into `cat`": pipe, **commands}, ROUNDS)
    if not is_judged(trace):
        return
    floor, top = measured["`cat` into `cat`"].wall, measured["`top`"].wall
    for label in ("`top`", "`lines`") if trace.is_dir() else ("`top`",):
        ratio = measured[label].wall / floor
        bench.at_most(f"{name}: {label} against the pipe", ratio, MOST_TIME_OF_PIPE)
    speedup = measured["`top`, one thread"].wall / top
    bench.at_least(f"{name}: two threads against one", speedup, SPEEDUP_OF_TWO_THREADS)
    for label in ("`report`", "`explain`"):
        bench.at_most(
            f"{name}: {label} against `top`", measured[label].wall / top, MOST_TIME_OF_TOP
        )


def run(bench: Bench) -> None:
    traces = {**runtime_traces(bench), **kernel_recordings(bench)}
    bench.note("Traces: " + ", ".join(name_trace(*each) for each in traces.items()) + ".")
    for name, trace in traces.items():
        measure_trace(bench, name, trace)
    for name, small, large in (
        ("varied", varied_trace("small"), traces["varied"]),
        ("busy", bench.trace("busy-small"), traces["busy"]),
    ):
        for line in ANALYSES:
            measure_growth(
                bench, f"{name}: `{line}`", small, large, partial(tracelift, bench, line)
            )
