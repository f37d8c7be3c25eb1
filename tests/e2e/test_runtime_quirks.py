"""Runtimes and processors that differ from .NET 10 on x86-64."""

import pytest

from support.profiles import Script, column, warnings
from support.trace_writer import RUNDOWN, TraceWriter, utf16

TASK = "class System.Threading.Tasks.Task`1<int64>"


def declare_version(trace, major):
    versions = trace.pack("10HIB", 0, 2, 0, 0, 0, 0, major, 0, 0, 0, 0, 0)
    trace.event(0, 187, versions + utf16("") + bytes(16) + utf16(""), provider=RUNDOWN)
    return trace


def test_an_idle_program_on_net11_has_next_to_no_cpu_time(tracelift, captures):
    result = tracelift.json("top", captures / "net11-idle.tar.zst")
    assert result["total"] < 200
    assert result["waiting_ms"] > 25_000  # Six threads for five seconds.
    assert "BUSY_ESTIMATED" not in warnings(result)


@pytest.mark.parametrize(("major", "estimated"), [(9, True), (11, False), (40, False)])
def test_a_later_runtime_is_trusted_like_the_newest(tracelift, tmp_path, major, estimated):
    trace = declare_version(Script(), major).ticks(100, "Main NewKindOfWait", managed=False)
    result = tracelift.json("top", trace.save(tmp_path / "t"))
    assert ("BUSY_ESTIMATED" in warnings(result)) == estimated
    assert result["samples"] == (100 if estimated else 0)


@pytest.mark.parametrize(
    "wait", ["LowLevelThreadBlocker.TimedWait", "LowLevelLifoSemaphore.Block", "Condition.Wait"]
)
def test_net11s_waits_are_not_cpu_time_even_when_marked_managed(tracelift, tmp_path, wait):
    trace = Script().ticks(5, f"Main System.Threading.{wait}", "Main Work")
    assert column(tracelift.json("top", trace.save(tmp_path / "t")), "self_samples") == {"Work": 5}


@pytest.mark.parametrize(
    ("major", "expected"),
    [
        (11, [(f"{TASK}  (int64)", 2), (f"{TASK}  (int32)", 1)]),
        (10, [(f"{TASK}  (int64)", 1), ("int64  (int64)", 1), (f"{TASK}  (int32)", 1)]),
    ],
)
def test_an_async_methods_two_variants_are_one_function(tracelift, tmp_path, major, expected):
    trace = declare_version(TraceWriter(), major)
    trace.method(0, 0x1000, 0x40, "A.Fetch", signature=f"{TASK}  (int64)")
    trace.method(0, 0x2000, 0x40, "A.Fetch", signature="int64  (int64)")
    trace.method(0, 0x3000, 0x40, "A.Fetch", signature=f"{TASK}  (int32)")
    trace.sample(1, [0x2010, 0x1010])
    trace.sample(2, [0x1010] if major == 11 else [0x5000])
    trace.sample(3, [0x3010])
    nodes = tracelift.json("tree", trace.save(tmp_path / "t"))["nodes"]
    found = [(n["signature"], n["total_samples"]) for n in nodes if n["name"] == "A.Fetch"]
    assert found == expected


@pytest.mark.release
def test_a_loop_that_net11_replaces_while_it_runs_keeps_its_caller(
    tracelift, dotnet, runtimes, tmp_path
):
    program = dotnet.build("two-calls")
    command = [runtimes(11).host, "--roll-forward", "LatestMajor", program.dll, "lines", "1"]
    tracelift("record", "--sampler", "kernel", "-o", tmp_path / "t", "--", *command)
    totals = column(tracelift.json("top", tmp_path / "t", "-n", "0"), "total")
    assert totals.get("[missing frame]", 0) < 0.05 * totals["Lines.Both"]


def test_a_call_on_32_bit_arm_is_charged_to_its_own_line(tracelift, captures):
    folder = captures / "arm32-line"
    flags = ("--metric", "alloc", "--symbols", folder / "symbols", "--focus", r"Leaks\.Round")
    rows = tracelift.json("lines", folder / "arm32.nettrace", *flags)["lines"]
    assert {row["line"] for row in rows if row["file"].endswith("Program.cs")} == {6}


def test_mono_has_the_version_of_its_release(tracelift, captures):
    assert tracelift.json("info", captures / "wasm-cpu.nettrace")["runtime"] == "10.0.12"
