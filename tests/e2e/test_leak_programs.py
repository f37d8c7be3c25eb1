"""`leaks`, `refs`, `heap` and `gc` on real programs whose leaks are known."""

import random
import re
import shutil
import socket
import subprocess
import sys

import pytest

from support.fields import take_census

KB, MB = 1024, 1024 * 1024
TYPES_HEADER_SIZE = 24

# The marked line, and its leak's holder, field and certainty.
KINDS = {
    "local": ("Program+<<Main>$>d__0", "visits", "certain"),
    "linked": ("Leaks", "latest", "certain"),
    "generic": ("Registry`1", "Items", "probable"),
    "thread": ("Leaks", "scopes", "probable"),
    "handle": ("Callback", None, None),
    "weak-table": ("Leaks", "sockets", "certain"),
    "token": ("Program+<<Main>$>d__0", "stopping", "certain"),
    "event": ("Theme", "Changed", "certain"),
    "timer": ("System.Threading.TimerQueue", "_shortTimers|_longTimers", "ambiguous"),
    "singleton": ("Auditor", "trail", "certain"),
    "private-cache": ("Thumbnails", "cache", "certain"),
    "channel": ("Dispatcher", "jobs", "certain"),
    "by-age": ("Directory", "byAge", "certain"),
    "in-each": ("Room", "remarks", "certain"),
}


@pytest.fixture(scope="module")
def kinds(tracelift, dotnet, tmp_path_factory):
    program, folder = dotnet.build("leak-kinds"), tmp_path_factory.mktemp("kinds") / "app.trace"
    with program.start() as target:
        for _ in range(4):
            target.ask("grow")
            tracelift("snapshot", "-p", target.pid, "-o", folder, "--no-gcdump")
    return program, folder, tracelift.json("leaks", folder)


def leak_of(report, field):
    (leak,) = (leak for leak in report["leaks"] if leak["field"] == field)
    return leak


def lines_by_field(report):
    return {leak["field"]: leak["line"] for leak in report["leaks"]}


def record(tracelift, folder, program, *words, env=None):
    options = ("-o", folder, "--no-cpu", "--alloc", "--heap-every", "1s")
    return tracelift("record", *options, "--", *program.command(*words), env=env)


def test_each_leak_is_one_entry_with_its_holder_and_line(kinds):
    program, _, report = kinds
    found = {
        leak["line"]: (leak["holder"], leak["field"], leak["certainty"]) for leak in report["leaks"]
    }
    assert found == {program.line(marker)[1]: holder for marker, holder in KINDS.items()}
    assert len(report["leaks"]) == len(KINDS)
    for leak in report["leaks"]:
        assert leak["confidence"] == "high"
        assert 100 * KB <= leak["bytes_per_snapshot"] <= 130 * KB


def test_an_event_lists_its_subscribers(kinds):
    subscribers = leak_of(kinds[2], "Changed")["subscribers"]
    assert subscribers == [{"type": "Canvas", "count": 300}, {"type": "Toolbar", "count": 100}]


def test_objects_in_two_collections_name_both(kinds):
    assert [holder["field"] for holder in leak_of(kinds[2], "byAge")["also_held_by"]] == ["byId"]


def test_a_recording_carries_the_frameworks_fields_compactly(tracelift, kinds):
    files = list((kinds[1] / "types").iterdir())
    assert any(file.name.startswith("System.Private.CoreLib.") for file in files)
    assert sum(file.stat().st_size for file in files) < 500 * KB
    paths = tracelift.json("refs", kinds[1], "Member")["paths"]
    assert any("_array" in path["fields"] or "_entries" in path["fields"] for path in paths)


def zstd(data, *options):
    return subprocess.run(
        ["zstd", "-qc", *options], input=data, capture_output=True, check=True
    ).stdout


