"""The kernel's sampler, on a program that times its own work with its threads' CPU clocks."""

import csv
import itertools
import json
import os
import platform
import shutil
import signal
import statistics
import sys
from pathlib import Path

import pytest

from devkit.process import RunningProgram
from support.recording import (
    error,
    manifest,
    self_time,
    start_recording,
    unshare,
    wait_until,
    warning_codes,
)
from support.tools import run_tool

PHASES = ("TightLoop", "SmallCalls", "Copying", "Allocating")
SAMPLE_PROFILER = "Microsoft-DotNETCore-SampleProfiler"
DENIED = (sys.executable, Path(__file__).parent / "support/deny_perf.py")
# Root without its capabilities has no more right to sample, or to lock memory, than any user.
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@pytest.fixture(scope="module")
def program(dotnet):
    return dotnet.build("cpu-split")


def record(tracelift, target, folder, *scenarios, flags=(), **options):
    """Returns the milliseconds that the program counted meanwhile, and the recorder's result."""
    flags = ("-p", target.pid, "--sampler", "kernel", "--json", *flags)
    before = json.loads(target.ask("nothing 0"))
    run = start_recording(tracelift, folder, *flags, **options)
    after = [json.loads(target.ask(scenario)) for scenario in scenarios][-1]
    run.signal(signal.SIGINT)
    return {name: after[name] - before.get(name, 0) for name in after}, run.finish().json()


@pytest.fixture(scope="module", autouse=True)
def _allowed():
    paranoia = Path("/proc/sys/kernel/perf_event_paranoid")
    if not paranoia.exists() or int(paranoia.read_text()) > 2:
        pytest.skip("needs kernel.perf_event_paranoid of 2 or less")


@pytest.fixture(scope="module")
def phases(tracelift, program, tmp_path_factory):
    """Recorded without privileges, and with little locked memory."""
    folder = tmp_path_factory.mktemp("kernel") / "phases.trace"
    with RunningProgram([*UNPRIVILEGED, *program.command()]) as target:
        assert target.read_line() == "ready"
        spent, _ = record(
            tracelift,
            target,
            folder,
            "phases 2500",
            wrapper=("prlimit", f"--memlock={2 << 20}", *UNPRIVILEGED),
        )
    return folder, spent


