"""How inputs are found, paired and read, whichever command asks."""

import json
import os
import shutil
import subprocess
import threading

import pytest

from support.heaps import Heap, write_gcdump, write_walks
from support.opens import OpenCounter
from support.profiles import Script, column
from support.recording import error, manifest, warning_codes
from support.storefront import STOREFRONT, check_leak, unpack

WALKS = [f"heap-00{number}.nettrace.zst" for number in (1, 2, 3, 4)]
COMMANDS = [
    ["info"],
    ["top"],
    ["tree"],
    ["lines"],
    ["gc"],
    ["heap"],
    ["heap", "--snapshot", 2],
    ["leaks"],
    ["refs", "INPUT", "CustomerSession"],
    ["events", "--count"],
    ["report", "-o", "-"],
    ["convert", "--format", "folded", "-o", "-"],
    ["convert", "--heap", "--format", "folded", "-o", "-"],
]


@pytest.fixture
def recording(tmp_path):
    return unpack(STOREFRONT, tmp_path / "unpacked")


def with_input(command, path):
    return [path if word == "INPUT" else word for word in command] + [path] * (
        "INPUT" not in command
    )


def sessions(count):
    heap = Heap()
    heap.add("Shop.Registry", 24, heap.many(count, "Shop.Session", 1000), static="registry")
    return heap


def write_manifest(folder, walks, pid=100):
    process = {"pid": pid, "inner_pid": 100, "start_ticks": 5}
    captures = [{"file": name, "kind": "heap", "complete": True} for name in walks]
    content = {"format": "tracelift-recording", "format_version": 1, "process": process}
    (folder / "manifest.json").write_text(json.dumps({**content, "captures": captures}))


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: " ".join(map(str, command)))
def test_each_input_is_opened_once(tracelift, recording, tmp_path, command):
    packed = shutil.copy(STOREFRONT, tmp_path / "packed.tar.zst")
    for folder, path in ((recording, recording), (tmp_path, packed)):
        with OpenCounter(folder) as opens:
            tracelift(*with_input(command, path), "--threads", 1)
            assert set(opens.take().values()) == {1}
            # A loose trace that another thread has read ahead is opened again to see what it is.
            tracelift(*with_input(command, path), "--threads", 2)
            again = {name: count for name, count in opens.take().items() if count != 1}
            assert all(count == 2 and ".nettrace" in str(name) for name, count in again.items())


def test_loose_snapshots_are_opened_once(tracelift, tmp_path):
    for number in (1, 2, 3):
        write_walks(tmp_path / f"heap-{number}.nettrace", sessions(10 * number), start=100 * number)
    for command in (["leaks"], ["heap"], ["convert", "--format", "folded", "-o", "-"]):
        with OpenCounter(tmp_path) as opens:
            tracelift(*command, tmp_path)
            assert list(opens.take().values()) == [1, 1, 1], command


def test_a_profile_needs_no_heap_walk(tracelift, recording):
    with OpenCounter(recording) as opens:
        tracelift("top", recording)
        assert set(opens.take()) == {"manifest.json", "trace.nettrace", "rundown.nettrace"}


