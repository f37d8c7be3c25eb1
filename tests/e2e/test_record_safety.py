"""The recorder neither crashes nor holds up a program, and says what a recording lacks."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest

from devkit.dotnet import FOR_EVERY_RUNTIME
from devkit.process import RunningProgram
from support.recording import (
    PATIENCE,
    error,
    hot_line,
    manifest,
    start_recording,
    type_counts,
    unshare,
    wait_until,
    warning_codes,
)
from support.tools import run_tool


@pytest.fixture(scope="module")
def plugins(dotnet):
    return dotnet.build("plugins", properties=FOR_EVERY_RUNTIME)


def await_plugins(count):
    """The host is silent, and runs one every 200 ms. With fewer, a test only proves less."""
    time.sleep(0.2 * count)


def test_a_host_that_has_unloaded_plugins_survives_a_snapshot(
    tracelift, plugins, each_runtime, folder
):
    with plugins.start("unload", 600, 4, runtime=each_runtime) as target:
        await_plugins(4)
        assert tracelift.json("snapshot", "-p", target.pid, "-o", folder)["objects"] > 1000
        assert target.process.poll() is None
        target.process.kill()


@pytest.mark.release
def test_a_host_that_keeps_unloading_is_refused(tracelift, plugins, folder):
    with plugins.start("unload", 600) as target:
        await_plugins(3)
        code, message = error(tracelift, "snapshot", "-p", target.pid, "-o", folder)
        assert (code, "keeps unloading" in message) == ("ATTACH_FAILED", True)
        assert "--force" in message
        assert target.process.poll() is None
        target.process.kill()


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_plugins_that_are_kept_alive_are_no_danger(tracelift, plugins, folder, flags):
    with plugins.start("leak", 600) as target:
        await_plugins(3)
        tracelift("snapshot", "-p", target.pid, "-o", folder, *flags)
        target.process.kill()
    assert type_counts(tracelift, folder)["Receipt"] >= 1


def crash_in_walk(target, folder):
    """The walk's file is hidden until it is whole."""
    wait_until(lambda: list(folder.glob(".tracelift-*")), "the walk")
    target.process.send_signal(signal.SIGKILL)


def test_a_death_during_a_snapshot_is_reported_as_that(tracelift, puppet, tmp_path):
    for command, *flags in (("snapshot",), ("record", "--no-cpu", "--heap-every", "1m")):
        with puppet.start("grow 3000000") as target:
            target.read_line()
            run = tracelift.start(command, "--json", "-p", target.pid, "-o", tmp_path / "r", *flags)
            crash_in_walk(target, tmp_path / "r")
            failure = run.finish(status=3).json()["error"]
        assert failure["code"] == "PROCESS_NOT_FOUND"
        assert "died of signal 9 (Killed) during a heap snapshot" in failure["message"]


@pytest.mark.parametrize(("major", "collections"), [(8, 2), (10, 1), (11, 1)])
def test_the_pause_is_that_of_all_the_snapshots_collections(
    tracelift, puppet, runtimes, folder, major, collections
):
    with puppet.start("grow 1000000", runtime=runtimes(major)) as target:
        target.read_line()
        run = start_recording(tracelift, folder, "-p", target.pid)
        printed = tracelift.json("snapshot", "-p", target.pid, "-o", folder)
    run.finish()
    edges = ("--filter", "GCSuspendEEBegin|GCRestartEEEnd", "--json")
    lines = tracelift("events", folder / "trace.nettrace", *edges).stdout.splitlines()
    times = [json.loads(line)["time_ms"] for line in lines]
    pauses = [end - start for start, end in zip(times[::2], times[1::2], strict=True)]
    longest = sorted(pauses)[-collections:]
    assert printed["pause_ms"] == pytest.approx(sum(longest), rel=0.25)
    entry = manifest(folder)["captures"][-1]
    assert entry["pause_ns"] / 1e6 == pytest.approx(printed["pause_ms"], abs=0.01)
    assert entry["session_end_clock_ns"] - entry["session_start_clock_ns"] > sum(longest) * 1e6


def with_own_mounts(script, *arguments):
    return (*unshare("--mount"), "sh", "-c", f'{script} && exec "$@"', *arguments)


def test_a_sidecar_reads_the_targets_own_memory_limit(tracelift, puppet, folder, tmp_path):
    (tmp_path / "cgroup").write_text("0::/../app\n")
    limits = "cd /sys/fs/cgroup && echo 112582912 >memory.max && echo 100000000 >memory.current"
    container = with_own_mounts(f"mount -t tmpfs none /sys/fs/cgroup && {limits}", "sh")
    with RunningProgram([*container, *puppet.command("grow 300000")]) as target:
        assert (target.read_line(), target.read_line()) == ("ready", "done")
        sidecar = with_own_mounts(
            f'mount --bind "$0" /proc/{target.pid}/cgroup', tmp_path / "cgroup"
        )
        _, message = error(tracelift, "snapshot", "-p", target.pid, "-o", folder, wrapper=sidecar)
    assert "its control group can spare only 9.0 MB" in message


