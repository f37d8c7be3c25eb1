"""`requests`, `--endpoint` and `record --requests`."""

import json
import random
import signal
from statistics import mean

import pytest

from devkit.dotnet import FOR_EVERY_RUNTIME
from support.gc_events import GcWriter
from support.recording import start_recording, wait_until
from support.request_writer import HOSTING, RequestWriter, SplitWriter, activity
from support.trace_writer import utf16
from support.trace_writer_v6 import TraceWriter6
from test_recorded_service import free_port, get

HANDLER, INNER, OTHER = 0x1010, 0x2010, 0x3010


@pytest.fixture
def web(captures):
    return captures / "requests/requests-net10.tar.zst"


@pytest.fixture
def truth(captures):
    return json.loads((captures / "requests/truth.json").read_text())


@pytest.fixture(params=[RequestWriter, SplitWriter], ids=["one-capture", "two-captures"])
def writer(request):
    trace = request.param()
    trace.module(0, "/app/Shop.dll")
    for address, name in ((HANDLER, "Handler"), (INNER, "Inner"), (OTHER, "Other")):
        trace.method(0, address - 0x10, 0x100, f"Shop.Orders.{name}")
    return trace


@pytest.fixture
def read(tracelift, writer, tmp_path):
    return lambda *flags: tracelift.json("requests", writer.save(tmp_path / "a.nettrace"), *flags)


def by_name(result):
    return {endpoint["name"]: endpoint for endpoint in result["endpoints"]}


def by_line(parts):
    return {
        (part["kind"], f"{part['file'].rpartition('/')[2]}:{part['line']}"): part["ms"]
        for part in parts
        if part["file"]
    }


def by_function(parts):
    return {(part["kind"], part["function"]): part["ms"] for part in parts}


def awaiting_request(writer, number, start, length, path="/a", stack=(HANDLER,)):
    """It runs for 1 ms, awaits, and runs for 1 ms on another thread."""
    request, end = activity(1, number), start + length
    writer.start(start, request, path)
    writer.begin_wait(start + 0.5, request, number, 0, stack)
    writer.run(start, start + 1, request)
    writer.end_wait(end - 1, number, thread=2)
    writer.run(end - 1, end, request, thread=2)
    writer.stop(end, request, thread=2)


def test_requests_are_counted_by_route_and_status(tracelift, web, truth):
    endpoints = by_name(tracelift.json("requests", web))
    expected = {}
    for request in truth["requests"]:
        route = "/split/{id}" if request["path"].startswith("/split/") else request["path"]
        count = expected.get(f"GET {route}", [{"count": 0}])[0]["count"]
        expected[f"GET {route}"] = [{"status": request["status"], "count": count + 1}]
    assert {name: endpoint["statuses"] for name, endpoint in endpoints.items()} == expected


def test_each_await_and_the_cpu_time_are_on_their_lines(tracelift, web, truth):
    endpoints = by_name(tracelift.json("requests", web))
    for route, planned in truth["planned"].items():
        endpoint = endpoints[f"GET {route}"]
        parts = by_line(endpoint["parts"])
        for part in planned:
            kind = {"blocking": "blocked"}.get(part["kind"], part["kind"])
            if kind != "await without event":
                # The cores were overloaded, so some waits took half as long again.
                assert 0.9 * part["ms"] <= parts[kind, part["line"]] <= 1.5 * part["ms"], part
        whole = endpoint["total_ms"] / endpoint["count"]
        assert sum(part["ms"] for part in endpoint["parts"]) == pytest.approx(whole, abs=0.001)
    pauses = [one["own_wall_ms"]["pause"] for one in truth["requests"] if "own_wall_ms" in one]
    split = endpoints["GET /split/{id}"]
    assert by_line(split["parts"])["await", "Program.cs:16"] == pytest.approx(
        mean(pauses), rel=0.05
    )
    assert [(call["kind"], call["per_request"], call["line"]) for call in split["calls"]] == [
        ("http", 1, 19)
    ]


