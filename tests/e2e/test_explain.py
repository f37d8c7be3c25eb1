"""explain: each rule on both sides of its thresholds, on captures whose figures are known."""

import csv
import io
import json
import struct
from pathlib import Path

import pytest

from support.gc_events import GcWriter
from support.mix import TRUTH
from support.profiles import LEDGER, Script
from support.recording import error
from support.request_writer import RequestWriter, activity
from support.trace_writer import utf16

MB = 1 << 20
INDUCED, LARGE_ALLOCATION = 1, 4
STARVATION = 6


class Run(Script, GcWriter, RequestWriter):
    """Ten seconds of a program, App.dll."""

    def collections(self, count, pause, *, generation=0, reason=0, size=MB, free=0):
        for number in range(count):
            ms = 1 + number * 9900 / count
            self.suspend(ms)
            GcWriter.start(self, ms, number + 1, generation, reason=reason)
            areas = bytes(8 * 30) + struct.pack("<10Q", size, 0, 0, size, free, *[0] * 5)
            plan = self.pack("H6P6IPI", *[0] * 14, 4)
            self.event(ms + pause, 204, plan + areas, version=3)
            self.end(ms + pause, number + 1, generation, (0, 0, 0, size))
            self.restart(ms + pause)
        return self

    def throws(self, count, stack="Main Parse", name="Oops"):
        addresses = self.addresses(stack)
        for index in range(count):
            self.event(1 + index, 80, utf16(name) + utf16(""), version=1, stack=addresses)
        return self

    def lock_waits(self, count, ms):
        addresses = self.addresses("Main Reserve")
        for index in range(count):
            self.event(1 + index * (ms + 1), 81, bytes(3), version=1, thread=2, stack=addresses)
            self.event(1 + index * (ms + 1) + ms, 91, bytes(11), version=1, thread=2)
        return self

    def generates(self, count, every_ms, name="Regex{}_Scan", size=lambda _: 64):
        for index in range(count):
            ms, start = 1 + index * every_ms, 0x900000 + index * 0x1000
            names = utf16("dynamicClass") + utf16(name.format(index)) + utf16("void  ()")
            self.event(ms, 145, self.pack("Q", start))
            code = self.pack("3Q3I", start, 1, start, size(index), 0, 9)
            self.event(ms + 3, 143, code + names + bytes(2), version=1)
        return self

    def serves(self, count, await_ms, queries=0):
        handler = self.addresses("Main Handle")
        for index in range(count):
            ms, request = 1 + index * 1000, activity(1, index + 1)
            RequestWriter.start(self, ms, request, "/orders")
            for _ in range(queries):
                self.query(ms + 0.2, request, "SELECT * FROM Lines")
            self.begin_wait(ms + 0.5, request, 2 * index + 1, 2 * index + 2, handler)
            self.run(ms, ms + 1, request)
            self.end_wait(ms + 1 + await_ms, 2 * index + 1)
            self.run(ms + 1 + await_ms, ms + 2 + await_ms, request)
            self.stop(ms + 2 + await_ms, request)
        return self

    def finish(self, folder):
        self.event(10_000, 999)
        return self.save(folder / "trace.nettrace")


def verdicts(result):
    return [(each["severity"], each["code"]) for each in result["findings"]]


def problems(result):
    return [each["code"] for each in result["findings"] if each["severity"] == "problem"]


def place(finding):
    return Path(finding["file"]).name, finding["line"]