def test_a_limit_that_cannot_be_read_makes_snapshots_careful(tracelift, puppet, folder, tmp_path):
    (tmp_path / "cgroup").write_text("0::/../app\n")
    with puppet.start() as target:
        sidecar = with_own_mounts(
            f'mount --bind "$0" /proc/{target.pid}/cgroup', tmp_path / "cgroup"
        )
        flags = ("snapshot", "-p", target.pid, "-o", folder)
        assert warning_codes(tracelift.json(*flags, wrapper=sidecar)) == {"MEMORY_LIMIT_UNKNOWN"}
        target.ask("grow 1000000")
        assert "limit cannot be read" in error(tracelift, *flags, wrapper=sidecar)[1]


@pytest.fixture
def private_tmp(puppet):
    """The words that run a command with an empty /tmp."""
    if any(path.is_relative_to("/tmp") for path in (puppet.dll, puppet.sdk.host)):
        pytest.skip("needs a cache outside /tmp")
    return lambda options: with_own_mounts(f"mount -t tmpfs -o {options} none /tmp", "sh")


def test_a_program_with_a_private_tmp_is_recorded(tracelift, puppet, folder, private_tmp):
    command = (*private_tmp("rw"), *puppet.command("spin 200", "child", "exit 0"))
    result = tracelift("record", "-o", folder, "--", *command, env={"TMPDIR": "/tmp"})
    assert result.stdout == "ready\ndone\nchild exited with 7\n"
    assert hot_line(tracelift, folder) == puppet.line("spin")


def test_a_program_that_cannot_be_reached_is_not_left_waiting(
    tracelift, puppet, folder, private_tmp
):
    command = (*private_tmp("ro"), *puppet.command("exit 0"))
    result = tracelift("record", "-o", folder, "--", *command, env={"TMPDIR": "/tmp"}, status=3)
    assert "puppet has a private /tmp" in result.stderr
    assert "still running" not in result.stderr


@pytest.mark.parametrize(
    "limit", ["--timeout=300ms", pytest.param("--duration=1s", marks=pytest.mark.release)]
)
def test_the_wait_for_a_runtime_has_a_limit(tracelift, folder, limit):
    script = "echo $$ && exec sleep 600"
    result = tracelift("record", "-o", folder, limit, "--", "sh", "-c", script, status=3)
    assert "started no .NET program" in result.stderr
    assert not Path("/proc", result.stdout.strip()).exists()


def test_a_program_exits_while_the_recorder_is_stopped(tracelift, puppet, folder):
    with puppet.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid)
        os.killpg(run.pid, signal.SIGSTOP)
        target.send("throw 20000\nexit 4")
        assert target.process.wait(PATIENCE) == 4
        os.killpg(run.pid, signal.SIGCONT)
        run.finish()
    assert tracelift.json("top", folder, "--metric", "exceptions")["total"] == 20000


@pytest.mark.release
def test_a_snapshot_that_is_stopped_lets_the_program_go(tracelift, puppet, folder):
    with puppet.start("grow 3000000") as target:
        target.read_line()
        run = tracelift.start("snapshot", "-p", target.pid, "-o", folder)
        wait_until(lambda: any(f.stat().st_size for f in folder.glob(".tracelift-*")), "the walk")
        os.killpg(run.pid, signal.SIGSTOP)
        target.send("exit 4")
        assert target.process.wait(PATIENCE) == 4
        os.killpg(run.pid, signal.SIGCONT)
        run.finish(status=3)


@pytest.mark.release
@pytest.mark.optimised
@pytest.mark.usefixtures("kernel_sampler")
def test_threads_that_have_ended_cost_the_recorder_nothing(tracelift, puppet, folder):
    def kilobytes_after(threads):
        target.ask(f"threads {threads}")
        time.sleep(0.2)
        status = Path(f"/proc/{run.pid}/status").read_text()
        return int(status.split("RssAnon:")[1].split()[0])

    with puppet.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--sampler", "kernel")
        before = kilobytes_after(5000)
        assert kilobytes_after(12000) - before < 600  # Keeping them would take 1,800.
    run.finish()


