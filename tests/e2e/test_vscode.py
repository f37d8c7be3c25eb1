"""The packed extension in a real VS Code, on live programs. The tests share one window.

Screenshots go to $TRACELIFT_SCREENSHOTS, if that names a folder.
"""

import os
import re
import shutil
import subprocess

import pytest
from pytest import approx

from support.paths import CORPUS
from support.report import figure
from support.vscode import CODE_SERVER, running_vscode, until

pytestmark = [pytest.mark.release, pytest.mark.optimised]
ON_DEMAND = {"tracelift.snapshotSeconds": 0}


@pytest.fixture(scope="module")
def window(browser, tmp_path_factory):
    if not CODE_SERVER.exists():
        pytest.skip("needs VS Code: scripts/install vscode")
    workspace = tmp_path_factory.mktemp("workspace")
    for name in ("shop-fs", "storefront-cs"):
        shutil.copytree(
            CORPUS / name, workspace / name, ignore=shutil.ignore_patterns("bin", "obj")
        )
    with running_vscode(browser, tmp_path_factory.mktemp("vscode"), workspace) as editor:
        yield editor


@pytest.fixture
def editor(window, request):
    yield window
    screenshot(window, request.node.name)


def screenshot(editor, name):
    if folder := os.environ.get("TRACELIFT_SCREENSHOTS"):
        editor.page.screenshot(path=f"{folder}/{name}.png")


def recordings(editor, target, kind):
    return list(editor.workspace.glob(f".tracelift/*-{target.pid}-{kind}-*.trace"))


def start_recording(editor, target, button, kind):
    editor.press(target, button)
    until(lambda: [each for each in recordings(editor, target, kind) if any(each.iterdir())])
    editor.panel.locator(
        f"nav [aria-current]:text('{'Profile' if kind == 'cpu' else 'Memory'}')"
    ).waitFor()


def stop(editor, target):
    editor.press(target, "Stop")
    editor.page.locator('[id="tracelift.tracelift"]', hasText="Recording ").waitFor(state="hidden")


def profile(editor, target, rounds):
    start_recording(editor, target, "Profile CPU", "cpu")
    for _ in range(rounds):
        target.ask("")
    stop(editor, target)


def track_memory(editor, target, rounds):
    """One snapshot at the start, and one after each round."""

    def wait_for_snapshots(count):
        editor.panel.locator(f"#memory[data-snapshots='{count}']").waitFor()

    start_recording(editor, target, "Track Memory", "memory")
    for taken in range(1, rounds + 1):
        wait_for_snapshots(taken)
        target.ask("")
        editor.press(target, "Take Heap Snapshot")
    wait_for_snapshots(rounds + 1)
    stop(editor, target)


def cpu_share(editor, marker):
    return figure(re.search(r"[\d.]+% CPU", editor.wait_for_mark(marker, "% CPU"))[0])


def test_the_whole_loop_in_fsharp(editor, dotnet, tracelift):
    editor.configure(ON_DEMAND)
    editor.set_theme("Dark")
    shop = dotnet.build("shop-fs")
    with editor.running(shop) as target:
        editor.open("shop-fs/Catalogue.fs")
        profile(editor, target, rounds=2)
        (recording,) = recordings(editor, target, "cpu")
        lines = tracelift.json("lines", recording, "-n", 0)["lines"]
        shares = {(row["file"].split("/")[-1], row["line"]): row["share"] for row in lines}
        for marker in ("split-row", "parse-price", "parse-rating"):
            exact = approx(shares[shop.line(marker)], abs=0.0006)
            assert until(lambda m=marker: cpu_share(editor, m), exact.__eq__) > 0.02
        assert editor.page.locator(".glyph-margin-widgets > [class*=Decoration]").count() >= 3
        screenshot(editor, "profile")

        track_memory(editor, target, rounds=3)
        assert "% CPU" in editor.marks("split-row")
    editor.open("shop-fs/Invoices.fs")
    assert re.search(r"HIGH .* leak \(2000 objects\)", editor.wait_for_mark("new-invoice", "HIGH"))
    assert "Invoice: 10,000 live" in editor.marks("new-invoice")
    editor.panel.locator("#suspects tbody tr", hasText="LedgerEntry+Refunded").locator(
        "button"
    ).click()
    assert "Refunded: 500 live" in editor.wait_for_mark("new-refunded", "HIGH")
    screenshot(editor, "memory")

    editor.page.locator(".view-line", hasText="#new-refunded").click(position={"x": 20, "y": 8})
    editor.command("tracelift: Show Reference Graph")
    graph = editor.panel.locator("#retention")
    assert graph.locator(".origin b").first().innerText().endswith("recent")
    assert graph.locator(".target b").innerText() == "LedgerEntry+Refunded"
    screenshot(editor, "references")

    with editor.running(dotnet.build("shop-fs", properties={"Fixed": "true"})) as target:
        target.ask("")
        track_memory(editor, target, rounds=2)
    assert editor.panel.locator(".badge.high, .badge.medium").count() == 0
    until(
        editor.all_marks, lambda marks: "live" in marks and not re.search("HIGH|MEDIUM|CPU", marks)
    )
    assert len(list(editor.workspace.glob(".tracelift/*.trace"))) == 3


