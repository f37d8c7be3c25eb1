"""The page and the SVG flame graph in Chromium, on traces whose answers are known."""

import pytest

from support.heaps import Heap, write_walks
from support.profiles import Script
from support.report import (
    HOSTILE,
    HOSTILE_SHOWN,
    assert_quiet,
    bushy_trace,
    drag_timeline,
    frame,
    frames,
    rows,
    settle,
)


@pytest.fixture(scope="module")
def phases(tmp_path_factory):
    """100 ms of parsing on one thread, then 100 ms of sorting and sending on two."""
    script = Script().ticks(99, "Main Parse", start=1)
    script.module(0, "/dotnet/System.Private.CoreLib.dll", 2)
    script.method(0, 0x9000, 0x100, "System.Array.Sort", module=2)
    for ms in range(100, 200):
        script.sample(ms, [0x9010, *script.addresses("Main Rank")])
        script.tick(ms, None, "Send")
    return script.save(tmp_path_factory.mktemp("phases") / "phases.nettrace")


@pytest.fixture
def open_report(tracelift, browser, tmp_path):
    opened = []

    def run(trace, fragment="#view=profile", **options):
        tracelift("report", trace, "-o", tmp_path / "report.html")
        opened.append(settle(browser.open(tmp_path / "report.html", fragment, **options)))
        return opened[-1]

    yield run
    assert_quiet(opened[-1])


def share_of(page, name):
    return next(row for row in rows(page, "functions") if row["name"].startswith(name))[
        "total_share"
    ]


def test_shares_are_parts_of_the_selected_time(open_report, phases):
    page = open_report(phases)
    assert share_of(page, "T.Main") == "66.6%"
    drag_timeline(page, 0.52, 0.72)
    assert page.evaluate("location.hash") == "#view=profile&from=0.1&to=0.15"
    assert page.locator("#selected").innerText() == "100.0 ms"
    assert share_of(page, "T.Main") == "50.0%"
    assert "T.Parse" not in frames(page)
    page.getByText("Clear").click()
    assert "T.Parse" in frames(page)


def test_the_shapes_of_the_flame_graph(open_report, phases):
    page = open_report(phases)
    assert frames(page) == ["All", "T.Main", "T.Send", "T.Rank", "T.Parse", "Array.Sort"]
    assert frame(page, "T.Send").innerText().endswith("100.0 ms · 33.4%")
    page.getByText("Inverted").click()
    assert set(frames(page)[1:4]) == {"Array.Sort", "T.Send", "T.Parse"}
    page.getByText("Your code only").click()
    assert set(frames(page)[1:4]) == {"T.Rank", "T.Send", "T.Parse"}
    page.getByText("By thread").click()
    assert [label[:8] for label in frames(page)[1:3]] == ["Thread 1", "Thread 2"]
    page.getByLabel("Thread", exact=True).selectOption("1")
    assert frames(page)[2:] == ["T.Send"]


def test_the_fragment_keeps_the_view(open_report, phases):
    page = open_report(phases)
    frame(page, "T.Rank").dblclick()
    page.getByRole("button", name="Total", exact=True).click()
    zoomed, table = frames(page), rows(page, "functions")
    assert zoomed == ["All", "T.Main", "T.Rank", "Array.Sort"]
    assert table[0]["total"] == "199.0 ms"
    page.reload()
    assert (frames(page), rows(page, "functions")) == (zoomed, table)
    page.goBack()
    assert "T.Parse" in frames(page)


def test_a_nonsensical_fragment_shows_everything(open_report, phases):
    nonsense = "from=x&to=-1&thread=9&function=99&zoom=a_b&metric=constructor&sort=-&theme=%22"
    page = open_report(phases, f"#view=profile&{nonsense}")
    assert page.locator("#selected").innerText() == "299.0 ms"
    page.evaluate("location.hash = 'view=nothing'")
    assert settle(page).locator("#findings").isVisible()


def test_the_keyboard_does_it_all(open_report, phases):
    page = open_report(phases)
    page.locator(".frames").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter", "Space"):
        page.keyboard.press(key)
    assert page.locator("#inspector h2").innerText() == "T.Parse"
    assert frames(page) == ["All", "T.Main", "T.Parse"]
    page.keyboard.press("Escape")
    page.getByLabel("End of range").press("PageDown")
    assert frames(page) == ["All", "T.Main", "T.Parse"]
    assert page.locator("#selected").innerText() == "99.0 ms"
    page.keyboard.press("End")
    page.keyboard.type("/send")
    assert page.locator("output").innerText() == "33.4% matches"


