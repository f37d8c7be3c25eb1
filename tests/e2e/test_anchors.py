"""Types' full names (rule 10) and lines (rule 11), on the reference captures and on live programs."""

import signal
import time

import pytest

PAID, REFUNDED = "Shapes.Stage+Paid", "Shapes.Refund+Paid"


def anchor(row):
    return (row["file"].rpartition("/")[2], row["line"]) if row["file"] else row["line"]


def types(tracelift, *args):
    return {row["name"]: row for row in tracelift.json("heap", *args, "-n", 0)["types"]}


def named(rows, start):
    (row,) = (row for name, row in rows.items() if name.startswith(start))
    return row


def take_snapshots(tracelift, target, recording, count):
    for _ in range(count):
        target.ask("more")
        tracelift("snapshot", "-p", target.pid, "-o", recording)
    return recording


@pytest.fixture(scope="module")
def allocating(tracelift, dotnet, tmp_path_factory):
    """The F# program, and a recording with allocation samples and three snapshots."""
    program, recording = dotnet.build("shapes-fs"), tmp_path_factory.mktemp("fs") / "app.trace"
    with program.start() as target:
        recorder = tracelift.start("record", "-p", target.pid, "-o", recording, "--alloc", "--no-cpu")
        trace, deadline = recording / "trace.nettrace", time.monotonic() + 60
        while not (trace.exists() and trace.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.02)
        take_snapshots(tracelift, target, recording, 3)
        recorder.signal(signal.SIGINT)
        recorder.finish()
    return program, recording


def test_rule_10_allocated_namesakes_get_their_full_names(tracelift, allocating):
    program, recording = allocating
    result = tracelift.json("top", recording, "-m", "alloc", "--by", "type", "-n", 0)
    sizes = {row["name"]: row["total"] for row in result["types"]}
    lines = {anchor(row): row for row in tracelift.json("lines", recording, "-m", "alloc")["lines"]}
    for name, marker in (("Shapes.Quote+Paid", "quote"), ("Shapes.Invoice+Paid", "invoice")):
        assert sizes[name] == pytest.approx(lines[program.line(marker)]["self"], rel=0.02)
