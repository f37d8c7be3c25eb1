"""Runs the tracelift binary under test."""

import contextlib
import fcntl
import json
import os
import pty
import re
import shlex
import signal
import struct
import subprocess
import tempfile
import termios
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

SANITIZER_REPORT = re.compile(r"==\d+==ERROR: \w+Sanitizer|SUMMARY: \w+Sanitizer|: runtime error: ")
SANITIZER_STATUS = 99
ENVIRONMENT = {
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:allocator_may_return_null=1",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1",
    "GCOV_ERROR_FILE": os.devnull,
    "LC_ALL": "C.UTF-8",
    "TERM": "xterm-256color",
    "NO_COLOR": None,
    "COLUMNS": None,
}
TIMEOUT = 120


@dataclass(frozen=True)
class Result:
    status: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return self.stdout_bytes.decode()

    def json(self):
        return json.loads(self.stdout_bytes)


class Run:
    """A tracelift that has been started, in a process group of its own."""

    def __init__(self, command, env, stdout=None, stderr=None, **options):
        merged = {**os.environ, **ENVIRONMENT, **(env or {})}
        # Files, not pipes: nobody need read them while it runs.
        self._stdout, self._stderr = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            env={name: str(value) for name, value in merged.items() if value is not None},
            stdout=self._stdout if stdout is None else stdout,
            stderr=self._stderr if stderr is None else stderr,
            start_new_session=True,
            **options,
        )
        self.pid = self.process.pid

    def output(self):
        """What it has printed so far; `status` is None while it runs."""
        stdout, stderr = (
            os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)
            for file in (self._stdout, self._stderr)
        )
        return Result(self.process.poll(), stdout, stderr.decode(errors="replace"))

    def signal(self, number):
        self.process.send_signal(number)

    def finish(self, status=0, timeout=TIMEOUT, stdin=None):
        """Waits for the end and checks the exit status: a number, a tuple of them, or None."""
        __tracebackhide__ = True
        command = shlex.join(self.process.args)
        try:
            self.process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            pytest.fail(f"{command}\nstill ran after {timeout} s\n{self.output().stderr}")
        result = self.output()
        self.close()
        if result.status == SANITIZER_STATUS or SANITIZER_REPORT.search(result.stderr):
            pytest.fail(f"{command}\ntripped a sanitizer\n{result.stderr}")
        if status is None:
            expected = result.status >= 0
        else:
            expected = result.status in (status if isinstance(status, tuple) else (status,))
        if not expected:
            printed = result.stdout_bytes[-2000:].decode(errors="replace") + result.stderr
            pytest.fail(f"{command}\nexited with {result.status}, not {status}\n{printed}")
        return result

    def kill(self):
        """Ends it, and what it launched, if it still runs."""
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
            self.process.wait()

    def close(self):
        self.kill()
        self._stdout.close()
        self._stderr.close()


class Tracelift:
    """Arguments may be paths or numbers. A None in `env` removes that variable."""

    def __init__(self, path, cwd):
        self.path = path
        self._cwd = cwd
        self._runs = []

    def start(self, *args, env=None, wrapper=(), **options):
        """Starts it in the background, after the words of `wrapper`, with Popen's `options`."""
        command = [str(word) for word in (*wrapper, self.path, *args)]
        run = Run(command, env, **{"stdin": subprocess.DEVNULL, "cwd": self._cwd, **options})
        self._runs.append(run)
        return run

    def __call__(self, *args, stdin=None, status=0, timeout=TIMEOUT, **options):
        """Runs it to its end. `stdin` is bytes, text or a file's path, and comes through a pipe."""
        __tracebackhide__ = True
        if stdin is not None:
            options["stdin"] = subprocess.PIPE
            stdin = stdin.read_bytes() if isinstance(stdin, Path) else stdin
            stdin = stdin.encode() if isinstance(stdin, str) else stdin
        return self.start(*args, **options).finish(status, timeout, stdin)

    def json(self, command, *args, **options):
        """Runs a command with --json and returns what it printed, parsed."""
        __tracebackhide__ = True
        return self(command, "--json", *args, **options).json()

    def on_terminal(self, *args, columns=100, **options):
        """Runs it with stdout and stderr on a terminal, and returns the text that it wrote."""
        __tracebackhide__ = True
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, columns, 0, 0))
        screen = bytearray()

        def read_screen():
            with contextlib.suppress(OSError):  # Linux reports the other end's closing as an error.
                while data := os.read(ours, 65536):
                    screen.extend(data)

        reader = threading.Thread(target=read_screen, daemon=True)
        reader.start()
        try:
            self(*args, stdout=theirs, stderr=theirs, **options)
        finally:
            os.close(theirs)
            reader.join(5)
            os.close(ours)
            print(screen.decode(errors="replace"))  # pytest shows this when the test fails.
        return screen.decode().replace("\r\n", "\n")

    def close(self):
        for run in self._runs:
            run.close()