@pytest.fixture(scope="module")
def scenarios(tracelift, program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel") / "scenarios.trace"
    with program.start() as target:
        names = ("osr", "deep", "too-deep", "sorting", "thread")
        record(tracelift, target, folder, *(f"{name} 200" for name in names))
    return folder


def totals(tracelift, folder):
    functions = tracelift.json("top", folder, "-n", 0)["functions"]
    return {row["name"].removeprefix("Split.Program."): row["total"] for row in functions}


def stacks(tracelift, folder, function):
    """Each sample's frames, outermost first, where they include the function."""
    text = tracelift("convert", folder, "--format", "folded", "-o", "-").stdout
    lines = [line.replace("Split.Program.", "").rsplit(" ", 1) for line in text.splitlines()]
    return [
        (frames, int(weight)) for stack, weight in lines if function in (frames := stack.split(";"))
    ]


def share(weighted, holds):
    return sum(weight for frames, weight in weighted if holds(frames)) / sum(w for _, w in weighted)


def check_shares(tracelift, folder, spent):
    sampled = totals(tracelift, folder)
    for phase in PHASES:
        truth = spent[phase] / sum(map(spent.get, PHASES))
        assert sampled[phase] / sum(map(sampled.get, PHASES)) == pytest.approx(truth, abs=0.02), (
            phase
        )


def test_shares_are_within_two_points_of_the_threads_own_clock(tracelift, phases):
    check_shares(tracelift, *phases)


def test_an_older_runtime_is_sampled_as_well(tracelift, program, older_runtime, tmp_path):
    with program.start(runtime=older_runtime) as target:
        spent, _ = record(tracelift, target, tmp_path / "old.trace", "phases 2000")
    check_shares(tracelift, tmp_path / "old.trace", spent)


def test_the_hottest_line_is_the_right_one(tracelift, program, phases):
    lines = tracelift.json("lines", phases[0], "-n", 0)["lines"]
    own = {row["line"]: row["self"] for row in lines if row["function"].endswith("TightLoop")}
    hot, cold = (own[program.line(marker)[1]] for marker in ("tight-hot", "tight-cold"))
    assert hot / (hot + cold) == pytest.approx(0.75, abs=0.06)
    assert hot + cold > 0.97 * sum(own.values())


def test_the_total_is_the_user_time_of_the_process(tracelift, phases):
    folder, spent = phases
    info = tracelift.json("info", folder)
    assert (info["sampler"], info["complete"], info["unknown_frame_share"]) == ("kernel", True, 0)
    assert tracelift.json("top", folder)["total"] == pytest.approx(spent["user"], rel=0.05)
    assert tracelift.json("top", folder, "--raw-frames")["total"] == pytest.approx(
        spent["user"], rel=0.05
    )
    assert "samples" in [capture["kind"] for capture in manifest(folder)["captures"]]


def test_each_sample_has_its_own_time(tracelift, phases):
    lines = tracelift("events", phases[0] / "samples.nettrace", "--json").stdout.splitlines()
    main = manifest(phases[0])["process"]["pid"]
    samples = (event for event in map(json.loads, lines) if event.get("name") == "cpu")
    times = [event["time_ms"] for event in samples if event["thread"] == main]
    assert statistics.median(b - a for a, b in itertools.pairwise(times)) == pytest.approx(
        1, abs=0.05
    )


def test_native_time_is_under_its_managed_caller(tracelift, phases):
    for phase, library in [("Copying", "libc.so.6"), ("Allocating", "libcoreclr.so")]:
        modules = tracelift.json("top", phases[0], "--by", "module", "--focus", phase)["modules"]
        assert {row["name"]: row["total_share"] for row in modules}[library] > 0.2


def test_the_runtime_inside_a_single_file_is_not_the_programs_module(tracelift, phases, tmp_path):
    def modules(folder):
        rows = tracelift.json("top", folder, "--by", "module", "-n", 0)["modules"]
        return {row["name"]: row["self"] for row in rows}

    single = shutil.copytree(phases[0], tmp_path / "single.trace")
    samples = single / "samples.nettrace"
    samples.write_bytes(samples.read_bytes().replace(b"/libcoreclr.so", b"/app/cpu-split"))
    expected = modules(phases[0])
    expected[".NET runtime"] = expected.pop("libcoreclr.so")
    assert modules(single) == expected


def test_the_write_barrier_has_a_name_and_its_caller(tracelift, phases):
    barrier = stacks(tracelift, phases[0], "[write barrier]")
    assert share(barrier, lambda frames: "Allocating" in frames) > 0.8


def test_methods_without_a_frame_pointer_keep_their_callers(tracelift, phases):
    callers = ["Main", "Phases", "Time", "SmallCalls", "SmallCaller", "SmallLeaf"]
    assert (
        share(stacks(tracelift, phases[0], "SmallLeaf"), lambda frames: frames[:6] == callers) == 1
    )


def test_osr_code_appears_once_under_its_caller(tracelift, scenarios):
    for frames, _ in stacks(tracelift, scenarios, "LongLoop"):
        assert (frames[:3], frames.count("LongLoop")) == (["Main", "CallsLongLoop", "LongLoop"], 1)
    assert totals(tracelift, scenarios)["LongLoop"] > 150


def test_a_deep_stack_is_whole_up_to_the_kernels_limit_and_marked_beyond(tracelift, scenarios):
    deep = [s for s in stacks(tracelift, scenarios, "TightLoop") if s[0].count("Descend") > 1]
    whole = share(deep, lambda frames: frames[:62] == ["Main", *["Descend"] * 60, "TightLoop"])
    cut = share(deep, lambda frames: frames[0] == "[stack cut]")
    assert (whole + cut, cut) == (pytest.approx(1), pytest.approx(0.5, abs=0.1))


def test_native_code_that_calls_back_is_unwound_and_named(tracelift, scenarios):
    def passes_libc(frames):
        return frames[:2] == ["Main", "Sorting"] and any("qsort" in frame for frame in frames)

    assert share(stacks(tracelift, scenarios, "Order"), passes_libc) > 0.98


def test_stripped_symbols_are_matched_by_build_id(tracelift, program, tmp_path):
    def build(folder, name):
        folder.mkdir()
        loop = "for (volatile int i = 0; i < 1e6; i++);"
        source = f"static __attribute__((noinline)) void {name}(void) {{ {loop} }}"
        (folder / "spin.c").write_text(source + f"void spin(void) {{ {name}(); {name}(); }}")
        run_tool(
            [
                "cc",
                "-O1",
                "-shared",
                "-Wl,--build-id",
                "-o",
                folder / "libspin.so.dbg",
                folder / "spin.c",
            ]
        )
        return folder / "libspin.so.dbg"

    right, other = build(tmp_path / "right", "inner_loop"), build(tmp_path / "other", "other_build")
    library = tmp_path / "libspin.so"
    run_tool(["strip", "-o", library, right])
    # Without W^X the runtime's code is in no file, and is read from the process.
    with program.start(
        env={"SPLIT_LIBRARY": str(library), "DOTNET_EnableWriteXorExecute": "0"}
    ) as target:
        for symbols, leaf in [(other, "[libspin.so]"), (right, "inner_loop")]:
            folder = symbols.parent / "app.trace"
            record(tracelift, target, folder, "library 100", flags=("--symbols", symbols.parent))
            symbols.unlink()
            found = stacks(tracelift, folder, leaf)
            # An interrupt adds [kernel] below the leaf.
            assert share(found, lambda f: f[:3] == ["Main", "CallingLibrary", "spin"]) == 1


def may_sample_the_kernel():
    paranoia = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    status = Path("/proc/self/status").read_text()
    capabilities = int(status.split("CapEff:")[1].split()[0], 16)
    return paranoia <= 1 or capabilities & (1 << 21 | 1 << 38)  # CAP_SYS_ADMIN and CAP_PERFMON


def test_time_in_system_calls_is_sampled_under_its_caller(tracelift, program, tmp_path):
    if not may_sample_the_kernel():
        pytest.skip("needs the right to sample the kernel")
    folder = tmp_path / "app.trace"
    with program.start() as target:
        _, result = record(tracelift, target, folder, "system 1400")
    assert "SYSTEM_TIME" not in warning_codes(result)
    categories = tracelift.json("top", folder, "--by", "category")["categories"]
    assert categories[0]["name"] == "kernel"
    system_ms = tracelift.json("info", folder)["system_ms"]
    assert categories[0]["self"] == pytest.approx(system_ms, rel=0.25)
    assert tracelift.json("lines", folder)["lines"][0]["self"] > 0.8 * categories[0]["self"]


def test_time_in_system_calls_is_otherwise_reported_as_missing(tracelift, program, tmp_path):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2:
        pytest.skip("needs kernel.perf_event_paranoid of 2")
    folder = tmp_path / "app.trace"
    with RunningProgram([*UNPRIVILEGED, *program.command()]) as target:
        target.read_line()
        run = start_recording(tracelift, folder, "-p", target.pid, "--json", wrapper=UNPRIVILEGED)
        target.ask("system 1400")
    assert "SYSTEM_TIME" in warning_codes(run.finish().json())
    assert "SYSTEM_TIME" in warning_codes(tracelift.json("top", folder))


def test_a_launch_counts_the_time_before_the_runtime_began(tracelift, puppet, tmp_path):
    tracelift("record", "-o", tmp_path, "--sampler", "kernel", "--", *puppet.command("exit 0"))
    first = next(csv.DictReader((tmp_path / "process.csv").read_text().splitlines()))
    before = (int(first["user_ns"]) + int(first["system_ns"])) / 1e6
    # Each of the two is rounded down to 10 ms.
    assert before - 5 <= self_time(tracelift, tmp_path, "[host start-up]") <= before + 21
    assert self_time(tracelift, tmp_path, "[host start-up]") > 0


def test_new_threads_and_the_runtimes_own_have_their_names(tracelift, scenarios, phases):
    threads = tracelift.json("top", scenarios, "--by", "thread")["threads"]
    by_name = {row["name"].partition("(")[2].rstrip(")"): row["total"] for row in threads}
    assert by_name["late worker"] == pytest.approx(200, rel=0.2)
    assert totals(tracelift, phases[0])["[.NET Tiered Com]"] > 0


def test_the_work_of_being_recorded_is_left_out_but_counted(tracelift, program, tmp_path):
    folder = tmp_path / "app.trace"
    with program.start() as target:
        record(tracelift, target, folder, "osr 200", flags=("--heap-every", "100ms"))
    kept, raw = (tracelift.json("top", folder, "-n", 0, *flags) for flags in [(), ["--raw-frames"]])
    assert raw["total"] - kept["total"] == tracelift.json("info", folder)["tracer_ms"] > 0
    threads = tracelift.json("top", folder, "--by", "thread")["threads"]
    assert not [row for row in threads if "EventPipe" in row["name"]]


@pytest.mark.parametrize("way", ["attach", "launch"])
def test_the_thread_that_sends_the_events_is_the_tracers(tracelift, dotnet, tmp_path, way):
    """The puppet starts no thread, and the runtime names all of its own but that one."""
    puppet, folder = dotnet.build("puppet"), tmp_path / "app.trace"
    if way == "launch":
        tracelift("record", "-o", folder, "--rate", 5000, "--", *puppet.command("throw 20000"))
    else:
        with puppet.start() as target:
            run = start_recording(tracelift, folder, "-p", target.pid, "--rate", 5000)
            target.ask("throw 20000")
        run.finish()
    threads = tracelift.json("top", folder, "--by", "thread")["threads"]
    # A new thread can be sampled once before it has named itself.
    busy = [row["name"] for row in threads if row["total"] > 0.3]
    assert [name for name in busy if "(.NET " not in name] == [
        f"Thread {manifest(folder)['process']['pid']} (main)"
    ]


def test_traceevent_reads_the_same_samples_and_names(tracelift, dotnet, scenarios, tmp_path):
    reader, file = dotnet.build("trace-event"), scenarios / "samples.nettrace"
    theirs = json.loads(dotnet.run(reader, "samples", file, tmp_path / "index.etlx"))
    assert len(theirs["stacks"]) == tracelift.json("info", scenarios)["samples"] > 800
    sorting = sum(any("qsort" in frame for frame in stack) for stack in theirs["stacks"])
    assert sorting == tracelift.json("top", scenarios, "--focus", "qsort")["samples"] > 100


def test_every_command_reads_the_kernels_samples(tracelift, phases, tmp_path):
    folder, packed = phases[0], tmp_path / "packed.tar.zst"
    tracelift("pack", folder, "-o", packed)
    expected = totals(tracelift, folder)
    assert totals(tracelift, packed) == expected
    tracelift("convert", folder, "--format", "pprof", "-o", tmp_path / "profile")
    assert totals(tracelift, tmp_path / "profile") == expected
    assert "SmallLeaf" in tracelift("tree", folder).stdout
    assert tracelift.json("diff", folder, packed)["verdict"] in ("unchanged", "inconclusive")
    assert tracelift("gc", folder).stdout
    tracelift("report", folder, "-o", tmp_path / "report.html")
    assert "SmallLeaf" in (tmp_path / "report.html").read_text()


def test_the_viewers_load_them(tracelift, oracle, phases, tmp_path):
    for viewer in ("speedscope", "pprof", "perfetto"):
        tracelift("convert", phases[0], "--format", viewer, "-o", tmp_path / viewer)
        assert "SmallLeaf" in json.dumps(getattr(oracle, viewer)(tmp_path / viewer))


def test_the_rate_can_be_set_and_lost_samples_are_counted(tracelift, program, tmp_path):
    folder = tmp_path / "fast.trace"
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid, "--rate", 5000, "--json")
        run.signal(signal.SIGSTOP)
        target.ask("osr 1000")
        run.signal(signal.SIGCONT)
        run.signal(signal.SIGINT)
        result = run.finish().json()
    info = tracelift.json("info", folder)
    assert result["lost_samples"] == info["lost_events"] > 0
    assert "LOST_SAMPLES" in warning_codes(result)
    top = tracelift.json("top", folder, "--thread", "main")
    assert top["total"] == pytest.approx(top["samples"] / 5)
    assert top["samples"] + info["lost_events"] == pytest.approx(5000, rel=0.2)


