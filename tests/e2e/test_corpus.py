"""The demo programs do what corpus/README.md says of them."""

import csv
import signal
from decimal import ROUND_HALF_UP, Decimal

import pytest

from support.profiles import column
from support.recording import start_recording

TWINS = ["storefront-fs", "storefront-cs"]


def test_the_twins_agree_and_leak_unless_fixed(dotnet):
    fsharp, csharp = (dotnet.build(name) for name in TWINS)
    leaking = dotnet.run(fsharp, 2)
    assert [line.split(", ")[-1] for line in leaking.splitlines()] == [
        "ready",
        "1000 sessions",
        "2000 sessions",
    ]
    assert dotnet.run(csharp, "--fixed", 2) == leaking.replace("2000 sessions", "1000 sessions")


@pytest.mark.parametrize("name", TWINS)
def test_builds_hold_no_path_of_this_machine(dotnet, name):
    program = dotnet.build(name)
    assert f"/src/{name}/obj".encode() in program.dll.read_bytes()
    for file in (program.dll, program.pdb):
        # A PDB stores a path as separate folder names.
        assert program.output.parent.name.encode() not in file.read_bytes()


@pytest.fixture(scope="module", params=["false", "true"], ids=["faulty", "fixed"])
def shop(request, dotnet):
    """The program, and whether it is the fixed build."""
    return dotnet.build("shop-fs", properties={"Fixed": request.param}), request.param == "true"


def invoice_total(catalogue, order):
    """The shop's rules, written a second time."""

    def cents(amount):
        return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)

    department = ["pantry", "drinks", "kitchen", "garden", "stationery"][order % 5]
    tax_rate = Decimal("0.07" if department in ("pantry", "drinks") else "0.19")
    rows = csv.DictReader(catalogue.read_text().splitlines())
    rows = [row for row in rows if row["department"] == department]
    rows = [row for row in rows if Decimal(row["price"]) <= 12 + order % 10]
    total = 0
    for index, row in enumerate(sorted(rows, key=lambda row: -float(row["rating"]))[:12]):
        quantity = 1 + (order + index) % 4
        net = cents(Decimal(row["price"]) * quantity * (Decimal("0.9") if quantity >= 3 else 1))
        total += net + cents(net * tax_rate)
    return total


@pytest.mark.release
def test_the_shop_writes_the_right_invoice(dotnet, shop):
    program, _ = shop
    lines = dotnet.run(program, "--invoice", 7).splitlines()
    assert (lines[0], len(lines)) == ("Invoice 000007", 15)
    assert lines[-1] == f"Total {invoice_total(program.source / 'catalogue.csv', 7)}"


@pytest.mark.release
def test_the_shop_parses_and_leaks_unless_fixed(tracelift, shop, tmp_path):
    (program, is_fixed), folder = shop, tmp_path / "shop.trace"
    with program.start() as target:
        run = start_recording(tracelift, folder, "-p", target.pid)
        for _ in range(3):
            target.ask("")
            tracelift("snapshot", "-p", target.pid, "-o", folder)
        run.signal(signal.SIGINT)
        run.finish()

    shares = column(tracelift.json("top", folder, "--focus", "serveRound", "-n", 0), "total_share")
    parsing = shares.get("Shop.Catalogue.parse", 0)
    assert parsing < 0.1 if is_fixed else parsing > 0.5
    suspects = tracelift.json("leaks", folder, "-n", 0)["suspects"]
    leaking = {row["type"]: row for row in suspects if row["root"] == "static recent"}
    if is_fixed:
        assert leaking == {}
    else:
        assert leaking["Shop.Invoice"]["counts"] == [2000, 4000, 6000]
        assert leaking["Shop.LedgerEntry+Invoiced"]["counts"] == [2000, 4000, 6000]
        assert leaking["Shop.LedgerEntry+Refunded"]["counts"] == [100, 200, 300]
