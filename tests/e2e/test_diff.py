"""`diff` and pprof input, on traces whose amounts are known."""

import csv
import gzip
import io
import itertools
import random
import shutil

import pytest

from support.gc_events import GcWriter
from support.heaps import Heap, write_gcdump, write_walks
from support.profiles import LEDGER, Script, column, warnings

BASE = {"Main Heavy": 600, "Main Medium": 300, "Main Light": 100}
SLOW = BASE | {"Main Medium": 450}


class Allocations(Script, GcWriter):
    pass


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """Writes runs with these many samples of each stack, shuffled, `tick` milliseconds apart."""
    process_ids = itertools.count(100)

    def write(samples, runs=3, tick=1.0):
        folder = tmp_path_factory.mktemp("side")
        for run in range(runs):
            script = Script(process_id=(process_id := next(process_ids)))
            stacks = [stack for stack, count in samples.items() for _ in range(count)]
            random.Random(process_id).shuffle(stacks)
            for index, stack in enumerate(stacks):
                script.tick((index + 1) * tick, stack)
            script.save(folder / f"run-{run}.nettrace")
        return folder

    return write


@pytest.fixture(scope="module")
def base(record):
    return record(BASE)


@pytest.fixture(scope="module")
def slow(record):
    return record(SLOW)


def verdicts(result, rows="functions"):
    return {row["name"].removeprefix("App.T."): row["verdict"] for row in result[rows]}


def test_amounts_changes_and_costs(tracelift, base, slow):
    result = tracelift.json("diff", base, slow)
    assert (result["base"]["recordings"], result["new"]["recordings"]) == (3, 3)
    assert column(result, "base") == pytest.approx({"Heavy": 600, "Medium": 300, "Light": 100})
    # Three short runs cannot rule out a change of 5% in the others.
    expected = {"Medium": "regressed", "Heavy": "inconclusive", "Light": "inconclusive"}
    assert verdicts(result) == expected
    medium = result["functions"][0]
    assert (medium["new"], medium["change"], medium["cost"]) == pytest.approx((450, 0.5, 150))
    assert (result["total"]["change"], result["drift"]) == pytest.approx((0.15, 0))
    culprit = result["culprit"]
    assert (culprit["name"], culprit["kind"], culprit["line"]) == ("App.T.Medium", "function", None)
    assert culprit["change"] == pytest.approx(0.5)


def test_figures_add_up_when_the_machine_was_slower_too(tracelift, base, record):
    result = tracelift.json("diff", base, record(SLOW, tick=1.4))
    medium = result["functions"][0]
    assert (medium["base"], medium["new"], medium["new_recorded"]) == pytest.approx((300, 450, 630))
    for row in result["functions"]:
        assert row["new"] == pytest.approx(row["base"] + row["cost"])
        assert row["new"] == pytest.approx(row["base"] * (1 + row["change"]))


def spread(render, samples):
    """Two calls, each over thirty library functions of under 2% of the time."""
    return {f"Main {render} Lib.Html.Part{i}": samples for i in range(30)} | {
        f"Main Store Lib.Json.Part{i}": 30 for i in range(30)
    }


def test_a_call_is_blamed_for_what_it_spreads_over_small_functions(tracelift, record):
    sides = record(spread("Render", 30)), record(spread("Render", 40))
    result = tracelift.json("diff", *sides, "--fail-on", "regression", status=1)
    assert (result["culprit"]["name"], result["culprit"]["kind"]) == ("App.T.Render", "call")
    assert verdicts(result, "calls") == {"Render": "regressed"}
    assert "improved" not in verdicts(result).values()
    text = tracelift("diff", *sides[::-1]).stdout
    assert text.startswith("Improved: App.T.Render is down 25.0%, with all that it calls.")


def test_a_renamed_call_is_no_regression(tracelift, record):
    result = tracelift.json("diff", record(spread("Render", 30)), record(spread("Draw", 31)))
    assert (result["verdict"], result["culprit"]) == ("inconclusive", None)
    assert "renamed" in result["advice"]


