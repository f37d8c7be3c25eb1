"""libtracelift, through its public header."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from devkit.cache import ROOT
from devkit.dotnet import marked_line
from support.binary import ENVIRONMENT
from support.opens import OpenCounter
from support.paths import BINARY, CORPUS
from support.profiles import Script, column
from support.recording import warning_codes
from support.storefront import STOREFRONT, check_leak, unpack
from support.tools import run_tool

EXAMPLE = ROOT / "examples/hot_lines_and_leaks.c"


class Library:
    """Each method of tests/tools/library_shell.c returns the result, after checking the error."""

    def __init__(self, process):
        self._process = process
        self.allocated = 0

    def __call__(self, name, error="", **options):
        words = [name, *(f"{key}={value}" for key, value in options.items())]
        print("\t".join(words), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        assert error is None or answer["error"] == error
        self.allocated = answer["allocated"]
        return answer["result"]


@pytest.fixture
def library():
    env = {name: value for name, value in ENVIRONMENT.items() if value}
    env["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"  # That cache counts as allocated.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BINARY.with_name("library-shell")], env=env, **pipes) as process:
        yield Library(process)
    assert process.returncode == 0


@pytest.mark.optimised
def test_the_example_builds_against_the_installed_files(tmp_path):
    run_tool(["cmake", "--install", BINARY.parent, "--prefix", tmp_path / "first"])
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    (description,) = prefix.rglob("tracelift.pc")
    search = {"PKG_CONFIG_LIBDIR": str(description.parent)}
    flags = run_tool(["pkg-config", "--cflags", "--libs", "tracelift"], search).split()
    source, program = shutil.copy(EXAMPLE, tmp_path), tmp_path / "example"
    run_tool(["cc", "-std=c99", "-Wall", "-Werror", "-o", program, source, *flags])
    header = prefix / "include/tracelift.h"
    run_tool(["c++", "-fsyntax-only", "-x", "c++", header])
    assert list(header.parent.iterdir()) == [header]
    assert len(EXAMPLE.read_text().splitlines()) < 50

    libraries = description.parent.parent
    printed = run_tool([program, STOREFRONT], {"LD_LIBRARY_PATH": str(libraries)}).splitlines()
    file, line = marked_line(CORPUS / "storefront-fs", "hot-fraud")
    assert printed[0].endswith(f"{file}:{line}")
    assert "+3000 objects  Storefront.CustomerSession, held by static sessions" in "\n".join(
        printed
    )
    exported = run_tool(["nm", "-D", "--defined-only", "-j", libraries / "libtracelift.so"]).split()
    assert all(name.startswith("tracelift_") for name in exported)


def test_the_example_reports_an_error():
    command = [BINARY.with_name("example"), "missing"]
    failed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert failed.returncode == 1
    assert failed.stderr.startswith("error: cannot read missing")


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ({}, []),
        ({"metric": "alloc", "rows": 3}, ["--metric", "alloc", "-n", 3]),
        ({"hide": "Pricing", "from_ms": 2000}, ["--hide", "Pricing", "--from", "2s"]),
        ({"hide": "."}, ["--hide", "."]),
        ({"focus": "shipping", "to_ms": 5000}, ["--focus", "shipping", "--to", "5s"]),
        ({"ignore": "fraud", "threads": "main"}, ["--ignore", "fraud", "--thread", "main"]),
    ],
)
def test_queries_answer_as_the_commands_do(tracelift, library, query, options):
    library("open", path=STOREFRONT)
    for command in ("top", "lines"):
        assert library(command, **query) == tracelift.json(command, STOREFRONT, "-n", 0, *options)
        # The filter has left the shared profile alone.
        assert library(command) == tracelift.json(command, STOREFRONT, "-n", 0)
    assert library("leaks") == library("leaks") == tracelift.json("leaks", STOREFRONT)
    assert library("explain") == library("explain") == tracelift.json("explain", STOREFRONT)


def test_a_refresh_reads_only_what_is_new(library, tmp_path):
    folder = unpack(STOREFRONT, tmp_path / "recording")
    last = (folder / "heap-004.nettrace.zst").rename(tmp_path / "last")
    library("open", path=folder)
    assert len(library("leaks")["snapshots"]) == 3
    hot = library("lines")["lines"][0]
    with OpenCounter(folder) as opens:
        assert library("refresh")["changed"] is False
        last.rename(folder / "heap-004.nettrace.zst")
        assert library("refresh")["changed"] is True
        check_leak(library("leaks"))
        assert library("lines")["lines"][0]["line"] == hot["line"]
        assert opens.take() == {"heap-004.nettrace.zst": 1}
    (folder / "heap-001.nettrace.zst").unlink()
    assert library("refresh")["changed"] is True
    assert len(library("leaks")["snapshots"]) == 3


def test_a_refresh_follows_a_trace_that_grows(library, tmp_path):
    whole = Script().ticks(3, "A").ticks(5, "B", start=4).save(tmp_path / "whole").read_bytes()
    (growing := tmp_path / "trace.nettrace").write_bytes(whole[:-2])
    library("open", path=growing)
    assert warning_codes(library("top")) == warning_codes(library("top")) == {"CUT_OFF"}
    growing.write_bytes(whole[:-1])
    library("refresh")
    assert library("top")["warnings"] == []  # It is still being written.
    growing.write_bytes(whole)
    library("refresh")
    result = library("top")
    assert (column(result, "self"), result["warnings"]) == ({"A": 3, "B": 5}, [])


def test_a_thousand_queries_leave_memory_flat(library, tmp_path):
    folder = unpack(STOREFRONT, tmp_path / "recording")
    library("open", path=folder)

    def ask_ten_times(number):
        for command in ("top", "lines"):
            library(command, hide=f"Pricing|x{number}", rows=1)
            library(command, "USAGE", focus=f"(bad{number}")
            library(command, metric="alloc", focus=f"nothing{number}", rows=1)
            library(command, "USAGE", metric=f"speed{number}")
        library("leaks")
        if number % 10 == 0:
            os.utime(folder / "trace.nettrace", ns=(number, number))
        library("refresh")
        return library.allocated

    allocated = [ask_ten_times(number) for number in range(102)]
    assert allocated[-1] < allocated[11] + 2000


def test_an_error_belongs_to_its_call(library):
    library("open", "USAGE")
    library("open", "FILE_NOT_FOUND", path=STOREFRONT, symbols="missing")
    library("open", path=STOREFRONT)
    assert warning_codes(library("top", focus="nothing")) == {"NO_MATCH", "ALL_FILTERED"}
    for bad in ({"from_ms": "-inf"}, {"to_ms": "nan"}, {"from_ms": 2, "to_ms": 1}):
        assert library("top", "USAGE", **bad) == {"warnings": []}
    assert library("top")["warnings"] == []


def test_structs_of_older_and_newer_headers_are_read(library):
    library("open", path=STOREFRONT)
    assert len(library("top", rows=1, size_change=-8)["functions"]) > 1
    assert len(library("top", rows=1, size_change=8)["functions"]) == 1
    library("top", "USAGE", size_change=8, later_member=1)


@pytest.mark.parametrize("checks", [1, 2, 5, 9, 14])
def test_a_cancelled_call_does_not_harm_the_next(tracelift, library, tmp_path, checks):
    (folder := tmp_path / "recording").mkdir()
    library("open", "CANCELLED", path=STOREFRONT, cancel_after=checks)
    Script().ticks(1, "A").save(folder / "trace.nettrace")
    library("open", path=folder)
    unpack(STOREFRONT, folder)
    library("refresh", "CANCELLED", cancel_after=checks)
    library("top", None, cancel_after=checks)
    library("leaks", None, cancel_after=checks)
    assert library("top") == tracelift.json("top", folder, "-n", 0)
    check_leak(library("leaks"))
    assert Path(library("lines")["lines"][0]["file"]).name == "Pricing.fs"
