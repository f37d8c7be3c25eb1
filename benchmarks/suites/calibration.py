"""How often `diff` cries wolf, and how often it finds a 20% slowdown in 30% of a program."""

import contextlib
import itertools
import json
import random
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence

from harness.bench import Bench, markdown_table
from harness.repeats import Recording, competing_load, record_round

SLOWED = "Calibration.Program.Pricing"
ROUNDS = 100
REDRAWS = 200
MOST_FALSE_ALARMS = 5
FEWEST_DETECTIONS = 90

Round = dict[str, Recording]


def record(bench: Bench, sampler: str, load: str) -> list[Round]:
    print(f"recording {ROUNDS} rounds ({sampler}, {load}), unless cached", file=sys.stderr)
    program, pool = bench.workload("calibration"), f"{sampler}-{load}"
    recorder = [bench.tracelift, "record", "--sampler", sampler]
    with competing_load() if load == "loaded" else contextlib.nullcontext():
        return [record_round(program, recorder, pool, number) for number in range(ROUNDS)]


def compare(bench: Bench, rounds: Sequence[Round], variant: str) -> tuple[str, str]:
    """The verdict of base against `variant`, and the first row's name."""
    base, new = ([str(one[name].trace) for one in rounds] for name in ("base", variant))
    words = [str(bench.tracelift), "diff", "--json", *base, "--vs", *new]
    result = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    return result["verdict"], result["functions"][0]["name"]


def tally(bench: Bench, groups: Sequence[Sequence[Round]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for group in groups:
        counts[f"same {compare(bench, group, 'same')[0]}"] += 1
        verdict, first = compare(bench, group, "slow")
        misplaced = verdict == "regressed" and first != SLOWED
        counts["slow misplaced" if misplaced else f"slow {verdict}"] += 1
    return counts


def describe(bench: Bench, condition: str, rounds: Sequence[Round]) -> str:
    words = [str(bench.tracelift), "top", "--json", *(str(one["base"].trace) for one in rounds)]
    top = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    share = next(row["self"] for row in top["functions"] if row["name"] == SLOWED) / top["total"]
    others = [recording.other_cores for one in rounds for recording in one.values()]
    return (
        f"{condition.capitalize()}: {len(others)} recordings of {top['total'] / len(rounds):.0f} ms"
        f" of CPU time each, {share:.1%} of it in the slowed function. Other processes used a"
        f" median of {statistics.median(others):.2f} cores, and over half a core in"
        f" {sum(cores > 0.5 for cores in others)} recordings."
    )


def run(bench: Bench) -> None:
    outcomes = ["same regressed", "same improved", "same inconclusive", "slow regressed"]
    outcomes += ["slow inconclusive", "slow unchanged", "slow misplaced", "slow improved"]
    table = []
    for sampler, load in itertools.product(("kernel", "runtime"), ("quiet", "loaded")):
        rounds, condition = record(bench, sampler, load), f"{sampler}, {load}"
        bench.note(describe(bench, condition, rounds))
        draw = random.Random(1)
        designs = {
            "5 a side, disjoint": [rounds[i : i + 5] for i in range(0, len(rounds), 5)],
            "5 a side, redrawn": [draw.sample(rounds, 5) for _ in range(REDRAWS)],
            "3 a side, disjoint": [rounds[i : i + 3] for i in range(0, len(rounds) - 2, 3)],
            "1 a side, disjoint": [[one] for one in rounds],
        }
        for design, groups in designs.items():
            counts, name = tally(bench, groups), f"{condition}, {design}"
            table.append([name, str(len(groups)), *(str(counts[key]) for key in outcomes)])
            if design.startswith("5"):
                alarms = 100 * (counts["same regressed"] + counts["same improved"]) / len(groups)
                found = 100 * counts["slow regressed"] / len(groups)
                bench.at_most(f"{name}: false alarms", alarms, MOST_FALSE_ALARMS, "%")
                bench.at_least(f"{name}: detections", found, FEWEST_DETECTIONS, "%")
    bench.note(
        "`same` compares identical builds, and `slow` the slowed one. Misplaced is `regressed` with"
        " another function first. Disjoint comparisons of one kind share no recording; redrawn ones"
        " are random picks from the same recordings, and so are not independent."
    )
    bench.note(markdown_table(["Comparisons", "Count", *outcomes], table))
