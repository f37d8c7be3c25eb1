"""Nettrace version 6, and the kernel's samples in it, on files whose contents are known."""

import json
import random
import struct

import pytest

from support.gc_events import GcWriter
from support.recording import error, warning_codes
from support.trace_writer import RUNTIME, TraceWriter, utf16, varint
from support.trace_writer_v6 import TEXT, VARUINT, TraceWriter6, describe, row, string

JIT, LIBC, MARKS = 0x7000_0000, 0x9000_0000, 0x100
FIELDS = {
    "count": VARUINT,
    "change": b"\x14",
    "flag": b"\x1a",
    "text": TEXT,
    "wide": b"\x12",
    "three": b"\x16\x08\3\0",
    "pair": b"\1" + describe({"left": b"\x09", "right": b"\x0e"}),
    "list": b"\x13\x15",
}
PAYLOAD = (
    varint(300)
    + varint(9)
    + b"\1"
    + row(b"plain")
    + utf16("wide")
    + struct.pack("<3Hid", 1, 2, 3, -4, 0.5)
    + b"\2\0\7\x80\1"
)
VALUES = {
    "count": 300,
    "change": -5,
    "flag": True,
    "text": "plain",
    "wide": "wide",
    "three": [1, 2, 3],
    "pair": {"left": -4, "right": 0.5},
    "list": [7, 128],
}


def every_block(compressed):
    """Six events on three threads, with 2 + 3 + 4 lost."""
    trace = TraceWriter6(compressed=compressed, ProcessId=100, HardwareThreadCount=4, Other="x")
    options = b"\1\0\3" + bytes(8) + b"\4" + string("{0}") + b"\5" + string("about")
    options += b"\6" + string("key") + string("value") + b"\x08\4\x09\2"
    trace.thread((100, 1), "first")
    trace.event(1, "Shop", 1, "All", FIELDS, PAYLOAD, options=options, stack=[1, 2])
    trace.block(77, b"from a later version")
    labels = trace.labels(
        *((kind, bytes(16)) for kind in (1, 2, 3)),
        (4, bytes(8)),
        (5, string("key") + string("value")),
        (6, string("key") + varint(1000)),
        (8, bytes(8)),
        (9, b"\5"),
        (10, b"\7"),
    )
    trace.lose(2)
    trace.event(2, "Shop", 1, "All", FIELDS, PAYLOAD, options=options, labels=labels)
    located = {"near": b"\x18\x08", "far": b"\x19\x06"}
    trace.event(3, "Shop", 2, "Located", located, struct.pack("<6H2B", 4, 4, 12, 2, 5, 6, 8, 9))
    trace.event(4, "Shop", 3, "Plain", {"n": VARUINT}, b"\1", thread=(100, 2))
    trace.lose(3, (100, 2))
    trace.remove_thread((100, 2))
    trace.sequence_point(5)
    trace.event(6, "Shop", 3, "Plain", {"n": VARUINT}, b"\2")
    trace.lose(4)
    trace.sequence_point(7, flags=3)
    # The thread's index and the metadata's id are now those that others had.
    trace.event(8, "Depot", 9, "Later", {"n": VARUINT}, b"\3", thread=(100, 3))
    return trace


def events(tracelift, file):
    lines = map(json.loads, tracelift("events", file, "--json").stdout.splitlines())
    return [line for line in lines if "provider" in line]


@pytest.mark.parametrize("compressed", [True, False])
def test_every_kind_of_block_and_field_is_read(tracelift, tmp_path, compressed):
    file = every_block(compressed).save(tmp_path / "all.nettrace")
    keys = ("time_ms", "thread", "name", "version", "fields")
    assert [tuple(map(event.get, keys)) for event in events(tracelift, file)] == [
        (1, 1, "All", 2, VALUES),
        (2, 1, "All", 7, VALUES),
        (3, 1, "Located", 0, {"near": [5, 6], "far": [8, 9]}),
        (4, 2, "Plain", 0, {"n": 1}),
        (6, 1, "Plain", 0, {"n": 2}),
        (8, 3, "Later", 0, {"n": 3}),
    ]
    info = tracelift.json("info", file)
    keys = ("format_version", "process_id", "processors", "events", "lost_events", "complete")
    assert tuple(map(info.get, keys)) == (6, 100, 4, 6, 9, True)


