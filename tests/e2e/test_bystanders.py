"""Ordinary programs print the same, and end the same way, whatever the recorder does to them."""

import contextlib
import os
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.binary import Run
from support.recording import start_recording, wait_until

# What each activity of the program gives by construction; None where the machine decides.
EVERYDAY = {
    "process": "dotnet, plausible True, listed True",
    "proc": "read 9",
    "inherited": None,
    "environment": None,
    "signals": "handled 3, and 0 more",
    "shell": "hello 0 1 2 3 exited with 5",
    "dotnet": "exited with 3",
    "locks": "opens held False, dll True, pdb True",
    "mapping": "sum 42",
    "sockets": "tcp 11, unix 22",
    "timers": "slept True, ticked True, timed out True",
    "threads": "sum 499500, caught 10",
    "finalizers": "finalized 1, alive False, kept 1249975000",
    "events": "heard 0123456789",
    "runtime-events": "heard its exception",
    "meter": "measured 55",
    "exporter": "shelves 12, knows its memory True",
}
PROGRAMS = {
    "everyday": EVERYDAY,
    "idle-plugin-host": {"plugins-once": "sum 210"},
    "busy-plugin-host": {"plugins": "answer 42"},
}
KERNEL_IF_ALLOWED = ("--sampler", "auto")
RUNTIME_SAMPLER = ("--sampler", "runtime", "--alloc")
REFUSED = 3


class Bystander:
    """The program, as seen through the standard streams of `run`, which may be its recorder."""

    def __init__(self, run):
        self.run, self._rounds = run, 0
        wait_until(lambda: self._lines() or self._ended(), "the program to start")
        assert self._lines(), run.output().stderr
        self.pid = int(self._lines()[0].removeprefix("ready "))
        self._handle = os.pidfd_open(self.pid)

    def _lines(self):
        return self.run.output().stdout.split("\n")[:-1]

    def _ended(self):
        return self.run.output().status is not None

    def is_gone(self):
        return bool(select.select([self._handle], [], [], 0)[0])

    def tell(self, line):
        with contextlib.suppress(BrokenPipeError):  # Its death shows in the outcome.
            os.write(self.run.process.stdin.fileno(), f"{line}\n".encode())

    def round(self):
        """Returns once it has done each of its activities again."""
        self._rounds += 1
        self.tell("round")
        wait_until(lambda: self._lines().count("done") == self._rounds or self.is_gone(), "a round")

    def results(self):
        """Ends its input, and returns what it printed about its activities."""
        self.run.process.stdin.close()
        wait_until(self.is_gone, "the program to end")
        return [line for line in self._lines()[1:] if line != "done"]

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._handle, signal.SIGKILL)
        os.close(self._handle)
        self.run.close()


class Stage:
    """Starts one program in different ways. Each way returns its results and its exit status."""

    def __init__(self, tracelift, command, folder, cleanup):
        self.tracelift, self.command, self.folder = tracelift, command, folder
        self._cleanup = cleanup
        # Pytest changes that variable from test to test.
        self._options = {"stdin": subprocess.PIPE, "env": {"PYTEST_CURRENT_TEST": None}}

    def _watch(self, run):
        return self._cleanup.enter_context(contextlib.closing(Bystander(run)))

    def start(self):
        return self._watch(Run(self.command, cwd=self.folder.parent, **self._options))

    def launch(self, *flags, through=()):
        words = ("record", "-o", self.folder, *flags, "--", *through, *self.command)
        return self._watch(self.tracelift.start(*words, cwd=self.folder.parent, **self._options))

    def attach(self, program, *flags):
        return start_recording(self.tracelift, self.folder, "-p", program.pid, *flags)

    def outcome(self, program):
        return program.results(), program.run.process.wait()

    def launched_outcome(self, program):
        results = program.results()
        program.run.process.stdin = None  # It is closed already.
        program.run.finish()
        info = self.tracelift.json("info", self.folder)
        return results, -info["exit_signal"] if info.get("exit_signal") else info["exit_code"]


def alone(stage):
    program = stage.start()
    program.round()
    return stage.outcome(program)


def launched(stage, flags=KERNEL_IF_ALLOWED):
    program = stage.launch(*flags)
    program.round()
    return stage.launched_outcome(program)


def attached(stage, flags=KERNEL_IF_ALLOWED):
    program = stage.start()
    program.round()
    recorder = stage.attach(program, *flags)
    program.round()
    recorder.signal(signal.SIGINT)
    recorder.finish()
    program.round()
    return stage.outcome(program)


def launched_with_the_runtimes_sampler(stage):
    return launched(stage, RUNTIME_SAMPLER)


def attached_with_the_runtimes_sampler(stage):
    return attached(stage, RUNTIME_SAMPLER)


def attached_for_requests(stage):
    return attached(stage, ("--requests",))


def launched_as_a_flight_recorder(stage):
    return launched(stage, ("--keep", "1s", "--trigger", "exception", "--trigger", "signal"))


