"""From addresses to methods, as code comes and goes."""

import pytest

from support.profiles import column, warnings
from support.trace_writer import TraceWriter


@pytest.fixture
def leaves(tracelift, tmp_path):
    return lambda trace: column(tracelift.json("top", trace.save(tmp_path / "t")), "self_samples")


def burst(trace, start, count, address=0x1010):
    for index in range(count):
        trace.sample(start + index, [address])


def test_a_reused_address_has_the_name_of_its_time(leaves):
    trace = TraceWriter()
    burst(trace, 1, 2)
    trace.method(100, 0x1000, 0x40, "A.BeforeRecording", change="unload")
    burst(trace, 120, 1)
    trace.method(300, 0x1008, 0x40, "A.Second")
    trace.sample(301, [0x5000])
    burst(trace, 302, 3)
    trace.method(400, 0x1008, 0x40, "A.Second", change="unload")
    trace.method(401, 0x0F00, 0x400, "A.Third")
    trace.sample(402, [0x5000])
    burst(trace, 403, 5)
    trace.method(500, 0x0F00, 0x400, "A.Third", change="rundown")
    trace.method(500, 0x5000, 0x10, "A.Elsewhere", change="rundown")
    assert leaves(trace) == {
        "A.BeforeRecording": 2,
        "[unknown]": 1,
        "A.Second": 3,
        "A.Third": 5,
        "A.Elsewhere": 2,
    }


def test_an_event_without_names_does_not_hide_its_twin(leaves):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x40, "A.Named")
    trace.event(0.5, 141, trace.pack("3Q3I", 0x1000, 1, 0x1000, 0x40, 0x06000001, 8))
    burst(trace, 1, 2)
    assert leaves(trace) == {"A.Named": 2}


def test_code_may_run_just_before_its_load_event(leaves):
    trace = TraceWriter()
    burst(trace, 1, 1)
    trace.method(1.5, 0x1000, 0x40, "A.Fresh")
    assert leaves(trace) == {"A.Fresh": 1}


def test_tiers_are_one_function_and_overloads_are_two(tracelift, tmp_path):
    trace = TraceWriter()
    for start, signature in [
        (0x1000, "void  (int32)"),
        (0x2000, "void  (int32)"),
        (0x3000, "void  ()"),
    ]:
        trace.method(0, start, 0x40, "A.Run", signature=signature)
        trace.sample(start / 0x1000, [start])
    path = trace.save(tmp_path / "t")
    rows = [
        (row["name"], row["signature"], row["self_samples"])
        for row in tracelift.json("top", path)["functions"]
    ]
    assert rows == [("A.Run", "void  (int32)", 2), ("A.Run", "void  ()", 1)]
    assert "A.Run(int32)" in tracelift("top", path).stdout


def test_overloads_show_their_parameters_without_namespaces(tracelift, tmp_path):
    shown = {
        "(value class System.Span`1<wchar>,class System.String)": "A.Run(Span<wchar>, String)",
        "(class B.Map`2<!0,class B.Subclass>&)": "A.Run(Map<!0, Subclass>&)",
        "(int32[0...,0...],bool[,])": "A.Run(int32[0..., 0...], bool[,])",
        "(class B.Item)": "(class B.Item)",  # Without namespaces these two would look alike.
        "(class C.Item)": "(class C.Item)",
    }
    trace = TraceWriter()
    for number, parameters in enumerate(shown, 1):
        trace.method(0, number << 12, 0x40, "A.Run", signature=f"void  {parameters}")
        trace.sample(number, [number << 12])
    table = tracelift("top", trace.save(tmp_path / "t")).stdout
    assert [name for name in shown.values() if name not in table] == []


def test_a_return_address_past_the_end_belongs_to_the_caller(tracelift, tmp_path):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x40, "A.Caller")
    trace.method(0, 0x1040, 0x40, "A.Next")
    trace.sample(1, [0x1040, 0x1040])
    result = tracelift.json("top", trace.save(tmp_path / "t"))
    assert column(result, "self_samples") == {"A.Next": 1}
    assert column(result, "total_samples") == {"A.Next": 1, "A.Caller": 1}


def test_a_reused_module_id_has_the_name_of_its_time(tracelift, tmp_path):
    trace = TraceWriter()
    for start, name in [(10, "First"), (20, "Second")]:
        trace.module(start, f"C:\\plugins\\{name}.DLL", 7)
        trace.method(start + 1, start * 0x100, 0x40, "Plugin.Run", module=7)
        trace.sample(start + 2, [start * 0x100])
        trace.module(start + 3, f"C:\\plugins\\{name}.DLL", 7, change="unload")
    result = tracelift.json("top", trace.save(tmp_path / "t"), "--by", "module")
    assert column(result, "self_samples", "modules") == {"First": 1, "Second": 1}


def test_unknown_addresses_and_missing_stacks_stay_visible(tracelift, tmp_path, leaves):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x40, "A.Main")
    trace.event(0, 141, trace.pack("3Q3I", 5, 1, 0x2000, 0x40, 0x06000123, 8))
    for ms, stack in enumerate([[0x9000, 0x1010, 0x1010], [], [0x1010]]):
        trace.sample(1 + ms, stack)
    info = tracelift.json("info", trace.save(tmp_path / "t"))
    assert (info["unknown_frame_share"], warnings(info)) == (0.25, ["UNKNOWN_FRAMES"])
    trace.sample(4, [0x2010])
    assert leaves(trace) == {"[unknown]": 1, "[no stack]": 1, "A.Main": 1, "[method 0x06000123]": 1}


@pytest.mark.parametrize(("process_id", "name"), [(100, "A.Main"), (101, "[unknown]")])
def test_names_are_borrowed_only_from_the_same_process(tracelift, tmp_path, process_id, name):
    trace, rundown = TraceWriter(), TraceWriter(process_id=process_id)
    trace.sample(1, [0x1010])
    rundown.method(0, 0x1000, 0x40, "A.Main", change="rundown")
    result = tracelift.json("top", trace.save(tmp_path / "a"), rundown.save(tmp_path / "b"))
    assert column(result, "self_samples") == {name: 1}
