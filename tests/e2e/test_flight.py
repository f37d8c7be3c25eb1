"""record --keep and --follow, and how a program ended, against live programs."""

import json
import os
import shutil
import signal
import time
import uuid
from itertools import accumulate
from statistics import median

import pytest

from devkit.dotnet import FOR_EVERY_RUNTIME
from devkit.process import RunningProgram
from support.flight import said, segments, stop, thrown_numbers, totals
from support.recording import (
    error,
    manifest,
    start_recording,
    wait_until,
    warning_codes,
)

CUT_BY_SIGNAL = ["--keep", "1h", "--trigger", "signal", "--trigger-after", 0, "--cooldown", 0]


@pytest.fixture
def program(dotnet):
    return dotnet.build("flight", properties=FOR_EVERY_RUNTIME)


def test_only_the_latest_span_is_kept_with_its_names_and_lines(tracelift, program, folder):
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "2s", "--json")
        target.ask("first 200")
        newest = segments(folder)[-1]
        wait_until(lambda: segments(folder)[0] > newest + 1, "the first segments to go")
        target.ask("second 200")
        summary = stop(run).json()
    assert 2000 <= summary["kept_ms"] < summary["duration_ms"]
    assert manifest(folder)["format_version"] == 2
    found = totals(tracelift, folder, "--strict")
    assert found["Flight.Second"] > 0
    assert "Flight.First" not in found
    lines = tracelift.json("lines", folder, "-n", 0)["lines"]
    assert program.line("burn")[1] == max(lines, key=lambda row: row["self"])["line"]
    info = tracelift.json("info", folder)
    assert info["duration_ms"] == pytest.approx(summary["kept_ms"], abs=500)
    assert info["process"][-1]["time_ms"] < summary["kept_ms"] + 500
    assert info["ending"] is None

    packed = folder.with_suffix(".tar.zst")
    tracelift("pack", folder, "-o", packed)
    assert totals(tracelift, packed, "--strict") == found


def test_no_sample_is_lost_or_counted_twice_at_an_edge(tracelift, program, kernel_sampler, folder):
    """Each signal ends a segment. A spinning thread must run one period from sample to sample."""
    with program.start("first 50") as target:
        target.read_line()
        run = start_recording(tracelift, folder, "-p", target.pid, "--rate", 1000, *CUT_BY_SIGNAL)
        for turn in range(1, 7):
            target.send("second 300")
            run.signal(signal.SIGUSR1)
            said(run, "saved ", turn)
            target.read_line()
        stop(run)
    assert len(segments(folder, "samples")) == 7

    def events(path, name):
        lines = tracelift(
            "events", path, "--filter", name, "--json", "--strict"
        ).stdout.splitlines()
        return [event for event in map(json.loads, lines) if event["thread"] == target.pid]

    def running_time(start, end):
        waits = (
            (
                wait["time_ms"] - wait["fields"]["EndedNsAgo"] / 1e6,
                wait["fields"]["DurationNs"] / 1e6,
            )
            for wait in off
        )
        return (
            end
            - start
            - sum(max(min(end, until) - max(start, until - time), 0) for until, time in waits)
        )

    off = events(folder, "/OffCpu$")
    times = [event["time_ms"] for event in events(folder, "/cpu$")]
    counts = [len(events(file, "/cpu$")) for file in sorted(folder.glob("samples.segments/0*"))]
    assert len(set(times)) == len(times) == sum(counts)
    # Each processor has a timer of its own, so a thread that moves may run for two periods.
    edges = [edge for edge in accumulate(counts) if 0 < edge < len(times)]
    assert len(edges) >= 5
    assert median(running_time(times[edge - 1], times[edge]) for edge in edges) < 2


def test_no_event_is_lost_or_counted_twice_at_an_edge(tracelift, program, each_runtime, folder):
    with program.start(runtime=each_runtime) as target:
        run = start_recording(tracelift, folder, "-p", target.pid, *CUT_BY_SIGNAL)
        for command in ("count 0", "count 1", "threads 1"):
            target.ask(command)
        for turn in range(1, 4):
            run.signal(signal.SIGUSR1)
            said(run, "saved ", turn)
        thrown = int(target.ask("stop"))
        stop(run)
    assert len(segments(folder)) == 4
    assert thrown_numbers(tracelift, folder, "--strict") == list(range(1, thrown + 1))
    rows = tracelift.json("top", folder, "--metric", "exceptions")["functions"]
    assert (rows[0]["name"], rows[0]["self"]) == ("Flight.ThrowNumbered", thrown)


@pytest.mark.release
def test_a_size_bounds_the_folder_and_snapshots_thin_out(tracelift, program, folder):
    flags = ["--keep", "2MB", "--heap-every", "100ms", "--no-gcdump"]
    with program.start("count 0") as target:
        run = start_recording(tracelift, folder, "-p", target.pid, *flags)
        wait_until(lambda: (folder / "heap-011.nettrace.zst").exists(), "eleven snapshots")
        wait_until(lambda: segments(folder)[0] > 2, "segments to go")
        assert stop(run).stdout
    walks = sorted(path.name for path in folder.glob("heap-*"))
    listed = [each["file"] for each in manifest(folder)["captures"] if each["kind"] == "heap"]
    assert walks == listed
    assert walks[0] == "heap-001.nettrace.zst"
    assert 2 <= len(walks) <= 8
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 2.5 * 2**20
    assert len(tracelift.json("info", folder)["snapshots"]) == len(walks)
    numbers = thrown_numbers(tracelift, folder, "--strict")
    assert numbers == list(range(numbers[0], numbers[-1] + 1))


