"""The checks that other tests rely on can themselves fail."""

import json
import sys
from pathlib import Path

import pytest

from harness.measure import Command, measure
from support.binary import Tracelift

Failed = pytest.fail.Exception


@pytest.fixture
def shell(tmp_path):
    runner = Tracelift("/bin/sh", tmp_path)
    yield lambda script, **options: runner("-c", script, **options)
    runner.close()


@pytest.mark.parametrize(
    ("script", "options", "complaint"),
    [
        ("exit 3", {}, "exited with 3, not 0"),
        ("kill -TERM $$", {"status": None}, "exited with -15"),
        ("echo 'a.c:1:2: runtime error: overflow' >&2", {}, "tripped a sanitizer"),
        ("exit 99", {"status": None}, "tripped a sanitizer"),
        ("sleep 60", {"timeout": 0.1}, "still ran"),
    ],
)
def test_a_bad_run_fails_its_test(shell, script, options, complaint):
    with pytest.raises(Failed, match=complaint):
        shell(script, **options)


def test_a_run_gets_its_input_and_environment(shell):
    result = shell('cat; echo "$A" >&2; exit 1', stdin="in", env={"A": 5}, status=(0, 1))
    assert (result.stdout, result.stderr, result.status) == ("in", "5\n", 1)


def test_a_run_on_a_terminal_sees_its_width(tmp_path):
    screen = Tracelift("/bin/sh", tmp_path).on_terminal("-c", "stty size <&1", columns=61)
    assert screen == "40 61\n"


@pytest.mark.once
@pytest.mark.skipif(not Path("/usr/bin/time").exists(), reason="needs GNU time")
def test_benchmarks_measure_the_memory_of_the_child_alone(tmp_path):
    def peak(*words):
        return measure(Command(words), tmp_path / "out", repeat=False).peak_bytes

    assert peak("true") < 5e6
    assert 100e6 < peak(sys.executable, "-c", "b'x' * 100_000_000") < 130e6


def test_a_program_runs_on_both_runtimes(dotnet, older_runtime):
    program = dotnet.build("echo")
    assert program.line("answer") == ("Program.cs", 6)
    with program.start() as new, program.start(runtime=older_runtime) as old:
        assert new.ask("hello") == f"{dotnet.sdk.major} hello"
        assert old.ask("hello") == "8 hello"


def test_a_viewer_refusing_a_file_fails_the_test(oracle, tmp_path):
    junk = tmp_path / "junk"
    junk.write_text(json.dumps({"not": "a profile"}))
    for viewer in (oracle.pprof, oracle.speedscope, oracle.perfetto):
        with pytest.raises(Failed, match=f"(?s)exited with 1.*\n{viewer.__name__}: "):
            viewer(junk)


def test_the_browser_reports_errors_and_requests(browser, tmp_path):
    file = tmp_path / "page.html"
    file.write_text(
        """<img src="other.png"><button onclick="this.textContent = 'after'; oops()">"""
    )
    page = browser.open(file, "#view")
    page.locator("button").first().click()
    assert page.innerText("button") == "after"
    assert page.evaluate("({hash: location.hash})") == {"hash": "#view"}
    assert "oops is not defined" in page.errors
    assert page.requests == [(tmp_path / "other.png").as_uri()]
