"""Types' full names and lines, on reference captures and live programs."""

import json
import shutil
import signal
import tarfile
import time
from pathlib import Path

import pytest

PAID, REFUNDED = "Shapes.Stage+Paid", "Shapes.Refund+Paid"


def anchor(row):
    return (row["file"].rpartition("/")[2], row["line"]) if row["file"] else row["line"]


def types(tracelift, *args, **options):
    return {row["name"]: row for row in tracelift.json("heap", *args, "-n", 0, **options)["types"]}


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
        recorder = tracelift.start(
            "record", "-p", target.pid, "-o", recording, "--alloc", "--no-cpu"
        )
        trace, deadline = recording / "trace.nettrace", time.monotonic() + 60
        while not (trace.exists() and trace.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.02)
        take_snapshots(tracelift, target, recording, 3)
        recorder.signal(signal.SIGINT)
        recorder.finish()
    return program, recording


def test_allocated_namesakes_get_their_full_names(tracelift, allocating):
    program, recording = allocating
    result = tracelift.json("top", recording, "-m", "alloc", "--by", "type", "-n", 0)
    sizes = {row["name"]: row["total"] for row in result["types"]}
    lines = {anchor(row): row for row in tracelift.json("lines", recording, "-m", "alloc")["lines"]}
    for name, marker in (("Shapes.Quote+Paid", "quote"), ("Shapes.Invoice+Paid", "invoice")):
        assert sizes[name] == pytest.approx(lines[program.line(marker)]["self"], rel=0.02)


def test_suspending_an_fsharp_task_is_charged_to_its_await(tracelift, allocating):
    program, recording = allocating
    rows = tracelift.json("lines", recording, "-m", "alloc", "-n", 0)["lines"]
    assert {anchor(row) for row in rows if row["function"].endswith(".MoveNext")} == {
        program.line("first-await"),
        program.line("second-await"),
    }


@pytest.fixture(scope="module")
def fsharp_types(tracelift, allocating):
    return types(tracelift, allocating[1])


@pytest.fixture(scope="module")
def csharp(tracelift, dotnet, tmp_path_factory):
    program, recording = dotnet.build("shapes-cs"), tmp_path_factory.mktemp("cs") / "app.trace"
    with program.start() as target:
        return program, take_snapshots(tracelift, target, recording, 1)


def test_nested_namesakes_are_named_in_full_and_kept_apart(fsharp_types):
    for name in (PAID, REFUNDED, "Shapes.Tree`1+Leaf[System.Int32]"):
        assert fsharp_types[name]["count"] == 3000


def test_a_framework_type_is_named_from_its_ready_to_run_image(fsharp_types):
    assert any(
        name.startswith("System.Collections.Generic.Dictionary`2+Entry[") for name in fsharp_types
    )


@pytest.mark.parametrize(
    ("name", "marker"),
    [
        ("Shapes.Ticker", "first-member"),
        ("Shapes.Program+fee@", "closure"),
        ("Shapes.Program+tax@", "long-closure"),
        ("Shapes.Program+keep@", "inlining"),
        ("Shapes.Program+refund@", "local-function"),
        ("Shapes.Order", "record"),
        ("Shapes.Tagged`1[System.Int32]", "generic-record"),
        ("<>f__AnonymousType", "anonymous-record"),
        (PAID, "case"),
        (REFUNDED, "namesake-case"),
        ("Shapes.Tree`1+Leaf", "generic-case"),
        ("Shapes.OrderId", "single-case"),
        ("Shapes.Receipt", "allocating-receipt"),
    ],
)
def test_fsharp_types_are_anchored_where_they_are_built(allocating, fsharp_types, name, marker):
    row = fsharp_types.get(name) or named(fsharp_types, name)
    assert anchor(row) == allocating[0].line(marker)


def test_without_allocation_samples_the_lowest_line_wins(tracelift, allocating):
    program, recording = allocating
    rows = types(tracelift, recording / "heap-003.nettrace.zst")
    assert anchor(rows["Shapes.Receipt"]) == program.line("lowest-receipt")
    assert anchor(rows["Shapes.Voucher"]) == program.line("lowest-voucher")


@pytest.mark.parametrize(
    ("name", "count", "is_suspect"),
    [
        ("Shapes.Money", 3000, False),
        ("Shapes.Slot", 3000, False),
        ("Shapes.Stage+_Browsing", 1, False),
        ("Shapes.Order[]", 3000, True),
        ("Microsoft.FSharp.Collections.FSharpList`1[System.Int32]", 3001, True),
    ],
)
def test_some_types_are_counted_without_a_line(
    tracelift, allocating, fsharp_types, name, count, is_suspect
):
    assert (fsharp_types[name]["count"], anchor(fsharp_types[name])) == (count, None)
    suspects = tracelift.json("leaks", allocating[1])["suspects"]
    assert (name in [suspect["type"] for suspect in suspects]) == is_suspect


