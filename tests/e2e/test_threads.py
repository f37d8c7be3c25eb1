"""Any number of threads gives the same bytes, on traces large enough to be shared among them.

A pipe is read block by block on one thread, so it shows what the threads must arrive at.
"""

import random
import struct
from collections import Counter

import pytest

from support.profiles import column
from support.storefront import STOREFRONT, unpack
from support.trace_writer import SAMPLER, START_TICKS, TraceWriter, varint
from support.trace_writer_v6 import VARUINT, TraceWriter6

THREADS, TICKS, METHODS, TICKS_PER_WINDOW = 40, 350, 300, 25
CODE, METHOD_SIZE, NS_PER_MS = 0x10000, 0x1000, 10**6


class BusyTrace(TraceWriter):
    """Every thread gets a new stack at each tick, with the root of its last. It is 2 MB."""

    def __init__(self, seed):
        super().__init__(compressed=True, process_id=100 + seed, started=seed)
        self.self_ticks, self.total_ticks, self.total_samples = Counter(), Counter(), Counter()
        self._chance = random.Random(seed)
        self._stacks = [[0] for _ in range(THREADS)]
        for method in range(METHODS):
            self.method(0, CODE + method * METHOD_SIZE, METHOD_SIZE, f"App.M{method}")
        self.event(0, 0, provider=SAMPLER, thread=2, payload=struct.pack("<I", 1))
        self._sampler = self._types[SAMPLER, 0, 0, "", bytes(4)]
        for tick in range(TICKS):
            self._tick(tick)

    def _next_addresses(self, stack):
        del stack[max(1, len(stack) - self._chance.randint(1, 6)) :]
        while len(stack) < 12 or (len(stack) < 40 and self._chance.random() < 0.7):
            stack.append(self._chance.randrange(METHODS))
        calls = [CODE + method * METHOD_SIZE + 1 + method % 7 for method in stack[:-1]]
        return [CODE + stack[-1] * METHOD_SIZE + self._chance.randrange(4000), *reversed(calls)]

    def _tick(self, tick):
        first = self._stack_count + 1
        stacks = [self._next_addresses(stack) for stack in self._stacks]
        packed = (struct.pack(f"<I{len(stack)}Q", 8 * len(stack), *stack) for stack in stacks)
        self._block("StackBlock", struct.pack("<2I", first, THREADS) + b"".join(packed))
        self._stack_count += THREADS
        time, managed = START_TICKS + (tick + 1) * NS_PER_MS, struct.pack("<I", 2)
        numbers = (self._sampler, tick * THREADS, 9, 0, 1000, first, time, 4)
        records = b"\x8f" + b"".join(map(varint, numbers)) + managed
        for i in range(1, THREADS):
            records += b"\x0c" + varint(1000 + i) + varint(first + i) + varint(200) + managed
        self._block("EventBlock", struct.pack("<2H2Q", 20, 1, time, time) + records)
        self.self_ticks.update(f"App.M{stack[-1]}" for stack in self._stacks)
        self.total_samples.update(f"App.M{each}" for stack in self._stacks for each in set(stack))
        self.total_ticks.update({f"App.M{each}" for stack in self._stacks for each in stack})
        if (tick + 1) % TICKS_PER_WINDOW == 0:
            self.sequence_point(tick + 1.5)


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    written = [BusyTrace(seed) for seed in range(3)]
    return [(trace, trace.save(folder / f"{i}.nettrace")) for i, trace in enumerate(written)]


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_totals_are_those_that_were_written(tracelift, traces, threads):
    trace, path = traces[0]
    assert path.stat().st_size > 2 << 20
    top = tracelift.json("top", path, "-n", 0, "--threads", threads)
    rows = {row["name"]: row for row in top["functions"]}
    assert {name: row["self"] for name, row in rows.items()} == trace.self_ticks
    assert {name: row["total"] for name, row in rows.items()} == trace.total_samples
    shares = {name: round(row["total_share"] * TICKS) for name, row in rows.items()}
    assert shares == trace.total_ticks


@pytest.mark.parametrize("threads", [1, 4])
def test_several_files_add_up(tracelift, traces, threads):
    paths = [path for _, path in traces]
    expected = sum((trace.self_ticks for trace, _ in traces), Counter())
    for inputs in (paths, [paths[0].parent]):
        top = tracelift.json("top", *inputs, "-n", 0, "--threads", threads)
        assert column(top, "self") == expected


@pytest.mark.parametrize(
    "command",
    [
        "top --by thread --metric wall",
        "tree --min-share 0.1%",
        "explain --json",
        "convert -o - --format speedscope",
        "convert -o - --format pprof",
        "convert -o - --format folded",
        "report -o -",
    ],
)
def test_outputs_do_not_depend_on_the_threads(tracelift, traces, command):
    name, *options = command.split()
    one, several = (tracelift(name, traces[0][1], *options, "--threads", n) for n in (1, 3))
    assert (one.stdout_bytes, one.stderr) == (several.stdout_bytes, several.stderr)


def damage(data, seed):
    chance = random.Random(seed)
    at = chance.randrange(100_000, len(data) - 1_200_000)
    size = chance.choice([1, 3, 200, 20_000])
    replacement = [b"", bytes(size), chance.randbytes(size), chance.randbytes(size + 2)][seed % 4]
    return (data[:at] + replacement + data[at + size :])[: -chance.choice([1, 5000])]


def read_as_in_a_pipe(tracelift, damaged, folder):
    """What a pipe gives, which a file must give too."""
    path = folder / "standard input"
    path.write_bytes(damaged)
    piped = tracelift("top", "-", "--json", "-n", 0, stdin=path)
    for threads in (1, 3):
        read = tracelift("top", path.name, "--json", "-n", 0, "--threads", threads, cwd=folder)
        assert read.stdout == piped.stdout
    return piped.stdout