def test_the_slowest_requests_have_timelines(tracelift, web):
    slowest = tracelift.json("requests", web, "--endpoint", "fstask")["slowest"]
    (request,) = slowest
    steps = [(step["kind"], step["line"]) for step in request["timeline"] if step["ms"] > 15]
    assert [step for step in steps if step[0] != "other"] == [
        ("await", 8),
        ("cpu", 12),
        ("await", 10),
    ]
    assert sum(step["ms"] for step in request["timeline"]) == pytest.approx(request["ms"])


@pytest.mark.parametrize("form", ["text", "markdown", "csv"])
def test_every_format_lists_the_endpoints(tracelift, web, form):
    printed = tracelift("requests", web, "--format", form, "-n", 1).stdout
    assert "/split/{id}" in printed and "/fstask" not in printed
    assert ("Program.cs:16" in printed) == (form != "csv")


@pytest.mark.parametrize(("pattern", "ms"), [("/split", 160), ("/fsasync", 20), ("/kinds", 10)])
def test_an_endpoint_keeps_its_own_cpu_time(tracelift, web, pattern, ms):
    rows = tracelift.json("top", web, "--endpoint", pattern, "--own-code", "-n", 0)["functions"]
    burn = next(row for row in rows if row["name"] == "Program.Burn")
    assert burn["total"] == pytest.approx(ms, rel=0.11)


def test_an_endpoint_that_is_not_there_is_reported(tracelift, web):
    for command in ("top", "requests"):
        result = tracelift.json(command, web, "--endpoint", "nowhere")
        assert "NO_MATCH" in [warning["code"] for warning in result["warnings"]]


def test_a_resumed_method_is_under_its_awaiter_and_not_under_the_timer(tracelift, web, tmp_path):
    def stacks(*flags):
        tracelift("convert", web, "--endpoint", "split", "-o", tmp_path / "a.folded", *flags)
        lines = (tmp_path / "a.folded").read_text().splitlines()
        (tmp_path / "a.folded").unlink()
        return [line for line in lines if "Program.Burn" in line]

    assert stacks() and not any("TimerQueue" in line for line in stacks())
    assert all("ProcessRequests" in line for line in stacks())
    assert any("TimerQueue" in line for line in stacks("--raw-frames"))


def test_pprof_samples_have_their_endpoint(tracelift, oracle, web, tmp_path):
    tracelift("convert", web, "-o", tmp_path / "a.pb.gz")
    assert "GET /split/{id}" in oracle.go_pprof("-tags", tmp_path / "a.pb.gz")


def test_perfetto_has_a_slice_for_each_request_and_call(tracelift, oracle, web, tmp_path):
    tracelift("convert", web, "-o", tmp_path / "a.pftrace")
    rows = oracle.perfetto(
        tmp_path / "a.pftrace",
        sql="""select s.name, s.depth from slice s join track t on t.id = s.track_id
               where t.name like 'Requests %'""",
    )
    slices = [(row["name"], row["depth"]) for row in rows]
    assert slices.count(("GET /split/{id}", 0)) == 8
    assert slices.count(("127.0.0.1/down", 1)) == 10


def test_the_page_shows_each_endpoints_parts(tracelift, browser, web, tmp_path):
    tracelift("report", web, "-o", tmp_path / "a.html")
    page = browser.open(tmp_path / "a.html", "#view=requests")
    assert "Program.cs:16" in page.locator("#endpoint").innerText()
    page.locator("#endpoints button:has-text('GET /fstask')").click()
    page.locator("#endpoint a:text-is('Flows.fs:8')").first().click()
    page.locator("main:has-text('Task.Delay')").waitFor()
    assert not page.errors


def test_events_have_their_activities_and_stacks(tracelift, web):
    def events(name, *flags):
        printed = tracelift("events", web, "--filter", name, "--json", *flags).stdout
        return [json.loads(line) for line in printed.splitlines()]

    starts, stops = (events(f"Hosting/Request{edge}") for edge in ("Start", "Stop"))
    assert len({event["activity"] for event in starts}) == 13
    assert {event["activity"] for event in starts} == {event["activity"] for event in stops}
    pauses = [
        frame["line"]
        for event in events("TaskWaitBegin", "--stacks")
        for frame in event["stack"]
        if frame["function"].startswith("Program+<Pause>") and frame["line"] == 16
    ]
    assert len(pauses) >= 8
    text = tracelift("events", web, "--filter", "TaskWaitBegin", "--stacks", "-n", 2).stdout
    assert "in activity 00000011-" in text and "Program.cs:16" in text
    assert "twice" in tracelift("events", "-", "--stacks", status=2).stderr