@pytest.mark.optimised
@pytest.mark.usefixtures("kernel_sampler")
def test_linux_5_15_does_not_time_child_processes(tracelift, puppet, folder, tmp_path):
    source = Path(__file__).parent / "support/linux_5_15.c"
    run_tool(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", tmp_path / "old.so", source])
    with puppet.start() as target:
        flags = ("--json", "--sampler", "kernel", "-p", target.pid)
        run = start_recording(tracelift, folder, *flags, env={"LD_PRELOAD": tmp_path / "old.so"})
        target.ask("spin 50")
        target.ask("child burn 1500")
    assert warning_codes(run.finish().json()) == {"OTHER_PROCESSES"}  # The child is a .NET program.
    assert hot_line(tracelift, folder) == puppet.line("spin")


def test_a_crash_that_loses_the_last_events_is_stated(tracelift, puppet, folder):
    with puppet.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--json")
        target.process.kill()
        assert "PROGRAM_CRASHED" in warning_codes(run.finish().json())
    assert "died of signal 9" in manifest(folder)["warnings"][0]["message"]


def test_arguments_of_a_provider_may_have_several_lines(tracelift, puppet, folder):
    specs = (
        r'FilterAndPayloadSpecs="[AS]First/Stop:-OperationName\r\n[AS]Second/Stop:-OperationName"'
    )
    provider = f"Microsoft-Diagnostics-DiagnosticSource:0x802:4:{specs}"
    commands = ("activity First", "activity Second", "activity Third", "exit 0")
    tracelift("record", "-o", folder, "--providers", provider, "--", *puppet.command(*commands))
    listed = tracelift("events", folder, "--filter", "DiagnosticSource/ActivityStop").stdout
    assert [listed.count(f'"{name}"') for name in ("First", "Second", "Third")] == [1, 1, 0]


def test_allocations_in_a_regular_loop_are_sampled_fairly(tracelift, puppet, folder):
    tracelift("record", "-o", folder, "--alloc", "--", *puppet.command("stride 300000", "exit 0"))
    result = tracelift.json("top", folder, "--metric", "alloc", "--by", "type")
    shares = {row["name"]: row["self_share"] for row in result["types"]}
    # A round's 1,024 bytes divide the stride of ticks. The margin is 5 standard errors.
    assert shares["System.Int64[]"] == pytest.approx(0.25, abs=0.04)
    assert shares["System.Byte[]"] == pytest.approx(0.75, abs=0.04)
    assert "ALLOCATION_TICKS" not in warning_codes(result)


def test_results_from_ticks_say_so(tracelift, puppet, older_runtime, folder):
    command = puppet.command("stride 3000", "exit 0", runtime=older_runtime)
    tracelift("record", "-o", folder, "--alloc", "--", *command)
    assert "ALLOCATION_TICKS" in warning_codes(tracelift.json("top", folder, "--metric", "alloc"))
    assert "ALLOCATION_TICKS" not in warning_codes(tracelift.json("top", folder))


def test_a_lost_exception_is_not_blamed_on_the_way_of_recording(tracelift, puppet, tmp_path):
    def advice(folder):
        return tracelift("top", folder, "--metric", "exceptions").stderr

    tracelift("record", "-o", tmp_path / "ended", "--", *puppet.command("exit 0"))
    assert "the program had none" in advice(tmp_path / "ended")
    with puppet.start() as target:
        run = start_recording(tracelift, tmp_path / "killed", "-p", target.pid)
        target.process.kill()
    run.finish()
    assert "before the program died is missing" in advice(tmp_path / "killed")
    assert "use `tracelift record`" not in advice(tmp_path / "killed")


@pytest.mark.usefixtures("kernel_sampler")
def test_later_commands_repeat_the_recordings_warnings(tracelift, puppet, folder):
    denied = (sys.executable, Path(__file__).parent / "support/deny_perf.py")
    with puppet.start("grow 300000") as target:
        target.read_line()
        target.send("spin 500")
        flags = ("-o", folder, "-d", "300ms", "--heap-every", "1m", "--buffer-size", "1M")
        given = warning_codes(tracelift.json("record", "-p", target.pid, *flags, wrapper=denied))
        tracelift("snapshot", "-p", target.pid, "-o", folder, "--no-gcdump")
    assert given == {"RUNTIME_SAMPLER", "SNAPSHOT_FAILED"}
    assert not list(folder.glob("*.gcdump"))
    packed = tracelift.json("pack", folder)["file"]
    for command in ("info", "top", "tree", "lines", "gc"):
        assert given <= warning_codes(tracelift.json(command, packed)), command
    for command in ("heap", "leaks"):
        assert "SNAPSHOT_FAILED" in warning_codes(tracelift.json(command, folder)), command
    for command in (("top",), ("events", "--count")):
        assert "perf_event_open is denied" in tracelift(*command, folder).stderr
