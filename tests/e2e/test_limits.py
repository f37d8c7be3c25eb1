"""Hostile inputs get a clear refusal, or the right answer, in 1 GB and ten seconds."""

import gzip
import io
import struct
import subprocess
import tarfile
import zipfile
import zlib

import pytest

from support import small_inputs
from support.gc_events import GcWriter
from support.heaps import Heap, write_gcdump, write_walks
from support.trace_writer import TraceWriter, varint

pytestmark = pytest.mark.optimised

MB = 1 << 20
# Processor time, so that a busy machine does not fail the test.
CONFINED = ("sh", "-c", 'ulimit -v 1048576 && ulimit -t 10 && exec "$0" "$@"')


@pytest.fixture
def answer(tracelift):
    return lambda *args, **options: tracelift.json(*args, wrapper=CONFINED, **options)


@pytest.fixture
def refusal(answer):
    def run(*args, **options):
        error = answer(*args, status=3, **options)["error"]
        return f"{error['code']}: {error['message']}"

    return run


@pytest.fixture
def file(tmp_path):
    return tmp_path / "capture"


def content(trace, path):
    """Without the end marker."""
    return trace.save(path).read_bytes()[:-1]


def zstd(data, *options):
    return subprocess.run(
        ["zstd", "-c", *options], input=data, capture_output=True, check=True
    ).stdout


def tar_header(name, size):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf(tarfile.GNU_FORMAT)


def as_zip(start, piece, times, name=b"trace.nettrace"):
    """A member whose size is left for later, as when it is written to a pipe."""
    packer = zlib.compressobj(9, wbits=-15)
    first, repeated = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, piece)
    )
    header = struct.pack("<4s5H3I2H", b"PK\3\4", 20, 8, 8, 0, 0, 0, 0, 0, len(name), 0) + name
    return header + first + repeated * times + packer.flush()


