"""Moving about in the page: ranges, search, history, small windows, and an editor as its host."""

import collections
import json
import random
import re

import pytest
from pytest import approx

from support.paths import CORPUS
from support.profiles import Script, column
from support.report import (
    assert_quiet,
    drag_timeline,
    figure,
    frame,
    frames,
    page_data,
    rows,
    settle,
)

DEMO = CORPUS / "recordings/storefront-fs.tar.zst"
# What an editor gives a page, and the theme that it sets.
EDITOR = """
window.sent = [];
let kept;
window.acquireVsCodeApi = () => ({
  postMessage: (message) => sent.push(message),
  getState: () => kept,
  setState: (state) => kept = state,
});
addEventListener('click', (event) => event.target.closest('a') && event.preventDefault());
"""


@pytest.fixture
def show(tracelift, browser, tmp_path):
    opened = []

    def run(trace, fragment="#view=profile", *flags, **options):
        tracelift("report", trace, *flags, "-o", tmp_path / "report.html")
        opened.append(settle(browser.open(tmp_path / "report.html", fragment, **options)))
        return opened[-1]

    yield run
    assert_quiet(opened[-1])


def tooltip(page):
    cells = page.locator(".tooltip dl > *").allTextContents()
    return dict(zip(cells[::2], cells[1::2], strict=True))


def by_name(page):
    return {row["name"].split()[0]: row for row in rows(page, "functions")}


def with_framework(script, *names):
    """Returns each name's address."""
    script.module(0, "/dotnet/System.Private.CoreLib.dll", 2)
    for index, name in enumerate(names):
        script.method(0, 0x900000 + 0x100 * index, 0x100, f"System.Lib.{name}", module=2)
    return {name: 0x900010 + 0x100 * index for index, name in enumerate(names)}


@pytest.fixture(scope="module")
def tangled(tmp_path_factory):
    """Own functions that are called through, and that call, more paths than a page holds."""
    dice, script = random.Random(3), Script()
    library = with_framework(script, *"ABCDEFGH")

    def route(length):
        return [library[name] for name in dice.choices("ABCDEFGH", k=length)]

    for ms in range(1, 401):
        for thread, own in enumerate(["Outer Hot", "Outer Hot", "Hot", "Warm"], 1):
            stack = route(5) + script.addresses(own) + route(40) + script.addresses("Main")
            script.sample(ms + thread / 1000, stack, thread=thread)
    return script.save(tmp_path_factory.mktemp("tangled") / "t.nettrace")


def test_an_inverted_frame_has_the_tables_figures(show, tmp_path):
    script = Script().ticks(60, "Main Sort").ticks(20, "Main Sort Swap", start=61)
    script.ticks(20, "Main Load Sort", start=81)
    page = show(script.save(tmp_path / "t.nettrace"), "#view=profile&inverted=1")
    frame(page, "T.Sort").hover()
    assert (tooltip(page)["Self"], tooltip(page)["Total"]) == (
        "80.0 ms · 80.0%",
        "100.0 ms · 100.0%",
    )
    frame(page, "T.Main").hover()
    assert tooltip(page) == {
        "Self of": "T.Sort",
        "Called this way": "60.0 ms · 60.0%",
        "Module": "App",
    }


def test_own_code_stays_exact_in_a_pruned_profile(tracelift, show, tangled):
    page = show(tangled, "#view=profile&metric=wall&own=1")
    assert "shortened to [pruned]" in page.locator("#flame .notice").innerText()
    assert {name: (row["self"], row["total"]) for name, row in by_name(page).items()} == {
        "T.Hot": ("1.20 s", "1.20 s"),
        "T.Warm": ("400.0 ms", "400.0 ms"),
        "T.Outer": ("0 ms", "800.0 ms"),
        "T.Main": ("0 ms", "1.60 s"),
    }
    hidden = tracelift.json("top", tangled, "--metric", "wall", "--own-code")
    assert column(hidden, "self") == approx({"Hot": 1200, "Warm": 400})


def test_only_functions_that_lost_frames_have_lower_bounds(show, tangled):
    table = by_name(show(tangled, "#view=profile&own=1&from=0.1&to=0.2"))
    assert (table["T.Hot"]["self"], table["T.Hot"]["total"]) == ("300.0 ms", "300.0 ms")
    assert table["T.Main"]["total"] == "400.0 ms"
    assert table.get("T.Outer", {"total": "≥"})["total"].startswith("≥")


