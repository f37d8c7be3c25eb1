"""The fuzz targets: past faults, a short seeded run, and failing allocations."""

import os
import re
import subprocess

import pytest

from devkit.cache import ROOT
from support import small_inputs
from support.binary import ENVIRONMENT
from support.paths import BINARY, CAPTURES, CORPUS

pytestmark = pytest.mark.once

TARGETS = ["nettrace", "nettrace-6", "events", "heap-walk", "gcdump", "pprof"]
TARGETS += ["pe", "pdb", "bundle", "manifest", "process", "pairs", "ipc", "archive"]
TARGETS += ["inlined-names", "requests"]
FUZZ = ROOT / "tests/fuzz"
MUTATIONS = 200


def run(tool, *args):
    if not (BINARY.parent / tool).is_file():
        pytest.skip(f"needs {tool}: build with -DTRACELIFT_TESTS=ON")
    settings = {name: value for name, value in {**os.environ, **ENVIRONMENT}.items() if value}
    command = [BINARY.parent / tool, *map(str, args)]
    result = subprocess.run(command, capture_output=True, env=settings, timeout=300, check=False)
    said = result.stderr.decode(errors="replace")
    assert result.returncode == 0, said[-6000:]
    return said


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = small_inputs.write_all(tmp_path_factory.mktemp("small"), BINARY)
    recording = CORPUS / "recordings/storefront-fs.tar.zst"
    header = "clock_ns,resident_bytes,user_ns,system_ns,threads,throttled_ns"
    (folder / "process.csv").write_text(f"{header}\n5,4096,0,0,1,\n90,,7,3,2,8\n")
    members = ["--wildcards", "*/manifest.json", "*/symbols/*", "--transform=s,.*/,,"]
    subprocess.run(["tar", "--zstd", "-xf", recording, "-C", folder, *members], check=True)
    header = "clock_ns,resident_bytes,user_ns,system_ns,threads,throttled_ns"
    (folder / "process.csv").write_text(f"{header}\n5,4096,0,0,1,\n90,,7,3,2,8\n")
    members = ["--wildcards", "*/symbols/*.dll", "*/inlined.names", "--transform=s,.*/,,"]
    precompiled = CAPTURES / "precompiled.tar.zst"
    subprocess.run(["tar", "--zstd", "-xf", precompiled, "-C", folder, *members], check=True)
    (folder / "embedded-pdb.dll").write_bytes((FUZZ / "embedded-pdb.dll").read_bytes())
    return folder


@pytest.fixture(scope="module")
def seeds(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    run("fuzz-replay", "seeds", folder, *sorted(path for path in small.iterdir() if path.is_file()))
    return folder


@pytest.mark.parametrize("folder", sorted(FUZZ.glob("regressions/*")), ids=lambda path: path.name)
def test_what_once_went_wrong(folder):
    run("fuzz-replay", "run", folder.name, *sorted(folder.iterdir()))


@pytest.mark.parametrize("target", TARGETS)
def test_seeded_mutations(seeds, target):
    said = run("fuzz-replay", "mutate", target, 0, MUTATIONS, *sorted((seeds / target).iterdir()))
    assert said.count("mutation") == MUTATIONS


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("nettrace", "busy.nettrace"),
        ("nettrace-6", "kernel.nettrace"),
        ("gcdump", "walks.nettrace"),
        ("gcdump", "heap.gcdump"),
        ("pprof", "cpu.pb.gz"),
        ("pe", "embedded-pdb.dll"),
        ("manifest", "manifest.json"),
        ("archive", "both.zip"),
    ],
)
def test_a_failed_allocation_is_an_error_or_changes_nothing(small, target, name):
    said = run("fail-allocations", target, small / name, os.environ.get("FAIL_EVERY", "7"))
    refusals = re.findall(r"status 0; (\d+) of", said)
    assert len(refusals) >= 3
    assert "0" not in refusals
