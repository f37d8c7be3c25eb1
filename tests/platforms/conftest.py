"""Runs the packed Windows and Arm programs under Wine and qemu. See scripts/check-platforms."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from devkit import dotnet
from devkit.cache import CACHE, ROOT
from support.binary import Tracelift
from support.tools import run_tool

PACKAGES = Path(os.environ.get("TRACELIFT_PACKAGES") or ROOT / "build/packages")
ARM_LIBRARIES = "/usr/aarch64-linux-gnu"
WINE_SETTINGS = {
    "WINEPREFIX": str(CACHE / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "winedbg.exe,winemenubuilder.exe=",
    "LC_ALL": "C.UTF-8",
}


class Emulated(Tracelift):
    def __init__(self, platform, path, cwd):
        super().__init__(path, cwd)
        self.platform, self.is_windows = platform, platform == "win-x64"
        self.emulator = ["wine"] if self.is_windows else ["qemu-aarch64", "-L", ARM_LIBRARIES]

    def start(self, *args, **options):
        return super().start(*args, wrapper=self.emulator, **options)

    @property
    def hoarder(self):
        """The words that run the test program, for tracelift to launch."""
        settings = {"RuntimeIdentifier": self.platform, "SelfContained": "true"}
        if self.is_windows:
            # Under Wine 8, .NET crashes when it frees a dynamic method, with or without tracelift.
            # Any tracing session makes some, unless they are forbidden.
            settings["DynamicCodeSupport"] = "false"
        source = Path(__file__).with_name("hoarder")
        built = dotnet.build(
            dotnet.find_sdk(),
            source,
            properties={**settings, "TargetFramework": "net10.0", "TargetFrameworks": "net10.0"},
        )
        if self.is_windows:
            return ["Z:" + str(built.launcher).replace("/", "\\") + ".exe"]
        return [*self.emulator, built.launcher]


@pytest.fixture(scope="session")
def wine():
    """Wine's own services start here, or they would keep the first test's pipes open."""
    os.environ.update(WINE_SETTINGS)
    nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    prefix = Path(WINE_SETTINGS["WINEPREFIX"])
    prefix.mkdir(parents=True, exist_ok=True)
    subprocess.run(["wineserver", "--persistent=60"], check=False, **nowhere)
    # Setting up must not offer to download .NET Framework or a browser.
    offline = {**os.environ, "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe="}
    subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, env=offline, **nowhere)


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """The program of a platform's archive."""
    folder = tmp_path_factory.mktemp("programs")

    def unpacked(platform):
        if not any(folder.glob(f"*-{platform}")):
            (archive,) = PACKAGES.glob(f"tracelift-*-{platform}.[tz]*")
            shutil.unpack_archive(archive, folder)
        return next(folder.glob(f"*-{platform}/tracelift*"))

    return unpacked


@pytest.fixture
def windows(wine, unpacked, tmp_path):
    tracelift = Emulated("win-x64", unpacked("win-x64"), tmp_path)
    yield tracelift
    tracelift.close()


@pytest.fixture
def arm(unpacked, tmp_path):
    tracelift = Emulated("linux-arm64", unpacked("linux-arm64"), tmp_path)
    yield tracelift
    tracelift.close()


@pytest.fixture(params=["windows", "arm"])
def emulated(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def native(unpacked, tmp_path):
    return Tracelift(unpacked("linux-x64"), tmp_path)


@pytest.fixture
def packages():
    run_tool(["sh", "-c", f"cd '{PACKAGES}' && sha256sum --check SHA256SUMS"])
    return PACKAGES
