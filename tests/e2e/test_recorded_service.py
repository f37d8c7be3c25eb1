"""A web service with a database and a metrics exporter keeps serving while it is recorded."""

import contextlib
import http.client
import re
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.recording import start_recording, wait_until

PATHS = (
    *("/orders", "/price", "/shipping", "/reserve", "/validate?address=orders@example.com"),
    *("/export", "/quote", "/profile", "/metrics"),
)
SNAPSHOTS = 4


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def get(port, path):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as client:
        client.request("GET", path)
        response = client.getresponse()
        return response.status, response.read().decode()


class Load:
    """One client for each path. `statuses` has the status of every answer, by path."""

    def __init__(self, port):
        self.statuses = {path: [] for path in PATHS}
        self._port, self._stopping = port, threading.Event()
        self._pool = ThreadPoolExecutor(len(PATHS))
        self._clients = [self._pool.submit(self._request, path) for path in PATHS]

    def _request(self, path):
        while not self._stopping.wait(0.02):
            self.statuses[path].append(get(self._port, path)[0])

    def wait_for_more(self):
        """Returns once each path has been served again, or a client has failed."""
        wanted = {path: len(statuses) + 2 for path, statuses in self.statuses.items()}
        wait_until(
            lambda: (
                all(len(self.statuses[path]) >= wanted[path] for path in PATHS)
                or any(client.done() for client in self._clients)
            ),
            "more answers",
        )

    def close(self):
        self._stopping.set()
        self._pool.shutdown()
        for client in self._clients:
            client.result()


@pytest.mark.release
def test_it_serves_its_load_and_its_scrapes_through_snapshots(tracelift, dotnet, tmp_path):
    service, port = dotnet.build("service", properties={"Exporter": "true"}), free_port()
    folder = tmp_path / "service.trace"
    with service.start(port, env={"TMPDIR": str(tmp_path)}) as target:
        # The first scrape comes under the recorder, because the exporter sets itself up then.
        recorder = start_recording(tracelift, folder, "-p", target.pid, "--alloc")
        with contextlib.closing(Load(port)) as load:
            for _ in range(SNAPSHOTS):
                load.wait_for_more()
                tracelift("snapshot", "-p", target.pid, "-o", folder)
            recorder.signal(signal.SIGINT)
            recorder.finish()
            load.wait_for_more()
        _, metrics = get(port, "/metrics")
        target.process.terminate()
        # The service logs its warnings and errors, so this line is the first only if it had none.
        assert "ms of GC pauses" in target.read_line()
        assert target.stop(timeout=60) == 0

    assert {path: set(found) for path, found in load.statuses.items()} == {p: {200} for p in PATHS}
    counted = re.findall(r'^http_requests_received_total\{.*"(/\w+)"\} (\d+)', metrics, re.M)

    assert int(dict(counted)["/quote"]) == len(load.statuses["/quote"])
    assert float(re.search(r"^process_working_set_bytes (\S+)", metrics, re.M)[1]) > 10**7

    leaks = tracelift.json("leaks", folder, "--strict", "-n", 0)
    assert len(leaks["snapshots"]) == SNAPSHOTS
    assert "System.Byte[]" in [row["type"] for row in leaks["suspects"]]


@pytest.mark.release
@pytest.mark.usefixtures("kernel_sampler")
def test_handlers_inlined_into_generated_methods_have_their_lines(tracelift, dotnet, tmp_path):
    service, port = dotnet.build("service", properties={"Exporter": "true"}), free_port()
    folder = tmp_path / "service.trace"
    words = ["record", "--alloc", "-o", folder, "--", *service.command(port)]
    recorder = tracelift.start(*words, env={"TMPDIR": str(tmp_path)})
    try:
        wait_until(lambda: b"ready" in recorder.output().stdout_bytes, "the service")
        for _ in range(30):
            assert get(port, "/export")[0] == get(port, "/validate?address=a@b.org")[0] == 200
    finally:
        recorder.signal(signal.SIGTERM)
        recorder.finish(status=None)

    def first_place(*flags):
        row = tracelift.json("lines", folder, "--focus", "lambda_method", *flags)["lines"][0]
        return row["function"], row["line"]

    assert first_place("-m", "alloc") == ("Exporter.Export", service.line("large-object")[1])
    assert first_place("--focus", "Regex")[0] == "Validator.IsEmail"
