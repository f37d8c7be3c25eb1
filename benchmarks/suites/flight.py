"""`record --keep`: a soak of 30 minutes, 50 kills, and its cost beside a plain recording.

$FLIGHT_PARTS chooses among soak, kills, cost and threads.
$FLIGHT_SOAK_SECONDS shortens the first.
"""

import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from devkit import dotnet
from devkit.cache import ROOT
from harness.bench import Bench, markdown_table, size

KEEP_SECONDS = 30
LOOK_EVERY = 2
CHECK_EVERY = 20  # Less than the span, so that every edge is seen.
STRETCHES = 6
KILLS = 50
COST_PAIRS = 25  # One pair varies by a tenth.
COST_ROUNDS = 2000
THREAD_ROUNDS = 4000
SMALL_HEAP = {"DOTNET_GCgen0size": "400000"}


def flight_program(bench: Bench) -> dotnet.Program:
    source = ROOT / "tests/programs/flight"
    return dotnet.build(bench.sdk, source, properties=dotnet.FOR_EVERY_RUNTIME)


def output(bench: Bench, *words: object) -> str:
    command = [str(word) for word in (bench.tracelift, *words)]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def info(bench: Bench, folder: Path) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(output(bench, "info", folder, "--json"))
    return result


@contextmanager
def recorder(bench: Bench, folder: Path, *words: object) -> Iterator["subprocess.Popen[bytes]"]:
    """Enters once it records."""
    command = [str(word) for word in (bench.tracelift, "record", "-o", folder, *words)]
    log = folder.with_suffix(".log")
    with log.open("wb") as sink:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sink, stderr=sink)
    with process:
        try:
            while "Recording " not in log.read_text():
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.01)
            yield process
        finally:
            process.terminate()


