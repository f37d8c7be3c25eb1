"""The other programs that tests lean on: the real viewers, the .NET SDK and the peer tools."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from devkit import dotnet
from devkit.browser import NODE, ORACLES, VIEWERS
from devkit.cache import ROOT


def run_tool(command, env=None, status=0, timeout=300):
    """Runs another program to its end, and returns its standard output."""
    __tracebackhide__ = True
    result = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    if result.returncode != status:
        output = result.stdout[-2000:] + result.stderr
        pytest.fail(f"{result.args} exited with {result.returncode}, not {status}\n{output}")
    return result.stdout


class Oracle:
    """Loads a file in a real viewer and returns what that saw. A refusal fails the test."""

    def _check(self, checker, file, *args, **options):
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        return json.loads(run_tool([NODE, ORACLES / checker, file, *args, *flags]))

    def pprof(self, file, *sample_type):
        return self._check("pprof", file, *sample_type)

    def speedscope(self, file, **options):
        """Takes png=PATH."""
        return self._check("speedscope", file, **options)

    def perfetto(self, file, **options):
        """Takes sql=QUERY and png=PATH."""
        return self._check("perfetto", file, **options)

    def go_pprof(self, *args):
        """The text of `go tool pprof ARGS`."""
        go = VIEWERS / "go"
        return run_tool([go / "bin/go", "tool", "pprof", *args], {"GOROOT": str(go)})


class Dotnet:
    def __init__(self, sdk):
        self.sdk = sdk

    def build(self, program, configuration="Release", **options):
        """Builds a folder, given by its path or its name under tests/programs/ or corpus/."""
        folders = [ROOT / "tests/programs" / program, ROOT / "corpus" / program]
        source = next(filter(Path.is_dir, folders), folders[0])
        return dotnet.build(self.sdk, source, configuration, **options)

    def run(self, program, *args, runtime=None, **options):
        """Runs a built program to its end, and returns its standard output."""
        return run_tool(program.command(*args, runtime=runtime), **options)


class Peer:
    """Runs dotnet-trace or dotnet-gcdump to its end, and returns its standard output."""

    def __init__(self, sdk):
        self._env = sdk.env

    def trace(self, *args, **options):
        return run_tool([dotnet.find_peer("dotnet-trace"), *args], self._env, **options)

    def gcdump(self, *args, **options):
        return run_tool([dotnet.find_peer("dotnet-gcdump"), *args], self._env, **options)
