"""The events command."""

import collections
import csv
import io
import json
import random
import struct
import subprocess

import pytest

from support.paths import PUBLIC
from support.startup_trace import trace_from_startup
from support.trace_writer import RUNDOWN, RUNTIME, SAMPLER, TraceWriter, utf16

GUID = "01234567-89ab-cdef-0123-456789abcdef"
WHEN = "2024-02-29T13:14:15.6780000Z"
OBJECT, BOOL, INT32, DOUBLE, STRING, ARRAY = 1, 3, 9, 14, 18, 19
PUBLIC_TRACES = sorted(path.name for path in PUBLIC.glob("*.nettrace*"))


def events(tracelift, *args, **options):
    return [
        json.loads(line)
        for line in tracelift("events", "--json", *args, **options).stdout.splitlines()
    ]


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def first_encoding(*fields):
    return words(len(fields)) + b"".join(words(code) + utf16(name) for name, code in fields)


def second_encoding(*fields, padding=0):
    """Each field is its name and the words of its type."""
    bodies = [utf16(name) + words(*codes) + bytes(padding) for name, *codes in fields]
    content = words(len(fields)) + b"".join(words(len(body) + 4) + body for body in bodies)
    return words(0, 1) + b"\1\7" + words(len(content)) + b"\2" + content


def one_event(tmp_path, payload, fields):
    trace = TraceWriter()
    trace.event(1, 1, payload, provider="Shop", name="Sold", fields=fields)
    return trace.save(tmp_path / "one.nettrace")


@pytest.fixture
def shop(tmp_path):
    """Six events on two threads, stored thread by thread on each side of a sequence point."""
    trace = TraceWriter()
    fields = first_encoding(("item", STRING))
    for times in ((3, 1, 2), (6, 4, 5)):
        for ms in times:
            name = "Sold" if ms % 2 else "SoldOut"
            trace.event(
                ms,
                ms % 2,
                utf16(f"item {ms}"),
                provider="Shop",
                thread=1 + (ms % 3 == 0),
                name=name,
                fields=fields,
            )
        trace.sequence_point(max(times))
    return trace.save(tmp_path / "shop.nettrace")


