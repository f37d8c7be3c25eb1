"""Allocations, exceptions and lock waits as profiles, and Perfetto's timeline."""

import gzip
import json
import math

import pytest

from support.gc_events import GcWriter
from support.startup_trace import trace_from_startup
from support.trace_writer import RUNTIME, utf16

RUNTIMES = [".", "net6", "net8", "net9"]


@pytest.fixture(scope="module")
def mix(captures):
    return captures / "cs-mix"


@pytest.fixture(scope="module")
def truth(mix):
    return json.loads((mix / "truth.json").read_text())["by_construction"]


def by_type(tracelift, trace, metric, *flags):
    result = tracelift.json("top", trace, "--metric", metric, "--by", "type", "-n", 0, *flags)
    return {row["name"]: (row["count"], row["total"]) for row in result["types"]}


def leaves(tracelift, trace, metric, *flags):
    result = tracelift.json("top", trace, "--metric", metric, "-n", 0, *flags)
    return {row["name"]: row["self"] for row in result["functions"] if row["self"]}


def own_lines(tracelift, trace, metric, mix):
    result = tracelift.json("lines", trace, "--metric", metric, "--symbols", mix / "symbols")
    return {f"{row['file'].split('/')[-1]}:{row['line']}": row["self"] for row in result["lines"]}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_exceptions_are_exact_and_belong_to_the_line_that_threw(tracelift, mix, truth, runtime):
    trace, thrown = mix / runtime / "cpu.nettrace", truth["exceptions"]
    assert by_type(tracelift, trace, "exceptions") == {
        name: (kind["count"],) * 2 for name, kind in thrown.items()
    }
    assert leaves(tracelift, trace, "exceptions") == {"CsMix.Extras.Fail": 200}
    lines = own_lines(tracelift, trace, "exceptions", mix)
    assert [lines[kind["line"]] for kind in thrown.values()] == [50, 150]


@pytest.mark.parametrize("trace", [*(f"{runtime}/cpu" for runtime in RUNTIMES), "alloc-sampled"])
def test_allocated_types_and_lines(tracelift, mix, truth, trace):
    path, tolerance = mix / f"{trace}.nettrace", 0.05 if "sampled" in trace else 0.01
    types, lines = by_type(tracelift, path, "alloc"), own_lines(tracelift, path, "alloc", mix)
    for name, made in truth["allocations"].items():
        assert types[name] == pytest.approx((made["count"], made["bytes"]), rel=tolerance)
        assert lines[made["line"]] == pytest.approx(made["bytes"], rel=tolerance)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_lock_waits_belong_to_the_function_that_waited(tracelift, mix, truth, runtime):
    trace, waits = mix / runtime / "cpu.nettrace", truth["contention"]
    result = tracelift.json("top", trace, "--metric", "contention")
    first = result["functions"][0]
    assert (result["unit"], result["share_basis"]) == ("ms", "weight")
    assert (first["name"], first["self_samples"]) == ("CsMix.Extras.Wait", waits["count"])
    assert first["self"] == pytest.approx(waits["count"] * waits["about_ms_each"], rel=0.05)
    assert own_lines(tracelift, trace, "contention", mix)[waits["line"]] == first["self"]


@pytest.mark.parametrize("runtime", ["newest", "older"])
def test_a_fault_belongs_to_its_own_line(tracelift, dotnet, request, tmp_path, runtime):
    program, trace = dotnet.build("faults"), tmp_path / "faults.nettrace"
    chosen = request.getfixturevalue("older_runtime") if runtime == "older" else None
    trace_from_startup(
        dotnet,
        program,
        trace,
        [f"{RUNTIME}:0x28018:5"],
        runtime=chosen,
        DOTNET_TieredCompilation="0",
    )
    assert leaves(tracelift, trace, "exceptions") == {
        "Faults.Read": 3,
        "Faults.Index": 5,
        "Faults.Refuse": 18,
        "Faults.Store": 13,
        "Faults.Cast": 17,
    }
    for flags in ([], ["--raw-frames"]):
        rows = tracelift.json("lines", trace, "--metric", "exceptions", *flags)["lines"]
        assert {row["line"]: row["self"] for row in rows if row["self"]} == {
            program.line("null")[1]: 3,
            program.line("index")[1]: 5,
            program.line("thrown-null")[1]: 7,
            program.line("thrown-division")[1]: 11,
            program.line("store")[1]: 13,
            program.line("cast")[1]: 17,
        }