def test_the_whole_loop_in_csharp(editor, dotnet):
    editor.configure(ON_DEMAND)
    editor.set_theme("Light")
    with editor.running(dotnet.build("storefront-cs")) as target:
        profile(editor, target, rounds=4)  # In one round, the JIT has 7% of the time.
        editor.panel.locator("#functions button", hasText="FraudSurcharge").click()
        for marker, share in (("hot-fraud", 0.6), ("hot-discount", 0.3), ("hot-shipping", 0.1)):
            until(lambda m=marker: cpu_share(editor, m), approx(share, abs=0.06).__eq__)
        screenshot(editor, "profile-light")
        track_memory(editor, target, rounds=3)

    editor.page.locator(".view-line", hasText="#hot-fraud").click(position={"x": 20, "y": 8})
    editor.page.keyboard.type(" ")
    until(lambda: editor.marks("hot-fraud"), lambda marks: marks == "")
    assert "% CPU" in editor.marks("hot-discount")
    editor.command("File: Revert File")

    editor.open("storefront-cs/Domain.cs")
    assert "leak (1000 objects)" in editor.wait_for_mark("customer-session", "HIGH")
    assert "CustomerSession: 7,000 live" in editor.marks("customer-session")
    assert "leak" not in editor.marks("product")
    screenshot(editor, "memory-light")

    with editor.running(dotnet.build("storefront-cs"), "--fixed") as target:
        target.ask("")
        target.ask("")
        track_memory(editor, target, rounds=1)
    until(editor.all_marks, lambda marks: "live" in marks and not re.search("HIGH|MEDIUM", marks))


def test_a_program_that_exits_midway_leaves_its_results(editor, dotnet):
    editor.configure({"tracelift.snapshotSeconds": 1})
    editor.set_theme("Dark")
    with editor.running(dotnet.build("storefront-cs")) as target:
        target.ask("")
        start_recording(editor, target, "Track Memory", "memory")
        editor.panel.locator(".heap-chart .snapshot").nth(1).waitFor()
    assert "The recording is kept in .tracelift/" in editor.notification("has exited")
    editor.process_row(target).waitFor(state="hidden")
    editor.open("storefront-cs/Domain.cs")
    editor.wait_for_mark("customer-session", "CustomerSession: 1,000 live")


def test_an_error_keeps_its_code_and_remedy(editor, dotnet, tracelift, tmp_path):
    with editor.running(dotnet.build("storefront-cs")) as target:
        other = tracelift.start("record", "-p", target.pid, "-o", tmp_path / "other")
        until((tmp_path / "other/manifest.json").exists)
        editor.command("tracelift: Profile CPU")
        editor.pick(str(target.pid))
        shown = editor.notification("ALREADY_PROFILING")
        refusal = tracelift.json("record", "-p", target.pid, "-o", tmp_path / "x", status=3)
        assert shown == f"ALREADY_PROFILING: {refusal['error']['message']}"
    other.finish()


def test_captures_open_and_compare_from_the_explorer(editor, tmp_path):
    subprocess.run(
        ["tar", "xf", CORPUS / "recordings/storefront-cs.tar.zst"], cwd=tmp_path, check=True
    )
    for age, name in enumerate(("after", "before")):
        capture = editor.workspace / f"{name}.nettrace"
        walk = next(tmp_path.glob(f"*/heap-00{2 - age}.nettrace.zst"))
        subprocess.run(["zstd", "-dq", walk, "-o", capture], check=True)
        os.utime(capture, (1e9, 1e9 - age))
    editor.command("tracelift: Clear Results")
    until(editor.all_marks, lambda marks: marks == "")

    editor.show_side_bar("Explorer")
    editor.command("Collapse Folders in Explorer")
    after, before = (
        editor.page.getByRole("treeitem", name=f"{n}.nettrace") for n in ("after", "before")
    )
    after.click()
    assert "Live heap" in editor.panel.locator(".tiles").innerText()
    before.click(modifiers=["Control"])
    before.click(button="right")
    editor.page.getByRole("menuitem", name="Compare with tracelift").click(delay=200)
    editor.page.locator(".tab.active", hasText="after.nettrace").waitFor()
    editor.pick("Heap")
    compared = editor.page.frameLocator("iframe.webview:visible >> nth=-1").frameLocator(
        "#active-frame"
    )
    assert compared.locator("#verdict h1").innerText().endswith("Regressed")