def test_damaged_type_tables_do_not_hide_a_leak(tracelift, kinds, folder):
    shutil.copytree(kinds[1], folder)
    (file,) = (folder / "types").glob("System.Private.CoreLib.*")
    whole, chance = file.read_bytes(), random.Random(1)
    header, table = whole[:TYPES_HEADER_SIZE], bytearray(zstd(whole[TYPES_HEADER_SIZE:], "-d"))
    damaged = [b"", header, whole[: len(whole) // 2], header + zstd(table[: len(table) // 2])]
    for _ in range(4):
        table[chance.randrange(len(table))] = chance.randrange(256)
        damaged.append(header + zstd(table))
    for content in damaged:
        file.write_bytes(content)
        assert leak_of(tracelift.json("leaks", folder), "trail")["holder"] == "Auditor"


def test_fields_are_named_as_reflection_sees_them(tracelift, dotnet, tmp_path, folder):
    listing = tmp_path / "references"
    with dotnet.build("fields").start() as target:
        # The first snapshot and the first listing each add objects of their own.
        for _ in range(2):
            target.ask(str(listing))
            tracelift("snapshot", "-p", target.pid, "-o", folder, "--no-gcdump")
    census = take_census(tracelift.json("refs", folder, ".", "-n", 0), listing.read_text())
    assert census.wrong == set()
    assert len(census.right) > 500 and census.share_named >= 0.85


def test_fsharp_leaks_have_their_lines_and_allocation_sites(tracelift, dotnet, folder):
    program = dotnet.build("fs-phases")
    record(tracelift, folder, program, "leak", 5)
    report = tracelift.json("leaks", folder)
    markers = {"history": "audit", "tick": "closure", "shipper": "ship"}
    assert lines_by_field(report) == {
        field: program.line(marker)[1] for field, marker in markers.items()
    }
    assert len(report["leaks"]) == 3
    stack = leak_of(report, "tick")["allocated_at"][0]["stack"]
    assert "App.Leaks.openView" in [frame["function"] for frame in stack]


@pytest.mark.release
def test_mended_leaks_are_not_reported(tracelift, dotnet, folder):
    record(tracelift, folder, dotnet.build("fs-phases"), "leak", 5, env={"FIX": "1"})
    assert tracelift.json("leaks", folder)["leaks"] == []


@pytest.mark.release
def test_a_plugin_is_held_by_its_host_and_not_by_its_own_statics(tracelift, dotnet, folder):
    program = dotnet.build("plugins")
    record(tracelift, folder, program, "leak", 5)
    assert lines_by_field(tracelift.json("leaks", folder)) == {
        "pluginResults": program.line("keep")[1]
    }
    heap = tracelift.json("heap", folder, "--dominators")
    (root,) = (node for node in heap["dominators"] if "pluginResults" in node["name"])
    assert root["retained_bytes"] > 0.8 * heap["bytes"]


@pytest.mark.release
def test_a_services_leaks_are_led_by_its_singletons(tracelift, dotnet, folder):
    program = dotnet.build("service")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    load = [
        sys.executable,
        program.source / "load.py",
        str(port),
        "1.5",
        "quote",
        "profile",
        "orders",
    ]
    with program.start(port) as target:
        for _ in range(4):
            subprocess.run(load, capture_output=True, check=True)
            tracelift("snapshot", "-p", target.pid, "-o", folder, "--no-gcdump")
    found = {
        leak["holder"].split(".")[-1]: leak["line"]
        for leak in tracelift.json("leaks", folder)["leaks"]
    }
    # SQLite's garbage waits for finalizers, and there is more of it whenever the service speeds up.
    found.pop("hook_handle", None)
    assert found == {
        "QuoteCache": program.line("quote")[1],
        "MemoryCache": program.line("no-expiry")[1],
    }


def test_unmanaged_growth_is_told_from_a_managed_leak(tracelift, dotnet, folder):
    record(tracelift, folder, dotnet.build("process"), "native", 4)
    report = tracelift.json("leaks", folder)
    first, *_, last = report["snapshots"]
    resident_step = (last["resident_bytes"] - first["resident_bytes"]) / (
        len(report["snapshots"]) - 1
    )
    assert report["leaks"] == [] and report["process"]["unmanaged_leak"]
    assert report["unmanaged_bytes_per_snapshot"] == pytest.approx(resident_step, rel=0.1)
    assert "Unmanaged memory grew by" in tracelift("gc", folder).stdout


@pytest.mark.release
def test_free_space_agrees_with_the_programs_own_figure(tracelift, dotnet, folder):
    said = record(tracelift, folder, dotnet.build("process"), "fragment", 3).stdout
    gc, heap = tracelift.json("gc", folder), tracelift.json("heap", folder)
    assert heap["free_bytes"] > 5 * heap["bytes"]
    assert gc["free_bytes"] / MB == pytest.approx(
        int(re.search(r"free (\d+) MB", said)[1]), rel=0.4
    )
    assert sum(reason["count"] for reason in gc["reasons"]) == gc["count"]
    assert sum(reason["pause_ms"] for reason in gc["reasons"]) == pytest.approx(
        gc["total_pause_ms"]
    )


def test_gc_describes_a_process_that_never_collected(tracelift, dotnet, folder):
    tracelift("record", "-o", folder, "--", *dotnet.build("process").command("native", 0.5))
    assert "resident" in tracelift("gc", folder).stdout
