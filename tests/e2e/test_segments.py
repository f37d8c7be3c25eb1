"""Reading flight recordings, times from the end, and the manual's service files."""

import json
import random
import re
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from devkit.cache import ROOT
from support.recording import error, warning_codes
from support.trace_writer import TraceWriter, utf16

NAMES = ("App.First", "App.Second", "App.Third")


def write_segment(path, number):
    """Ten samples and a throw in a method of its own, 10 ms after those of the segment before."""
    trace, start = TraceWriter(), 10 * (number - 1)
    trace.method(start, 0x1000 * number, 0x100, NAMES[number - 1], thread=10 + number)
    for ms in range(start, start + 10):
        trace.sample(ms, [0x1000 * number + 8], thread=number)
    thrown = utf16("E") + utf16(str(number)) + trace.pack("PI2H", 0, 0, 0, 0)
    trace.event(start + 9, 80, thrown, version=1, thread=number)
    subprocess.run(["zstd", "-q", "--rm", trace.save(path / f"{number:06}.nettrace")], check=True)


@pytest.fixture
def recording(tmp_path):
    folder = tmp_path / "app.trace"
    (folder / "trace.segments").mkdir(parents=True)
    manifest = {"format": "tracelift-recording", "format_version": 2, "flight": {}}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    for number in (1, 2, 3):
        write_segment(folder / "trace.segments", number)
    return folder


def segment(recording, number):
    return recording / f"trace.segments/{number:06}.nettrace.zst"


def samples(result):
    return {row["name"]: row["self_samples"] for row in result["functions"]}


def messages(tracelift, *args):
    lines = tracelift("events", *args, "--filter", "Exception", "--json").stdout.splitlines()
    return [json.loads(line)["fields"]["ExceptionMessage"] for line in lines]


def test_segments_are_one_capture(tracelift, recording):
    info = tracelift.json("info", recording, "--strict")
    assert (len(info["captures"]), info["duration_ms"], info["samples"]) == (1, 29, 30)
    assert samples(tracelift.json("top", recording)) == dict.fromkeys(NAMES, 10)
    counts = tracelift.json("events", recording, "--count")["counts"]
    assert sorted(row["count"] for row in counts) == [3, 3, 30]


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_an_archive_may_hold_them_in_any_order(tracelift, recording, kind):
    archive = recording.with_suffix(f".{kind}")
    files = [
        segment(recording, 3),
        segment(recording, 1),
        recording / "manifest.json",
        segment(recording, 2),
    ]
    with tarfile.open(archive, "w") if kind == "tar" else zipfile.ZipFile(archive, "w") as packed:
        for file in files:
            (packed.add if kind == "tar" else packed.write)(
                file, file.relative_to(recording.parent)
            )
    assert messages(tracelift, archive, "--strict") == ["1", "2", "3"]
    assert samples(tracelift.json("top", archive)) == dict.fromkeys(NAMES, 10)


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (lambda path: path.unlink(), "segment 2 is missing"),
        (lambda path: path.write_bytes(b""), "segment 2 is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "segment 2 is damaged"),
    ],
    ids=["missing", "empty", "cut"],
)
def test_a_lost_segment_is_reported_and_the_others_are_read(tracelift, recording, harm, problem):
    harm(segment(recording, 2))
    result = tracelift.json("top", recording)
    assert any(problem in warning["message"] for warning in result["warnings"])
    assert (samples(result)["App.First"], samples(result)["App.Third"]) == (10, 10)
    assert error(tracelift, "top", recording, "--strict")[0] == "DAMAGED_INPUT"


def test_the_oldest_segment_may_go_without_a_warning(tracelift, recording):
    segment(recording, 1).unlink()
    result = tracelift.json("top", recording, "--strict")
    assert (set(samples(result)), warning_codes(result) & {"DAMAGED_CONTAINER"}) == (
        set(NAMES[1:]),
        set(),
    )


def test_seeded_mutations_of_a_later_segment_never_crash(tracelift, recording):
    path, chance = segment(recording, 2), random.Random(1)
    plain = subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
    for turn in range(30):
        changed = bytearray(plain)
        for _ in range(3):
            changed[chance.randrange(400 if turn % 2 else len(plain))] = chance.randrange(256)
        path.write_bytes(
            subprocess.run(["zstd"], input=changed, capture_output=True, check=True).stdout
        )
        tracelift("explain", recording, status=(0, 3))


@pytest.mark.parametrize(
    ("flags", "expected", "thrown"),
    [
        (["--from", "-9ms"], {"App.Third": 10}, ["3"]),
        (["--from=-14ms", "--to", "-9ms"], {"App.Second": 5}, ["2"]),
        (["--from", "8ms", "--to", "-17ms"], {"App.First": 2, "App.Second": 2}, ["1"]),
        (["--from", "-1h", "--to", "10ms"], {"App.First": 10}, ["1"]),
    ],
)
def test_a_negative_time_counts_from_the_end(tracelift, recording, flags, expected, thrown):
    assert samples(tracelift.json("top", recording, *flags)) == expected
    assert messages(tracelift, recording, *flags) == thrown


def test_requests_count_from_the_end_too(tracelift):
    recording = ROOT / "tests/captures/requests/requests-net10.tar.zst"
    duration = tracelift.json("info", recording)["duration_ms"]

    def counts(*flags):
        return {
            row["name"]: row["count"]
            for row in tracelift.json("requests", recording, *flags)["endpoints"]
        }

    assert (
        counts("--from", f"-{duration / 2}ms") == counts("--from", f"{duration / 2}ms") != counts()
    )


def test_negative_times_that_cannot_work_are_refused(tracelift, recording):
    assert (
        "before --to"
        in error(tracelift, "top", recording, "--from", "-1s", "--to", "-2s", status=2)[1]
    )
    assert (
        "save it to a file" in tracelift("events", "-", "--from", "-1s", stdin=b"", status=2).stderr
    )


def manual_block(language):
    page = (ROOT / "docs/flight-recorder.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def check_record_words(tracelift, words, folder):
    """It waits for a name that no program has, until the duration ends it."""
    words[words.index("-o") + 1], words[words.index("-n") + 1] = (
        folder,
        f"nobody-{folder.parent.name}",
    )
    assert "Waiting for" in tracelift(*words, "--duration", "200ms").stderr


def test_systemd_accepts_the_manuals_unit(tracelift, tmp_path):
    unit = manual_block("ini")
    check_record_words(
        tracelift, re.search("ExecStart=(.*)", unit)[1].split()[1:], tmp_path / "out"
    )
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze: scripts/install release-test")
    file = tmp_path / "tracelift-storefront.service"
    file.write_text(unit.replace("/usr/bin/tracelift", "/bin/true"))
    checked = subprocess.run(
        ["systemd-analyze", "verify", file], capture_output=True, check=True, text=True
    )
    assert file.name not in checked.stderr


def test_the_manuals_sidecar_has_a_command_that_runs(tracelift, tmp_path):
    lists = re.findall(r"(?:command|args): \[(.*)\]", manual_block("yaml"))
    check_record_words(tracelift, ", ".join(lists).split(", ")[1:], tmp_path / "out")
