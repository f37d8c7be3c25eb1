#!/usr/bin/env python3
"""Checks that each C file given keeps to its layer.

- It includes only the layers that its own may use.
- Only platform code uses the system's interfaces or conditional compilation. That is base/os/, and
  the files of recorder/ that are not in recorder/portable.txt.
- Only cli/ knows `tl_cli`, and only cli/ and writers/ name flags.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = {"base", "model", "dotnet"}
STAGES = {"readers", "analyzer", "writers", "proto"}
MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "model": {"base"},
    "dotnet": {"base", "model"},
    "readers": SHARED,
    "analyzer": SHARED,
    "writers": SHARED | {"proto"},
    "library": SHARED | STAGES,
    "recorder": SHARED | {"readers"},
    "lsp": SHARED | STAGES | {"library"},
    "cli": SHARED | STAGES | {"library", "recorder", "lsp"},
}
PROJECT_FOLDERS = {*MAY_INCLUDE, "proto", "tests", "benchmarks"}
PORTABLE_RECORDER = {
    f"recorder/{name}" for name in (ROOT / "recorder/portable.txt").read_text().splitlines()
}
PUBLIC_HEADER = "library/public/tracelift.h"
MAY_NAME_FLAGS = ("cli/", "writers/")

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
LINUX_HEADER = re.compile(
    r"(linux|asm)/|sys/(epoll|eventfd|inotify|pidfd|prctl|sendfile|signalfd|syscall|sysinfo|timerfd)"
)
POSIX_HEADER = re.compile(
    r"(sys|net|netinet|arpa)/|(dirent|dlfcn|fcntl|fnmatch|ftw|glob|grp|iconv|langinfo|libgen|netdb"
    r"|poll|pthread|pwd|regex|sched|semaphore|spawn|strings|syslog|termios|unistd|windows|wordexp)\.h"
)
# Those that standard headers declare, so that no include gives them away.
POSIX_CALL = re.compile(
    r"\b(asprintf|clock_gettime|fileno|fmemopen|fseeko|ftello|getline|gmtime_r|localtime_r|memmem"
    r"|mempcpy|memrchr|mkdtemp|mkstemp|nanosleep|newlocale|open_memstream|qsort_r|realpath|setenv"
    r"|sigaction|stpcpy|strn?casecmp|strcasestr|strchrnul|strndup|strptime|strsep|strsignal"
    r"|strtok_r|timegm|uselocale)\("
)
CONDITION = re.compile(r"\s*#\s*(el)?if(?!def TL_SANITIZE$)")
TOKEN = re.compile(r"""(?P<string>"(?:\\.|[^"\\])*")|'(?:\\.|[^'\\])*'|//.*""")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def is_platform_code(path: str) -> bool:
    if path.startswith("recorder/"):
        return path not in PORTABLE_RECORDER
    return path.startswith("base/os/")


def include_fault(path: str, header: str) -> str | None:
    layer, parts = path.split("/")[0], Path(header).parts
    if ".." in parts:
        return f"name {header} by its path from the root"
    if parts[0] in PROJECT_FOLDERS - MAY_INCLUDE[layer] - {layer}:
        return f"{layer}/ may not include {header}"
    if layer != "recorder" and LINUX_HEADER.match(header):
        return f"{header} is Linux's own, so it belongs in recorder/"
    if not is_platform_code(path) and POSIX_HEADER.match(header):
        return f"{header} is not standard C: use base/os/"
    return None


def code_faults(path: str, line: str) -> Iterator[str]:
    code = TOKEN.sub("", line)
    if not is_platform_code(path) and (call := POSIX_CALL.search(code)):
        yield f"{call[1]}() is not standard C: use base/os/"
    if CONDITION.match(line) and not is_platform_code(path) and path != PUBLIC_HEADER:
        yield "conditional compilation belongs in base/os/ or recorder/os/"
    if not path.startswith("cli/") and re.search(r"\btl_cli\b", code):
        yield "tl_cli belongs in cli/: take a struct of options"
    strings = " ".join(token["string"] or "" for token in TOKEN.finditer(line))
    if not path.startswith(MAY_NAME_FLAGS) and (flag := FLAG.search(strings)):
        yield f"{flag[0]} is a flag: put the wording in writers/messages/"


def violations(name: Path, text: str) -> Iterator[str]:
    """`name` is the file's path from the root."""
    if name.parts[0] not in MAY_INCLUDE:
        return
    for number, line in enumerate(text.splitlines(), 1):
        if include := INCLUDE.match(line):
            faults = [include_fault(name.as_posix(), include[1])]
        else:
            faults = list(code_faults(name.as_posix(), line))
        yield from (f"{name}:{number}: {fault}" for fault in faults if fault)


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
