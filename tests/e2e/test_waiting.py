"""Where threads wait, on a program that times its own waits and on traces that are made up."""

import json
import os
import signal
import struct
from pathlib import Path

import pytest

from devkit.process import RunningProgram
from support.recording import start_recording, warning_codes
from support.trace_writer import TraceWriter, varint
from support.trace_writer_v6 import VARUINT, TraceWriter6

KINDS = ("sleep", "semaphore", "task", "lock", "socket", "event")
PLANNED_MS = 400
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()
FRAMEWORK_EVENTS = "System.Diagnostics.Eventing.FrameworkEventSource"
STARVATION = 6
BLOCKED, READY, UNWATCHED = range(3)


@pytest.fixture(scope="module")
def program(dotnet):
    return dotnet.build("blocking")


def record(tracelift, program, folder, command, *flags, wrapper=()):
    """Returns what the program measured, and the recorder's result."""
    with RunningProgram([*wrapper, *program.command()], program.sdk.env) as target:
        assert target.read_line() == "ready"
        run = start_recording(
            tracelift, folder, "-p", target.pid, "--json", *flags, wrapper=wrapper
        )
        measured = json.loads(target.ask(command))
        run.signal(signal.SIGINT)
        return measured, run.finish().json()


def waits_by_line(tracelift, *inputs):
    rows = tracelift.json("lines", *inputs, "--metric", "wait", "-n", 0)["lines"]
    return {(Path(row["file"]).name, row["line"]): row["self"] for row in rows}


def check_waits(tracelift, program, folder, measured, kinds):
    found = waits_by_line(tracelift, folder)
    for kind in kinds:
        # Most waits spin first, and on a busy machine that is time in the queue for a core.
        least = 0.95 * (PLANNED_MS - measured[f"{kind}-unblocked"])
        assert least <= found.get(program.line(kind), 0) <= measured[kind], kind


def self_times(tracelift, *args, key="functions"):
    rows = tracelift.json("top", *args, "-n", 0)[key]
    return {row["name"]: row["self"] for row in rows if row["self"]}


