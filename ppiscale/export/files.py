"""Writes targets to a folder: one mmCIF file and two viewer scripts each."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ppiscale.errors import PpiscaleError
from ppiscale.export.coordinates import Source, build_mmcif, file_stem, read_source
from ppiscale.export.scripts import chimerax_script, pymol_script
from ppiscale.export.targets import ID_COLUMNS, Recipe, Target, find_recipes
from ppiscale.names import extended_id
from ppiscale.store.output import write_csv
from ppiscale.store.views import Connection
from ppiscale.urls import absolute

TARGETS_PER_QUERY = 1000
INDEX = "index.csv"


class Outcome(NamedTuple):
    target: Target
    file: str | None
    problem: str | None


def render(source: Source, recipe: Recipe) -> dict[str, str]:
    """The text of each of a target's files, by name; the mmCIF file comes first."""
    stem = file_stem(recipe)
    return {
        f"{stem}.cif": build_mmcif(source, recipe),
        f"{stem}.pml": pymol_script(recipe),
        f"{stem}.cxc": chimerax_script(recipe),
    }


def targets_of(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Target]:
    """A query's rows as targets. The leftmost id column decides their kind."""
    names = [name.lower() for name in header]
    kinds = {column: kind for kind, column in ID_COLUMNS.items()}
    column = next((name for name in names if name in kinds), None)
    if "entry_id" not in names or column is None:
        raise PpiscaleError(f"the query must return entry_id and one of {', '.join(kinds)}")
    entry, key = names.index("entry_id"), names.index(column)
    return [Target(extended_id(str(row[entry])), kinds[column], str(row[key])) for row in rows]


def export(connection: Connection, targets: Sequence[Target], folder: Path) -> Iterator[Outcome]:
    """Write each distinct target, all of one kind. One that fails does not stop the others."""
    ordered = sorted(set(targets))
    for start in range(0, len(ordered), TARGETS_PER_QUERY):
        found = find_recipes(connection, ordered[0].kind, ordered[start : start + TARGETS_PER_QUERY])
        for _, group in groupby(found.items(), key=lambda item: item[0].entry_id):
            source = None
            for target, recipe in group:
                try:
                    if isinstance(recipe, str):
                        raise PpiscaleError(recipe)
                    source = source or read_source(recipe)
                    files = render(source, recipe)
                    refuse_input(folder / next(iter(files)), recipe.source)
                except PpiscaleError as error:
                    yield Outcome(target, None, str(error))
                    continue
                for name, text in files.items():
                    write_text(folder / name, text)
                yield Outcome(target, next(iter(files)), None)


def write_index(
    folder: Path, header: Sequence[str], rows: Sequence[Sequence[Any]], outcomes: Sequence[Outcome]
) -> None:
    """The query's rows, each with its file or why it has none."""
    results = {outcome.target: outcome[1:] for outcome in outcomes}
    targets = targets_of(header, rows)
    text = io.StringIO()
    write_csv(
        text,
        [*header, "file", "export_problem"],
        ([*row, *results[target]] for row, target in zip(rows, targets, strict=True)),
    )
    write_text(folder / INDEX, text.getvalue())


def refuse_input(out: Path, source: str | Path) -> None:
    """By any name: a symbolic or hard link to the input is the input."""
    with suppress(OSError):  # one of the two is not there
        if out.samefile(absolute(source)):
            raise PpiscaleError(f"{out} is the input file, which is never overwritten: choose another name")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise PpiscaleError(f"cannot write {path}: {error.strerror}") from error