CHURN = {"generation": 2, "reason": LARGE_ALLOCATION}
GAPS = {"generation": 2, "size": 40 * MB}
RULES = [
    (lambda run: run.collections(100, 5), None, None, None),
    (lambda run: run.collections(100, 20), "note", "GC_PRESSURE", "2.00 s, or 20.0% of the time"),
    (lambda run: run.collections(100, 40), "problem", "GC_PRESSURE", "4.00 s, or 40.0%"),
    (lambda run: run.collections(2, 2000), "note", "GC_PRESSURE", "2 collections"),
    (lambda run: run.collections(50, 80, reason=INDUCED), "problem", "GC_PRESSURE", "GC.Collect"),
    (lambda run: run.collections(4, 1, **CHURN), None, None, None),
    (lambda run: run.collections(6, 1, **CHURN), "note", "LARGE_OBJECT_CHURN", "6 full"),
    (lambda run: run.collections(50, 80, **CHURN), "problem", "LARGE_OBJECT_CHURN", "for 4.00 s"),
    (lambda run: run.collections(5, 1, **GAPS, free=17 * MB), None, None, None),
    (lambda run: run.collections(2, 1, **GAPS, free=30 * MB), "note", "FRAGMENTATION", "2 full"),
    (
        lambda run: run.collections(3, 1, **GAPS, free=30 * MB),
        "problem",
        "FRAGMENTATION",
        "30.0 MB",
    ),
    (lambda run: run.throws(90), None, None, None),
    (lambda run: run.throws(900), "note", "EXCEPTION_STORM", "900 exceptions"),
    (lambda run: run.throws(1100), "problem", "EXCEPTION_STORM", "App.T.Parse, such as Oops"),
    (lambda run: run.lock_waits(40, 10), None, None, None),
    (lambda run: run.lock_waits(100, 10), "note", "LOCK_CONTENTION", "100 times"),
    (lambda run: run.lock_waits(2, 3000), "note", "LOCK_CONTENTION", "6.00 s"),
    (
        lambda run: run.lock_waits(300, 10),
        "problem",
        "LOCK_CONTENTION",
        "App.T.Reserve, for 3.00 s",
    ),
    (lambda run: run.generates(100, 90), "problem", "REPEATED_COMPILATION", "took 300.0 ms"),
    (lambda run: run.generates(31, 200), "note", "REPEATED_COMPILATION", "31 methods"),
    (lambda run: run.generates(200, 4), None, None, None),
    (lambda run: run.generates(100, 90, size=lambda index: 64 + index), None, None, None),
    (lambda run: run.generates(100, 90, name="IL_STUB_PInvoke"), None, None, None),
    (lambda run: run.serves(5, 50, queries=3), None, None, None),
    (lambda run: run.serves(5, 150), "note", "SLOW_AWAIT", "150.0 ms of its 152.0 ms"),
    (lambda run: run.serves(2, 400), "note", "SLOW_AWAIT", "2 requests"),
    (lambda run: run.serves(5, 400), "problem", "SLOW_AWAIT", "in App.T.Handle"),
    (lambda run: run.serves(5, 50, queries=6), "note", "REPEATED_QUERY", "6 times"),
    (lambda run: run.serves(5, 400, queries=40), "problem", "REPEATED_QUERY", "FROM Lines"),
    (lambda run: run.ticks(40, "Main Work"), None, None, None),
    (lambda run: run.ticks(100, "Main Work"), "note", "HOT_CODE", "App.T.Work takes 100.0%"),
]


@pytest.mark.parametrize(("plant", "severity", "code", "words"), RULES)
def test_a_rule_finds_its_fault_and_no_other(tracelift, tmp_path, plant, severity, code, words):
    result = tracelift.json("explain", plant(Run()).finish(tmp_path))
    assert verdicts(result) == ([(severity, code)] if code else [])
    if code:
        assert words in result["findings"][0]["message"]
        tracelift(*result["findings"][0]["next"].split()[1:])


def with_manifest(folder, **keys):
    folder.mkdir()
    manifest = {"format": "tracelift-recording", "format_version": 1, "captures": [], **keys}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    Run().ticks(5, "Main Work").finish(folder)
    return folder


def test_a_later_clean_run_does_not_hide_a_crash(tracelift, tmp_path):
    crash = {"ending": {"kind": "signal", "exit_code": -1, "signal": 11, "crash": True}}
    clean = {"ending": {"kind": "exit", "exit_code": 0, "signal": -1, "crash": False}}
    runs = [with_manifest(tmp_path / "a", **crash), with_manifest(tmp_path / "b", **clean)]
    result = tracelift.json("explain", *runs)
    assert problems(result) == ["CRASH"]
    named = [each["message"] for each in result["warnings"] if each["code"] == "RECORDING_CRASHED"]
    assert len(named) == 1
    assert named[0].startswith(str(runs[0]))


def test_a_saved_span_names_its_trigger(tracelift, tmp_path):
    span = with_manifest(tmp_path / "span", trigger={"rule": "memory=2GB\x1b"})
    assert tracelift.json("explain", span)["trigger"] == "memory=2GB\x1b"
    assert "saved by the trigger memory=2GB\\x1b" in tracelift("explain", span).stdout


