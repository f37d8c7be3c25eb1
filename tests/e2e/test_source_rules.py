"""The checks of scripts/lint that are the project's own."""

from pathlib import Path

import pytest

import check_messages
from check_layers import violations

pytestmark = pytest.mark.once


@pytest.mark.parametrize(
    ("file", "header", "allowed"),
    [
        ("writers/pprof.c", '"proto/profile.pb-c.h"', True),
        ("readers/a/b.c", '"readers/c.h"', True),
        ("base/os/posix/a.c", "<sys/types.h>", True),
        ("recorder/a.c", "<linux/perf_event.h>", True),
        ("readers/a.c", "<sys/syscall.h>", False),
        ("base/a.h", '"model/trace.h"', False),
        ("analyzer/a.c", "<readers/input.h>", False),
        ("analyzer/a.c", '"base/../readers/input.h"', False),
    ],
)
def test_a_layer_includes_only_what_it_may(file, header, allowed):
    assert (not list(violations(Path(file), f"#include {header}\n"))) == allowed


@pytest.mark.parametrize(
    "file, line, allowed",
    [
        ("library/a.c", '#include "writers/text/json.h"', True),
        ("library/a.c", '#include "cli/command.h"', False),
        ("model/a.c", '#include "dotnet/events.h"', False),
        ("readers/a.c", "#include <unistd.h>", False),
        ("cli/a.c", "#include <sys/stat.h>", False),
        ("base/a.c", "#include <pthread.h>", False),
        ("base/os/posix/a.c", "#include <pthread.h>", True),
        ("recorder/a.c", "#include <unistd.h>", True),
        ("recorder/snapshot.c", "#include <unistd.h>", False),
        ("cli/a.c", "#ifdef _WIN32", False),
        ("recorder/snapshot.c", "#if defined(__linux__)", False),
        ("recorder/os/posix/a.c", "#ifdef __APPLE__", True),
        ("readers/a.c", "#include <string.h>", True),
        ("analyzer/a.c", 'strsep(&rest, ",");', False),
        ("analyzer/a.c", "next(); // Like strsep().", True),
        ("library/a.c", "bool load(tl_cli *cli);", False),
        ("cli/a.c", "bool load(tl_cli *cli);", True),
        ("recorder/a.c", 'tl_fail(diag, code, "Give --pid.");', False),
        ("analyzer/a.c", 'check("--focus");', False),
        ("analyzer/a.c", 'if (is("a") && --open && is("b")) return; // "--focus"', True),
        ("writers/messages/a.c", 'TL_ERROR(a, USAGE, "Give --pid.");', True),
    ],
)
def test_a_line_keeps_to_its_layer(file, line, allowed):
    assert (not list(violations(Path(file), line))) == allowed


@pytest.mark.parametrize(
    "call, fault",
    [
        ('TL_WARN(diag, pdb_damaged, name(a, b), "x, y");', None),
        ("TL_WARN(diag,\n gcdump_size_cut, count, name);", None),
        ("TL_DAMAGE(diag, pdb_damaged, name);", "pdb_damaged takes 2 arguments, not 1"),
        ("TL_FAIL(diag, empty_time_range, 1);", "empty_time_range takes 0 arguments, not 1"),
        ("TL_WARN(diag, no_such_thing);", "defines no_such_thing"),
    ],
)
def test_a_message_takes_the_arguments_that_it_names(tmp_path, call, fault):
    file = tmp_path / "a.c"
    file.write_text(call)
    found = list(check_messages.faults([file]))
    assert [text.endswith(fault) for text in found] == ([True] if fault else [])


def test_every_message_is_raised_with_its_arguments():
    layers = (check_messages.ROOT / layer for layer in check_messages.LAYERS)
    files = [file for layer in layers for file in layer.rglob("*.[ch]")]
    assert len(files) > 100
    assert list(check_messages.faults(files)) == []
