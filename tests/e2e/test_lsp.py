"""`tracelift lsp`, by its protocol and in a real Neovim."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from devkit.cache import CACHE
from devkit.dotnet import marked_line
from devkit.language_client import WHOLE_FILE, framed
from support.editor import Editor
from support.mix import TRUTH
from support.paths import CORPUS
from support.storefront import STOREFRONT, unpack
from support.tools import run_tool

SOURCES = CORPUS / "storefront-fs"
FIXED = CORPUS / "recordings/storefront-fs-fixed.tar.zst"
FRAUD, SHIPPING, LEAK = (
    marked_line(SOURCES, name)[1] for name in ("hot-fraud", "hot-shipping", "leak")
)
NEOVIM = CACHE / "neovim/bin/nvim"


@pytest.fixture
def workspace(tmp_path):
    """Neither its name nor its place is that of the recorded build."""
    return shutil.copytree(SOURCES, tmp_path / "my büro" / "shop").parent


@pytest.fixture
def start(tracelift, workspace):
    editors = []

    def start(*args, **capabilities):
        editors.append(Editor(tracelift, *args))
        editors[-1].initialize(workspace, **capabilities)
        return editors[-1]

    yield start
    for editor in editors:
        editor.close()


def expected_hints(tracelift, name):
    rows = tracelift.json("lines", STOREFRONT, "-n", 0)["lines"]
    return {
        row["line"]: "≈" * row["approximate"]
        + f"{100 * row['share']:.1f}%".replace("0.0%", "<0.1%", row["share"] < 0.001)
        for row in rows
        if Path(row["file"]).name == name
    }


def leak_lines(editor, file):
    return {item["range"]["start"]["line"] + 1 for item in editor.diagnostics_of(file)}


def test_hints_lenses_and_hovers_show_the_profile(tracelift, start, workspace):
    editor, pricing = start(STOREFRONT, "--stdio"), workspace / "shop/Pricing.fs"
    editor.open(pricing)
    hints = editor.hints(pricing)
    assert hints == expected_hints(tracelift, "Pricing.fs")
    assert float(hints[FRAUD][:-1]) == pytest.approx(60, abs=3)
    one_line = {
        "start": {"line": FRAUD - 1, "character": 0},
        "end": {"line": FRAUD - 1, "character": 9},
    }
    (hint,) = editor.about(pricing, "textDocument/inlayHint", range=one_line)
    assert hint["position"]["character"] == len(pricing.read_text().splitlines()[FRAUD - 1])

    lenses = editor.about(pricing, "textDocument/codeLens")
    titles = {lens["range"]["start"]["line"] + 1: lens["command"]["title"] for lens in lenses}
    hottest = tracelift.json("top", STOREFRONT)["functions"][0]
    assert titles[hottest["line"]].startswith(f"CPU time {100 * hottest['total_share']:.1f}% (")

    def hover(line):
        return editor.about(
            pricing, "textDocument/hover", position={"line": line - 1, "character": 4}
        )

    heading, callers = hover(FRAUD)["contents"]["value"].split("Called by")
    assert "fraudSurcharge" in heading
    assert "priceOrder" in callers.split("Calls")[0]
    assert hover(1) is None


def test_a_leak_is_a_diagnostic_with_its_path(start, workspace):
    editor, sessions = start(STOREFRONT), workspace / "shop/Sessions.fs"
    (leak,) = [
        item
        for item in editor.diagnostics_of(sessions)
        if "(1000 objects) Storefront.CustomerSession, held by static sessions" in item["message"]
    ]
    assert (leak["range"]["start"]["line"] + 1, leak["severity"]) == (LEAK, 2)
    steps = [step["message"] for step in leak["relatedInformation"]]
    assert (steps[0], steps[-1]) == ("static Sessions.sessions", "CustomerSession")
    (entry,) = [
        item for item in editor.diagnostics_of(sessions) if "grows by 4.2 MB" in item["message"]
    ]
    assert entry["message"].startswith("Sessions.sessions (Sessions.fs:")
    assert entry["relatedInformation"][-2]["message"].startswith("CustomerSession.")
    marks = editor.about(sessions, "tracelift/marks")
    paint = {mark["type"]: mark for mark in marks["types"]}["Storefront.CustomerSession"]
    assert (paint["line"] + 1, paint["text"]) == (LEAK, "CustomerSession: 4,000 live, 187.5 KB")
    assert "high" in {badge["confidence"] for badge in marks["badges"]}
    assert "alloc" in {heat["metric"] for heat in marks["heat"]}


def test_a_finding_is_a_diagnostic_on_its_line(start, workspace, captures):
    shutil.copytree(captures / "cs-mix/src", workspace / "mix/src")
    shutil.copytree(captures / "cs-mix/symbols", workspace / "mix/bin")
    found = start(captures / "cs-mix/cpu.nettrace").diagnostics_of(workspace / "mix/src/Extras.cs")
    (lock,) = [item for item in found if item["code"] == "LOCK_CONTENTION"]
    assert f"Extras.cs:{lock['range']['start']['line'] + 1}" == TRUTH["contention"]["line"]
    assert (lock["severity"], "10 times for a lock" in lock["message"]) == (3, True)


def test_nothing_stale_survives_another_recording(start, workspace):
    editor, sessions = start(inlayHint={"refreshSupport": True}), workspace / "shop/Sessions.fs"
    assert editor.hints(sessions) == {}
    editor.ask("tracelift/open", paths=[str(STOREFRONT)])
    assert LEAK in leak_lines(editor, sessions)
    assert "workspace/inlayHint/refresh" in {message["method"] for message in editor.heard}
    assert "fraudSurcharge" in editor.ask("tracelift/page")["html"]
    editor.ask("tracelift/open", paths=[str(FIXED)])
    assert not [item for item in editor.diagnostics_of(sessions) if item["severity"] == 2]
    editor.ask("tracelift/open", paths=[str(STOREFRONT)])
    failure = editor.request("tracelift/open", paths=[str(workspace / "missing")])["error"]
    assert failure["data"]["code"] == "FILE_NOT_FOUND"
    assert (editor.diagnostics_of(sessions), editor.hints(sessions)) == ([], {})
    assert editor.request("tracelift/page")["error"]["data"]["code"] == "NO_DATA"


def test_figures_stay_on_their_lines_while_a_file_is_edited(start, workspace):
    editor, pricing = start(STOREFRONT), workspace / "shop/Pricing.fs"
    editor.open(pricing)
    before, lines = editor.hints(pricing), pricing.read_text().splitlines()
    generator = random.Random(7)
    for _ in range(40):
        edited = [(number, text) for number, text in enumerate(lines, 1)]
        for edit in range(generator.randrange(8)):
            at = generator.randrange(len(edited))
            edited[at : at + generator.randrange(2)] = [
                (None, f"// 😀 {edit}")
            ] * generator.randrange(3)
        editor.change(
            pricing, {"text": generator.choice(["\n", "\r\n"]).join(text for _, text in edited)}
        )
        moved = {now: before[then] for now, (then, _) in enumerate(edited, 1) if then in before}
        assert editor.hints(pricing) == moved


def test_a_change_of_a_range_moves_a_diagnostic(start, workspace):
    editor, sessions = start(STOREFRONT), workspace / "shop/Sessions.fs"
    editor.open(sessions)

    def insert(line, character, text):
        at = {"line": line, "character": character}
        return {"range": {"start": at, "end": at}, "text": text}

    before = leak_lines(editor, sessions)
    editor.change(sessions, insert(0, 0, "😀x"), insert(0, 2, "\n"), insert(1, 1, "\n"))
    assert leak_lines(editor, sessions) == {line + 2 for line in before}
    editor.change(sessions, insert(LEAK + 1, 999, " // mended"))
    assert LEAK + 2 not in leak_lines(editor, sessions)
    located = editor.ask("tracelift/locate", file="/src/storefront-fs/Sessions.fs", line=LEAK)
    assert (located["uri"], located["range"]["start"]["line"]) == (sessions.as_uri(), LEAK + 1)
    editor.tell("textDocument/didClose", textDocument={"uri": sessions.as_uri()})
    assert leak_lines(editor, sessions) == before


def test_only_the_working_copy_gets_figures(start, workspace):
    recording = unpack(STOREFRONT, workspace / "app.trace")
    pricing, namesake = workspace / "shop/Pricing.fs", workspace / "storefront-fs/Pricing.fs"
    pricing.write_text("// A line that was added after the build.\n" + pricing.read_text())
    namesake.parent.mkdir()
    namesake.write_text("module Other\n" + "let price = 1\n" * 50)
    editor = start(recording)
    assert FRAUD + 1 in editor.hints(pricing)
    assert editor.hints(namesake) == editor.hints(next(recording.rglob("Pricing.fs"))) == {}
    assert editor.ask("tracelift/locate", file="/src/Unknown.fs", line=1) is None


def test_without_the_built_text_no_figure_is_placed(start, workspace, tmp_path):
    recording = unpack(STOREFRONT, tmp_path / "app.trace")
    shutil.rmtree(recording / "sources")
    pricing, sessions = workspace / "shop/Pricing.fs", workspace / "shop/Sessions.fs"
    pricing.write_text("// Added.\n" + pricing.read_text())
    editor = start(recording)
    editor.open(pricing)
    assert editor.hints(pricing) == {}
    assert [item["code"] for item in editor.diagnostics_of(pricing)] == ["SOURCE_EDITED"]
    assert LEAK in leak_lines(editor, sessions)


def test_a_recording_is_followed_from_before_it_begins(start, workspace, tmp_path):
    whole, folder = unpack(STOREFRONT, tmp_path / "whole"), tmp_path / "app.trace"
    editor, sessions = start(folder), workspace / "shop/Sessions.fs"
    assert "app.trace" in editor.wait_for("window/showMessage")["message"]
    folder.mkdir()
    (folder / "trace.nettrace").write_bytes(b"Nettrace")
    assert editor.ask("tracelift/refresh") == {"changed": False}

    def add(*names):
        for name in names:
            (whole / name).rename(folder / name)

    add("manifest.json", "trace.nettrace")
    editor.ask("tracelift/refresh")
    add("symbols", "sources", "rundown.nettrace")
    editor.ask("tracelift/refresh")
    assert FRAUD in editor.hints(workspace / "shop/Pricing.fs")
    add("heap-001.nettrace.zst")
    editor.ask("tracelift/refresh")
    for number, word in ((2, "LOW"), (3, "MEDIUM"), (4, "HIGH")):
        add(f"heap-00{number}.nettrace.zst")
        editor.wait_for("tracelift/changed")
        messages = [item["message"] for item in editor.diagnostics_of(sessions)]
        assert [text for text in messages if word in text and "CustomerSession," in text]
    shutil.rmtree(folder)
    editor.wait_for("tracelift/changed")
    assert editor.diagnostics_of(sessions) == []


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (framed(b"{"), -32700),
        (framed(b""), -32700),
        (framed(b'"\xff"'), -32700),
        (framed(b"[" * 5000), -32700),
        (b"Content-Length: many\r\n\r\n", -32700),
        (b"Content-Length: -1\r\n\r\n", -32700),
        (b"Content-Length: 99999999999999999999999\r\n\r\n", -32700),
        (b"x" * 100_000 + b"\r\n\r\n", -32700),
        (b'Content-Length: 3\r\n\r\n{"id": 1, "method": "shutdown"}', -32700),
        (framed(b"[]"), -32600),
        (framed(b'{"id": {}, "method": "shutdown"}'), -32600),
        (framed(b'{"id": "a", "method": 3}'), -32600),
        (framed(b'{"id": 1, "method": "initialize"}'), -32600),
        (framed(b'{"id": 1, "method": "textDocument/rename"}'), -32601),
        (framed(b'{"id": 1, "method": "textDocument/hover"}'), -32602),
        (framed(b'{"id": 1, "method": "textDocument/codeLens", "params": [1]}'), -32602),
        (framed(b'{"id": 1, "method": "tracelift/open", "params": {"paths": 1}}'), -32602),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_malformed_message_gets_an_error(start, workspace, sent, code):
    editor = start(STOREFRONT)
    editor.write(sent)
    assert editor.response()["error"]["code"] == code
    assert FRAUD in editor.hints(workspace / "shop/Pricing.fs")


def test_bad_parameters_end_nothing(start, workspace):
    editor, pricing = start(STOREFRONT), workspace / "shop/Pricing.fs"
    editor.open(pricing)
    odd = [None, -1, 2**40, "", "file:", "file://%", "untitled:1", [], {}, {"line": 1}, WHOLE_FILE]
    methods = ["didOpen", "didChange", "didClose", "inlayHint", "codeLens", "hover"]
    generator = random.Random(3)
    for _ in range(300):
        document = {
            "uri": generator.choice([*odd, *[pricing.as_uri()] * 9]),
            "text": generator.choice(odd),
        }
        change = {"range": generator.choice(odd), "text": generator.choice(odd)}
        method = generator.choice(methods)
        send = editor.tell if method.startswith("did") else editor.request
        send(f"textDocument/{method}", textDocument=document, contentChanges=[change], **change)
    editor.open(pricing)
    assert FRAUD in editor.hints(pricing)


def test_the_protocols_beginning_and_end(tracelift):
    editor = Editor(tracelift)
    assert editor.request("shutdown")["error"]["code"] == -32002
    assert editor.initialize()["capabilities"]["inlayHintProvider"]
    editor.tell("exit")
    editor.run.finish(status=1)
    assert tracelift("lsp", stdin=b"").stdout == ""
    assert "is a pipe" in tracelift("lsp", "-", status=2).stderr


@pytest.mark.release
@pytest.mark.once
def test_neovim_shows_what_the_commands_print(tracelift, workspace, tmp_path):
    if not NEOVIM.exists():
        pytest.skip("needs Neovim: scripts/install neovim")
    shutil.copy(STOREFRONT, workspace / "app.trace")
    (workspace / ".git").mkdir()
    manual = (CORPUS.parent / "docs/editors.md").read_text()
    (setup := tmp_path / "init.lua").write_text(manual.split("```lua\n")[1].split("```")[0])
    script, seen = Path(__file__).with_name("support") / "neovim.lua", tmp_path / "seen.json"
    env = {"PATH": f"{tracelift.path.parent}:{os.environ['PATH']}", "XDG_STATE_HOME": str(tmp_path)}
    files = [workspace / "shop/Pricing.fs", workspace / "shop/Sessions.fs"]
    run_tool(
        [
            "env",
            "-C",
            workspace,
            NEOVIM,
            "--clean",
            "--headless",
            "-u",
            setup,
            "-l",
            script,
            seen,
            *files,
        ],
        env,
    )

    pricing, sessions = json.loads(seen.read_text())
    assert dict(pricing["hints"]) == expected_hints(tracelift, "Pricing.fs")
    functions = tracelift.json("top", STOREFRONT, "-n", 0)["functions"]
    own = [row for row in functions if Path(row["file"] or "").name == "Pricing.fs"]
    assert sorted(line for line, _ in pricing["lenses"]) == sorted(row["line"] for row in own)
    suspects = tracelift.json("leaks", STOREFRONT)["suspects"]
    anchored = [
        row for row in suspects if row["badge"] and Path(row["file"] or "").name == "Sessions.fs"
    ]
    assert anchored
    for row in anchored:
        assert [row["line"], f"{row['badge']} {row['type']}, held by {row['root']}"] in sessions[
            "diagnostics"
        ]
