"""How exact each sampler is, and how much it slows a program, beside dotnet-trace."""

import contextlib
import json
import os
import shutil
import signal
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from devkit import dotnet
from devkit.cache import ROOT
from devkit.process import RunningProgram
from harness.bench import Bench, markdown_table

PHASES = ("TightLoop", "SmallCalls", "Copying", "Allocating")
RECORDERS = ("kernel", "runtime", "dotnet-trace")
ROUNDS = 50  # About 0.8 s.
TURNS = 21
SETTLING_SECONDS = 0.3


@contextlib.contextmanager
def recording(bench: Bench, recorder: str, pid: int) -> Iterator[Path]:
    output = bench.scratch / recorder
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    trace = output / "trace.nettrace"
    words: list[object] = [bench.tracelift, "record", "--sampler", recorder, "-o", output]
    if recorder == "dotnet-trace":
        words = [bench.peer(recorder), "collect", "-o", trace]
    with subprocess.Popen(
        [str(word) for word in (*words, "-p", pid)],
        env={**os.environ, **bench.sdk.env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            while not trace.exists():
                if process.poll() is not None:
                    raise RuntimeError(f"{process.args!r} exited with {process.returncode}")
                time.sleep(0.02)
            time.sleep(SETTLING_SECONDS)
            yield output
        finally:
            process.send_signal(signal.SIGINT)


def work_seconds(target: RunningProgram) -> float:
    start = time.perf_counter()
    target.ask(f"rounds {ROUNDS}")
    return time.perf_counter() - start


def slowdowns(bench: Bench, target: RunningProgram) -> dict[str, float]:
    """In percent. Each recorded run is held against the unrecorded ones just before and after."""
    ratios: dict[str, list[float]] = {recorder: [] for recorder in RECORDERS}
    before = work_seconds(target)
    for recorder in RECORDERS * TURNS:
        with recording(bench, recorder, target.pid):
            recorded = work_seconds(target)
        after = work_seconds(target)
        ratios[recorder].append(2 * recorded / (before + after))
        before = after
    return {recorder: 100 * (statistics.median(ratios[recorder]) - 1) for recorder in RECORDERS}


def percentages(amounts: dict[str, float]) -> list[float]:
    return [100 * amounts[phase] / sum(amounts[each] for each in PHASES) for phase in PHASES]


def exactness(bench: Bench, sampler: str, target: RunningProgram) -> tuple[float, float]:
    """The largest error of a share in points, and that of the total in percent."""
    with recording(bench, sampler, target.pid) as folder:
        before = json.loads(target.ask("nothing 0"))
        after = json.loads(target.ask("phases 5000"))
    spent = {name: after[name] - before[name] for name in after}
    command = [str(bench.tracelift), "top", str(folder), "--json", "-n", "0"]
    top = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    sampled = dict.fromkeys((*PHASES, "SmallLeaf"), 0.0)
    sampled |= {row["name"].rpartition(".")[2]: row["total"] for row in top["functions"]}
    true, found = percentages(spent), percentages(sampled)
    rows = [
        [name, f"{a:.1f}%", f"{b:.1f}%"] for name, a, b in zip(PHASES, true, found, strict=True)
    ]
    rows.append(
        ["SmallLeaf, of SmallCalls", "", f"{sampled['SmallLeaf'] / sampled['SmallCalls']:.0%}"]
    )
    rows.append(["Total", f"{spent['user']:,.0f} ms", f"{top['total']:,.0f} ms"])
    bench.note(markdown_table(["Function", "Own clock", f"The {sampler}'s sampler"], rows))
    worst = max(abs(a - b) for a, b in zip(true, found, strict=True))
    return worst, 100 * abs(top["total"] / spent["user"] - 1)


def run(bench: Bench) -> None:
    with dotnet.build(bench.sdk, ROOT / "tests/programs/cpu-split").start() as target:
        target.ask("phases 3000")  # Until every method has its final code.
        share_error, total_error = exactness(bench, "kernel", target)
        exactness(bench, "runtime", target)
        slower = slowdowns(bench, target)
    rows = [[recorder, f"{percent:.1f}%"] for recorder, percent in slower.items()]
    bench.note(markdown_table(["Recorder", f"Slowdown, median of {TURNS}"], rows))
    bench.at_most("largest error of a share", share_error, 2, " points")
    bench.at_most("error of the total", total_error, 5, "%")
    bench.at_most("slowdown at 1 kHz", slower["kernel"], 3, "%")
    bench.at_most("slowdown, against dotnet-trace's", slower["kernel"], slower["dotnet-trace"], "%")
