"""What `report` and the SVG flame graph write, read without a browser."""

import base64
import collections
import hashlib
import re
from xml.etree import ElementTree

import pytest
from pytest import approx

from support.gc_events import GcWriter
from support.heaps import Heap, add_walk, write_walks
from support.profiles import LEDGER, Script, column, ledger_bytes, warnings
from support.report import HOSTILE, HOSTILE_SHOWN, bushy_trace, page_data, stack_weights
from support.trace_writer import START_TICKS

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def report(tracelift, tmp_path):
    def run(*arguments):
        tracelift("report", *arguments, "-o", tmp_path / "report.html")
        return page_data(tmp_path / "report.html")

    return run


def self_times(weights):
    times = collections.Counter()
    for stack, weight in weights.items():
        times[stack[-1].removeprefix("App.T.")] += weight / 1e6
    return times


@pytest.fixture(scope="module")
def bushy(tmp_path_factory):
    return bushy_trace(tmp_path_factory.mktemp("bushy") / "bushy.nettrace")


def test_stacks_and_buckets_hold_the_constructed_time(report, tmp_path):
    script = Script().ticks(99, "Main Early").ticks(100, "Main Late", "Side Late", start=100)
    data = report(script.save(tmp_path / "t.nettrace"))
    assert data["cpu"]["step"] == 10e6
    assert stack_weights(data, buckets=slice(10)) == {("App.T.Main", "App.T.Early"): 99e6}
    assert stack_weights(data, buckets=slice(10, None)) == {
        ("App.T.Main", "App.T.Late"): 100e6,
        ("App.T.Side", "App.T.Late"): 100e6,
    }
    assert not any(data["cpu"]["left_out"].values())


@pytest.mark.parametrize("metric", ["cpu", "wall", "alloc", "exceptions", "contention"])
def test_each_metric_agrees_with_top_and_lines(tracelift, report, captures, metric):
    trace = captures / "cs-mix/cpu.nettrace"
    data, top = report(trace), tracelift.json("top", trace, "--metric", metric, "-n", 0)
    profile, scale = data[metric], 1e6 if top["unit"] == "ms" else 1
    assert sum(stack_weights(data, metric).values()) == approx(top["total"] * scale)
    for ours, theirs in zip(profile["functions"], top["functions"], strict=True):
        assert data["functions"][ours["func"]]["name"] == theirs["name"]
        assert ours["total"] == approx(theirs["total"] * scale)
        assert ours["self_share"] == theirs["self_share"]

    def heat(lines):
        return {(line["file"], line["line"], line["share"], line["heat"]) for line in lines}

    lines = tracelift.json("lines", trace, "--metric", metric, "-n", 0)["lines"]
    assert heat(profile["lines"]) == heat(lines) != set()


def test_collections_agree_with_gc(tracelift, report, captures):
    trace = captures / "cs-mix/cpu.nettrace"
    ours, theirs = report(trace)["gc"], tracelift.json("gc", trace)
    assert ours["total_pause"] == approx(theirs["total_pause_ms"] * 1e6)
    sizes = [collection["bytes_after"] for collection in theirs["collections"]]
    assert [collection["after"] for collection in ours["collections"]] == sizes != []


def test_a_crowded_heap_timeline_keeps_the_full_collections(report, tmp_path):
    writer = GcWriter()
    for number in range(1, 2401):
        writer.collect(number, 0.5, number, generation=2 if number % 1000 == 0 else 0)
    gc = report(writer.save(tmp_path / "t.nettrace"))["gc"]
    assert (gc["count"], len(gc["collections"])) == (2400, 1200)
    assert [each["time"] for each in gc["collections"] if each["generation"]] == [1e9, 2e9]


def test_compile_time_is_there_when_it_is_asked_for(tracelift, report, captures):
    trace = captures / "inline/inline-net10.tar.zst"
    total = tracelift.json("top", trace, "--metric", "jit")["total"]
    assert report(trace, "--metric", "jit")["jit"]["total"] == approx(total * 1e6)
    assert total > 0


def test_the_process_is_drawn_as_the_recorder_saw_it(report, tmp_path):
    Script().ticks(9, "Main").save(tmp_path / "trace.nettrace")
    sizes = [10**8 + step * 1000 + (step == 777) * 10**9 for step in range(1200)]
    lines = [
        f"{START_TICKS - 10**6 + step * 10**7},{size},8,{2**30}" for step, size in enumerate(sizes)
    ]
    columns = "clock_ns,resident_bytes,threads,memory_limit"
    (tmp_path / "process.csv").write_text("\n".join([columns, *lines, ""]))
    data = report(tmp_path)
    process = data["process"]
    assert process["unix_ms"] == data["captures"][0]["unix_ms"] - 1
    assert (process["threads"], process["memory_limit"]) == (8, 2**30)
    assert len(process["points"]) == 400
    assert {"time": 777 * 10**7, "bytes": sizes[777]} in process["points"]
    assert process["points"][-1] == {"time": 1199 * 10**7, "bytes": sizes[-1]}


def test_the_last_whole_snapshot_is_the_one_explained(report, tmp_path):
    script = Script()
    for index, lose in enumerate([None, None, (18, 1)], 1):
        heap = Heap()
        heap.add("Shop.Bag", children=heap.many(100 * index, "Shop.Item"), static="bag")
        add_walk(script, 10 * index, heap, lose=lose)
    shown = report(script.save(tmp_path / "t.nettrace"))["heap"]
    assert [snapshot["complete"] for snapshot in shown["snapshots"]] == [True, True, False]
    assert {each["name"]: each["retained_bytes"] for each in shown["types"]} == {
        "Shop.Bag": 201 * 24,
        "Shop.Item": 200 * 24,
    }


