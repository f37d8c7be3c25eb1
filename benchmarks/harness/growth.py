"""How a command's CPU time grows with its input."""

from collections.abc import Callable
from pathlib import Path

from harness.bench import Bench
from harness.inputs import size_of
from harness.measure import Command

ROUNDS = 3
CPU_FOR_TEN_TIMES_THE_INPUT = 11


def measure_growth(
    bench: Bench, what: str, small: Path, large: Path, command_for: Callable[[Path], Command]
) -> None:
    commands = {"small": command_for(small), "large": command_for(large)}
    measured = bench.measure_in_turns(what, commands, ROUNDS)
    growth = size_of(large) / size_of(small)
    bench.at_most(
        f"{what}: CPU time for ten times the input",
        measured["large"].cpu / measured["small"].cpu * 10 / growth,
        CPU_FOR_TEN_TIMES_THE_INPUT,
    )
