"""Text files as other editors and shells save them, and files that are too large to read."""

import os
import subprocess

import pytest

from support.paths import CORPUS

SAVED_AS = {
    "marked": lambda text: text.encode("utf-8-sig"),
    "marked-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


@pytest.fixture
def recording(tmp_path):
    archive = CORPUS / "recordings/storefront-fs.tar.zst"
    subprocess.run(["tar", "--zstd", "-xf", archive, "-C", tmp_path], check=True)
    return tmp_path / "storefront-fs.trace"


def save_again(file, encoding):
    file.write_bytes(SAVED_AS[encoding](file.read_text()))


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def status_of(result, name):
    return next(row["status"] for row in result["sources"] if row["file"].endswith(name))


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_a_manifest_reads_the_same_in_any_encoding(tracelift, recording, encoding):
    clean = tracelift.json("info", recording)
    manifest = recording / "manifest.json"
    text = manifest.read_text()
    save_again(manifest, encoding)
    assert tracelift.json("info", recording, "--strict") == clean

    manifest.write_text(text.replace('"format_version": 1', '"format_version": 99'))
    save_again(manifest, encoding)
    assert "format version 99" in tracelift("info", recording, status=3).stderr


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda text: text.encode("utf-16")[:400], "DAMAGED_MANIFEST"),
        (lambda text: text.encode("utf-16-le"), "DAMAGED_MANIFEST"),
        (lambda text: text.encode("utf-32"), "DAMAGED_MANIFEST"),
        (lambda text: bytes(len(text)), "DAMAGED_MANIFEST"),
        (lambda text: text.encode().rstrip(b"}\n") + b" " * (33 << 20) + b"}", "FILE_TOO_LARGE"),
    ],
)
def test_a_manifest_that_cannot_be_read_is_reported(tracelift, recording, spoil, code):
    manifest = recording / "manifest.json"
    manifest.write_bytes(spoil(manifest.read_text()))
    assert codes(tracelift.json("gc", recording)).count(code) == 1


@pytest.mark.parametrize("encoding", SAVED_AS)
def test_a_source_in_another_encoding_is_not_edited(tracelift, recording, encoding):
    clean = tracelift("lines", recording)
    for source in recording.rglob("*.fs"):
        save_again(source, encoding)
    result = tracelift("lines", recording)
    assert (result.stdout, result.stderr) == (clean.stdout, clean.stderr)
    assert status_of(tracelift.json("lines", recording), "Pricing.fs") == "verified"


def test_an_edit_shows_in_any_encoding(tracelift, recording):
    source = next(recording.rglob("Pricing.fs"))
    source.write_text("\n" + source.read_text())
    save_again(source, "utf-16le")
    assert status_of(tracelift.json("lines", recording), "Pricing.fs") == "edited"


def test_a_source_over_its_limit_is_not_called_missing(tracelift, recording):
    os.truncate(next(recording.rglob("Pricing.fs")), (64 << 20) + 1)
    result = tracelift.json("lines", recording)
    assert (status_of(result, "Pricing.fs"), codes(result)) == ("too_large", ["FILE_TOO_LARGE"])
    assert "Pricing.fs (too large to read)" in tracelift("lines", recording).stdout


def test_a_pdb_over_its_limit_is_named(tracelift, recording):
    os.truncate(recording / "symbols/storefront-fs.pdb", 1 << 31)
    assert "storefront-fs.pdb is over 2.0 GB" in tracelift("top", recording).stderr


@pytest.mark.parametrize("time", ["1d", "1 day", "2w", "1d12h"])
def test_days_and_weeks_are_times(tracelift, recording, time):
    whole = tracelift.json("top", recording)["total"]
    assert tracelift.json("top", recording, "--to", time)["total"] == whole


def test_a_day_has_24_hours(tracelift, recording):
    tracelift("top", recording, "--from", "86399s", "--to", "1d")
    tracelift("top", recording, "--from", "86400s", "--to", "1d", status=2)