@pytest.mark.parametrize("victim", ["program", "recorder"])
def test_the_span_opens_with_its_names_after_a_kill(tracelift, program, folder, victim):
    """The work begins after the names were first taken, and its start is dropped."""
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1s")
        target.ask("work 2")
        newest = segments(folder)[-1]
        wait_until(lambda: segments(folder)[0] > newest + 2, "the start of the work to go")
        os.kill(target.pid if victim == "program" else run.pid, signal.SIGKILL)
        run.process.wait()
    info = tracelift.json("info", folder)
    assert "CUT_OFF" in warning_codes(info)
    assert info["unknown_frame_share"] < 0.01
    assert totals(tracelift, folder)["Flight.Work"] > 0
    # Only the last moments can lack events. Before those, code that is in no method is a stub.
    assert totals(tracelift, folder, "--to", "-400ms")["[unknown]"] == 0
    if victim == "program":
        assert (info["ending"]["kind"], info["ending"]["signal"]) in {
            ("signal", 9),
            ("unknown", None),
        }


def test_a_first_exception_that_ends_the_program_has_its_line(
    tracelift, program, kernel_sampler, folder
):
    """The runtime mostly dies before it has sent the throw, or the names of what dispatches it."""
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1h")
        target.ask("sleep 300")
        target.send("crash")
        run.finish()
    crash = tracelift.json("explain", folder)["findings"][0]
    assert crash["code"] == "CRASH"
    assert crash["line"] in (program.line("crash")[1], program.line("call-crash")[1])


def test_a_method_whose_event_was_lost_is_not_taken_for_a_stub(tracelift, program, folder):
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1h")
        early = {
            file: file.read_bytes()
            for file in (folder / "rundown.nettrace.zst", *folder.glob("trace.segments/*"))
        }
        target.ask("work 0")
        time.sleep(0.3)
        stop(run)
    for file, content in early.items():
        file.write_bytes(content)
    assert totals(tracelift, folder)["[unknown]"] > 0


def test_precompiled_methods_are_named_without_a_later_rundown(tracelift, program, folder):
    """Without the counting of calls, they are never compiled again."""
    with program.start(env={"DOTNET_TC_CallCounting": "0"}) as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1h")
        early = (folder / "rundown.nettrace.zst").read_bytes()
        target.ask("rounds 200")
        stop(run)
    (folder / "rundown.nettrace.zst").write_bytes(early)
    assert "System.Linq." not in tracelift("events", "-", "--filter", "Method", stdin=early).stdout
    rows = tracelift.json("top", folder, "-n", 0)["functions"]
    assert any(row["module"] == "System.Linq" and "Lookup" in row["name"] for row in rows)
    unnamed = [row for row in rows if row["name"].endswith(".dll]") or row["name"] == "[unknown]"]
    assert sum(row["self_share"] for row in unnamed) < 0.03


@pytest.mark.release
def test_recording_goes_on_after_the_recorder_was_stopped(tracelift, program, folder):
    with program.start("count 1") as target:
        target.read_line()
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1h")
        run.signal(signal.SIGSTOP)
        time.sleep(4)
        run.signal(signal.SIGCONT)
        wait_until(lambda: len(segments(folder)) > 1, "a new session")
        target.ask("second 100")
        thrown = int(target.ask("stop"))
        stop(run)
    assert thrown_numbers(tracelift, folder)[-1] == thrown
    assert totals(tracelift, folder)["Flight.Second"] > 0
    assert "SESSION_INTERRUPTED" in warning_codes(tracelift.json("info", folder))


def test_threads_that_come_and_go_lose_their_lock_events_and_no_others(tracelift, program, folder):
    """The runtime would keep memory for each of them."""

    def lock_waits():
        lines = tracelift("events", folder, "--filter", "ContentionStart$", "--json").stdout
        return len(lines.splitlines())

    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1h")
        target.ask("count 1")
        target.ask("waiting-threads 1500")
        wait_until(lambda: lock_waits() >= 1500, "the first waits")
        assert segments(folder) == [1]
        target.ask("waiting-threads 1000")
        wait_until(lambda: "LOCK_EVENTS_OFF" in str(manifest(folder)), "a new session")
        before = lock_waits()
        target.ask("waiting-threads 500")
        thrown = int(target.ask("stop"))
        assert "lock waits are missing" in stop(run).stderr
    assert lock_waits() == before
    assert thrown_numbers(tracelift, folder) == list(range(1, thrown + 1))
    explanation = tracelift.json("explain", folder)
    assert "LOCK_EVENTS_OFF" in warning_codes(explanation)
    assert "lock_events" in [gap["lacks"] for gap in explanation["not_checked"]]


