"""`leaks`: the rules on made-up timelines, and real leaks."""

import json
from itertools import accumulate

import pytest

from support.gc_events import GcWriter
from support.heaps import STACK, Heap, add_walk, by_name, warning_codes, write_gcdump, write_walks
from support.profiles import Script
from support.trace_writer import TraceWriter

KB, MB = 1024, 1024 * 1024


def suspects(result):
    return {suspect["type"]: suspect for suspect in result["suspects"]}


def one_object(name, size):
    heap = Heap()
    heap.add("Shop.Cache", 24, [heap.add(name, size)], static="cache")
    return heap


def stepping(tmp_path, steps, name="Shop.Blob"):
    sizes = accumulate(steps, initial=20 * MB)
    return write_walks(tmp_path / "walks", *(one_object(name, size) for size in sizes))


@pytest.mark.parametrize(
    ("steps", "confidence"),
    [
        ([KB], "low"),
        ([KB - 1], None),
        ([KB, KB], "medium"),
        ([10 * MB], "low"),
        ([10 * MB + 1], "medium"),
        ([KB, KB, KB], "high"),
        ([KB, KB, KB, 0], None),
        ([KB, KB, KB - 1, KB], "low"),
        ([11 * MB, -KB, KB], "low"),
        ([KB, -KB, KB, KB], "medium"),
    ],
)
def test_confidence_follows_the_streak(tracelift, tmp_path, steps, confidence):
    found = tracelift.json("leaks", stepping(tmp_path, steps))["suspects"]
    expected = [(confidence, sum(steps))] if confidence else []
    assert [(suspect["confidence"], suspect["bytes_delta"]) for suspect in found] == expected


@pytest.mark.parametrize(
    ("steps", "listed"),
    [([KB, 0, 2 * KB, 0], True), ([0, KB, 0], False), ([KB, -KB, KB, 0], False)],
)
def test_an_array_that_grows_in_steps_stays_listed(tracelift, tmp_path, steps, listed):
    found = tracelift.json("leaks", stepping(tmp_path, steps, "Shop.Entry[]"))["suspects"]
    assert [(suspect["confidence"], suspect["badge"]) for suspect in found] == [
        ("low", None)
    ] * listed


def test_the_path_that_grew_is_blamed(tracelift, tmp_path):
    def snapshot(turn):
        heap = Heap()
        heap.add("Archive", 24, heap.many(900, "Item", 100), static="archive")
        # These only move from one root to another.
        heap.add("Queue", 24, heap.many(300, "Item", 100), static="ab"[turn == 3])
        heap.add("Recent", 24, heap.many(20 * turn, "Item", 100), root=STACK)
        return heap

    [suspect] = tracelift.json("leaks", write_walks(tmp_path / "walks", *map(snapshot, range(4))))[
        "suspects"
    ]
    assert (suspect["root"], suspect["path"]) == ("stack", ["Recent", "Item"])
    assert (suspect["count_delta"], suspect["bytes_per_snapshot"]) == (60, 2000)
    assert suspect["counts"] == [1200, 1220, 1240, 1260]


def test_the_tracers_own_step_is_no_leak(tracelift, captures):
    folder = captures / "fs-ledger/fixed"
    result = tracelift.json("leaks", folder / "heap-1.nettrace", folder / "heap-2.nettrace")
    assert result["snapshots"][1]["objects"] - result["snapshots"][0]["objects"] == 2893
    assert result["suspects"] == []
    leaking = [folder.parent / f"heap-{number}.nettrace" for number in (1, 2)]
    found = suspects(tracelift.json("leaks", *leaking))
    assert {suspect["root"] for suspect in found.values()} == {"static sessions"}
    assert found["System.Byte[]"]["badge"].startswith("○ LOW +523.")  # 1,000 of 536 bytes


def test_a_badge_reflects_the_latest_step(tracelift, tmp_path):
    def snapshot(count):
        heap = Heap()
        heap.add("Shop.Cache", 24, heap.many(count, "Shop.Item", 72), static="cache")
        return heap

    def badges(*counts):
        file = write_walks(tmp_path / "walks", *map(snapshot, counts))
        return [suspect["badge"] for suspect in tracelift.json("leaks", file)["suspects"]]

    assert badges(1, 1001) == ["○ LOW +70.3 KB leak (1000 objects)"]
    assert badges(1, 1001, 1101) == ["● MEDIUM +7.0 KB leak (100 objects)"]
    assert badges(1, 101, 201, 221) == ["⚠ HIGH +1.4 KB leak (20 objects)"]
    assert badges(1, 101, 201, 201) == []


