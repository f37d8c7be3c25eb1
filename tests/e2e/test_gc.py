"""The gc command."""

import csv
import io
import json
import random

import pytest

from support.gc_events import BACKGROUND, FOR_BACKGROUND, FOREGROUND, OTHER, GcWriter
from support.startup_trace import trace_from_startup
from support.trace_writer import RUNTIME, SAMPLER

SAMPLER_THREAD, BACKGROUND_THREAD = 8, 9
WITH_SAMPLER = [f"{RUNTIME}:0x2C019:5", f"{SAMPLER}:0:5"]


def columns(result, *keys):
    return [tuple(row[key] for key in keys) for row in result["collections"]]


@pytest.fixture
def gc_of(tracelift, tmp_path):
    return lambda trace, *flags: tracelift.json("gc", trace.save(tmp_path / "gc.nettrace"), *flags)


@pytest.mark.parametrize(
    "mode", ["workstation", "server", "older", "allocation-samples", "no-allocation-events"]
)
def test_it_agrees_with_what_the_program_counted(tracelift, dotnet, request, tmp_path, mode):
    providers = {
        "allocation-samples": [f"{RUNTIME}:0x80000020019:5"],
        "no-allocation-events": [f"{RUNTIME}:1:4"],
    }.get(mode, WITH_SAMPLER)
    trace = tmp_path / "collector.nettrace"
    output = trace_from_startup(
        dotnet,
        dotnet.build("collector"),
        trace,
        providers,
        runtime=request.getfixturevalue("older_runtime") if mode == "older" else None,
        DOTNET_gcServer=str(int(mode == "server")),
        DOTNET_GCgen0size="400000",
    )
    own, seen = json.loads(output), tracelift.json("gc", trace)
    assert [generation["collection_count"] for generation in seen["generations"]] == own["counts"]
    assert seen["total_pause_ms"] == pytest.approx(own["pause_ms"], rel=0.1)
    assert seen["collections"][-1]["bytes_after"] == own["heap_bytes"]
    assert all(None not in row.values() for row in seen["collections"])
    assert seen["allocated_bytes"] == pytest.approx(own["allocated"], rel=0.1)
    assert seen["allocated_is_lower_bound"] == (mode == "no-allocation-events")
    if mode == "no-allocation-events":
        assert seen["allocated_bytes"] <= own["allocated"]
    else:
        assert tracelift.json("top", trace, "-m", "alloc")["total"] == pytest.approx(
            own["allocated"], rel=0.1
        )


def test_collections_are_as_trace_event_reads_them(tracelift, captures):
    seen = tracelift.json("gc", captures / "cs-mix/cpu.nettrace")
    assert columns(seen, "number", "generation") == [(1, 0), (2, 1), (3, 0), (4, 0), (5, 0)]
    megabytes = [
        (round(old / 1e6, 3), round(new / 1e6, 3))
        for old, new in columns(seen, "bytes_before", "bytes_after")
    ]
    assert megabytes == [
        (16.785, 0.547),
        (17.176, 0.544),
        (17.173, 0.544),
        (17.174, 0.545),
        (17.175, 0.546),
    ]
    # TraceEvent's pauses also take in the restart. The sampler's 2,275 suspensions are in neither.
    pauses = [row["pause_ms"] for row in seen["collections"]]
    assert pauses == pytest.approx([3.089, 2.446, 0.823, 1.277, 0.295], abs=0.12)
    assert seen["pauses"] == 5


def test_the_samplers_suspensions_are_not_pauses_even_when_they_overlap_one(gc_of):
    trace = GcWriter()
    trace.suspend(10)
    trace.start(12, 1, 0)
    trace.end(14, 1, 0)
    trace.restart(15)
    for start, end in ((1, 2), (9, 11), (13, 17)):
        trace.suspend(start, OTHER, SAMPLER_THREAD)
        trace.restart(end, SAMPLER_THREAD)
    seen = gc_of(trace)
    assert (seen["pauses"], seen["total_pause_ms"]) == (1, 5)


@pytest.mark.parametrize("pointer_size", [4, 8])
def test_a_background_collection_with_others_inside_it(gc_of, pointer_size):
    trace = GcWriter(pointer_size)
    trace.restart(15, BACKGROUND_THREAD)
    trace.suspend(50, FOR_BACKGROUND, BACKGROUND_THREAD)
    trace.restart(57, BACKGROUND_THREAD)
    trace.end(80, 1, 2, (0, 0, 700, 0), BACKGROUND_THREAD)
    for _ in range(2):  # As the server GC does: for each heap, after the end.
        trace.history(80.1, (0, 0, 450, 0), thread=BACKGROUND_THREAD)
    trace.suspend(10)
    trace.start(10.5, 1, 2, BACKGROUND, reason=4)
    trace.start(11, 2, 1)
    trace.history(13, (100, 50, 0, 0))
    trace.end(14, 2, 1, (0, 20, 30, 0))
    trace.suspend(30)
    trace.start(31, 3, 0, FOREGROUND)
    trace.end(32, 3, 0, (1, 2, 3, 4))
    trace.restart(33)
    seen = gc_of(trace)
    assert columns(
        seen, "kind", "reason", "pause_ms", "duration_ms", "bytes_before", "bytes_after"
    ) == [
        ("background", "AllocLarge", 1 + 7, 69.5, 900, 700),
        ("blocking", "AllocSmall", 4, 3, 150, 50),
        ("foreground", "AllocSmall", 3, 1, None, 10),
    ]
    assert (seen["pauses"], seen["total_pause_ms"], seen["peak_bytes"]) == (3, 15, 900)
    assert [generation["collection_count"] for generation in seen["generations"]] == [3, 2, 1]