@pytest.mark.parametrize("seed", range(8))
def test_damage_costs_the_same_as_in_a_pipe(tracelift, traces, tmp_path, seed):
    damaged = damage(traces[0][1].read_bytes(), seed)
    assert "CUT_OFF" in read_as_in_a_pipe(tracelift, damaged, tmp_path)


@pytest.fixture(scope="module")
def kernel_samples(tmp_path_factory):
    """A file of version 6 that has 2 MB, and the samples in each function. One block is huge."""
    trace, chance, counts = TraceWriter6(ProcessId=100), random.Random(6), Counter()
    trace.system(0, 3, 1, CODE, CODE + METHODS * METHOD_SIZE, 0, "libwork.so", 0)
    for method in range(METHODS):
        start = CODE + method * METHOD_SIZE
        trace.system(0, 4, method, 1, start, start + METHOD_SIZE, f"work{method}")
    for step in range(6000):
        stack = chance.choices(range(METHODS), k=chance.randint(1, 70))
        addresses = [CODE + method * METHOD_SIZE + 1 + chance.randrange(9) for method in stack]
        trace.cpu(step + 1, addresses, thread=(100, 1 + step % 7))
        counts[f"work{stack[0]}"] += 1
        if step % 500 == 499:
            trace.sequence_point(step + 1.5, flags=step // 500 % 4)
        if step == 1000:
            trace.block(99, bytes(300_000))
    return counts, trace.save(tmp_path_factory.mktemp("kernel") / "samples.nettrace")


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_version_6_has_the_totals_that_were_written(tracelift, kernel_samples, threads):
    counts, path = kernel_samples
    assert path.stat().st_size > 2 << 20
    top = tracelift.json("top", path, "-n", 0, "--threads", threads)
    assert (column(top, "self"), top["warnings"]) == (counts, [])


@pytest.mark.parametrize("seed", range(8))
def test_damage_to_version_6_costs_the_same_as_in_a_pipe(tracelift, kernel_samples, tmp_path, seed):
    read = read_as_in_a_pipe(tracelift, damage(kernel_samples[1].read_bytes(), seed), tmp_path)
    # After a false end marker, the cut counts as part of the damage.
    assert "CUT_OFF" in read or "DAMAGED" in read


def test_an_unreadable_file_among_others_is_reported_in_its_turn(tracelift, traces, tmp_path):
    broken = tmp_path / "broken.nettrace"
    broken.write_bytes(b"Nettrace" + bytes([1]) * 2_000_000)
    results = [
        tracelift("top", traces[0][1], broken, traces[1][1], "--threads", threads, status=None)
        for threads in (1, 3)
    ]
    assert "broken.nettrace is damaged in its nettrace header" in results[0].stderr
    assert (results[0].status, results[0].stderr) == (results[1].status, results[1].stderr)


def test_a_thread_id_is_not_taken_for_a_count(tracelift, traces):
    result = tracelift("top", traces[0][1], "--threads", 4711, status=2)
    assert "--threads can be at most 64" in result.stderr


def test_waits_are_summed_up_beside_the_profile(tracelift, tmp_path):
    trace, samples = TraceWriter(), TraceWriter6(ProcessId=100)
    samples.system(0, 0, 100, "app", "")
    trace.module(0, "/app/App.dll")
    fields = dict.fromkeys(("Kind", "DurationNs", "EndedNsAgo"), VARUINT)
    for step in range(METHODS):
        address, ms = CODE + step * METHOD_SIZE, 10 * step
        trace.method(0, address, METHOD_SIZE, f"App.M{step}")
        samples.cpu(ms + 1, [address + 1])
        trace.event(ms + 2, 301, bytes(32), stack=[address + 1])
        trace.event(ms + 10, 302, bytes(32))
        blocked = b"".join(map(varint, (0, 8 * NS_PER_MS, 0)))
        samples.event(ms + 10, "Tracelift.Threads", 1, "OffCpu", fields, blocked)
    files = trace.save(tmp_path / "trace.nettrace"), samples.save(tmp_path / "samples.nettrace")
    one, several = (tracelift.json("top", *files, "--threads", n) for n in (1, 3))
    assert one == several
    assert (one["total"], one["waits"]["blocked_ms"]) == (METHODS, 8 * METHODS)
    assert one["waits"]["mostly_waiting"]
    one, several = (tracelift("report", *files, "-o", "-", "--threads", n) for n in (1, 3))
    assert one.stdout == several.stdout
    assert '"code":"MOSTLY_WAITING"' in one.stdout


@pytest.mark.parametrize(
    "command", ["top", "lines", "heap", "leaks", "explain", "refs System.String"]
)
def test_a_real_recording_reads_alike(tracelift, tmp_path, command):
    shop = unpack(STOREFRONT, tmp_path / "shop")
    name, *words = command.split()
    one, several = (tracelift(name, shop, *words, "--json", "--threads", n) for n in (1, 3))
    assert (one.stdout, one.stderr) == (several.stdout, several.stderr)


@pytest.mark.parametrize("options", ["", "--metric alloc", "--hide ^System --from 100ms"])
def test_a_real_recording_gives_the_same_page(tracelift, tmp_path, options):
    shop = unpack(STOREFRONT, tmp_path / "shop")
    one, *others = (
        tracelift("report", shop, "-o", "-", *options.split(), "--threads", n) for n in (1, 2, 8)
    )
    for other in others:
        assert (one.stdout, one.stderr) == (other.stdout, other.stderr)
