"""How often `diff` cries wolf, finds a regression of 10% and blames the right code."""

import functools
import json
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness import workloads
from harness.bench import Bench, markdown_table
from harness.repeats import Recording, machine, record_round

ROUNDS = 20
GROUP = 5
REDRAWS = 20
SIZE = 0.1
LOADS = ("quiet", "loaded")
# The program of one function a phase, and how much work Pricing does in percent.
PHASES = {"base": 100, "same": 100, "slow": 120}
PRICING = "Calibration.Program.Pricing"
CHANGES = ("regressed", "improved")

Round = Mapping[str, Recording]


def ask(tracelift: Path, *words: object) -> Any:
    return json.loads(
        subprocess.check_output([tracelift, *map(str, words), "--json"], stderr=subprocess.DEVNULL)
    )


def diff(bench: Bench, group: Sequence[Round], base: str, new: str) -> Any:
    sides = [[one[name].trace for one in group] for name in (base, new)]
    return ask(bench.tracelift, "diff", *sides[0], "--vs", *sides[1])


@functools.cache
def names_under(
    tracelift: Path, traces: tuple[Path, ...], pattern: str
) -> frozenset[tuple[str, str]]:
    """The kinds and names of the parts that spend most of their time in or below a function."""
    found = set()
    for kind, by, column in (
        ("call", "function", "total"),
        ("function", "function", "self"),
        ("module", "module", "self"),
    ):
        everywhere, below = (
            {
                row["name"]: row[column]
                for row in ask(tracelift, "top", *traces, "-n", 0, "--by", by, *focus)[f"{by}s"]
            }
            for focus in ([], ["--focus", pattern])
        )
        found |= {(kind, name) for name, amount in below.items() if amount > everywhere[name] / 2}
    return frozenset(
        part for part in found if not re.fullmatch(r"(?i)program\.(main|round)", part[1])
    )


def is_blame_right(bench: Bench, rounds: Sequence[Round], variant: str, result: Any) -> bool:
    """Whether the culprit is the planted function, or code that mostly runs below it."""
    culprit = result.get("culprit")
    traces = tuple(one[variant].trace for one in rounds)
    right = names_under(bench.tracelift, traces, workloads.PLANTED_IN[variant])
    return bool(culprit) and (culprit["kind"], culprit["name"]) in right


def groups_of(rounds: Sequence[Round], redraws: int) -> list[Sequence[Round]]:
    """Groups that share no recording, and then random ones, which do."""
    draw = random.Random(1)
    disjoint = [rounds[start : start + GROUP] for start in range(0, len(rounds) - GROUP + 1, GROUP)]
    return [*disjoint, *(draw.sample(list(rounds), GROUP) for _ in range(redraws))]