def test_a_capture_without_requests_says_how_to_get_them(tracelift, writer, tmp_path):
    failed = tracelift("requests", writer.save(tmp_path / "a.nettrace"), status=3)
    assert "record --requests" in failed.stderr


def test_percentiles_and_what_the_slow_ones_do_differently(writer, read):
    lengths = [10] * 95 + [100, 200, 300, 400, 500]
    random.Random(1).shuffle(lengths)
    for index, length in enumerate(lengths):
        stack = (HANDLER,) if length == 10 else (OTHER,)
        awaiting_request(writer, index + 1, 1000 * index, length, stack=stack)
        if index % 7 == 0:
            writer.sequence_point(1000 * index + 999)
    result = read()
    (endpoint,) = result["endpoints"]
    assert [endpoint[key] for key in ("count", "p50_ms", "p99_ms", "max_ms")] == [100, 10, 400, 500]
    first = endpoint["differences"][0]
    assert (first["function"], first["slow_ms"], first["median_ms"]) == (
        "Shop.Orders.Other",
        298,
        0,
    )
    assert [request["ms"] for request in result["slowest"]] == [500, 400, 300, 200, 100]
    part = read("--from", "10s", "--to", "20s")
    assert (part["count"], part["duration_ms"]) == (10, 10_000)


def test_a_request_may_span_sequence_points_and_come_in_any_order_of_threads(writer, read):
    request = activity(1, 300)
    writer.start(0, request, "/a")
    writer.begin_wait(0.5, request, 1, 2, [INNER])
    writer.begin_wait(0.6, request, 2, 3, [HANDLER])
    writer.run(0, 1, request)
    writer.sequence_point(5)
    writer.end_wait(40, 4, thread=3)
    writer.run(40, 50, request, thread=3)
    writer.begin_wait(41, request, 5, 0, [OTHER], thread=3, blocks=True)
    writer.end_wait(49, 5, thread=3)
    writer.stop(50, request, thread=3)
    writer.end_wait(11, 1, thread=2)
    writer.end_wait(11.1, 2, thread=2)
    writer.begin_wait(11.5, request, 4, 3, [HANDLER], thread=2)
    writer.run(11, 12, request, thread=2)
    assert by_function(read()["endpoints"][0]["parts"]) == {
        ("await", "Shop.Orders.Inner"): 10,
        ("await", "Shop.Orders.Handler"): 28,
        ("blocked", "Shop.Orders.Other"): 8,
        ("other", None): 4,
    }


def test_requests_that_await_one_task_each_wait_until_their_turn(writer, read):
    for number, resumed in ((1, 10), (2, 90)):
        request = activity(1, number)
        writer.start(0, request, f"/n{number}", thread=number)
        writer.begin_wait(0.5, request, 7, number, [HANDLER], thread=number)
        writer.run(0, 1, request, thread=number)
        writer.end_wait(resumed, 7, thread=3)
        writer.run(resumed, resumed + 1, request, thread=3)
        writer.stop(resumed + 1, request, thread=3)
    waits = [
        by_function(one["parts"])["await", "Shop.Orders.Handler"] for one in read()["endpoints"]
    ]
    assert waits == [89, 9]


def test_a_turn_that_comes_after_a_sequence_point_is_waited_for_too(writer, read):
    for number, stack in ((1, HANDLER), (2, OTHER)):
        writer.start(0, activity(1, number), f"/n{number}", thread=number)
        writer.begin_wait(0.5, activity(1, number), 7, 10 + number, [stack], thread=number)
        writer.run(0, 1, activity(1, number), thread=number)
    for number, resumed in ((1, 10), (2, 90)):
        writer.end_wait(resumed, 7, thread=3)
        writer.run(resumed, resumed + 1, activity(1, number), thread=3)
        writer.stop(resumed + 1, activity(1, number), thread=3)
        writer.sequence_point(resumed + 2)
    assert by_function(by_name(read())["GET /n2"]["parts"])["await", "Shop.Orders.Other"] == 89


