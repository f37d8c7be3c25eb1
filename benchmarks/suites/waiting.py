"""How exact waits are, and what recording costs a busy service and a program that only switches."""

import json
import socket
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from devkit import dotnet
from devkit.cache import ROOT
from devkit.process import RunningProgram
from harness.bench import Bench
from suites.samplers import recording

KINDS = ("sleep", "semaphore", "task", "lock", "socket", "event")
PLANNED_MS = 400
CLIENTS = 32
TURNS = 9
SECONDS = 1.0
REQUEST = b"GET /missing HTTP/1.1\r\nHost: localhost\r\n\r\n"


def worst_error(bench: Bench, program: dotnet.Program, target: RunningProgram) -> float:
    with recording(bench, "kernel", target.pid) as folder:
        target.ask("waits")
    command = [str(bench.tracelift), "lines", str(folder), "-m", "wait", "--json", "-n", "0"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["lines"]
    found = {(Path(row["file"]).name, row["line"]): row["self"] for row in rows}
    return 100 * max(abs(float(found[program.line(kind)]) / PLANNED_MS - 1) for kind in KINDS)


def requests_per_second(clients: list[socket.socket]) -> float:
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS:
        for client in clients:
            client.sendall(REQUEST)
        for client in clients:
            client.recv(4096)
        count += len(clients)
    return count / elapsed


def loss(bench: Bench, pid: int, rate: Callable[[], float]) -> float:
    """In percent. Each recorded run is held against the unrecorded ones just before and after."""
    ratios, before = [], rate()
    for _ in range(TURNS):
        with recording(bench, "kernel", pid):
            recorded = rate()
        after = rate()
        ratios.append(2 * recorded / (before + after))
        before = after
    return 100 * (1 - statistics.median(ratios))


def service_loss(bench: Bench) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with dotnet.build(bench.sdk, ROOT / "tests/programs/service").start(address[1]) as target:
        clients = [socket.create_connection(address) for _ in range(CLIENTS)]
        warm = [requests_per_second(clients) for _ in range(6)][-1]
        bench.note(f"The service answers {warm:,.0f} requests a second.")
        return loss(bench, target.pid, lambda: requests_per_second(clients))


def run(bench: Bench) -> None:
    program = dotnet.build(bench.sdk, ROOT / "tests/programs/blocking")
    with program.start() as target:
        bench.at_most("largest error of a wait", worst_error(bench, program, target), 5, "%")
        lost = loss(
            bench, target.pid, lambda: 1 / int(json.loads(target.ask("pingpong"))["pingpong"])
        )
        bench.at_most("throughput lost by two threads that wake each other", lost, 50, "%")
    bench.at_most("throughput lost by a busy service", service_loss(bench), 5, "%")