def test_pruning_keeps_self_time_exact_and_is_stated(report, bushy):
    data = report(bushy)
    weights = stack_weights(data)
    assert self_times(weights) == {"Leaf0": 400, "Leaf1": 400, "Leaf2": 400}
    assert len(data["cpu"]["tree"]["parents"]) < 35000
    pruned = sum(weight for stack, weight in weights.items() if "[pruned]" in stack)
    assert data["cpu"]["left_out"]["pruned"] == pruned > 0


def test_the_lightest_of_very_many_threads_are_merged(report, tmp_path):
    script = Script().ticks(2, *["Main Work"] * 600)
    profile = report(script.save(tmp_path / "t.nettrace"))["cpu"]
    assert profile["threads"][512:] == ["88 other threads"]
    assert profile["left_out"]["threads"] == 88
    assert sum(sum(cells[2::3]) for cells in profile["buckets"]) == profile["total"]


def test_filters_apply_and_are_named(tracelift, report):
    flags = ["--focus", "checksum", "--from", "0.5s"]
    data = report(LEDGER, *flags)
    assert data["options"] == " ".join(flags)
    assert data["cpu"]["start"] == 0.5e9
    expected = column(tracelift.json("top", LEDGER, *flags), "self")
    assert self_times(stack_weights(data)) == approx(expected)
    assert "NO_MATCH" not in warnings(data)
    assert "NO_MATCH" in warnings(report(LEDGER, "--focus", "checksun"))


def test_the_policy_allows_only_the_pages_own_script_and_style(tracelift):
    page = tracelift("report", LEDGER, "-o", "-").stdout
    policy = re.search('Content-Security-Policy" content="(.*?)"', page)[1]
    directives = dict(directive.split(" ", 1) for directive in policy.split("; "))
    assert directives["default-src"] == "'none'"
    for kind, opening in (("script", '<script type="module">'), ("style", "<style>")):
        text = page.partition(opening)[2].partition(f"</{kind}>")[0]
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        assert directives[f"{kind}-src"] == f"'sha256-{digest}'"


def test_the_same_input_gives_the_same_page(tracelift):
    first, second = (tracelift("report", "-", "-o", "-", stdin=ledger_bytes()) for _ in range(2))
    assert first.stdout == second.stdout
    assert "FsLedger.Pricing.checksum" in first.stdout


def test_the_page_is_announced(tracelift, tmp_path):
    assert "Wrote report.html" in tracelift("report", LEDGER, cwd=tmp_path).stdout
    size = (tmp_path / "report.html").stat().st_size
    outputs = tracelift.json("report", LEDGER, cwd=tmp_path)["outputs"]
    assert outputs == [{"path": "report.html", "format": "html", "bytes": size}]


@pytest.mark.parametrize(
    "flags", [["-o", ""], ["-o", "app.nettrace"], ["-o", "flame.svg"], ["-o", "-", "--json"]]
)
def test_a_wrong_output_is_refused(tracelift, tmp_path, flags):
    tracelift("report", LEDGER, *flags, cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())


def test_damage_is_on_the_page_and_strict_writes_none(tracelift, report, tmp_path):
    cut = tmp_path / "cut.nettrace"
    cut.write_bytes(ledger_bytes()[:200_000])
    tracelift("report", cut, "--strict", "-o", tmp_path / "strict.html", status=3)
    assert list(tmp_path.iterdir()) == [cut]
    data = report(cut)
    assert "CUT_OFF" in warnings(data)
    assert not data["captures"][0]["complete"]


def test_an_empty_profile_is_explained(report):
    assert "ALL_FILTERED" in warnings(report(LEDGER, "--from", "1h"))


def test_a_pprof_file_gives_a_page_without_a_timeline(tracelift, report, tmp_path):
    tracelift("convert", LEDGER, "-o", tmp_path / "ledger.pb.gz")
    profile = report(tmp_path / "ledger.pb.gz")["cpu"]
    assert len(profile["buckets"]) == 1
    assert profile["total"] == approx(tracelift.json("top", LEDGER)["total"] * 1e6)


def svg_frames(tracelift, trace):
    picture = ElementTree.fromstring(
        tracelift("convert", trace, "--format", "svg", "-o", "-").stdout
    )
    boxes = {
        group.find(f"{SVG}title").text: [
            float(group.find(f"{SVG}rect").get(key)) for key in ("x", "width")
        ]
        for group in picture.iter(f"{SVG}g")
    }
    return boxes, picture.find(f"{SVG}text[@id='status']").text


def test_svg_widths_follow_the_time_and_names_stay_text(tracelift, tmp_path):
    script = Script().ticks(75, "Main Big").ticks(25, f"Main App.T.{HOSTILE}", start=76)
    assert svg_frames(tracelift, script.save(tmp_path / "t.nettrace")) == (
        {
            "All (100.0 ms, 100.0%)": [16, 1168],
            "App.T.Main (100.0 ms, 100.0%)": [16, 1168],
            "App.T.Big (75.0 ms, 75.0%)": [16, 876],
            f"App.T.{HOSTILE_SHOWN} (25.0 ms, 25.0%)": [892, 292],
        },
        None,
    )


def test_svg_of_a_heap_is_well_formed_with_its_tiniest_frames(tracelift, tmp_path):
    heap = Heap()
    heap.add("Shop.Big", 2**20 - 24, [heap.add("Shop.Tiny", 24)], static="big")
    boxes, _ = svg_frames(tracelift, write_walks(tmp_path / "t.nettrace", heap))
    assert list(boxes)[2:] == ["Shop.Big (1.0 MB, 100.0%)", "Shop.Tiny (24 B, <0.1%)"]


def test_svg_says_when_it_leaves_frames_out(tracelift, bushy):
    assert "narrowest frames are left out" in svg_frames(tracelift, bushy)[1]
