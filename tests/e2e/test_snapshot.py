"""Heap snapshots of live programs, and the whole way to a packed recording that was moved."""

import contextlib
import json
import os
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from devkit.process import RunningProgram
from support.recording import (
    check_storefront,
    error,
    manifest,
    start_recording,
    type_counts,
    unshare,
    wait_until,
    warning_codes,
)
from support.trace_writer import START_TICKS, TraceWriter


@pytest.mark.parametrize(
    ("name", "way", "age"),
    [
        ("storefront-fs", "attach", "newest"),
        ("storefront-fs", "launch", "older"),
        ("storefront-cs", "launch", "newest"),
        ("storefront-cs", "attach", "older"),
    ],
)
def test_a_packed_recording_stands_alone(tracelift, dotnet, tmp_path, request, name, way, age):
    runtime = dotnet.sdk if age == "newest" else request.getfixturevalue("older_runtime")
    program, home, folder = dotnet.build(name), tmp_path / "home", tmp_path / "app.trace"
    shutil.copytree(program.output, home / "bin")
    shutil.copytree(program.source, home / "src")
    command, source = [runtime.host, home / "bin" / program.dll.name], ("--source", home / "src")

    def snapshot():
        pid = manifest(folder)["process"]["pid"]
        tracelift("snapshot", "-p", pid, "-o", folder, "--no-sources")

    if way == "attach":
        with RunningProgram(command) as target:
            target.read_line()
            run = start_recording(tracelift, folder, *source, "-p", target.pid)
            for _ in range(2):
                target.ask("")
                snapshot()
    else:
        run = start_recording(tracelift, folder, *source, "--", *command, stdin=subprocess.PIPE)
        for number in (1, 2):
            run.process.stdin.write(b"\n")
            run.process.stdin.flush()
            wait_until(lambda n=number: f"round {n}" in run.output().stdout, "a round")
            snapshot()
    run.finish()
    tracelift("pack", folder)
    shutil.rmtree(home)
    shutil.rmtree(folder)
    (tmp_path / "elsewhere").mkdir()
    moved = (tmp_path / "app.trace.tar.zst").rename(tmp_path / "elsewhere/moved")
    check_storefront(tracelift, moved, program.source, rounds=2)


@pytest.mark.parametrize("age", ["newest", "older"])
def test_each_snapshot_names_its_types_beside_a_cpu_session(
    tracelift, puppet, tmp_path, request, age
):
    runtime = request.getfixturevalue("older_runtime") if age == "older" else None
    with puppet.start("grow 500", runtime=runtime) as target:
        target.read_line()
        run = start_recording(tracelift, tmp_path / "cpu", "-p", target.pid)
        tracelift("snapshot", "-p", target.pid, "-o", tmp_path / "first")
        target.ask("late 70")
        second = tracelift.json("snapshot", "-p", target.pid, "-o", tmp_path / "second")
        run.signal(signal.SIGINT)
        run.finish()
    for file in (second["file"], second["gcdump"]):
        counts = type_counts(tracelift, file)
        assert (counts["Link"], counts["Latecomer"]) == (500, 70)
    assert second["objects"] == tracelift.json("heap", second["file"])["objects"]


def test_the_tracers_own_objects_are_no_leak(tracelift, puppet, tmp_path):
    with puppet.start() as target:
        target.ask("pid")
        first, second = (tracelift.json("snapshot", "-p", target.pid, "-o", tmp_path) for _ in "12")
    assert Path(second["file"]).name == "heap-002.nettrace.zst"
    assert second["objects"] - first["objects"] < 100
    assert tracelift.json("leaks", tmp_path)["suspects"] == []