def test_a_background_collection_that_ends_within_its_pause_was_blocking(gc_of):
    trace = GcWriter()
    trace.suspend(1)
    trace.start(2, 1, 2, BACKGROUND)
    trace.end(7, 1, 2)
    trace.restart(8)
    assert columns(gc_of(trace), "kind", "pause_ms") == [("blocking", 7)]


def test_overlapping_suspensions_count_their_time_once(gc_of):
    trace = GcWriter()
    trace.collect(10, 5, 1)
    trace.suspend(14, thread=2)
    trace.start(16, 2, 0, thread=2)
    trace.restart(20, thread=2)
    assert columns(gc_of(trace), "pause_ms") == [(5,), (5,)]


def test_what_the_capture_missed_is_null_and_not_guessed(gc_of):
    trace = GcWriter()
    trace.end(1, 6, 0, (9, 9, 9, 9))  # It began before the capture.
    trace.restart(2)
    trace.suspend(10)  # Its restart is lost.
    trace.start(11, 7, 0)
    trace.collect(500, 3, 8)
    trace.suspend(600)
    trace.start(601, 9, 1)
    seen = gc_of(trace)
    assert columns(seen, "number", "pause_ms", "duration_ms") == [
        (7, None, None),
        (8, 3, 3),
        (9, None, None),
    ]
    assert (
        seen["total_pause_ms"],
        seen["allocated_bytes"],
        seen["allocated_bytes_per_second"],
    ) == (3, None, None)


def test_percentiles_timeline_and_row_limit(tracelift, gc_of, tmp_path):
    trace = GcWriter()
    for number, pause in enumerate(random.Random(1).sample(range(1, 101), 100)):
        trace.collect(200 * number, pause, number, sizes=(0, 0, 1024 * number, 0))
    trace.tick(20000, 10**6, "T", 24)
    seen = gc_of(trace, "-n", 3)
    assert [seen[f"{rank}_pause_ms"] for rank in ("p50", "p90", "p95", "p99", "max")] == [
        50,
        90,
        95,
        99,
        100,
    ]
    assert (seen["count"], seen["pause_share"], seen["allocated_bytes_per_second"]) == (
        100,
        5050 / 20000,
        50000,
    )
    assert sorted(columns(seen, "pause_ms")) == [(98,), (99,), (100,)]
    timeline = [(row["end_ms"], row["collections"], row["bytes_after"]) for row in seen["timeline"]]
    assert timeline == [(2000 * step, 10, 1024 * (10 * step - 1)) for step in range(1, 11)]
    assert sum(row["pause_ms"] for row in seen["timeline"]) == 5050

    path = tmp_path / "gc.nettrace"
    text = tracelift("gc", path).stdout
    assert text.startswith("GC: 100 collections in 20.00 s, paused for 5.05 s (25.")
    assert "99.0 KB  " + "█" * 24 + "\n" in text
    assert "These 20 paused longest" in text
    assert (
        len(list(csv.DictReader(io.StringIO(tracelift("gc", path, "--format", "csv").stdout))))
        == 100
    )
    twice = tracelift.json("gc", path, path)
    assert (twice["total_pause_ms"], twice["collections"][100]["start_ms"]) == (10100, 20000)


def test_without_allocation_events_the_rate_comes_from_heap_sizes(gc_of):
    trace = GcWriter()
    for number, (before, after) in enumerate(
        [((500, 0, 0, 100), (0, 50, 0, 100)), ((900, 50, 0, 200), (0,) * 4)]
    ):
        trace.start(500 * number, number, 0)
        trace.history(500 * number + 1, before, after)
        trace.end(500 * number + 2, number, 0)
    seen = gc_of(trace)
    assert (
        seen["allocation_source"],
        seen["allocated_bytes"],
        seen["allocated_bytes_per_second"],
    ) == ("heap_sizes", 1000, 2000)


