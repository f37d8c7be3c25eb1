"""Each supported runtime is recorded live, with each sampler, and gives cs-mix's known answers."""

import signal

import pytest

from devkit.dotnet import FOR_EVERY_RUNTIME
from support.mix import KNOWN_ANSWERS
from support.paths import CAPTURES
from support.recording import manifest, start_recording


@pytest.fixture(scope="module", params=["kernel", "runtime"])
def sampler(request):
    if request.param == "kernel":
        request.getfixturevalue("kernel_sampler")
    return request.param


@pytest.fixture(scope="module")
def recording(tracelift, dotnet, each_runtime, sampler, tmp_path_factory):
    """The program does its mixed work once, then leaks four times with a snapshot after each."""
    program = dotnet.build(CAPTURES / "cs-mix/src", properties=FOR_EVERY_RUNTIME)
    folder = tmp_path_factory.mktemp("live") / "mix.trace"
    with program.start(runtime=each_runtime) as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--sampler", sampler, "--alloc")
        target.ask("mix")
        for _ in range(4):
            target.ask("leak")
            tracelift("snapshot", "-p", target.pid, "-o", folder)
        run.signal(signal.SIGINT)
        run.finish()
    return folder


def test_the_recording_is_whole(tracelift, recording, each_runtime, sampler):
    info = tracelift.json("info", recording, "--strict")
    assert (info["sampler"], info["complete"], info["lost_events"]) == (sampler, True, 0)
    assert manifest(recording)["runtime"]["version"].startswith(f"{each_runtime.major}.")


@pytest.mark.parametrize("check", KNOWN_ANSWERS)
def test_the_known_answers_come_out(tracelift, recording, check):
    check(tracelift, recording)


def test_the_snapshots_collections_are_not_the_programs(tracelift, recording, each_runtime):
    seen = tracelift.json("gc", recording)
    assert len(seen["snapshot_collections"]) == (4 if each_runtime.major >= 10 else 8)