@pytest.fixture(scope="module")
def six_waits(tracelift, program, kernel_sampler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("waits") / "recording"
    return folder, *record(tracelift, program, folder, "waits")


def may_read_other_processes():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    return not scope.exists() or int(scope.read_text()) == 0


def test_each_wait_is_on_its_line(tracelift, program, six_waits):
    folder, measured, _ = six_waits
    sees_all = os.geteuid() == 0 or may_read_other_processes()
    check_waits(tracelift, program, folder, measured, KINDS if sees_all else KINDS[1:4])


def test_a_user_gets_the_stacks_by_reading_blocked_threads(
    tracelift, program, kernel_sampler, tmp_path
):
    measured, _ = record(tracelift, program, tmp_path / "out", "waits", wrapper=UNPRIVILEGED)
    kinds = KINDS if may_read_other_processes() else KINDS[1:4]
    check_waits(tracelift, program, tmp_path / "out", measured, kinds)


def test_parked_threads_are_in_wall_time_only(tracelift, six_waits):
    def has_finalizer(metric):
        threads = self_times(tracelift, six_waits[0], "-m", metric, "--by", "thread", key="threads")
        return any("Finalizer" in name and ms > PLANNED_MS for name, ms in threads.items())

    assert has_finalizer("wall") and not has_finalizer("wait")
    calls = self_times(tracelift, six_waits[0], "-m", "wait", "--by", "type", key="types")
    assert calls["System.Threading.Thread.Sleep"] >= 0.95 * PLANNED_MS
    assert not any("Read" in call for call in calls)


def test_summaries_lead_with_waiting(tracelift, six_waits):
    folder, _, summary = six_waits
    assert summary["waits"]["mostly_waiting"] and summary["cores_used"] < 0.5
    assert summary["waits"]["sites"][0]["function"].startswith("Program.Wait")
    assert tracelift("top", folder).stdout.startswith("Mostly waiting: ")


def test_perfetto_shows_the_states_of_threads(tracelift, oracle, six_waits, tmp_path):
    for metric in ("cpu", "wall"):
        tracelift("convert", six_waits[0], "-m", metric, "-o", tmp_path / f"{metric}.pftrace")
    rows = oracle.perfetto(
        tmp_path / "cpu.pftrace",
        sql="""select s.name, sum(s.dur) as ns from slice s join track t on t.id = s.track_id
               where t.name like 'State %' group by 1""",
    )
    states = {row["name"]: int(row["ns"]) for row in rows}
    assert states["Blocked"] > len(KINDS) * PLANNED_MS * 10**6 > states["Running"] > 0
    assert oracle.perfetto(tmp_path / "wall.pftrace")["open_slices"] == 0


@pytest.mark.parametrize("sampler", ["auto", "runtime"])
def test_a_starved_pool_names_the_blocking_line(tracelift, program, tmp_path, sampler):
    flags = ("--sampler", sampler, "--requests")
    measured, _ = record(tracelift, program, tmp_path / "out", "starve", *flags)
    pool = tracelift.json("top", tmp_path / "out", "-m", "wait")["thread_pool"]
    site = pool["blocked_in"]
    assert pool["starved"] and pool["most_threads"] >= measured["threads"]
    assert (Path(site["file"]).name, site["line"]) == program.line("sync-over-async")
    assert pool["queue"]["work_items"] >= measured["items"] and pool["queue"]["p50_ms"] >= 1000
    assert "Thread pool starved" in tracelift("top", tmp_path / "out", "-m", "wait").stdout


def test_a_pool_that_awaits_is_not_starved(tracelift, program, kernel_sampler, tmp_path):
    pool = record(tracelift, program, tmp_path / "out", "healthy")[1]["thread_pool"]
    assert pool["starved"] is False and pool["queue"] is None


@pytest.mark.release
def test_a_flood_of_switches_is_not_stored(tracelift, program, kernel_sampler, tmp_path):
    _, summary = record(tracelift, program, tmp_path / "out", "pingpong")
    events = tracelift.json("info", tmp_path / "out")["events_by_provider"]["Tracelift.Threads"]
    # The budget, and what may pass before the recorder notices.
    assert 1000 < events < 10_000 + 5 * summary["duration_ms"] + 100_000


@pytest.mark.release
@pytest.mark.parametrize("wrapper", [(), UNPRIVILEGED], ids=["as-is", "unprivileged"])
def test_sparse_samples_keep_the_cpu_time_and_end_with_the_switching(
    tracelift, program, kernel_sampler, tmp_path, wrapper
):
    measured, summary = record(tracelift, program, tmp_path / "out", "phases", wrapper=wrapper)
    assert "SPARSE_SAMPLES" in warning_codes(summary)
    printed = tracelift("events", tmp_path / "out", "--filter", "Events/cpu", "--json").stdout
    periods = [json.loads(line)["fields"]["Value"] for line in printed.splitlines()]
    assert max(periods) > 1 and periods[-1] == 1
    top = tracelift.json("top", tmp_path / "out", "-n", 0)
    computing = next(row["total"] for row in top["functions"] if row["name"] == "Program.Compute")
    assert computing == pytest.approx(measured["computing"], rel=0.1, abs=50)
    if os.geteuid() == 0 and not wrapper:  # Switching is mostly the kernel's time.
        # The timers miss part of a switch itself: see docs/samplers.md.
        assert 0.3 < (top["total"] - computing) / measured["switching"] < 1.25


@pytest.mark.release
def test_a_rate_that_was_asked_for_is_kept(tracelift, program, kernel_sampler, tmp_path):
    _, summary = record(tracelift, program, tmp_path / "out", "pingpong", "--rate", 1000)
    assert "SPARSE_SAMPLES" not in warning_codes(summary)


def test_the_wait_events_of_dotnet_trace(tracelift, captures):
    top = tracelift.json("top", captures / "wait-handles.nettrace", "-m", "wait")
    assert top["functions"][0]["name"] == "Lab.Cpu.BlockingHandler"
    assert top["functions"][0]["self"] >= 40 * 300


def test_a_lock_that_waits_for_a_handle_counts_once(tracelift, tmp_path):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Locks")
    trace.method(0, 0x2000, 0x100, "App.Waits")
    for ms, event, stack in ((10, 81, 0x1010), (11, 301, 0x1010), (39, 302, 0), (40, 91, 0)):
        trace.event(ms, event, bytes(32), stack=[stack] if stack else [])
    trace.event(50, 301, bytes(32), stack=[0x2010])
    trace.event(75, 302, bytes(32))
    file = trace.save(tmp_path / "trace.nettrace")
    assert self_times(tracelift, file, "-m", "wait") == {"App.Locks": 30, "App.Waits": 25}
    assert self_times(tracelift, file, "-m", "wait", "--from", "20ms", "--to", "60ms") == {
        "App.Locks": 20,
        "App.Waits": 10,
    }


def test_the_pools_own_events_give_queue_delay_and_starvation(tracelift, tmp_path):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Blocks")
    trace.method(0, 0x2000, 0x100, "System.Threading.ThreadPoolWorkQueue.Dispatch")
    for thread in (1, 2):
        trace.event(1, 301, bytes(32), thread=thread, stack=[0x1010, 0x2010])
    for item in range(100):
        trace.event(2, 30, struct.pack("<q", item), provider=FRAMEWORK_EVENTS, thread=3)
    for item in range(100):
        trace.event(
            2.5 + item / 2, 31, struct.pack("<q", item), provider=FRAMEWORK_EVENTS, thread=4
        )
    for ms, threads in ((100, 3), (200, 4)):
        trace.event(ms, 55, struct.pack("<d2IH", 0, threads, STARVATION, 0), thread=5)
    for thread in (1, 2):
        trace.event(501, 302, bytes(32), thread=thread)
    pool = tracelift.json("top", trace.save(tmp_path / "trace.nettrace"), "-m", "wait")[
        "thread_pool"
    ]
    assert (pool["starved"], pool["exhausted_ms"], pool["threads_added"]) == (True, 500, 2)
    assert pool["queue"] == {"work_items": 100, "p50_ms": 25, "p99_ms": 49.5, "longest_ms": 50}


def test_workers_that_wait_for_a_static_constructor_do_not_exhaust_the_pool(tracelift, tmp_path):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "System.Runtime.CompilerServices.InitHelpers.InitClassSlow")
    trace.method(0, 0x2000, 0x100, "System.Threading.ThreadPoolWorkQueue.Dispatch")
    for thread in (1, 2):
        trace.event(1, 301, bytes(32), thread=thread, stack=[0x1010, 0x2010])
        trace.event(501, 302, bytes(32), thread=thread)
    top = tracelift.json("top", trace.save(tmp_path / "trace.nettrace"), "-m", "wait")
    assert (top["total"], top["thread_pool"]["exhausted_ms"]) == (1000, 0)