def test_a_metric_that_the_filters_empty_is_not_called_unrecorded(show):
    page = show(DEMO, "", "--from", "3s", "--to", "6s", "--focus", "shipping")
    gaps = page.locator("#gaps").innerText()
    assert "Allocations\nRecorded, but the filters leave none." in gaps
    assert "record --alloc" not in gaps
    for view in ("view=memory", "view=profile&metric=alloc"):
        page.evaluate(f"location.hash = '{view}'")
        assert "The filters leave no allocations" in settle(page).locator("main").innerText()
    page.getByRole("button", name="Lock waits").click()
    assert "No lock waits" in settle(page).locator("main").innerText()


def test_allocation_sites_without_a_line_are_listed(tracelift, show, captures):
    trace = captures / "cs-mix/alloc-sampled.nettrace"
    top = tracelift.json("top", trace, "--metric", "alloc")
    with_lines = show(trace, "#view=memory", "--symbols", captures / "cs-mix/symbols")
    assert ".cs:" in rows(with_lines, "allocations")[0]["place"]
    sites = rows(show(trace, "#view=memory", "--hide", "^(?!System)"), "allocations")
    assert {site["place"] for site in sites} == {"none of yours"}
    assert sum(figure(site["bytes"]) for site in sites) == approx(top["total"], rel=0.02)


def test_frames_are_told_apart_by_whose_code_they_are(tracelift, show, tmp_path):
    script = Script()
    framework = with_framework(script, "Sort")["Sort"]
    script.module(0, "/root/.nuget/packages/dapper/2.1.0/lib/Dapper.dll", 3)
    script.method(0, 0x8000, 0x100, "Dapper.SqlMapper.Query", module=3)
    for ms, leaf in enumerate([[]] * 50 + [[0x8010]] * 30 + [[framework]] * 20, 1):
        script.sample(ms, leaf + script.addresses("Main"))
    page = show(script.save(tmp_path / "t.nettrace"))
    kinds = {"T.Main": "own", "SqlMapper.Query": "package", "Lib.Sort": "framework"}
    assert {name: frame(page, name).getAttribute("class").split()[1] for name in kinds} == kinds
    assert page.locator("#categories .legend > span").allTextContents() == [
        "Your code 50.0%",
        "Packages 30.0%",
        "Framework 20.0%",
    ]


def test_inlined_frames_are_marked_and_have_readable_names(tracelift, show, captures):
    trace = captures / "inline/inline-net10.tar.zst"
    page = show(trace)
    marked = set(page.locator(".frame.inlined > span").allTextContents())
    assert {"Work.Middle", "Work.Leaf"} <= marked
    assert "Work.Loops" in set(frames(page)) - marked
    page.getByLabel("Search functions").fill("Main (lambda")
    assert rows(page, "functions")[0]["name"].startswith("Program.Main (lambda at line 77)")
    page.getByText("Inverted").click()
    frame(page, "Work.Leaf").hover()
    assert "Inlined" in page.locator(".tooltip").innerText()
    picture = tracelift("convert", trace, "--format", "svg", "-o", "-").stdout
    assert re.search(r"<title>Work.Leaf \([^)]*, inlined\)", picture)


def test_a_range_becomes_the_buckets_that_cover_it(show, tmp_path):
    trace = Script().ticks(199, "Main").save(tmp_path / "t.nettrace")
    for start, end, covered in [
        (0.101, 0.102, "0.1 s to 0.11 s"),
        (0.108, 0.112, "0.1 s to 0.12 s"),
        (0.07, 0.14, "0.07 s to 0.14 s"),
    ]:
        page = show(trace, f"#view=profile&from={start}&to={end}")
        assert f"from {covered}" in page.locator("#timeline header").innerText()


@pytest.mark.parametrize("metric", ["exceptions", "contention"])
def test_a_findings_line_is_shown_with_its_own_metric(show, captures, metric):
    page = show(captures / "cs-mix/cpu.nettrace", "", viewport={"width": 1200, "height": 420})
    page.locator(f"#findings .{metric} .place").click()
    assert figure(page.locator(f"tr[aria-current] .heat.{metric}").innerText()) > 0
    assert page.locator(".heat.cpu").count() == 0
    page.evaluate("document.querySelector('.listing').scrollTop = 1e6")
    heading, listing = (page.locator(each).boundingBox() for each in (f"th.{metric}", ".listing"))
    assert heading["y"] == approx(listing["y"], abs=2)


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    """Forty towers, sixty frames deep, that end in Needle. One sample is in Speck."""
    script = Script()
    for tower in range(40):
        stack = (
            f"Main Tower{tower} {' '.join(f'Floor{n}' for n in range(60))} Shop.Deep.Type.Needle"
        )
        script.ticks(50, stack, start=1 + 50 * tower)
    script.tick(2001, "Main Rare Speck")
    return script.save(tmp_path_factory.mktemp("deep") / "t.nettrace")