@pytest.mark.parametrize(
    ("flags", "unit", "amounts"),
    [
        (["--normalize", "share"], "share", (0.3, 450 / 1150)),
        (["--normalize", "time"], "ms", (300, 450 / 1.15)),
        (["--per", "100,50"], "ms", (3, 9)),
    ],
)
def test_normalising(tracelift, base, slow, flags, unit, amounts):
    result = tracelift.json("diff", base, slow, *flags)
    medium = result["functions"][0]
    assert (result["unit"], medium["name"], medium["verdict"]) == (
        unit,
        "App.T.Medium",
        "regressed",
    )
    assert (medium["base"], medium["new"]) == pytest.approx(amounts, rel=1e-4)


def test_a_slower_machine_is_no_regression_unless_vouched_for(tracelift, base, record):
    slower = record(BASE, tick=1.4)
    result = tracelift.json("diff", base, slower, "--fail-on", "regression")
    assert (result["verdict"], result["total"]["verdict"]) == ("inconclusive", "regressed")
    assert [row["change"] for row in result["functions"]] == pytest.approx([0, 0, 0], abs=1e-9)
    assert result["drift"] == pytest.approx(0.4)
    assert "--normalize none" in result["advice"]
    assert warnings(result) == ["DURATION_DIFFERS"]
    tracelift("diff", base, slower, "--fail-on", "inconclusive", status=1)
    assert tracelift.json("diff", base, slower, "--normalize", "none")["verdict"] == "regressed"


def test_more_time_for_as_much_more_work_is_unchanged(tracelift, record):
    # Three runs of a second cannot rule out the default threshold of 5%, so these are longer.
    samples = {stack: 3 * count for stack, count in BASE.items()}
    sides = record(samples, runs=5), record(samples, runs=5, tick=1.4)
    assert tracelift.json("diff", *sides, "--per", "10,14")["verdict"] == "unchanged"


def test_a_function_that_only_stood_still_is_no_improvement(tracelift, record):
    def side(growth):
        samples = {"A": 500 * growth, "B": 500 * growth, "C": 500 * growth, "Still": 500}
        sizes = (0.5, 0.75, 1, 1.25, 1.5)  # So the total's growth does not stand out.
        return [record({k: int(n * size) for k, n in samples.items()}, 1) for size in sizes]

    result = tracelift.json("diff", *side(1), "--vs", *side(1.4))
    assert (result["verdict"], result["total"]["verdict"]) == ("inconclusive", "inconclusive")
    assert "improved" not in verdicts(result).values()


def test_gates_and_thresholds(tracelift, base, slow):
    tracelift("diff", base, slow)
    tracelift("diff", base, slow, "--fail-on", "regression", status=1)
    tracelift("diff", slow, base, "--fail-on", "regression")
    tracelift("diff", base, slow, "--fail-on", "regression", "--threshold", "45%", status=1)
    tracelift("diff", base, slow, "--fail-on", "regression", "--threshold", "55%")
    tracelift("diff", base, slow, "--fail-on", "regression", "--min-cost", "20")


def test_too_little_data_says_what_would_settle_it(tracelift, record):
    result = tracelift.json("diff", record({"A": 6, "B": 4}, 1), record({"A": 4, "B": 6}, 1))
    assert result["verdict"] == "inconclusive"
    assert "recordings a side" in result["advice"]
    assert warnings(result) == ["SINGLE_RUN"]


def test_a_recording_against_itself(tracelift):
    result = tracelift.json("diff", LEDGER, LEDGER)
    assert result["verdict"] == "unchanged"
    assert "REPEATED_RECORDING" in warnings(result)


def test_by_type_and_module(tracelift, record):
    steady = {"Shop.Cart.Add": 300, "Shop.Tax.Round": 300}
    sides = [record(steady | {"Shop.Price.Net": n, "Shop.Price.Gross": n}) for n in (100, 200)]
    result = tracelift.json("diff", *sides, "--by", "type")
    assert (result["types"][0]["name"], result["types"][0]["change"]) == ("Shop.Price", 1)
    assert column(tracelift.json("diff", *sides, "--by", "module"), "new", "modules") == {
        "App": 1000
    }


