"""`requests`, `--endpoint` and `record --requests`."""

import json
import random
import signal
from statistics import mean

import pytest

from support.recording import start_recording, wait_until
from support.request_writer import RequestWriter, activity
from support.trace_writer import utf16
from test_recorded_service import free_port, get

HANDLER, INNER, OTHER = 0x1010, 0x2010, 0x3010


@pytest.fixture
def web(captures):
    return captures / "requests/requests-net10.tar.zst"


@pytest.fixture
def truth(captures):
    return json.loads((captures / "requests/truth.json").read_text())


@pytest.fixture
def writer():
    trace = RequestWriter()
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
    assert read("--from", "10s", "--to", "20s")["count"] == 10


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


@pytest.mark.release
def test_a_live_service_shows_its_faults_and_keeps_its_secrets(tracelift, dotnet, tmp_path):
    service, port = dotnet.build("service", properties={"Exporter": "true"}), free_port()
    folder = tmp_path / "service.trace"
    paths = ("/orders", "/price", "/shipping", "/validate?address=hunter2@example.com")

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
        assert {get(port, path)[0] for path in paths * 3} == {200}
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
    assert calls[0]["line"] == service.line("repeated-query")[1]
    found = endpoints()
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
    assert utf16("/validate") in stored
    for secret in ("hunter2", "Data Source", "trial-shop"):
        assert secret.encode() not in stored and utf16(secret)[:-2] not in stored