def test_the_theme_follows_the_system_until_it_is_switched(open_report, phases):
    page = open_report(phases, colorScheme="dark")
    scheme = "getComputedStyle(document.documentElement).colorScheme"
    assert page.evaluate(scheme) == "dark"
    page.getByLabel("Switch between light and dark").click()
    page.getByRole("link", name="Memory").click()
    assert settle(page).evaluate(scheme) == "light"


def test_sections_without_data_say_how_to_get_it(open_report, phases):
    page = open_report(phases, "#view=profile&metric=alloc")
    assert "record --alloc" in page.locator("main").innerText()
    for view, advice in (("Source", "--symbols"), ("Memory", "--heap-every")):
        page.getByRole("link", name=view).click()
        assert advice in settle(page).locator("main").innerText()


def test_the_summary_owns_up_to_lost_events(open_report, tmp_path):
    script = Script().ticks(5, "Main")
    script.lose(7)
    page = open_report(script.ticks(5, "Main", start=6).save(tmp_path / "t.nettrace"), "")
    trust = page.locator("#trust").innerText()
    assert "Part of the recording is missing" in trust
    assert "lost 7 " in trust


def test_pruning_is_stated_and_makes_filtered_totals_lower_bounds(open_report, tmp_path):
    page = open_report(bushy_trace(tmp_path / "t.nettrace"), "#view=profile&from=0.1&to=0.13")
    assert "shortened to [pruned]" in page.locator("#flame .notice").innerText()
    table = {row["name"].split()[0]: row for row in rows(page, "functions")}
    assert (table["T.Leaf0"]["self"], table["T.Leaf0"]["total"]) == ("40.0 ms", "40.0 ms")
    assert table["T.A"]["total"].startswith("≥ ")


def test_an_incomplete_snapshot_is_marked_and_explains_nothing(open_report, captures):
    page = open_report(captures / "cs-mix/overflow", "#view=memory")
    assert "too low" in page.locator("#snapshot-notice").innerText()
    assert page.locator("#retained").count() == 0


def test_the_retention_graph_says_when_it_is_truncated(open_report, tmp_path):
    def heap_with(items):
        heap = Heap()
        held = heap.many(items, "Shop.Item")
        for step in range(10):
            held = [heap.add(f"Shop.Step{step}", children=held)]
        heap.add("Shop.Queue", children=held, static="queue")
        for other in range(4):
            heap.add(f"Shop.Box{other}", children=heap.many(500, "Shop.Item"), static=f"box{other}")
        return heap

    walks = write_walks(tmp_path / "t.nettrace", heap_with(100), heap_with(300))
    page = open_report(walks, "#view=memory")
    assert page.locator(".origin.grew b").innerText() == "static queue"
    notice = page.locator("#retention .notice").innerText()
    assert "Truncated. 3 of 5 paths are shown, which hold 1,300 of 2,300 instances." in notice
    assert len(page.locator(".lane.grew .link").allTextContents()) == 11  # The user's own steps.


def test_any_type_of_one_snapshot_leads_to_its_paths(open_report, tmp_path):
    heap = Heap()
    heap.add("Shop.Cart", children=heap.many(50, "Shop.Item"), static="cart")
    heap.add("Shop.Log", children=heap.many(900, "Shop.Entry"), static="log")
    page = open_report(write_walks(tmp_path / "t.nettrace", heap), "")
    assert "No problems found" in page.locator("#findings").innerText()
    page.getByRole("link", name="Memory").first().click()
    assert rows(page, "accumulations")[0]["type"].startswith("Log")

    page.locator("#heap-types").getByRole("button", name="Item").click()
    boxes = page.locator("#retention .holder")
    assert "A static field" in boxes.first().innerText()
    assert boxes.locator("b").allTextContents() == ["static cart", "Cart", "Item"]


def test_the_svg_zooms_and_keeps_names_as_text(tracelift, browser, tmp_path):
    script = Script().ticks(99, "Main Big").ticks(1, f"Main App.T.{HOSTILE}", start=100)
    tracelift("convert", script.save(tmp_path / "t.nettrace"), "-o", tmp_path / "flame.svg")
    page = browser.open(tmp_path / "flame.svg")
    page.locator("g").last().click()
    shown = page.locator("g:not(.outside) text").allTextContents()
    assert shown == ["All", "T.Main", f"T.{HOSTILE_SHOWN}"]
    assert_quiet(page)