def test_a_removed_lambda_is_not_the_one_that_took_its_name(tracelift, record):
    before = record({"Run C.<Run>b__0_0": 100, "Run C.<Run>b__0_1": 700, "Run": 300})
    result = tracelift.json("diff", before, record({"Run C.<Run>b__0_0": 700, "Run": 300}))
    rows = {row["name"]: (row["base"], row["new"], row["base_name"]) for row in result["functions"]}
    assert rows["C.<Run>b__0_0"] == (700, 700, "C.<Run>b__0_1")
    assert rows["C.<Run>b__0_0 [base]"] == (100, 0, "C.<Run>b__0_0")


def allocate(path, ticks, seconds):
    script = Allocations(process_id=ticks + 1000 * seconds)
    for index in range(ticks):
        site, kind = ("Parse", f"Parser+token@{ticks}") if index % 4 else ("Print", "System.String")
        ms = (index + 1) * 1000 * seconds / ticks
        GcWriter.tick(script, ms, 100_000, kind, 50, stack=script.addresses(f"Main {site}"))
    return script.save(path)


def test_a_doubled_allocation_rate_is_not_a_doubled_duration(tracelift, tmp_path):
    base = allocate(tmp_path / "base.nettrace", 400, seconds=1)
    doubled = allocate(tmp_path / "doubled.nettrace", 800, seconds=1)
    result = tracelift.json("diff", base, doubled, "-m", "alloc", "--by", "type")
    assert (result["verdict"], result["total"]["change"]) == ("regressed", 1)
    first = result["types"][0]
    assert (first["base_name"], first["base"], first["new"]) == ("Parser+token@400", 3e7, 6e7)

    longer = allocate(tmp_path / "longer.nettrace", 800, seconds=2)
    assert tracelift.json("diff", base, longer, "-m", "alloc")["verdict"] == "inconclusive"
    for normalize, verdict in (("none", "regressed"), ("time", "inconclusive")):
        result = tracelift.json("diff", base, longer, "-m", "alloc", "--normalize", normalize)
        assert result["verdict"] == verdict
    assert result["total"]["change"] == pytest.approx(0)


def test_types_from_allocation_ticks_decide_nothing(tracelift, tmp_path):
    def side(name, strings):
        paths = []
        for run in range(3):
            script = Allocations(process_id=strings + run)
            for index in range(800):
                site, kind = ("Copy", "System.String") if index < strings else ("Parse", "Token")
                stack = script.addresses(f"Main {site}")
                GcWriter.tick(script, index + 1, 100_000, kind, 50, stack=stack)
            paths.append(script.save(tmp_path / f"{name}-{run}.nettrace"))
        return paths

    # The same bytes, with a stride that fell on another type.
    sides = [*side("base", 100), "--vs", *side("new", 400), "-m", "alloc"]
    for by in ("type", "function"):
        result = tracelift.json("diff", *sides, "--by", by)
        assert set(verdicts(result, f"{by}s").values()) == {"inconclusive"}
        assert (result["verdict"], result["culprit"]) == ("inconclusive", None)
        assert "ALLOCATION_TICKS" in warnings(result)


def test_formats(tracelift, base, slow):
    assert tracelift("diff", base, slow).stdout.startswith("Regressed: App.T.Medium is up 50.0%")
    one = [base / "run-0.nettrace", slow / "run-0.nettrace"]
    markdown = tracelift("diff", base, slow, "--format", "markdown").stdout
    assert "| regressed | `App.T.Medium` |" in markdown
    assert "run-to-run noise is unmeasured" in tracelift("diff", *one, "--format", "md").stdout
    rows = csv.DictReader(io.StringIO(tracelift("diff", base, slow, "--format", "csv").stdout))
    assert next(rows)["change"] == "0.5"


def test_differential_folded_file(tracelift, base, slow, tmp_path):
    tracelift("diff", base, slow, "--per", "1,2", "-o", folded := tmp_path / "diff.folded")
    assert "App.T.Main;App.T.Medium 300000000 225000000" in folded.read_text().splitlines()


def test_differential_pprof_file(tracelift, oracle, base, slow, tmp_path):
    tracelift("diff", slow, base, "-o", path := tmp_path / "diff.pb.gz")
    seen = oracle.pprof(path)
    assert seen["sample_types"] == ["base/nanoseconds", "cpu/nanoseconds"]
    assert {name: n for name, n in seen["flat"].items() if n} == {"App.T.Medium": -150_000_000}
    assert "difference" in tracelift("top", path, status=3).stderr


