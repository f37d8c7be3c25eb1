"""What the tests of ps, record, snapshot and pack share."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from devkit.dotnet import marked_line

PATIENCE = 60


def wait_until(condition, what):
    __tracebackhide__ = True
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"waited {PATIENCE} s for {what}")
        time.sleep(0.02)
    return result


def start_recording(tracelift, folder, *args, **options):
    """Returns the running recorder, once it says that it records."""
    run = tracelift.start("record", "-o", folder, *args, **options)
    wait_until(lambda: run.output().stderr or run.output().status is not None, "the recorder")
    assert run.output().stderr.startswith("Recording "), run.output().stderr
    return run


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def error(tracelift, *args, status=3, **options):
    """The code and the message of a command that fails."""
    __tracebackhide__ = True
    failure = tracelift.json(*args, status=status, **options)["error"]
    return failure["code"], failure["message"]


def warning_codes(result):
    return {warning["code"] for warning in result["warnings"]}


def self_time(tracelift, recording, function):
    functions = tracelift.json("top", recording, "-n", 0)["functions"]
    return sum(row["self"] for row in functions if row["name"] == function)


def hot_line(tracelift, recording):
    """The file name and number of the line with the most time of its own."""
    row = max(tracelift.json("lines", recording, "-n", 0)["lines"], key=lambda row: row["self"])
    return Path(row["file"]).name, row["line"]


def type_counts(tracelift, *inputs):
    return {row["name"]: row["count"] for row in tracelift.json("heap", *inputs, "-n", 0)["types"]}


def unshare(*namespaces):
    """The words that run a command in new namespaces. Skips the test where that is not allowed."""
    words = ["unshare", *(["--map-root-user"] if os.geteuid() else []), *namespaces]
    if subprocess.run([*words, "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs the right to make namespaces")
    return words


def check_storefront(tracelift, recording, source, rounds):
    """Checks the answers that corpus/README.md gives, for a snapshot after each round."""
    lines = tracelift.json("lines", recording, "-n", 0)["lines"]
    total = sum(row["self"] for row in lines)
    # In a launched program, the self time is on the function that is inlined into these lines.
    shares = {(Path(row["file"]).name, row["line"]): row["total"] / total for row in lines}
    for marker, share in (("hot-fraud", 0.6), ("hot-discount", 0.3), ("hot-shipping", 0.1)):
        assert shares[marked_line(source, marker)] == pytest.approx(share, abs=0.09), marker
    assert "// #hot-fraud" in tracelift("lines", recording).stdout

    suspects = {row["type"]: row for row in tracelift.json("leaks", recording)["suspects"]}
    session = suspects["Storefront.CustomerSession"]
    assert (session["count_delta"], session["root"]) == (1000 * (rounds - 1), "static sessions")
    # The F# optimiser builds the record in the statement that uses it.
    anchor = "leak" if source.name.endswith("fs") else "customer-session"
    assert (Path(session["file"]).name, session["line"]) == marked_line(source, anchor)
