"""`heap`, `refs`, and `convert` for heaps."""

import json
import random
import re

import pytest

from support.heaps import (
    FINALIZER,
    HANDLE,
    STACK,
    WEAK,
    Heap,
    add_walk,
    by_name,
    write_gcdump,
    write_walks,
)
from support.trace_writer import TraceWriter


@pytest.fixture
def shop(tmp_path):
    """Two statics that share a customer, a local that holds a page, and some garbage."""
    heap = Heap()
    customer = heap.add("Shop.People.Customer", 100)
    items = [heap.add("Shop.Item", 30, [heap.add("System.Byte[]", 1000)]) for _ in range(10)]
    heap.add("Shop.Cart", 40, [heap.add("Shop.Item[]", 104, items), customer], static="cart@6")
    heap.add("Shop.Visit", 50, [customer], static="<Latest>k__BackingField")
    heap.add("Page", 60, root=STACK)
    heap.add("System.Byte[]", 7)
    return write_walks(tmp_path / "shop.nettrace", heap)


def figures(rows):
    return {row["name"]: (row["count"], row["bytes"], row["retained_bytes"]) for row in rows}


def paths(result):
    return [(path["root"], path["chain"], path["objects"]) for path in result["paths"]]


def test_totals_by_type_namespace_and_root(tracelift, shop):
    result = tracelift.json("heap", shop)
    assert (result["objects"], result["bytes"]) == (26, 10661)
    assert figures(result["types"]) == {
        "System.Byte[]": (11, 10007, 10007),
        "Shop.Item": (10, 300, 10300),
        "Shop.Item[]": (1, 104, 10404),
        "Shop.People.Customer": (1, 100, 100),
        "Page": (1, 60, 60),
        "Shop.Visit": (1, 50, 50),
        "Shop.Cart": (1, 40, 10444),
    }
    assert figures(tracelift.json("heap", shop, "--by", "namespace")["namespaces"]) == {
        "System": (11, 10007, 10007),
        "Shop": (13, 494, 10494),
        "Shop.People": (1, 100, 100),
        "[no namespace]": (1, 60, 60),
    }
    assert figures(tracelift.json("heap", shop, "--by", "root")["roots"]) == {
        "static cart": (22, 10444, 10444),
        "static Latest": (2, 150, 50),
        "stack": (1, 60, 60),
        "[no root]": (1, 7, 7),
    }


def test_order_filters_and_row_limit(tracelift, shop):
    def names(*options):
        return [row["name"] for row in tracelift.json("heap", shop, *options)["types"]]

    assert names("--sort", "retained", "-n", 2) == ["Shop.Cart", "Shop.Item[]"]
    assert names("--sort", "count", "-n", 2) == ["System.Byte[]", "Shop.Item"]
    assert names("--focus", r"^Shop\.", "--ignore", "Item|People") == ["Shop.Visit", "Shop.Cart"]
    assert "leave no type" in tracelift("heap", shop, "--focus", "Nothing").stderr
    assert "5 more" in tracelift("heap", shop, "-n", 2).stdout
    tracelift("heap", shop, "--focus", "(", status=2)
    tracelift("heap", shop, "--dominators", "--by", "root", status=2)


def test_the_holder_tree_merges_siblings(tracelift, shop):
    def rows(*options):
        result = tracelift.json("heap", shop, "--dominators", *options)["dominators"]
        return [(row["depth"], row["name"], row["count"], row["retained_bytes"]) for row in result]

    largest = [
        (0, "static cart", None, 10444),
        (1, "Shop.Cart", 1, 10444),
        (2, "Shop.Item[]", 1, 10404),
        (3, "Shop.Item", 10, 10300),
        (4, "System.Byte[]", 10, 10000),
    ]
    assert rows() == largest
    assert rows("--depth", 2) == rows("-n", 2) == rows("--ignore", "Item") == largest[:2]
    assert rows("--focus", "Customer") == [
        (0, "[several roots]", None, 100),
        (1, "Shop.People.Customer", 1, 100),
    ]
    assert sum(row[3] for row in rows("-n", 0) if not row[0]) == 10661
    assert "› Item[]" in tracelift("heap", shop, "--dominators").stdout


