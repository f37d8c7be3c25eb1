"""Heap walks and .gcdump files, whole and damaged, alone and in folders, archives and pipes."""

import json
import random
import shutil
import struct
import tarfile

import pytest

from support.heaps import (
    STACK,
    Heap,
    add_walk,
    by_name,
    walk_events,
    warning_codes,
    write_gcdump,
    write_walks,
)
from support.trace_writer import TraceWriter

PUBLIC_DUMPS = ["leakypage.gcdump", "perfview-test1.gcdump", "sample-monovm.gcdump"]


def cart(items):
    heap = Heap()
    heap.add("Shop.Cart", 40, heap.many(items, "Shop.Item"), static="cart")
    return heap


def object_counts(result):
    return [snapshot["objects"] for snapshot in result["snapshots"]]


@pytest.mark.parametrize("name", PUBLIC_DUMPS)
def test_public_gcdumps_agree_with_microsofts_reader(tracelift, public, name):
    expected = json.loads((public / "expected.json").read_text())[name]
    heap, info = (tracelift.json(command, public / name) for command in ("heap", "info"))
    top = [{key: row[key] for key in ("name", "count", "bytes")} for row in heap["types"][:5]]
    assert top == expected["top_types_merged"]
    assert heap["bytes"] == info["bytes"] == expected["total_bytes"]
    for key in ("nodes", "types", "edges", "reachable_nodes"):
        assert info[key] == expected[key]
    assert (info["format"], info["format_version"], info["complete"]) == ("gcdump", 10, True)
    assert info["objects"] == heap["objects"]


@pytest.mark.parametrize("program", ["fs-ledger", "cs-mix"])
def test_real_walks_have_the_true_counts(tracelift, captures, program):
    folder = captures / program
    measured = json.loads((folder / "truth.json").read_text())["measured"]
    walks = {name: truth for name, truth in measured.items() if "static_roots" in truth}
    assert len(walks) >= 7
    for name, truth in walks.items():
        result = tracelift.json("heap", folder / name, "-n", 0)
        assert (result["objects"], result["bytes"]) == (truth["objects"], truth["bytes"])
        assert result["references"] >= truth["edges"] and result["complete"]
        found = {
            (row["name"].split("+")[-1], row["count"], row["bytes"]) for row in result["types"]
        }
        for row in truth["types"]:
            assert (row["raw_name"].split("+")[-1], row["count"], row["bytes"]) in found


def test_a_walk_that_overflowed_its_buffer_is_incomplete(tracelift, captures):
    file = captures / "cs-mix/overflow/heap.nettrace"
    result = tracelift.json("heap", file)
    assert (result["complete"], result["objects"]) == (False, 22088)
    assert all(row["retained_bytes"] is None for row in result["types"])
    assert all(
        figure in result["warnings"][0]["message"] for figure in ("file: 16", "17,284", "16,422")
    )
    assert "at least 22,088 objects" in tracelift("heap", file).stdout
    assert tracelift.json("info", file)["complete"] is False
    assert tracelift.json("heap", file, "--strict", status=3)["error"]["code"] == "DAMAGED_INPUT"


@pytest.mark.parametrize("gc_thread", [1, 2])
@pytest.mark.parametrize("lost", [(38, 0), (15, 1), (16, 0), (18, 0), (18, 2), (19, 1), (19, 2)])
def test_any_lost_event_makes_a_walk_incomplete(tracelift, tmp_path, lost, gc_thread):
    heap = cart(120)
    heap.add("Shop.Local", root=STACK)
    writer = TraceWriter()
    add_walk(writer, 0, heap, lose=lost, gc_thread=gc_thread)
    writer.sequence_point(5)
    result = tracelift.json("heap", writer.save(tmp_path / "walk"))
    assert not result["complete"] and "lost 1 event" in result["warnings"][0]["message"]


def test_losses_outside_a_walk_leave_it_whole(tracelift, tmp_path):
    writer = TraceWriter()
    writer.lose(3)
    add_walk(writer, 0, cart(120))
    writer.lose(2)
    writer.lose(5, thread=7)
    writer.sample(4, [0x1000], thread=7)
    writer.sample(5, [0x1000])
    writer.sequence_point(6)
    result = tracelift.json("heap", writer.save(tmp_path / "walk"))
    assert (result["complete"], result["objects"]) == (True, 121)