def test_a_request_of_hours_is_divided_to_the_microsecond(writer, read):
    awaiting_request(writer, 1, 5, 10**7)
    parts = by_function(read()["endpoints"][0]["parts"])
    assert parts["await", "Shop.Orders.Handler"] == pytest.approx(10**7 - 2, abs=0.005)
    assert sum(parts.values()) == pytest.approx(10**7, abs=0.001)


def test_requests_without_their_trace_keep_their_times(tracelift, tmp_path):
    writer = SplitWriter()
    awaiting_request(writer, 1, 12, 50)
    folder = writer.save(tmp_path / "a.nettrace")
    for path, start in ((folder, 12), (folder / "requests.nettrace", 10)):
        (request,) = tracelift.json("requests", path)["slowest"]
        assert (request["start_ms"], request["ms"]) == (start, 50)
    assert by_function(request["parts"])["await", None] == 48


def test_the_time_in_the_pools_queue_is_followed_back_to_the_socket(tracelift, writer, tmp_path):
    queue = RequestWriter(late_ms=1, started=1)
    # The sockets' thread 9 queues an item, which queues the one in which the request starts.
    queue.work_item(51, 10, 9, 30, 3)
    queue.work_item(52, 31, 3, 100, 1)
    awaiting_request(writer, 1, 101, 10, "/queued")
    # The same item goes on to the connection's next request, which was not queued at all.
    awaiting_request(writer, 2, 120, 10, "/next")
    queue.work_item(53, 125, 9, 126, 4)
    awaiting_request(writer, 3, 500, 10, "/unwatched")
    saved = writer.save(tmp_path / "a.nettrace")
    queue.save((saved if saved.is_dir() else tmp_path) / "queue.nettrace")
    found = by_name(tracelift.json("requests", tmp_path))
    assert found["GET /queued"]["with_queue"] == {
        "count": 1,
        "queued_ms": 91,
        "p50_ms": 101,
        "p99_ms": 101,
    }
    assert found["GET /next"]["with_queue"]["queued_ms"] == 0
    assert found["GET /unwatched"]["with_queue"] is None
    assert tracelift("requests", tmp_path).stdout.count("waits 91.0 ms in the thread pool") == 1


def test_a_collection_has_the_line_that_set_it_off(tracelift, tmp_path):
    class Writer(RequestWriter, GcWriter):
        pass

    writer = Writer()
    writer.module(0, "/app/Shop.dll")
    writer.method(0, INNER - 0x10, 0x100, "Shop.Orders.Inner")
    for thread, path in ((1, "/allocates"), (2, "/bystander")):
        writer.start(0, activity(1, thread), path, thread=thread)
        writer.switch(0, activity(1, thread), thread=thread)
    writer.event(9, 35, bytes(6), stack=[INNER])
    writer.suspend(10)
    GcWriter.start(writer, 10, 1, 0)
    writer.end(40, 1, 0)
    writer.restart(40)
    for thread in (1, 2):
        writer.stop(50, activity(1, thread), thread=thread)
    found = by_name(tracelift.json("requests", writer.save(tmp_path / "a.nettrace")))
    for path, function in (("allocates", "Shop.Orders.Inner"), ("bystander", None)):
        parts = by_function(found[f"GET /{path}"]["parts"])
        assert parts["gc", function] == pytest.approx(30, abs=0.02)


def test_a_drivers_commands_count_unless_ef_core_reports_them(writer, read):
    writer.start(0, activity(1, 1), "/a")
    for row in range(3):
        writer.command(1 + 3 * row, 3 + 3 * row, (1, 1), f"SELECT {row}")
    writer.command(20, 26, (1, 1), "DELETE FROM t")
    writer.query(25, activity(1, 1), "DELETE FROM t", took=4)
    writer.stop(30, activity(1, 1))
    calls = read()["endpoints"][0]["calls"]
    assert [(call["kind"], call["name"], call["per_request"], call["ms"]) for call in calls] == [
        ("sql", "SELECT ?", 3, 6),
        ("sql", "DELETE FROM t", 1, 4),
    ]