def reached(heap, without=None):
    seen, queue = set(), [number for number, _, _ in heap.roots]
    while queue:
        if (number := queue.pop()) not in seen and number != without:
            seen.add(number)
            queue += heap.objects[number][2] + [v for k, v in heap.dependents if k == number]
    return seen


@pytest.mark.parametrize("seed", range(12))
def test_retained_sizes_equal_remove_and_reach(tracelift, tmp_path, seed):
    chance, heap, count = random.Random(seed), Heap(), 150
    for number in range(count):
        near = [min(number + chance.randint(1, 3), count - 1) for _ in range(chance.randint(0, 3))]
        far = [chance.randrange(count)] * (chance.random() < 0.2)
        heap.add(f"T{chance.randrange(seed * 5 + 2)}", chance.randint(1, 999), near + far)
    heap.roots = [(chance.randrange(count), STACK, 0) for _ in range(3)]
    heap.dependents = [(chance.randrange(count), chance.randrange(count)) for _ in range(seed)]
    alive, retained = reached(heap), {}
    for number, (name, _, _) in enumerate(heap.objects):
        retained.setdefault(name, set()).update({number}, alive - reached(heap, number))
    expected = {name: sum(heap.objects[n][1] for n in held) for name, held in retained.items()}
    walk = write_walks(tmp_path / "walk", heap)
    tracelift("convert", walk, "-o", tmp_path / "twin.gcdump")
    for file in (walk, tmp_path / "twin.gcdump"):
        types = tracelift.json("heap", file, "-n", 0)["types"]
        assert {row["name"]: row["retained_bytes"] for row in types} == expected


def test_retained_sizes_equal_perfettos_on_a_real_capture(tracelift, captures, oracle, tmp_path):
    capture, trace = captures / "fs-ledger/heap-2.nettrace", tmp_path / "heap.pftrace"
    tracelift("convert", capture, "-o", trace)
    rows = oracle.perfetto(
        trace,
        sql="""include perfetto module android.memory.heap_graph.dominator_tree;
        select o.id, d.idom_id as above, c.name,
        coalesce(d.dominated_size_bytes, o.self_size) as retained
        from heap_graph_object o left join heap_graph_dominator_tree d using (id)
        join heap_graph_class c on c.id = o.type_id""",
    )
    objects, expected = {row["id"]: row for row in rows}, {}
    for row in rows:
        above = objects.get(row["above"])
        while above and above["name"] != row["name"]:
            above = objects.get(above["above"])
        expected[row["name"]] = expected.get(row["name"], 0) + (0 if above else row["retained"])
    result = tracelift.json("heap", capture, "-n", 0)
    assert len(rows) == result["objects"]
    for row in result["types"]:  # Some nested types share their simple name.
        expected[row["name"]] -= row["retained_bytes"]
    assert set(expected.values()) == {0}


def test_static_roots_come_first_and_weak_handles_hold_nothing(tracelift, tmp_path):
    heap = Heap()
    near, far, weak, value = (heap.add(name) for name in ("Near", "Far", "Weak", "Value"))
    heap.add("A", 24, [heap.add("B", 24, [far])], static="a")
    heap.add("Local", 24, [far, heap.add("Longer", 24, [near])], root=STACK)
    heap.add("Pinned", 24, [near], root=HANDLE, flags=1)
    heap.roots += [(weak, HANDLE, WEAK), (near, FINALIZER, 0)]
    heap.dependents += [(far, value), (weak, heap.add("Orphan"))]
    walk, dump = write_walks(tmp_path / "walk", heap), write_gcdump(tmp_path / "dump", heap)
    assert paths(tracelift.json("refs", walk, "Far")) == [("static a", ["A", "B", "Far"], 1)]
    assert paths(tracelift.json("refs", walk, "Near")) == [
        ("pinning handle", ["Pinned", "Near"], 1)
    ]
    assert paths(tracelift.json("refs", walk, "Value")) == [
        ("static a", ["A", "B", "Far", "Value"], 1)
    ]
    assert {root for root, _, _ in paths(tracelift.json("refs", walk, "Weak|Orphan"))} == {
        "[no root]"
    }
    assert paths(tracelift.json("refs", dump, "Value")) == [("dependent handle", ["Value"], 1)]


