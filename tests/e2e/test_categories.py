"""Whose code ran, and which job the runtime was doing."""

import json
import re
import struct

import pytest

from devkit.dotnet import FOR_EVERY_RUNTIME
from support.profiles import Script, column
from support.trace_writer import RUNDOWN, TraceWriter, utf16
from support.trace_writer_v6 import TraceWriter6

TRACING = "System.Diagnostics.Tracing."
LIBRARIES = {"clr": "libcoreclr.so", "jit": "libclrjit.so", "c": "libc.so.6", "z": "libz.so"}
LIBRARIES |= {"host": "libhostfxr.so", "icu": "libicui18n.so.72.1", "marks": "[tracelift]"}
SYMBOLS = {
    "new": ("clr", "[allocation helper]"),
    "stub": ("clr", "[loader stub]"),
    "probe": ("clr", "[profiling probe]"),
    "RhpNewFast": ("clr", "RhpNewFast"),
    "kernel": ("marks", "[kernel]"),
    "cut": ("marks", "[stack cut]"),
}


class Recording:
    """The kernel's samples, written root first, and the runtime's events beside them.

    A word is a library, one of SYMBOLS, or a method. Only the methods without a dot are the user's.
    """

    def __init__(self, folder):
        self.folder, self.places, self.now = folder, {}, 0
        self.events, self.samples = TraceWriter(), TraceWriter6(ProcessId=100)
        self.events.module(0, "/app/App.dll")
        self.events.module(0, "/app/System.Private.CoreLib.dll", 2)
        self.events.module(0, "/app/Newtonsoft.Json.dll", 3)
        for number, (word, file) in enumerate(LIBRARIES.items(), 1):
            self.places[word] = start = number << 24
            self.samples.system(0, 3, number, start, start + 0x10000, 0, file, 0)
        for number, (word, (library, name)) in enumerate(SYMBOLS.items(), 1):
            self.places[word] = start = self.places[library] + 0x100 * number
            self.samples.system(0, 4, number, start >> 24, start, start + 0x100, name)

    def addresses(self, stack):
        for word in set(stack.split()) - set(self.places):
            self.places[word] = start = 0x1000 * len(self.places)
            module = {"System": 2, "Newtonsoft": 3}.get(word.split(".")[0], 1)
            self.events.method(0, start, 0x100, word if "." in word else f"T.{word}", module=module)
        return [self.places[word] + 0x10 for word in reversed(stack.split())]

    def sample(self, *stacks, thread=1):
        for stack in stacks:
            self.now += 1
            self.samples.cpu(self.now, self.addresses(stack), thread=(100, thread))
        return self

    def event(self, event_id, payload=b"", stack="", **options):
        self.now += 1
        self.events.event(self.now, event_id, payload, stack=self.addresses(stack), **options)
        return self

    def save(self):
        self.event(146, provider=RUNDOWN)
        self.events.save(self.folder / "trace.nettrace")
        self.samples.save(self.folder / "samples.nettrace")
        return self.folder


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path)


def stacks(tracelift, recording, *flags):
    folded = tracelift("convert", recording.save(), "--format", "folded", "-o", "-", *flags).stdout
    return sorted(
        re.sub(r"\bT\.| \d+$", "", line).replace(";", " ") for line in folded.splitlines()
    )


def categories(tracelift, *args):
    return column(tracelift.json("top", *args, "--by", "category"), "self", "categories")


