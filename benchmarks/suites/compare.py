"""How often `compare` catches a regression of 5%, and calls identical builds unchanged."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time

from harness import workloads
from harness.bench import Bench, markdown_table

SIZE = 0.05
BUDGET = 300


def compare(bench: Bench, workload: workloads.Workload, variant: str, budget: int) -> list[str]:
    """A row of the table, with the verdict in its third place."""
    print(f"comparing {workload.name}, {variant}", file=sys.stderr)
    program, folder = bench.workload(workload.project), bench.scratch / "comparison"
    base, new = (
        shlex.join(workloads.command(bench.tracelift, program, workload, name, SIZE))
        for name in ("base", variant)
    )
    words = [
        str(bench.tracelift),
        "compare",
        "--base",
        base,
        "--new",
        new,
        "-o",
        str(folder),
        "--budget",
        str(budget),
        "--json",
    ]
    start = time.monotonic()
    result = json.loads(subprocess.check_output(words, env={**os.environ, **bench.sdk.env}))
    seconds = time.monotonic() - start
    shutil.rmtree(folder)
    return [
        workload.name,
        variant,
        result["verdict"],
        str(result["base"]["recordings"]),
        f"{seconds:.0f} s",
        result["summary"],
    ]


def run(bench: Bench) -> None:
    held_out = [workload for workload in workloads.WORKLOADS if workload.held_out]
    same = [compare(bench, one, "same", BUDGET) for one in held_out for _ in range(3)]
    slow = [compare(bench, one, kind, BUDGET) for one in held_out for kind in workloads.REGRESSIONS]
    bench.note(
        markdown_table(["Workload", "Variant", "Verdict", "Pairs", "Time", "Summary"], same + slow)
    )
    for claim, rows, verdict, target in (
        ("identical builds are unchanged", same, "unchanged", 80),
        ("5% is caught", slow, "regressed", 90),
    ):
        bench.at_least(claim, 100 * sum(row[2] == verdict for row in rows) / len(rows), target, "%")
