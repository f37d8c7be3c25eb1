"""The bundled recording of the F# shop."""

from support.paths import CORPUS
from support.tools import run_tool

RECORDINGS = CORPUS / "recordings"
STOREFRONT = RECORDINGS / "storefront-fs.tar.zst"


def unpack(archive, folder):
    """Puts a packed recording's files straight into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    run_tool(["tar", "--zstd", "-xf", archive, "-C", folder, "--strip-components=1"])
    return folder


def check_leak(result):
    """`leaks --json` names what the shop leaks by construction: 1,000 sessions in each round."""
    suspects = {row["type"]: row for row in result["suspects"]}
    session = suspects["Storefront.CustomerSession"]
    assert (session["count_delta"], session["confidence"]) == (3000, "high")
    assert "sessions" in session["root"]
    assert result["warnings"] == []