def test_search_finds_names_as_shown_and_scrolls_to_them(show, deep):
    page = show(deep)
    assert 40 * 8 < page.locator(".frame").count() < 40 * 25  # Of 40 * 62, those in or near view.
    search = page.getByLabel("Search functions")
    search.fill(by_name(page)["Type.Needle"]["name"])
    assert settle(page).locator("output").innerText() == "100.0% matches"
    hit, view = (page.locator(each).first().boundingBox() for each in (".frame.hit", ".scroller"))
    assert view["y"] <= hit["y"] <= view["y"] + view["height"] - hit["height"]

    search.fill("speck")
    assert settle(page).locator(".frame.hit").count() == 0
    search.press("Enter")
    assert frames(page) == ["All", "T.Main", "T.Rare", "T.Speck"]


def test_search_finds_a_generic_name_without_its_namespaces(show, tmp_path):
    name = "Shop.Cache`1[System.Int32].Get"
    page = show(Script().ticks(9, f"Main {name}").save(tmp_path / "t.nettrace"))
    page.getByLabel("Search functions").fill(frames(page)[-1])
    assert len(rows(page, "functions")) == 1


def test_a_frame_too_narrow_for_a_label_answers_the_mouse(show, tmp_path):
    script = Script().ticks(99, "Main Big").ticks(1, "Main Small", start=100)
    page = show(script.save(tmp_path / "t.nettrace"))
    box = page.locator(".narrow-frames path").boundingBox()
    page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert frames(page) == ["All", "T.Main", "T.Small"]


def test_the_keyboard_reaches_frames_that_are_not_drawn_yet(show, deep):
    page = show(deep)
    page.locator(".frames").focus()
    for _ in range(63):
        page.keyboard.press("ArrowDown")
    assert page.locator(".tooltip strong").innerText() == "Shop.Deep.Type.Needle"


def test_shares_of_many_threads_add_up_and_the_timeline_has_a_scale(show, tmp_path):
    threads = ["Main Read"] * 5 + ["Main Write"] * 2 + ["Main Flush"]
    page = show(Script().ticks(100, *threads).save(tmp_path / "t.nettrace"))
    assert [row["self_share"] for row in rows(page, "functions")[:3]] == ["62.5%", "25.0%", "12.5%"]
    assert page.locator(".timeline .scale").textContent() == "8 busy threads"  # On two cores.
    page.getByRole("button", name="Wall time").click()
    assert settle(page).locator(".timeline .scale").textContent() == "8 threads"
    page = show(Script().ticks(100, "Main", "Side").save(tmp_path / "t.nettrace"))
    assert page.locator(".timeline .scale").textContent() == "2 cores"


def test_the_page_adds_up_random_stacks_as_a_plain_count_does(show, tmp_path):
    dice, script = random.Random(11), Script()
    self, total = collections.Counter(), collections.Counter()
    for ms in range(1, 200):
        stacks = [dice.choices("ABCDE", k=dice.randint(1, 7)) for _ in range(3)]
        script.tick(ms, *map(" ".join, stacks))
        for stack in stacks if 50 <= ms < 150 else []:
            self[stack[-1]] += 1
            total.update(set(stack))
    page = show(script.save(tmp_path / "t.nettrace"), "#view=profile&from=0.05&to=0.15&threads=1")
    table = by_name(page)
    assert {name: figure(table[f"T.{name}"]["self"]) for name in "ABCDE"} == self
    assert {name: figure(table[f"T.{name}"]["total"]) for name in "ABCDE"} == total


def test_back_undoes_a_range_and_a_reload_keeps_the_theme(show):
    page = show(DEMO, "")
    page.getByLabel("Switch between light and dark").click()
    page.getByRole("navigation", name="Views").getByText("Profile").click()
    whole = settle(page).locator("#selected").innerText()
    drag_timeline(page, 0.2, 0.4)
    dragged = page.locator("#selected").innerText()
    for _ in range(3):
        page.getByLabel("End of range").press("PageUp")
    for expected in (dragged, whole):
        page.goBack()
        assert settle(page).locator("#selected").innerText() == expected
    assert dragged != whole
    page.reload()
    assert settle(page).evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_a_narrow_window_shows_whole_lines_of_code(show):
    page = show(DEMO, "#view=source", viewport={"width": 420, "height": 800})
    assert page.locator("tr[aria-current] .code").boundingBox()["width"] > 220
    for element in ("html", ".listing"):
        box = f"document.querySelector('{element}')"
        assert page.evaluate(f"{box}.scrollWidth - {box}.clientWidth") <= 0