@pytest.mark.parametrize("write", [write_walks, write_gcdump])
def test_statics_are_labelled_as_in_the_source(tracelift, tmp_path, write):
    heap = Heap()
    for name in (
        "sessions@6",
        "cache@12-1",
        "<IShop.Latest>k__BackingField",
        "@_instance",
        "s_all",
    ):
        heap.add("T", static=name)
    roots = tracelift.json("heap", write(tmp_path / "heap", heap), "--by", "root")["roots"]
    labels = ("sessions", "cache", "IShop.Latest", "@_instance", "s_all")
    assert set(by_name(roots)) == {f"static {label}" for label in labels}


def test_the_object_graph_has_a_budget_and_the_paths_cover_all(tracelift, tmp_path):
    heap = Heap()
    held = [heap.add("Box", 24, [heap.add("Item", size)]) for size in range(100, 400)]
    for level in range(8):
        held = [heap.add(f"Level{level}", 24, held)]
    heap.add("Top", 24, held, static="top")
    file = write_walks(tmp_path / "walk", heap)

    result = tracelift.json("refs", file, "Item")
    instances = [node["bytes"] for node in result["nodes"] if node["kind"] == "instance"]
    assert instances == list(range(399, 349, -1)) and result["truncated"]
    assert result["instances"] == sum(path["objects"] for path in result["paths"]) == 300
    assert len(result["paths"][0]["chain"]) == 11
    assert [node["name"] for node in result["nodes"][:2]] == ["static top", "Level4"]
    assert result["edges"][0] == {"from": 0, "to": 1, "skipped": 4}

    def truncated(*options):
        return tracelift.json("refs", file, *options)["truncated"]

    assert not truncated("Item", "--nodes", 1200, "--depth", 10)
    assert truncated("Item", "--nodes", 1199, "--depth", 10)
    assert truncated("Item", "--nodes", 1200, "--depth", 9)
    assert not truncated("Level3", "--nodes", 7) and truncated("Level3", "--nodes", 6)
    assert len(tracelift.json("refs", file, "Item", "--nodes", 8)["nodes"]) == 8
    assert "(4 more) … Level4" in tracelift("refs", file, "Item", "--graph").stdout


def test_the_object_graph_shows_every_holder_of_an_instance(tracelift, shop):
    result = tracelift.json("refs", shop, "Customer")
    names = [node["name"] for node in result["nodes"]]
    assert {(names[edge["from"]], names[edge["to"]]) for edge in result["edges"]} == {
        ("static Latest", "Shop.Visit"),
        ("Shop.Visit", "Shop.People.Customer"),
        ("static cart", "Shop.Cart"),
        ("Shop.Cart", "Shop.People.Customer"),
    }
    dot = tracelift("refs", shop, "Customer", "--format", "dot").stdout
    assert dot.startswith("digraph") and dot.count(" -> ") == 4
    assert (
        "`static Latest → Visit → Customer`"
        in tracelift("refs", shop, "Customer", "--format", "markdown").stdout
    )


def test_names_stay_text_in_dot(tracelift, tmp_path):
    heap = Heap()
    heap.add('A"]; evil [\\N&lt;\x1b', root=STACK)
    dot = tracelift("refs", write_walks(tmp_path / "walk", heap), "evil", "--format", "dot").stdout
    assert 'tooltip="A\\"]; evil [\\\\N&amp;lt;\ufffd"' in dot


