"""`leaks` gives no false all-clear, and says what it could not check."""

import pytest

from support.heaps import Heap, warning_codes, write_gcdump, write_walks

KB, MB = 1024, 1024 * 1024
GATE = ("--fail-on", "low")


def holding(name, size):
    heap = Heap()
    heap.add("Shop.Cache", 24, [heap.add(name, size)], static="cache")
    return heap


def error_code(tracelift, *args):
    return tracelift.json("leaks", *args, status=3)["error"]["code"]


def test_a_gate_without_two_whole_snapshots_fails(tracelift, tmp_path):
    whole = write_walks(tmp_path / "whole", holding("Shop.Blob", MB))
    torn = write_walks(tmp_path / "torn", holding("Shop.Blob", 2 * MB), start=100, lose=(19, 0))
    for files in ([whole], [torn], [whole, torn], [whole, whole]):
        assert error_code(tracelift, *files, *GATE) == "NO_DATA"
        tracelift("leaks", *files)


def test_a_gate_that_needs_more_snapshots_to_trip_says_so(tracelift, tmp_path):
    for count, warnings in ((3, ["TOO_FEW_SNAPSHOTS"]), (4, [])):
        file = write_walks(tmp_path / "walks", *[holding("Shop.Blob", MB)] * count)
        assert warning_codes(tracelift.json("leaks", file, "--fail-on", "high")) == warnings


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_one_heap_with_and_without_names_has_no_leak(tracelift, captures, tmp_path, order):
    for place, number in enumerate(order):
        source = captures / f"gcdump-unknown-types/heap-{number}.gcdump"
        (tmp_path / f"{place}.gcdump").write_bytes(source.read_bytes())
    result = tracelift.json("leaks", tmp_path, *GATE)
    assert result["summary"].startswith("No leak")
    assert (result["suspects"], warning_codes(result)) == ([], ["UNNAMED_TYPES"])


@pytest.mark.parametrize(
    "names",
    [("Shop.Blob", "UNKNOWN 0x7f10"), ("Type(0x7f10)", "Type(0x7f10)"), ("", "")],
)
def test_growth_of_unnamed_types_is_neither_a_suspect_nor_an_all_clear(tracelift, tmp_path, names):
    for number, name in enumerate(names, 1):
        write_gcdump(tmp_path / f"{number}.gcdump", holding(name, number * MB))
    result = tracelift.json("leaks", tmp_path)
    assert result["suspects"] == []
    assert result["summary"].startswith("Types without a name grew by 1.0 MB")
    assert error_code(tracelift, tmp_path, *GATE) == "NO_DATA"


def test_a_type_that_gets_its_name_late_is_blamed_only_for_its_gain(tracelift, tmp_path):
    write_gcdump(tmp_path / "1.gcdump", holding("UNKNOWN 0x7f10", 5 * MB))
    write_gcdump(tmp_path / "2.gcdump", holding("Shop.Blob", 6 * MB))
    [suspect] = tracelift.json("leaks", tmp_path)["suspects"]
    assert (suspect["type"], suspect["bytes_per_snapshot"]) == ("Shop.Blob", MB)


def test_nameless_types_stay_apart(tracelift, captures):
    result = tracelift.json("heap", captures / "native-aot/heap.gcdump", "-n", 0)
    assert sum(row["count"] for row in result["types"]) == 17755
    assert len(result["types"]) > 100 and warning_codes(result) == ["UNNAMED_TYPES"]


def test_growth_below_the_threshold_is_not_called_no_growth(tracelift, tmp_path):
    file = write_walks(tmp_path / "walks", *(holding("Shop.Blob", n * 4 * MB) for n in (1, 2)))
    summary = tracelift.json("leaks", file, "--min-growth", "10M")["summary"]
    assert "--min-growth (10.0 MB)" in summary and summary.endswith("was 4.0 MB")


def test_perfviews_local_time_is_not_compared_with_utc(tracelift, tmp_path):
    hour, year_2023 = 36 * 10**9, 638_100_000_000_000_000  # In ticks of 100 ns.
    walk = write_walks(tmp_path / "z.nettrace", holding("Shop.Blob", MB))
    dumps = [
        write_gcdump(
            tmp_path / f"{n}.gcdump", holding("Shop.Blob", n * MB), time=year_2023 + n * hour
        )
        for n in (2, 3)
    ]

    def sizes_and_times(*files):
        return [
            (row["bytes"] // MB, row["time_ms"])
            for row in tracelift.json("leaks", *files)["snapshots"]
        ]

    assert sizes_and_times(dumps[1], dumps[0]) == [(2, 0), (3, 3_600_000)]
    assert sizes_and_times(walk, dumps[0]) == [(1, 0), (2, None)]
    assert sizes_and_times(dumps[1], walk, dumps[0]) == [(3, 0), (1, None), (2, -3_600_000)]


def test_each_of_many_growing_roots_is_a_group(tracelift, tmp_path):
    def after(rounds):
        heap = Heap()
        for n in range(3000):
            heap.add(f"Shop.Part{n}", rounds * (KB + n), static=f"part{n}")
        return heap

    result = tracelift.json("leaks", write_walks(tmp_path / "walks", after(1), after(2)))
    assert [(group["root"], group["bytes_per_snapshot"]) for group in result["groups"]] == [
        (f"static part{n}", KB + n) for n in reversed(range(3000))
    ]


@pytest.mark.optimised
def test_a_further_snapshot_takes_little_memory(tracelift, tmp_path):
    heap = Heap()
    for n in range(100):
        parts = [heap.add(f"Shop.Part{part}") for part in range(200)]
        heap.add(f"Shop.Service{n}", 24, parts, static=f"service{n}")
    file = write_gcdump(tmp_path / "heap.gcdump", heap)

    def peak(snapshots):
        timed = ("/usr/bin/time", "-f", "%M", "-o", tmp_path / "peak")
        tracelift("leaks", *[file] * snapshots, wrapper=timed)
        return int((tmp_path / "peak").read_text()) * KB

    # Each has 20,000 paths, which take over a megabyte as plain records.
    assert (peak(42) - peak(2)) / 40 < 200 * KB