def test_raw_frames_keeps_the_runtimes_frames(tracelift, mix):
    (leaf,) = leaves(tracelift, mix / "cpu.nettrace", "exceptions", "--raw-frames")
    assert leaf.startswith("System.Runtime.EH.")


def test_samples_are_events_and_not_objects(tracelift, mix):
    ticks = sum(
        json.loads((mix / "truth.json").read_text())["measured"]["cpu.nettrace"][
            "allocation_ticks"
        ].values()
    )
    result = tracelift.json("top", mix / "cpu.nettrace", "--metric", "alloc")
    assert result["samples"] == pytest.approx(
        ticks, abs=1
    )  # The truth lists only the commonest types.
    assert result["functions"][0]["self_samples"] < ticks
    lines = tracelift.json("lines", mix / "cpu.nettrace", "-m", "alloc", "-n", 0)["lines"]
    assert 0.9 * ticks < sum(line["self_samples"] for line in lines) <= ticks + 1
    assert max(line["total_samples"] for line in lines) <= ticks + 1
    assert tracelift("top", mix / "cpu.nettrace", "-m", "alloc").stdout.startswith(
        "Allocated: about 92."
    )


@pytest.mark.parametrize("pointer_size", [4, 8])
def test_a_sample_weighs_its_size_over_its_chance(tracelift, tmp_path, pointer_size):
    trace, sizes = GcWriter(pointer_size), {"Small": 24, "Medium": 100_000, "Huge": 10**7}
    for ms in range(100):
        for name, size in sizes.items():
            trace.sampled(ms, name, size)
    types = by_type(tracelift, trace.save(tmp_path / "sampled.nettrace"), "alloc")
    for name, size in sizes.items():
        objects = 100 / (1 - (1 - 1 / 102_400) ** size)
        assert types[name] == pytest.approx((math.floor(objects + 1e-9), objects * size), rel=1e-4)


@pytest.mark.parametrize(("samples", "expected"), [(10, "Sampled"), (2, "Ticked")])
def test_ticks_and_samples_in_one_trace_count_once(tracelift, tmp_path, samples, expected):
    trace = GcWriter()
    for ms in range(10):
        trace.tick(ms, 10**7, "Ticked", 10**7)
    for ms in range(samples):
        trace.sampled(ms, "Sampled", 10**7)
    path = trace.save(tmp_path / "both.nettrace")
    assert by_type(tracelift, path, "alloc") == {expected: (10, 10**8)}
    assert tracelift.json("gc", path)["allocated_bytes"] == 10**8


def test_objects_are_not_counted_where_the_runtime_gives_no_size(tracelift, tmp_path):
    for name, size in (("a", 100), ("b", None)):
        trace = GcWriter(process_id=ord(name))
        trace.tick(1, 100_000, "Order", size)
        trace.save(tmp_path / f"{name}.nettrace")
    assert by_type(tracelift, tmp_path / "a.nettrace", "alloc") == {"Order": (1000, 100_000)}
    assert by_type(tracelift, tmp_path, "alloc") == {"Order": (None, 200_000)}
    assert tracelift.json("top", tmp_path, "-m", "alloc")["samples"] == 2
    flags = ["-m", "alloc", "-o", tmp_path / "out.folded"]
    assert tracelift.json("convert", tmp_path / "a.nettrace", *flags)["samples"] == 1
    for name, counts_objects in (("a", True), ("b", False)):
        pprof = tmp_path / f"{name}.pb.gz"
        tracelift("convert", tmp_path / f"{name}.nettrace", "-m", "alloc", "-o", pprof)
        assert (b"alloc_objects" in gzip.decompress(pprof.read_bytes())) == counts_objects


