"""What needs an entry's own file: coordinates for the 3D viewers or to download, and the lists of bonds."""

import io
import zipfile
from dataclasses import asdict, fields

from flask import Blueprint, Response, abort, render_template, request

from ppiscale.dashboard.check import source_of
from ppiscale.dashboard.context import csv_download, download
from ppiscale.export.coordinates import build_mmcif, file_stem, read_source
from ppiscale.export.files import render
from ppiscale.export.targets import ID_COLUMNS, Recipe, Target, find_recipes
from ppiscale.interfaces.bonds import LONGEST, Bond, find_bonds, polymers

TRACE_ABOVE, MAX_ATOMS_DRAWN = 100_000, 500_000

pages = Blueprint("structures", __name__)


@pages.get("/entry/<entry_id>/<kind>.cif")
def view(entry_id: str, kind: str) -> Response:
    recipe = _recipe(entry_id, kind)
    text = build_mmcif(read_source(recipe), recipe, TRACE_ABOVE, MAX_ATOMS_DRAWN)
    return Response(text, mimetype="text/plain")


@pages.get("/entry/<entry_id>/<kind>.zip")
def bundle(entry_id: str, kind: str) -> Response:
    recipe = _recipe(entry_id, kind)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in render(read_source(recipe), recipe).items():
            archive.writestr(name, text)
    return download(f"{file_stem(recipe)}.zip", data.getvalue(), "application/zip")


@pages.get("/entry/<entry_id>/bonds")
def bonds(entry_id: str) -> str | Response:
    """A part of the entry's page, which fetches it afterwards: a large file takes seconds to read."""
    recipe = _recipe(entry_id, "interface")
    chains = polymers(read_source(recipe).structure)
    found = find_bonds(chains[recipe.chains[0]], chains[recipe.chains[1]], recipe.transforms[1])
    if "csv" in request.args:
        header = [column.name for column in fields(Bond)]
        return csv_download(f"{file_stem(recipe)}_bonds", [asdict(bond) for bond in found], header)
    return render_template("bonds.html", bonds=found, longest=LONGEST)


def _recipe(key: str, kind: str) -> Recipe:
    if kind not in ID_COLUMNS:
        abort(404, f"The kinds of structure are {', '.join(ID_COLUMNS)}.")
    source, entry_id = source_of(key)
    target = Target(entry_id, kind, request.args.get("id", "1"))
    with source.cursor() as cursor:
        recipe = find_recipes(cursor, kind, [target])[target]
    return abort(404, recipe) if isinstance(recipe, str) else recipe
