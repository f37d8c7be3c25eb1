"""Prints the notices that must go with a platform's program: notices.py PLATFORM CACHE

The texts are Debian's, from this machine's packages of the same libraries.
"""

import json
import re
import sys
from pathlib import Path

DOCUMENTS, COMMON_LICENCES = Path("/usr/share/doc"), Path("/usr/share/common-licenses")
EVERYWHERE = {
    "zlib": "zlib1g",
    "Zstandard": "libzstd1",
    "PCRE2": "libpcre2-8-0",
    "libarchive": "libarchive13",
    "Jansson": "libjansson4",
    "protobuf-c": "libprotobuf-c1",
    "xxHash": "libxxhash0",
    "Nettle": "libnettle8",
}
BY_SYSTEM = {
    "linux": {
        "GNU C Library": "libc6",
        "GCC's runtime libraries": "libgcc-s1",
        "elfutils": "libelf1",
        "XZ Utils": "liblzma5",
        "bzip2": "libbz2-1.0",
    },
    "win": {"MinGW-w64": "mingw-w64-common", "GCC's runtime libraries": "libgcc-s1"},
    "osx": {},
}
INTRODUCTION = """\
tracelift for {platform} contains code of these libraries:

{names}

Nettle, and on Linux the GNU C Library and elfutils, are used under the GNU Lesser General Public
License. You may link tracelift again with other versions of them: `scripts/build {platform}` in
tracelift's source does that. Whoever passes this program on must offer that source with it, and
the source of those libraries, which is that of Debian's packages nettle, glibc and elfutils.

Each text below covers a library's whole source, of which tracelift has only a part.
"""


def section(title: str, text: str) -> str:
    return f"\n==== {title}\n\n{text.strip()}\n"


def zig_licence(cache: Path) -> Path:
    """conda keeps it with the download."""
    record = json.loads(next((cache / "zig/conda-meta").glob("zig_impl*.json")).read_text())
    return Path(record["extracted_package_dir"], "info/licenses/zig-source/LICENSE")


def notices(platform: str, cache: Path) -> str:
    system = platform.split("-")[0]
    packages = {**EVERYWHERE, **BY_SYSTEM[system]}
    files = {name: DOCUMENTS / package / "copyright" for name, package in packages.items()}
    if system == "osx":
        files["Zig's compiler runtime"] = zig_licence(cache)
    texts = {name: file.read_text() for name, file in files.items()}
    cited = {
        "LGPL-3",
        "GPL-3",
        *re.findall(r"common-licenses/([\w.-]*\w)", "".join(texts.values())),
    }
    texts |= {name: (COMMON_LICENCES / name).read_text() for name in sorted(cited)}
    names = "\n".join(f"- {name}" for name in files)
    introduction = INTRODUCTION.format(platform=platform, names=names)
    return introduction + "".join(section(title, text) for title, text in texts.items())


if __name__ == "__main__":
    sys.stdout.buffer.write(notices(sys.argv[1], Path(sys.argv[2])).encode())
