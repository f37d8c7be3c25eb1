"""How exact waits are, and what recording costs a busy service and a program that only switches."""

import json
import os
import socket
import statistics
import subprocess
import time
from pathlib import Path

from devkit import dotnet
from devkit.cache import ROOT
from devkit.process import RunningProgram
from harness.bench import Bench
from harness.services import cpu_seconds, serving
from suites.samplers import recording

KINDS = ("sleep", "semaphore", "task", "lock", "socket", "event")
PLANNED_MS = 400
CLIENTS = 32
SERVICE_TURNS, PINGPONG_TURNS = 8, 3
STARTING_SECONDS, SECONDS, SLICE = 1.0, 3.0, 0.02
REQUEST = b"GET /missing HTTP/1.1\r\nHost: localhost\r\n\r\n"

Clients = list[socket.socket]


def worst_error(bench: Bench, program: dotnet.Program, target: RunningProgram) -> float:
    with recording(bench, "kernel", target.pid) as folder:
        target.ask("waits")
    command = [str(bench.tracelift), "lines", str(folder), "-m", "wait", "--json", "-n", "0"]
    rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["lines"]
    found = {(Path(row["file"]).name, row["line"]): row["self"] for row in rows}
    return 100 * max(abs(float(found[program.line(kind)]) / PLANNED_MS - 1) for kind in KINDS)


def requests_per_second(clients: Clients, seconds: float) -> float:
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        for client in clients:
            client.sendall(REQUEST)
        for client in clients:
            client.recv(4096)
        count += len(clients)
    return count / elapsed


def pingpong_loss(bench: Bench, target: RunningProgram) -> float:
    """In percent. Each recorded run is held against the unrecorded ones just before and after."""

    def rate() -> float:
        return 1 / int(json.loads(target.ask("pingpong"))["pingpong"])

    ratios, before = [], rate()
    for _ in range(PINGPONG_TURNS):
        with recording(bench, "kernel", target.pid):
            recorded = rate()
        after = rate()
        ratios.append(2 * recorded / (before + after))
        before = after
    return 100 * (1 - statistics.median(ratios))


def relative_rate(measured: Clients, control: Clients, seconds: float) -> float:
    """The machine's speed drifts by a third within seconds, so a twin gets every fifth slice."""
    rates = [
        (requests_per_second(measured, 4 * SLICE), requests_per_second(control, SLICE))
        for _ in range(round(seconds / (5 * SLICE)))
    ]
    return sum(pair[0] for pair in rates) / sum(pair[1] for pair in rates)


def machine_and_recorder_seconds(pid: int) -> tuple[float, float]:
    """The CPU time that the machine had, and that the recorder of that process has used."""
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    (recorder,) = (
        int(child)
        for child in children
        if Path(f"/proc/{child}/cmdline").read_text().endswith(f"-p\0{pid}\0")
    )
    return time.perf_counter() * len(os.sched_getaffinity(0)), cpu_seconds(recorder)


def service_turn(bench: Bench, pid: int, measured: Clients, control: Clients) -> list[float]:
    """Recorded rates while starting and afterwards, and the recorder's share of the machine."""
    with recording(bench, "kernel", pid):
        starting = relative_rate(measured, control, STARTING_SECONDS)
        before = machine_and_recorder_seconds(pid)
        steady = relative_rate(measured, control, SECONDS)
        after = machine_and_recorder_seconds(pid)
    return [starting, steady, (after[1] - before[1]) / (after[0] - before[0])]


def service_loss(bench: Bench) -> float:
    """In percent. The recorder's own work slows the twin as well, so it is added."""
    program = dotnet.build(bench.sdk, ROOT / "tests/programs/service")
    with serving(program) as (target, address), serving(program) as (_, twin):
        measured, control = (
            [socket.create_connection(to) for _ in range(CLIENTS)] for to in (address, twin)
        )
        for clients in (control, measured):
            warm = [requests_per_second(clients, 1) for _ in range(5)][-1]
        losses, before = [], relative_rate(measured, control, SECONDS / 2)
        for _ in range(SERVICE_TURNS):
            *rates, own = service_turn(bench, target.pid, measured, control)
            after = relative_rate(measured, control, SECONDS / 2)
            losses.append([100 * (1 - 2 * rate / (before + after) + own) for rate in rates])
            before = after
    starting, steady = zip(*losses, strict=True)
    bench.note(
        f"The service answers {warm:,.0f} requests a second. It loses "
        f"{statistics.mean(starting):.1f}% while the recording starts, and then "
        f"{statistics.mean(steady):.1f}%, of which {100 * own:.1f} are the recorder's own work. "
        f"The standard error is {statistics.stdev(steady) / len(steady) ** 0.5:.1f}."
    )
    return float(statistics.mean(steady))


def run(bench: Bench) -> None:
    program = dotnet.build(bench.sdk, ROOT / "tests/programs/blocking")
    with program.start() as target:
        bench.at_most("largest error of a wait", worst_error(bench, program, target), 5, "%")
        lost = pingpong_loss(bench, target)
        bench.at_most("throughput lost by two threads that wake each other", lost, 50, "%")
    bench.at_most("throughput lost by a busy service", service_loss(bench), 5, "%")