def test_the_peers_open_the_files(tracelift, puppet, peer, tmp_path):
    folder = tmp_path / "r"
    with puppet.start("grow 1234") as target:
        target.read_line()
        target.send("spin 600")
        tracelift(
            "record",
            "-p",
            target.pid,
            "-o",
            folder,
            "-d",
            "300ms",
            "--heap-every",
            "1m",
            "--sampler",
            "runtime",
        )
    peer.trace("convert", folder / "trace.nettrace", "--format", "speedscope", "-o", tmp_path / "p")
    assert "Puppet.Spin" in (tmp_path / "p.speedscope.json").read_text()
    report = peer.gcdump("report", folder / "heap-001.gcdump")
    assert [line.split()[1] for line in report.splitlines() if " Link " in line] == ["1,234"]


def test_a_terminal_shows_progress_and_suspects(tracelift, puppet, tmp_path):
    with puppet.start() as target:
        target.send("grow 100\nsleep 20\n" * 2000)
        flags = ("--no-cpu", "--heap-every", "100ms", "--duration", "1.5s")
        screen = tracelift.on_terminal("record", "-p", target.pid, "-o", tmp_path, *flags)
        target.process.kill()
    for words in (" written  heap ", "0 lost events", "Puppet.chain (Program.cs:", "Leak suspect"):
        assert words in screen
    assert f"Next: tracelift leaks {tmp_path}" in screen.replace("\n", " ")
    assert {capture["kind"] for capture in manifest(tmp_path)["captures"]} == {"heap"}


def test_snapshots_of_a_program_that_keeps_collecting(tracelift, puppet, tmp_path):
    folder = tmp_path / "r"
    with puppet.start("churn", env={"DOTNET_GCgen0size": "40000"}) as target:
        target.read_line()
        for _ in range(4):
            target.ask("grow 1000")
            tracelift("snapshot", "-p", target.pid, "-o", folder)
    result = tracelift.json("leaks", folder)
    link = next(row for row in result["suspects"] if row["type"].endswith("Link"))
    assert (link["counts"], link["confidence"]) == ([1000, 2000, 3000, 4000], "high")
    listed = [capture["objects"] for capture in manifest(folder)["captures"]]
    assert listed == [snapshot["objects"] for snapshot in result["snapshots"]]


def test_a_walk_that_lost_events_is_not_stored(tracelift, puppet, tmp_path):
    folder = tmp_path / "r"
    with puppet.start("grow 300000") as target:
        target.read_line()
        flags = ("-p", target.pid, "-o", folder, "--buffer-size")
        code, message = error(tracelift, "snapshot", *flags, "2M")
        assert code == "OTHER"
        assert not folder.exists()
        suggested = message.split("--buffer-size ")[1].split()[0]
        assert 13 <= int(suggested.removesuffix("M")) <= 26  # 300,000 times 44 bytes is 12.6 MB.
        tracelift("snapshot", *flags, suggested)

        beside = ("-o", tmp_path / "cpu", "--heap-every", "100ms", "-d", "200ms")
        result = tracelift.json("record", *flags, "2M", *beside)
        assert (result["snapshots"], warning_codes(result)) == (0, {"SNAPSHOT_FAILED"})
    assert type_counts(tracelift, folder)["Link"] == 300000


def test_a_walk_is_refused_when_memory_is_short(tracelift, puppet, tmp_path):
    def with_free_memory(megabytes):
        (tmp_path / "meminfo").write_text(f"MemAvailable: {megabytes << 10} kB\n")
        script = 'mount --bind "$0" /proc/meminfo && exec "$@"'
        return (*unshare("--mount"), "sh", "-c", script, tmp_path / "meminfo")

    with puppet.start("grow 300000") as target:
        target.read_line()
        flags = ("snapshot", "-p", target.pid, "-o", tmp_path / "r")
        code, message = error(tracelift, *flags, wrapper=with_free_memory(12))
        assert (code, "can spare only 9.0 MB" in message) == ("OTHER", True)
        assert "--buffer-size" in message
        assert tracelift.json(*flags, wrapper=with_free_memory(32))["objects"] > 300000


