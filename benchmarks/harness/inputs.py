"""The inputs on which the speed of reading traces is judged, by name."""

from pathlib import Path

from harness.bench import Bench, size
from harness.real_programs import PROGRAMS, kernel_recording, runtime_trace
from harness.synthetic import varied_trace
from harness.traces import MEGABYTE


def runtime_traces(bench: Bench) -> dict[str, Path]:
    """Those of the runtime's sampler."""
    tool = bench.peer("dotnet-trace")
    return {
        "busy": bench.trace("busy-large"),
        "idle": bench.trace("idle-large"),
        "varied": varied_trace("large"),
        **{program: runtime_trace(bench.sdk, tool, program) for program in PROGRAMS},
    }


def kernel_recordings(bench: Bench) -> dict[str, Path]:
    return {
        f"{program}, kernel": kernel_recording(bench.sdk, bench.tracelift, program)
        for program in PROGRAMS
    }


def captures_of(path: Path) -> list[Path]:
    return sorted(path.glob("*.nettrace")) if path.is_dir() else [path]


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in captures_of(path))


def is_judged(path: Path) -> bool:
    """Targets are for large traces and the kernel's recordings. Others are only measured."""
    return path.is_dir() or size_of(path) >= 40 * MEGABYTE


def name_trace(name: str, path: Path) -> str:
    return f"{name} {size(size_of(path))}"
