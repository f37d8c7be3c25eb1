"""`diff` on real recordings: slowed, rebuilt, allocating and leaking programs."""

import re

import pytest

from support.paths import ROOT
from support.profiles import warnings
from support.startup_trace import trace_from_startup
from support.trace_writer import RUNTIME, SAMPLER

MEDIUM = "CsMix.Burn.Medium"


@pytest.fixture(scope="module")
def runs(captures):
    return lambda name: sorted((captures / "cs-mix/regression").glob(f"{name}-*"))


def changed(result, rows="functions"):
    verdicts = ("regressed", "improved")
    return {row["name"]: row["verdict"] for row in result[rows] if row["verdict"] in verdicts}


@pytest.mark.parametrize("base", ["base-a", "base-b"])
def test_the_slowed_function_alone_is_blamed(tracelift, runs, base):
    result = tracelift.json("diff", *runs(base), "--vs", *runs("slow"))
    first = result["functions"][0]
    assert (result["verdict"], first["name"]) == ("regressed", MEDIUM)
    assert first["change_low"] < 0.3 < first["change_high"]
    assert first["change"] == pytest.approx(0.3, abs=0.04)
    assert changed(result) == {MEDIUM: "regressed"}

    reverse = tracelift.json("diff", *runs("slow"), "--vs", *runs(base))
    assert (reverse["verdict"], reverse["functions"][0]["name"]) == ("improved", MEDIUM)
    assert changed(reverse) == {MEDIUM: "improved"}


def test_identical_builds_are_unchanged(tracelift, runs):
    result = tracelift.json("diff", *runs("base-a"), "--vs", *runs("base-b"))
    assert (result["verdict"], warnings(result)) == ("unchanged", [])


def test_one_recording_a_side_shows_the_differences_without_a_verdict(tracelift, runs):
    for base, same, slow in zip(runs("base-a"), runs("base-b"), runs("slow"), strict=True):
        assert changed(tracelift.json("diff", base, same)) == {}
        result = tracelift.json("diff", base, slow)
        assert "SINGLE_RUN" in warnings(result)
        assert (result["verdict"], changed(result)) == ("inconclusive", {})
        assert "5 recordings a side" in result["advice"]
        worst = max(result["functions"], key=lambda row: row["cost"])
        assert worst["name"] == MEDIUM
        assert worst["change_low"] < 0.3 < worst["change_high"]


def test_inlining_only_moves_time_between_functions(tracelift, captures):
    ledger = captures / "fs-ledger"
    result = tracelift.json("diff", ledger / "cpu.nettrace", ledger / "cpu-nopgo.nettrace")
    assert "FsLedger.Pricing.checksum" not in changed(result)
    assert result["verdict"] == "inconclusive"


def test_by_line(tracelift, runs, captures):
    sides = [*runs("base-a"), "--vs", *runs("slow"), "--by", "line"]
    result = tracelift.json("diff", *sides, "--symbols", captures / "cs-mix/symbols")
    source = (captures / "cs-mix/src/Burn.cs").read_text().splitlines()
    assert len(changed(result, "lines")) == 1
    assert source[result["lines"][0]["line"] - 1].endswith("#medium-30")
    assert "--symbols" in tracelift("diff", *sides, status=3).stderr


def test_a_pprof_baseline_is_small_and_gives_the_same_result(tracelift, runs, tmp_path):
    for base in (runs("base-a"), runs("base-a")[:1]):
        tracelift("convert", *base, "-o", baseline := tmp_path / "baseline.pb.gz")
        assert baseline.stat().st_size < 10_000
        stored = tracelift.json("diff", baseline, "--vs", *runs("slow"), "-n", 3)
        recorded = tracelift.json("diff", *base, "--vs", *runs("slow"), "-n", 3)
        # The tracer's own time is in no sample, so a pprof file does not have it.
        recorded["apart"] = [row for row in recorded["apart"] if row["name"] != "tracer"]
        assert stored == recorded


def test_other_runtimes_and_cut_recordings_are_flagged(tracelift, captures):
    mix = captures / "cs-mix"
    assert "RUNTIME_DIFFERS" in warnings(
        tracelift.json("diff", mix / "net8/cpu.nettrace", mix / "cpu.nettrace")
    )
    assert "UNEQUAL_LOSS" in warnings(tracelift.json("diff", mix / "cpu.nettrace", mix / "killed"))


def test_a_leak_by_type_and_by_root(tracelift, captures):
    ledger = captures / "fs-ledger"
    sides = [ledger / "fixed/heap-4.nettrace", ledger / "heap-4.nettrace"]
    result = tracelift.json("diff", *sides, "--fail-on", "regression", status=1)
    session = next(row for row in result["types"] if row["name"] == "FsLedger.Session")
    assert (session["base_count"], session["new_count"]) == (1000, 4000)
    assert session["verdict"] == "regressed"
    by_root = tracelift.json("diff", ledger / "fixed", ledger, "--by", "root")
    assert changed(by_root, "roots") == {"static sessions": "regressed"}
    assert "SNAPSHOTS_SKIPPED" in warnings(by_root)
    assert tracelift.json("diff", *sides[::-1], "--by", "module")["verdict"] == "improved"


def test_what_the_tracer_leaves_behind_is_no_leak(tracelift, captures):
    fixed = captures / "fs-ledger/fixed"
    result = tracelift.json("diff", fixed / "heap-1.nettrace", fixed / "heap-4.nettrace")
    assert changed(result, "types") == {"FsLedger.Quote": "improved"}
    assert "TRACER_OBJECTS" in warnings(result)


