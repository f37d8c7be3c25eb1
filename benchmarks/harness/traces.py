"""Real CPU traces of the workloads, recorded once with dotnet-trace and then kept."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from devkit import dotnet
from devkit.cache import CACHE, ROOT, cached_file

WORKLOADS = ROOT / "benchmarks/workloads"
MEGABYTE = 1_000_000
LARGE_BYTES = {"busy": 200 * MEGABYTE, "idle": 42 * MEGABYTE}
# The names of methods follow the samples once the session is told to stop.
RUNDOWN_BYTES = 250_000


def collect(sdk: dotnet.Runtime, tool: Path, target: list[str], size: int, output: Path) -> None:
    """Records until the trace has that size. `target` ends with "-p PID" or "-- COMMAND"."""
    with subprocess.Popen(
        [str(tool), "collect", "--output", str(output), *target],
        env={**os.environ, **sdk.env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    ) as collector:
        while (not output.exists() or output.stat().st_size < size) and collector.poll() is None:
            time.sleep(0.02)
        collector.send_signal(signal.SIGINT)
    if not output.exists() or output.stat().st_size < size:
        raise RuntimeError(f"dotnet-trace ended early, with status {collector.returncode}")


def _record(sdk: dotnet.Runtime, tool: Path, workload: str, size: int, output: Path) -> None:
    print(f"recording {size / MEGABYTE:.0f} MB of the {workload} workload", file=sys.stderr)
    with dotnet.build(sdk, WORKLOADS / workload).start() as target:
        time.sleep(2)  # The JIT settles, so that traces of every size hold the same kind of stacks.
        collect(sdk, tool, ["-p", str(target.pid)], size - RUNDOWN_BYTES, output)


def recorded_trace(sdk: dotnet.Runtime, tool: Path, name: str) -> Path:
    """The trace WORKLOAD-SIZE: busy or idle, and large, small (a tenth of that) or tiny (1 MB)."""
    workload, size_name = name.split("-")
    large = LARGE_BYTES[workload]
    size = {"large": large, "small": large // 10, "tiny": MEGABYTE}[size_name]
    return cached_file(
        CACHE / "benchmarks" / f"{name}.nettrace",
        lambda output: _record(sdk, tool, workload, size, output),
    )
