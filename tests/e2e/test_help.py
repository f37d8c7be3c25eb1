"""The help, the man page and the completions all know every command and option."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

from support.tools import run_tool


def require(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}: scripts/install release-test")


@pytest.fixture(scope="module")
def options(tracelift):
    """Each command's long options, by its --help."""
    commands = re.findall(r"^  (\w+) ", tracelift("help").stdout, re.M)
    return {
        command: re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", tracelift("help", command).stdout, re.M)
        for command in commands
    }


def test_no_command_has_an_option_twice(options):
    assert "--focus" in options["top"]
    for names in options.values():
        assert len(set(names)) == len(names)


def test_the_ways_to_ask_for_help_and_the_version(tracelift):
    overview = tracelift(status=2).stdout
    for words in (["help"], ["-h"], ["-?"], ["help", "--help"], ["help", "help"]):
        assert tracelift(*words).stdout == overview
    for word in ("--version", "-V", "version"):
        assert re.fullmatch(r"tracelift \d+\.\d+\.\d+\n", tracelift(word).stdout)
    assert "before its options" in tracelift("--json", "top", status=2).stderr
    assert "bash|zsh" in tracelift("help", "--format", "fish", status=2).stderr


def test_help_fits_a_narrow_terminal(tracelift):
    screen = tracelift.on_terminal("leaks", "--help", columns=72, env={"NO_COLOR": 1})
    assert max(map(len, screen.splitlines())) <= 72


def test_the_man_page_is_valid_and_whole(tracelift, options, tmp_path):
    require("mandoc")
    page = tmp_path / "tracelift.1"
    page.write_text(tracelift("help", "--format", "man").stdout)
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning", page], capture_output=True, check=False)
    # A date would make two builds differ.
    assert [line for line in lint.stdout.splitlines() if b"missing date" not in line] == []
    text = re.sub(".\b", "", run_tool(["mandoc", "-Tutf8", "-Owidth=400", page]))
    sections = dict(re.findall(r"^   tracelift (\w+)(.*?)(?=^ {0,3}\S)", text, re.M | re.S))
    for command, names in options.items():
        assert re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", sections[command], re.M) == names
        for example in tracelift(command, "--help").stdout.partition("Examples")[2].splitlines():
            assert example.strip() in sections[command]


def test_the_reference_names_every_option_and_explains_shared_ones_once(tracelift, options):
    reference = tracelift("help", "--format", "markdown").stdout
    sections = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", reference, re.M | re.S))
    explained = r"^\| (?:`-\w`, )?`(--[\w-]+)"
    shared = re.findall(explained, sections["Shared options"], re.M)
    for command, names in options.items():
        own = re.findall(explained, sections[command], re.M)
        named = re.findall(r"`(--[\w-]+)`", sections[command].partition("[Shared options]")[2])
        assert sorted(own + named) == sorted(names)
        assert set(named) <= set(shared)
    assert re.findall(explained, reference, re.M).count("--strict") == 1


SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source completion"),
    "zsh": (["zsh", "-fi"], "bindkey -e; autoload compinit; compinit -uD; source ./completion"),
    "zsh, installed": (
        ["zsh", "-fi"],
        "bindkey -e; fpath+=$PWD/site; autoload compinit; compinit -uD",
    ),
}
COMPLETIONS = {
    "lea": "leaks",
    "help conv": "help convert",
    "top --foc": "top --focus",
    "top --metric al": "top --metric alloc",
    "top --metric=al": "top --metric=alloc",
    "top x -m exc": "top x -m exceptions",
    "refs --format d": "refs --format dot",
    "top --format d": "top --format d",
    "top ap": "top app.nettrace",
    "convert -o ap": "convert -o app.nettrace",
    "top --focus ap": "top --focus ap",
    "lines --source so": "lines --source sources",
    "record -- ls --dur": "record -- ls --dur",
}


def type_into(command, folder, lines):
    """Types each line at the shell's next prompt."""
    ours, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "xterm", "PS1": "[ready]"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as shell:
        try:
            for line in [*lines, ""]:
                screen = b""
                # Both shells switch bracketed paste on when their line editor starts.
                while b"\x1b[?2004h" not in screen:
                    assert select.select([ours], [], [], 60)[0], screen
                    screen += os.read(ours, 4096)
                os.write(ours, f"{line}\n".encode())
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(tracelift, tmp_path, shell):
    command, setup = SHELLS[shell]
    require(command[0])
    script = tracelift("help", "--format", command[0]).stdout
    for folder in ("sources", "site"):
        (tmp_path / folder).mkdir()
    for name in ("completion", "site/_tracelift", "app.nettrace", "some-file"):
        (tmp_path / name).write_text(script)
    stand_in = 'tracelift() { echo "$*" >>typed; }'
    type_into(command, tmp_path, [setup, stand_in, *(f"tracelift {t}\t" for t in COMPLETIONS)])
    typed = [line.rstrip("=/") for line in (tmp_path / "typed").read_text().splitlines()]
    assert typed == list(COMPLETIONS.values())