def test_version_6_has_activities_in_its_labels(tracelift, tmp_path):
    trace = TraceWriter6(ProcessId=100)
    first, second = (trace.labels((1, activity(1, number))) for number in (1, 2))
    for ms, path, labels in ((1, "/first", first), (2, "/second", second)):
        trace.event(ms, HOSTING, 3, "RequestStart", {}, utf16("GET") + utf16(path), labels=labels)
    for ms, labels in ((10, second), (21, first)):
        trace.event(ms, HOSTING, 4, "RequestStop", labels=labels)
    found = by_name(tracelift.json("requests", trace.save(tmp_path / "a.nettrace")))
    assert {name: one["p50_ms"] for name, one in found.items()} == {
        "GET /first": 20,
        "GET /second": 8,
    }


def test_an_end_that_may_have_been_lost_is_no_certain_hang(writer, read):
    writer.start(3, activity(1, 1), "/a")
    writer.lose(1)
    awaiting_request(writer, 2, 10, 10)
    assert any("ended unseen" in warning["message"] for warning in read()["warnings"])


def test_a_request_that_never_ends_shows_what_it_awaits(writer, read):
    writer.start(0, activity(1, 1), "/stuck")
    writer.begin_wait(0.5, activity(1, 1), 1, 2, [INNER])
    writer.begin_wait(0.6, activity(1, 1), 2, 3, [HANDLER])
    writer.run(0, 1, activity(1, 1))
    writer.stop(1000, activity(1, 2))  # It began before the recording.
    result = read()
    (endpoint,) = result["endpoints"]
    assert (result["count"], result["unfinished"], endpoint["p50_ms"]) == (0, 1, None)
    assert by_function(endpoint["parts"])["await", "Shop.Orders.Inner"] == 999
    assert not result["slowest"][0]["finished"]


@pytest.mark.parametrize(
    ("path", "values", "route"),
    [
        ("/orders/1/lines/1", "[order, 1],[line, 1]", "/orders/{order}/lines/{line}"),
        ("/v1/orders/1/", "[id, 1]", "/v1/orders/{id}"),
        (
            "/v2/files/a.json",
            "[version, 2],[name, a],[type, json]",
            "/v{version}/files/{name}.{type}",
        ),
        ("/docs/a/b, c", "[rest, a/b, c]", "/docs/{rest}"),
        ("/Home/Show/5", "[controller, Home],[action, Show],[id, 5]", "/Home/Show/{id}"),
        ("/list/3", "[page, 3],[size, 20]", "/list/{page}"),
        ("/About", "[page, /About]", "/About"),
        ("/", "", "/"),
        ("/a/17/0f8fad5b-d9cb-469f-a165-70867728950e/face", None, "/a/{id}/{id}/face"),
    ],
)
def test_a_route_is_rebuilt_from_its_values(writer, read, path, values, route):
    awaiting_request(writer, 1, 0, 10, path)
    if values is not None:
        writer.route(1, activity(1, 1), values)
        writer.route(2, activity(1, 1), "[code, 500]")  # An error page's.
    assert list(by_name(read())) == [f"GET {route}"]


def test_paths_that_no_route_takes_are_one_endpoint(writer, read):
    for number, path in enumerate(("/known", "/wp-admin", "/.env"), 1):
        awaiting_request(writer, number, 10 * number, 5, path)
        writer.status(10 * number + 1, activity(1, number), 404)
    writer.route(11, activity(1, 1), "")
    assert {name: one["count"] for name, one in by_name(read()).items()} == {
        "GET /known": 1,
        "GET [no route]": 2,
    }


@pytest.mark.parametrize("prefix", [(1,), (1, 1)])
def test_calls_reach_their_request_whatever_its_number(writer, read, prefix):
    numbers = (3, 11, 32, 255, 256, 4095, 4096, 70000, 2**24)
    for index, number in enumerate(numbers):
        writer.start(index, activity(*prefix, number), f"/n{number}")
        for row in range(index + 1):
            text = f"SELECT c1\n  FROM t WHERE id = {row} AND name = 'it''s {row}'"
            writer.query(20, activity(*prefix, number, 1 + 20 * row, 2), text)
        writer.stop(30, activity(*prefix, number))
    endpoints = by_name(read())
    for index, number in enumerate(numbers):
        (call,) = endpoints[f"GET /n{number}"]["calls"]
        assert call["name"] == "SELECT c1 FROM t WHERE id = ? AND name = ?"
        assert call["per_request"] == index + 1


