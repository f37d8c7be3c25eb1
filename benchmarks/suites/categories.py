"""How much of ordinary programs' time gets a name, held against what they count themselves.

A program counts its pauses by the clock, so they match CPU time only on an idle machine.
"""

import json
import os
import re
import resource
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

from devkit import dotnet
from devkit.cache import ROOT
from harness.bench import Bench, markdown_table

PROGRAMS = ROOT / "tests/programs"
ARGUMENTS = {"publisher": ["600"], "fs-pipeline": ["3"], "fs-phases": ["cpu", "300"]}
OWN_FIGURES = re.compile(r"(\d+) ms of GC pauses, (\d+) ms of JIT")
LOAD_SECONDS = 4
EMPTY_RUNS = 21


def start_recording(
    bench: Bench, command: Sequence[object], *flags: str
) -> "subprocess.Popen[str]":
    shutil.rmtree(bench.scratch / "recording", ignore_errors=True)
    words = [bench.tracelift, "record", "-o", bench.scratch / "recording", *flags, "--", *command]
    return subprocess.Popen(
        [str(word) for word in words],
        env={**os.environ, **bench.sdk.env},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def top(bench: Bench, *flags: str) -> Any:
    words = [str(bench.tracelift), "top", str(bench.scratch / "recording"), "--json", "-n", "0"]
    return json.loads(subprocess.run([*words, *flags], capture_output=True, check=True).stdout)


def record_service(bench: Bench) -> str:
    """Returns what the service printed."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = dotnet.build(bench.sdk, PROGRAMS / "service").command(str(port))
    with start_recording(bench, command, "--duration", f"{LOAD_SECONDS + 5}s") as recorder:
        time.sleep(3)
        load = [sys.executable, str(PROGRAMS / "service/load.py"), str(port), str(LOAD_SECONDS)]
        subprocess.run(load, check=False, capture_output=True)
        return recorder.communicate()[0]


def judge(bench: Bench, name: str, printed: str) -> list[str]:
    figures = OWN_FIGURES.search(printed)
    if not figures:
        raise RuntimeError(f"{name} did not print its figures")
    pauses, compiling = int(figures[1]), int(figures[2])
    split = top(bench, "--by", "category")
    percent = {row["name"]: 100 * row["self_share"] for row in split["categories"]}
    functions = {row["name"]: 100 * row["total_share"] for row in top(bench)["functions"]}
    paused = 100 * pauses / split["total"]
    jit_error = 100 * abs(top(bench, "--metric", "jit")["total"] / compiling - 1)
    bench.at_most(f"{name}: left as runtime", percent.get("runtime", 0), 10, "%")
    bench.at_most(f"{name}: with a missing frame", functions.get("[missing frame]", 0), 2, "%")
    bench.at_most(f"{name}: gc, from its pauses", abs(percent.get("gc", 0) - paused), 5, " points")
    bench.at_most(f"{name}: compile time, from JitInfo's", jit_error, 15, "%")
    return [
        name,
        ", ".join(f"{kind} {share:.0f}%" for kind, share in percent.items() if share >= 1),
    ]


def cpu_ms(bench: Bench, command: Sequence[object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(word) for word in command], env={**os.environ, **bench.sdk.env}, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def judge_empty_program(bench: Bench) -> None:
    command = bench.workload("empty").command()
    alone, profiled = [], []
    for _ in range(EMPTY_RUNS):
        alone.append(cpu_ms(bench, command))
        start_recording(bench, command).communicate()
        profiled.append(top(bench)["total"])
    true, found = statistics.median(alone), statistics.median(profiled)
    bench.note(
        f"An empty program takes {true:.1f} ms of CPU time, and its profile has {found:.1f} ms."
    )
    bench.at_most(
        "an empty program's profile, from its CPU time", 100 * abs(found / true - 1), 25, "%"
    )


def run(bench: Bench) -> None:
    rows = [judge(bench, "service", record_service(bench))]
    for name, arguments in ARGUMENTS.items():
        command = dotnet.build(bench.sdk, PROGRAMS / name).command(*arguments)
        rows.append(judge(bench, name, start_recording(bench, command).communicate()[0]))
    bench.note(markdown_table(["Program", "Categories"], rows))
    judge_empty_program(bench)
