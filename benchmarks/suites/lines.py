"""What source lines cost: `lines` against `top`, on the large CPU traces."""

import json
import subprocess

from harness.bench import Bench

MOST_TIME_OF_TOP = 1.3


def run(bench: Bench) -> None:
    for workload in ("busy", "idle"):
        name, program = f"{workload}-large", bench.workload(workload)
        trace = bench.trace(name)
        lines = [bench.tracelift, "lines", trace, "--symbols", program.output]
        lines += ["--source", program.source]
        found = subprocess.check_output([*map(str, lines), "--json"], stderr=subprocess.DEVNULL)
        if not json.loads(found)["lines"]:
            raise RuntimeError(f"{trace} is of another build of {workload}: delete it")
        top = bench.measure(f"{name}: `tracelift top`", [bench.tracelift, "top", trace])
        ours = bench.measure(f"{name}: `tracelift lines`", lines)
        bench.at_most(f"{name}: `lines` time against `top`", ours.wall / top.wall, MOST_TIME_OF_TOP)
