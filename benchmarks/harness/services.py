"""Web services for the suites to measure."""

import contextlib
import socket
import time
from collections.abc import Iterator

from devkit import dotnet
from devkit.process import RunningProgram

Address = tuple[str, int]


@contextlib.contextmanager
def serving(program: dotnet.Program) -> Iterator[tuple[RunningProgram, Address]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with program.start(address[1]) as target:
        try:
            yield target, address
        finally:
            target.process.terminate()


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads. This is how Linux numbers another process's clock."""
    return time.clock_gettime(~pid << 3 | 2)