def test_a_launched_program_that_is_killed_leaves_named_samples(tracelift, program, tmp_path):
    folder = tmp_path / "killed.trace"
    command = ("--sampler", "kernel", "--", *program.command())
    (tmp_path / "input").write_text("phases 60000\n")
    with (tmp_path / "input").open() as lines:
        run = start_recording(tracelift, folder, *command, stdin=lines)
    wait_until(lambda: totals(tracelift, folder).get("SmallLeaf", 0) > 20, "samples")
    os.kill(manifest(folder)["process"]["pid"], signal.SIGKILL)
    run.finish()
    assert set(PHASES) <= set(totals(tracelift, folder))
    shutil.copy(folder / "samples.nettrace", tmp_path)
    assert "UNKNOWN_FRAMES" in warning_codes(tracelift.json("top", tmp_path / "samples.nettrace"))


def test_a_program_in_a_container_has_the_thread_ids_of_its_own_events(
    tracelift, program, tmp_path
):
    folder = tmp_path / "app.trace"
    with RunningProgram(
        [*unshare("--pid", "--fork", "--mount-proc"), *program.command()]
    ) as target:
        assert target.read_line() == "ready"
        target.pid = int(Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text())
        record(tracelift, target, folder, "osr 200")
    assert (
        tracelift.json("top", folder, "--by", "thread")["threads"][0]["name"] == "Thread 1 (main)"
    )
    assert totals(tracelift, folder)["LongLoop"] > 150