def test_an_activity_outside_a_request_is_one(writer, read):
    job, step = activity(1, 1), activity(1, 1, 1)
    writer.bridged(3, step, "Load", {}, kind="ActivityStart", thread=2)
    writer.bridged(7, step, "Load", {}, kind="ActivityStop", thread=2)
    writer.bridged(0, job, "Handle", {}, kind="ActivityStart")
    writer.bridged(10, job, "Handle", {}, kind="ActivityStop")
    (endpoint,) = read()["endpoints"]
    assert (endpoint["name"], endpoint["p50_ms"]) == ("Source Handle", 10)
    assert [(one["name"], one["ms"]) for one in endpoint["activities"]] == [("Source Load", 4)]


def test_an_activity_that_its_starters_caller_stops_ends_nothing_else(writer, read):
    request = activity(1, 1)
    writer.start(0, request, "/a")
    for number, start in ((1, 10), (2, 20)):
        writer.bridged(start, activity(1, 1, number), "Query", {}, kind="ActivityStart")
    for end, ms in ((25, 15), (27, 7)):  # They have the request's id, and not their own.
        writer.bridged(end, request, "Query", {"Ticks": ms * 10**4}, kind="ActivityStop")
    writer.stop(100, request)
    (endpoint,) = read()["endpoints"]
    assert endpoint["p50_ms"] == 100
    assert [(one["per_request"], one["ms"]) for one in endpoint["activities"]] == [(2, 22)]


def test_a_stop_without_an_id_finds_its_job_by_its_duration(writer, read):
    for number, start in ((1, 1000), (2, 2000)):
        writer.bridged(start, activity(1, number), "Job", {}, kind="ActivityStart")
    # The first of these began before the recording.
    for end, ms in ((2500, 9000), (3000, 2000), (3100, 1100)):
        writer.bridged(end, bytes(16), "Job", {"Ticks": ms * 10**4}, kind="ActivityStop")
    assert [request["ms"] for request in read()["slowest"]] == [2000, 1100]


@pytest.mark.parametrize("seed", range(20))
def test_the_parts_add_up_whatever_the_events(writer, read, seed):
    chance = random.Random(seed)
    writer.start(0, activity(1, 1), "/a")
    for ms in range(1, 300):
        of, thread = activity(*chance.choices((1, 2), k=chance.randint(1, 3))), chance.randint(1, 3)
        task, noise = chance.randint(1, 6), chance.randbytes(chance.randint(0, 24))
        action = chance.randrange(12)
        if action < 4:
            writer.switch(ms, chance.choice((of, bytes(16), noise)), thread=thread)
        elif action < 6:
            writer.begin_wait(ms, of, task, task + 1, [HANDLER], thread=thread, blocks=ms % 3 == 0)
        elif action < 8:
            writer.end_wait(ms, task, thread=thread)
        elif action == 8:
            writer.start(ms, of, "/a/" + noise.hex(), thread=thread)
        elif action == 9:
            writer.stop(ms, of, thread=thread)
        elif action == 10:
            writer.route(ms, of, "".join(chance.choices(("[", "]", ", ", "],[", "a"), k=8)))
        else:
            writer.sequence_point(ms)
    for request in read("--slowest", 100)["slowest"]:
        for key in ("parts", "timeline"):
            assert sum(part["ms"] for part in request[key]) == pytest.approx(
                request["ms"], abs=0.001
            )


