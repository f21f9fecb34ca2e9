"""The build hook that brings Mol*, against a stand-in for npm."""

import base64
import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from dashboard.pages import text

from ppiscale.dashboard import app

ROOT = Path(__file__).parents[2]
PIN = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["hooks"]["custom"]
FOLDER = "ppiscale/dashboard/static/molstar"


@pytest.fixture
def project(tmp_path):
    """The build's own files around an empty package, with a small tarball pinned."""
    with tarfile.open(tmp_path / "molstar.tgz", "w:gz") as archive:
        for name in "LICENSE", "build/viewer/molstar.js", "lib/unwanted.js":
            archive.addfile(tarfile.TarInfo(f"package/{name}"), io.BytesIO())
    digest = base64.b64encode(hashlib.sha512((tmp_path / "molstar.tgz").read_bytes()).digest()).decode()
    (project := tmp_path / "project").joinpath("ppiscale").mkdir(parents=True)
    (project / "ppiscale/__init__.py").touch()
    for name in "pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore":
        (project / name).write_text((ROOT / name).read_text().replace(PIN["integrity"], f"sha512-{digest}"))
    return project


def build(project, target, npm):
    (project / "bin").mkdir(exist_ok=True)
    if npm:
        (project / "bin/npm").write_text(f"#!/bin/sh\n{npm}\n")
        (project / "bin/npm").chmod(0o755)
    command = [sys.executable, "-m", "hatchling", "build", "--target", target]
    subprocess.run(command, cwd=project, env={"PATH": str(project / "bin")}, check=True)
    return next((project / "dist").iterdir())


def molstar_in(wheel):
    return {Path(name).name for name in zipfile.ZipFile(wheel).namelist() if name.startswith(FOLDER)}


def test_an_sdist_carries_molstar_to_a_machine_without_node(project, tmp_path):
    sdist = build(project, "sdist", npm=f"{shutil.which('cp')} '{tmp_path}/molstar.tgz' .")
    shutil.unpack_archive(sdist, tmp_path / "unpacked")
    (unpacked,) = (tmp_path / "unpacked").iterdir()
    shutil.rmtree(unpacked / "bin")
    assert molstar_in(build(unpacked, "wheel", npm=None)) == {"LICENSE", "molstar.js", "VERSION"}


@pytest.mark.parametrize("npm", [None, "exit 1", "echo another file > molstar.tgz"])
def test_the_build_goes_on_without_molstar(project, npm, capfd):
    assert molstar_in(build(project, "wheel", npm)) == set()
    assert "will lack its 3D views" in capfd.readouterr().err


def test_the_panels_say_what_is_missing(client_of, built, monkeypatch, tmp_path):
    monkeypatch.setattr(app, "MOLSTAR", tmp_path / "absent.js")
    response = client_of(built / "store").get("/entry/9enl")
    assert "With Node.js 26 on PATH, install ppiscale again" in text(response)
    assert "molstar.js" not in response.text
