"""Coordinates: for the 3D viewers, and as a download with PyMOL and ChimeraX scripts."""

import io
import zipfile

from flask import Blueprint, Response, abort, request

from ppiscale.dashboard.context import download, snapshot_index
from ppiscale.export.coordinates import build_mmcif, file_stem, read_source
from ppiscale.export.files import render
from ppiscale.export.targets import ID_COLUMNS, Recipe, Target, find_recipes
from ppiscale.names import extended_id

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


def _recipe(entry_id: str, kind: str) -> Recipe:
    if kind not in ID_COLUMNS:
        abort(404, f"The kinds of structure are {', '.join(ID_COLUMNS)}.")
    target = Target(extended_id(entry_id), kind, request.args.get("id", "1"))
    with snapshot_index().connection.cursor() as cursor:
        recipe = find_recipes(cursor, kind, [target])[target]
    return abort(404, recipe) if isinstance(recipe, str) else recipe
