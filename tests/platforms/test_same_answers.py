"""Every analysis command gives the same bytes as on x86-64 Linux."""

import shlex
import shutil

import pytest

from support.paths import CAPTURES, CORPUS
from support.storefront import RECORDINGS, STOREFRONT, unpack

FOR_EVERY_RECORDING = [
    *(f"{command} in.tar.zst" for command in ("explain", "info", "top", "lines", "gc", "leaks")),
    "tree in.tar.zst --json",
    "heap in.tar.zst --json",
    "report in.tar.zst -o out.html",
    "convert in.tar.zst -o out.json -o out.pb.gz -o out.pftrace -o out.folded -o out.svg",
]
FOR_THE_SHOP = [
    *(f"{command} shop --json" for command in ("explain", "info", "top", "lines", "gc", "leaks")),
    "top shop --metric alloc --by type --format csv",
    "top shop --focus (?i)pricing --hide Simulate",
    "tree shop --metric wall --min-share 0.5% --from 1.5s --format markdown",
    "events shop --filter (?i)INFO --json",
    "heap shop --dominators",
    "refs shop CustomerSession",
    "refs shop CustomerSession --format dot",
    "diff fixed shop --json",
    "diff fixed shop --heap",
    "diff fixed shop -o out.html -o out.pb.gz -o out.folded",
    "convert shop --format pyroscope -o out.pb.gz",
    "convert shop/heap-004.nettrace.zst -o out.gcdump -o out.pftrace -o out.svg",
    "pack shop -o out.tar.zst",
    "requests requests.tar.zst",
    "requests requests.tar.zst --json",
    "top missing --json",
]


def outcome(tracelift, command, folder):
    result = tracelift(*shlex.split(command), status=None)
    files = {file.name: file.read_bytes() for file in folder.glob("out.*")}
    for name in files:
        (folder / name).unlink()
    return {"status": result.status, "stdout": result.stdout, "stderr": result.stderr, **files}


def differences(emulated, native, commands, folder):
    found = []
    for command in commands:
        theirs, ours = outcome(emulated, command, folder), outcome(native, command, folder)
        assert ours["status"] in (0, 3) and ours["stdout"] + ours["stderr"]
        for part in ours.keys() | theirs.keys():
            if ours.get(part) != theirs.get(part):
                found.append((command, part))
                print(command, repr(ours.get(part))[:2000], repr(theirs.get(part))[:2000], sep="\n")
    return found


@pytest.mark.parametrize("recording", sorted(CORPUS.rglob("*.tar.zst")), ids=lambda path: path.name)
def test_a_recording_of_the_corpus(emulated, native, tmp_path, recording):
    shutil.copy(recording, tmp_path / "in.tar.zst")
    assert differences(emulated, native, FOR_EVERY_RECORDING, tmp_path) == []


def test_the_other_commands_and_formats(emulated, native, tmp_path):
    unpack(STOREFRONT, tmp_path / "shop")
    unpack(RECORDINGS / "storefront-fs-fixed.tar.zst", tmp_path / "fixed")
    shutil.copy(CAPTURES / "requests/requests-net10.tar.zst", tmp_path / "requests.tar.zst")
    assert differences(emulated, native, FOR_THE_SHOP, tmp_path) == []
