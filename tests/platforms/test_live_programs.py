"""Records tests/platforms/hoarder, whose hot function and leak are known by construction."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from devkit.dotnet import marked_line
from devkit.process import RunningProgram


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def check_hot_function(tracelift, folder):
    assert tracelift.json("top", folder, "--own-code")["functions"][0]["name"] == "Hoarder.Hash"


def check_leak(tracelift, folder):
    suspects = {row["type"]: row for row in tracelift.json("leaks", folder)["suspects"]}
    assert "receipts" in suspects["Receipt"]["root"]


def ending_of(folder):
    end = json.loads((folder / "manifest.json").read_text())["end"]
    return {
        key: value for key, value in end.items() if key in ("reason", "exit_code", "exit_signal")
    }


def hoarders(windows):
    return [row["pid"] for row in windows.json("ps", "hoarder")["processes"]]


def recorder_id():
    tasks = subprocess.check_output(["wine", "wmic", "process", "get", "name,processid"])
    return re.search(r"tracelift\.exe\s+(\d+)", tasks.decode("utf-16"))[1]


@pytest.fixture
def running(windows):
    """The Windows process id of a hoarder."""
    with RunningProgram(["wine", *windows.hoarder, 600]) as program:
        assert program.read_line() == "ready"
        (pid,) = hoarders(windows)
        yield pid
        program.process.kill()
    wait_until(lambda: not hoarders(windows))


def test_a_launched_program(emulated, native, tmp_path):
    options = ["--heap-every", "3s", "--timeout", "60s", "-o", "記録"]
    emulated("record", *options, "--", *emulated.hoarder, 20, 7, status=None, timeout=300)
    assert ending_of(tmp_path / "記録") == {"reason": "exit", "exit_code": 7}
    file, line = marked_line(Path(__file__).with_name("hoarder"), "leak")
    assert f"Hoarder.receipts ({file}:{line}) grows" in emulated("leaks", "記録").stdout
    emulated("pack", "記録")
    for tracelift, recording in ((emulated, "記録"), (native, "記録.tar.zst")):
        check_hot_function(tracelift, recording)
        check_leak(tracelift, recording)


def test_attaching_and_snapshots_on_windows(windows, running):
    (listed,) = windows.json("ps", running)["processes"]
    assert listed["name"] == "hoarder"
    windows("record", "-n", "HOARDER.exe", "-d", "3s", "-o", "deep\\er\\app")
    for _ in range(4):
        windows("snapshot", "-p", running, "-o", "deep\\er\\app\\")
        time.sleep(1)
    check_hot_function(windows, "deep\\er\\app")
    check_leak(windows, "deep\\er\\app")
    assert hoarders(windows) == [running]


@pytest.mark.parametrize("how", ["Ctrl-C", "::stop"])
def test_a_stopped_recording_is_whole_and_the_program_runs_on(windows, running, tmp_path, how):
    recorder = windows.start("record", "-p", running, "-o", "app")
    wait_until(lambda: "Ctrl-C stops" in recorder.output().stderr)
    second = windows.json("record", "-p", running, "-o", "other", status=3)
    assert second["error"]["code"] == "ALREADY_PROFILING"
    if how == "Ctrl-C":
        recorder.signal(signal.SIGINT)  # Wine makes that the console's event.
    else:
        windows("::stop", recorder_id())
    recorder.finish()
    assert ending_of(tmp_path / "app") == {"reason": "signal"}
    windows("top", "app", "--strict")
    assert hoarders(windows) == [running]


def test_a_limit_ends_a_launched_program_on_windows(windows, tmp_path):
    windows("record", "-d", "3s", "--timeout", "60s", "-o", "app", "--", *windows.hoarder, 600)
    assert ending_of(tmp_path / "app") == {"reason": "duration", "exit_signal": signal.SIGTERM}
    windows("top", "app", "--strict")
    assert hoarders(windows) == []


def test_the_flight_recorder_on_windows(windows, tmp_path):
    options = ["--keep", "10s", "--trigger", "exception", "--timeout", "60s", "-o", "app"]
    windows("record", *options, "--", *windows.hoarder, 15, "throw", status=None)
    assert ending_of(tmp_path / "app") == {"reason": "exit", "exit_signal": signal.SIGABRT}
    check_hot_function(windows, "app")


def test_arguments_reach_a_windows_program_as_they_are(windows):
    words = ["0", "0", "a b", 'say "hi"', "C:\\my dir\\", "*", "", 'x\\"y']
    printed = windows("record", "-o", "app", "--", *windows.hoarder, *words).stdout
    assert "done " + "|".join(words) in printed


def test_programs_that_start_after_the_recorder_has_died_are_not_held(windows, tmp_path):
    (hoarder,) = windows.hoarder
    (tmp_path / "two.cmd").write_text(f"@{hoarder} 4\r\n@{hoarder} 0 > second.txt\r\n")
    recorder = windows.start("record", "-o", "app", "--", "cmd", "/c", "two.cmd")
    wait_until(lambda: "ready" in recorder.output().stdout)
    recorder.process.kill()
    second = tmp_path / "second.txt"
    wait_until(lambda: second.exists() and "done" in second.read_text())


def test_children_on_windows(windows, tmp_path):
    (hoarder,) = windows.hoarder
    (tmp_path / "two.cmd").write_text(f"@{hoarder} 1\r\n@{hoarder} 2\r\n")
    windows("record", "--children", "-o", "app", "--", "cmd", "/c", "two.cmd")
    (child,) = (tmp_path / "app/children").iterdir()
    check_hot_function(windows, child.relative_to(tmp_path))


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("--sampler kernel -- cmd", 2, "--sampler kernel works only on Linux"),
        ("--rate 100 -- cmd", 2, "--rate works only on Linux"),
        ("--trigger signal -- cmd", 2, "Windows, which has no signals"),
        ("-- no-such-program", 3, "no-such-program"),
        ("-- cmd /c exit 5", 3, "exited with status 5"),
        ("-p 999996", 3, "there is no process 999996"),
    ],
)
def test_what_cannot_be_recorded_on_windows(windows, tmp_path, words, status, said):
    assert said in windows("record", "-o", "app", *words.split(), status=status).stderr
    assert not (tmp_path / "app").exists()
