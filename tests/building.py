"""Small structures for tests: written from scratch, or edited copies of the examples."""

from pathlib import Path

import gemmi
import numpy as np

from ppiscale.catalogue.declared import TABLES
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.stages.geometry.measure import measure_entry

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "mirror"


def example_path(pdb_id):
    return next(EXAMPLES.rglob(f"*{pdb_id}.*"))


def example(pdb_id):
    structure = gemmi.read_structure(str(example_path(pdb_id)))
    structure.setup_entities()
    return structure


def as_cif(structure):
    return structure.make_mmcif_document().as_string().encode()


def as_pdb(structure):
    return structure.make_pdb_string().encode()


def tables_of(data, name="test.cif", **parameters):
    """Each geometry table as a list of rows."""
    rows = measure_entry(data, name, GeometryParameters(**parameters))
    return {table: TABLES[table].to_arrow({"test": columns}).to_pylist() for table, columns in rows.items()}


def atom_line(serial, name, residue, chain, number, xyz, b=20.0, altloc=" ", occupancy=1.0, icode=" "):
    x, y, z = xyz
    return (
        f"ATOM  {serial:5d}  {name:<3}{altloc}{residue:>3} {chain}{number:4d}{icode}   "
        f"{x:8.3f}{y:8.3f}{z:8.3f}{occupancy:6.2f}{b:6.2f}           {name[0]}\n"
    )


def trace(chains, header="", b=None):
    """A legacy file of Cα atoms, from a mapping of chain id to (n, 3) coordinates."""
    lines = [header]
    for chain, points in chains.items():
        for number, xyz in enumerate(points, 1):
            lines.append(atom_line(len(lines), "CA", "ALA", chain, number, xyz, b or 10.0 + 7 * number % 30))
        lines.append("TER\n")
    return "".join(lines).encode()


def ball(radius=9.0, centre=(0, 0, 0), seed=0):
    """A lump of points 3.8 Å apart, jittered so that it has no symmetry."""
    steps = np.arange(-radius, radius + 1, 3.8)
    grid = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    grid = grid - grid.mean(axis=0)
    grid = grid[np.linalg.norm(grid, axis=1) <= radius]
    return grid + np.random.default_rng(seed).normal(0, 0.3, grid.shape) + centre


def set_assembly(structure, *generators, name="1"):
    """Replace the assemblies by one, from pairs of label ids and 4×4 matrices."""
    assembly = gemmi.Assembly(name)
    assembly.author_determined = True
    for subchains, matrices in generators:
        generator = gemmi.Assembly.Gen()
        generator.subchains = subchains
        for matrix in matrices:
            operator = gemmi.Assembly.Operator()
            operator.transform = transform(matrix)
            generator.operators.append(operator)
        assembly.generators.append(generator)
    structure.assemblies.clear()
    structure.assemblies.append(assembly)
    return structure


def transform(matrix):
    return gemmi.Transform(gemmi.Mat33(matrix[:3, :3].tolist()), gemmi.Vec3(*matrix[:3, 3]))


def matrix(rotation=None, shift=(0, 0, 0)):
    result = np.eye(4)
    result[:3, :3], result[:3, 3] = np.eye(3) if rotation is None else rotation, shift
    return result