@pytest.mark.parametrize(("lost", "seconds"), [(0, 9), (5, 0.2)])
def test_a_wait_whose_end_may_be_lost_is_not_counted(tracelift, tmp_path, lost, seconds):
    run = Run().lock_waits(20, 10)
    run.event(1200, 81, bytes(3), version=1, thread=2, stack=run.addresses("Main Reserve"))
    run.lose(lost)
    result = tracelift.json("top", run.finish(tmp_path), "--metric", "contention")
    assert result["total"] == pytest.approx(seconds * 1000)


@pytest.mark.parametrize("code", ["LOCK_EVENTS_OFF", "SESSION_INTERRUPTED"])
def test_a_wait_that_was_open_as_the_session_changed_is_not_counted(tracelift, tmp_path, code):
    folder = with_manifest(tmp_path / "r", warnings=[{"code": code, "message": "planted"}])
    run = Run().lock_waits(20, 10)
    run.event(1200, 81, bytes(3), version=1, thread=2, stack=run.addresses("Main Reserve"))
    run.finish(folder)
    assert tracelift.json("top", folder, "--metric", "contention")["total"] == pytest.approx(200)


def with_process(folder, **columns):
    """Eleven samples of the process, a second apart. A column is a function of the second."""
    columns = {"clock_ns": lambda s: (s + 1) * 10**9, "user_ns": abs, "system_ns": abs, **columns}
    rows = [",".join(str(column(second)) for column in columns.values()) for second in range(11)]
    (folder / "process.csv").write_text("\n".join([",".join(columns), *rows, ""]))
    Run().finish(folder)
    return folder


@pytest.mark.parametrize(("ms", "expected"), [(10, None), (100, "note"), (400, "problem")])
def test_a_cpu_limit_is_judged_by_the_time_that_it_took(tracelift, tmp_path, ms, expected):
    with_process(
        tmp_path, cpu_limit_millicores=lambda _: 500, throttled_ns=lambda s: s * ms * 10**6
    )
    result = tracelift.json("explain", tmp_path)
    assert verdicts(result) == ([(expected, "CPU_THROTTLED")] if expected else [])
    assert all("of 0.5 cores" in each["message"] for each in result["findings"])


@pytest.mark.parametrize(
    ("megabytes", "expected"),
    [(lambda s: 50 * s, "problem"), (lambda s: 10 * s, "note"), (lambda s: 200 * min(s, 4), None)],
)
def test_growth_without_collections_must_be_steady(tracelift, tmp_path, megabytes, expected):
    with_process(tmp_path, anonymous_bytes=lambda s: megabytes(s) * MB)
    result = tracelift.json("explain", tmp_path)
    assert verdicts(result) == ([(expected, "UNMANAGED_GROWTH")] if expected else [])


def test_problems_come_first_and_the_dearest_leads(tracelift, tmp_path):
    run = Run().ticks(9000, "Main Work").throws(1100).lock_waits(500, 10).collections(100, 35)
    assert verdicts(tracelift.json("explain", run.finish(tmp_path))) == [
        ("problem", "LOCK_CONTENTION"),
        ("problem", "GC_PRESSURE"),
        ("problem", "EXCEPTION_STORM"),
        ("note", "HOT_CODE"),
    ]


def test_findings_name_the_planted_lines(tracelift, captures):
    mix = captures / "cs-mix"
    findings = tracelift.json("explain", mix / "cpu.nettrace", "--symbols", mix)["findings"]
    lines = {each["code"]: "{}:{}".format(*place(each)) for each in findings if each["file"]}
    assert lines["LOCK_CONTENTION"] == TRUTH["contention"]["line"]
    assert lines["HOT_CODE"] in TRUTH["cpu"]["lines"]


def test_a_leak_trips_the_gate_and_its_fix_does_not(tracelift, corpus):
    leaky, fixed = (corpus / f"recordings/storefront-fs{end}.tar.zst" for end in ("", "-fixed"))
    first = tracelift.json("explain", leaky, "--fail-on", "problem", status=1)["findings"][0]
    assert (first["code"], place(first)[0]) == ("MANAGED_LEAK", "Sessions.fs")
    assert problems(tracelift.json("explain", fixed, "--fail-on", "problem")) == []
    tracelift("explain", fixed, "--fail-on", "note", status=1)


@pytest.mark.parametrize(
    "name", ["net11-idle.tar.zst", "arm64.nettrace", "wasm-cpu.nettrace", "fs-ledger/cpu.nettrace"]
)
def test_a_healthy_program_has_no_problem(tracelift, captures, name):
    assert problems(tracelift.json("explain", captures / name)) == []