def test_shares_of_wall_time_add_up_over_threads(tracelift, tmp_path):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Works")
    trace.method(0, 0x2000, 0x100, "App.Sleeps")
    for ms in range(1, 11):
        trace.sample(ms, [0x1010], thread=1)
        for thread in (2, 3, 4):
            trace.sample(ms, [0x2010], thread=thread, managed=False)
    top = tracelift.json("top", trace.save(tmp_path / "trace.nettrace"), "-m", "wall")
    assert [row["self_share"] for row in top["functions"]] == [0.75, 0.25]


def off_cpu(trace, ms, kind, duration, *, ago=0, thread=1):
    fields = dict.fromkeys(("Kind", "DurationNs", "EndedNsAgo"), VARUINT)
    payload = b"".join(map(varint, (kind, duration * 10**6, ago * 10**6)))
    trace.event(ms, "Tracelift.Threads", 1, "OffCpu", fields, payload, thread=(100, thread))


def test_a_switch_without_a_stack_takes_that_of_the_runtimes_event(tracelift, tmp_path):
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Waits")
    trace.event(10, 301, bytes(32), stack=[0x1010])
    trace.event(50, 302, bytes(32))
    samples = TraceWriter6(ProcessId=100)
    samples.system(0, 0, 100, "app", "")
    samples.thread((100, 1), ".NET TP Worker")
    samples.cpu(5, [0x1010])
    off_cpu(samples, 49, BLOCKED, 38)
    off_cpu(samples, 90, BLOCKED, 30)
    files = trace.save(tmp_path / "trace.nettrace"), samples.save(tmp_path / "samples.nettrace")
    assert self_times(tracelift, *files, "-m", "wait") == {"App.Waits": 38}


@pytest.mark.parametrize(("ready_threads", "severity"), [(2, "problem"), (5, "note")])
def test_lock_waits_on_a_crowded_machine_are_no_problem(
    tracelift, tmp_path, ready_threads, severity
):
    """In one second, threads wait 900 ms for a lock, and each of the others for a core."""
    trace = TraceWriter()
    trace.method(0, 0x1000, 0x100, "App.Waits")
    for ms in range(1, 1000, 100):
        trace.event(ms, 81, bytes(3), version=1, stack=[0x1010])
        trace.event(ms + 90, 91, bytes(11), version=1)
    samples = TraceWriter6(ProcessId=100)
    samples.system(0, 0, 100, "app", "")
    samples.cpu(5, [0x1010])
    for thread in range(ready_threads):
        off_cpu(samples, 1000, READY, 990, thread=2 + thread)
    files = trace.save(tmp_path / "trace.nettrace"), samples.save(tmp_path / "samples.nettrace")
    findings = tracelift.json("explain", *files)["findings"]
    assert (findings[0]["code"], findings[0]["severity"]) == ("LOCK_CONTENTION", severity)


def test_a_sample_of_several_periods_is_taken_out_of_unwatched_time_whole(tracelift, tmp_path):
    trace = TraceWriter6(ProcessId=100)
    trace.system(0, 0, 100, "app", "")
    trace.cpu(50, [0x1010], weight=7)
    off_cpu(trace, 100, UNWATCHED, 60)
    file = trace.save(tmp_path / "samples.nettrace")
    assert self_times(tracelift, file, "-m", "wall") == {"[unknown]": 7, "[not watched]": 53}


def test_every_state_counts_once_in_wall_time(tracelift, tmp_path):
    trace = TraceWriter6(ProcessId=100)
    trace.system(0, 0, 100, "app", "")
    off_cpu(trace, 32, BLOCKED, 30, ago=2)
    off_cpu(trace, 40, READY, 10)
    for ms in range(41, 46):
        trace.cpu(ms, [0x1010])
    off_cpu(trace, 100, UNWATCHED, 60)
    off_cpu(trace, 100, 9, 50)
    file = trace.save(tmp_path / "samples.nettrace")
    assert self_times(tracelift, file, "-m", "wall") == {
        "[no stack]": 30,
        "[waiting for a core]": 10,
        "[unknown]": 5,
        "[not watched]": 55,
    }
    assert self_times(tracelift, file, "-m", "wait") == {"[no stack]": 30}
    assert "WAITS_UNWATCHED" in warning_codes(tracelift.json("top", file, "-m", "wait"))