def tally_workload(bench: Bench, rounds: Sequence[Round], redraws: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for group in groups_of(rounds, redraws):
        counts["groups"] += 1
        for variant in workloads.HARMLESS:
            counts[variant] += diff(bench, group, "base", variant)["verdict"] in CHANGES
        for variant in workloads.REGRESSIONS:
            slower, faster = (
                diff(bench, group, "base", variant),
                diff(bench, group, variant, "same"),
            )
            caught = slower["verdict"] == "regressed"
            counts[variant] += caught
            counts["permille"] += round(1000 * slower["total"]["change"])
            counts["blamed"] += caught and is_blame_right(bench, rounds, variant, slower)
            counts["backwards"] += (slower["verdict"] == "improved") + (
                faster["verdict"] == "regressed"
            )
    for one in rounds:
        counts["singles"] += 1
        counts["single alarms"] += diff(bench, [one], "base", "same")["verdict"] in CHANGES
    return counts


def report_workloads(bench: Bench, tallies: Mapping[str, Counter[str]]) -> None:
    table = []
    for name, counts in tallies.items():
        harmless, planted = (
            counts["groups"] * len(kinds) for kinds in (workloads.HARMLESS, workloads.REGRESSIONS)
        )
        alarms, caught = (
            sum(counts[kind] for kind in kinds)
            for kinds in (workloads.HARMLESS, workloads.REGRESSIONS)
        )
        table.append(
            [
                name,
                f"{alarms} of {harmless}",
                *(f"{counts[kind]} of {counts['groups']}" for kind in workloads.REGRESSIONS),
                f"{counts['permille'] / planted / 1000:.1%}",
                f"{counts['blamed']} of {planted}",
                f"{counts['backwards']} of {2 * planted}",
                f"{counts['single alarms']} of {counts['singles']}",
            ]
        )
        if name.startswith("held out"):
            bench.at_most(f"{name}: false alarms", 100 * alarms / harmless, 5, "%")
            bench.at_least(f"{name}: caught", 100 * caught / planted, 90, "%")
            bench.at_least(f"{name}: blamed rightly", 100 * counts["blamed"] / planted, 80, "%")
            bench.at_most(f"{name}: backwards", counts["backwards"], 0, "")
    header = [
        "Workloads",
        "False alarms",
        *workloads.REGRESSIONS,
        "Mean size",
        "Blamed rightly",
        "Backwards",
        "False alarms, one a side",
    ]
    bench.note(markdown_table(header, table))


def tally_phases(bench: Bench, name: str, rounds: Sequence[Round], redraws: int) -> list[str]:
    groups = groups_of(rounds, redraws)
    alarms = sum(diff(bench, group, "base", "same")["verdict"] in CHANGES for group in groups)
    results = [diff(bench, group, "base", "slow") for group in groups]
    found = sum(
        (one["verdict"], one["functions"][0]["name"]) == ("regressed", PRICING) for one in results
    )
    singles = sum(diff(bench, [one], "base", "same")["verdict"] in CHANGES for one in rounds)
    bench.at_most(f"phases, {name}: false alarms", 100 * alarms / len(groups), 5, "%")
    bench.at_least(f"phases, {name}: caught", 100 * found / len(groups), 90, "%")
    return [
        name,
        f"{alarms} of {len(groups)}",
        f"{found} of {len(groups)}",
        f"{singles} of {len(rounds)}",
    ]


def record_pool(
    bench: Bench, commands: Mapping[str, Sequence[str]], pool: Path, sampler: str, load: str
) -> list[Round]:
    print(f"recording {ROUNDS} rounds of {pool.name}, unless cached", file=sys.stderr)
    recorder = [bench.tracelift, "record", "--sampler", sampler]
    with machine(load):
        return [
            record_round(bench.sdk, recorder, commands, pool, number) for number in range(ROUNDS)
        ]


def run_workloads(bench: Bench) -> None:
    tallies: dict[str, Counter[str]] = {}
    for workload in workloads.WORKLOADS:
        program = bench.workload(workload.project)
        variants = ["base", *workloads.HARMLESS, *workloads.REGRESSIONS]
        commands = {
            name: workloads.command(bench.tracelift, program, workload, name, SIZE)
            for name in variants
        }
        for load in LOADS:
            pool = workloads.pool_folder(program) / f"{workload.name}-{load}"
            counts = tally_workload(
                bench, record_pool(bench, commands, pool, "kernel", load), REDRAWS
            )
            tallies.setdefault(
                f"{'held out' if workload.held_out else 'development'}, {load}", Counter()
            ).update(counts)
    report_workloads(bench, tallies)


def run_phases(bench: Bench) -> None:
    program = bench.workload("calibration")
    commands = {name: program.command(percent) for name, percent in PHASES.items()}
    table = []
    for sampler in ("kernel", "runtime"):
        for load in LOADS:
            rounds = record_pool(
                bench, commands, workloads.pool_folder(program) / f"{sampler}-{load}", sampler, load
            )
            table.append(tally_phases(bench, f"{sampler}, {load}", rounds, REDRAWS))
    bench.note(
        markdown_table(["Phases", "False alarms", "Caught", "False alarms, one a side"], table)
    )


def run(bench: Bench) -> None:
    run_workloads(bench)
    run_phases(bench)
    bench.note(
        "Most groups of five are random picks from the same recordings, and so are not independent."
        " Backwards is a slower build called improved, or a faster one called regressed."
    )