@pytest.mark.parametrize("cycle", ["A", "AB", "ABC", "ABCDE"])
def test_linked_runs_are_folded(tracelift, tmp_path, cycle):
    heap, rest = Heap(), []
    for name in reversed(cycle * 200):
        rest = [heap.add(name, 24, rest + heap.many(name == cycle[-1], "Item"))]
    heap.add("List", 24, rest, static="list")
    result = tracelift.json("refs", write_walks(tmp_path / "walk", heap), "Item")
    assert result["paths"][0]["chain"] == ["List", *cycle, "Item"] and result["paths"][0]["folded"]
    assert result["paths"][0]["objects"] == 200


def test_a_very_deep_chain_keeps_its_ends(tracelift, tmp_path):
    heap, rest = Heap(), []
    for number in reversed(range(50)):
        rest = [heap.add(f"T{number}", 24, rest, static="top" * (not number))]
    file = write_walks(tmp_path / "walk", heap)
    assert paths(tracelift.json("refs", file, "T49"))[0][1] == ["T0", "T1", "T2", "…", "T48", "T49"]
    folded = tracelift("convert", file, "--format", "folded", "-o", "-").stdout
    assert "static top;T0;T1;T2;…;T48;T49 24" in folded


def test_a_type_is_a_full_name_a_short_name_or_a_pattern(tracelift, tmp_path):
    heap = Heap()
    names = [
        "Shop.Item",
        "Shop.Item[]",
        "Shop.Stage+Paid",
        "Shop.Box`1[Shop.Item]",
        "A.Twin",
        "B.Twin",
    ]
    for name in names:
        heap.add(name, root=STACK)
    file = write_walks(tmp_path / "walk", heap)
    wanted = {
        "Shop.Item": [0],
        "Item": [0],
        "Item[]": [1],
        "Paid": [2],
        "Stage+Paid": [2],
        "Box": [3],
    }
    for text, chosen in {**wanted, "Box<Item>": [3], "Twin$": [4, 5]}.items():
        assert list(by_name(tracelift.json("refs", file, text)["types"])) == [
            names[n] for n in chosen
        ]
    assert "A.Twin, B.Twin" in tracelift("refs", file, "Twin", status=2).stderr
    assert "Did you mean Shop.Stage+Paid?" in tracelift("refs", file, "Payd", status=3).stderr
    assert "1 more on 1 other path" in tracelift("refs", file, "Twin$", "-n", 1).stdout
    tracelift("refs", file, status=2)


def test_a_type_may_be_spelled_with_keywords(tracelift, tmp_path):
    heap = Heap()
    names = {
        "byte[]": "System.Byte[]",
        "string": "System.String",
        "Map<int,obj>": "Shop.Map`2[System.Int32,System.Object]",
    }
    for name in (*names.values(), "System.String[]", "System.Text.StringBuilder"):
        heap.add(name, root=STACK)
    file = write_walks(tmp_path / "walk", heap)
    for text, name in names.items():
        assert list(by_name(tracelift.json("refs", file, text)["types"])) == [name]
    assert tracelift.json("refs", file, "long[]", status=3)["error"]["code"] == "NO_MATCH"


def test_refs_finds_the_documented_path_to_the_leaky_page(tracelift, public):
    result = tracelift.json("refs", public / "leakypage.gcdump", "LeakyPage")
    [path] = result["paths"]
    assert (result["instances"], path["objects"], path["bytes"]) == (3, 3, 2520)
    window = path["chain"].index("Microsoft.Maui.Controls.Window")
    assert (
        path["chain"][window + 1]
        == path["chain"][-2]
        == "System.ComponentModel.PropertyChangedEventHandler"
    )


def test_refs_finds_the_true_path_to_the_widgets(tracelift, captures):
    folder = captures / "cs-mix"
    truth = json.loads((folder / "truth.json").read_text())["measured"]["heap-2.nettrace"][
        "shortest_path"
    ]
    assert paths(tracelift.json("refs", folder / "heap-2.nettrace", "Widget"))[0][:2] == (
        truth[0],
        truth[1:],
    )