def test_every_frame_of_an_event_is_a_return_address_and_filters_apply(tracelift, tmp_path):
    trace = GcWriter()
    trace.method(0, 0x1000, 0x100, "Shop.Cart.Fail")
    trace.method(0, 0x1100, 0x100, "Shop.Cart.Next")
    for ms, thread in ((30, 1), (10, 2), (20, 2)):
        trace.event(ms, 80, utf16(f"At{ms}") + utf16(""), version=1, thread=thread, stack=[0x1100])
    path = trace.save(tmp_path / "throws.nettrace")
    assert leaves(tracelift, path, "exceptions") == {"Shop.Cart.Fail": 3}
    assert list(by_type(tracelift, path, "exceptions", "--from", "15ms", "--thread", 2)) == ["At20"]


def test_the_pause_of_a_heap_snapshot_is_not_cpu_time(tracelift, tmp_path):
    trace = GcWriter()
    trace.method(0, 0x1000, 0x100, "Shop.Cart.Add")
    trace.collect(100.5, 2000, 1, generation=2)
    for ms in [*range(1, 101), *range(2101, 2201)]:
        trace.sample(ms, [0x1010], thread=2)
    path = trace.save(tmp_path / "paused.nettrace")
    result = tracelift.json("top", path)
    assert result["total"] == 199 + 10  # The tick after the pause weighs the cap.
    assert "SAMPLER_GAPS" in [warning["code"] for warning in result["warnings"]]
    assert tracelift.json("gc", path)["total_pause_ms"] == 2000


@pytest.mark.parametrize(
    ("metric", "advice"),
    [("alloc", "record --alloc"), ("exceptions", ":0x28018"), ("contention", ":0x24018")],
)
def test_a_missing_metric_says_how_to_record_it(tracelift, mix, metric, advice):
    result = tracelift.json("top", mix / "regression/slow-1.nettrace", "--metric", metric)
    assert result["functions"] == []
    assert advice in result["warnings"][0]["message"]


def test_by_type_needs_a_metric_with_types(tracelift, mix):
    assert (
        "--metric alloc" in tracelift("top", mix / "cpu.nettrace", "--by", "type", status=2).stderr
    )


def test_pprof_gets_the_bytes_and_their_types(tracelift, oracle, mix, truth, tmp_path):
    tracelift("convert", mix / "cpu.nettrace", "--metric", "alloc", "-o", tmp_path / "alloc.pb.gz")
    types = oracle.pprof(tmp_path / "alloc.pb.gz")["labels"]["type"]
    for name, made in truth["allocations"].items():
        assert types[name] == pytest.approx(made["bytes"], rel=0.01)


def timeline(tracelift, oracle, tmp_path, *args):
    """Slices and counter values by track, as (name, start, amount, note)."""
    tracelift("convert", *args, "-o", tmp_path / "timeline.pftrace")
    rows = oracle.perfetto(
        tmp_path / "timeline.pftrace",
        sql="""select t.name as track, s.name as name, ts, dur as amount,
                      ifnull(extract_arg(arg_set_id, 'debug.message'),
                             extract_arg(arg_set_id, 'debug.reason')) as note
               from slice s join track t on t.id = s.track_id where t.name is not null
               union all select t.name, null, ts, value, null
               from counter c join track t on t.id = c.track_id
               where t.name like 'Heap%' order by 3""",
    )
    tracks = {}
    for row in rows:
        tracks.setdefault(row["track"], []).append(
            (row["name"], row["ts"], row["amount"], row["note"])
        )
    return tracks