PACKINGS = {
    "zstd": lambda start, piece, times: zstd(start) + zstd(piece) * times,
    "gzip": lambda start, piece, times: gzip.compress(start) + gzip.compress(piece) * times,
    "zip": as_zip,
    "tar.zst": lambda start, piece, times: (
        zstd(tar_header("trace.nettrace", len(start) + len(piece) * times) + start)
        + zstd(piece) * times
    ),
    "zip in gzip": lambda *parts: gzip.compress(as_zip(*parts), 1),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_bomb_of_zeros_is_refused(refusal, file, packing):
    file.write_bytes(PACKINGS[packing](content(TraceWriter(), file), bytes(4 * MB), 2500))
    assert "LIMIT_EXCEEDED" in (said := refusal("top", file))
    assert "decompression bomb" in said


@pytest.mark.parametrize("packing", ["zstd", "tar.zst", "zip in gzip"])
def test_a_bomb_of_valid_blocks_is_refused(refusal, file, packing):
    trace = TraceWriter(compressed=True)
    for ms in (1, 2):
        trace.sample(ms, [0x1000])
    start = content(trace, file)
    trace.sample(3, [0x1000])
    blocks = content(trace, file)[len(start) :]
    file.write_bytes(PACKINGS[packing](start, blocks * (4 * MB // len(blocks) // 4 * 4), 2500))
    assert "decompression bomb" in refusal("top", file)


@pytest.mark.parametrize(
    "name", [b"unrelated.bin", b"symbols/Shop.pdb", b"manifest.json", b"folder/"]
)
def test_a_bomb_that_is_no_capture_is_refused(refusal, file, name):
    file.write_bytes(gzip.compress(as_zip(b"", bytes(4 * MB), 2500, name), 1))
    assert "decompression bomb" in refusal("top", file)


def test_a_bomb_on_a_pipe_is_refused(refusal, file):
    bomb = PACKINGS["zstd"](content(TraceWriter(), file), bytes(4 * MB), 2500)
    assert "decompression bomb" in refusal("info", "-", stdin=bomb)


def test_what_compresses_well_but_is_small_is_read(answer, file):
    trace = small_inputs.busy_trace(file).read_bytes()
    zeros = zstd(tar_header("zeros", 200 * MB)) + zstd(bytes(4 * MB)) * 50
    file.write_bytes(zeros + zstd(tar_header("trace", len(trace)) + trace + bytes(2048)))
    assert answer("info", file)["samples"] == 12


def test_a_million_tiny_members_are_refused(refusal, file):
    member = gzip.compress(b"x")
    file.write_bytes(
        zstd((tar_header("a.gz", len(member)) + member.ljust(512, b"\0")) * 1000) * 1000
    )
    assert "decompression bomb" in refusal("info", file)


def test_too_many_captures_are_refused(refusal, file):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        empty = TraceWriter(process_id=0x7777).save(file).read_bytes()
        for number in range(5001):
            members.writestr(str(number), empty.replace(b"\x77\x77", struct.pack("<H", number)))
    file.write_bytes(archive.getvalue())
    assert "5000 other captures" in refusal("info", file)


def test_a_compression_window_beyond_the_memory_is_no_damage(refusal, file):
    two_gigabytes = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3])
    file.write_bytes(two_gigabytes + (8 << 3).to_bytes(3, "little") + b"Nettrace")
    assert refusal("info", "-", stdin=file).startswith(
        "OUT_OF_MEMORY"
    )  # A pipe may be of any size.


def test_no_count_in_a_gcdump_is_believed(tracelift, file):
    heap = Heap()
    heap.add("Shop.Cart", static="cart")
    whole = write_gcdump(file, heap).read_bytes()
    refused = 0
    for at in range(len(whole) - 3):
        if not 0 < int.from_bytes(whole[at : at + 4], "little") < 64:
            continue
        file.write_bytes(whole[:at] + struct.pack("<i", 2**31 - 1) + whole[at + 4 :])
        result = tracelift.json("heap", file, wrapper=CONFINED, status=(0, 3))
        refused += "error" in result
        assert result.get("error", {}).get("code") != "OUT_OF_MEMORY", at
    assert refused >= 4


@pytest.mark.parametrize("event_id", [16, 17, 18, 19, 38])
def test_a_count_that_a_heap_event_cannot_hold_is_damage(refusal, file, event_id):
    trace = GcWriter()
    small_inputs.add_heap_walk(trace, 1, 2)
    trace.event(1, event_id, b"\1\0\0\0" * (event_id != 38) + b"\xff" * 20)
    assert "garbled" in refusal("heap", trace.save(file), "--strict")


def test_a_count_that_a_block_cannot_hold_is_damage(refusal, file):
    whole = small_inputs.busy_trace(file).read_bytes()
    file.write_bytes(
        whole.replace(struct.pack("<3I", 1, 1, 16), struct.pack("<3I", 1, 2**32 - 1, 16))
    )
    assert "is damaged" in refusal("top", file, "--strict")


def nested(depth):
    return "Shop.Box`1[" * depth + "System.Int32" + "]" * depth


@pytest.mark.parametrize("write", [write_walks, write_gcdump])
def test_a_heap_type_nested_too_deeply_is_refused(refusal, answer, file, write):
    usual, absurd = Heap(), Heap()
    usual.add(nested(500), static="box")
    absurd.add(nested(10_000), static="box")
    assert answer("heap", write(file, usual))["objects"] == 1
    assert "LIMIT_EXCEEDED" in (said := refusal("heap", write(file, absurd)))
    assert "nested" in said


def test_a_deeply_nested_name_in_a_trace_is_only_text(tracelift, answer, file):
    trace, name = GcWriter(), nested(10_000)
    trace.method(0, 0x1000, 0x100, name + ".Open")
    trace.sample(1, [0x1010])
    trace.tick(2, 100_000, name, stack=[0x1010])
    trace.save(file)
    assert answer("top", file)["functions"][0]["name"] == name + ".Open"
    assert answer("top", file, "-m", "alloc", "--by", "type")["types"][0]["name"] == name
    for words in (
        ["top"],
        ["tree"],
        ["report", "-o", "-"],
        ["convert", "-o", "-", "--format", "svg"],
    ):
        assert "Box" in tracelift(*words, file, wrapper=CONFINED, env={"COLUMNS": 80}).stdout


@pytest.mark.parametrize(
    ("pattern", "length", "names"),
    [("(a+)+$", 60, 1), ("(a+)+$", 17, 20_000), ("a.*a.*a.*[0-9]{9}", 20_000, 1)],
)
def test_a_runaway_pattern_is_refused(refusal, file, pattern, length, names):
    trace = TraceWriter(compressed=True)
    for number in range(1, names + 1):
        trace.method(0, 16 * number, 16, f"T.{'a' * length}!{number}")
    trace.sample(1, [16 * number + 1 for number in range(1, names + 1)])
    assert "backtracks too much" in refusal("top", trace.save(file), "--focus", pattern)


def test_code_and_modules_that_keep_replacing_each_other_are_told_apart(answer, file):
    trace, count = TraceWriter(compressed=True), 60_000
    for ms in range(count):
        trace.module(ms, f"Plugin{ms % 2}.dll")
        trace.method(ms, 0x1000, 0x100, f"Shop.Rule.Run{ms % 3}")
        trace.sample(ms + 0.5, [0x1010])
    functions = answer("top", trace.save(file))["functions"]
    assert [row["self_samples"] for row in functions] == [count // 6] * 6


def many_methods(path, size_of, count=60_000):
    trace = TraceWriter(compressed=True)
    for number in range(count):
        trace.method(
            0,
            0x1000 + 16 * number,
            size_of(number),
            "Shop.Rule.Run" if number else "Shop.Rule.First",
        )
    for first in range(0, count, 100):
        trace.sample(1 + first, [0x1001 + 16 * number for number in range(first, first + 100)])
    return trace.save(path)


def test_one_huge_method_does_not_slow_the_others(answer, file):
    result = answer("top", many_methods(file, lambda number: 16 if number else 2**31))
    assert result["functions"][0]["self_samples"] == 599


def test_endlessly_overlapping_code_is_refused(refusal, file):
    assert "methods at one address" in refusal("top", many_methods(file, lambda _: 2**31))


def test_damage_everywhere_is_read_past(answer, file):
    trace = TraceWriter(compressed=True)
    for ms in range(1, 400):
        trace.sample(ms, [0x1000 + ms] * 100)
    start = content(trace, file)
    trace.sample(400, [])
    block = content(trace, file)[len(start) :]
    file.write_bytes(start + (b"junk" + block) * 200_000 + b"\1")
    assert answer("top", file, "-m", "wall")["warnings"][0]["code"] == "DAMAGED_BLOCKS"


def test_stack_ids_that_keep_leaping_cost_nothing(answer, file):
    trace = TraceWriter(compressed=True)
    for number in range(50_000):
        trace._block("StackBlock", trace.pack("3IP", number * 2**20 % 2**32, 1, 8, 0x1000))
    trace.sequence_point(0)
    trace.sample(1, [0x1000])
    assert answer("info", trace.save(file))["samples"] == 1


def test_collections_in_reverse_order_are_refused(refusal, file):
    trace, count = GcWriter(compressed=True), 1_000_000
    small_inputs.add_heap_walk(trace, 1, 2)
    # The first event type is the collection's start. Each further record is a microsecond earlier.
    first = b"\x8f" + b"".join(map(varint, (1, 0, 2, 0, 2, 0, 2 * 10**12, 0)))
    trace._block(
        "EventBlock",
        trace.pack("2H2Q", 20, 1, 0, 0) + first + (b"\0" + varint(2**64 - 1000)) * count,
    )
    assert "an order that no runtime writes" in refusal("heap", trace.save(file))


def field(number, value):
    """Of a protocol buffer: a number, or bytes."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


@pytest.mark.parametrize(
    ("inlined", "name"), [(60_000, b"main"), (1, b"x" * MB)], ids=["stack", "name"]
)
def test_a_pprof_that_repeats_a_huge_entry_is_refused(refusal, file, inlined, name):
    sample_type = field(1, field(1, 1) + field(2, 2))
    strings = b"".join(field(6, text) for text in (b"", b"cpu", b"nanoseconds", name, b"thread"))
    function = field(5, field(1, 1) + field(2, 3))
    location = field(4, field(1, 1) + field(4, field(1, 1)) * inlined)
    sample = field(2, field(1, 1) + field(2, 1) + field(3, field(1, 4) + field(2, 3)))
    file.write_bytes(sample_type + sample * 200_000 + location + function + strings)
    assert "repeats huge names or stacks" in refusal("top", file)


def test_thousands_of_leaks_at_once(answer, file):
    heaps, count = [Heap(), Heap()], 20_000
    for each, heap in enumerate(heaps, 1):
        for number in range(count):
            held = heap.many(each, f"Shop.Item{number}", 2000)
            heap.add("Shop.Box", 24, held, static=f"box{number}")
    suspects = answer("leaks", write_walks(file, *heaps), "-n", 0)["suspects"]
    assert [suspect["bytes_delta"] for suspect in suspects] == [2000] * count


def test_a_zstd_window_is_no_larger_than_the_file_can_use(answer, file):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Work")
    file.write_bytes(zstd(trace.save(file).read_bytes(), "--long=31"))
    assert file.read_bytes()[5] >> 3 == 31 - 10  # It declares 2 GB.
    assert answer("info", file)["complete"] is True


def test_a_zstd_frame_that_declares_more_than_the_file_can_hold(refusal, file):
    file.write_bytes(b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", 2000 * MB) + bytes(20))
    assert refusal("info", file).startswith("LIMIT_EXCEEDED")
