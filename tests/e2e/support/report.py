"""Ways to read a report: its embedded data, and what a browser shows of it."""

import collections
import json
import random
import re

from support.profiles import Script

HOSTILE = "</script><!--<img/src=x/onerror=alert(1)>\"'&amp;]]>\x1b\u202e"
HOSTILE_SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")


def bushy_trace(path):
    """1,200 random stacks of 42 frames: more call paths than a page holds."""
    dice, script = random.Random(7), Script()
    for ms in range(1, 301):
        routes = (" ".join(dice.choices("ABCDEFGH", k=40)) for _ in range(4))
        script.tick(ms, *(f"Main {route} Leaf{ms % 3}" for route in routes))
    return script.save(path)


def page_data(path):
    """The first closing tag ends the element, as it does for a browser."""
    start = '<script id="data" type="application/json">'
    return json.loads(path.read_text().partition(start)[2].partition("</script")[0])


def stack_weights(data, metric="cpu", buckets=slice(None)):
    """Weights by stack, a tuple of names from the root."""
    profile, weights = data[metric], collections.Counter()
    stacks, tree = [()], profile["tree"]
    for parent, function in list(zip(tree["parents"], tree["functions"], strict=True))[1:]:
        stacks.append((*stacks[parent], data["functions"][function]["name"]))
    for cells in profile["buckets"][buckets]:
        for node, weight in zip(cells[::3], cells[2::3], strict=True):
            weights[stacks[node]] += weight
    return weights


def chain_of(heap, path):
    """The names of a path's types, from the root's object down."""
    names, step = [], path["last"]
    while step is not None:
        step, name, *_ = heap["steps"][step]
        names.insert(0, heap["names"][name]["name"])
    return names


def rows(page, card):
    """The cells of a card's table, by column."""
    return settle(page).evaluate(
        f"[...document.querySelectorAll('#{card} tbody tr')].map((row) => Object.fromEntries("
        "[...row.cells].map((cell) => [cell.dataset.column, cell.innerText])))"
    )


def settle(page):
    """Waits until the fragment has been acted on, and what depends on a width is drawn."""
    page.evaluate(
        "(async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); })()"
    )
    return page


def frames(page):
    """The flame graph's labels, row by row."""
    return settle(page).locator(".frame > span").allTextContents()


def frame(page, label):
    return page.locator(
        f".frame:has(> span:text-is({json.dumps(label, ensure_ascii=False)}))"
    ).first()


def drag_timeline(page, start, end):
    """The places are fractions of its width."""
    box = settle(page).locator(".timeline").boundingBox()
    y = box["y"] + 20
    page.mouse.move(box["x"] + start * box["width"], y)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], y)
    page.mouse.up()


def figure(text):
    """What "1.5 s", "≥ 3.0 ms", "60.0%" or "+2.0 KB" stands for: milliseconds, a share or bytes."""
    number, unit = re.search(r"(\d[\d,.]*) ?(%|[a-zA-Z]*)", text).groups()
    scale = {"s": 1000, "%": 0.01, "KB": 2**10, "MB": 2**20}.get(unit, 1)
    return float(number.replace(",", "")) * scale


def assert_quiet(page):
    assert (page.errors, page.requests) == ([], [])