def check_jobs(tracelift, dotnet, runtime, folder, *flags):
    program = dotnet.build("jobs", properties=FOR_EVERY_RUNTIME)
    with program.start(runtime=runtime) as target:
        recorder = start_recording(tracelift, folder, "-p", target.pid, "--requests", *flags)
        assert target.ask("4") == "done"
        recorder.signal(signal.SIGINT)
        recorder.finish()
    (job,) = tracelift.json("requests", folder)["endpoints"]
    assert (job["name"], job["count"]) == ("Mail Send", 4)
    assert [(step["name"], step["per_request"]) for step in job["activities"]] == [
        ("Mail Render", 1)
    ]
    # A timer may fire a tick early, and on a busy machine it runs while its thread lacks a core.
    for kind, line, ms in (("await", "await", 60), ("blocked", "block", 30)):
        assert by_line(job["parts"])[kind, "{}:{}".format(*program.line(line))] > ms / 2
    assert (folder / "requests.nettrace").exists() == (runtime.major >= 9)
    assert not any(utf16("hunter2")[:-2] in file.read_bytes() for file in folder.glob("*.*"))


def test_a_workers_activities_are_divided(tracelift, dotnet, each_runtime, tmp_path):
    check_jobs(tracelift, dotnet, each_runtime, tmp_path / "jobs.trace")


@pytest.mark.release
def test_the_runtimes_sampler_does_too(tracelift, dotnet, runtimes, tmp_path):
    check_jobs(tracelift, dotnet, runtimes(10), tmp_path / "jobs.trace", "--sampler", "runtime")


@pytest.mark.release
def test_a_live_service_shows_its_faults_and_keeps_its_secrets(tracelift, dotnet, tmp_path):
    service, port = dotnet.build("service", properties={"Exporter": "true"}), free_port()
    folder = tmp_path / "service.trace"
    paths = ("/orders", "/price", "/shipping", "/validate?address=hunter2@example.com")
    paths += ("/customer?name=swordfish",)  # It becomes the value of a parameter.

    def endpoints(*flags):
        run = tracelift("requests", folder, "--json", *flags, status=(0, 3))
        return {} if run.status else by_name(json.loads(run.stdout))

    with service.start(port, env={"TMPDIR": str(tmp_path)}) as target:
        assert {get(port, path)[0] for path in paths} == {200}
        recorder = start_recording(tracelift, folder, "-p", target.pid, "--requests")
        # EF Core notices a listener only after a while.
        wait_until(
            lambda: get(port, "/orders") and endpoints().get("GET /orders", {}).get("calls"),
            "queries",
        )
        # A query that blocks no thread has its line from the samples that fall into it.
        assert {get(port, path)[0] for path in ("/orders",) * 20 + paths * 3} == {200}
        get(port, "/quote")
        recorder.signal(signal.SIGINT)
        recorder.finish()
        assert get(port, "/price")[0] == 200
        target.process.terminate()
        target.stop(timeout=60)

    slowest = tracelift.json("requests", folder, "--slowest", 1000)["slowest"]
    last_orders = max(one["start_ms"] for one in slowest if one["path"] == "/orders")
    calls = endpoints("--from", f"{int(last_orders)}ms")["GET /orders"]["calls"]
    assert [call["per_request"] for call in calls] == [40, 1]
    found = endpoints()
    assert found["GET /orders"]["calls"][0]["line"] == service.line("repeated-query")[1]
    assert found["GET /shipping"]["with_queue"]["p50_ms"] >= found["GET /shipping"]["p50_ms"]
    for route in ("price", "rate", "shipping", "validate"):
        assert found[f"GET /{route}"]["statuses"] == [{"status": 200, "count": 3}]
    assert (
        by_line(found["GET /shipping"]["parts"])[
            "await", "{}:{}".format(*service.line("slow-await"))
        ]
        > 300
    )
    # Its handler is inlined, which a program that was attached to does not report.
    blocked = next(part for part in found["GET /price"]["parts"] if part["kind"] == "blocked")
    assert blocked["ms"] > 40 and "Result" in blocked["function"]
    assert "INLINED_HANDLERS" in tracelift("requests", folder, "--json").stdout
    assert [call["name"] for call in found["GET /price"]["calls"]] == [f"GET 127.0.0.1:{port}/rate"]

    stored = b"".join(file.read_bytes() for file in folder.glob("*.*"))
    assert utf16("/validate") in stored and utf16('"Customer" = @name')[:-2] in stored
    for secret in ("hunter2", "swordfish", "Data Source", "trial-shop"):
        assert secret.encode() not in stored and utf16(secret)[:-2] not in stored