def test_csharp_types_are_anchored_at_their_declarations(tracelift, csharp):
    program, recording = csharp
    rows = types(tracelift, recording, "--source", program.source)
    assert anchor(rows["Shapes.Shelf`1[System.Int32]"]) == program.line("class")
    assert anchor(rows["Shapes.Shelf`1+Entry[System.Int32]"]) == program.line("nested-class")
    assert anchor(rows["Shapes.Crate+Entry"]) == program.line("namesake-class")
    assert anchor(named(rows, "Shapes.Program+<>c__DisplayClass")) == program.line("closure")
    assert anchor(named(rows, "Shapes.Lambdas+<>c__")) == program.line("long-closure")
    assert anchor(named(rows, "Shapes.AsyncLambdas+<>c__")) == program.line("async-closure")
    assert anchor(rows["Shapes.Courier"]) == program.line("async-class")
    assert anchor(named(rows, "Shapes.<Program>F")) == program.line("file-class")
    assert anchor(rows["Parts.Bolt"]) == program.line("no-points")  # Built in another assembly.
    assert anchor(rows["Package.Tool"]) is None


def test_without_its_source_a_class_is_at_its_first_line(tracelift, csharp):
    program, recording = csharp
    rows = types(tracelift, recording)
    assert anchor(rows["Shapes.Shelf`1[System.Int32]"]) == program.line("class-first-line")
    assert anchor(rows["Shapes.Shelf`1+Entry[System.Int32]"]) == program.line("nested-first-line")


def test_a_suspect_shows_the_stacks_that_allocate_it(tracelift, allocating):
    program, recording = allocating
    suspects = {row["type"]: row for row in tracelift.json("leaks", recording)["suspects"]}
    site = suspects["Shapes.Receipt"]["allocated_at"][0]
    assert anchor(site["stack"][0]) == program.line("allocating-receipt")
    assert (site["stack"][-1]["function"], site["share"]) == ("Shapes.Program.main", 1)
    # Its namesakes were allocated 500 times as often.
    assert sum(site["bytes"] for site in suspects[PAID]["allocated_at"]) < 1e6
    file, line = program.line("allocating-receipt")
    assert (
        f"allocated in Shapes.Program.churn ({file}:{line})"
        in tracelift("leaks", recording, "--by", "type").stdout
    )


def test_a_packed_recording_has_the_same_anchors(tracelift, captures, tmp_path):
    folder = captures / "cs-mix"
    packed = shutil.make_archive(tmp_path / "app", "tar", folder, "symbols")
    with tarfile.open(packed, "a") as archive:
        archive.add(folder / "heap-1.nettrace", "heap-001.nettrace")
        archive.add(folder / "src", "sources")
    for rows in (types(tracelift, packed), types(tracelift, "-", stdin=Path(packed).read_bytes())):
        assert anchor(rows["CsMix.Widget"]) == ("Leak.cs", 11)


@pytest.mark.parametrize("name", ["fs-ledger", "cs-mix"])
def test_recorded_types_are_anchored_as_their_truth_says(tracelift, captures, name):
    folder = captures / name
    leaking = json.loads((folder / "truth.json").read_text())["by_construction"]["heap"]["leaking"]
    expected = {name: facts.get("anchor") or facts["declared"] for name, facts in leaking.items()}
    suspects = tracelift.json("leaks", folder)["suspects"]
    painted = {row["type"]: "{}:{}".format(*anchor(row)) for row in suspects if row["file"]}
    assert painted == expected
    # The folder's CPU traces are of other runs.
    assert not any(row["allocated_at"] for row in suspects)
    problems = tracelift("leaks", folder, "--format", "quickfix").stdout.splitlines()
    assert sorted(line.partition(": ⚠ HIGH +")[0] for line in problems) == sorted(
        f"{folder}/src/{line}" for line in expected.values()
    )


def test_an_unoptimised_build_has_the_same_anchors(tracelift, captures):
    folder = captures / "fs-ledger"
    debug, release = (types(tracelift, f / "heap-1.nettrace") for f in (folder / "debug", folder))
    for name, row in release.items():
        if name in debug:
            assert anchor(debug[name]) == anchor(row), name
    assert anchor(debug["FsLedger.Stage+Settled"]) == ("Sessions.fs", 13)


def test_a_line_is_painted_only_while_an_instance_lives(tracelift, captures):
    first, second = (types(tracelift, captures / f"fs-ledger/heap-{n}.nettrace") for n in "12")
    assert anchor(first["FsLedger.Quote"]) == ("Sessions.fs", 27)
    assert "FsLedger.Quote" not in second
    assert anchor(second["FsLedger.Quote[]"]) is None


def test_a_pdb_without_its_assembly_is_explained(tracelift, captures, tmp_path):
    folder = captures / "fs-ledger"
    for file in ("heap-1.nettrace", "heap-2.nettrace", "symbols/fs-ledger.pdb"):
        shutil.copy(folder / file, tmp_path)
    result = tracelift("leaks", tmp_path, "--format", "quickfix")
    assert result.stdout == ""
    assert "not the assembly" in result.stderr
    assert "none has a source line" in result.stderr