@pytest.mark.parametrize("compressed", [True, False])
def test_traceevent_reads_the_same(tracelift, dotnet, tmp_path, compressed):
    file = every_block(compressed).save(tmp_path / "all.nettrace")
    theirs = json.loads(dotnet.run(dotnet.build("trace-event"), "events", file))
    ours = [
        {key: event[key] for key in ("provider", "id", "version", "thread", "fields")}
        | {"ms": pytest.approx(event["time_ms"])}
        for event in events(tracelift, file)
    ]
    assert theirs == {"events": ours, "lost": tracelift.json("info", file)["lost_events"]}


def test_a_cut_or_damaged_file_is_never_taken_for_whole(tracelift, tmp_path):
    whole = every_block(True).save(tmp_path / "all.nettrace").read_bytes()
    for size in (12, 22, 60):
        (tmp_path / "cut").write_bytes(whole[:size])
        assert "cut off in its nettrace header" in error(tracelift, "info", tmp_path / "cut")[1]
    for size in range(130, len(whole), 41):
        info = tracelift.json("info", "-", stdin=whole[:size])
        assert not info["complete"]
        assert "CUT_OFF" in warning_codes(info)
    first_event = whole.index(b"\xdf\1\0\1\0\1")
    for at, damage in [(first_event + 1, b"\x63"), (first_event + 5, b"\x63"), (124, bytes(64))]:
        damaged = whole[:at] + damage + whole[at + len(damage) :]
        assert not tracelift.json("info", "-", stdin=damaged)["complete"]


def test_random_damage_does_no_harm(tracelift, tmp_path):
    chance = random.Random(6)
    for name, trace in [("events", every_block(True)), ("top", two_programs())]:
        files = []
        for number in range(60):
            data = bytearray(trace.bytes)
            for _ in range(3):
                data[chance.randrange(130, len(data))] = chance.choice([0, 1, 25, 127, 255])
            files.append(tmp_path / f"{name}-{number}")
            files[-1].write_bytes(data)
        assert tracelift(name, *files).stdout


def test_a_later_major_version_is_refused(tracelift):
    later = b"Nettrace" + struct.pack("<3I", 0, 7, 0)
    assert error(tracelift, "info", "-", stdin=later)[0] == "UNSUPPORTED_FORMAT"


def method_event(trace, process, start, name):
    """As collect-linux writes the runtime's events: their version is in a label."""
    payload = struct.pack("<3Q3I", start, 1, start, 0x100, 0x06000001, 8)
    payload += utf16("Shop") + utf16(name) + utf16("void  ()") + bytes(2)
    labels = trace.labels((10, b"\1"))
    trace.event(
        0, RUNTIME, 143, "MethodLoadVerbose", None, payload, thread=(process, 1), labels=labels
    )


def two_programs():
    """Processes 100 and 200 have other code at the same addresses. 300 is not .NET."""
    trace = TraceWriter6(HardwareThreadCount=2, ExpectedCPUSamplingRate=2_000_000)
    for process, name in [(100, "shop"), (200, "depot"), (300, "gzip")]:
        trace.system(0, 0, process, name, "", process=process)
        trace.system(0, 3, process, JIT, JIT + 0x1000, 0, "/memfd:doublemapper", 0, process=process)
        trace.system(
            0, 3, process + 1, LIBC, LIBC + 0x1000, 0, "/lib/libc.so.6", 0, process=process
        )
    trace.system(0, 4, 1, 101, LIBC, LIBC + 0x10, "gc::mark(int, void (*)(int))")
    method = "int32 [Shop] Shop.Cart::Total(int32)[OptimizedTier1]"
    trace.system(0, 4, 2, 100, JIT + 0x100, JIT + 0x200, method)
    method_event(trace, 100, JIT, "Main")
    method_event(trace, 200, JIT, "Stock")
    trace.cpu(1, [LIBC + 1, JIT + 0x110, JIT + 9, LIBC + 0x500], weight=3)
    trace.cpu(2, [LIBC + 0x20, LIBC + 0x30, JIT + 9])
    for ms in (3, 4, 5):
        trace.cpu(ms, [JIT + 9], thread=(200, 7))
    trace.cpu(6, [LIBC + 1], thread=(300, 8))
    return trace


def stacks(tracelift, *args):
    """Milliseconds by stack, outermost frame first."""
    found = {}
    for line in tracelift("convert", *args, "--format", "folded", "-o", "-").stdout.splitlines():
        stack, count = line.rsplit(" ", 1)
        found[stack] = int(count)
    return found