def test_snapshots_of_two_processes_do_not_mix(tracelift, puppet, tmp_path):
    with puppet.start() as first, puppet.start() as second:
        tracelift("snapshot", "-p", first.pid, "-o", tmp_path)
        _, message = error(tracelift, "snapshot", "-p", second.pid, "-o", tmp_path, status=2)
    assert f"another process ({first.pid})" in message


def test_memory_alone_of_a_program_that_exits_first_is_an_error(tracelift, puppet, tmp_path):
    flags = ("-o", tmp_path / "r", "--no-cpu", "--heap-every", "1m")
    result = tracelift("record", *flags, "--", *puppet.command(), status=3)
    assert "before the first heap snapshot" in result.stderr
    assert not (tmp_path / "r").exists()


def test_a_recording_that_ends_before_its_first_snapshot_says_so(tracelift, puppet, tmp_path):
    flags = ("-o", tmp_path / "r", "--heap-every", "1m")
    assert "without a heap snapshot" in tracelift("record", *flags, "--", *puppet.command()).stderr


def test_gc_tells_a_snapshots_collection_from_the_programs(tracelift, puppet, tmp_path):
    folder = tmp_path / "r"
    with puppet.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid)
        target.ask("alloc 1")  # It calls GC.Collect().
        tracelift("snapshot", "-p", target.pid, "-o", folder)
        target.ask("alloc 1")
        run.signal(signal.SIGINT)
        run.finish()
    result = tracelift.json("gc", folder)
    assert (result["count"], len(result["snapshot_collections"])) == (2, 1)


def test_a_snapshots_pause_is_not_cpu_time(tracelift, tmp_path):
    trace, walk = TraceWriter(), TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Work")
    trace.method(0, 0x2000, 0x100, "System.Diagnostics.Tracing.EventPipeEventProvider.Callback")
    for ms in (*range(1, 51), *range(58, 108)):
        trace.sample(ms, [0x1010])
        if 60 <= ms < 63:
            trace.sample(ms, [0x2010], thread=2)
    trace.save(tmp_path / "trace.nettrace")
    assert tracelift.json("top", tmp_path)["total"] == 107  # The callback's 3 ms are the tracer's.
    walk.event(55, 18, struct.pack("<2IH4Q", 0, 1, 0, 0x2000, 24, 1, 0))
    file = walk.save(tmp_path / "heap-001.nettrace")
    # Captures with one starting time count as copies of each other, so start this one 1 ns later.
    clock = struct.pack("<q", START_TICKS)
    file.write_bytes(file.read_bytes().replace(clock, struct.pack("<q", START_TICKS + 1), 1))
    assert tracelift.json("top", tmp_path)["total"] == 100


@contextlib.contextmanager
def collecting_all_the_time(puppet):
    with puppet.start("grow 100000", "churn", env={"DOTNET_GCgen0size": "40000"}) as target:
        assert (target.read_line(), target.read_line()) == ("done", "done")
        yield target


def test_a_program_that_keeps_collecting_on_one_cpu_is_not_walked(tracelift, puppet, tmp_path):
    with collecting_all_the_time(puppet) as target:
        for thread in os.listdir(f"/proc/{target.pid}/task"):
            os.sched_setaffinity(int(thread), {min(os.sched_getaffinity(0))})
        code, message = error(tracelift, "snapshot", "-p", target.pid, "-o", tmp_path)
    assert code == "ATTACH_FAILED"
    assert "has one CPU" in message


@pytest.mark.release
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_a_program_that_keeps_collecting_is_never_walked_for_long(tracelift, puppet, tmp_path):
    with collecting_all_the_time(puppet) as target:
        file = tracelift.json("snapshot", "-p", target.pid, "-o", tmp_path)["file"]
    assert type_counts(tracelift, file)["Link"] == 100000
    lines = tracelift(
        "events", file, "--filter", "GCBulkRootStaticVar", "--json"
    ).stdout.splitlines()
    walks = [json.loads(line)["time_ms"] for line in lines]
    assert walks[-1] - walks[0] < 3000
