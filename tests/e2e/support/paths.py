"""Where the tests' inputs are. Use these to list files for `parametrize`, where no fixture can."""

import os
from pathlib import Path

from devkit.cache import ROOT

BINARY = Path(os.environ.get("TRACELIFT") or ROOT / "build/tracelift").resolve()
CORPUS = ROOT / "corpus"
CAPTURES = ROOT / "tests/captures"
# Other people's captures, which the project may not hold.
PUBLIC = Path(os.environ.get("TRACELIFT_SHARED") or ROOT.parent / "shared").resolve() / "public"