def test_a_heap_converts_to_a_flame_graph_of_retained_bytes(tracelift, shop, oracle, tmp_path):
    outputs = [tmp_path / f"heap.{ending}" for ending in ("pb.gz", "speedscope.json", "folded")]
    tracelift("convert", shop, *(word for output in outputs for word in ("-o", output)))
    pprof = oracle.pprof(outputs[0])
    assert (pprof["total"], pprof["cum"]["Shop.Cart"], pprof["flat"]["Shop.Cart"]) == (
        10661,
        10444,
        40,
    )
    assert oracle.speedscope(outputs[1])["self"]["System.Byte[]"] == 10007
    assert (
        "static cart;Shop.Cart;Shop.Item[];Shop.Item;System.Byte[] 10000\n"
        in outputs[2].read_text()
    )


def test_convert_takes_the_heap_when_asked_or_when_there_is_nothing_else(tracelift, shop, tmp_path):
    def folded(*words, **options):
        return tracelift("convert", *words, "--format", "folded", "-o", "-", **options).stdout

    assert "stack;Page 60" in folded("-", stdin=shop.read_bytes())
    assert "Shop.Item " not in folded(shop, "--hide", "^Shop.Item$")
    heap, writer = Heap(), TraceWriter()
    heap.add("Page", 60, root=STACK)
    writer.method(0, 0x1000, 16, "Shop.Run")
    for ms in range(1, 4):
        writer.sample(ms, [0x1004])
    add_walk(writer, 5, heap)
    both = writer.save(tmp_path / "both.nettrace")
    assert folded(both).startswith("Shop.Run ")
    assert folded(both, "--heap") == folded(both, "--snapshot", 1) == "stack;Page 60\n"
    tracelift("convert", both, "--heap", "--metric", "wall", status=2)


def test_an_incomplete_walk_stays_incomplete_as_a_gcdump(tracelift, captures, tmp_path):
    tracelift("convert", captures / "cs-mix/overflow", "-o", tmp_path / "part.gcdump")
    assert tracelift.json("heap", tmp_path / "part.gcdump")["complete"] is False


def test_dotnet_gcdump_reads_our_gcdump(tracelift, captures, peer, tmp_path):
    tracelift("convert", captures / "cs-mix/heap-4.nettrace", "-o", tmp_path / "ours.gcdump")
    report = peer.gcdump("report", tmp_path / "ours.gcdump")
    assert re.search(r"2,683,688\s+GC Heap bytes", report)
    assert re.search(r"24\s+2,000\s+CsMix\.Widget\s+\[cs-mix\.dll\]", report)
    assert re.search(r"2,00\d\s+System\.Byte\[\] \(Bytes > 1K\)", report)


def test_an_incomplete_walk_has_no_retained_sizes(tracelift, tmp_path):
    heap = Heap()
    shared = heap.add("Shop.Shared", 5000)
    heap.add("Shop.Cart", 40, [shared, *heap.many(60, "Shop.Item")], static="cart")
    heap.add("Shop.Visit", 50, [*heap.many(60, "Shop.Page"), shared], static="visit")
    # The lost references hide that the visit holds the shared object too.
    walk = write_walks(tmp_path / "walk", heap, lose=(19, 2))
    assert "is incomplete" in tracelift("heap", walk, "--dominators", status=3).stderr
    cart = tracelift.json("refs", walk, "Cart")
    assert {node["retained_bytes"] for node in [cart, *cart["nodes"]]} == {None}
    assert "Retained" not in tracelift("refs", walk, "Cart", "--graph").stdout
    assert "retains" not in tracelift("refs", walk, "Cart", "--format", "dot").stdout
    roots = by_name(tracelift.json("heap", walk, "--by", "root")["roots"])
    assert "[root unknown]" in roots and "[no root]" not in roots
    tracelift("convert", walk, "-o", folded := tmp_path / "walk.folded")
    assert sorted(folded.read_text().splitlines()) == [
        f"[root unknown];Shop.{row}"
        for row in ("Cart 40", "Item 1440", "Page 1440", "Shared 5000", "Visit 50")
    ]