@pytest.mark.parametrize(
    ("sampled", "shown", "category"),
    [
        ("Main new", "Main [allocation]", "allocation"),
        ("Main new clr c kernel", "Main [allocation]", "allocation"),
        ("Main RhpNewFast", "Main [allocation] RhpNewFast", "allocation"),
        (
            "Main System.GC.AllocateArray clr",
            "Main System.GC.AllocateArray [allocation]",
            "allocation",
        ),
        ("Main stub clr c", "Main [loader]", "loader"),
        ("Main stub clr jit clr", "Main [JIT]", "jit"),
        ("Main stub clr Init", "Main [loader] Init", "own"),
        ("Main probe", "Main [JIT profiling]", "jit"),
        ("c host clr c", "[loader]", "loader"),
        ("cut clr jit", "[stack cut] [JIT]", "jit"),
        (
            "Main clr System.Runtime.EH.Dispatch System.String.Concat",
            "Main [exceptions]",
            "exceptions",
        ),
        ("Main System.Runtime.EH.Dispatch Catch", "Main System.Runtime.EH.Dispatch Catch", "own"),
        ("Main clr new", "Main [libcoreclr.so] [allocation helper]", "runtime"),
        ("Main clr c", "Main [libcoreclr.so] [libc.so.6]", "runtime"),
        ("Main z c", "Main [libz.so] [libc.so.6]", "native"),
        ("Main clr icu c", "Main [libcoreclr.so] [libicui18n.so.72.1] [libc.so.6]", "native"),
        ("Main c kernel", "Main [libc.so.6] [kernel]", "kernel"),
        ("Main System.String.Concat", "Main System.String.Concat", "framework"),
        ("Main Newtonsoft.Json.Read", "Main Newtonsoft.Json.Read", "package"),
    ],
)
def test_a_stack_tells_the_job(tracelift, recording, tmp_path_factory, sampled, shown, category):
    assert stacks(tracelift, recording.sample(sampled)) == [shown]
    assert categories(tracelift, recording.folder) == {category: 1}
    exported = tmp_path_factory.mktemp("export") / "cpu.pb.gz"
    tracelift("convert", recording.folder, "-o", exported)
    assert categories(tracelift, exported) == {category: 1}


@pytest.mark.parametrize(("stack", "is_slow"), [("Main stub clr jit", True), ("Main probe", False)])
def test_compiling_is_a_slow_start_and_profiling_is_not(tracelift, recording, stack, is_slow):
    folder = recording.sample(*[stack] * 600, *["Main"] * 400).save()
    manifest = {"format": "tracelift-recording", "format_version": 1, "end": {"exit_code": 0}}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert ("SLOW_START" in tracelift("explain", folder).stdout) == is_slow


@pytest.mark.parametrize(
    ("gaps", "ending"),
    [
        ([0, 0, 0, 0], "exception"),
        ([0, 0, 0, 8], "exception"),
        ([20, 20, 20, 20], "signal"),
        ([0, 0, 0, 20, 20], "signal"),
    ],
)
def test_only_a_dense_dispatch_at_the_end_is_blamed_for_a_crash(tracelift, recording, gaps, ending):
    for gap in gaps:
        recording.now += gap
        recording.sample("Main Fail System.Runtime.EH.Dispatch")
    crash = {"kind": "signal", "exit_code": -1, "signal": 6, "crash": True}
    manifest = {"format": "tracelift-recording", "format_version": 1, "ending": crash}
    (recording.save() / "manifest.json").write_text(json.dumps(manifest))
    assert tracelift.json("info", recording.folder)["ending"]["kind"] == ending


def test_a_collection_is_charged_to_the_thread_that_does_it(tracelift, recording):
    recording.sample("Main new clr").event(9, struct.pack("<2I", 1, 0))
    recording.sample("Main new clr", "Main new clr").sample("Other new clr", thread=2)
    recording.event(3).sample("Main new clr")
    assert categories(tracelift, recording.save()) == {"gc": 2, "allocation": 3}
    assert stacks(tracelift, recording, "--focus", "GC") == ["Main [GC]"]


def test_a_suspension_for_another_reason_is_no_collection(tracelift, recording):
    recording.event(9, struct.pack("<2I", 0, 0)).sample("Main clr").event(3)
    assert categories(tracelift, recording.save()) == {"runtime": 1}


def test_a_collection_whose_end_was_lost_takes_no_later_samples(tracelift, recording):
    recording.event(9, struct.pack("<2I", 1, 0)).sample("Main clr")
    assert categories(tracelift, recording.save()) == {"runtime": 1}


def test_the_collectors_own_threads_do_nothing_else(tracelift, recording):
    recording.samples.thread((100, 2), ".NET BGC")
    assert stacks(tracelift, recording.sample("c clr", thread=2)) == ["[.NET BGC] [GC]"]


def test_work_at_the_place_of_a_throw_is_the_exceptions(tracelift, recording):
    recording.sample("Main Fail clr").event(80, utf16("Oops"), "Main Fail").sample("Main Other clr")
    recording.event(250).sample("Main Fail clr c", "Main Other clr")
    assert categories(tracelift, recording.save()) == {"exceptions": 3, "runtime": 1}


def test_compiling_is_timed_by_its_events(tracelift, recording):
    recording.event(145, struct.pack("<Q", 0x90000)).sample("Main clr", "Main clr")
    recording.events.method(3.5, 0x90000, 0x10, "T.Fresh")
    assert categories(tracelift, recording.sample("Main clr").save()) == {"jit": 2, "runtime": 1}
    result = tracelift.json("top", recording.folder, "--metric", "jit")
    assert (result["unit"], column(result, "self")) == ("ms", {"T.Fresh": 2.5})


