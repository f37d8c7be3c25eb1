"""Child processes that run beside a test or a benchmark."""

import os
import queue
import subprocess
import threading
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import TypeVar

Self = TypeVar("Self", bound="RunningProgram")


class RunningProgram:
    """A child process that is talked to by lines. Leaving the `with` block ends it."""

    def __init__(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            text=True,
        )
        self.pid = self.process.pid
        self._lines: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=self._collect_lines, daemon=True).start()

    def _collect_lines(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                self._lines.put(line.rstrip("\n"))
        self._lines.put(None)

    def read_line(self, timeout: float = 120) -> str:
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"{self.process.args!r} printed nothing for {timeout} s") from None
        if line is None:
            raise EOFError(f"{self.process.args!r} ended with status {self.process.wait()}")
        return line

    def send(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def ask(self, line: str, timeout: float = 120) -> str:
        self.send(line)
        return self.read_line(timeout)

    def stop(self, timeout: float = 5) -> int:
        """Closes its standard input, kills it if that does not end it, and returns its status."""
        try:
            assert self.process.stdin
            self.process.stdin.close()
            return self.process.wait(timeout)
        except (subprocess.TimeoutExpired, BrokenPipeError):
            self.process.kill()
            return self.process.wait()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.stop()
