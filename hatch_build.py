"""Copies Mol*, the dashboard's 3D viewer, from its npm package into every build of ppiscale."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = "ppiscale/dashboard/static/molstar"
MEMBERS = ("package/LICENSE", "package/build/viewer/molstar.js")
# Without these, npm would hold up an offline install for minutes.
NPM_OPTIONS = ("--ignore-scripts", "--prefer-offline", "--fetch-retries=0", "--no-update-notifier")
NPM_SECONDS = 120


class MolstarHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """The files go into the source tree, where an editable install and an sdist find them too."""
        try:
            fetch(self.config["package"], self.config["integrity"], Path(self.root, FOLDER))
        except (OSError, subprocess.SubprocessError, ValueError) as error:
            self.app.display_warning(f"The dashboard will lack its 3D views, as npm gave no Mol*: {error}")
        build_data["artifacts"].append(f"/{FOLDER}/*")


def fetch(package: str, integrity: str, folder: Path) -> None:
    stamp = folder / "VERSION"
    if stamp.is_file() and stamp.read_text() == package:
        return
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        # `npm pack` takes this one package. `npm install` would add hundreds that the bundle holds already.
        command = ["npm", "pack", package, "--loglevel=error", *NPM_OPTIONS]
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL, timeout=NPM_SECONDS)
        (tarball,) = Path(scratch).glob("*.tgz")
        if f"sha512-{base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()}" != integrity:
            raise ValueError(f"{tarball.name} is not the file that pyproject.toml pins")
        with tarfile.open(tarball) as archive:
            archive.extractall(scratch, map(archive.getmember, MEMBERS), filter="data")
        folder.mkdir(parents=True)
        for member in MEMBERS:
            shutil.copy(Path(scratch, member), folder)
    stamp.write_text(package)