@pytest.mark.parametrize(
    "words",
    [
        "a",
        "a b c",
        "a b --vs",
        "--vs a b",
        "a --vs b --vs c",
        "- -",
        "a b --per 1",
        "a b --per 0,1",
        "a b --per 1,2 --normalize time",
        "a b --fail-on worse",
        "a b --threshold much",
        "a b -o diff.pftrace",
    ],
)
def test_wrong_usage_is_found_before_any_file_is_read(tracelift, words):
    assert tracelift.json("diff", *words.split(), status=2)["error"]["code"] == "USAGE"


def test_nothing_on_either_side_is_no_proof(tracelift, base, slow):
    assert tracelift.json("diff", base, slow, "-m", "exceptions")["verdict"] == "inconclusive"


def test_a_side_without_samples_is_an_error(tracelift, base, tmp_path):
    empty = Script().save(tmp_path / "empty.nettrace")
    for sides in ((base, empty), (empty, base)):
        assert tracelift.json("diff", *sides, status=3)["error"]["code"] == "NO_DATA"


def test_a_folder_of_recording_folders_is_several_runs(tracelift, base, slow, tmp_path):
    for trace in base.iterdir():
        (folder := tmp_path / trace.stem).mkdir()
        shutil.copy(trace, folder)
        tracelift("convert", trace, "-o", folder / "cpu.pb.gz", "-o", folder / "cpu.pftrace")
    assert tracelift.json("diff", tmp_path, slow) == tracelift.json("diff", base, slow)


@pytest.mark.parametrize("metric", ["cpu", "wall", "alloc"])
def test_a_pprof_file_has_the_amounts_of_its_trace(tracelift, tmp_path, metric):
    trace = allocate(tmp_path / "a.nettrace", 300, 1) if metric == "alloc" else LEDGER
    tracelift("convert", trace, "-m", metric, "-o", path := tmp_path / "any.pb.gz")
    keys = ("name", "module", "signature", "self", "total", "self_samples", "file", "line")
    before, after = (
        sorted([row[key] for key in keys] for row in tracelift.json("top", *words)["functions"])
        for words in ((trace, "-m", metric, "-n", 0), (path, "-n", 0))
    )
    assert before == after
    assert tracelift.json("top", "-", stdin=path.read_bytes())["metric"] == metric
    assert tracelift.json("info", path)["metric"] == metric
    tracelift("convert", path, "-o", again := tmp_path / "again.pb.gz")
    assert tracelift.json("diff", path, again)["summary"] == "The two sides hold the same amounts."


def test_every_profile_command_takes_a_pprof_file(tracelift, base, tmp_path):
    tracelift("convert", base, "-o", path := tmp_path / "base.pb.gz")
    assert tracelift.json("info", path)["recordings"] == 3
    assert "App.T.Heavy" in tracelift("tree", path).stdout
    assert column(tracelift.json("top", path, "--focus", "Light"), "self") == {"Light": 300}
    assert tracelift.json("lines", path)["lines"] == []
    tracelift("report", path, "-o", tmp_path / "report.html")
    mixed = tracelift.json("top", path, base / "run-0.nettrace")
    assert (mixed["captures"], mixed["total"], mixed["share_basis"]) == (4, 4000, "weight")
    assert "no times" in tracelift("top", path, "--from", "1s", status=2).stderr
    assert "--metric wall" in tracelift("top", path, "-m", "wall", status=3).stderr
    for command in ("gc", "events"):
        assert "pprof" in tracelift(command, path, status=3).stderr


