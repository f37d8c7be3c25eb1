"""record --children, and what the other commands make of such a recording."""

import shutil

import pytest

from support.recording import manifest, self_time, start_recording, type_counts, warning_codes


@pytest.fixture(scope="module")
def family(tracelift, puppet, tmp_path_factory):
    """A parent that throws 3 times, and two children: one burns 400 ms, and one throws 20 times."""
    folder = tmp_path_factory.mktemp("family") / "app.trace"
    command = puppet.command("throw 3", "child burn 400", "child throw 20", "exit 5")
    result = tracelift("record", "-o", folder, "--children", "--", *command)
    assert result.stdout.count("child exited with 7") == 2
    assert "warning" not in result.stderr
    return folder


def children_of(folder):
    """By their first command."""
    found = {}
    for child in (folder / "children").iterdir():
        process = manifest(child)["process"]
        assert child.name == f"puppet-{process['pid']}"
        found[process["command_line"][2].split()[0]] = child
    return found


def throws(tracelift, *arguments):
    return tracelift.json("top", *arguments, "--metric", "exceptions")["total"]


def test_each_process_is_recorded_from_its_start(tracelift, family, puppet):
    children = children_of(family)
    assert throws(tracelift, family) == 23
    assert throws(tracelift, family, "--pid", manifest(family)["process"]["pid"]) == 3
    assert throws(tracelift, children["throw"]) == throws(tracelift, family / "children") == 20
    assert self_time(tracelift, family, "Puppet.Spin") > 250
    assert tracelift.json("lines", family)["lines"][0]["line"] == puppet.line("spin")[1]
    info = tracelift.json("info", family, "--strict")
    assert (info["exit_code"], info["complete"]) == (5, True)
    assert info["process_id"] == manifest(family)["process"]["pid"]
    assert info["duration_ms"] == pytest.approx(manifest(family)["end"]["duration_ms"], rel=0.2)
    assert info["user_ms"] > 400
    assert warning_codes(info) == {"CHILD_PROCESSES"}


def test_every_command_reads_it_packed_as_it_does_unpacked(tracelift, family, tmp_path):
    tracelift("pack", family, "-o", tmp_path / "app.tar.zst")
    for command, key in (("top", "functions"), ("lines", "total"), ("gc", "count")):
        packed = tracelift.json(command, tmp_path / "app.tar.zst")
        assert packed[key] == tracelift.json(command, family)[key], command
    tracelift("tree", family)
    tracelift("report", family, "-o", tmp_path / "page.html")
    tracelift("convert", family, "-o", tmp_path / "cpu.pb.gz")


def test_diff_takes_a_family_for_one_run(tracelift, family, tmp_path):
    smaller = shutil.copytree(family, tmp_path / "smaller")
    shutil.rmtree(children_of(smaller)["throw"])
    result = tracelift.json("diff", smaller, family, "--metric", "exceptions")
    sides = [(result[side]["recordings"], result["total"][side]) for side in ("base", "new")]
    assert sides == [(1, 3), (1, 23)]


def test_without_the_flag_a_note_names_the_others(tracelift, puppet, tmp_path):
    result = tracelift("record", "-o", tmp_path, "--", *puppet.command("child", "exit 0"))
    assert "note: other .NET processes ran" in result.stderr
    assert "(1: puppet " in result.stderr
    assert "--children" in tracelift("top", tmp_path).stderr
    assert not (tmp_path / "children").exists()


def test_a_script_is_followed_past_its_first_program(tracelift, puppet, tmp_path):
    script = '"$@" "throw 1" "exit 0"; "$@" "throw 10" "exit 0"; exit 4'
    tracelift(
        "record", "-o", tmp_path, "--children", "--", "sh", "-c", script, "sh", *puppet.command()
    )
    assert throws(tracelift, tmp_path) == 11
    assert manifest(tmp_path)["end"]["exit_code"] == 4


def test_attaching_finds_children_and_keeps_their_heaps_apart(tracelift, puppet, tmp_path):
    with puppet.start("grow 777") as target:
        target.read_line()
        run = start_recording(
            tracelift, tmp_path, "-p", target.pid, "--children", "--heap-every", "1h"
        )
        target.ask("child burn 1500")
    run.finish()
    assert self_time(tracelift, tmp_path, "Puppet.Spin") > 300
    assert type_counts(tracelift, tmp_path)["Link"] == 777
    assert "Link" not in type_counts(tracelift, children_of(tmp_path)["burn"])


@pytest.mark.release
def test_a_build_is_recorded_with_its_tools(tracelift, dotnet, tmp_path):
    (tmp_path / "a.proj").write_text('<Project><Target Name="Build" /></Project>')
    command = (dotnet.sdk.host, "msbuild", tmp_path / "a.proj")
    tracelift("record", "-o", tmp_path / "r", "--children", "--", *command, env=dotnet.sdk.env)
    functions = tracelift.json("top", tmp_path / "r", "-n", 0)["functions"]
    assert any(row["name"].startswith("Microsoft.Build.") for row in functions)