@pytest.mark.parametrize(("silent_round", "codes"), [(None, []), (2, ["ALLOCATIONS_MISSING"])])
def test_growth_that_no_allocation_event_reports(tracelift, tmp_path, silent_round, codes):
    trace = GcWriter()
    for number in range(4):
        if number != silent_round:
            trace.tick(10 * number, 8 << 20, "T", 24)
        trace.start(10 * number + 1, number, 0)
        trace.history(10 * number + 2, (8 << 20, 0, 0, 0))
        trace.end(10 * number + 3, number, 0)
    path = trace.save(tmp_path / "silent.nettrace")
    for command in (["gc"], ["top", "-m", "alloc"]):
        given = tracelift.json(*command, path)["warnings"]
        warnings = [warning for warning in given if warning["code"] != "ALLOCATION_TICKS"]
        assert [warning["code"] for warning in warnings] == codes
        assert all("8.0 MB" in warning["message"] for warning in warnings)


def test_a_snapshots_collection_is_not_counted_again_beside_its_trace(tracelift, tmp_path):
    for name in ("trace", "heap-001"):
        trace = GcWriter()
        trace.collect(10, 5, 1, 2)
        trace.tick(16, 1000, "T", 24)
        if name != "trace":
            trace.event(12, 18, bytes(10))  # A heap walk's nodes.
        trace.save(tmp_path / f"{name}.nettrace")
    both = sorted(tmp_path.iterdir())
    assert tracelift.json("gc", *both)["count"] == 1
    assert tracelift.json("top", *both, "-m", "alloc")["total"] == 1000
    assert tracelift.json("gc", tmp_path / "heap-001.nettrace")["count"] == 1


def test_random_gc_events_give_sane_results(tracelift, tmp_path):
    chance, trace = random.Random(2), GcWriter()
    for _ in range(4000):
        ms, thread, number = chance.uniform(-5, 300), chance.randrange(12), chance.randrange(3)
        sizes = [chance.choice([0, 5, 2**55, 2**64 - 1]) for _ in range(4)]
        step = chance.choice(
            [trace.suspend, trace.restart, trace.start, trace.end, trace.history, trace.event]
        )
        arguments = {
            trace.suspend: [chance.choice([0, 1, 6])],
            trace.start: [number, chance.randrange(4), chance.randrange(4), chance.randrange(30)],
            trace.end: [number, chance.randrange(4), sizes],
            trace.history: [sizes],
            trace.event: [
                chance.choice([4, 9, 10, 80, 81, 91, 145, 205, 303]),
                chance.randbytes(chance.randrange(50)),
            ],
        }
        step(ms, *arguments.get(step, []), thread=thread)
    path = trace.save(tmp_path / "random.nettrace")
    seen = tracelift.json("gc", path)
    assert 0 < seen["total_pause_ms"] <= seen["duration_ms"]
    assert sum(row["pause_ms"] or 0 for row in seen["collections"]) <= seen["total_pause_ms"] + 1e-6
    tracelift("gc", path)
    for metric in ("alloc", "exceptions", "contention"):
        tracelift("convert", path, "-m", metric, "-o", tmp_path / "random.pftrace")


def test_a_capture_without_gc_events_says_how_to_record_them(tracelift, captures):
    result = tracelift("gc", captures / "cs-mix/alloc-sampled.nettrace")
    assert result.stdout == ""
    assert "tracelift record" in result.stderr
    assert (
        tracelift.json("gc", captures / "native-aot/heap.gcdump", status=3)["error"]["code"]
        == "NO_DATA"
    )


def test_snapshots_alone_say_nothing_of_allocation(tracelift, captures):
    seen = tracelift.json("gc", *(captures / f"cs-mix/heap-{n}.nettrace" for n in (1, 2, 3)))
    assert (seen["allocated_bytes"], seen["allocated_bytes_per_second"]) == (None, None)
    assert (seen["count"], len(seen["snapshot_collections"])) == (0, 3)
    assert [warning["code"] for warning in seen["warnings"]] == ["NO_GC_EVENTS"]


def test_a_snapshots_collections_are_told_from_those_that_the_program_asks_for(tracelift, tmp_path):
    tracer, program = 5, 6

    def induce(trace, ms, pause, number, thread):
        trace.event(ms, 35, trace.pack("IH", 1, 0), thread=thread)
        trace.suspend(ms)
        trace.start(ms, number, 2, reason=1)
        trace.end(ms + pause, number, 2)
        trace.restart(ms + pause)

    # The snapshot lasts for 100 ms. Its second collection comes after that.
    trace, walk = GcWriter(), GcWriter()
    collections = [(5, 1, program), (10, 30, tracer), (50, 2, program), (110, 20, tracer)]
    for number, (ms, pause, thread) in enumerate([*collections, (200, 4, program)], 1):
        induce(trace, ms, pause, number, thread)
    induce(trace, 300, 8, 6, program)
    walk.event(100, 18, bytes(10))
    trace.save(tmp_path / "trace.nettrace")
    walk.save(tmp_path / "heap-001.nettrace")
    seen = tracelift.json("gc", tmp_path)
    assert columns(seen, "number") == [(1,), (3,), (5,), (6,)]
    assert (seen["total_pause_ms"], seen["max_pause_ms"], seen["snapshot_pause_ms"]) == (15, 8, 50)
    assert (
        "heap snapshots caused 2 collections, which paused for 50"
        in tracelift("gc", tmp_path).stdout
    )
