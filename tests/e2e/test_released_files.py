"""Whatever a released tracelift stored keeps opening, whole. See corpus/README.md."""

import hashlib

import pytest
from pytest import approx

from support.mix import KNOWN_ANSWERS, TRUTH
from support.paths import CORPUS
from support.profiles import column
from support.recording import check_storefront, manifest, type_counts
from support.storefront import unpack

FIRST = CORPUS / "releases/0.1.0"
RECORDINGS = {
    "cs-mix-kernel": ("kernel", 4),
    "cs-mix-runtime": ("runtime", 4),
    "storefront-fs-launched": ("kernel", 2),
}
MEDIUM = TRUTH["regression"]["function"]


def test_the_files_are_the_ones_that_the_release_wrote():
    listed = dict(line.split()[::-1] for line in (FIRST / "SHA256SUMS").read_text().splitlines())
    files = FIRST.glob("*.*")
    assert {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files} == listed


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_opens_whole_packed_or_not(tracelift, tmp_path, name):
    packed = FIRST / f"{name}.tar.zst"
    sampler, snapshots = RECORDINGS[name]
    assert manifest(unpack(packed, tmp_path))["recorder"] == "tracelift 0.1.0"
    for recording in (packed, tmp_path):
        info = tracelift.json("info", recording, "--strict")
        assert (info["sampler"], info["complete"], info["lost_events"]) == (sampler, True, 0)
        assert len(tracelift.json("leaks", recording, "--strict")["snapshots"]) == snapshots
    for command in ("top", "tree", "lines", "events", "gc", "heap"):
        assert tracelift(command, packed, "--strict", "-n", 5).stdout
    for command in ("convert", "report"):
        assert tracelift(command, packed, "--strict", "-o", "-").stdout_bytes


@pytest.mark.parametrize("check", KNOWN_ANSWERS)
@pytest.mark.parametrize("sampler", ["kernel", "runtime"])
def test_a_recording_gives_the_known_answers(tracelift, sampler, check):
    check(tracelift, FIRST / f"cs-mix-{sampler}.tar.zst")


def test_a_launched_program_keeps_its_answers_and_its_exit_code(tracelift, tmp_path):
    packed = FIRST / "storefront-fs-launched.tar.zst"
    source = next(unpack(packed, tmp_path).glob("sources/**/storefront-fs"))
    check_storefront(tracelift, packed, source, rounds=2)
    assert tracelift.json("info", packed)["exit_code"] == 0


def test_the_gcdumps_of_a_recording_open_alone(tracelift, tmp_path):
    dumps = sorted(unpack(FIRST / "cs-mix-kernel.tar.zst", tmp_path / "all").glob("*.gcdump"))
    counts = [type_counts(tracelift, dump.rename(tmp_path / dump.name)) for dump in dumps]
    for name, expected in TRUTH["heap"]["leaking"].items():
        assert [found[name] for found in counts] == expected["counts"]


def test_a_stored_baseline_still_judges_new_recordings(tracelift, captures):
    def against(runs):
        new = sorted((captures / "cs-mix/regression").glob(f"{runs}-*"))
        return tracelift.json("diff", FIRST / "cs-mix-baseline.pb.gz", "--vs", *new)

    assert against("base-b")["verdict"] == "unchanged"
    slow = against("slow")
    assert (slow["verdict"], slow["functions"][0]["name"]) == ("regressed", MEDIUM)
    top = tracelift.json("top", FIRST / "cs-mix-baseline.pb.gz", "--focus", "Burn.Run", "-n", 3)
    assert column(top, "self_share") == approx(TRUTH["cpu"]["functions"], abs=0.015)


def test_a_stored_allocation_profile_keeps_its_types(tracelift):
    top = tracelift.json("top", FIRST / "cs-mix-alloc.pb.gz", "-m", "alloc", "--by", "type")
    allocated = column(top, "self", "types")
    for name, expected in TRUTH["allocations"].items():
        assert allocated[name] == approx(expected["bytes"], rel=0.02)
