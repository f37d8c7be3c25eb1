"""The recording format is a promise: the committed version-1 recordings must always open."""

import json
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from devkit.dotnet import marked_line
from support.paths import CORPUS
from support.recording import check_storefront, error, manifest, warning_codes

RECORDINGS = CORPUS / "recordings"
READERS = ["info", "top", "tree", "lines", "gc", "events", "heap", "leaks"]


def unpack(archive, into):
    subprocess.run(["tar", "--zstd", "-xf", archive, "-C", into], check=True)
    return next(into.iterdir())


@pytest.fixture
def folder(tmp_path):
    return unpack(RECORDINGS / "storefront-cs.tar.zst", tmp_path)


@pytest.mark.parametrize(("name", "rounds"), [("storefront-fs", 4), ("storefront-cs", 2)])
def test_version_1_recordings_give_the_known_answers(tracelift, tmp_path, name, rounds):
    packed = RECORDINGS / f"{name}.tar.zst"
    unpacked = unpack(packed, tmp_path)
    assert manifest(unpacked)["format_version"] == 1
    for recording in (packed, unpacked):
        check_storefront(tracelift, recording, CORPUS / name, rounds)


def test_an_optimised_methods_first_statement_keeps_its_allocations(tracelift):
    recording = CORPUS / "recordings/storefront-cs.tar.zst"
    hottest = tracelift.json("lines", recording, "--metric", "alloc")["lines"][0]
    assert hottest["line"] == marked_line(CORPUS / "storefront-cs", "new-page-cache")[1]
    assert hottest["self"] == pytest.approx(2000 * 4096, rel=0.1)


def test_the_shops_recordings_give_the_known_answers(tracelift):
    shop, source = RECORDINGS / "shop-fs.tar.zst", CORPUS / "shop-fs"
    lines = tracelift.json("lines", shop, "-n", 0)["lines"]
    shares = {(Path(row["file"]).name, row["line"]): row["share"] for row in lines}
    assert shares[marked_line(source, "call-catalogue")] > 0.5
    assert shares[marked_line(source, "call-basket")] < 0.2
    (leak,) = tracelift.json("leaks", shop)["leaks"]
    assert (leak["holder"], leak["field"], leak["confidence"]) == ("Shop.Ledger", "recent", "high")
    assert tracelift.json("leaks", RECORDINGS / "shop-fs-fixed.tar.zst")["leaks"] == []


def test_the_fixed_run_has_no_leak(tracelift):
    result = tracelift.json("leaks", RECORDINGS / "storefront-fs-fixed.tar.zst", "--strict")
    assert len(result["snapshots"]) == 2
    assert [row["type"] for row in result["suspects"] if row["confidence"] != "low"] == []
    assert "Storefront.CustomerSession" not in [row["type"] for row in result["suspects"]]


@pytest.mark.parametrize("packed", sorted(RECORDINGS.iterdir()), ids=lambda path: path.name)
def test_recordings_hold_no_home_folder(packed, tmp_path):
    for file in filter(lambda path: path.is_file(), unpack(packed, tmp_path).rglob("*")):
        content = subprocess.run(["zstd", "-dcf", file], capture_output=True, check=True).stdout
        for text in ("/home/", "/root/", str(CORPUS)):
            assert text.encode() not in content and text.encode("utf-16-le") not in content, file


def test_every_command_refuses_a_newer_format(tracelift, folder, tmp_path):
    (folder / "manifest.json").write_text(json.dumps({**manifest(folder), "format_version": 3}))
    packed = tmp_path / "newer.tar"
    subprocess.run(["tar", "-cf", packed, "-C", folder, "manifest.json", "."], check=True)
    for recording in (folder, packed):
        for words in (
            *([command, recording] for command in READERS),
            ["refs", recording, "CustomerSession"],
            ["diff", recording, recording],
            ["convert", recording, "-o", tmp_path / "out.pb.gz"],
            ["report", recording, "-o", tmp_path / "out.html"],
            ["pack", folder],
        ):
            code, message = error(tracelift, *words)
            assert code == "UNSUPPORTED_FORMAT", words
            assert "version 2" in message and "Upgrade" in message


def test_a_recording_opens_whatever_became_of_its_manifest(tracelift, folder):
    expected = tracelift.json("top", folder)
    file, text = folder / "manifest.json", (folder / "manifest.json").read_text()
    file.write_text(json.dumps({**json.loads(text), "later_key": 1}))
    assert tracelift.json("top", folder) == expected
    file.unlink()
    # Only the manifest says exactly when a snapshot paused the program, which bears on waiting.
    bare = tracelift.json("top", folder)
    assert (bare["functions"], bare["warnings"]) == (expected["functions"], [])
    for content in ('{"format_version": 3}', ""):
        file.write_text(content)
        assert tracelift.json("top", folder) == bare
    file.write_text(text[:200])
    damaged = tracelift.json("top", folder)
    assert damaged["functions"] == expected["functions"]
    assert warning_codes(damaged) == {"DAMAGED_MANIFEST"}
    assert error(tracelift, "top", folder, "--strict")[0] == "DAMAGED_INPUT"


def test_pack_holds_exactly_the_files_and_repeats_itself(tracelift, folder, tmp_path):
    (folder / "sources" / ("é" * 90)).mkdir()
    (folder / "sources" / ("é" * 90) / ".Grüße.fs").write_text("hello")

    def files(root):
        return {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()}

    expected = files(folder)
    (folder / ".tracelift-1-0").write_text("unfinished")
    (folder / "sources/link").symlink_to(folder / "manifest.json")
    result = tracelift.json("pack", f"{folder}/")
    assert (result["files"], warning_codes(result)) == (len(expected), {"FILE_SKIPPED"})
    packed = tmp_path / f"{folder.name}.tar.zst"
    assert (result["bytes"], stat.S_IMODE(packed.stat().st_mode)) == (packed.stat().st_size, 0o600)
    assert tracelift("pack", folder, "-o", "-").stdout_bytes == packed.read_bytes()
    (tmp_path / "out").mkdir()
    assert files(unpack(packed, tmp_path / "out")) == expected


def test_pack_refuses_what_is_no_recording(tracelift, folder):
    assert "inside" in error(tracelift, "pack", folder, "-o", folder / "x.tar.zst", status=2)[1]
    assert "is a file" in error(tracelift, "pack", folder / "trace.nettrace", status=2)[1]
    assert error(tracelift, "pack", folder / "symbols")[0] in ("NO_DATA", "UNSUPPORTED_FORMAT")
    shutil.rmtree(folder)
    assert error(tracelift, "pack", folder)[0] == "FILE_NOT_FOUND"