def test_the_keyboard_chooses_a_comparisons_rows(tracelift, browser, tmp_path):
    def run(name, slow):
        script = Script().ticks(slow, "Main Slow").ticks(300, "Main Same", start=1001)
        return script.save(tmp_path / name)

    tracelift("diff", run("base", 200), run("new", 400), "-o", tmp_path / "diff.html")
    page = browser.open(tmp_path / "diff.html")
    page.locator("#changes tbody button").first().focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    second = rows(page, "changes")[1]["name"].split()[0]
    assert page.locator("#changes tr[aria-current]").innerText().startswith(second)
    assert page.locator(".frame.chosen > span").innerText().endswith(second)


def test_a_comparison_names_its_culprit_in_figures_that_add_up(tracelift, browser, tmp_path):
    def run(name, renders, slowdown):
        """Render spreads its time over twenty small functions. Six others stay as they are."""
        script, start = Script(), 1
        steps = [(f"Main Render Part{n}", renders) for n in range(20)]
        for stack, ms in steps + [(f"Main Other{n}", 200) for n in range(6)]:
            script.ticks(round(ms * slowdown), stack, start=start)
            start += round(ms * slowdown)
        return script.save(tmp_path / name)

    base = [run(f"base-{n}", 20, 1 + n / 200) for n in range(4)]
    new = [run(f"new-{n}", 40, 1.2 + n / 200) for n in range(4)]
    tracelift("diff", *base, "--vs", *new, "-o", tmp_path / "diff.html")
    page = browser.open(tmp_path / "diff.html")
    assert "with all that it calls\nApp.T.Render" in page.locator("#culprit").innerText()
    assert frame(page, "T.Render").getAttribute("class").endswith("chosen")
    assert figure(rows(page, "calls")[0]["change"]) == approx(1, abs=0.05)
    for row in rows(page, "calls") + rows(page, "changes"):
        before, after = figure(row["base"]), figure(row["new"])
        assert abs(after / before - 1) == approx(figure(row["change"]), abs=0.01)
        assert abs(after - before) == approx(figure(row["cost"]), rel=0.02, abs=0.2)
    assert_quiet(page)


def in_editor(page):
    page.addInitScript(EDITOR)
    page.reload()
    return settle(page)


def test_an_editor_hears_of_lines_and_gives_the_colours(show):
    page = in_editor(show(DEMO, ""))
    page.locator("#findings .cpu .place").first().click()
    page.getByRole("navigation", name="Views").getByText("Profile").click()
    frame(page, "Pricing.shipping").click()
    ready, *places = page.evaluate("sent")
    assert ready == {"type": "ready"}
    source = {each["path"]: each["text"] for each in page.evaluate("JSON.parse(data.text).sources")}
    lines = [source[place["file"]].splitlines()[place["line"] - 1] for place in places]
    assert [line.split("#")[-1] for line in lines] == ["hot-fraud", "hot-shipping"]

    page.evaluate(
        "document.documentElement.style.setProperty('--vscode-editor-background', '#024')"
    )
    page.evaluate("document.body.dataset.vscodeThemeKind = 'vscode-dark'")
    style = "getComputedStyle(document.querySelector('.card'))"
    assert settle(page).evaluate(f"[{style}.backgroundColor, {style}.colorScheme]") == [
        "rgb(0, 34, 68)",
        "dark",
    ]


def test_new_data_from_an_editor_keeps_the_view(tracelift, show, tmp_path):
    early = Script().ticks(50, "Main Parse").ticks(30, "Main Sort Swap", start=51)
    later = Script().ticks(200, "Boot Load").ticks(70, "Main Sort Swap", start=201)
    tracelift("report", later.save(tmp_path / "later.nettrace"), "-o", tmp_path / "later.html")
    page = in_editor(show(early.save(tmp_path / "early.nettrace"), ""))
    page.evaluate("postMessage({type: 'show', settings: {view: 'profile'}}, '*')")
    frame(page, "T.Sort").dblclick()
    message = {"type": "data", "json": json.dumps(page_data(tmp_path / "later.html"))}
    page.evaluate(f"postMessage({json.dumps(message)}, '*')")
    page.getByText("270.0 ms", exact=True).first().waitFor()
    assert frames(page) == ["All", "T.Main", "T.Sort", "T.Swap"]
    assert page.locator("#inspector h2").innerText() == "T.Sort"