def test_where_the_kernel_refuses_the_runtime_samples(tracelift, program, tmp_path):
    with program.start() as target:
        auto = tmp_path / "auto.trace"
        _, result = record(
            tracelift, target, auto, "osr 300", flags=("--sampler", "auto"), wrapper=DENIED
        )
        flags = ("-p", target.pid, "-o", tmp_path / "none.trace", "--sampler", "kernel")
        code, message = error(tracelift, "record", *flags, wrapper=DENIED)
    assert (code, "--cap-add PERFMON" in message) == ("PERMISSION_DENIED", True)
    assert not (tmp_path / "none.trace").exists()
    assert (result["sampler"], warning_codes(result)) == ("runtime", {"RUNTIME_SAMPLER"})
    assert tracelift.json("info", auto)["sampler"] == "runtime"
    assert totals(tracelift, auto)["LongLoop"] > 0
    assert not (auto / "samples.nettrace").exists()


def test_asking_for_the_runtimes_sampler_as_a_provider_chooses_it(tracelift, program, tmp_path):
    folder = tmp_path / "app.trace"
    with program.start() as target:
        flags = ("--sampler", "auto", "--providers", SAMPLE_PROFILER)
        _, result = record(tracelift, target, folder, "osr 100", flags=flags)
    assert result["sampler"] == "runtime"
    assert totals(tracelift, folder)["LongLoop"] > 0