def test_perfetto_shows_what_the_runtime_did(tracelift, oracle, mix, tmp_path):
    tracks = timeline(tracelift, oracle, tmp_path, mix / "cpu.nettrace")

    def events_on(prefix):
        return [
            event for name, events in tracks.items() if name.startswith(prefix) for event in events
        ]

    assert [name for name, *_ in events_on("Exceptions")].count("CsMix.QuotaException") == 50
    assert len(events_on("Exceptions")) == 200
    assert [duration for _, _, duration, _ in events_on("Lock waits")] == pytest.approx(
        [20e6] * 10, rel=0.1
    )
    assert [name for name, *_ in events_on("JIT")].count("CsMix.Burn.Heavy") == 5
    assert [name for name, *_ in tracks["GC"]] == [
        f"Generation {number}" for number in (0, 1, 0, 0, 0)
    ]
    assert (len(tracks["GC pauses"]), len(tracks["Heap"])) == (5, 10)


def test_a_timeline_needs_no_samples_and_follows_the_filters(tracelift, oracle, tmp_path):
    trace = GcWriter()
    trace.collect(1, 1, 1)
    trace.collect(10, 5, 2, generation=2, sizes=(0, 0, 700, 300))
    trace.event(20, 80, utf16("Oops") + utf16("no stock"), version=1, thread=7)
    for ms, method in ((21, 0x1000), (22, 0x2000)):
        trace.event(ms, 145, trace.pack("Q", method), thread=7)
    trace.method(23, 0x2000, 16, "Shop.Cart.Inner", thread=7)
    trace.method(25, 0x1000, 16, "Shop.Cart.Outer", thread=7)
    path = trace.save(tmp_path / "activity.nettrace")
    tracks = timeline(tracelift, oracle, tmp_path, path, "--from", "5ms")
    assert tracks["GC"] == [("Generation 2", 10e6, 5e6, "AllocSmall")]
    assert tracks["Heap"] == [(None, 15e6, 1000, None)]
    assert tracks["Exceptions 7"] == [("Oops", 20e6, 0, "no stock")]
    assert tracks["JIT 7"] == [
        ("Shop.Cart.Outer", 21e6, 4e6, None),
        ("Shop.Cart.Inner", 22e6, 1e6, None),
    ]
    tracelift("convert", path, "-o", tmp_path / "a.pftrace", "-o", tmp_path / "a.folded", status=3)


def test_the_thread_filter_applies_to_the_timeline(tracelift, tmp_path):
    trace = GcWriter()
    for thread in (1, 2):
        trace.sample(1, [0x1000], thread=thread)
        trace.event(2, 80, utf16(f"ThrownOn{thread}") + utf16(""), version=1, thread=thread)
    path = trace.save(tmp_path / "threads.nettrace")
    written = tracelift(
        "convert", path, "--thread", 2, "--format", "perfetto", "-o", "-"
    ).stdout_bytes
    assert (b"ThrownOn1" in written, b"ThrownOn2" in written) == (False, True)


def throwing(path, throws, process_id):
    """A second's run that recorded exceptions and no samples."""
    trace = GcWriter(process_id=process_id)
    for index in range(throws):
        trace.event(1 + index, 80, utf16("Oops") + utf16(""), version=1)
    trace.collect(999, 0.99, 1)
    return trace.save(path)


def test_a_run_without_throws_or_samples_is_a_run(tracelift, tmp_path):
    for side, counts in (("base", [30, 30, 30]), ("new", [90, 0, 0])):
        (tmp_path / side).mkdir()
        for run, count in enumerate(counts):
            throwing(tmp_path / side / f"{run}.nettrace", count, 100 * len(side) + run)
    result = tracelift.json("diff", tmp_path / "base", tmp_path / "new", "-m", "exceptions")
    assert (result["new"]["recordings"], result["total"]["new"]) == (3, 30)
    assert result["verdict"] == "inconclusive"


def test_a_run_without_throws_keeps_its_place_on_the_timeline(tracelift, oracle, tmp_path):
    quiet = GcWriter(process_id=1)
    quiet.sample(1, [0x1000])
    quiet.collect(999, 0.99, 1)
    runs = [quiet.save(tmp_path / "quiet.nettrace"), throwing(tmp_path / "loud.nettrace", 1, 2)]
    tracks = timeline(tracelift, oracle, tmp_path, *runs, "-m", "exceptions")
    assert [start for _, start, _, _ in tracks["GC"]] == [999e6, 1999e6]
