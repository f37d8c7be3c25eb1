"""The folder that keeps installed tools, built programs and recorded traces between runs."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("TRACELIFT_CACHE") or Path.home() / ".cache/tracelift").resolve()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes away from `path` for the length of the block."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached_file(path: Path, make: Callable[[Path], None]) -> Path:
    """Returns `path`, first having `make` write it under a temporary name if it is missing."""
    with locked(path):
        if not path.exists():
            partial = path.with_name(f"partial-{path.name}")
            partial.unlink(missing_ok=True)
            make(partial)
            partial.rename(path)
    return path


def cached_directory(path: Path, make: Callable[[Path], None]) -> Path:
    """Returns `path`, first having `make` fill it unless an earlier call ran to its end.

    It is filled in place, because a build writes its own location into its PDB.
    """
    finished = path.with_name(f".{path.name}.finished")
    with locked(path):
        if not (finished.exists() and path.is_dir()):
            finished.unlink(missing_ok=True)
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            make(path)
            finished.touch()
    return path
