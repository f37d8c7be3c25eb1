"""The nettrace format in all its variants, whole and damaged."""

import random
import re
import struct

import pytest
from pytest import approx

from support.profiles import LEDGER_SHARES, Script, column, ledger_bytes, warnings
from support.trace_writer import SAMPLER, TraceWriter


def blocks(data, name):
    return [match.start() for match in re.finditer(b"\5\5\1.{12}" + name, data, re.DOTALL)]


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("pointer_size", [4, 8])
@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("hertz", [10**9, 10**7])
def test_every_variant_reads_alike(tracelift, tmp_path, version, pointer_size, compressed, hertz):
    script = Script(pointer_size, version=version, compressed=compressed, hertz=hertz).ticks(
        3, "Main A"
    )
    script.sequence_point(3.5)
    path = script.ticks(2, "Main B", start=4).save(tmp_path / "t")
    info = tracelift.json("info", path)
    expected = {
        "format": "nettrace",
        "format_version": version,
        "pointer_size": pointer_size,
        "complete": True,
        "duration_ms": 5,
        "events": 9,
        "lost_events": 0,
        "samples": 5,
        "ticks": 5,
        "warnings": [],
    }
    assert {key: info[key] for key in expected} == expected
    assert info["events_by_provider"][SAMPLER] == 5
    assert column(tracelift.json("top", path), "self") == {"A": 3, "B": 2}


@pytest.mark.parametrize("compressed", [False, True])
def test_lost_events_are_the_gaps_in_sequence_numbers(tracelift, tmp_path, compressed):
    trace = TraceWriter(compressed=compressed)
    trace.lose(2)
    trace.event(1, 999)
    trace.lose(30)
    trace.event(2, 999)
    trace.lose(400, thread=2)
    trace.sequence_point(3)
    trace.event(4, 999, thread=2)
    trace.lose(-34)  # A new thread with a dead one's id.
    trace.event(5, 999)
    path = trace.save(tmp_path / "t")
    info = tracelift.json("info", path)
    assert (info["lost_events"], info["events"], warnings(info)) == (432, 4, ["EVENTS_LOST"])
    assert tracelift.json("info", path, "--strict", status=3)["error"]["code"] == "DAMAGED_INPUT"


def test_a_cut_at_any_offset_gives_a_warning_or_a_clear_error(tracelift, tmp_path):
    data, chance, path = ledger_bytes(), random.Random(1), tmp_path / "cut.nettrace"
    offsets = sorted(
        [*chance.sample(range(len(data)), 200), *range(0, 140, 9), len(data) - 2, len(data) - 1]
    )
    events = 0
    for offset in offsets:
        path.write_bytes(data[:offset])
        result = tracelift.json("info", path, status=3 if offset < 102 else 0)
        if offset < 102:
            assert str(path) in result["error"]["message"]
            continue
        assert not result["complete"]
        assert warnings(result)[0] == "CUT_OFF"
        assert f"byte {offset:,}," in result["warnings"][0]["message"]
        assert (result["lost_events"], result["damaged_bytes"]) == (0, 0)
        assert result["events"] >= events
        events = result["events"]
    assert events == 17485


def test_the_whole_events_of_a_cut_block_are_used(tracelift):
    data = ledger_bytes()
    start = blocks(data, b"EventBlock")[10]
    before, inside = (
        tracelift.json("info", "-", stdin=data[:end])["events"] for end in (start, start + 600)
    )
    assert inside > before


def overwrite(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement) :]


DAMAGE = {
    "opening": lambda data, at: overwrite(data, at, b"\xff" * 8),
    "size too large": lambda data, at: overwrite(data, at + 26, struct.pack("<I", 10**8)),
    "size too small": lambda data, at: overwrite(data, at + 26, struct.pack("<I", 7)),
    "zeros": lambda data, at: overwrite(data, at + 200, bytes(300)),
    "noise": lambda data, at: overwrite(data, at + 200, random.Random(2).randbytes(300)),
    "bytes dropped": lambda data, at: data[: at + 200] + data[at + 301 :],
    "bytes added": lambda data, at: data[:at] + b"junk!" + data[at:],
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_block_is_skipped(tracelift, kind):
    data = DAMAGE[kind](ledger_bytes(), blocks(ledger_bytes(), b"EventBlock")[15])
    info = tracelift.json("info", "-", stdin=data)
    assert not info["complete"]
    assert warnings(info)[0] == "DAMAGED_BLOCKS"
    assert info["events"] + info["lost_events"] == 17485
    assert info["lost_events"] < 1000
    rows = tracelift.json("top", "-", "-n", 3, stdin=data)["functions"]
    assert {row["name"]: row["self_share"] for row in rows} == approx(LEDGER_SHARES, abs=0.02)


def test_stacks_from_before_a_lost_sequence_point_go_to_no_later_event(tracelift, tmp_path):
    script = Script().tick(1, "Old")
    script.addresses("New Newer")
    script.sequence_point(1.5)
    data = script.tick(2, "New").tick(3, "Newer").save(tmp_path / "t").read_bytes()
    start, end = blocks(data, b"SPBlock")[0], blocks(data, b"EventBlock")[-2]
    result = tracelift.json("top", "-", stdin=overwrite(data, start, bytes(end - start)))
    assert column(result, "self_samples") == {"Old": 1, "[no stack]": 1, "Newer": 1}


def test_seeded_mutations_never_crash(tracelift):
    chance = random.Random(3)
    for round_number in range(60):
        data = bytearray(ledger_bytes()[:150_000])
        for _ in range(chance.choice([1, 5, 50])):
            data[chance.randrange(chance.choice([120, 3000, len(data)]))] = chance.randrange(256)
        result = tracelift.json(
            ("top", "tree", "info")[round_number % 3], "-", stdin=bytes(data), status=(0, 3)
        )
        assert "error" in result or warnings(result)


def test_a_version_from_the_future_is_refused(tracelift, tmp_path):
    for data in (
        TraceWriter(version=99).save(tmp_path / "t").read_bytes(),
        b"Nettrace" + struct.pack("<3I", 0, 99, 0),
    ):
        error = tracelift.json("info", "-", stdin=data, status=3)["error"]
        assert error["code"] == "UNSUPPORTED_FORMAT"
        assert "version 99" in error["message"]