def test_a_capture_of_many_processes_shows_one_and_names_the_others(tracelift, tmp_path):
    file = two_programs().save(tmp_path / "machine.nettrace")
    top = tracelift.json("top", file)
    assert (top["total"], top["samples"], top["share_basis"]) == (8, 2, "weight")
    assert [
        (f["name"], f["module"], f["signature"], f["self"], f["total"]) for f in top["functions"]
    ] == [
        ("gc::mark", "libc.so.6", "(int, void (*)(int))", 6, 6),
        ("[libc.so.6]", "libc.so.6", "", 2, 2),
        ("Shop.Main", "", "void  ()", 0, 8),
        ("Shop.Cart.Total", "Shop", "int32  (int32)", 0, 6),
    ]
    assert "200 (depot, 3 samples), 300 (gzip, 1 sample)" in top["warnings"][0]["message"]

    for process, function in [(200, "Shop.Stock"), (300, "[libc.so.6]")]:
        other = tracelift.json("top", file, "--pid", process)
        assert ([f["name"] for f in other["functions"]], other["warnings"]) == ([function], [])
    assert tracelift.json("info", file, "--pid", 200)["samples"] == 3
    assert error(tracelift, "top", file, "--pid", 999)[0] == "NO_MATCH"
    assert sum(event["provider"] == RUNTIME for event in events(tracelift, file)) == 2


@pytest.fixture
def recording(tmp_path):
    """A runtime's trace with the names, and beside it the kernel's samples."""
    (folder := tmp_path / "app.trace").mkdir()
    names = TraceWriter()
    names.method(0, JIT, 0x100, "Shop.Main")
    names.method(0, JIT + 0x100, 0x100, "Shop.Loop")
    payload = struct.pack(
        "<3Q3I", JIT + 0x100, 1, JIT + 0x200, 0x100, 0x06000001, 8 | 5 << 7
    )  # OSR
    names.event(
        0, 143, payload + utf16("Shop") + utf16("Loop") + utf16("void  ()") + bytes(2), version=1
    )
    names.event(9, 146, provider=RUNTIME + "Rundown")
    names.save(folder / "trace.nettrace")

    trace = TraceWriter6(ProcessId=100)
    trace.system(0, 3, 1, MARKS, MARKS + 0x30, 0, "[tracelift]", 0)
    for index, mark in enumerate(["[stack cut]", "[missing frame]", "[by frame pointer]"]):
        trace.system(0, 4, index, 1, MARKS + 16 * index, MARKS + 16 * index + 16, mark)
    trace.system(0, 3, 2, JIT, JIT + 0x1000, 0, "/memfd:doublemapper (deleted)", 0)
    trace.system(0, 3, 3, LIBC, LIBC + 0x1000, 0, "/lib/libc.so.6", 0)
    trace.thread((100, 2), ".NET BGC")
    trace.cpu(1, [JIT + 0x210, JIT + 0x110, JIT + 9])
    trace.cpu(2, [JIT + 0x210, MARKS + 0x28, JIT + 0x110, JIT + 9])
    trace.cpu(3, [JIT + 0x800, JIT + 9, LIBC + 9, MARKS + 8])
    trace.cpu(4, [LIBC + 1], thread=(100, 2))
    trace.cpu(5, [], thread=(100, 3))
    trace.lose(2)
    trace.sequence_point(6)
    trace.save(folder / "samples.nettrace")
    return folder


def test_what_unwinding_lost_is_marked(tracelift, recording):
    assert set(stacks(tracelift, recording)) == {
        "Shop.Main;Shop.Loop;Shop.Loop",
        "Shop.Main;[missing frame];Shop.Loop",
        "[stack cut];[libc.so.6];Shop.Main;[stub]",
        "[.NET BGC];[libc.so.6]",
        "[no stack]",
    }
    assert "Shop.Main;Shop.Loop;[by frame pointer];Shop.Loop" in stacks(
        tracelift, recording, "--raw-frames"
    )
    info = tracelift.json("info", recording)
    keys = ("sampler", "samples", "cut_stack_samples", "lost_events")
    assert tuple(map(info.get, keys)) == ("kernel", 5, 1, 2)
    assert [capture["samples"] for capture in info["captures"]] == [5, 0]
    threads = tracelift.json("top", recording, "--by", "thread")["threads"]
    assert "Thread 2 (.NET BGC)" in [thread["name"] for thread in threads]


def test_a_program_that_never_ran_is_idle(tracelift, recording):
    trace = TraceWriter6(ProcessId=100)
    trace.system(0, 0, 100, "shop", "")
    trace.cpu(1, [JIT], thread=(0, 0))
    trace.save(recording / "samples.nettrace")
    assert warning_codes(tracelift.json("top", recording)) == {"ALL_IDLE"}
    assert tracelift.json("info", recording)["sampler"] == "kernel"