def test_a_heap_that_has_levelled_off_has_no_suspect_above_low(tracelift, captures):
    result = tracelift("leaks", captures / "fs-ledger/fixed", "--fail-on", "medium")
    assert result.stdout.startswith("No leak")


def test_an_incomplete_snapshot_is_never_ranked(tracelift, tmp_path):
    for turn, size in enumerate((10 * KB, 20 * KB, 90 * KB, 30 * KB, 99 * KB)):
        lose = (19, 0) if size > 50 * KB else None
        write_walks(tmp_path / f"{turn}", one_object("Blob", size), start=100 * turn, lose=lose)
    result = tracelift.json("leaks", tmp_path)
    assert [snapshot["complete"] for snapshot in result["snapshots"]] == [
        True,
        True,
        False,
        True,
        False,
    ]
    assert [(s["confidence"], s["bytes_delta"]) for s in result["suspects"]] == [
        ("medium", 20 * KB)
    ]
    assert warning_codes(result) == ["INCOMPLETE_SNAPSHOT"] * 2
    assert tracelift.json("heap", tmp_path)["snapshot_number"] == 4


@pytest.mark.parametrize(
    ("program", "root"), [("fs-ledger", "static sessions"), ("cs-mix", "static Changed")]
)
def test_the_real_leaks_are_found_with_their_roots(tracelift, captures, program, root):
    folder = captures / program
    truth = json.loads((folder / "truth.json").read_text())["by_construction"]["heap"]
    result = tracelift.json("leaks", folder)
    found = suspects(result)
    for name, facts in {**truth["leaking"], **truth["unanchored"]}.items():
        assert (found[name]["confidence"], found[name]["root"]) == ("high", root)
        counts = found[name]["counts"]
        if "counts" in facts:
            assert counts == facts["counts"], name
        else:
            # The runtime has a byte array or two of its own, and sixty more in the second walk.
            leaked = [facts["growth_per_walk"] * walk for walk in (1, 2, 3, 4)]
            assert counts == pytest.approx([leaked[0], leaked[1] + 60, *leaked[2:]], abs=2), name
    high = {name for name, suspect in found.items() if suspect["confidence"] != "low"}
    assert high == {*truth["leaking"], *truth["unanchored"]}
    assert found["System.Byte[]"]["owner"] in ("FsLedger.Session", "CsMix.Canvas")
    assert [group["root"] for group in result["groups"]] == [root]


def test_the_report_by_type_has_a_sentence_for_each_root(tracelift, tmp_path):
    def snapshot(turn):
        heap = Heap()
        sessions = [
            heap.add("Shop.Session", KB, [heap.add("System.Byte[]", MB)]) for _ in range(4 * turn)
        ]
        name = "System.Collections.Generic.Dictionary`2[System.Int32,Shop.Session]"
        heap.add(name, 24, sessions, static="sessions@6")
        heap.add("Shop.Log", 24, heap.many(turn, "Shop.Line", 2 * KB), static="log")
        return heap

    file = write_walks(tmp_path / "walks", *map(snapshot, range(3)))
    text = tracelift("leaks", file, "--by", "type").stdout
    lead = "static sessions (Dictionary<Int32, Session>) grew by 4.0 MB per snapshot"
    assert lead + " and holds 2 growing types\n" in text
    assert "static log (Log) grew by 2.0 KB per snapshot and holds 1 growing type\n" in text
    assert "System.Byte[] in Session" in text
    assert "| ● MEDIUM +2.0 KB leak (1 object) |" in tracelift(
        "leaks", file, "--format", "markdown", "--by", "type"
    ).stdout.replace("\\", "")
    assert len(tracelift("leaks", file, "--format", "csv").stdout.splitlines()) == 4
    assert "2 more" in tracelift("leaks", file, "-n", 1, "--by", "type").stdout
    assert set(suspects(tracelift.json("leaks", file, "--min-growth", "1M"))) == {"System.Byte[]"}


@pytest.mark.parametrize(("gate", "status"), [("low", 1), ("medium", 1), ("high", 0), ("huge", 2)])
def test_fail_on_sets_the_exit_status(tracelift, tmp_path, gate, status):
    tracelift("leaks", stepping(tmp_path, [KB, KB]), "--fail-on", gate, status=status)


def test_one_snapshot_gives_its_accumulation_points(tracelift, captures):
    file = captures / "cs-mix/heap-4.nettrace"
    result = tracelift.json("leaks", file)
    point = result["accumulation_points"][0]
    assert (point["root"], point["path"]) == (
        "static Changed",
        ["System.EventHandler", "System.Object[]"],
    )
    assert point["retained_objects"] == 4 * 2000 + 1
    assert result["suspects"] == [] and "TOO_FEW_SNAPSHOTS" in warning_codes(result)
    assert tracelift("leaks", file).stdout.startswith("Growth needs two")


