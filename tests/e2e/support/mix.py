"""What a recording of cs-mix must show: one `mix`, then four `leak`s with a snapshot after each."""

import json
from pathlib import Path

from pytest import approx

from support.paths import CAPTURES

TRUTH = json.loads((CAPTURES / "cs-mix/truth.json").read_text())["by_construction"]


def own_amounts(tracelift, recording, *flags, key="self"):
    rows = tracelift.json("lines", recording, "-n", 0, *flags)["lines"]
    return {f"{Path(row['file']).name}:{row['line']}": row[key] for row in rows}


def time_is_on_the_lines_that_spend_it(tracelift, recording):
    shares = own_amounts(tracelift, recording, "--focus", r"Burn\.Run", key="self_share")
    expected = TRUTH["cpu"]["lines"]
    # The work takes about a thousand samples, so six points are about four standard deviations.
    assert {line: shares[line] for line in expected} == approx(expected, abs=0.06)


def threads_that_only_wait_have_no_cpu_time(tracelift, recording):
    rows = tracelift.json("top", recording, "-n", 0)["functions"]
    shares = {row["name"]: row["total_share"] for row in rows}
    assert shares["CsMix.Program.Execute"] > 0.75
    assert sum(shares.get(name, 0) for name in TRUTH["cpu"]["never_hot"]) < 0.05


def throws_waits_and_allocations_are_on_their_lines(tracelift, recording):
    thrown = {kind["line"]: kind["count"] for kind in TRUTH["exceptions"].values()}
    assert thrown.items() <= own_amounts(tracelift, recording, "-m", "exceptions").items()
    # A waiter that starts late on a busy machine finds the lock free.
    waits = own_amounts(tracelift, recording, "-m", "contention", key="self_samples")
    assert 5 <= waits[TRUTH["contention"]["line"]] <= TRUTH["contention"]["count"]
    allocated = own_amounts(tracelift, recording, "-m", "alloc")
    for kind in TRUTH["allocations"].values():
        # The smaller kind gets about 310 samples, so a quarter is over four standard deviations.
        assert allocated[kind["line"]] == approx(kind["bytes"], rel=0.25)


def the_leak_is_found_with_its_root_and_line(tracelift, recording):
    suspects = {row["type"]: row for row in tracelift.json("leaks", recording)["suspects"]}
    for name, expected in TRUTH["heap"]["leaking"].items():
        found = suspects[name]
        assert (found["counts"], found["confidence"]) == (expected["counts"], "high")
        assert found["root"] == TRUTH["heap"]["root"]["label"]
        assert f"{Path(found['file']).name}:{found['line']}" == expected["declared"]
    assert not suspects.keys() & TRUTH["heap"]["constant"].keys()


KNOWN_ANSWERS = [
    time_is_on_the_lines_that_spend_it,
    threads_that_only_wait_have_no_cpu_time,
    throws_waits_and_allocations_are_on_their_lines,
    the_leak_is_found_with_its_root_and_line,
]
