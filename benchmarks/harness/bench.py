"""What a suite's `run(bench)` works with. It collects figures and gives them as Markdown."""

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from devkit import dotnet
from harness.measure import Command, Measurement, measure, measure_in_turns
from harness.traces import MEGABYTE, WORKLOADS, recorded_trace


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def seconds(value: float) -> str:
    return f"{figure(value)} s" if value >= 1 else f"{figure(value * 1000)} ms"


def size(count: float) -> str:
    return f"{figure(count / MEGABYTE)} MB" if count >= MEGABYTE else f"{figure(count / 1000)} kB"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is text, and the others are figures."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


class Bench:
    """`scratch` is an empty folder that is removed when the suite ends."""

    def __init__(self, tracelift: Path, sdk: dotnet.Runtime, scratch: Path) -> None:
        self.tracelift = tracelift
        self.sdk = sdk
        self.scratch = scratch
        self.missed = 0
        self._measured: list[list[str]] = []
        self._targets: list[list[str]] = []
        self._notes: list[str] = []

    def peer(self, name: str) -> Path:
        tool = dotnet.find_peer(name)
        if not tool:
            raise RuntimeError(f"{name} is missing: run scripts/install peers")
        return tool

    def workload(self, name: str) -> dotnet.Program:
        """The Release build of benchmarks/workloads/NAME."""
        return dotnet.build(self.sdk, WORKLOADS / name)

    def trace(self, name: str) -> Path:
        """A CPU trace such as "busy-large", recorded the first time that it is asked for."""
        return recorded_trace(self.sdk, self.peer("dotnet-trace"), name)

    def measure(
        self,
        label: str,
        words: Sequence[object],
        *,
        output: Path | None = None,
        env: Mapping[str, str] | None = None,
        before: Callable[[], object] | None = None,
        status: int = 0,
        repeat: bool = True,
    ) -> Measurement:
        """Runs a command, several times if it is quick, and adds a row to the table."""
        print(f"measuring {label}", file=sys.stderr)
        command = Command(words, {**self.sdk.env, **(env or {})}, output, before, status)
        result = measure(command, self.scratch / f"run-{len(self._measured)}.stdout", repeat)
        self._add_row(label, result)
        return result

    def measure_in_turns(
        self, subject: str, commands: Mapping[str, Command], rounds: int
    ) -> dict[str, Measurement]:
        """For quick commands whose ratios matter. Each gets a row in the table."""
        print(f"measuring {subject}", file=sys.stderr)
        stdout = self.scratch / f"run-{len(self._measured)}.stdout"
        measured = measure_in_turns(list(commands.values()), stdout, rounds)
        results = dict(zip(commands, measured, strict=True))
        for label, result in results.items():
            self._add_row(f"{subject}: {label}", result)
        return results

    def _add_row(self, label: str, result: Measurement) -> None:
        times = [seconds(result.wall), seconds(result.cpu)]
        sizes = [size(result.peak_bytes), size(result.output_bytes)]
        self._measured.append([label, *times, *sizes, str(result.runs)])

    def measure_floor(self, label: str, file: Path) -> Measurement:
        """Merely reading the file, and unpacking it if it is packed."""
        read = ["dd", f"if={file}", "of=/dev/null", "bs=256K"]
        words = ["zstd", "--test", str(file)] if file.suffix == ".zst" else read
        return self.measure(f"{label}: reading it", words)

    def at_least(self, claim: str, value: float, target: float, unit: str = "×") -> None:
        self._target(claim, f"{figure(value)}{unit}", f"≥ {figure(target)}{unit}", value >= target)

    def at_most(self, claim: str, value: float, target: float, unit: str = "×") -> None:
        self._target(claim, f"{figure(value)}{unit}", f"≤ {figure(target)}{unit}", value <= target)

    def _target(self, claim: str, value: str, target: str, met: bool) -> None:
        self._targets.append([claim, value, target, "met" if met else "**missed**"])
        self.missed += not met

    def note(self, markdown: str) -> None:
        """Adds a paragraph, or a table of the suite's own, above the figures."""
        self._notes.append(markdown)

    def markdown(self) -> str:
        tables = [
            (["Command", "Wall", "CPU", "Peak memory", "Output", "Runs"], self._measured),
            (["Target", "Measured", "Wanted", "Result"], self._targets),
        ]
        return "\n\n".join(
            [*self._notes, *(markdown_table(*table) for table in tables if table[1])]
        )
