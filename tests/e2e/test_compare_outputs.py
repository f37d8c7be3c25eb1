"""benchmarks/compare-outputs, which guards the promise that outputs only gain keys."""

import gzip

import pytest

from devkit.cache import ROOT
from harness.differences import differences
from harness.outputs import Output
from support.paths import BINARY
from support.tools import run_tool

PAGE = b'<p>%s</p><script id="data" type="application/json">{"a": %d}</script>'


@pytest.mark.parametrize(
    ("old", "new", "places"),
    [
        (b'{"rows": [{"a": 1}]}', b'{"rows": [{"a": 1, "b": 2}], "c": 3}', []),
        (b'{"rows": [{"a": 1}, {"a": 2}]}', b'{"rows": [{"a": 1}, {"a": 3}]}', [".rows[1].a"]),
        (b'{"a": null}', b"{}", [".a"]),
        (b"[1]", b"[1, 2]", [".length", "[1]"]),
        (b'{"a": 1}\n{"a": 2}\n', b'{"a": 1, "b": 1}\n{"a": 3}\n', ["[1].a"]),
        (b"main;f 1\nmain;g 2\n", b"main;f 1\nmain;g 3\n", ["[1]"]),
        (gzip.compress(b"abc", 1, mtime=0), gzip.compress(b"abd", 9, mtime=0), [".bytes[2]"]),
        (PAGE % (b"old", 1), PAGE % (b"new", 1), []),
        (PAGE % (b"old", 1), PAGE % (b"old", 2), [".a"]),
    ],
    ids=range(9),
)
def test_only_added_keys_are_no_difference(old, new, places):
    found = differences(Output(0, old), Output(0, new))
    assert [difference.place.removeprefix("output") for difference in found] == places


def test_a_changed_answer_is_listed_and_fails(tmp_path):
    changed = tmp_path / "changed"
    changed.write_text(f'#!/bin/sh\n"{BINARY}" "$@" | sed s/4944/4945/\n')
    changed.chmod(0o755)
    command = [ROOT / "benchmarks/compare-outputs", BINARY, "-c", "^info", "-i", r"fs-ledger\.net"]
    env = {"TRACELIFT_CACHE": str(tmp_path)}
    assert run_tool([*command, "--new", BINARY], env) == "0 of 1 outputs differ\n"
    assert "output.samples: 4944 became 4945" in run_tool([*command, "--new", changed], env, 1)
