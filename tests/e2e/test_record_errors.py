"""The recorder's refusals. These need no .NET: a small stand-in plays the runtime."""

import os
import struct
import sys

import pytest

from devkit.process import RunningProgram
from support.recording import error, wait_until

# Listens where a runtime would, and gives the answers in its arguments in turn.
STAND_IN = """
import os, socket, sys, threading
start = open("/proc/self/stat").read().rsplit(")", 1)[1].split()[19]
server = socket.socket(socket.AF_UNIX)
os.chdir(sys.argv[1])
server.bind(f"{sys.argv[2]}dotnet-diagnostic-{os.getpid()}-{start}-socket")
server.listen()
def serve():
    for answer in sys.argv[3:]:
        with server.accept()[0] as connection:
            connection.recv(65536)
            if answer == "exit":
                os._exit(0)
            connection.sendall(bytes.fromhex(answer))
    threading.Event().wait()
threading.Thread(target=serve, daemon=True).start()
print("ready", flush=True)
sys.stdin.read()
"""


def reply(payload, command=0):
    header = b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20 + len(payload), 0xFF, command, 0)
    return (header + payload).hex()


def refusal(code):
    return reply(struct.pack("<I", code), 0xFF)


def process_info(version):
    texts = [f"{text}\0" for text in ("app", "Linux", "x64", "app", version)]
    return reply(
        bytes(24) + b"".join(struct.pack("<I", len(t)) + t.encode("utf-16-le") for t in texts)
    )


def stand_in(folder, *answers, prefix=""):
    running = RunningProgram([sys.executable, "-c", STAND_IN, folder, prefix, *answers])
    assert running.read_line() == "ready"
    return running


@pytest.mark.parametrize("command", ["record", "snapshot"])
@pytest.mark.parametrize(
    ("answers", "code", "words"),
    [
        ([refusal(0x80131385)], "UNSUPPORTED_RUNTIME", ".NET 6 or later"),
        ([b"HTTP/1.1 400 Bad Request".hex()], "ATTACH_FAILED", "does not answer as"),
        ([reply(bytes(30))], "ATTACH_FAILED", "does not answer as"),
        ([], "ATTACH_FAILED", "timed out"),
        ([process_info("8.0.1"), "exit"], "PROCESS_NOT_FOUND", "has exited"),
    ],
    ids=["old", "garbled", "short", "silent", "exits"],
)
def test_a_failure_keeps_its_code(tracelift, tmp_path, command, answers, code, words):
    timeout = "10s" if answers else "100ms"
    with stand_in(tmp_path, *answers) as target:
        flags = ("-p", target.pid, "-o", tmp_path / "r", "--timeout", timeout)
        found, message = error(tracelift, command, *flags)
    assert (found, words in message) == (code, True), message
    assert not (tmp_path / "r").exists()


@pytest.mark.parametrize("command", ["record", "snapshot"])
def test_an_exited_program_is_not_found(tracelift, tmp_path, command):
    with stand_in(tmp_path) as target:
        target.process.kill()
        os.waitid(os.P_PID, target.pid, os.WEXITED | os.WNOWAIT)  # Unreaped, so its id stays ours.
        assert error(tracelift, command, "-p", target.pid, "-o", "r")[0] == "PROCESS_NOT_FOUND"


def test_a_closed_socket_is_permission_denied(tracelift, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    without_privilege = ("setpriv", "--bounding-set=-all", "--inh-caps=-all")
    with stand_in(folder, prefix=f"{folder}/") as target:
        next(folder.iterdir()).chmod(0)
        wrapper = () if os.geteuid() else without_privilege
        code, _ = error(tracelift, "record", "-p", target.pid, "-o", folder / "r", wrapper=wrapper)
    assert code == "PERMISSION_DENIED"


def test_a_program_that_is_not_dotnet_is_unsupported(tracelift, tmp_path):
    with RunningProgram(["cat"]) as target:
        for command in ("record", "snapshot"):
            code, _ = error(tracelift, command, "-p", target.pid, "-o", tmp_path / "r")
            assert code == "UNSUPPORTED_RUNTIME"
        assert tracelift.json("ps", target.pid)["processes"] == []


def test_ps_asks_a_self_contained_program_for_its_version(tracelift, tmp_path):
    with stand_in(tmp_path, process_info("9.0.4+0123abc")) as target:
        versions = [
            tracelift.json("ps", target.pid)["processes"][0]["runtime_version"] for _ in "12"
        ]
    assert versions == ["9.0.4", None]


def test_a_launch_that_records_nothing_says_why_and_leaves_nothing(tracelift, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    flags, env = ("-o", folder / "r", "--"), {"TMPDIR": folder}
    code, message = error(tracelift, "record", *flags, "sh", "-c", "exit 4", env=env)
    assert (code, "exited with status 4" in message) == ("UNSUPPORTED_RUNTIME", True)
    assert error(tracelift, "record", *flags, folder / "absent", env=env)[0] == "OTHER"
    wait_until(lambda: not list(folder.iterdir()), "the folder to be empty")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-o r", "exactly one process"),
        ("-o r -n a -- true", "exactly one process"),
        ("-- true", "needs a folder"),
        ("-o r dotnet app.dll", 'does not expect "dotnet"'),
        ("-o r -p 0", "a process id"),
        ("-o r --duration 0 -- true", "above 0"),
        ("-o r --max-size 0 -- true", "above 0"),
        ("-o r --timeout 0 -- true", "above 0"),
        ("-o r --heap-every 1ms -- true", "100ms or more"),
        ("-o r --buffer-size 0 -- true", "1M to 4095M"),
        ("-o r --buffer-size 4G -- true", "1M to 4095M"),
        ("-o r --no-cpu -- true", "nothing to record"),
        ("-o r --exact-frames -n a", "launches"),
        ("-o r --providers A:xyz -- true", "hexadecimal"),
        ("-o r --providers A,,B -- true", "no name"),
        pytest.param(f"-o r --providers {'A' * 40000} -- true", "too long", id="long"),
        ("-o taken -- true", "not empty"),
        ("-o taken/file -- true", "is a file"),
    ],
)
def test_a_bad_request_is_refused_before_anything_starts(tracelift, tmp_path, flags, words):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/file").touch()
    _, message = error(tracelift, "record", *flags.split(), status=2, cwd=tmp_path)
    assert words in message
    assert not (tmp_path / "r").exists()
