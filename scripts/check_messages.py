#!/usr/bin/env python3
"""Checks that the C files given raise each message with the arguments that its wording names.

For a table in writers/messages/, it checks the placeholders and that each message is raised.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TABLES = ROOT / "writers" / "messages"
LAYERS = ("base", "model", "dotnet", "readers", "analyzer", "writers", "library", "recorder", "cli")
FORMATS = {"", "count", "bytes", "duration", "percent", "s", "flag"}
STRING = r'"(?:\\.|[^"\\])*"'
LITERAL_OR_COMMENT = re.compile(rf"{STRING}|'(?:\\.|[^'\\])*'|//.*|^#define(?:.*\\\n)*.*", re.M)
DEFINITION = re.compile(rf"^TL_(?:WARNING|ERROR)\(\s*(\w+),\s*\w+,((?:\s*{STRING})+)\);", re.M)
CALL = re.compile(r"\bTL_(?:WARN|DAMAGE|FAIL|MESSAGE)\(")
PLACEHOLDER = re.compile(r"\{([^:}]*):?([^}]*)\}")


def definitions(table: Path) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each message's id, and its placeholders as names and formats."""
    for name, strings in DEFINITION.findall(table.read_text()):
        wording = "".join(string[1:-1] for string in re.findall(STRING, strings))
        yield name, PLACEHOLDER.findall(wording)


def split_arguments(code: str, start: int) -> list[str]:
    arguments, depth = [""], 0
    for character in code[start:]:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            break
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return arguments


def calls(file: Path) -> Iterator[tuple[int, str, int]]:
    """The line, the id and the number of arguments of each message that the file raises."""
    code = LITERAL_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), file.read_text())
    for call in CALL.finditer(code):
        _, name, *arguments = split_arguments(code, call.end())
        yield code.count("\n", 0, call.start()) + 1, name.strip(), len(arguments)


def table_faults(table: Path, raised: set[str]) -> Iterator[str]:
    for name, placeholders in definitions(table):
        if name not in raised:
            yield f"{table}: nothing raises {name}"
        for argument, shown_as in placeholders:
            if shown_as not in FORMATS or not argument.isidentifier():
                yield f"{table}: {name} has the unknown placeholder {{{argument}:{shown_as}}}"


def faults(files: list[Path]) -> Iterator[str]:
    expected = {
        name: len({argument for argument, _ in placeholders})
        for table in TABLES.glob("*.c")
        for name, placeholders in definitions(table)
    }
    for file in files:
        for line, name, count in calls(file):
            if name not in expected:
                yield f"{file}:{line}: no table in writers/messages/ defines {name}"
            elif count != expected[name]:
                yield f"{file}:{line}: {name} takes {expected[name]} arguments, not {count}"
    if tables := [file for file in files if file.resolve().parent == TABLES]:
        sources = (file for layer in LAYERS for file in (ROOT / layer).rglob("*.[ch]"))
        raised = {name for file in sources for _, name, _ in calls(file)}
        for table in tables:
            yield from table_faults(table, raised)


def main(files: list[Path]) -> int:
    found = list(faults(files))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