def test_a_cut_trace_takes_its_modules_from_the_last_snapshot(tracelift, recording):
    trace = recording / "trace.nettrace"
    os.truncate(trace, trace.stat().st_size // 3)
    (recording / "rundown.nettrace").unlink()
    with OpenCounter(recording) as opens:
        hottest = tracelift.json("top", recording)["functions"][0]
        assert [name for name in opens.take() if name in WALKS] == WALKS[-1:]
    assert (hottest["name"], hottest["module"]) == (
        "Storefront.Pricing.fraudSurcharge",
        "storefront-fs",
    )


def test_a_twin_is_read_only_in_place_of_its_walk(tracelift, recording):
    for walk in WALKS:
        tracelift("convert", recording / walk, "-o", recording / f"{walk.split('.')[0]}.gcdump")
    with OpenCounter(recording) as opens:
        check_leak(tracelift.json("leaks", recording))
        assert not [name for name in opens.take() if name.endswith(".gcdump")]
    (recording / WALKS[1]).unlink()
    snapshots = tracelift.json("leaks", recording)["snapshots"]
    listed = [capture["objects"] for capture in manifest(recording)["captures"][2:]]
    assert [snapshot["objects"] for snapshot in snapshots] == listed


@pytest.mark.parametrize("content", [b"", bytes(4096)], ids=["empty", "zeros"])
def test_a_listed_snapshot_without_its_content_is_reported(tracelift, recording, content):
    """A full disk or a power cut leaves such a file, and the snapshot before is not the last."""
    (recording / WALKS[-1]).write_bytes(content)
    result = tracelift.json("leaks", recording)
    assert (len(result["snapshots"]), warning_codes(result)) == (3, {"FILE_SKIPPED"})
    assert WALKS[-1] in result["warnings"][0]["message"]
    assert WALKS[-1] in tracelift("heap", "--strict", recording, status=3).stderr


def test_snapshots_need_no_temporary_folder(tracelift, tmp_path):
    """With no room for a temporary file, earlier graphs are read again."""
    for number in (1, 2, 3, 4):
        write_walks(
            tmp_path / f"heap-{number}.nettrace", sessions(500 * number), start=100 * number
        )
    piped = subprocess.run(
        ["prlimit", "--fsize=0", tracelift.path, "leaks", "--json", tmp_path],
        capture_output=True,
        env={"GCOV_ERROR_FILE": os.devnull, "GCOV_PREFIX": os.devnull},
        check=True,
    )
    assert json.loads(piped.stdout)["suspects"][0]["count_delta"] == 1500


@pytest.mark.parametrize(
    "pattern", ["heap-10:0{}:00.nettrace", "heap-{}.nettrace", "a\\{}.nettrace"]
)
def test_the_names_of_snapshots_do_not_decide_a_comparison(tracelift, tmp_path, pattern):
    for side, counts in (("base", (100, 100, 100)), ("new", (100, 200, 374))):
        (tmp_path / side).mkdir()
        for index, count in enumerate(counts):
            write_walks(tmp_path / side / pattern.format(index), sessions(count), start=100 * index)
    sides = (tmp_path / "base", tmp_path / "new")
    assert (
        tracelift.json("diff", *sides, "--fail-on", "regression", status=1)["verdict"]
        == "regressed"
    )


@pytest.mark.parametrize("form", ["archives", "folders", "files", "parent"])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_two_containers_with_one_pid_are_two_processes(tracelift, captures, tmp_path, form, order):
    inputs = [captures / f"containers/{name}.tar.zst" for name in order]
    alone = [column(tracelift.json("top", path), "self") for path in inputs]
    if form != "archives":
        inputs = [unpack(path, tmp_path / path.name) for path in inputs]
    if form == "files":
        inputs = [file for folder in inputs for file in sorted(folder.glob("*.nettrace"))]
    if form == "parent":
        for index, folder in enumerate(inputs):
            folder.rename(tmp_path / f"recording-{index}")
        inputs = [tmp_path]
    together = column(tracelift.json("top", *inputs), "self")
    work = together["W.A"] + together["W.B"] + together["W.C"]
    for name, part in (("W.A", 6), ("W.B", 3), ("W.C", 1)):
        assert together[name] == pytest.approx(alone[0][name] + alone[1][name])
        assert together[name] / work == pytest.approx(part / 10, abs=0.05)


def test_snapshots_of_two_containers_are_not_one_history(tracelift, tmp_path):
    for pid in (7001, 7002):
        (folder := tmp_path / str(pid)).mkdir()
        write_walks(folder / "heap.nettrace", sessions(pid - 7000), start=pid)
        write_manifest(folder, ["heap.nettrace"], pid)
    assert "SEVERAL_PROCESSES" in warning_codes(tracelift.json("leaks", tmp_path))


def test_a_suspend_does_not_split_a_process(tracelift, tmp_path):
    names = ["heap-1.nettrace", "heap-2.nettrace"]
    for index, name in enumerate(names):
        write_walks(tmp_path / name, sessions(10 + 10 * index), start=100 * index)
    # The wall clock went on for a year while the monotonic one stood still.
    later = tmp_path / names[1]
    later.write_bytes(later.read_bytes().replace(b"\xe8\x07\1\0", b"\xe9\x07\1\0", 1))
    assert "SEVERAL_PROCESSES" in warning_codes(tracelift.json("leaks", tmp_path))
    write_manifest(tmp_path, names)
    assert "SEVERAL_PROCESSES" not in warning_codes(tracelift.json("leaks", tmp_path))


def test_a_folder_that_grows_can_be_read(tracelift, tmp_path):
    (folder := tmp_path / "growing").mkdir()
    for number in range(20):
        write_walks(folder / f"heap-{number}.nettrace", sessions(10 + number), start=100 * number)
    trace, stop = Script().ticks(3, "A").save(tmp_path / "trace").read_bytes(), threading.Event()

    def add_and_remove_captures():
        while not stop.is_set():
            (folder / ".partial").write_bytes(trace)
            (folder / ".partial").rename(folder / "early.nettrace")
            (folder / "early.nettrace").unlink()

    writer = threading.Thread(target=add_and_remove_captures)
    writer.start()
    try:
        for _ in range(20):
            assert len(tracelift.json("leaks", folder)["snapshots"]) == 20
    finally:
        stop.set()
        writer.join()


def test_a_recording_of_any_length_opens(tracelift, tmp_path):
    (folder := tmp_path / "long").mkdir()
    count = 2600
    walks = [f"heap-{number:03}.nettrace.zst" for number in range(1, count + 1)]
    twin = write_gcdump(tmp_path / "twin", sessions(3))
    for number, name in enumerate(walks):
        write_walks(folder / name, sessions(3), start=10_000 * number)
        os.link(twin, folder / name.replace(".nettrace.zst", ".gcdump"))
    write_manifest(folder, walks)
    tracelift("pack", folder, "-o", tmp_path / "long.tar.zst")
    for path in (folder, tmp_path / "long.tar.zst"):
        assert len(tracelift.json("leaks", path)["snapshots"]) == count
    (folder / "manifest.json").unlink()
    assert error(tracelift, "leaks", folder)[0] == "LIMIT_EXCEEDED"


def test_a_repeated_pattern_adds_to_the_others_in_every_command(tracelift, tmp_path):
    heap = Heap()
    for name in ("Shop.Cart", "Shop.Item", "Shop.Page"):
        heap.add(name, static=name)
    walk = write_walks(tmp_path / "heap.nettrace", heap)

    def types(*options):
        return {row["name"] for row in tracelift.json("heap", walk, *options)["types"]}

    assert types("--focus", "Cart", "--focus", "^Shop.Item$") == {"Shop.Cart", "Shop.Item"}
    assert types("--ignore", "Cart", "--ignore", "Item") == {"Shop.Page"}

    def events(*options):
        return {
            row["name"] for row in tracelift.json("events", walk, "--count", *options)["counts"]
        }

    assert events("--filter", "^GCStart$", "--filter", "^GCEnd$") == {"GCStart", "GCEnd"}
    assert events() - events("--ignore", "GCStart", "--ignore", "GCEnd") == {"GCStart", "GCEnd"}

    trace = Script().ticks(3, "A").ticks(2, "B").ticks(1, "C").save(tmp_path / "cpu.nettrace")
    nodes = tracelift.json("tree", trace, "--callers", "T.A$", "--callers", "T.B$")["nodes"]
    assert [node["name"] for node in nodes] == ["App.T.A", "App.T.B"]
