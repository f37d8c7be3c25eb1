"""The commands whose outputs are promised to users, and what a binary prints for them."""

import functools
import hashlib
import itertools
import os
import pickle
import re
import shlex
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from devkit.cache import CACHE, ROOT

CAPTURE_NAME = re.compile(r"\.(nettrace|gcdump|netperf|tar|pb)(\.zst|\.zip|\.gz)?$")
METRICS = ("cpu", "wall", "alloc", "exceptions", "contention")
QUERIES = (
    "info",
    *(f"{command} -m {metric} -n 0" for command in ("top", "lines") for metric in METRICS),
    *(f"top --by {row} -n 0" for row in ("module", "namespace", "thread")),
    "top -m alloc --by type -n 0",
    "top --raw-frames --from 200ms --to 1s --hide ^System --sort total -n 0",
    "tree --min-share 0 --depth 0 -n 0",
    "tree --callers System",
    "events --count",
    "events -n 3000",
    "gc",
    "heap -n 0",
    "heap --by root -n 0",
    "heap --by namespace -n 0",
    "heap --dominators",
    "leaks -n 0",
    "refs System.String",
)
EXPORTS = (
    *(f"convert --format {name}" for name in ("speedscope", "pprof", "perfetto", "folded", "svg")),
    *(f"convert --heap --format {name}" for name in ("pprof", "perfetto", "folded", "gcdump")),
    "convert -m alloc --format pprof",
    "report",
)
COMPARISONS = ("diff -n 0", "diff --by line -n 0", "diff --heap -n 0", "diff --heap --by root -n 0")


@dataclass(frozen=True)
class Case:
    command: str
    inputs: tuple[str, ...]

    def words(self) -> list[str]:
        name, *flags = self.command.split()
        return [name, *self.inputs, *flags]

    def __str__(self) -> str:
        return shlex.join(self.words())


@dataclass(frozen=True)
class Output:
    status: int
    stdout: bytes


def cases(folders: Sequence[Path]) -> Iterator[Case]:
    """Each capture and each folder alone, and each capture against the next one in its folder."""
    files = sorted(
        f for folder in folders for f in folder.rglob("*") if CAPTURE_NAME.search(f.name)
    )
    alone = [*(f"{query} --json" for query in QUERIES), *(f"{export} -o -" for export in EXPORTS)]
    for parent in sorted({file.parent for file in files}):
        names = [os.path.relpath(file, ROOT) for file in files if file.parent == parent]
        whole = [] if parent in folders else [os.path.relpath(parent, ROOT)]
        for name, command in itertools.product([*names, *whole], alone):
            yield Case(command, (name,))
        for pair, command in itertools.product(itertools.pairwise(names), COMPARISONS):
            yield Case(f"{command} --json", pair)


def output(binary: Path, case: Case) -> Output:
    result = subprocess.run([binary, *case.words()], cwd=ROOT, capture_output=True, check=False)
    return Output(result.returncode, result.stdout)


@functools.cache
def digest(path: Path) -> str:
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def cached_output(binary: Path, binary_digest: str, case: Case) -> Output:
    # Outputs name the source files that they found, so each clone has a cache of its own.
    key = (ROOT, case, [digest(ROOT / name) for name in case.inputs])
    file = CACHE / "outputs" / binary_digest[:16] / hashlib.sha256(repr(key).encode()).hexdigest()
    if file.exists():
        stored: Output = pickle.loads(zlib.decompress(file.read_bytes()))
        return stored
    fresh = output(binary, case)
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(f".{os.getpid()}")
    partial.write_bytes(zlib.compress(pickle.dumps(fresh), 1))
    partial.rename(file)
    return fresh