def test_no_recording_in_a_folder_counts_twice(tracelift, base, slow, tmp_path):
    tracelift("convert", base, "-o", tmp_path / "all.pb.gz")
    tracelift("convert", base / "run-0.nettrace", "-o", tmp_path / "a.pb.gz")
    tracelift("convert", base, "-m", "wall", "-o", tmp_path / "wall.pb.gz")
    tracelift("diff", base, slow, "-o", tmp_path / "diff.pb.gz")
    result = tracelift.json("top", tmp_path)
    assert (result["total"], warnings(result)) == (3000, ["DUPLICATE_CAPTURE", "FILE_SKIPPED"])

    shutil.copy(slow / "run-0.nettrace", tmp_path)
    result = tracelift.json("top", tmp_path)
    assert (result["total"], set(warnings(result))) == (1150, {"FILE_SKIPPED"})


def test_a_file_rewritten_by_pprof_is_one_recording(tracelift, oracle, base, slow, tmp_path):
    tracelift("convert", base, "-o", ours := tmp_path / "ours.pb.gz")
    oracle.go_pprof("-proto", "-output", theirs := tmp_path / "theirs.pb.gz", ours)
    result = tracelift.json("diff", theirs, slow)
    assert (result["base"]["recordings"], result["functions"][0]["name"]) == (1, "App.T.Medium")
    assert column(result, "base") == {"Heavy": 1800, "Medium": 900, "Light": 300}


def test_damage_in_or_behind_a_pprof_file(tracelift, base, tmp_path):
    tracelift("convert", base, "-o", whole := tmp_path / "whole.pb")
    for cut in (whole.read_bytes()[:-40], gzip.compress(whole.read_bytes())[:-40]):
        assert tracelift.json("top", "-", stdin=cut, status=3)["error"]["code"] == "DAMAGED_INPUT"

    script = Script().ticks(5, "Main")
    script.lose(3)
    tracelift("convert", script.ticks(5, "Main", start=9).save(tmp_path / "lossy"), "-o", whole)
    assert warnings(tracelift.json("top", whole)) == ["EVENTS_LOST"]
    tracelift("top", whole, "--strict", status=3)


def test_a_pprof_file_of_a_span_lasts_as_long_as_the_span(tracelift, base, slow, tmp_path):
    span = tmp_path / "span.pb.gz"
    tracelift("convert", base, "--from", "250ms", "--to", "750ms", "-o", span)
    result = tracelift.json("diff", span, slow, "--normalize", "time")
    assert result["base"]["duration_ms"] == 500
    assert result["total"]["base"] == pytest.approx(1000)  # One thread, always busy.


def holding(*types):
    heap = Heap()
    heap.add("Shop.Cache", 24, [heap.add(name, size) for name, size in types], static="cache")
    return heap


def test_runs_in_containers_share_a_process_id(tracelift, tmp_path):
    for side, size in (("base", 100_000), ("new", 200_000)):
        for run in range(3):
            (folder := tmp_path / side / str(run)).mkdir(parents=True)
            heaps = [holding(("Shop.Blob", amount)) for amount in (24, size + 1000 * run)]
            write_walks(folder / "heap.nettrace", *heaps, start=1000 * run, process_id=1)
    result = tracelift.json("diff", tmp_path / "base", tmp_path / "new")
    assert (result["base"]["recordings"], result["types"][0]["base"]) == (3, 101_000)
    tracelift("diff", tmp_path / "base", tmp_path / "new", "--pid", 1, status=2)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[]c__DisplayClass3_0", "[]c__DisplayClass4_0"),
        ("[]f__AnonymousType0<System.Int32>", "[]f__AnonymousType1<System.Int32>"),
        ("Settled", "Shop.Stage+Settled"),
        ("Shop.Tagged<System.Int32>", "Shop.Tagged`1[System.Int32]"),
    ],
)
def test_a_type_survives_another_number_or_spelling(tracelift, tmp_path, before, after):
    base = write_gcdump(tmp_path / "base", holding((before, 100_000)))
    result = tracelift.json("diff", base, write_gcdump(tmp_path / "new", holding((after, 150_000))))
    first = result["types"][0]
    assert (first["name"], first["base_name"], first["change"]) == (after, before, 0.5)


def test_a_function_that_is_nearly_all_is_judged_by_its_amount(tracelift, record):
    sides = [record({"Main Heavy": heavy, "Main Light": 18}) for heavy in (1000, 1300)]
    text = tracelift("diff", *sides, "--normalize", "none").stdout
    assert text.startswith("Regressed: App.T.Heavy is up 30.0%.")
