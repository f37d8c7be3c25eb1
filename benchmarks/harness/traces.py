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
LARGE_BYTES = {"busy": 200 * MEGABYTE, "idle": 120 * MEGABYTE}
# The names of methods follow the samples once the session is told to stop.
RUNDOWN_BYTES = 250_000


def _record(sdk: dotnet.Runtime, tool: Path, workload: str, size: int, output: Path) -> None:
    print(f"recording {size / MEGABYTE:.0f} MB of the {workload} workload", file=sys.stderr)
    with dotnet.build(sdk, WORKLOADS / workload).start() as target:
        time.sleep(2)  # The JIT settles, so that traces of every size hold the same kind of stacks.
        command = [str(tool), "collect", "--process-id", str(target.pid), "--output", str(output)]
        with subprocess.Popen(
            command,
            env={**os.environ, **sdk.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        ) as collector:
            while not output.exists() or output.stat().st_size < size - RUNDOWN_BYTES:
                if collector.poll() is not None:
                    raise RuntimeError(f"dotnet-trace ended early, status {collector.returncode}")
                time.sleep(0.02)
            collector.send_signal(signal.SIGINT)
        if collector.returncode != 0:
            raise RuntimeError(f"dotnet-trace failed with status {collector.returncode}")


def recorded_trace(sdk: dotnet.Runtime, tool: Path, name: str) -> Path:
    """The trace WORKLOAD-SIZE: busy or idle, and large, small (a tenth of that) or tiny (1 MB)."""
    workload, size_name = name.split("-")
    large = LARGE_BYTES[workload]
    size = {"large": large, "small": large // 10, "tiny": MEGABYTE}[size_name]
    return cached_file(
        CACHE / "benchmarks" / f"{name}.nettrace",
        lambda output: _record(sdk, tool, workload, size, output),
    )