def under_snapshots(stage):
    """One snapshot is taken alone, and two beside a recording."""
    program = stage.start()
    # A host that keeps unloading plugins survives a walk only by luck, so it must be refused.
    status = REFUSED if "plugins" in stage.command else 0

    def snapshot(folder):
        program.round()
        stage.tracelift("snapshot", "-p", program.pid, "-o", folder, status=status)

    snapshot(stage.folder.with_suffix(".heap"))
    recorder = stage.attach(program)
    snapshot(stage.folder)
    snapshot(stage.folder)
    program.round()
    outcome = stage.outcome(program)
    recorder.finish()
    return outcome


def kill(recorder):
    recorder.signal(signal.SIGKILL)
    assert recorder.process.wait() == -signal.SIGKILL


def attached_and_killed(stage):
    program = stage.start()
    recorder = stage.attach(program, *RUNTIME_SAMPLER)
    program.round()
    kill(recorder)
    program.round()
    return stage.outcome(program)


def launched_and_killed(stage):
    """With the recorder gone, only a shell between the two can tell the program's status."""
    status = stage.folder.with_suffix(".status")
    program = stage.launch(through=("sh", "-c", '"$@"; echo $? > "$0"', status))
    program.round()
    kill(program.run)
    program.round()
    results = program.results()
    return results, int(wait_until(lambda: status.exists() and status.read_text(), "its status"))


def bytes_read(pid):
    return int(Path(f"/proc/{pid}/io").read_text().split()[1])


def killed_in_a_snapshot(stage):
    """The heap's walk is over 2 MB. Snapshots are killed before it, and at two points in it."""
    program = stage.start()
    program.round()
    interrupted = 0
    for mark in (100_000, 1_000_000, 2_000_000):
        folder = stage.folder.with_suffix(f".{mark}")
        snapshot = stage.tracelift.start("snapshot", "-p", program.pid, "-o", folder)
        while snapshot.process.poll() is None and bytes_read(snapshot.pid) < mark:
            time.sleep(0.0005)
        snapshot.signal(signal.SIGKILL)
        snapshot.process.wait()
        interrupted += not any(folder.glob("heap-*.nettrace*"))
        program.round()
    assert interrupted
    return stage.outcome(program)


WAYS = [launched, attached, under_snapshots, attached_and_killed, launched_and_killed]
FURTHER_WAYS = [
    launched_with_the_runtimes_sampler,
    attached_with_the_runtimes_sampler,
    attached_for_requests,
    launched_as_a_flight_recorder,
    killed_in_a_snapshot,
]
CASES = [
    *((name, way) for name in PROGRAMS for way in WAYS),
    *(("everyday", way) for way in FURTHER_WAYS),
]


@pytest.fixture
def stage(tracelift, dotnet, each_runtime, tmp_path_factory):
    """Makes a fresh Stage for the program with the given activities."""
    program = dotnet.build("bystander")

    def make(activities):
        home = tmp_path_factory.mktemp("bystander") / "home"
        home.mkdir()
        command = program.command(*activities, runtime=each_runtime)
        return Stage(tracelift, command, home / "app.trace", cleanup)

    with contextlib.ExitStack() as cleanup:
        yield make


@pytest.fixture(scope="module")
def outcomes_alone():
    return {}


@pytest.fixture
def outcome_alone(stage, name, each_runtime, outcomes_alone):
    key = (name, each_runtime.major)
    if key not in outcomes_alone:
        outcomes_alone[key] = alone(stage(PROGRAMS[name]))
    return outcomes_alone[key]


@pytest.mark.parametrize("name", PROGRAMS)
def test_alone_each_activity_has_its_one_known_result(name, outcome_alone):
    results, status = outcome_alone
    known = {f"{activity}: {text}" for activity, text in PROGRAMS[name].items() if text}
    assert known <= set(results)
    assert not [line for line in results if ": threw " in line]
    assert (len(results), status) == (len(PROGRAMS[name]), 7)


@pytest.mark.parametrize(("name", "way"), CASES)
def test_a_program_behaves_as_it_does_alone(stage, name, way, outcome_alone):
    assert way(stage(PROGRAMS[name])) == outcome_alone


def crash(program):
    program.tell("crash")


def terminate(program):
    os.kill(program.pid, signal.SIGTERM)


@pytest.mark.parametrize("way", ["alone", "launched", "attached"])
@pytest.mark.parametrize(
    ("end", "expected"),
    [(crash, ([], -signal.SIGABRT)), (terminate, (["terminated"], 15))],
    ids=["crash", "terminate"],
)
def test_a_program_ends_as_it_does_alone(stage, way, end, expected):
    stage = stage(["timers"])
    program = stage.launch() if way == "launched" else stage.start()
    recorder = stage.attach(program) if way == "attached" else None
    program.round()
    end(program)
    wait_until(program.is_gone, "the program to end")
    outcome = stage.launched_outcome if way == "launched" else stage.outcome
    assert outcome(program) == expected
    if recorder:
        recorder.finish()
