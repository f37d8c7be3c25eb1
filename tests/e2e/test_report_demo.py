"""The page of the F# demo recording, clicked through and checked against the commands' JSON."""

import hashlib
import json
import re
import subprocess
from urllib.parse import parse_qsl, urlencode

import pytest
from pytest import approx

from support.paths import CORPUS
from support.profiles import LEDGER, Script
from support.report import (
    HOSTILE,
    HOSTILE_SHOWN,
    assert_quiet,
    chain_of,
    drag_timeline,
    figure,
    frame,
    frames,
    page_data,
    rows,
    settle,
    stack_weights,
)

DEMO = CORPUS / "recordings/storefront-fs.tar.zst"
CURRENT_LINE = ".listing tr[aria-current]"


@pytest.fixture(scope="module")
def demo_page(tracelift, tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "report.html"
    tracelift("report", DEMO, "-o", path)
    return path


@pytest.fixture
def page(browser, demo_page):
    opened = browser.open(demo_page)
    yield opened
    assert_quiet(opened)


def unpack_demo(folder):
    """Without the manifest, so that files can be changed."""
    subprocess.run(["tar", "xf", DEMO, "--strip-components=1"], cwd=folder, check=True)
    (folder / "manifest.json").unlink()


def about(value):
    """As close as three figures get."""
    return approx(value, rel=0.005, abs=0.0005)


def go(page, view):
    page.getByRole("navigation", name="Views").getByText(view).click()
    return settle(page)


def test_the_heap_sections_agree_with_leaks_heap_and_refs(tracelift, demo_page):
    data = page_data(demo_page)
    suspects, heap = (
        tracelift.json("leaks", DEMO)["suspects"],
        tracelift.json("heap", DEMO, "-n", 0),
    )
    types = data["heap"]["types"]
    for ours, theirs in zip(data["heap"]["suspects"], suspects, strict=True):
        for key in ("confidence", "badge", "count_delta", "bytes_delta", "file", "line"):
            assert {**types[ours["type"]], **ours}[key] == theirs[key]
        assert (ours["root"], theirs["root"]) == ("static Sessions.sessions", "static sessions")
        grown = types[ours["type"]]["paths"][0]
        assert (grown["grew"], chain_of(data["heap"], grown)) == (True, theirs["path"])

    for name in (suspects[0]["type"], "System.String", "Storefront.Product"):
        refs = tracelift.json("refs", DEMO, name)
        drawn = next(each for each in types if each["name"] == name)
        assert drawn["count"] == refs["instances"]
        assert [(chain_of(data["heap"], path), path["objects"]) for path in drawn["paths"]] == [
            (path["chain"], path["objects"]) for path in refs["paths"][:3]
        ]

    def sizes(types):
        return sorted((t["name"], t["count"], t["bytes"], t["retained_bytes"]) for t in types)

    assert sizes(data["heap"]["types"]) == sizes(heap["types"])
    assert sum(stack_weights(data, "retained").values()) == heap["bytes"]


def test_a_recording_of_snapshots_alone_has_sources_and_no_profile(tracelift, tmp_path):
    unpack_demo(tmp_path)
    (tmp_path / "trace.nettrace").unlink()
    tracelift("report", tmp_path, "-o", tmp_path / "r.html")
    data = page_data(tmp_path / "r.html")
    assert not {"cpu", "alloc", "gc"} & set(data)
    assert any("#new-checked-out" in (source["text"] or "") for source in data["sources"])


def test_a_pipe_gives_its_snapshots_also_beside_other_inputs(tracelift, demo_page, tmp_path):
    def piped(*others):
        tracelift("report", "-", *others, "-o", tmp_path / "r.html", stdin=DEMO.read_bytes())
        return page_data(tmp_path / "r.html")

    assert piped()["heap"]["types"] == page_data(demo_page)["heap"]["types"]
    assert piped(LEDGER)["heap"]["types"] == page_data(demo_page)["heap"]["types"]


def test_from_the_finding_to_the_suspect_to_its_line(page):
    assert "The recording is complete" in page.locator("#trust").innerText()
    assert page.locator("#findings .topic").allTextContents()[:2] == ["Problem", "Note"]
    finding = page.locator("#findings li").first()
    assert re.search(r"sessions \(Sessions.fs:\d+\) grows by 4.2 MB", finding.innerText())
    finding.getByRole("link", name="Memory").click()

    assert "Seen allocated at Sessions.fs:10" in page.locator("#retention header").innerText()
    page.locator("#suspects").getByRole("button", name="Stage+CheckedOut").click()
    assert page.locator("#retention .holder b").allTextContents() == [
        "static Sessions.sessions",
        "Dictionary<Int32, CustomerSession>",
        "Dictionary+Entry<Int32, CustomerSession>[]",
        "CustomerSession",
        "Stage+CheckedOut",
    ]
    assert page.locator("#retention .arrow code").allTextContents()[-1] == "Stage"
    assert "Nothing is left out" in page.locator("#retention").innerText()
    assert "static sessions" in frames(page)
    suspect = page.locator("#suspects tr[aria-current]")
    assert "+3,000 objects" in suspect.innerText()
    suspect.getByRole("link").click()
    line = settle(page).locator(CURRENT_LINE).innerText()
    assert "#new-checked-out" in line
    assert "⚠ HIGH +23.4 KB leak (1000 objects)" in line


def test_badges_and_allocation_heat_are_separate_layers(page):
    go(page, "Source").getByRole("link", name="Catalog.fs").click()
    line = page.locator("tr", hasText="#new-order-line")

    def layers():
        settle(page)
        return line.locator(".alloc .bar").count(), line.locator(".badge").count()

    assert layers() == (1, 1)
    page.getByRole("button", name="Leaks").click()
    assert layers() == (1, 0)
    page.getByRole("button", name="Leaks").click()
    page.getByRole("button", name="Allocations").click()
    assert layers() == (0, 1)


def test_the_largest_holder_of_one_snapshot_is_the_collection(tracelift, tmp_path):
    unpack_demo(tmp_path)
    tracelift("report", tmp_path / "heap-004.nettrace.zst", "-o", tmp_path / "r.html")
    heap = page_data(tmp_path / "r.html")["heap"]
    holder = heap["types"][heap["accumulations"][0]["type"]]
    assert holder["short_name"] == "Dictionary<Int32, CustomerSession>"
    assert holder == max(heap["types"], key=lambda each: each["retained_bytes"])


def test_a_long_path_through_the_framework_is_folded_until_asked(page, demo_page):
    heap = page_data(demo_page)["heap"]
    alone = [each for each in heap["types"] if each["path_count"] == 1 and not each["file"]]
    deepest = max(alone, key=lambda each: len(chain_of(heap, each["paths"][0])))
    chain = chain_of(heap, deepest["paths"][0])
    page.evaluate(
        f"location.hash = {json.dumps(urlencode({'view': 'memory', 'type': deepest['name']}))}"
    )
    page.getByRole("button", name=f"{len(chain) - 3} steps through libraries").click()
    shown = page.evaluate(
        "[...document.querySelectorAll('#retention .holder')].map((box) => box.title)"
    )
    assert shown[1:] == chain


def test_the_source_has_a_badge_with_the_leaks_whole_size(page):
    go(page, "Source").getByRole("link", name="Sessions.fs").click()
    (whole,) = settle(page).locator(".leak-link", hasText="in all").allTextContents()
    # A round's 1,000 sessions, each with its array, union case, and three list cells and lines.
    assert figure(whole) == approx(1000 * (48 + 4120 + 24 + 3 * (32 + 32)), rel=0.02)
    assert "#leak" in page.locator("tr", hasText="in all").innerText()


def test_from_a_frame_to_its_source(tracelift, page):
    hot = tracelift.json("top", DEMO)["functions"][:3]
    for row, function in zip(rows(go(page, "Profile"), "functions"), hot, strict=False):
        for key in ("self", "total", "self_share", "total_share"):
            assert figure(row[key]) == about(function[key])

    frame(page, "Pricing.shipping").click()
    assert "#hot-shipping" in page.locator(CURRENT_LINE).innerText()
    page.locator("#inspector").getByRole("link").click()
    line = settle(page).locator(f"#source {CURRENT_LINE}")
    number, lines = int(line.getAttribute("data-line")), tracelift.json("lines", DEMO, "-n", 0)
    (share,) = (
        row["share"]
        for row in lines["lines"]
        if row["file"].endswith("Pricing.fs") and row["line"] == number
    )
    assert figure(line.locator(".heat.cpu").innerText()) == about(share)
    assert share == approx(0.1, abs=0.03)


def test_search_and_range_selection(tracelift, page):
    drag_timeline(go(page, "Profile"), 0.3, 0.6)
    state = dict(parse_qsl(page.evaluate("location.hash")))
    top = tracelift.json("top", DEMO, "--from", state["from"], "--to", state["to"])
    assert top["total"] < 0.5 * tracelift.json("top", DEMO)["total"]
    assert figure(page.locator("#selected").innerText()) == about(top["total"])

    page.getByLabel("Search functions").fill("FRAUD")
    (row,), fraud = rows(page, "functions"), top["functions"][0]
    assert fraud["name"] == "Storefront.Pricing.fraudSurcharge"
    assert figure(row["self"]) == about(fraud["self"])
    for share in (row["total_share"], page.locator("output").innerText()):
        assert figure(share) == about(fraud["total"] / top["total"])
    assert page.locator(".frame.hit > span").allTextContents() == ["Pricing.fraudSurcharge"]


def test_the_fixed_run_has_no_leak_finding(tracelift, browser, tmp_path):
    tracelift("report", DEMO.with_name("storefront-fs-fixed.tar.zst"), "-o", tmp_path / "r.html")
    page = browser.open(tmp_path / "r.html")
    assert set(page.locator(".topic").allTextContents()) == {"Note"}
    assert "No problems found" in page.locator("#findings").innerText()
    assert go(page, "Memory").locator(".badge.high, .badge.medium").count() == 0
    assert_quiet(page)


def rename(path, old, new, encoding):
    """Keeps the file's layout, so both names have one length."""
    content, old, new = path.read_bytes(), old.encode(encoding), new.encode(encoding)
    assert len(old) == len(new)
    assert old in content
    path.write_bytes(content.replace(old, new))


def test_names_and_source_stay_text(tracelift, browser, tmp_path):
    unpack_demo(tmp_path)
    for packed in tmp_path.glob("heap-*.nettrace.zst"):
        subprocess.run(["zstd", "-dq", "--rm", packed], check=True)
        rename(packed.with_suffix(""), "OrderLine", "</script>", "utf-16-le")
        rename(packed.with_suffix(""), "CustomerSession", "<img/src=\"'\x1b\u202e&>", "utf-16-le")
    for trace in ("trace.nettrace", "rundown.nettrace"):
        rename(tmp_path / trace, "fraudSurcharge", "</script>\"'\x1b<b", "utf-16-le")
    rename(tmp_path / "symbols/storefront-fs.pdb", "Pricing.fs", "</script>\x1b", "ascii")
    source = tmp_path / "edited/</script>\x1b"
    source.parent.mkdir(parents=True)
    source.write_text(f"// {HOSTILE}\n" * 40)
    pdb, compiled = tmp_path / "symbols/storefront-fs.pdb", next(tmp_path.rglob("Pricing.fs"))
    checksums = (hashlib.sha256(file.read_bytes()).digest() for file in (compiled, source))
    pdb.write_bytes(pdb.read_bytes().replace(*checksums))
    tracelift("report", tmp_path, "--source", tmp_path / "edited", "-o", tmp_path / "r.html")

    page = browser.open(tmp_path / "r.html")
    assert "</script>\"'\\x1b<b (" in page.locator("#findings").innerText()
    assert "Pricing.</script>\"'\\x1b<b" in frames(go(page, "Profile"))
    assert go(page, "Source").locator("#source .path").innerText().endswith("</script>\\x1b")
    assert page.locator(f"{CURRENT_LINE} code").innerText() == f"// {HOSTILE_SHOWN}"
    types = go(page, "Memory").locator("#suspects button").allTextContents()
    assert {"</script>", "<img/src=\"'\\x1b\\u202e&>"} <= set(types)
    assert page.locator("img").count() == 0
    assert_quiet(page)


def test_the_comparison_page(tracelift, browser, tmp_path):
    def run(name, slow, quick):
        script = (
            Script().ticks(slow, f"Main App.T.{HOSTILE}").ticks(quick, "Main Quick", start=1001)
        )
        script.ticks(300, "Main Same", start=2001).ticks(300, "Main Still", start=2301)
        return script.save(tmp_path / name)

    base = [run(f"base-{i}", 200 + i, 200 - i) for i in range(3)]
    new = [run(f"new-{i}", 400 + i, 100 - i) for i in range(3)]
    result = tracelift.json("diff", *base, "--vs", *new, "-o", tmp_path / "diff.html")
    page = browser.open(tmp_path / "diff.html")
    assert page.locator("h1").innerText().endswith("Regressed")
    row, worst = rows(page, "changes")[0], result["functions"][0]
    assert HOSTILE_SHOWN in row["name"]
    assert (figure(row["base"]), figure(row["new"])) == (about(worst["base"]), about(worst["new"]))
    assert figure(row["change"]) == about(worst["change"])
    assert worst["change"] == approx(1, abs=0.1)
    assert " to " in row["interval"]
    assert "regressed" in frame(page, f"▲ T.{HOSTILE_SHOWN}").getAttribute("class")
    assert "improved" in frame(page, "▼ T.Quick").getAttribute("class")
    assert_quiet(page)


def test_a_comparison_of_heaps_has_a_page_too(tracelift, tmp_path):
    fixed = DEMO.with_name("storefront-fs-fixed.tar.zst")
    result = tracelift.json("diff", fixed, DEMO, "--heap", "-o", tmp_path / "diff.html")
    comparison = page_data(tmp_path / "diff.html")["comparison"]
    assert comparison["verdict"] == result["verdict"]
    assert comparison["rows"][0]["name"] == "System.Byte[]"
    assert "flame" not in comparison
