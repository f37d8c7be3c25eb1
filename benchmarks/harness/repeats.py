"""Many short recordings of a program's variants, made in turns and then kept."""

import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devkit import dotnet
from devkit.cache import cached_directory

# Bursts of random length disturb runs unequally, which a steady load would not.
RIVAL = """
import random, time
while True:
    end = time.monotonic() + random.uniform(0.05, 1.5)
    while time.monotonic() < end:
        bytes(4_000_000).count(1)
    time.sleep(random.uniform(0.05, 1))
"""


@dataclass(frozen=True)
class Recording:
    """`other_cores` is how many cores other processes kept busy while it was made."""

    trace: Path
    other_cores: float


def _machine_cpu_seconds() -> float:
    user, nice, system, _, _, irq, softirq, steal = Path("/proc/stat").read_text().split()[1:9]
    return sum(map(int, (user, nice, system, irq, softirq, steal))) / os.sysconf("SC_CLK_TCK")


def _other_cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return _machine_cpu_seconds() - children.ru_utime - children.ru_stime


def _record(
    sdk: dotnet.Runtime, recorder: Sequence[object], command: Sequence[str], folder: Path
) -> Recording:
    trace, note = folder / "trace", folder / "cores"

    def collect(_: Path) -> None:
        start, others = time.perf_counter(), _other_cpu_seconds()
        subprocess.run(
            [*map(str, recorder), "--output", str(trace), "--", *command],
            env={**os.environ, **sdk.env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
        cores = (_other_cpu_seconds() - others) / (time.perf_counter() - start)
        note.write_text(f"{max(cores, 0):.2f}\n")

    cached_directory(folder, collect)
    return Recording(trace, float(note.read_text()))


@contextmanager
def machine(load: str) -> Iterator[None]:
    """If "loaded", a process a core computes and streams through memory 60% of the time."""
    count = (os.cpu_count() or 1) if load == "loaded" else 0
    rivals = [subprocess.Popen([sys.executable, "-c", RIVAL]) for _ in range(count)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def record_round(
    sdk: dotnet.Runtime,
    recorder: Sequence[object],
    commands: Mapping[str, Sequence[str]],
    pool: Path,
    number: int,
) -> dict[str, Recording]:
    """One new process for each variant's command, in an order that differs from round to round."""
    return {
        name: _record(sdk, recorder, commands[name], pool / f"{name}-{number}")
        for name in random.Random(number).sample(list(commands), len(commands))
    }
