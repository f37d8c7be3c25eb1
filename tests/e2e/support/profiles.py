"""Traces whose right answers are known, and ways to read a profile command's result."""

import collections
import functools
import subprocess
from pathlib import Path

from support.trace_writer import TraceWriter

LEDGER = Path(__file__).parents[2] / "captures" / "fs-ledger.nettrace.zst"
LEDGER_SHARES = {
    "FsLedger.Pricing.checksum": 0.5,
    "FsLedger.Pricing+rebates@27.Invoke": 0.3,
    "FsLedger.Pricing+settle@38-1.Invoke": 0.2,
}


@functools.cache
def ledger_bytes():
    return subprocess.run(["zstd", "-dc", LEDGER], check=True, capture_output=True).stdout


class Script(TraceWriter):
    """Samples written as "Main Work Leaf", root first. Methods are made up as they are named."""

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self._starts = {}
        self.module(0, "/app/App.dll")

    def addresses(self, stack):
        for name in stack.split():
            if name not in self._starts:
                self._starts[name] = 0x10000 + 0x100 * len(self._starts)
                self.method(0, self._starts[name], 0x100, name if "." in name else f"App.T.{name}")
        return [self._starts[name] + 0x10 for name in reversed(stack.split())]

    def tick(self, ms, *stacks, managed=True):
        """One pass of the sampler: a stack for thread 1, 2 and so on, or None to leave one out."""
        for index, stack in enumerate(stacks):
            if stack is not None:
                self.sample(
                    ms + index / 1000, self.addresses(stack), thread=index + 1, managed=managed
                )
        return self

    def ticks(self, count, *stacks, start=1, managed=True):
        for index in range(count):
            self.tick(start + index, *stacks, managed=managed)
        return self


def column(result, key, rows="functions"):
    """Values by name, added up over overloads, without the made-up methods' prefix and zeros."""
    values = collections.Counter()
    for row in result[rows]:
        values[row["name"].removeprefix("App.T.")] += row[key]
    return {name: value for name, value in values.items() if value}


def warnings(result):
    return [warning["code"] for warning in result["warnings"]]
