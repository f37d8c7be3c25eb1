#!/usr/bin/env python3
"""Checks that each C file given includes only the layers that its own layer may use.

Only the recorder may include headers that Linux alone has.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "model": {"base"},
    "readers": {"base", "model"},
    "analyzer": {"base", "model"},
    "writers": {"base", "model", "proto"},
    "recorder": {"base", "model", "readers"},
    "cli": {"base", "model", "readers", "analyzer", "writers", "recorder", "proto"},
}
PROJECT_FOLDERS = {*MAY_INCLUDE, "proto", "tests", "benchmarks"}
LINUX_ONLY = re.compile(
    r"(linux|asm)/|sys/(epoll|eventfd|inotify|pidfd|prctl|sendfile|signalfd|syscall|sysinfo|timerfd)"
)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def violations(name: Path, text: str) -> Iterator[str]:
    """`name` is the file's path from the root."""
    layer = name.parts[0]
    if layer not in MAY_INCLUDE:
        return
    for number, line in enumerate(text.splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        parts = Path(include[1]).parts
        if ".." in parts:
            yield f"{name}:{number}: name {include[1]} by its path from the root"
        elif parts[0] in PROJECT_FOLDERS - MAY_INCLUDE[layer] - {layer}:
            yield f"{name}:{number}: {layer}/ may not include {include[1]}"
        elif layer != "recorder" and LINUX_ONLY.match(include[1]):
            yield f"{name}:{number}: {include[1]} is Linux's own, so it belongs in recorder/"


def main(files: list[Path]) -> int:
    found = [
        violation
        for file in files
        for violation in violations(file.resolve().relative_to(ROOT), file.read_text())
    ]
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