def private_memory(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon:"))


def cpu_seconds(pid: int) -> float:
    """With that of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def disk_use(folder: Path) -> int:
    usage = subprocess.run(["du", "-sb", folder], capture_output=True, check=False, text=True)
    return int(usage.stdout.split()[0])


def thrown_numbers(bench: Bench, folder: Path) -> Counter[int]:
    lines = output(bench, "events", folder, "--filter", "ExceptionThrown$", "--json").splitlines()
    events = (json.loads(line) for line in lines)
    return Counter(
        int(event["fields"]["ExceptionMessage"]) for event in events if "fields" in event
    )


def report_growth(bench: Bench, looks: list[tuple[int, ...]]) -> None:
    """Sets the last stretch against the second: the first holds the start-up."""
    step = len(looks) // STRETCHES
    stretches = [looks[i * step : (i + 1) * step] for i in range(STRETCHES)]
    medians = [
        [statistics.median(column) for column in zip(*each, strict=True)] for each in stretches
    ]
    names = ["Disk", "The recorder's private memory", "The program's private memory", "Unrecorded"]
    rows = [[name, *(size(each[i]) for each in medians)] for i, name in enumerate(names)]
    bench.note(markdown_table(["Median in each sixth", *map(str, range(1, STRETCHES + 1))], rows))
    for i, name in enumerate(names[:-1]):
        bench.at_most(f"{name}: last sixth over second", medians[-1][i] / medians[1][i], 1.1)


def soak(bench: Bench) -> None:
    seconds = int(os.environ.get("FLIGHT_SOAK_SECONDS", "1800"))
    folder = bench.scratch / "soak.trace"
    flags = ["--keep", f"{KEEP_SECONDS}s", "--heap-every", "10s"]
    looks: list[tuple[int, ...]] = []
    seen: set[int] = set()
    twice = 0

    def check_numbers() -> None:
        nonlocal twice
        numbers = thrown_numbers(bench, folder)
        twice += numbers.total() - len(numbers)
        seen.update(numbers)

    # The threads that come and go throw nothing: see threads().
    # A small young generation reaches its full size early.
    program = flight_program(bench)
    with program.start(env=SMALL_HEAP) as target, program.start(env=SMALL_HEAP) as unrecorded:
        with recorder(bench, folder, "-p", target.pid, *flags) as run:
            for command in ("work 6", "count 5", "silent-threads 10"):
                target.ask(command)
                unrecorded.ask(command)
            start = time.monotonic()
            while time.monotonic() - start < seconds:
                time.sleep(LOOK_EVERY)
                memories = (private_memory(each.pid) for each in (run, target, unrecorded))
                looks.append((disk_use(folder), *memories))
                if len(looks) % (CHECK_EVERY // LOOK_EVERY) == 0:
                    check_numbers()
            load = cpu_seconds(target.pid) / seconds
            thrown = int(target.ask("stop"))
        check_numbers()
    bench.note(f"A soak of {seconds} s at {load:.2f} cores, with {thrown:,} numbered throws.")
    if lost := sorted(set(range(1, thrown + 1)) - seen):
        bench.note(f"The first lost throws are {lost[:10]}.")
    report_growth(bench, looks)
    bench.at_most("throws lost", thrown - len(seen), 0, "")
    bench.at_most("throws counted twice", twice, 0, "")
    bench.at_most(
        "unnamed frames after the soak", 100 * info(bench, folder)["unknown_frame_share"], 1, "%"
    )


def kill_once(bench: Bench, chance: random.Random, turn: int) -> float:
    """Varies whom it kills, and whether it launches. Returns the share of named frames."""
    program = flight_program(bench)
    folder = bench.scratch / f"kill-{turn}.trace"
    load = ["work 2", "count 3", "threads 3"]
    kills_recorder, launches = turn % 2, turn // 2 % 2
    with program.start(*([] if launches else load)) as target:
        how = ["--", *program.command(*load)] if launches else ["-p", str(target.pid)]
        with recorder(bench, folder, "--keep", "2s", *how) as run:
            pid = json.loads((folder / "manifest.json").read_text())["process"]["pid"]
            time.sleep(chance.uniform(0.5, 6))
            os.kill(run.pid if kills_recorder else pid, signal.SIGKILL)
            run.wait()
    found = info(bench, folder)
    shutil.rmtree(folder)
    return 1 - float(found["unknown_frame_share"]) if found["samples"] else 0


def kills(bench: Bench) -> None:
    chance = random.Random(1)
    named = [kill_once(bench, chance, turn) for turn in range(KILLS)]
    bench.note(
        f"After {KILLS} kills, the median share of named frames is {statistics.median(named):.2%}."
    )
    bench.at_least("named frames after the worst kill", 100 * min(named), 99, "%")
    bench.at_most("kills that left 99% or less", sum(share <= 0.99 for share in named), 0, "")


def cost(bench: Bench) -> None:
    """The CPU time of both processes for fixed work, which throws and starts threads.

    The span is short, so that even a short turn has several cuts.
    """
    ratios = []
    with flight_program(bench).start(f"rounds {COST_ROUNDS}") as target:
        target.read_line()

        def timed(name: str, *flags: str) -> float:
            folder = bench.scratch / name
            with recorder(bench, folder, "-p", target.pid, *flags) as run:
                children = Path(f"/proc/{run.pid}/task/{run.pid}/children")

                def used() -> float:
                    relays = [int(pid) for pid in children.read_text().split()]
                    return sum(cpu_seconds(pid) for pid in (target.pid, run.pid, *relays))

                before = used()
                target.ask(f"rounds {COST_ROUNDS}")
                time.sleep(0.6)  # For the last events, and a change of session that is under way.
                return used() - before

        for pair in range(COST_PAIRS):
            turns = {"plain": (), "keep": ("--keep", "10s")}
            order = sorted(turns, reverse=bool(pair % 2))
            took = {name: timed(f"{name}-{pair}", *turns[name]) for name in order}
            ratios.append(took["keep"] / took["plain"])
    bench.note(
        f"CPU time with --keep over without: {', '.join(f'{ratio:.3f}' for ratio in ratios)}."
    )
    bench.at_most("CPU time with --keep, over a plain recording's", statistics.median(ratios), 1.03)


def threads(bench: Bench) -> None:
    """What the runtime keeps of each thread that has sent an event and ended."""
    rows = []
    for runtime in filter(None, map(dotnet.find_runtime, (10, 11))):
        row = [f".NET {runtime.major}"]
        for name, flags in (("plain", ()), ("keep", ("--keep", f"{KEEP_SECONDS}s"))):
            folder = bench.scratch / f"threads-{runtime.major}-{name}"
            with (
                flight_program(bench).start(runtime=runtime, env=SMALL_HEAP) as target,
                recorder(bench, folder, "-p", target.pid, *flags),
            ):
                target.ask(f"rounds {THREAD_ROUNDS}")
                before = private_memory(target.pid)
                target.ask(f"rounds {THREAD_ROUNDS}")
                row.append(f"{(private_memory(target.pid) - before) / THREAD_ROUNDS:.0f}")
        rows.append(row)
    bench.note(markdown_table(["Bytes kept for each thread that throws", "Plain", "--keep"], rows))


def run(bench: Bench) -> None:
    parts = {"soak": soak, "kills": kills, "cost": cost, "threads": threads}
    for name in os.environ.get("FLIGHT_PARTS", " ".join(parts)).replace(",", " ").split():
        parts[name](bench)
