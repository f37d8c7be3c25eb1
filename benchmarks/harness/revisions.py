"""Builds of tracelift from its history."""

import subprocess
import sys
from pathlib import Path

from devkit.cache import CACHE, ROOT, cached_directory


def binary_of(name: str) -> Path:
    """`name` is a binary's path, or a git revision, which is built once and kept in the cache."""
    if Path(name).is_file():
        return Path(name).resolve()
    git = ["git", "-C", str(ROOT)]
    found = subprocess.run(
        [*git, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"],
        capture_output=True,
        text=True,
        check=False,
    )
    if found.returncode != 0:
        sys.exit(f"{name} is neither a file nor a git revision")
    commit = found.stdout.strip()

    def build(folder: Path) -> None:
        archive = subprocess.run([*git, "archive", commit], capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        subprocess.run([folder / "scripts/build"], stdout=sys.stderr, check=True)

    return cached_directory(CACHE / "revisions" / commit, build) / "build/tracelift"
