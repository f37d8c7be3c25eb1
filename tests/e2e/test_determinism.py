"""The same input gives the same bytes, in any run, locale, time zone and working directory."""

import os
import shutil
from pathlib import Path

import pytest

from support.storefront import RECORDINGS, STOREFRONT, unpack
from support.tools import run_tool

COMMANDS = [
    *(
        f"{command} shop --format {form}"
        for command in ("info", "top", "tree", "lines", "gc", "heap", "leaks")
        for form in ("text", "json")
    ),
    "top shop --metric alloc --by type --format csv",
    "tree shop --metric wall --min-share 0.5% --from 1.5s --format markdown",
    "events shop --filter (?i)INFO --json",
    "heap shop --dominators",
    "refs shop CustomerSession --json",
    "refs shop CustomerSession --format dot",
    "diff fixed shop --json",
    "diff fixed shop --heap",
    "diff fixed shop -o out.html -o out.pb.gz -o out.folded",
    "convert shop -o out.json -o out.pb.gz -o out.pftrace -o out.folded.gz -o out.svg",
    "convert shop/heap-004.nettrace.zst -o out.gcdump -o out.pb.gz -o out.pftrace -o out.svg",
    "report shop -o out.html",
    "pack shop -o out.tar.zst",
]


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    """It has a decimal comma, its own sort order, and an i whose capital is not I."""
    if not Path("/usr/share/i18n/locales/tr_TR").exists():
        pytest.skip("needs the locales' sources: scripts/install release-test")
    folder = tmp_path_factory.mktemp("locales")
    run_tool(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr_TR"])
    env = {"LOCPATH": str(folder), "LC_ALL": "tr_TR", "LANG": "tr_TR", "LANGUAGE": "tr"}
    assert run_tool(["locale", "decimal_point"], env) == ",\n"
    # glibc's newlocale() leaks its copy of LOCPATH. The run in the C locale still looks for leaks.
    return {**env, "LSAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture(scope="module")
def places(tmp_path_factory, turkish):
    here, there = tmp_path_factory.mktemp("here"), tmp_path_factory.mktemp("thére too") / "deeper"
    unpack(STOREFRONT, here / "shop")
    unpack(RECORDINGS / "storefront-fs-fixed.tar.zst", here / "fixed")
    # Other inode numbers, times and order in the directories.
    for file in sorted(filter(Path.is_file, here.rglob("*")), reverse=True):
        copy = there / file.relative_to(here)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    one_core = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    return [
        {"cwd": here, "env": {"LC_ALL": "C", "TZ": "UTC"}},
        {"cwd": there, "env": {**turkish, "TZ": "NPT-5:45", "HOME": there}, "wrapper": one_core},
    ]


def everything_written(tracelift, words, place):
    result = tracelift(*words, **place)
    written = {"stdout": result.stdout_bytes, "stderr": result.stderr}
    for file in place["cwd"].glob("out.*"):
        written[file.name] = file.read_bytes()
        file.unlink()
    return written


@pytest.mark.parametrize("command", COMMANDS)
def test_outputs_are_identical(tracelift, places, command):
    words = command.split()
    first, second = (everything_written(tracelift, words, place) for place in places)
    assert first["stdout"] or first["stderr"]
    assert len(first) == 2 + words.count("-o")
    assert [name for name in first if first[name] != second[name]] == []


@pytest.mark.parametrize("command", ["lines --json", "leaks --json", "report -o -", "convert -o -"])
def test_the_working_directory_is_not_searched(tracelift, places, corpus, command):
    outputs = {
        tracelift(*command.split(), STOREFRONT, cwd=folder).stdout_bytes
        for folder in (places[0]["cwd"], corpus / "storefront-fs", "/")
    }
    assert len(outputs) == 1