@pytest.mark.parametrize(
    ("new", "flags", "status", "remedy"),
    [
        ("overflow/heap.nettrace", [], 3, "incomplete"),
        ("beside-cpu/heap-2.nettrace", [], 3, "earlier snapshots"),
        ("cpu.nettrace", [], 3, "snapshot"),
        ("heap-2.nettrace", ["--by", "line"], 2, "type, module or root"),
        ("heap-2.nettrace", ["--focus", "x"], 2, "--focus is for profiles"),
        ("heap-2.nettrace", ["--normalize", "time"], 2, "none or share"),
    ],
)
def test_unfit_snapshots_are_refused(tracelift, captures, new, flags, status, remedy):
    mix = captures / "cs-mix"
    found = next(mix.glob(f"{new}*"))
    result = tracelift("diff", next(mix.glob("heap-1.*")), found, *flags, status=status)
    assert remedy in result.stderr


def test_types_without_names_are_not_called_new(tracelift, captures):
    heaps = sorted((captures / "gcdump-unknown-types").glob("*.gcdump"))
    assert "does not name its types" in tracelift("diff", *heaps, status=3).stderr


def record_closures(dotnet, folder, language, edited):
    name = f"closures-{language}"
    text = (ROOT / "tests/programs" / name / f"Program.{language}").read_text()
    text = re.sub(r".*//edit:.*\n", "", text.replace("//edit: ", "") if edited else text)
    (source := folder / name).mkdir(parents=True)
    (source / f"Program.{language}").write_text("\n" * edited + text)
    providers = [f"{SAMPLER}:0:5", f"{RUNTIME}:0x20018:5"]
    program, trace = dotnet.build(source, "Debug"), folder / "cpu.nettrace"
    trace_from_startup(dotnet, program, trace, providers)
    return trace


@pytest.mark.parametrize(
    ("language", "renamed", "added"),
    [
        (
            "cs",
            {
                "+<>c.<Run>b__3_0": "+<>c.<Run>b__4_1",
                "+<>c.<Run>b__3_1": "+<>c.<Run>b__4_2",
                "+<>c__DisplayClass3_0.<Run>b__2": "+<>c__DisplayClass4_0.<Run>b__3",
                ".<Run>g__Local|3_3": ".<Run>g__Local|4_4",
                "+<Settle>d__2.MoveNext": "+<Settle>d__3.MoveNext",
            },
            "+<>c.<Run>b__4_0",
        ),
        (
            "fs",
            {
                f"+Pipe #1 stage #{stage} at line {16 + stage}@{16 + stage}.Invoke": (
                    f"+Pipe #1 stage #{stage + 1} at line {18 + stage}@{18 + stage}.Invoke"
                )
                for stage in (1, 2, 3)
            }
            | {"+priced@23.Invoke": "+priced@25.Invoke"},
            "+Pipe #1 stage #1 at line 18@18.Invoke",
        ),
    ],
)
@pytest.mark.release
def test_closures_survive_a_rebuild(tracelift, dotnet, tmp_path, language, renamed, added):
    base = record_closures(dotnet, tmp_path / "base", language, edited=False)
    new = record_closures(dotnet, tmp_path / "new", language, edited=True)
    result = tracelift.json("diff", base, new, "--hide", r"(?i)\.spin$", "-n", 0)
    planted = {added, *renamed, *renamed.values()}
    rows = [(row["name"].removeprefix("Program"), row) for row in result["functions"]]
    # Every row of a planted closure counts. Other generated code, such as a closure's constructor,
    # runs once, so it may get a sample or two on one side alone.
    rows = [
        (name, row)
        for name, row in rows
        if re.match(r"Program.*([@|]|>[bd]__)", row["name"])
        and (name in planted or row["base_count"] + row["new_count"] > 5)
    ]
    closures = dict(rows)
    assert len(closures) == len(rows)
    assert {name: row["base_name"] for name, row in closures.items()} == {
        added: None,
        **{after: f"Program{before}" for before, after in renamed.items()},
    }
    assert [name for name, row in closures.items() if not row["base"] * row["new"]] == [added]


def test_a_doubled_allocation_rate_and_a_new_leak(tracelift, dotnet, tmp_path):
    program = dotnet.build("puppet")
    for side, kilobytes, links in (("base", 3_000_000, 1000), ("new", 6_000_000, 21_000)):
        with program.start() as target:
            folder = tmp_path / side
            target.ask(f"grow {links}")
            tracelift("snapshot", "-p", target.pid, "-o", folder / "heap")
        command = program.command(f"alloc {kilobytes}", "sleep 300")
        tracelift("record", "--alloc", "-o", folder / "alloc", "--", *command, stdin=b"")

    flags = ["--metric", "alloc", "--normalize", "none"]
    result = tracelift.json("diff", tmp_path / "base/alloc", tmp_path / "new/alloc", *flags)
    assert changed(result) == {"Puppet.Allocate": "regressed"}
    # 30,000 and 60,000 random samples give their ratio a standard error of 0.014.
    assert result["total"]["change"] == pytest.approx(1, abs=0.06)

    result = tracelift.json("diff", tmp_path / "base/heap", tmp_path / "new/heap")
    link = result["types"][0]
    assert result["verdict"] == "regressed"
    assert (link["name"].endswith("Link"), link["new_count"] - link["base_count"]) == (True, 20_000)


def test_lines_of_a_pprof_file_take_their_text_from_source(tracelift, captures, tmp_path):
    program = captures / "cs-mix"
    tracelift("convert", program / "cpu.nettrace", "-o", path := tmp_path / "cpu.pb.gz")
    assert "give its folder with --source" in tracelift("lines", path).stdout
    shown = tracelift("lines", path, "--source", program / "src").stdout
    assert "no checksum" in shown and "#medium-30" in shown