def test_a_walk_that_lacks_only_its_tail_is_whole(tracelift, tmp_path):
    data = write_walks(tmp_path / "walk", cart(120)).read_bytes()
    tail = tracelift.json("heap", "-", stdin=data[:-40])
    assert (tail["complete"], tail["objects"], warning_codes(tail)) == (True, 121, ["CUT_OFF"])
    middle = tracelift.json("heap", "-", stdin=data[: len(data) // 2])
    assert not middle["complete"] and "its end is missing" in middle["warnings"][0]["message"]


def test_a_garbled_event_is_reported(tracelift, tmp_path):
    writer = TraceWriter()
    for event_id, payload in walk_events(writer, cart(120)):
        writer.event(1, event_id, payload[:-1] if event_id in (19, 38) else payload)
    assert "garbled" in tracelift("heap", writer.save(tmp_path / "walk")).stderr


def test_a_walk_without_names_takes_them_from_its_process(tracelift, captures):
    folder = captures / "cs-mix/beside-cpu"
    truth = json.loads((folder.parent / "truth.json").read_text())["measured"]
    result = tracelift.json("heap", folder, "-n", 0)
    for name, count in truth["beside-cpu/heap-2.nettrace"]["with_earlier_names"].items():
        assert by_name(result["types"])[name]["count"] == count
    assert "UNNAMED_TYPES" not in warning_codes(result)
    assert "UNNAMED_TYPES" in warning_codes(tracelift.json("heap", folder / "heap-2.nettrace"))


def test_names_never_come_from_another_process(tracelift, tmp_path):
    write_walks(tmp_path / "a", cart(1), process_id=1)
    write_walks(tmp_path / "b", cart(2), process_id=2, start=100, names=False)
    assert tracelift.json("heap", tmp_path)["types"][0]["name"].startswith("Type(0x")
    assert "SEVERAL_PROCESSES" in warning_codes(tracelift.json("leaks", tmp_path))


@pytest.mark.parametrize("options", [{}, {"pointer_size": 4}, {"gc_thread": 2}, {"ends": False}])
def test_several_walks_in_one_file(tracelift, tmp_path, options):
    file = write_walks(tmp_path / "walks", cart(100), cart(200), cart(300), **options)
    result = tracelift.json("leaks", file)
    assert object_counts(result) == [101, 201, 301]
    assert result["suspects"][0]["root"] == "static cart"
    assert tracelift.json("leaks", "-", stdin=file.read_bytes())["suspects"] == result["suspects"]
    assert tracelift.json("heap", file)["objects"] == 301
    assert (
        tracelift.json("refs", "-", "Item", "--snapshot", 2, stdin=file.read_bytes())["instances"]
        == 200
    )
    assert "from 1 to 3" in tracelift("heap", file, "--snapshot", 4, status=2).stderr


def test_walks_are_told_apart_without_collection_events(tracelift, tmp_path):
    writer = TraceWriter()
    for ms, items in enumerate((100, 200)):
        for event_id, payload in walk_events(writer, cart(items)):
            writer.event(ms, event_id, payload)
    result = tracelift.json("leaks", writer.save(tmp_path / "walks"))
    assert (object_counts(result), result["suspects"][0]["root"]) == ([101, 201], "static cart")


def test_snapshots_come_in_the_order_taken_however_they_are_stored(tracelift, tmp_path):
    folder, archive = tmp_path / "recording", tmp_path / "recording.tar.gz"
    folder.mkdir()
    for name, turn in (("a", 2), ("b", 0), ("c", 3), ("d", 1)):
        file = write_walks(
            folder / f"{name}.nettrace", cart(100 * turn + 99), start=100 * turn, names=turn == 0
        )
        tracelift("convert", file, "-o", folder / f"twin-of-{name}.gcdump")
    shutil.copy(folder / "b.nettrace", folder / "copy.nettrace")
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(folder, "recording")
    walks = [folder / f"{name}.nettrace" for name in "abcd"]
    for inputs, stdin in (
        ([folder], None),
        ([archive], None),
        (["-"], archive.read_bytes()),
        (walks, None),
    ):
        result = tracelift.json("leaks", *inputs, stdin=stdin)
        assert object_counts(result) == [100, 200, 300, 400]
        assert all(".nettrace" in snapshot["name"] for snapshot in result["snapshots"])
        assert (result["suspects"][0]["type"], result["suspects"][0]["confidence"]) == (
            "Shop.Item",
            "high",
        )
        assert ("SNAPSHOTS_REORDERED" in warning_codes(result)) == (inputs is walks)


def test_a_walk_that_two_sessions_saw_counts_once(tracelift, tmp_path):
    write_walks(tmp_path / "long", cart(1), cart(2), cart(3))
    short = write_walks(tmp_path / "short", cart(2), start=10)
    started, later = (struct.pack("<8H", 2024, 1, 1, 1, 0, 0, 0, ms) for ms in (0, 1))
    short.write_bytes(short.read_bytes().replace(started, later))
    assert object_counts(tracelift.json("leaks", tmp_path)) == [2, 3, 4]


def test_gcdumps_without_a_time_go_by_name_or_as_given(tracelift, tmp_path):
    files = [write_gcdump(tmp_path / f"heap-{n}.gcdump", cart(n)) for n in (2, 9, 10)]
    assert object_counts(tracelift.json("leaks", tmp_path)) == [3, 10, 11]
    assert object_counts(tracelift.json("leaks", *sorted(files))) == [3, 10, 11]
    assert object_counts(tracelift.json("leaks", files[1], files[0])) == [10, 3]


def test_another_tools_twin_counts_once_and_a_stranger_counts(tracelift, tmp_path):
    write_walks(tmp_path / "one.nettrace", cart(5))
    write_gcdump(tmp_path / "one.gcdump", cart(5))
    assert object_counts(tracelift.json("leaks", tmp_path)) == [6]
    write_gcdump(tmp_path / "one.gcdump", cart(6))
    assert len(object_counts(tracelift.json("leaks", tmp_path))) == 2


def test_objects_may_lie_anywhere_and_in_any_order(tracelift, tmp_path):
    heap, chance = Heap(), random.Random(5)
    for number in range(300):
        heap.add(
            f"T{number % 2}", 8, [number + 1] if number < 299 else [], static="head" * (not number)
        )
    near = chance.sample(range(4096, 20_000, 4), 150)
    heap.addresses = near + [address + (chance.randrange(1, 4) << 41) for address in near]
    chance.shuffle(heap.addresses)
    result = tracelift.json("heap", write_walks(tmp_path / "walk", heap))
    assert [row["retained_bytes"] for row in result["types"]] == [2400, 2392]


def test_an_object_may_be_larger_than_4_gb(tracelift, tmp_path):
    heap = Heap()
    heap.add("Shop.Cart", 24, [heap.add("System.Int64[]", 5 << 30)], static="cart")
    file = write_walks(tmp_path / "walk", heap)
    assert (
        by_name(tracelift.json("heap", file)["types"])["Shop.Cart"]["retained_bytes"]
        == (5 << 30) + 24
    )
    assert "SIZE_CUT" in warning_codes(tracelift.json("convert", file, "-o", tmp_path / "a.gcdump"))


def test_types_that_share_a_simple_name_are_not_merged(tracelift, tmp_path):
    heap = Heap()
    heap.add("Shop.Cart", 24, heap.many(3, ("Node", 5)) + heap.many(2, ("Node", 6)), static="cart")
    types = tracelift.json("heap", write_walks(tmp_path / "walk", heap))["types"]
    assert [row["count"] for row in types if row["name"] == "Node"] == [3, 2]


def test_a_gcdumps_names_stay_as_stored_less_their_suffixes(tracelift, tmp_path):
    heap = Heap()
    for name in (
        "List<Größe🙂>",
        "Byte[] (NoPtrs,ElemSize=1)",
        "Byte[] (Bytes > 10K,NoPtrs,ElemSize=1)",
        "[]c",
    ):
        heap.add(name, root=STACK)
    result = tracelift.json("heap", write_gcdump(tmp_path / "dump", heap, native=True))
    assert [(row["name"], row["count"]) for row in result["types"]] == [
        ("Byte[]", 2),
        ("List<Größe🙂>", 1),
        ("[]c", 1),
    ]
    assert result["types"][0]["module"] == "Shop"


def test_a_sampled_gcdump_gives_estimates_and_keeps_them_when_converted(tracelift, tmp_path):
    file = write_gcdump(tmp_path / "dump", cart(100), multipliers={"Shop.Item": 2.5})
    tracelift("convert", file, "-o", tmp_path / "again.gcdump")
    for result in (tracelift.json("heap", file), tracelift.json("heap", tmp_path / "again.gcdump")):
        assert (result["objects"], result["bytes"], result["estimated"]) == (251, 6040, True)
        assert [(row["count"], row["retained_bytes"]) for row in result["types"]] == [
            (250, 6000),
            (1, 6040),
        ]
        assert warning_codes(result) == ["SAMPLED_SNAPSHOT"]
    assert "an estimated 251 objects" in tracelift("heap", file).stdout


@pytest.mark.optimised
def test_a_gcdump_cut_at_ten_million_nodes_is_incomplete(tracelift, tmp_path):
    result = tracelift.json("heap", write_gcdump(tmp_path / "dump", cart(3), undefined=10**7))
    assert (result["objects"], result["complete"]) == (4, False)
    assert warning_codes(result) == ["NODE_LIMIT", "INCOMPLETE_SNAPSHOT"]


@pytest.mark.optimised
def test_a_gcdump_from_perfview_may_pass_ten_million_nodes(tracelift, tmp_path):
    file = write_gcdump(tmp_path / "dump", cart(3), undefined=10**7, time=638 * 10**15)
    result = tracelift.json("heap", file)
    assert (result["complete"], warning_codes(result)) == (True, [])


@pytest.mark.parametrize(
    "line", [" 41.0s: Truncating heap dump.", "[ERROR while processing roots: no access"]
)
def test_a_gcdump_that_perfview_gave_up_on_is_incomplete(tracelift, tmp_path, line):
    file = write_gcdump(tmp_path / "dump", cart(3), log=f"Dumping.\r\n{line}\r\n")
    result = tracelift.json("heap", file)
    assert (result["complete"], warning_codes(result)) == (False, ["INCOMPLETE_SNAPSHOT"])


def roots_of(tracelift, file, name):
    return [path["root"] for path in tracelift.json("refs", file, name)["paths"]]


def test_mono_gives_a_dependent_value_as_its_own_key(tracelift, tmp_path):
    heap = cart(1)
    note = heap.add("Shop.Note")
    heap.dependents, heap.handle = [(note, note)], 0
    file = write_walks(tmp_path / "walk", heap)
    assert roots_of(tracelift, file, "Shop.Note") == ["dependent handle"]


def test_a_32_bit_static_may_have_its_sign_extended(tracelift, tmp_path):
    heap = cart(1)
    heap.addresses = [0x9000_0000, 0x9000_0020]
    file = write_walks(tmp_path / "walk", heap, pointer_size=4)
    plain, extended = (struct.pack("<2Q", 0, high << 32 | 0x9000_0020) for high in (0, 2**32 - 1))
    assert file.read_bytes().count(plain) == 1
    file.write_bytes(file.read_bytes().replace(plain, extended))
    assert roots_of(tracelift, file, "Shop.Item") == ["static cart"]


def test_a_gcdump_that_cannot_be_used_says_why(tracelift, tmp_path):
    old = write_gcdump(tmp_path / "old", cart(3), version=8)
    assert "version 8" in tracelift("heap", old, status=3).stderr
    data = write_gcdump(old, cart(300)).read_bytes()
    assert "is cut off at byte 2,000" in tracelift("heap", "-", stdin=data[:2000], status=3).stderr
    tail = tracelift.json("heap", "-", stdin=data[:-40])
    assert (tail["objects"], warning_codes(tail)) == (301, ["CUT_OFF"])
    (tmp_path / "worse").write_bytes(data[:2000])
    beside = tracelift.json("heap", tmp_path)
    assert (beside["objects"], warning_codes(beside)) == (301, ["FILE_SKIPPED"])
    heap = cart(1)
    heap.objects[0][2].append(99)
    assert "is damaged" in tracelift("heap", write_gcdump(old, heap), status=3).stderr


@pytest.mark.parametrize("write", [write_walks, write_gcdump])
def test_random_damage_gives_a_result_or_an_error(tracelift, tmp_path, write):
    heap, chance = cart(20), random.Random(3)
    heap.dependents.append((0, heap.add("Shop.Note", root=STACK)))
    data = write(tmp_path / "heap", heap).read_bytes()
    for turn in range(60):
        damaged = bytearray(data)
        for _ in range(2):
            damaged[chance.randrange(60, len(data))] = chance.choice([0, 1, 127, 128, 255])
        command = [["heap", "-"], ["refs", "-", "."], ["leaks", "-"]][turn % 3]
        result = tracelift.json(*command, stdin=bytes(damaged), status=(0, 3))
        assert "error" in result or "warnings" in result


def test_a_trace_without_a_walk_says_how_to_take_one(tracelift, tmp_path):
    writer = TraceWriter()
    writer.sample(1, [0x1000])
    error = tracelift.json("heap", writer.save(tmp_path / "cpu"), status=3)["error"]
    assert error["code"] == "NO_DATA" and "tracelift snapshot" in error["message"]


def test_info_describes_a_walk_from_a_file_or_a_pipe(tracelift, tmp_path):
    file = write_walks(tmp_path / "walk", cart(10), cart(20), pointer_size=4)
    for info in (
        tracelift.json("info", file),
        tracelift.json("info", "-", stdin=file.read_bytes()),
    ):
        assert (info["format"], info["pointer_size"], info["complete"]) == ("nettrace", 4, True)
        assert (info["objects"], info["bytes"], object_counts(info)) == (21, 520, [11, 21])