def test_a_type_is_the_same_in_a_walk_and_in_dotnet_gcdumps_spelling(tracelift, tmp_path):
    before = write_walks(tmp_path / "a", one_object("Shop.Box`1[Shop.Stage+Paid]", 50 * KB))
    after = write_gcdump(tmp_path / "b", one_object("Shop.Box<Shop.Stage+Paid>", 52 * KB))
    [suspect] = tracelift.json("leaks", before, after)["suspects"]
    assert (suspect["bytes_delta"], suspect["root"]) == (2 * KB, "static cache")


def test_a_live_program_is_blamed_alike_from_walks_and_from_dotnet_gcdump(
    tracelift, dotnet, peer, tmp_path
):
    walks, dumps = tmp_path / "walks", tmp_path / "dumps"
    dumps.mkdir()
    with dotnet.build("holders").start() as target:
        for turn in range(3):
            target.ask("grow")
            tracelift("snapshot", "-p", target.pid, "-o", walks)
            peer.gcdump("collect", "-p", target.pid, "-o", dumps / f"{turn}.gcdump")

    ours, theirs = (
        suspects(tracelift.json("leaks", walks)),
        suspects(tracelift.json("leaks", dumps)),
    )
    for found in (ours, theirs):
        item = found["Holders.Item"]
        assert (item["root"], item["confidence"], item["counts"]) == (
            "static Recent",
            "medium",
            [20100, 20200, 20300],
        )
        assert found["Holders.Key"]["root"] == "static Keys"
    attachment = ours["Holders.Attachment"]
    assert (attachment["root"], attachment["path"][-2]) == ("static Keys", "Holders.Key")
    assert theirs["Holders.Attachment"]["root"] == "dependent handle"

    assert [path["root"] for path in tracelift.json("refs", walks, "Watched")["paths"]] == [
        "static Strong"
    ]
    [chain] = tracelift.json("refs", walks, "Link")["paths"]
    assert (chain["root"], chain["chain"], chain["objects"]) == (
        "static Chain",
        ["Holders.Link"],
        5000,
    )
    assert (
        by_name(tracelift.json("heap", walks)["types"])["Holders.Link"]["retained_bytes"]
        == 5000 * 24
    )


def test_the_tracers_step_is_no_leak_in_dotnet_gcdumps_files(tracelift, dotnet, peer, tmp_path):
    with dotnet.build("holders").start() as target:
        for turn in range(2):
            peer.gcdump("collect", "-p", target.pid, "-o", tmp_path / f"{turn}.gcdump")
    result = tracelift.json("leaks", tmp_path / "0.gcdump", tmp_path / "1.gcdump")
    assert result["snapshots"][1]["objects"] - result["snapshots"][0]["objects"] > 2000
    assert result["suspects"] == []


def test_a_second_leak_of_the_same_type_is_named(tracelift, tmp_path):
    rates = {"d": 25, "tiny": 2, "b": 40, "a": 50, "flat": 0, "c": 30}

    def after(rounds):
        heap = Heap()
        for field, rate in rates.items():
            heap.add(
                "Shop.Log", 24, heap.many(1 + rate * rounds, "System.String", KB), static=field
            )
        return heap

    walks = write_walks(tmp_path / "walks", *map(after, range(3)))
    (found,) = tracelift.json("leaks", walks)["suspects"]
    assert (found["root"], found["bytes_per_snapshot"]) == ("static a", sum(rates.values()) * KB)
    path = ["Shop.Log", "System.String"]
    assert found["also_grew"] == [
        {"root": f"static {field}", "path": path, "bytes_per_snapshot": rates[field] * KB}
        for field in "bcd"
    ]
    for form in ("text", "markdown"):
        shown = tracelift("leaks", walks, "--format", form, "--by", "type").stdout
        assert "partly (+40.0 KB per snapshot) under static b" in shown


def test_the_root_that_grew_most_leads(tracelift, tmp_path):
    def after(rounds):
        heap = Heap()
        heap.add("Shop.Log", 24, [heap.add("Shop.Text", rounds * 30 * KB)], static="log")
        parts = [heap.add(f"Shop.Part{n}", rounds * 20 * KB) for n in range(3)]
        heap.add("Shop.Cart", 24, parts, static="cart")
        return heap

    result = tracelift.json("leaks", write_walks(tmp_path / "walks", after(1), after(2)))
    assert result["groups"][0]["summary"].startswith("static cart (Cart) grew by 60.0 KB")
    for suspect in result["suspects"]:
        assert result["groups"][suspect["group"]]["root"] == suspect["root"]


