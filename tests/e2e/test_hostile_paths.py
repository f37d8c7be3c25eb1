"""Paths in an archive, a manifest or a PDB lead neither writing nor a report's reading astray."""

import io
import json
import subprocess
import tarfile
import zipfile

import pytest

from support.paths import CORPUS

SECRET = "hunter2-not-for-the-report"
COMMANDS = [
    ["info"],
    ["lines"],
    ["leaks"],
    ["convert", "-o", "out.pb.gz"],
    ["report", "-o", "out.html"],
]


@pytest.fixture
def recording(tmp_path):
    packed = CORPUS / "recordings/storefront-cs.tar.zst"
    subprocess.run(["tar", "--zstd", "-xf", packed, "-C", tmp_path], check=True)
    (tmp_path / "private").mkdir()
    (tmp_path / "private/secrets.cs").write_text(f"{SECRET}\n" * 100)
    (tmp_path / "a/b/work").mkdir(parents=True)
    return tmp_path / "storefront-cs.trace"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def check_commands(tracelift, tmp_path, capture):
    before, work = contents(tmp_path), tmp_path / "a/b/work"
    for command, *options in COMMANDS:
        result = tracelift(command, capture, *options, cwd=work, env={"TMPDIR": work})
        assert SECRET not in result.stdout + result.stderr
    after = contents(tmp_path)
    assert SECRET.encode() not in after.pop(work / "out.html") + after.pop(work / "out.pb.gz")
    assert after == before


def escapes(tmp_path):
    return ["../escaped", "../../../private/secrets.cs", f"{tmp_path}/escaped", "..\\..\\escaped"]


def test_names_and_links_in_a_tar(tracelift, recording, tmp_path):
    with tarfile.open(tmp_path / "hostile.tar", "w") as archive:
        for name in escapes(tmp_path):
            member = tarfile.TarInfo(name)
            member.size = 4
            archive.addfile(member, io.BytesIO(b"evil"))
        for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE):
            link = tarfile.TarInfo("sources/Pricing.cs")
            link.type, link.linkname = kind, str(tmp_path / "private/secrets.cs")
            archive.addfile(link)
        next(recording.rglob("Pricing.cs")).unlink()
        archive.add(recording, "../..")
    check_commands(tracelift, tmp_path, tmp_path / "hostile.tar")


def test_names_in_a_zip(tracelift, recording, tmp_path):
    with zipfile.ZipFile(tmp_path / "hostile.zip", "w") as archive:
        for name in escapes(tmp_path):
            archive.writestr(name, "evil")
        for file in filter(lambda path: path.is_file(), recording.rglob("*")):
            archive.writestr(f"../../{file.relative_to(recording)}", file.read_bytes())
    check_commands(tracelift, tmp_path, tmp_path / "hostile.zip")


def test_paths_in_a_manifest_and_links_in_a_folder(tracelift, recording, tmp_path):
    secret = tmp_path / "private/secrets.cs"
    manifest = json.loads((recording / "manifest.json").read_text())
    for capture in manifest["captures"]:
        capture["file"] = str(secret)
    (recording / "manifest.json").write_text(json.dumps(manifest))
    source = next(recording.rglob("Pricing.cs"))
    source.unlink()
    source.symlink_to(secret)
    check_commands(tracelift, tmp_path, recording)
    tracelift("pack", recording, "-o", tmp_path / "packed.tar.zst")
    unpacked = subprocess.run(
        ["zstd", "-dc", tmp_path / "packed.tar.zst"], capture_output=True, check=True
    )
    assert b"trace.nettrace" in unpacked.stdout
    assert SECRET.encode() not in unpacked.stdout


def rename_document(recording, old, new):
    pdb = recording / "symbols/storefront-cs.pdb"
    assert len(old) == len(new)
    assert old in pdb.read_bytes()
    pdb.write_bytes(pdb.read_bytes().replace(old, new))


def test_a_pdb_cannot_climb_out_of_the_source_folder(tracelift, recording, tmp_path):
    rename_document(recording, b"\x0aPricing.cs", b"\x0asecrets.cs")
    rename_document(recording, b"\x0dstorefront-cs", b"\x0d../../private")
    (tmp_path / "a/src").mkdir()
    result = tracelift("lines", recording, "--source", tmp_path / "a")
    assert "../../private/secrets.cs" in result.stdout
    assert SECRET not in result.stdout


def test_a_report_holds_only_the_text_that_was_compiled(tracelift, recording, tmp_path):
    def page():
        return tracelift("report", recording, "--source", tmp_path / "private", "-o", "-").stdout

    assert "Stands in for one step of a real model." in page()
    rename_document(recording, b"\x0aPricing.cs", b"\x0asecrets.cs")
    assert "its text is left out" in page()
    assert SECRET not in page()
