"""Wall time, CPU time and peak memory of one command."""

import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

# A command that is quicker than this is run again and again, for about this long in all.
QUICK_SECONDS = 5.0
MIN_REPEATS = 3
MAX_REPEATS = 51


@dataclass(frozen=True)
class Measurement:
    """Times are in seconds, and medians where `runs` is above one. `stdout` is the last run's."""

    wall: float
    cpu: float
    peak_bytes: int
    output_bytes: int
    runs: int
    stdout: Path


@dataclass(frozen=True)
class Command:
    """`output` is the file or folder that it writes, `before` is called ahead of every run."""

    words: Sequence[object]
    env: Mapping[str, str] | None = None
    output: Path | None = None
    before: Callable[[], object] | None = None
    status: int = 0


def _run(command: Command, stdout: Path, wrapper: Sequence[str] = ()) -> tuple[float, float]:
    words = [*wrapper, *map(str, command.words)]
    env = {**os.environ, **(command.env or {})}
    stderr = stdout.with_suffix(".stderr")
    if command.before:
        command.before()
    with stdout.open("wb") as out, stderr.open("wb") as err:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != command.status:
        printed = stdout.read_text(errors="replace")[-1000:] + stderr.read_text(errors="replace")
        raise RuntimeError(f"{shlex.join(words)} exited with {child.returncode}:\n{printed}")
    return wall, usage.ru_utime + usage.ru_stime


def _size(path: Path) -> int:
    if path.is_dir():
        return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
    return path.stat().st_size


def measure_in_turns(commands: Sequence[Command], stdout: Path, rounds: int) -> list[Measurement]:
    """Runs each once a round, so that a change in the machine's speed affects them alike."""
    firsts = [measure(command, stdout, repeat=False) for command in commands]
    runs = [[_run(command, stdout) for command in commands] for _ in range(rounds)]
    return [
        replace(
            first,
            wall=statistics.median(wall for wall, _ in times),
            cpu=statistics.median(cpu for _, cpu in times),
            runs=rounds,
        )
        for first, times in zip(firsts, zip(*runs, strict=True), strict=True)
    ]


def measure(command: Command, stdout: Path, repeat: bool = True) -> Measurement:
    # A child's peak memory starts from its parent's, so GNU time, which is tiny, is the parent.
    # Its own start-up would show in a quick command's time, so the repeats run without it.
    peak_file = stdout.with_suffix(".peak")
    runs = [_run(command, stdout, ["/usr/bin/time", "--format=%M", f"--output={peak_file}"])]
    first_wall = runs[0][0]
    if repeat and first_wall < QUICK_SECONDS:
        count = max(MIN_REPEATS, min(MAX_REPEATS, int(QUICK_SECONDS / first_wall)))
        runs = [_run(command, stdout) for _ in range(count)]
    return Measurement(
        wall=statistics.median(wall for wall, _ in runs),
        cpu=statistics.median(cpu for _, cpu in runs),
        peak_bytes=int(peak_file.read_text().split()[-1]) * 1024,
        output_bytes=_size(command.output or stdout),
        runs=len(runs),
        stdout=stdout,
    )
