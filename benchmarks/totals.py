"""The totals of deposited assemblies against PISA's, and the fit of the solvation parameters.

    python benchmarks/totals.py TOTALS.csv MIRROR... [--per-family N] [--keep FILE.npz] [--write]

TOTALS.csv has pdb_id, family, assembly_id, buried_area and solvation_kcal. Energies are predicted by
parameters fitted without the entry's family. --keep saves the measurements, or reuses them if the file
exists. --write replaces the package's parameters by those fitted on all rows.
"""

import argparse
import csv
import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from ppiscale.errors import StructureError
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.interfaces.search import find_interfaces
from ppiscale.interfaces.solvation import CLASSES, PARAMETERS_FILE
from ppiscale.mirror.layouts import archive_name
from ppiscale.models.crossval import Estimate, bootstrap, family_folds, mean_interval, splits
from ppiscale.structure.read import read_structure

PROTEIN_AREA, PROTEIN_ENERGY = len(CLASSES), len(CLASSES) + 1
FACTOR_UNIT = 100  # keeps the penalty off the factor of the protein interfaces


def measure(path: Path, assembly_ids: set[str]) -> tuple[int, dict[str, np.ndarray]]:
    """The year, and for each assembly: area buried by class, then its protein interfaces' area and energy."""
    structure = read_structure(path.read_bytes(), path.name)
    wanted = [a for a in structure.assemblies if a.id in assembly_ids and len(a.chains)]
    if not wanted:
        return 0, {}
    found = find_interfaces(replace(structure, assemblies=wanted), GeometryParameters())
    features, sums = found.measured.features, {}
    for assembly, graph in zip(wanted, found.assemblies, strict=True):
        proteins = graph.interface[graph.interface < found.proteins.stop]
        by_class = found.buried[graph.interface].sum(axis=0) + found.own_buried[graph.packing.chain].sum(
            axis=0
        )
        extra = [2 * features["area"][proteins].sum(), features["solvation_energy"][proteins].sum()]
        sums[assembly.id] = np.append(by_class, extra)
    return structure.metadata.deposited.year if structure.metadata.deposited else 0, sums


def gather(labels: Path, mirrors: list[Path], per_family: int | None) -> dict[str, np.ndarray]:
    names = ((archive_name(path.name), path) for mirror in mirrors for path in mirror.rglob("*.gz"))
    paths = {name.entry_id[-4:]: path for name, path in names if name}
    by_entry, taken, rows = defaultdict(list), defaultdict(int), []
    with labels.open() as lines:
        for row in csv.DictReader(lines):
            by_entry[row["pdb_id"]].append(row)
    for pdb_id, own in by_entry.items():
        family = own[0]["family"]
        if pdb_id not in paths or taken[family] == per_family:
            continue
        taken[family] += 1
        try:
            year, sums = measure(paths[pdb_id], {row["assembly_id"] for row in own})
        except (StructureError, ValueError) as error:
            print(error)
            year, sums = 0, {}
        for row in own:
            # An assembly that cannot be measured counts as a miss.
            ours = sums.get(row["assembly_id"], np.zeros(PROTEIN_ENERGY + 1))
            area, energy = float(row["buried_area"]), float(row["solvation_kcal"] or "nan")
            rows.append((f"{pdb_id}-{row['assembly_id']}", family, year, ours, area, energy))
    columns = map(np.array, zip(*rows, strict=True))
    return dict(zip(("name", "family", "year", "ours", "area", "energy"), columns, strict=True))


def once(families: np.ndarray) -> np.ndarray:
    """Weights under which each family counts once."""
    _, family, sizes = np.unique(families, return_inverse=True, return_counts=True)
    return 1 / sizes[family]


def correlation(x: np.ndarray, y: np.ndarray, families: np.ndarray, weights: np.ndarray) -> Estimate:
    def pearson(rows: np.ndarray) -> float:
        covariance = np.cov(x[rows], y[rows], aweights=weights[rows])
        return covariance[0, 1] / np.sqrt(covariance.diagonal().prod())

    return bootstrap(pearson, families)


def predictors(ours: np.ndarray) -> np.ndarray:
    return np.column_stack([ours[:, :PROTEIN_AREA], ours[:, PROTEIN_ENERGY] * FACTOR_UNIT])


def fit(ours: np.ndarray, energy: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Ridge regression in which each family counts once, and outliers give way (Huber's weights)."""
    spread = np.sqrt(ours[:, :PROTEIN_ENERGY].sum(axis=1) + 1000) / 20  # kcal/mol; errors grow with size
    weights = base = once(families) / spread**2
    inputs = predictors(ours)
    for _ in range(10):
        model = Ridge(alpha=10, fit_intercept=False).fit(inputs, energy, weights)
        weights = base / np.maximum(1, np.abs(energy - model.predict(inputs)) / spread)
    return model.coef_


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("mirrors", type=Path, nargs="+")
    parser.add_argument("--per-family", type=int)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        data = dict(np.load(options.keep))
    else:
        data = gather(options.labels, options.mirrors, options.per_family)
        if options.keep:
            np.savez(options.keep, **data)

    ours, families = data["ours"], data["family"]
    print(f"{len(ours):,} assemblies of {len(set(families)):,} families")
    total, year, everything = ours[:, :PROTEIN_ENERGY].sum(axis=1), data["year"], np.ones(len(ours), bool)
    for name, area, rows in (
        ("all molecules", total, everything),
        ("protein alone", ours[:, PROTEIN_AREA], everything),
        ("nothing but protein in it", total, total == ours[:, PROTEIN_AREA]),
        ("deposited before 2008", total, (year > 0) & (year < 2008)),
        ("deposited since", total, year >= 2008),
    ):
        close = (np.abs(area - data["area"]) <= 0.1 * data["area"])[rows]
        print(f"buried area within 10%, {name} ({rows.sum():,}): {mean_interval(close, families[rows])}")
    print(f"too large: {np.mean(total > 1.1 * data['area']):.3f}")

    known = np.isfinite(data["energy"])
    ours, families, energy = ours[known], families[known], data["energy"][known]
    predicted = np.zeros(len(energy))
    for train, test in splits(family_folds(families)):
        predicted[test] = predictors(ours[test]) @ fit(ours[train], energy[train], families[train])
    for name, values in (("all molecules", predicted), ("protein alone", ours[:, PROTEIN_ENERGY])):
        print(f"solvation energy, {name}: median error {np.median(np.abs(values - energy)):.1f} kcal/mol")
        print(f"  r over assemblies: {correlation(values, energy, families, np.ones(len(energy)))}")
        print(f"  r with each family counting once: {correlation(values, energy, families, once(families))}")
    if options.write:
        *by_class, factor = fit(ours, energy, families).round(5).tolist()
        fitted = {
            "protein_interface_factor": round(factor * FACTOR_UNIT, 3),
            "classes": dict(zip(CLASSES, by_class, strict=True)),
        }
        PARAMETERS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
