"""One virtual environment for each supported Blender, under .venv."""

from __future__ import annotations

import ctypes
import hashlib
import os
import shutil
import sys
from pathlib import Path

from .system import ROOT, SetupError, install_debian_packages, output_or_none, run

MAIN_BLENDER = "4.5"
PYTHON_OF_BLENDER = {"4.5": "3.11", "4.2": "3.11", "5.3": "3.13"}

_HOME = ROOT / ".venv"
_PACKAGE_OF_LIBRARY = {
    "libX11.so.6": "libx11-6",
    "libXrender.so.1": "libxrender1",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libgomp.so.1": "libgomp1",  # Blender 4.2 only
}


def blender_python(blender: str | None = None) -> Path:
    """A Python with that Blender as a module, this checkout, and the test and lint tools."""
    blender = blender or _default_blender()
    folder = _HOME / f"bpy-{blender}"
    stamp = folder / "installed-for"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Setting up Blender {blender} in {folder}", flush=True)
        if output_or_none(_program(folder, "python"), "-m", "pip", "--version") is None:
            _make_environment(_interpreter(PYTHON_OF_BLENDER[blender]), folder)
        _install(folder, f"bpy=={blender}.*", "--editable", ".[test,lint]")
        stamp.write_text(wanted)
    _install_missing_libraries()
    return _program(folder, "python")


def package_link() -> Path:
    """The checkout under the name `livebody`, which mypy and import-linter need."""
    link = _HOME / "link" / "livebody"
    link.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(link):
        if sys.platform == "win32":  # a junction needs no privileges
            run("cmd", "/c", "mklink", "/J", link, ROOT)
        else:
            link.symlink_to(Path("..") / "..")
    return link


def _default_blender() -> str:
    """The main one, unless only another suits the Pythons that are installed."""
    if (_HOME / f"bpy-{MAIN_BLENDER}").exists():
        return MAIN_BLENDER
    usable = (each for each, python in PYTHON_OF_BLENDER.items() if _installed_or_none(python))
    return next(usable, MAIN_BLENDER)


def _program(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}")


def _install(environment: Path, *what: str) -> None:
    pip = (_program(environment, "python"), "-m", "pip", "--disable-pip-version-check")
    run(*pip, "install", "--quiet", "--no-compile", *what)


def _make_environment(python: str, folder: Path) -> None:
    if output_or_none(python, "-c", "import ensurepip") is None:
        install_debian_packages(["python3-venv"], "Python")
    run(python, "-m", "venv", "--clear", folder)


def _installed_or_none(version: str) -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    launchers = [[sys.executable], [f"python{version}"], ["py", f"-{version}"]]
    launchers += [[str(path)] for path in sorted(pyenv.glob(f"{version}.*/bin/python"))]
    question = "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"
    for launcher in launchers:
        found, _, path = (output_or_none(*launcher, "-c", question) or "").partition(" ")
        if found == version:
            return path
    return None


def _interpreter(version: str) -> str:
    found = (
        _installed_or_none(version) or _by_micromamba_or_none(version) or _by_uv_or_none(version)
    )
    if found is None:
        raise SetupError(
            f"This Blender needs Python {version}, which could not be fetched. Install it."
        )
    return found


def _by_micromamba_or_none(version: str) -> str | None:
    folder = _HOME / f"python-{version}"
    python = folder / ("python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists() and shutil.which("micromamba"):
        create = ("micromamba", "create", "--yes", "--quiet", "--prefix", folder)
        run(*create, "--override-channels", "-c", "conda-forge", f"python={version}", check=False)
    return str(python) if python.exists() else None


def _by_uv_or_none(version: str) -> str | None:
    folder = _HOME / "uv"
    _make_environment(sys.executable, folder)
    _install(folder, "uv")
    run(_program(folder, "uv"), "python", "install", version, check=False)
    return output_or_none(_program(folder, "uv"), "python", "find", "--system", version)


def _install_missing_libraries() -> None:
    if sys.platform == "linux":
        missing = [package for name, package in _PACKAGE_OF_LIBRARY.items() if not _loads(name)]
        if missing:
            install_debian_packages(missing, "Blender's module")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
