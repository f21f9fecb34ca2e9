"""One file's report: a page with no script and nothing to fetch, and the same tables as CSV and JSON."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import version
from itertools import cycle
from pathlib import Path

import numpy as np
import pyarrow as pa
from jinja2 import Environment, PackageLoader

from ppiscale.api.audit import audit
from ppiscale.api.detail_tables import DETAIL_TABLES
from ppiscale.api.details import Details
from ppiscale.api.results import Audit, chance
from ppiscale.assemblies import dissociation
from ppiscale.export import pictures
from ppiscale.export.files import refuse_input, write_text
from ppiscale.export.words import FILTERS, JINJA_OPTIONS
from ppiscale.interfaces.bonds import LONGEST
from ppiscale.store.declare import Record
from ppiscale.store.output import WRITERS
from ppiscale.verdicts.glossary import KINDS, explain_formula

MEDIA_TYPES = {"csv": "text/csv", "json": "application/json"}
MOST_PICTURED = 12  # assemblies, and interfaces: a ribosome has hundreds
CHAIN_COLOURS = (
    *("#7fb2e5", "#f2b263", "#8fd19e", "#e88f9c", "#b9a2e0", "#e6dc7a"),
    *("#77cfd0", "#c9a382", "#e9a8d8", "#a9bd6f", "#9aa6c9", "#c4c4c4"),
)
LIGAND_COLOUR = "#d0342c"
SIDE_COLOURS = (("#c5dcf3", "#2f74c0"), ("#f7dfbd", "#e08214"))  # of the chain, and of its buried residues


class Report:
    """`tables` holds an Arrow table for each of the page's, by name."""

    def __init__(self, result: Audit) -> None:
        self.audit, self._details = result, Details(result)
        self.tables = {
            name: pa.Table.from_pylist(list(map(_rounded, rows)), DETAIL_TABLES[name].schema)
            for name, rows in self._details.tables.items()
        }

    def text(self, table: str, output_format: str) -> str:
        """A table as `csv` or `json`."""
        rows = [list(row.values()) for row in self._rows[table]]
        WRITERS[output_format](file := io.StringIO(), self.tables[table].column_names, rows)
        return file.getvalue()

    def write_tables(self, folder: str | Path) -> None:
        paths = {
            Path(folder, f"{name}.{ending}"): (name, ending) for name in self.tables for ending in MEDIA_TYPES
        }
        for path in paths:
            refuse_input(path, self.audit.source)
        for path, table in paths.items():
            write_text(path, self.text(*table))

    def write(self, out: str | Path) -> None:
        refuse_input(Path(out), self.audit.source)
        write_text(Path(out), self.html())

    def html(self) -> str:
        environment = Environment(loader=PackageLoader("ppiscale.export"), autoescape=True, **JINJA_OPTIONS)
        environment.filters.update(FILTERS, chance=chance, explain_formula=explain_formula)
        rows = self._rows
        cards = [row for row in rows["assemblies"] if not row["same_as"]]
        cards.sort(key=lambda row: not row["recommended"])
        drawable = [
            row["assembly"] for row in cards if len(self._details.complexes[row["assembly"]].polymers)
        ]
        largest = sorted(rows["interfaces"], key=lambda row: -row["area"])[:MOST_PICTURED]
        return environment.get_template("entry_report.html").render(
            rows,
            result=self.audit,
            file_name=self.audit.source.rpartition("/")[2],
            cards=cards,
            assembly_pictures={name: self._draw_assembly(name) for name in drawable[:MOST_PICTURED]},
            interface_pictures={row["interface"]: self._draw_interface(row["interface"]) for row in largest},
            residues_of=_grouped(rows["residues"], "interface"),
            bonds_of=_grouped(rows["bonds"], "interface"),
            subunits_of=_grouped(rows["subunits"], "assembly"),
            downloads={name: self._links(name) for name in self.tables},
            ligand_colour=LIGAND_COLOUR,
            kinds=KINDS,
            longest=LONGEST,
            energies=dissociation,
            chain_colours=CHAIN_COLOURS,
            side_colours=SIDE_COLOURS,
            version=version("ppiscale"),
        )

    @cached_property
    def _rows(self) -> dict[str, list[Record]]:
        return {name: list(map(_rounded, table.to_pylist())) for name, table in self.tables.items()}

    def _links(self, table: str) -> dict[str, str]:
        return {
            ending: f"data:{media};base64,{base64.b64encode(self.text(table, ending).encode()).decode()}"
            for ending, media in MEDIA_TYPES.items()
        }

    def _draw_assembly(self, name: str) -> list[str]:
        geometry, built = self._details.geometry, self._details.complexes[name]
        placed = [geometry.xyz(molecule, transform) for molecule, transform, _ in geometry.copies(built)]
        chains, ligands = placed[: len(built.polymers)], placed[len(built.polymers) :]
        shapes = [*map(pictures.Shape, chains, cycle(CHAIN_COLOURS))]
        shapes += [pictures.Shape(xyz, LIGAND_COLOUR) for xyz in ligands]
        view = pictures.principal_axes(np.concatenate(chains))
        return [pictures.draw(shapes, view), pictures.draw(shapes, pictures.turned(view))]

    def _draw_interface(self, key: str) -> str:
        sides, shapes = self._details.sides[key], []
        for (xyz, buried), (pale, strong) in zip(sides, SIDE_COLOURS, strict=True):
            shapes += [pictures.Shape(xyz[~buried], pale), pictures.Shape(xyz[buried], strong)]
        return pictures.draw(shapes, pictures.side_by_side(sides[0].xyz, sides[1].xyz))


def report(
    path: str | Path,
    thresholds: Mapping[str, float] | None = None,
    models_dir: str | Path | None = None,
    store: str | Path | None = None,
) -> Report:
    """Audit a file, and work out its residues, bonds and dissociation energies."""
    return Report(audit(path, thresholds, models_dir, store=store))


def _rounded(row: Record) -> Record:
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in row.items()}


def _grouped(rows: list[Record], key: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups
