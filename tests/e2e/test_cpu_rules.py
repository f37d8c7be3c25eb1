"""The rules by which samples become time and shares."""

import itertools
import random
import statistics

import pytest
from pytest import approx

from support.profiles import LEDGER, LEDGER_SHARES, Script, column, warnings
from support.trace_writer import RUNDOWN, utf16

SLEEP = "System.Threading.Thread.Sleep"
COPY = "System.Buffer._Memmove"
POLL = "System.Threading.Thread.PollGC System.Threading.Thread.<PollGC>g__PollGCWorker|67_0"


@pytest.fixture
def top(tracelift, tmp_path):
    def run(script, *flags):
        return tracelift.json("top", script.save(tmp_path / "t.nettrace"), "-n", 0, *flags)

    return run


def on_runtime(script, version):
    path = f"/dotnet/shared/Microsoft.NETCore.App/{version}/libcoreclr.so"
    script.event(500, 187, bytes(25) + utf16("") + bytes(16) + utf16(path), provider=RUNDOWN)
    return script


def test_only_busy_samples_are_cpu(top):
    script = (
        Script()
        .ticks(10, "Main Work", f"Doze {SLEEP}")
        .ticks(5, "Main Call", start=11, managed=False)
    )
    cpu = top(script)
    assert column(cpu, "self") == {"Work": 10}
    assert cpu["waiting_ms"] == 15
    assert cpu["waiting_in"] == [{"leaf": SLEEP, "ms": 10}, {"leaf": "App.T.Call", "ms": 5}]
    assert column(top(script, "--metric", "wall"), "self") == {"Work": 10, SLEEP: 10, "Call": 5}


def test_a_nameless_stub_above_a_wait_is_waiting(top):
    script = Script()
    script.sample(1, [0x999, *script.addresses(f"Main {SLEEP}")])
    script.sample(2, [0x999, *script.addresses("Main Work")])
    assert column(top(script), "self_samples") == {"[unknown]": 1}


def test_waking_from_an_inlined_wait_is_not_work(top):
    script = (
        Script().ticks(200, "Main Nap", managed=False).ticks(5, "Main Nap", "Other Work", start=201)
    )
    assert column(top(on_runtime(script, "10.0.1")), "self") == {"Work": 5}


@pytest.mark.parametrize(
    ("version", "estimated"), [("9.0.4", True), (None, True), ("8.0.15", False), ("10.0.1", False)]
)
def test_running_threads_marked_external(top, version, estimated):
    script = Script().ticks(60, "Main Work", f"Doze {SLEEP}", "Io Interop+Sys.Recv", managed=False)
    result = top(on_runtime(script, version) if version else script)
    assert column(result, "self") == ({"Work": 60} if estimated else {})
    assert warnings(result) == ["BUSY_ESTIMATED" if estimated else "ALL_IDLE"]


def test_an_idle_program_on_net_9_stays_idle(top):
    script = Script().ticks(60, f"Doze {SLEEP}", managed=False).tick(61, "Main Work")
    result = top(on_runtime(script, "9.0.4"))
    assert (column(result, "self_samples"), warnings(result)) == ({"Work": 1}, [])


def test_a_lock_wait_without_a_frame_is_not_estimated_as_work(top):
    script = Script()
    script.event(0.5, 81, bytes(3), version=1, thread=2)
    script.ticks(20, "Main Work", "Other Blocked", managed=False)
    script.event(20.5, 91, bytes(11), version=1, thread=2)
    assert column(top(on_runtime(script, "9.0.4")), "self") == {"Work": 20}


def test_a_memory_copy_is_busy_on_every_runtime(top):
    script = on_runtime(Script().ticks(7, f"Main {COPY}", managed=False), "8.0.15")
    assert column(top(script), "self") == {COPY: 7}


@pytest.mark.parametrize(("gaps", "cap"), [([2, 2, 2, 3, 100], 10), ([4, 4, 4, 5, 100], 20)])
def test_a_sample_weighs_the_capped_time_since_the_last_tick(tracelift, tmp_path, top, gaps, cap):
    script, now = Script().tick(10, "First"), 10
    for index, gap in enumerate(gaps):
        now += gap
        script.tick(now, f"After{index}")
    expected = {f"After{index}": min(gap, cap) for index, gap in enumerate(gaps)}
    assert column(top(script), "self") == {"First": gaps[0], **expected}
    assert tracelift.json("info", tmp_path / "t.nettrace")["capped_ms"] == 100 - cap


@pytest.mark.parametrize("seed", range(6))
def test_the_median_tick_is_the_lower_middle_gap(tracelift, tmp_path, seed):
    chance = random.Random(seed)
    gaps = [chance.randint(1, 10 ** chance.randint(1, seed + 1)) for _ in range(20 + seed)]
    script = Script()
    for now in itertools.accumulate([10, *gaps]):
        script.tick(now, "Main")
    info = tracelift.json("info", script.save(tmp_path / "t.nettrace"))
    assert info["median_tick_ms"] == statistics.median_low(gaps)


def test_a_sleep_starts_a_tick_but_a_stalled_pass_does_not(tracelift, tmp_path):
    alternating = Script().tick(1, "A").tick(2.2, None, "B").tick(3.4, None, None, "C")
    assert tracelift.json("info", alternating.save(tmp_path / "a"))["ticks"] == 3
    stalled = Script().ticks(2, "A", "B").tick(3, "A").tick(8, None, "B").tick(9.2, "A", "B")
    assert tracelift.json("info", stalled.save(tmp_path / "b"))["ticks"] == 4
    slow_first_walk = Script().ticks(3, "A").tick(4.1, None, "B").tick(5.3, "A", "B")
    assert tracelift.json("info", slow_first_walk.save(tmp_path / "c"))["ticks"] == 4
    handover = Script().ticks(3, "A").ticks(3, None, "B", start=4)
    assert tracelift.json("info", handover.save(tmp_path / "d"))["ticks"] == 6


def test_a_function_counts_once_per_tick(top):
    script = Script().ticks(6, "Main Fib Fib Fib", "Main Fib").ticks(4, "Main Other", start=7)
    result = top(script.ticks(10, f"Main {SLEEP}", start=11))
    assert (result["busy_ticks"], result["share_basis"]) == (10, "ticks")
    assert column(result, "total_share") == {"Main": 1, "Fib": 0.6, "Other": 0.4}
    assert column(result, "self_share") == {"Fib": 0.6, "Other": 0.4}
    assert column(result, "total_samples") == {"Main": 16, "Fib": 12, "Other": 4}


def test_times_add_up_over_threads(top):
    result = top(Script().ticks(10, *["Main Crowd"] * 8).ticks(30, "Main Alone", start=11))
    rows = [(row["name"], row["self"], row["self_share"]) for row in result["functions"][:2]]
    assert rows == [("App.T.Crowd", 80, 0.25), ("App.T.Alone", 30, 0.75)]
    assert result["total"] == 110


def test_more_busy_threads_than_processors_are_pointed_out(tracelift, tmp_path):
    crowded = tracelift("top", Script().ticks(5, *["Work"] * 8).save(tmp_path / "a")).stdout
    assert "8.0 threads were ready to run on 2 processors" in crowded
    assert "ready" not in tracelift("top", Script().ticks(5, "A", "B").save(tmp_path / "b")).stdout


def test_heat_levels_colour_the_bars(tracelift, tmp_path):
    script, start = Script(), 1
    for name, count in {"A": 129, "B": 40, "C": 20, "D": 10, "E": 1}.items():
        script.ticks(count, name, start=start)
        start += count
    lines = tracelift.on_terminal("top", script.save(tmp_path / "t")).splitlines()
    colours = {"B": "[31m", "C": "[38;5;208m", "D": "[33m", "E": "[2m"}
    for name, colour in colours.items():
        assert colour in next(line for line in lines if f"App.T.{name}" in line)


def test_suspension_frames_belong_to_the_caller(top):
    script = Script().ticks(3, f"Main Work {POLL}").ticks(2, "Main Work", start=4)
    assert column(top(script), "total") == {"Main": 5, "Work": 5}
    assert column(top(script, "--raw-frames"), "self") == {POLL.split()[1]: 3, "Work": 2}


def test_a_cut_stack_is_marked(tracelift, tmp_path):
    script = Script().tick(1, "Deep " * 100).tick(2, "Main " + "Deep " * 98)
    nodes = tracelift.json("tree", script.save(tmp_path / "t"))["nodes"]
    assert {node["name"] for node in nodes if node["parent"] is None} == {
        "[stack cut]",
        "App.T.Main",
    }


def test_fsharp_frames_keep_their_names(tracelift):
    result = tracelift.json("top", LEDGER, "-n", 0)
    assert {row["name"]: row["self_share"] for row in result["functions"][:3]} == approx(
        LEDGER_SHARES, abs=0.015
    )
    names = column(result, "total")
    assert "Microsoft.FSharp.Collections.ListModule.Map" in names
    assert not {"FsLedger.Pricing.stir", "FsLedger.Program.main"} & set(names)


@pytest.mark.parametrize("seed", range(5))
def test_totals_and_tree_equal_a_count_by_hand(tracelift, tmp_path, top, seed):
    chance, script, samples = random.Random(seed), Script(compressed=True), []
    stacks = [" ".join(chance.choices("ABCD", k=chance.randint(1, 5))) for _ in range(8)]
    current = chance.choices(stacks, k=4)
    for tick in range(60):
        current = [
            chance.choice([*stacks, None]) if chance.random() < 0.3 else old for old in current
        ]
        current[0] = current[0] or stacks[0]
        script.tick(1 + 2 * tick, *current)
        samples += [(tick, stack.split()) for stack in current if stack]

    def counted(matches):
        ticks = [tick for tick, frames in samples if matches(frames)]
        return approx((2 * len(ticks), len(set(ticks)) / 60))

    for row in top(script)["functions"]:
        name = row["name"][-1]
        assert (row["total"], row["total_share"]) == counted(
            lambda frames, name=name: name in frames
        )
        assert (row["self"], row["self_share"]) == counted(
            lambda frames, name=name: frames[-1] == name
        )

    def upwards(frames):
        return frames[::-1][frames[::-1].index("A") :] if "A" in frames else []

    for flags, route in [((), list), (("--callers", "T.A"), upwards)]:
        paths = {None: []}
        for node in tracelift.json("tree", tmp_path / "t.nettrace", "-n", 0, *flags)["nodes"]:
            path = paths[node["id"]] = [*paths[node["parent"]], node["name"][-1]]
            assert (node["total"], node["total_share"]) == counted(
                lambda frames, path=path, route=route: route(frames)[: len(path)] == path
            )
        prefixes = {tuple(route(frames)[:end]) for _, frames in samples for end in range(6)}
        assert sorted(map(tuple, paths.values())) == sorted(prefixes)
