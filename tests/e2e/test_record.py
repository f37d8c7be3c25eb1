"""record and ps against live programs that the tests start."""

import json
import os
import pty
import re
import shutil
import signal
import stat
import subprocess
import uuid
from pathlib import Path

import pytest

from devkit.process import RunningProgram
from support.recording import (
    error,
    hot_line,
    manifest,
    self_time,
    start_recording,
    unshare,
    wait_until,
    warning_codes,
)


@pytest.fixture(params=["newest", "older"])
def runtime(request, dotnet):
    return dotnet.sdk if request.param == "newest" else request.getfixturevalue("older_runtime")


def printed(run, text):
    wait_until(lambda: text in run.output().stdout, f"the program to print {text!r}")


def tell(run, line):
    run.process.stdin.write(f"{line}\n".encode())
    run.process.stdin.flush()


@pytest.mark.parametrize("sampler", ["auto", "runtime"])
def test_attach_records_cpu_lines_gc_exceptions_and_locks(
    tracelift, puppet, runtime, folder, sampler
):
    secret = uuid.uuid4().hex
    with puppet.start(runtime=runtime, env={"PUPPET_SECRET": secret}) as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--sampler", sampler)
        for command in ("spin 400", "throw 25", "lock", "alloc 10"):
            target.ask(command)
        wait_until(lambda: self_time(tracelift, folder, "Puppet.Spin"), "the growing trace")
        run.signal(signal.SIGINT)
        summary = run.finish().stdout
        assert target.ask("pid") == str(target.pid)

    assert "Puppet.Spin" in summary
    assert f"Next: tracelift lines {folder}" in summary
    assert hot_line(tracelift, folder) == puppet.line("spin")
    assert tracelift.json("top", folder, "--metric", "exceptions")["total"] == 25
    assert tracelift.json("top", folder, "--metric", "contention")["total"] > 0
    assert "induced" in tracelift("gc", folder).stdout.lower()
    assert tracelift.json("info", folder, "--strict")["lost_events"] == 0

    stored = manifest(folder)
    assert stored["process"]["command_line"] == puppet.command(runtime=runtime)
    assert stored["runtime"]["version"].startswith(f"{runtime.major}.")
    assert stored["end"]["reason"] == "signal"
    assert [(c["file"], c["complete"]) for c in stored["captures"] if c["kind"] != "samples"] == [
        ("trace.nettrace", True),
        ("rundown.nettrace", True),
    ]
    for path in (folder, *folder.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
        content = path.read_bytes() if path.is_file() else b""
        assert secret.encode() not in content and secret.encode("utf-16-le") not in content


def test_launch_leaves_the_program_its_streams_and_stores_its_status(
    tracelift, puppet, runtime, folder
):
    command = puppet.command("spin 200", runtime=runtime)
    result = tracelift("record", "-o", folder, "--", *command, stdin="child\nexit 42\n")
    assert result.stdout == "ready\ndone\nchild exited with 7\n"
    assert "exited with status 42" in result.stderr
    assert "warning" not in result.stderr
    assert tracelift.json("info", folder)["exit_code"] == 42
    assert hot_line(tracelift, folder) == puppet.line("spin")


@pytest.mark.parametrize("sampler", ["auto", "runtime"])
def test_the_summary_reads_only_leaves_and_agrees_with_top(tracelift, puppet, folder, sampler):
    command = puppet.command("spin 300", "throw 500", "exit 0")
    printed = tracelift(
        "record", "-o", folder, "--sampler", sampler, "--json", "--", *command
    ).stdout
    summary = json.loads(printed[printed.index("{") :])["functions"]
    assert summary[0]["name"] == "Puppet.Spin"
    top = tracelift.json("top", folder, "-n", len(summary))["functions"]
    assert [row["self"] for row in summary] == [row["self"] for row in top]


def test_launch_records_from_the_first_instruction(tracelift, puppet, folder):
    result = tracelift("record", "-o", folder, "--json", "--", *puppet.command("throw 3", "exit 0"))
    assert '"exit_code": 0' in result.stdout
    assert tracelift.json("top", folder, "--metric", "exceptions")["total"] == 3


def test_alloc_providers_exact_frames_and_no_sources(tracelift, puppet, folder):
    commands = ("alloc 1000000", "event 5", "env DOTNET_TieredPGO", "env DOTNET_ReadyToRun")
    flags = ("--alloc", "--exact-frames", "--no-sources", "--providers", "Puppet-Évents::Verbose")
    result = tracelift("record", "-o", folder, *flags, "--", *puppet.command(*commands))
    assert result.stdout.split()[-2:] == ["0", "0"]
    assert tracelift.json("info", folder)["exact_frames"] is True
    assert tracelift.json("info", folder)["events_by_provider"]["Puppet-Évents"] >= 5
    top = tracelift.json("top", folder, "--metric", "alloc")["functions"][0]
    assert top["name"] == "Puppet.Allocate"
    assert top["self"] == pytest.approx(1000000 * 1024, rel=0.05)  # Five standard errors.
    assert (folder / "symbols/puppet.pdb").read_bytes() == puppet.pdb.read_bytes()
    assert not (folder / "sources").exists()


def test_dotnet_run_records_the_program_and_not_the_sdk(tracelift, dotnet, puppet, folder):
    output = f"--property:OutDir={puppet.output}/"
    command = (dotnet.sdk.host, "run", "--no-build", output, "--project", puppet.source)
    tracelift("record", "-o", folder, "--", *command, "--", "spin 200", env=dotnet.sdk.env)
    assert manifest(folder)["process"]["name"] == "puppet"
    assert hot_line(tracelift, folder) == puppet.line("spin")


def test_the_sdk_is_told_from_other_folders_of_that_name(tracelift, puppet, folder, tmp_path):
    tool = shutil.copytree(puppet.output, tmp_path / "sdk/dotnet/sdk/10.0.100/Roslyn")
    (tool.parent / "dotnet.dll").touch()
    program = shutil.copytree(puppet.output, tmp_path / "sdk/2.0")
    script = 'for folder; do "$0" "$folder/puppet.dll" "exit 0"; done'
    tracelift("record", "-o", folder, "--", "sh", "-c", script, puppet.sdk.host, tool, program)
    assert manifest(folder)["process"]["command_line"][1] == str(program / "puppet.dll")


def test_a_warning_names_a_file_as_the_program_sees_it(tracelift, dotnet, puppet, folder, tmp_path):
    copy = shutil.copytree(puppet.output, tmp_path / "out")
    shutil.copy(dotnet.build("echo").pdb, copy / "puppet.pdb")
    # The assembly holds the path of the right PDB.
    (copy / "puppet.dll").write_bytes(puppet.dll.read_bytes().replace(b"/obj/", b"/was/"))
    result = tracelift("record", "-o", folder, "--", puppet.sdk.host, copy / "puppet.dll", "exit 0")
    assert f" {copy}/puppet.pdb" in result.stderr


def test_a_command_line_too_long_for_the_runtime_to_report(tracelift, puppet, folder):
    with puppet.start("x" * 40000) as target:
        result = tracelift.json("record", "-p", target.pid, "-o", folder, "-d", "50ms")
    assert result["runtime_version"].startswith(f"{puppet.sdk.major}.")


def test_a_script_goes_on_to_further_programs_after_the_recording(tracelift, puppet, folder):
    script = '"$@" "exit 1"; "$@" "exit 2"; echo "second gave $?"'
    result = tracelift("record", "-o", folder, "--", "sh", "-c", script, "sh", *puppet.command())
    assert result.stdout == "ready\nready\nsecond gave 2\n"


@pytest.mark.parametrize("sent_to", ["terminal", "recorder"])
def test_ctrl_c_reaches_a_launched_program_once(tracelift, puppet, folder, sent_to):
    keyboard, terminal = pty.openpty()
    wrapper = ("sh", "-c", 'exec "$@" <>"$0"', os.ttyname(terminal))  # Opening it makes it ours.
    run = start_recording(tracelift, folder, "--", *puppet.command("interrupts"), wrapper=wrapper)
    printed(run, "0\n")
    if sent_to == "terminal":
        os.write(keyboard, b"\3")
    else:
        run.signal(signal.SIGINT)
    printed(run, "interrupt 1")
    wait_until(lambda: manifest(folder)["captures"][0]["complete"], "the trace to end")
    os.write(keyboard, b"sleep 200\nexit 5\n")
    assert "interrupt 2" not in run.finish().stdout
    assert {"reason": "signal", "exit_code": 5}.items() <= manifest(folder)["end"].items()
    os.close(keyboard)
    os.close(terminal)


def test_duration_ends_a_launched_program_unless_told_to_wait(tracelift, puppet, tmp_path):
    flags = ("record", "--duration", "300ms", "-o")
    tracelift(*flags, tmp_path / "ended", "--", *puppet.command("sleep 100000"))
    end = manifest(tmp_path / "ended")["end"]
    assert end["reason"] == "duration"
    assert end.get("exit_signal") == signal.SIGTERM or end["exit_code"] == 128 + signal.SIGTERM
    assert tracelift.json("info", tmp_path / "ended")["complete"]

    command = ("--wait", "--", *puppet.command())
    run = tracelift.start(*flags, tmp_path / "waited", *command, stdin=subprocess.PIPE)
    wait_until(lambda: "runs on" in run.output().stderr, "the recording to stop")
    run.finish(stdin=b"exit 9\n")
    assert manifest(tmp_path / "waited")["end"]["exit_code"] == 9


def test_a_program_that_starts_after_the_timeout_is_not_kept_waiting(tracelift, puppet, tmp_path):
    late = ("sh", "-c", 'read -r go; exec "$@"', "sh", *puppet.command("exit 0"))
    flags = ("--timeout", "100ms", "--wait", "-o", tmp_path / "r")
    run = tracelift.start("record", *flags, "--", *late, stdin=subprocess.PIPE)
    wait_until(lambda: "runs on" in run.output().stderr, "the recorder to give up")
    assert "started no .NET program" in run.finish(3, stdin=b"go\n").stderr


def test_max_size_and_sigterm_stop_cleanly(tracelift, puppet, tmp_path):
    with puppet.start("spin 1") as target:
        result = tracelift.json("record", "-p", target.pid, "-o", tmp_path / "a", "--max-size=500K")
        assert result["stop_reason"] == "max_size"
        assert 250 << 10 < result["bytes"] < 1000 << 10
        run = start_recording(tracelift, tmp_path / "b", "-p", target.pid)
        run.signal(signal.SIGTERM)
        run.finish()
    for name in "ab":
        assert tracelift.json("info", tmp_path / name, "--strict")["complete"]


def test_a_killed_target_keeps_its_names_and_lines(tracelift, puppet, runtime, folder):
    with puppet.start(runtime=runtime) as target:
        target.ask("spin 1")  # Main and Obey are compiled before the recording, Spin's loop in it.
        run = start_recording(tracelift, folder, "-p", target.pid)
        target.send("spin 100000")
        wait_until(lambda: self_time(tracelift, folder, "Puppet.Spin") > 300, "samples")
        target.process.kill()
        assert re.search("The program (died of signal 9|ended abruptly)", run.finish().stdout)
    info = tracelift.json("info", folder)
    assert not info["complete"]
    assert info["unknown_frame_share"] < 0.02
    assert hot_line(tracelift, folder) == puppet.line("spin")
    lines = tracelift.json("lines", folder)["lines"]
    assert puppet.line("call-spin")[1] in [row["line"] for row in lines if row["share"] > 0.9]


def test_a_killed_recorder_leaves_a_recording_and_a_healthy_program(tracelift, puppet, folder):
    run = start_recording(tracelift, folder, "--", *puppet.command("pid"), stdin=subprocess.PIPE)
    tell(run, "spin 500")
    printed(run, "done")
    wait_until((folder / "symbols/puppet.pdb").exists, "the symbols")
    wait_until(lambda: self_time(tracelift, folder, "Puppet.Spin") > 100, "samples")
    run.signal(signal.SIGKILL)
    run.process.wait()
    tell(run, "child")
    printed(run, "child exited with 7")
    assert "end" not in manifest(folder)
    assert hot_line(tracelift, folder) == puppet.line("spin")
    # The lock died with its holder.
    tracelift("record", "-p", run.output().stdout.split()[1], "-o", folder / "2", "-d", "50ms")
    run.process.stdin.close()


def test_a_full_disk_is_other_and_harms_nothing(tracelift, puppet, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=500k none "$0" && "$@"; s=$?; cp -r "$0/r" "$0/.."; exit $s'
    with puppet.start() as target:
        target.send("spin 1500")
        wrapper = (*unshare("--mount"), "sh", "-c", script, disk)
        code, message = error(
            tracelift, "record", "-p", target.pid, "-o", disk / "r", wrapper=wrapper
        )
        assert (code, "No space left" in message) == ("OTHER", True)
        assert target.read_line() == "done"
    assert "CUT_OFF" in warning_codes(tracelift.json("info", tmp_path / "r"))
    assert hot_line(tracelift, tmp_path / "r") == puppet.line("spin")


def test_a_stopped_target_times_out(tracelift, puppet, folder, tmp_path):
    with puppet.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--timeout", "1s")
        target.process.send_signal(signal.SIGSTOP)
        try:
            run.signal(signal.SIGINT)
            flags = ("-p", target.pid, "-o", tmp_path / "new", "--timeout", "200ms")
            code, message = error(tracelift, "snapshot", *flags)
            assert (code, f"kill -CONT {target.pid}" in message) == ("ATTACH_FAILED", True)
            assert "timed out" in run.finish().stderr
            assert error(tracelift, "record", *flags)[0] == "ATTACH_FAILED"
        finally:
            target.process.send_signal(signal.SIGCONT)
        assert target.ask("spin 1") == "done"
    assert not (tmp_path / "new").exists()


def test_one_cpu_recording_at_a_time(tracelift, puppet, folder, tmp_path):
    with puppet.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid)
        second = ("-p", target.pid, "-o", tmp_path / "second")
        assert error(tracelift, "record", *second)[0] == "ALREADY_PROFILING"
        assert error(tracelift, "record", *second, "--runtime", "dotnet")[0] == "ALREADY_PROFILING"
        assert error(tracelift, "record", *second, "--runtime", "jvm")[0] == "UNSUPPORTED_RUNTIME"
        assert not (tmp_path / "second").exists()
        tracelift("snapshot", "-p", target.pid, "-o", folder)
        run.signal(signal.SIGINT)
        run.finish()
        kinds = [c["kind"] for c in manifest(folder)["captures"] if c["kind"] != "samples"]
        assert kinds == ["trace", "rundown", "heap"]

        before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
        _, message = error(tracelift, "record", "-p", target.pid, "-o", folder, status=2)
        assert "never overwritten" in message
        assert before == {path: path.read_bytes() for path in before}


def test_diagnostics_switched_off_is_attach_failed(tracelift, puppet, folder):
    off = {"DOTNET_EnableDiagnostics": "0"}
    with puppet.start(env=off) as target:
        code, message = error(tracelift, "record", "-p", target.pid, "-o", folder)
    assert (code, "DOTNET_EnableDiagnostics" in message) == ("ATTACH_FAILED", True)


def test_ps_and_name_find_a_program_with_its_own_tmpdir(tracelift, dotnet, puppet, tmp_path):
    name = f"puppet-{uuid.uuid4().hex[:12]}"
    (tmp_path / name).symlink_to(puppet.launcher)
    command, env = [tmp_path / name, "sleep 1"], {**dotnet.sdk.env, "TMPDIR": str(tmp_path)}
    with RunningProgram(command, env) as first:
        first.read_line()
        (row,) = tracelift.json("ps", name)["processes"]
        assert (row["pid"], row["command_line"]) == (first.pid, f"{tmp_path / name} 'sleep 1'")
        assert re.fullmatch(rf"{dotnet.sdk.major}\.\d+\.\d+.*", row["runtime_version"])
        result = tracelift.json("record", "-n", name, "-o", tmp_path / "r", "-d", "50ms")
        assert result["pid"] == first.pid
        code, message = error(tracelift, "snapshot", "-n", name[:-1], "-o", tmp_path / "s")
        assert (code, f"Did you mean {name}?" in message) == ("PROCESS_NOT_FOUND", True)

        with RunningProgram(command, env) as second:
            second.read_line()
            _, message = error(tracelift, "snapshot", "-n", name, "-o", tmp_path / "s", status=2)
            assert str(first.pid) in message and str(second.pid) in message
            second.process.kill()
        assert list(tmp_path.glob(f"dotnet-diagnostic-{second.pid}-*"))
        assert "No such .NET process" in tracelift("ps", second.pid).stdout


def test_a_program_in_a_container_is_found_with_its_files(tracelift, puppet, folder, tmp_path):
    inside = tmp_path / "inside"
    inside.mkdir()
    container = unshare("--mount", "--pid", "--fork", "--mount-proc", "--kill-child")
    script = 'mount -t tmpfs none "$0" && cp "$1"/* "$0" && TMPDIR="$0" exec "$2" "$0/puppet.dll"'
    command = [*container, "sh", "-c", script, inside, puppet.output, puppet.sdk.host]
    with RunningProgram(command) as outer:
        assert (outer.read_line(), outer.ask("pid")) == ("ready", "1")
        pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
        assert [row["name"] for row in tracelift.json("ps", pid)["processes"]] == ["puppet"]
        run = start_recording(tracelift, folder, "-p", pid)
        outer.ask("spin 200")
    run.finish()
    assert not list(inside.iterdir())
    assert manifest(folder)["process"]["inner_pid"] == 1
    assert hot_line(tracelift, folder) == puppet.line("spin")
