"""The programs on which comparisons are calibrated, and the regressions planted in them."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from devkit import dotnet
from devkit.cache import CACHE, cached_file


@dataclass(frozen=True)
class Workload:
    """In benchmarks/workloads/PROJECT. The method was not adjusted on those held out."""

    name: str
    project: str
    rounds: int
    held_out: bool


WORKLOADS = [
    Workload("catalog", "libraries-cs", 800, held_out=False),  # HtmlAgilityPack, Scriban
    Workload("rules", "libraries-cs", 900, held_out=False),  # Jint, Markdig
    Workload("formulas", "libraries-fs", 1700, held_out=False),  # FParsec, Math.NET
    Workload("settings", "libraries-cs", 1400, held_out=True),  # YamlDotNet, Json.NET
    Workload("crawler", "libraries-cs", 1400, held_out=True),  # AngleSharp, SharpZipLib
    Workload("orders", "libraries-fs", 4000, held_out=True),  # FSharp.Data, Noda Time
    Workload("stocktake", "libraries-cs", 1400, held_out=True),  # CsvHelper, Fluid
]

# Each kind of regression, with a dose large enough for a pilot run to time.
PILOT_DOSES = {"hot": 32, "twice": 1, "spread": 2, "alloc": 8, "lock": 16}
REGRESSIONS = list(PILOT_DOSES)
# The function in which each is planted, as a pattern for `--focus`.
PLANTED_IN = {
    "hot": r"(?i)\.checksum$",
    "twice": r"(Catalog|Rules|Settings|Crawler|Stocktake|IWorkload)\.Read$",
    "spread": r"(Catalog|Rules|Settings|Crawler|Stocktake|IWorkload)\.Write$",
    "alloc": r"(?i)\.remember$",
    "lock": r"(?i)\.visit$",
}
# These repeat the workload's own code, which gets faster as the run goes on.
WARMING_UP = ["twice", "spread"]
HARMLESS = ["same", "renamed", "extracted"]


def pool_folder(program: dotnet.Program) -> Path:
    """Where a build's recordings are kept."""
    return CACHE / "benchmarks" / program.output.parent.name


def _cost_of_a_dose(program: dotnet.Program, workload: Workload, variant: str) -> float:
    """As a part of the workload's own time. The program times that itself, with no recorder."""

    def pilot(path: Path) -> None:
        words = program.command(workload.name, workload.rounds, variant, -PILOT_DOSES[variant])
        env = {**os.environ, **program.sdk.env}
        plain, dosed, _ = subprocess.check_output(words, env=env).split()
        path.write_text(json.dumps((float(dosed) / float(plain) - 1) / PILOT_DOSES[variant]))

    path = pool_folder(program) / f"{workload.name}-{variant}.json"
    return float(cached_file(path, pilot).read_text())


def _counted_time(tracelift: Path, program: dotnet.Program, name: str, rounds: int) -> float:
    """The CPU time that a comparison counts, which is without the JIT's and the loader's."""
    with tempfile.TemporaryDirectory() as folder:
        record = [
            str(tracelift),
            "record",
            "-o",
            folder,
            "--",
            *program.command(name, rounds, "base", 0),
        ]
        subprocess.run(
            record, env={**os.environ, **program.sdk.env}, capture_output=True, check=True
        )
        top = subprocess.check_output([tracelift, "top", folder, "--by", "category", "--json"])
    rows = json.loads(top)["categories"]
    return float(sum(row["self"] for row in rows if row["name"] not in ("jit", "loader")))


def _cost_when_warm(tracelift: Path, program: dotnet.Program, workload: Workload) -> float:
    """What a further round costs, over an average one.

    The JIT takes as long to optimise a program however much work that does meanwhile. So work that
    is added to every round costs only what it would at the end of the run.
    """

    def pilot(path: Path) -> None:
        short, long, again = (
            _counted_time(tracelift, program, workload.name, workload.rounds * times)
            for times in (1, 4, 1)
        )
        path.write_text(json.dumps((2 * long / (short + again) - 1) / 3))

    return float(
        cached_file(pool_folder(program) / f"{workload.name}-warm.json", pilot).read_text()
    )


def command(
    tracelift: Path, program: dotnet.Program, workload: Workload, variant: str, size: float
) -> list[str]:
    """Runs a variant. A regression adds `size` of the workload's time."""
    dose = size / _cost_of_a_dose(program, workload, variant) if variant in REGRESSIONS else 0
    if variant in WARMING_UP:
        dose /= _cost_when_warm(tracelift, program, workload)
    return program.command(workload.name, workload.rounds, variant, f"{dose:.4f}")