@pytest.mark.parametrize(
    "flags",
    [
        ("--rate", 0),
        ("--rate", 10001),
        ("--sampler", "runtime", "--rate", 100),
        ("--no-cpu", "--alloc", "--sampler", "kernel"),
        ("--providers", SAMPLE_PROFILER, "--sampler", "kernel"),
        ("--providers", SAMPLE_PROFILER, "--rate", 100),
    ],
)
def test_flags_that_contradict_are_refused(tracelift, tmp_path, flags):
    assert error(tracelift, "record", "-o", tmp_path / "x", "-p", 1, *flags, status=2)[0] == "USAGE"


def test_the_trace_alone_says_where_its_samples_are(tracelift, phases):
    trace = phases[0] / "trace.nettrace"
    assert "Give the recording's folder" in tracelift("top", trace).stderr
    assert "Give the recording's folder" in tracelift("diff", trace, trace, status=3).stderr


def test_consecutive_calls_each_get_their_own_line(tracelift, dotnet, tmp_path):
    program, folder = dotnet.build("two-calls"), tmp_path / "t"
    tracelift("record", "--sampler", "kernel", "-o", folder, "--", *program.command("lines", "1"))
    for callee, line in [("Cheap", "cheap"), ("Dear", "dear")]:
        rows = tracelift.json("lines", folder, "--focus", rf"Lines\.{callee}", "-n", "0")["lines"]
        callers = {row["line"]: row["share"] for row in rows if row["function"] == "Lines.Both"}
        assert callers[program.line(line)[1]] > 0.9
