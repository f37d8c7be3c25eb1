"""Real traces, against other readers' counts and what their programs do by construction."""

import json

import pytest
from pytest import approx

from support.profiles import column, warnings

RUNTIMES = ["cpu.nettrace", "net6", "net8", "net9", "killed", "launch"]


def test_public_traces_agree_with_traceevent(tracelift, public):
    expectations = json.loads((public / "expected.json").read_text())
    traces = {name: expected for name, expected in expectations.items() if ".nettrace" in name}
    assert traces
    for name, expected in traces.items():
        info = tracelift.json("info", public / name)
        keys = [
            "format_version",
            "pointer_size",
            "events",
            "events_by_provider",
            "lost_events",
            "samples",
        ]
        assert {key: info[key] for key in keys} == {key: expected[key] for key in keys}, name
        assert info["managed_samples"] == expected["samples_managed"], name
        top = tracelift.json("top", public / name, "--metric", "wall", "--raw-frames", "-n", 0)
        leaves = column(top, "self_samples")
        assert leaves.pop("[unknown]", 0) == expected["samples_unresolved_leaf"], name
        assert leaves.pop("[no stack]", 0) == expected["samples_without_stack"], name
        ranked = sorted(leaves.items(), key=lambda leaf: (-leaf[1], leaf[0].encode()))
        assert ranked[:5] == [(leaf["name"], leaf["samples"]) for leaf in expected["top_self"]], (
            name
        )


def test_netperf_is_refused_by_name(tracelift, public):
    (path,) = public.glob("*.netperf.zip")
    assert "old .netperf format" in tracelift.json("info", path, status=3)["error"]["message"]


@pytest.mark.parametrize("program", ["cs-mix", "fs-ledger"])
def test_counts_agree_with_an_independent_reader(tracelift, captures, program):
    measured = json.loads((captures / program / "truth.json").read_text())["measured"]
    traces = {
        name: facts.get("alone", facts)
        for name, facts in measured.items()
        if "ticks" in facts.get("alone", facts)
    }
    assert traces
    for name, facts in traces.items():
        info = tracelift.json("info", captures / program / name)
        assert (info["samples"], info["ticks"]) == (facts["samples"], facts["ticks"]), name


@pytest.mark.parametrize("capture", RUNTIMES)
def test_the_known_split_comes_out_on_every_runtime(tracelift, captures, capture):
    path = captures / "cs-mix" / capture
    split = {"CsMix.Burn.Heavy": 0.6, "CsMix.Burn.Medium": 0.3, "CsMix.Burn.Light": 0.1}
    whole = tracelift.json("top", path, "-n", 0)
    assert [row["name"] for row in whole["functions"][:3]] == list(split)
    assert ("BUSY_ESTIMATED" in warnings(whole)) == (capture == "net9")
    waiting = ["CsMix.Program.Doze", "CsMix.Extras.Wait", "CsMix.Program.Main"]
    assert all(column(whole, "total_share").get(name, 0) < 0.015 for name in waiting)
    assert not any(
        "ReadLine" in name and share > 0.005 for name, share in column(whole, "total_share").items()
    )
    focused = tracelift.json("top", path, "--focus", "Burn.Run", "-n", 3)
    assert column(focused, "self_share") == approx(split, abs=0.015)


def test_an_unoptimised_build_names_its_pipeline_stages(tracelift, captures):
    shares = column(tracelift.json("top", captures / "fs-ledger/debug", "-n", 0), "total_share")
    assert shares["FsLedger.Pricing+Pipe #1 stage #2 at line 38@38.Invoke"] == approx(0.2, abs=0.02)


def test_an_idle_program_stays_idle(tracelift, public):
    info = tracelift.json("info", public / "filtrace-threadpool.nettrace")
    assert info["busy_samples"] <= 33
    assert "BUSY_ESTIMATED" not in warnings(info)


def test_a_killed_trace_alone_says_that_names_are_missing(tracelift, captures):
    info = tracelift.json("info", captures / "cs-mix/killed/cpu.nettrace")
    assert info["unknown_frame_share"] == approx(11988 / 15289, abs=0.001)
    assert warnings(info) == ["CUT_OFF", "UNKNOWN_FRAMES"]