def test_a_singleton_under_a_frameworks_root_is_named(tracelift, tmp_path):
    def after(rounds):
        heap = Heap()
        orders = heap.add(
            "System.Collections.ArrayList", 24, heap.many(rounds * 9, "Shop.Order", KB)
        )
        cache = heap.add("Shop.OrderCache", 24, [orders])
        services = heap.add("System.ServiceProvider", 24, [cache])
        heap.add("System.Threading.TimerQueue", 24, [services], static="Instances")
        return heap

    result = tracelift.json(
        "leaks", *(write_gcdump(tmp_path / f"{n}.gcdump", after(n)) for n in (1, 2))
    )
    assert result["groups"][0]["summary"] == (
        "static Instances (TimerQueue) grew by 9.0 KB per snapshot and holds 1 growing type,"
        " chiefly inside OrderCache"
    )


YOUNG, FULL, INDUCED = (0, 0), (2, 0), (2, 1)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("walks", "kept"),
    [
        ({0: YOUNG, 10: INDUCED, 20: YOUNG}, [2]),
        ({0: FULL, 10: INDUCED, 20: FULL}, [2]),
        ({0: INDUCED, 2000: YOUNG, 4000: FULL, 4010: FULL}, [1, 3, 4]),
        ({0: INDUCED, 10: INDUCED}, [1, 2]),
        ({0: YOUNG, 10: YOUNG}, [1, 2]),
    ],
)
def test_the_programs_own_collections_add_no_snapshots(tracelift, tmp_path, walks, kept, piped):
    writer = TraceWriter()
    for size, (ms, collection) in enumerate(walks.items(), 1):
        add_walk(writer, ms, one_object("Shop.Blob", size * MB), collection=collection)
    file = writer.save(tmp_path / "walks")
    name, stdin = ("-", file) if piped else (file, None)
    snapshots = tracelift.json("leaks", name, stdin=stdin)["snapshots"]
    assert [snapshot["bytes"] // MB for snapshot in snapshots] == kept
    assert tracelift.json("heap", name, stdin=stdin)["bytes"] // MB == kept[-1]


def test_a_snapshot_given_twice_is_a_warning(tracelift, tmp_path):
    first, second = (
        write_walks(tmp_path / f"heap-{n}", one_object("Shop.Blob", n * MB), start=100 * n)
        for n in (1, 2)
    )
    assert "DUPLICATE_CAPTURE" not in warning_codes(tracelift.json("leaks", first, second))
    assert "DUPLICATE_CAPTURE" in warning_codes(tracelift.json("leaks", first, second, second))


@pytest.mark.parametrize("order", [1, -1])
def test_objects_that_changed_their_path_are_not_a_roots_growth(tracelift, tmp_path, order):
    def snapshot(sessions, shortcut):
        heap = Heap()
        catalog = heap.add("Shop.Catalog", 24, heap.many(100, "System.Byte[]", MB))
        held = catalog
        for layer in "ABC":
            held = heap.add(f"Shop.Layer{layer}", 24, [held])
        heap.add("Shop.Services", 24, [held], static="services")
        kept = [heap.add("Shop.Session", KB, [heap.add("System.Byte[]", 9 * KB)]) for _ in sessions]
        heap.add("Shop.Sessions", 24, [catalog] * shortcut + kept, static="sessions")
        return heap

    before, after = [False, True][::order]
    file = write_walks(tmp_path / "walks", snapshot(range(1), before), snapshot(range(3), after))
    result = tracelift.json("leaks", file)
    [group] = result["groups"]
    assert (group["root"], group["bytes_per_snapshot"]) == ("static sessions", 20 * KB)
    arrays = suspects(result)["System.Byte[]"]
    assert (arrays["owner"], arrays["also_grew"]) == ("Shop.Session", [])


def test_stacks_that_differ_only_far_from_the_allocation_are_one_site(tracelift, tmp_path):
    trace = Script(process_id=100, started=1)
    for ms, stack in enumerate(["One A B C New", "Two A B C New", "One Other"], 1):
        GcWriter.tick(trace, ms, 100 * KB, "Shop.Blob", 24, stack=trace.addresses(stack))
    trace.save(tmp_path / "trace.nettrace")
    write_walks(tmp_path / "walks", *(one_object("Shop.Blob", n * MB) for n in (1, 2)), start=10)
    sites = suspects(tracelift.json("leaks", tmp_path))["Shop.Blob"]["allocated_at"]
    assert [(site["stack"][0]["function"], site["bytes"]) for site in sites] == [
        ("App.T.New", 200 * KB),
        ("App.T.Other", 100 * KB),
    ]