def test_events_that_cannot_be_turned_off_bring_a_warning(tracelift, program, folder):
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "1h", "--requests")
        target.ask("waiting-threads 2500")
        wait_until(lambda: "PROGRAM_GROWS" in str(manifest(folder)), "the warning")
        assert "are missing" not in stop(run).stderr


def test_a_named_program_is_awaited_and_followed_through_its_restarts(
    tracelift, program, tmp_path, folder
):
    name = f"flight-{uuid.uuid4().hex}"
    copy = shutil.copytree(program.output, tmp_path / "copy")
    for ending in (".dll", ".runtimeconfig.json"):
        shutil.copy(copy / f"flight{ending}", copy / f"{name}{ending}")
    for old in range(1, 6):
        (folder / f"run-00{old}").mkdir(parents=True)
        stale = {"format": "tracelift-recording", "format_version": 2, "flight": {}}
        (folder / f"run-00{old}/manifest.json").write_text(json.dumps(stale if old > 1 else {}))
    shutil.copytree(folder / "run-002", folder / "run-002-kept")
    run = tracelift.start("record", "-o", folder, "-n", name, "--follow", "--keep", "1m")
    for turn, command in enumerate(("first 100", "second 100"), 1):
        said(run, f"Waiting for {name}", turn)
        with RunningProgram([program.sdk.host, copy / f"{name}.dll"]) as target:
            target.read_line()
            said(run, "Recording ", turn)
            target.ask(command)
            target.send(f"exit {turn}")
            said(run, f"Waiting for {name}", turn + 1)
    stop(run)
    # The first is no flight recording and one was renamed, so those are not ours to remove.
    assert sorted(path.name[-1] for path in folder.iterdir()) == list("134567t")
    for turn, function in enumerate(("Flight.First", "Flight.Second"), 1):
        recording = folder / f"run-00{5 + turn}"
        assert totals(tracelift, recording)[function] > 0
        assert tracelift.json("info", recording)["ending"]["exit_code"] == turn


@pytest.mark.parametrize("how", ["crash", "crash-async"])
def test_the_fatal_exception_is_found_among_caught_ones(
    tracelift, program, each_runtime, folder, how
):
    """The program lingers, so that the runtime has the time to send the throw."""
    with program.start("linger 500", "count 1", runtime=each_runtime) as target:
        run = start_recording(tracelift, folder, "-p", target.pid)
        target.send(how)
        assert "problem: CRASH" in run.finish().stdout
    ending = tracelift.json("info", folder)["ending"]
    exception = ending["exception"]
    assert (ending["kind"], exception["type"]) == ("exception", "System.InvalidOperationException")
    assert exception["message"] == "the ledger is closed"
    assert (exception["stack"][0]["name"], exception["stack"][0]["line"]) == (
        "Flight.Crash",
        program.line("crash")[1],
    )
    first = tracelift.json("explain", folder)["findings"][0]
    assert (first["code"], first["line"]) == ("CRASH", program.line("crash")[1])


def test_a_crash_without_an_exception_blames_no_caught_one(tracelift, program, folder):
    tracelift("record", "-o", folder, "--", *program.command("count 1", "sleep 300", "fail-fast"))
    ending = tracelift.json("info", folder)["ending"]
    assert (ending["kind"], ending["signal"], ending["exception"]) == ("signal", 6, None)
    first = tracelift.json("explain", folder)["findings"][0]
    assert (first["code"], first["function"]) == ("CRASH", None)


def test_a_flight_recorder_leaves_the_inlining_reports_off(tracelift, puppet, folder):
    asks = ["env DOTNET_RichDebugInfo", "env DOTNET_TrackDynamicMethodDebugInfo", "exit 0"]
    result = tracelift("record", "-o", folder, "--keep", "5m", "--", *puppet.command(*asks))
    assert result.stdout.split() == ["ready", "unset", "unset"]


@pytest.mark.parametrize(
    ("flags", "hint"),
    [
        (["--keep", "100ms"], "1s or more"),
        (["--keep", "10KB"], "1MB or more"),
        (["--keep", "soon"], "such as 5m"),
        (["--trigger", "disk=5"], "gc-pause=200ms"),
        (["--trigger", "cpu"], "one core"),
        (["--trigger", "memory=120%"], "memory=80%"),
        (["--trigger", "request=fast"], "request=2s"),
        (["--trigger", "gc-pause=200"], "gc-pause=200ms"),
        (["--trigger", "signal=KILL"], "USR1"),
        (["--trigger", "exception=A,B"], "one type"),
        (["--trigger", "signal", "--max-saves", "0"], "above 0"),
        (["--cooldown", "1m"], "needs a --trigger"),
        (["--follow"], "with -n"),
        (["--keep", "5m", "--children"], "one process"),
    ],
)
def test_a_wrong_option_is_refused_with_its_right_form(tracelift, folder, flags, hint):
    code, message = error(tracelift, "record", "-o", folder, "-p", os.getpid(), *flags, status=2)
    assert (code, hint in message, folder.exists()) == ("USAGE", True, False)
