"""Captures are found by content: in compressed files, archives, pipes and directories."""

import gzip
import io
import tarfile
import zipfile

import pytest

from support.profiles import LEDGER, Script, column, ledger_bytes, warnings


def zipped(data, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("notes.txt", "hello")
        archive.writestr("__MACOSX/run/._追跡.nettrace", "Nettrace")
        archive.writestr("run/追跡.nettrace", data)
    return buffer.getvalue()


def tarred(data):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("run/trace.bin")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


PACKINGS = {
    "plain": lambda data: data,
    "zstd": lambda _: LEDGER.read_bytes(),
    "gzip": gzip.compress,
    "gzip in two members": lambda data: gzip.compress(data[:1000]) + gzip.compress(data[1000:]),
    "zip": zipped,
    "stored zip": lambda data: zipped(data, zipfile.ZIP_STORED),
    "zstd in a tar.gz": lambda _: tarred(LEDGER.read_bytes()),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_any_packing_opens_from_a_file_or_a_pipe(tracelift, tmp_path, packing):
    path = tmp_path / "my träce.GCDUMP"
    path.write_bytes(PACKINGS[packing](ledger_bytes()))
    for info in (
        tracelift.json("info", path, env={"LC_ALL": "C"}),
        tracelift.json("info", "-", stdin=path),
    ):
        assert (info["events"], info["samples"], info["ticks"], info["warnings"]) == (
            17485,
            4944,
            2473,
            [],
        )


@pytest.mark.parametrize("packing", ["zstd", "gzip", "zip", "stored zip"])
def test_a_cut_container_gives_what_came_before(tracelift, packing):
    data = PACKINGS[packing](ledger_bytes())
    info = tracelift.json("info", "-", stdin=data[: len(data) * 3 // 4])
    assert info["samples"] > 1000
    assert {"CUT_OFF", "DAMAGED_CONTAINER"} <= set(warnings(info))


def test_a_wrong_checksum_is_reported(tracelift):
    data = bytearray(gzip.compress(ledger_bytes()))
    data[-6] ^= 1
    assert warnings(tracelift.json("info", "-", stdin=bytes(data))) == ["DAMAGED_CONTAINER"]


def test_endless_packing_is_refused(tracelift):
    data = b"x"
    for _ in range(8):
        data = gzip.compress(data)
    assert tracelift.json("info", "-", stdin=data, status=3)["error"]["code"] == "LIMIT_EXCEEDED"


def test_a_directory_merges_its_captures_once_each(tracelift, tmp_path):
    first = Script(process_id=1).ticks(3, "A").save(tmp_path / "run-1")
    Script(process_id=2).ticks(2, "B").save(tmp_path / "run-2")
    (tmp_path / "run-1.gz").write_bytes(gzip.compress(first.read_bytes()))
    (tmp_path / "run-3").write_bytes(b"Nettrace\x14")
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "older").mkdir()
    Script(process_id=3).ticks(9, "C").save(tmp_path / "older" / "run")
    result = tracelift.json("top", tmp_path)
    assert column(result, "self") == {"A": 3, "B": 2}
    assert warnings(result) == ["FILE_SKIPPED", "DUPLICATE_CAPTURE"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"hello, world", "is not a .nettrace"),
        (
            b"\x14\0\0\0!FastSerialization.1\4\4\1"
            + bytes(12)
            + b"Microsoft.DotNet.Runtime.EventPipeFile",
            ".netperf",
        ),
        (b"PERFILE2" + bytes(100), "perf.data"),
        (b"\x7fELF" + bytes(12) + b"\4\0", "core dump"),
        (b"\0\0\1\0" + bytes(68) + b"\2\0\2\xc0", ".etl"),
        (b"\xfd7zXZ\0", "xz"),
        (b"\x1f\x8bnonsense", "gzip data is damaged"),
    ],
)
def test_other_files_are_named_for_what_they_are(tracelift, tmp_path, content, words):
    path = tmp_path / "x.nettrace"
    path.write_bytes(content)
    message = tracelift.json("top", path, status=3)["error"]["message"]
    assert message.startswith(str(path))
    assert words in message


def test_a_missing_file_and_an_empty_directory_are_errors(tracelift, tmp_path):
    assert tracelift.json("top", tmp_path / "gone", status=3)["error"]["code"] == "FILE_NOT_FOUND"
    assert tracelift.json("top", tmp_path, status=3)["error"]["code"] == "NO_DATA"