def test_the_two_samplers_are_kept_apart(tracelift, recording, tmp_path):
    assert "--sampler runtime" in error(tracelift, "top", recording, "--metric", "wall")[1]
    other = TraceWriter(process_id=200)
    other.method(0, JIT, 0x100, "Shop.Main")
    for ms in range(5):
        other.sample(ms, [JIT + 9])
    file = other.save(tmp_path / "runtime.nettrace")
    assert "SAMPLER_DIFFERS" in warning_codes(tracelift.json("diff", recording, file))
    assert "one at a time" in error(tracelift, "top", recording, file, status=2)[1]


class CollectLinuxGc(GcWriter):
    """GC events as collect-linux writes them. `label` turns a version into a label, or None."""

    def __init__(self, trace, process, label):
        super().__init__()
        self.trace, self.process, self.label = trace, process, label
        trace.system(0, 0, process, f"app{process}", "", process=process)

    def event(self, ms, event_id, payload, version=0, thread=1):
        label = self.label(version) or (5, string("Error") + string("Expected actual values"))
        where = {"thread": (self.process, thread), "labels": self.trace.labels(label)}
        self.trace.event(ms, RUNTIME, event_id, "", None, payload, **where)


VERSION_LABELS = {
    "dedicated": lambda version: (10, bytes([version])),
    "named": lambda version: (6, string("Version") + varint(version)),
    "absent": lambda version: None,
}


@pytest.mark.parametrize("form", VERSION_LABELS)
def test_runtime_events_are_read_however_their_version_is_given(tracelift, tmp_path, form):
    trace = TraceWriter6()
    runtime = CollectLinuxGc(trace, 100, VERSION_LABELS[form])
    runtime.tick(1, 96_000, "Shop.Item", 24)
    runtime.collect(2, 5, number=7, generation=1)
    file = trace.save(tmp_path / "gc.nettrace")
    (collection,) = tracelift.json("gc", file)["collections"]
    assert (collection["number"], collection["generation"], collection["pause_ms"]) == (7, 1, 5)
    (kind,) = tracelift.json("top", file, "--metric", "alloc", "--by", "type")["types"]
    assert (kind["name"], kind["count"], kind["total"]) == ("Shop.Item", 4000, 96_000)
    if form != "absent":
        start = json.loads(tracelift("events", file, "--json", "--filter", "GCStart").stdout)
        assert (start["version"], start["fields"]["Depth"]) == (2, 1)


def test_a_second_runtime_without_samples_is_named(tracelift, tmp_path):
    trace = TraceWriter6()
    for process in (100, 200):
        CollectLinuxGc(trace, process, VERSION_LABELS["named"]).collect(2, 5, number=process)
    trace.system(0, 0, 300, "idle", "", process=300)
    file = trace.save(tmp_path / "gc.nettrace")
    first, second = tracelift.json("gc", file), tracelift.json("gc", file, "--pid", "200")
    assert [[c["number"] for c in gc["collections"]] for gc in (first, second)] == [[100], [200]]
    assert first["warnings"][0]["message"].endswith("another: 200 (app200, 0 samples).")
    assert not second["warnings"]


def test_collect_linux_ends_a_native_symbol_at_its_last_byte(tracelift, tmp_path):
    trace = TraceWriter6()
    trace.system(0, 3, 1, LIBC, LIBC + 0xFFF, 0, "/lib/libc.so.6", 0)
    symbols = {"four": (0, 3), "one": (4, 4), "first": (8, 12), "next": (12, 16)}
    for name, (start, end) in reversed(symbols.items()):
        trace.system(0, 4, 0, 1, LIBC + start, LIBC + end, name)
    for ms, offset in enumerate([3, 3, 4, 5, 12]):
        trace.cpu(ms, [LIBC + offset])
    top = tracelift.json("top", trace.save(tmp_path / "ends.nettrace"))
    found = {function["name"]: function["self"] for function in top["functions"]}
    assert found == {"four": 2, "one": 1, "[libc.so.6]": 1, "next": 1}


def test_collect_linux_describes_strings_as_one_code_unit(tracelift, tmp_path):
    trace = TraceWriter6()
    fields = {"Id": VARUINT, "FileName": b"\x17", "MetadataId": VARUINT}
    payload = varint(1) + row(b"/lib/libc.so.6") + varint(2) + row(b"{}")
    trace.event(0, "Universal.System", 3, "ProcessMapping", fields, payload)
    result = tracelift("events", "--json", trace.save(tmp_path / "strings.nettrace"))
    expected = {"Id": 1, "FileName": "/lib/libc.so.6", "MetadataId": 2, "_bytes": "02007b7d"}
    assert (json.loads(result.stdout)["fields"], result.stderr) == (expected, "")
