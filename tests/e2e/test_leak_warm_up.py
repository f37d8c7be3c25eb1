"""`leaks` keeps a heap that is warming up at low, and lets no leak hide behind the warm-up."""

import pytest

from support.gc_events import GcWriter
from support.heaps import STACK, Heap, warning_codes, write_gcdump, write_walks
from support.profiles import Script

KB = 1024
STRING, SIGNATURE = "System.String", "System.Signature"
GATE = ("--fail-on", "medium")


def confidences(result):
    return {suspect["type"]: suspect["confidence"] for suspect in result["suspects"]}


def write_dumps(folder, *heaps):
    # In these, unlike in a constructed walk, the System types are the framework's.
    for number, heap in enumerate(heaps):
        write_gcdump(folder / f"{number}.gcdump", heap)
    return folder


def add_librarys(heap, name, children):
    number = heap.add(name, 24, children)
    heap.dependents.append((number, number))


def warming_up(turn):
    """A heap in which a library's cache gains 20 KB of strings in each step."""
    heap = Heap()
    add_librarys(heap, "System.NameCache", heap.many(1 + 20 * turn, STRING, KB))
    return heap


def under_own_type(heap, strings, turn):
    # The shortest path is another in each snapshot, as in a service.
    profile = heap.add("Shop.Profile", 24, strings)
    add_librarys(heap, f"System.Net.Socket{turn}", [profile])


def under_static(heap, strings, _turn):
    heap.add("System.Collections.ArrayList", 24, strings, static="names")


def under_stack(heap, strings, _turn):
    heap.add("System.Collections.ArrayList", 24, strings, root=STACK)


@pytest.mark.parametrize("keep", [under_own_type, under_static, under_stack])
@pytest.mark.parametrize(
    ("kilobytes", "confidence"),
    [
        ([1, 60, 60], "low"),
        ([1, 40, 60, 60], "low"),
        ([1, 1, 9], "low"),
        ([1, 60, 61], "medium"),
        ([1, 2, 3, 4], "high"),
    ],
)
def test_only_the_users_share_keeps_a_streak_going(
    tracelift, tmp_path, keep, kilobytes, confidence
):
    heaps = [warming_up(turn) for turn in range(len(kilobytes))]
    for turn, heap in enumerate(heaps):
        keep(heap, heap.many(kilobytes[turn], STRING, KB), turn)
    file = write_dumps(tmp_path, *heaps)
    result = tracelift.json("leaks", file, *GATE, status=int(confidence != "low"))
    assert confidences(result) == {STRING: confidence}


@pytest.mark.parametrize(("each_grows", "confidence"), [(False, "low"), (True, "high")])
def test_many_statics_count_together_if_each_keeps_growing(
    tracelift, tmp_path, each_grows, confidence
):
    def snapshot(turn):
        heap = Heap()
        for n in range(8 if each_grows else 8 * (turn + 1)):
            strings = heap.many(turn + 1 if each_grows else 1, STRING, 256)
            heap.add("System.Collections.ArrayList", 24, strings, static=f"names{n}")
        return heap

    result = tracelift.json("leaks", write_dumps(tmp_path, *map(snapshot, range(4))))
    assert confidences(result) == {STRING: confidence}


def test_a_loss_elsewhere_does_not_excuse_a_statics_growth(tracelift, tmp_path):
    heaps = [warming_up(turn) for turn in range(3)]
    for turn, heap in enumerate(heaps):
        under_static(heap, heap.many(1 + 2 * turn, STRING, KB), turn)
        under_own_type(heap, heap.many(20 - 5 * turn, STRING, KB), turn)
    result = tracelift.json("leaks", write_dumps(tmp_path, *heaps), *GATE, status=1)
    assert confidences(result) == {STRING: "medium"}


@pytest.mark.parametrize(
    ("between", "confidence"),
    [("System.RuntimeType+RuntimeTypeCache", "low"), ("System.Collections.ArrayList", "medium")],
)
def test_reflections_cache_is_not_its_holders(tracelift, tmp_path, between, confidence):
    def snapshot(turn):
        heap = Heap()
        cache = heap.add(between, 24, heap.many(1 + 4 * turn, SIGNATURE, KB))
        heap.add("System.Reflection.RuntimeMethodInfo", 24, [cache], static="method")
        return heap

    result = tracelift.json("leaks", write_dumps(tmp_path, *map(snapshot, range(3))))
    assert confidences(result) == {SIGNATURE: confidence}


def test_a_leak_trips_the_gate_although_its_types_take_turns(tracelift, tmp_path):
    def snapshot(strings, arrays):
        heap = Heap()
        kept = heap.many(strings, STRING, KB) + heap.many(arrays, "System.Byte[]", KB)
        heap.add("System.Collections.ArrayList", 24, kept, static="log")
        return heap

    folder = write_dumps(tmp_path, snapshot(2, 2), snapshot(150, 2), snapshot(150, 150))
    result = tracelift.json("leaks", folder, *GATE, status=1)
    assert [leak["confidence"] for leak in result["leaks"]] == ["medium"]
    assert confidences(result) == {"System.Byte[]": "low"}


def test_allocation_sites_are_named_for_people_and_raise_no_profiles_warning(tracelift, tmp_path):
    trace = Script(process_id=100, started=1)
    endpoint = "Microsoft.AspNetCore.Routing.EndpointMiddleware.Invoke dynamicClass.lambda_method7"
    for ms, stack in enumerate([endpoint, "dynamicClass.Regex1_Scan"], 1):
        GcWriter.tick(trace, ms, 100 * KB, "Shop.Blob", 24, stack=trace.addresses(stack))
    trace.save(tmp_path / "trace.nettrace")
    heaps = [Heap(), Heap()]
    for turn, heap in enumerate(heaps, 1):
        heap.add("Shop.Cache", 24, [heap.add("Shop.Blob", turn * 500 * KB)], static="cache")
    write_walks(tmp_path / "walks", *heaps, start=10)
    assert "INLINED_HANDLERS" in warning_codes(tracelift.json("top", tmp_path, "-m", "alloc"))
    result = tracelift.json("leaks", tmp_path)
    assert "INLINED_HANDLERS" not in warning_codes(result)
    frames = [site["stack"][0] for site in result["suspects"][0]["allocated_at"]]
    [regex] = [frame for frame in frames if frame["display"] == "compiled regular expressions"]
    assert regex["function"] != regex["display"]
    assert regex["display"] in tracelift("leaks", tmp_path, "--by", "type").stdout