@pytest.mark.parametrize("runtime", ["newest", "older"])
def test_event_source_payloads_are_what_the_program_wrote(
    tracelift, dotnet, request, tmp_path, runtime
):
    chosen = request.getfixturevalue("older_runtime") if runtime == "older" else None
    trace = tmp_path / "source.nettrace"
    providers = [f"{name}:0xffffffffffffffff:5" for name in ("Test-Plain", "Test-Rich")]
    trace_from_startup(
        dotnet,
        dotnet.build("event-source"),
        trace,
        [*providers, f"{RUNTIME}:0xffffffffff:5"],
        runtime=chosen,
    )
    found = events(tracelift, trace)
    assert {
        event["name"]: event["fields"] for event in found if event["provider"].startswith("Test-")
    } == {
        "Integers": {
            "a": -1,
            "b": 2,
            "c": -3,
            "d": 4,
            "e": -5,
            "f": 6,
            "g": -(2**63),
            "h": 2**64 - 1,
        },
        "Others": {
            "flag": True,
            "letter": "é",
            "single": 1.5,
            "number": 0.1 + 0.2,
            "id": GUID,
            "when": WHEN,
            "colour": 2,
        },
        "Text": {"hostile": '=a,"b"\x1b[31m\n𝄞', "empty": ""},
        "Nothing": {},
        "Blob": {
            "_bytes": (struct.pack("<qI", 7, 3) + bytes([1, 2, 255])).hex()
        },  # Its metadata lists no fields.
        "Arrays": {"numbers": [1, -2, 3], "none": [], "bytes": [4, 5], "last": "end"},
        "Flags": {"yes": True, "no": False, "last": "seven"},
        "Pairs": {
            "name": "first",
            "pairs": [{"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}],
        },
        "Nested": {"Order": {"Id": 12, "Buyer": {"Name": "Ann", "Known": True}}, "Total": 2.5},
        "Money": {"Price": 19.75, "When": WHEN, "Id": GUID},
    }
    assert {event["name"] for event in found if "_bytes" in event["fields"]} == {"Blob"}


@pytest.mark.parametrize("name", PUBLIC_TRACES)
def test_every_runtime_event_of_public_traces_is_decoded(tracelift, public, name):
    expected = json.loads((public / "expected.json").read_text())[name]["events_by_provider"]
    counted = collections.Counter()
    for row in tracelift.json("events", public / name, "--count")["counts"]:
        counted[row["provider"]] += row["count"]
    assert counted == expected
    built_in = f"^({RUNTIME}|{RUNDOWN}|{SAMPLER})/"
    assert events(tracelift, public / name, "--filter", built_in, "--grep", "_bytes=") == []


@pytest.mark.parametrize("folder", [".", "net6", "net8", "net9"])
def test_built_in_layouts_show_what_the_program_did(tracelift, captures, folder):
    found = events(tracelift, captures / "cs-mix" / folder / "cpu.nettrace")
    thrown = [
        event["fields"]["ExceptionType"] for event in found if event["name"] == "ExceptionThrown"
    ]
    assert collections.Counter(thrown) == {
        "CsMix.QuotaException": 50,
        "System.InvalidOperationException": 150,
    }
    assert not [event for event in found if "_bytes" in event["fields"]]
    times = [event["time_ms"] for event in found]
    assert times == sorted(times)


def test_a_heap_walk_has_arrays_of_structs(tracelift, captures):
    found = events(tracelift, captures / "cs-mix/heap-1.nettrace", "--filter", "BulkNode")
    nodes = [node for event in found for node in event["fields"]["Values"]]
    assert (len(nodes), sum(node["Size"] for node in nodes)) == (5197, 730896)


@pytest.mark.parametrize("pointer_size", [4, 8])
def test_built_in_layouts_follow_version_and_pointer_size(tracelift, tmp_path, pointer_size):
    trace = TraceWriter(pointer_size)
    tick = trace.pack("2IHQP", 9, 1, 0, 9, 0xABC) + utf16("T") + trace.pack("I", 0)
    trace.event(1, 10, trace.pack("2I", 9, 1))
    trace.event(2, 10, tick, version=2)
    trace.event(3, 10, tick + trace.pack("PQ", 0xDEF, 24) + b"\xfe", version=5)
    trace.event(4, 186, utf16("") * 9 + words(1) + b"too big\0" + bytes(2))
    trace.event(5, 999, b"\1\2")
    path = trace.save(tmp_path / "versions.nettrace")
    oldest, middle, future, ansi, unknown = events(tracelift, path)
    assert oldest["fields"] == {"AllocationAmount": 9, "AllocationKind": 1}
    assert list(middle["fields"].items())[-3:] == [
        ("TypeID", "0xabc"),
        ("TypeName", "T"),
        ("HeapIndex", 0),
    ]
    assert list(future["fields"].items())[-3:] == [
        ("Address", "0xdef"),
        ("ObjectSize", 24),
        ("_bytes", "fe"),
    ]
    assert (ansi["fields"]["FailAlways"], ansi["fields"]["FailReason"]) == (True, "too big")
    assert (unknown["name"], unknown["fields"]) == ("Event999", {"_bytes": "0102"})
    assert (
        "GCAllocationTick  AllocationAmount=9 AllocationKind=Large\n"
        in tracelift("events", path).stdout
    )


@pytest.mark.parametrize(("pointer_size", "entry"), [(4, "5I"), (8, "3I4x2Q")])
def test_a_struct_is_padded_before_its_pointers(tracelift, tmp_path, pointer_size, entry):
    trace = TraceWriter(pointer_size)
    trace.event(1, 208, struct.pack("<2H" + 2 * entry, 0, 2, *range(10)))
    (compaction,) = events(tracelift, trace.save(tmp_path / "compaction.nettrace"))
    heaps = compaction["fields"]["Values"]
    assert [(heap["TimePlan"], heap["ZeroRefs"]) for heap in heaps] == [(0, 4), (5, 9)]


def test_the_second_encoding_may_have_padding_and_other_tags(tracelift, tmp_path):
    fields = second_encoding(("grid", ARRAY, ARRAY, INT32), ("odd", DOUBLE), padding=3)
    payload = struct.pack("<2HiHd", 2, 1, -7, 0, float("nan"))
    (event,) = events(tracelift, one_event(tmp_path, payload, fields))
    assert event["fields"] == {"grid": [[-7], []], "odd": None}


@pytest.mark.parametrize("width", ["B", "I"])
def test_a_bool_takes_one_byte_or_four(tracelift, tmp_path, width):
    fields = first_encoding(("a", BOOL), ("b", BOOL), ("text", STRING))
    (event,) = events(
        tracelift, one_event(tmp_path, struct.pack(f"<2{width}", 1, 0) + utf16("hello"), fields)
    )
    assert event["fields"] == {"a": True, "b": False, "text": "hello"}


@pytest.mark.parametrize(
    ("payload", "fields", "warns"),
    [
        (b"\1\2", first_encoding(("short", INT32)), True),
        (bytes(5), first_encoding(("long", INT32)), True),
        (b"\xff\xff" * 3, second_encoding(("endless", ARRAY, ARRAY, OBJECT, 0)), True),
        (bytes(4), first_encoding(("strange", 77)), False),
        (bytes(4), words(1) + words(OBJECT, 1) * 5000, False),
        (bytes(4), words(2**32 - 1), False),
    ],
    ids=["short", "long", "endless", "strange", "deep", "many"],
)
def test_a_payload_that_cannot_be_decoded_is_shown_as_bytes(
    tracelift, tmp_path, payload, fields, warns
):
    result = tracelift("events", "--json", one_event(tmp_path, payload, fields))
    assert result.json()["fields"] == {"_bytes": payload.hex()}
    assert ("do not fit" in result.stderr) == warns


def test_random_metadata_and_payloads_always_give_json(tracelift, tmp_path):
    chance, trace = random.Random(4), TraceWriter()
    valid = second_encoding(("a", ARRAY, OBJECT, 0), ("b", ARRAY, STRING), ("c", 16), ("d", 4))
    for index in range(3000):
        fields = bytearray(
            chance.choice([valid, first_encoding(("x", 17), ("y", 13), ("z", STRING))])
        )
        fields[chance.randrange(len(fields))] = chance.randrange(27)
        payload = bytes(
            chance.choice([0, 0, 0, 1, chance.randrange(256)]) for _ in range(chance.randrange(60))
        )
        provider = chance.choice(["Shop", RUNTIME, RUNDOWN])
        trace.event(
            index,
            chance.randrange(305),
            payload,
            version=chance.randrange(6),
            provider=provider,
            fields=bytes(fields),
        )
    assert len(events(tracelift, trace.save(tmp_path / "random.nettrace"))) == 3000


@pytest.mark.parametrize(
    ("flags", "times"),
    [
        ([], [1, 2, 3, 4, 5, 6]),
        (["-n", 4], [1, 2, 3, 4]),
        (["--filter", "^Sold$"], [1, 3, 5]),
        (["--filter", "^Shop/", "--ignore", "Shop/Sold$"], [2, 4, 6]),
        (["--grep", 'item="item [25]"'], [2, 5]),
        (["--thread", 2], [3, 6]),
        (["--thread", "9,2"], [3, 6]),
        (["--from", "2ms", "--to", "4ms"], [2, 3]),
        (["--from", "2ms", "--to", "4.5ms"], [2, 3, 4]),
    ],
)
def test_events_are_filtered_and_in_time_order(tracelift, shop, flags, times):
    assert [event["time_ms"] for event in events(tracelift, shop, *flags)] == times


def test_counts(tracelift, shop):
    result = tracelift.json("events", shop, "--count", "--from", "2ms")
    assert [(row["name"], row["count"]) for row in result["counts"]] == [
        ("SoldOut", 3),
        ("Sold", 2),
    ]
    assert result["events"] == 5
    assert tracelift("events", shop, shop, "--count").stdout.splitlines()[1].split() == [
        "6",
        "Shop",
        "Sold",
    ]


def test_names_and_values_stay_text(tracelift, tmp_path):
    hostile, trace = '=x,"\x1b[2J\n', TraceWriter()
    trace.event(
        1,
        1,
        utf16(hostile),
        provider=hostile,
        name=hostile,
        fields=first_encoding((hostile, STRING)),
    )
    path = trace.save(tmp_path / "hostile.nettrace")
    text = tracelift("events", path).stdout
    assert "\x1b" not in text
    assert text.count("\n") == 2
    (row,) = csv.DictReader(io.StringIO(tracelift("events", path, "--format", "csv").stdout))
    assert row["provider"].startswith("'=x,")
    assert json.loads(row["fields"]) == {hostile: hostile}


def test_each_capture_of_a_folder_is_named(tracelift, shop, tmp_path):
    one_event(tmp_path, b"", bytes(4))
    assert [event["capture"] for event in events(tracelift, tmp_path, "-n", 2)] == [
        "one.nettrace",
        shop.name,
    ]
    assert "\n\nshop.nettrace\n" in tracelift("events", tmp_path).stdout


def test_reading_stops_when_the_pipe_closes(tracelift, tmp_path):
    trace = TraceWriter()
    for ms in range(20000):
        trace.event(ms, 1, bytes(40), provider="Shop")
        if ms % 100 == 99:
            trace.sequence_point(ms)
    cut = tmp_path / "cut.nettrace"
    cut.write_bytes(trace.save(cut).read_bytes()[:-1])
    assert "cut off" in tracelift("events", cut).stderr
    run = tracelift.start("events", cut, stdout=subprocess.PIPE)
    assert b"Time" in run.process.stdout.readline()
    run.process.stdout.close()
    assert run.finish().stderr == ""  # It never reached the cut.


def test_no_match_is_a_warning(tracelift, shop):
    result = tracelift("events", shop, "--filter", "Bought", "--format", "csv")
    assert result.stdout == "time_ms,thread,provider,name,id,version,capture,fields\n"
    assert "no event matches" in result.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--thread", "main"],
        ["--from", 2, "--to", 1],
        ["--format", "markdown"],
        ["--count", "--format", "jsonl"],
        ["--grep", "*("],
    ],
)
def test_wrong_usage(tracelift, shop, flags):
    tracelift("events", shop, *flags, status=2)


def test_a_gcdump_has_no_events(tracelift, captures):
    assert (
        tracelift.json("events", captures / "native-aot/heap.gcdump", status=3)["error"]["code"]
        == "NO_DATA"
    )
