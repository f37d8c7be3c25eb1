"""record --trigger, against live programs."""

import os
import shutil
import signal
import time
import urllib.request

import pytest

from devkit.dotnet import FOR_EVERY_RUNTIME
from support.flight import said, saved, stop, totals
from support.recording import (
    manifest,
    start_recording,
    unshare,
    wait_until,
)
from test_recorded_service import free_port


@pytest.fixture
def program(dotnet):
    return dotnet.build("flight", properties=FOR_EVERY_RUNTIME)


def fire_once(tracelift, target, folder, rule, harmless, cause, *flags):
    """Returns the saved span. `harmless` must not fire the rule, and `cause` must."""
    flags = ["--trigger", rule, "--trigger-after", "300ms", *flags]
    run = start_recording(tracelift, folder, "-p", target.pid, "--keep", "30s", *flags)
    harmless()
    time.sleep(0.8)
    assert not saved(folder)
    cause()
    said(run, "saved ")
    assert stop(run).stderr.count(" fired") == 1
    (name,) = saved(folder)
    span = folder / "saved" / name
    assert manifest(span)["trigger"]["rule"] == rule
    assert tracelift.json("info", span, "--strict")["complete"]
    return span


def test_cpu_use_fires_once(tracelift, program, folder):
    with program.start() as target:

        def burn():
            while not saved(folder):
                target.ask("second 200")

        span = fire_once(tracelift, target, folder, "cpu=5%,500ms", lambda: None, burn)
    assert totals(tracelift, span)["Flight.Second"] > 0


def test_memory_fires_once_and_its_snapshot_holds_the_cause(tracelift, program, folder):
    with program.start() as target:
        asks = (lambda: target.ask("hoard 5"), lambda: target.ask("hoard 150"))
        span = fire_once(
            tracelift, target, folder, "memory>150MB", *asks, "--trigger-heap", "--cooldown", 0
        )
    largest = tracelift.json("heap", span)["types"][0]
    assert largest["name"] == "System.Byte[]"
    assert largest["bytes"] > 60 << 20
    assert tracelift.json("info", span)["process"][-1]["resident_bytes"] > 150 << 20


def test_a_level_that_the_cap_turned_away_saves_once_there_is_room(tracelift, program, folder):
    rules = ["--trigger", "signal", "--trigger", "memory=150MB", "--trigger-after", 0]
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, *rules, "--max-saves", 1)
        run.signal(signal.SIGUSR1)
        said(run, "saved ")
        target.ask("hoard 150")
        said(run, "--max-saves")
        shutil.rmtree(folder / "saved/001-signal")
        wait_until(lambda: any("memory" in name for name in saved(folder)), "the second span")
        stop(run)


@pytest.mark.release
def test_a_long_pause_fires_once(tracelift, program, folder):
    with program.start() as target:
        asks = (lambda: target.ask("common"), lambda: target.ask("pause 3"))
        span = fire_once(tracelift, target, folder, "gc-pause=15ms", *asks)
    measured = manifest(span)["trigger"]["value"] / 1e6
    pauses = [each["pause_ms"] for each in tracelift.json("gc", span)["collections"]]
    assert measured > 15
    assert any(pause == pytest.approx(measured, abs=1) for pause in pauses)


def test_a_thrown_type_fires_once(tracelift, program, folder):
    """The common exception's name ends with the rare one's."""
    with program.start() as target:
        asks = (lambda: target.ask("rare"), lambda: [target.ask("common") for _ in range(3)])
        span = fire_once(tracelift, target, folder, "exception=TimeoutException", *asks)
    lines = tracelift.json("lines", span, "--metric", "exceptions")["lines"]
    assert max(lines, key=lambda row: row["self"])["line"] == program.line("numbered")[1]


@pytest.mark.release
def test_a_slow_request_fires_once(tracelift, dotnet, folder):
    port = free_port()

    def get(path):
        urllib.request.urlopen(f"http://127.0.0.1:{port}/{path}").read()

    with dotnet.build("requests").start(port) as target:
        get("kinds")
        time.sleep(5)  # A younger program has rundowns, whose time would be left out.
        asks = (lambda: get("kinds"), lambda: get("sleep"))
        span = fire_once(tracelift, target, folder, "request=1400ms", *asks)
    slowest = tracelift.json("requests", span)["endpoints"][0]
    assert (slowest["name"], slowest["count"]) == ("GET /sleep", 1)
    # The handler is inlined into generated code, so its line is not known.
    largest = slowest["parts"][0]
    assert (largest["kind"], largest["function"]) == ("blocked", "System.Threading.Thread.Sleep")


def test_a_signal_saves_under_the_cool_down_and_the_cap(tracelift, program, folder):
    rules = ["--trigger", "signal", "--trigger", "signal=SIGUSR2", "--trigger", "signal=HUP"]
    with program.start() as target:
        run = start_recording(
            tracelift, folder, "-p", target.pid, *rules, "--trigger-after", 0, "--max-saves", 2
        )
        target.ask("first 100")
        for number, answer in (
            (signal.SIGUSR1, "001-signal"),
            (signal.SIGUSR1, "within --cooldown"),
            (signal.SIGUSR2, "002-signal"),
            (signal.SIGHUP, "reached --max-saves"),
        ):
            run.signal(number)
            said(run, answer)
        target.ask("second 100")
        stop(run)
    assert saved(folder) == ["001-signal", "002-signal"]
    assert {"Flight.First", "Flight.Second"} & set(
        totals(tracelift, folder / "saved/002-signal")
    ) == {"Flight.First"}
    packed = folder.with_suffix(".tar.zst")
    tracelift("pack", folder, "-o", packed)
    assert totals(tracelift, packed) == totals(tracelift, folder)


def in_mock_group(tmp_path, pid, limit):
    """The words that run a command which sees the process in a control group of plain files."""
    group = tmp_path / "groups/app"
    group.mkdir(parents=True)
    for name, text in (("max", limit), ("current", 1), ("events", "oom 0\noom_kill 0")):
        (group / f"memory.{name}").write_text(f"{text}\n")
    (tmp_path / "cgroup").write_text("0::/app\n")
    mounts = (
        f'mount --bind "$0/groups" /sys/fs/cgroup && mount --bind "$0/cgroup" /proc/{pid}/cgroup'
    )
    return group, [*unshare("--mount"), "sh", "-c", f'{mounts} && exec "$@"', tmp_path]


def test_a_share_of_the_limit_fires_and_the_kernels_kill_is_named(
    tracelift, program, tmp_path, folder
):
    with program.start() as target:
        group, wrapper = in_mock_group(tmp_path, target.pid, 200 << 20)
        run = start_recording(
            tracelift, folder, "-p", target.pid, "--trigger", "memory=75%", wrapper=wrapper
        )
        target.ask("hoard 150")
        said(run, "fired")
        (group / "memory.events").write_text("oom 1\noom_kill 1\n")
        os.kill(target.pid, signal.SIGKILL)
        assert "for lack of memory, under a limit of 200.0 MB" in run.finish().stdout
    for recording in (folder, folder / "saved/001-memory"):
        ending = tracelift.json("info", recording)["ending"]
        assert (ending["kind"], ending["signal"], ending["memory_limit"]) == (
            "out_of_memory",
            9,
            200 << 20,
        )
        first = tracelift.json("explain", recording)["findings"][0]
        assert (first["code"], "lack of memory" in first["message"]) == ("CRASH", True)