def test_top_points_out_when_the_runtime_takes_much_of_the_time(tracelift, recording):
    recording.sample("Main", "Main jit", "Main jit", "Main jit")
    assert "By category: jit 75.0%, own 25.0%." in tracelift("top", recording.save()).stdout
    assert "By category" not in tracelift("top", recording.folder, "--own-code").stdout
    assert "Compiling" in tracelift("top", recording.folder, "--by", "category").stdout


def test_raw_frames_show_the_libraries(tracelift, recording):
    shown = stacks(tracelift, recording.sample("Main clr jit"), "--raw-frames")
    assert shown == ["Main [libcoreclr.so] [libclrjit.so]"]


def test_what_only_recording_causes_is_the_tracers_time(tracelift, recording):
    command = f"{TRACING}EventSource.DoCommand jit"
    recording.sample(
        "Main", command, command, f"Main {TRACING}EventListener.EnableEvents {command}"
    )
    recording.event(148, provider=RUNDOWN).sample("c clr").sample("Other", thread=2)
    assert categories(tracelift, recording.save()) == {"own": 2, "jit": 1}
    assert tracelift.json("info", recording.folder)["tracer_ms"] == 3
    assert tracelift.json("top", recording.folder, "--raw-frames")["total"] == 6


def test_the_runtimes_sampler_leaves_the_tracer_out_of_cpu_time_alone(tracelift, tmp_path):
    trace = Script().ticks(4, "Main", f"{TRACING}EventSource.DoCommand").save(tmp_path / "t")
    assert tracelift.json("top", trace)["total"] == 4
    assert tracelift.json("info", trace)["tracer_ms"] == 4
    assert tracelift.json("top", trace, "--metric", "wall")["total"] == 8


def test_own_code_is_charged_with_all_that_it_calls(tracelift, recording):
    recording.sample(
        "Main System.Linq.Select Callback Newtonsoft.Json.Read new",
        "cut System.Linq.Select Deep",
        "System.Threading.Worker clr",
    )
    assert stacks(tracelift, recording, "--own-code") == [
        "Main Callback",
        "[outside your code]",
        "[stack cut] Deep",
    ]
    assert stacks(tracelift, recording, "--own-code", "--focus", "Json", "--hide", "Call") == [
        "Main"
    ]


@pytest.mark.parametrize("command", ["top", "tree", "lines", "convert", "report", "diff"])
def test_own_code_is_taken_wherever_hide_is(tracelift, command):
    assert "--own-code" in tracelift(command, "--help").stdout


def test_a_packages_missing_symbols_are_no_warning(tracelift, recording):
    result = tracelift.json("lines", recording.sample("Main Newtonsoft.Json.Read").save())
    assert "found for App." in result["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("command", "caller", "expected"),
    [("throw 10000", "Fail", ["exceptions"]), ("alloc 1000000", "Allocate", ["allocation", "gc"])],
)
@pytest.mark.usefixtures("kernel_sampler")
def test_a_stripped_runtimes_jobs_get_their_names(
    tracelift, dotnet, each_runtime, tmp_path, command, caller, expected
):
    puppet = dotnet.build("puppet", properties=FOR_EVERY_RUNTIME)
    words = [each_runtime.host, puppet.dll, command, "exit 0"]
    printed = tracelift("record", "--sampler", "kernel", "-o", tmp_path / "t", "--", *words)
    assert f"By category: {next(iter(categories(tracelift, tmp_path / 't')))} " in printed.stderr
    found = categories(tracelift, tmp_path / "t", "--focus", rf"Puppet\.{caller}")
    assert sum(found.get(name, 0) for name in expected) > 0.6 * sum(found.values())
    assert found.get("runtime", 0) < 0.1 * sum(found.values())


@pytest.mark.usefixtures("kernel_sampler")
def test_compile_time_is_what_the_program_counted(tracelift, dotnet, tmp_path):
    # Little is compiled after this program reads its counter. An F# program would compile printfn.
    words = dotnet.build("publisher").command("10")
    printed = tracelift("record", "-o", tmp_path / "t", "--", *words).stdout
    counted = int(re.search(r"(\d+) ms of JIT", printed)[1])
    total = tracelift.json("top", tmp_path / "t", "--metric", "jit")["total"]
    assert total == pytest.approx(counted, rel=0.15)