def test_it_says_what_it_could_not_check(tracelift, captures):
    walk = captures / "cs-mix/heap-1.nettrace"
    lacking = {each["lacks"] for each in tracelift.json("explain", walk)["not_checked"]}
    assert lacking >= {"samples", "events", "allocations", "snapshots", "process"}
    assert "tracelift record --heap-every" in tracelift("explain", walk).stdout
    assert error(tracelift, "explain", walk, "--fail-on", "problem")[0] == "NO_DATA"


def test_a_path_alone_means_explain(tracelift, tmp_path):
    assert tracelift(LEDGER).stdout == tracelift("explain", LEDGER).stdout
    assert tracelift(LEDGER, "--json").stdout == tracelift("explain", LEDGER, "--json").stdout
    assert error(tracelift, tmp_path / "absent.trace")[0] == "FILE_NOT_FOUND"


def test_every_format_keeps_names_as_text(tracelift, tmp_path):
    path = Run().throws(1100, name="=\x1b[2J|<b>").finish(tmp_path)
    for form in ("text", "markdown", "csv"):
        assert "\x1b" not in tracelift("explain", path, "--format", form).stdout
    (row,) = csv.DictReader(io.StringIO(tracelift("explain", path, "--format", "csv").stdout))
    assert (row["code"], row["function"]) == ("EXCEPTION_STORM", "App.T.Parse")


def test_quickfix_gives_a_line_for_each_place(tracelift, corpus):
    shop = corpus / "recordings/storefront-fs.tar.zst"
    first = tracelift("explain", shop, "--format", "quickfix").stdout.splitlines()[0]
    assert "Sessions.fs:" in first.partition(": warning: ")[0]
    assert first.endswith("[MANAGED_LEAK]")


def test_a_crash_names_the_exception_and_its_line(tracelift, dotnet, tmp_path):
    program = dotnet.build("process")
    # The runtime sends its events every 100 ms, and mostly dies first. So each attempt crashes at
    # another point of that period. The crash itself is always found.
    for attempt in range(20):
        folder, command = tmp_path / str(attempt), program.command("crash", f"{attempt / 100}")
        ending = tracelift("record", "-o", folder, "--", *command).stderr
        assert "problem: CRASH" in ending
        first = tracelift.json("explain", folder)["findings"][0]
        assert (first["code"], first["severity"]) == ("CRASH", "problem")
        if "Exception" in first["message"]:
            break
    assert "System.InvalidOperationException" in first["message"]
    assert place(first) == program.line("crash")


def test_a_sleep_at_the_start_is_found_on_its_line(tracelift, dotnet, kernel_sampler, tmp_path):
    program = dotnet.build("process")
    tracelift("record", "-o", tmp_path / "r", "--", *program.command("startup"))
    first = tracelift.json("explain", tmp_path / "r")["findings"][0]
    assert (first["code"], first["severity"]) == ("SLOW_START", "problem")
    assert place(first) == program.line("sleep")


def test_gaps_among_large_objects_are_blamed_on_those_that_stay(tracelift, dotnet, tmp_path):
    program = dotnet.build("process")
    tracelift("record", "-o", tmp_path / "r", "--alloc", "--", *program.command("fragment", "2"))
    first = tracelift.json("explain", tmp_path / "r")["findings"][0]
    assert (first["code"], first["severity"]) == ("FRAGMENTATION", "problem")
    assert place(first) == program.line("survivor")


def test_a_starved_pool_names_the_function_that_blocks_it(tracelift, tmp_path):
    run = Run()
    stack = run.addresses("System.Threading.ThreadPoolWorkQueue.Dispatch Blocks")
    for thread in (1, 2):
        run.event(1, 301, bytes(32), thread=thread, stack=stack)
    for ms, threads in ((1000, 3), (2000, 4)):
        run.event(ms, 55, struct.pack("<d2IH", 0, threads, STARVATION, 0), thread=5)
    for thread in (1, 2):
        run.event(5001, 302, bytes(32), thread=thread)
    first = tracelift.json("explain", run.finish(tmp_path))["findings"][0]
    assert (first["code"], first["severity"]) == ("THREAD_POOL_STARVATION", "problem")
    assert first["function"] == "App.T.Blocks"
