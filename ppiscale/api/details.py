"""What a depositor wants beyond the verdict, as tables: stabilities, residues and bonds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from ppiscale.api.geometry import Geometry
from ppiscale.api.results import Audit, Contents
from ppiscale.assemblies import dissociation
from ppiscale.assemblies.complexes import Complex, Describer
from ppiscale.interfaces.bonds import DISULFIDE, HYDROGEN_BOND, SALT_BRIDGE, find_bonds, polymers
from ppiscale.store.declare import Record
from ppiscale.structure.model import Chain

PREDICTIONS, LISTED_CHAINS = 3, 8
BOND_KINDS = (HYDROGEN_BOND, SALT_BRIDGE, DISULFIDE)


class Side(NamedTuple):
    """One chain of an interface, in place."""

    xyz: np.ndarray
    buried: np.ndarray  # whether each atom's residue loses area


class Details:
    """`tables` holds rows by table, and `complexes` and `sides` the atoms of assemblies and interfaces."""

    def __init__(self, result: Audit) -> None:
        self.result, self.geometry = result, Geometry(result)
        self.complexes: dict[str, Complex] = {}
        self.sides: dict[str, list[Side]] = {}
        names = ("verdict", "assemblies", "subunits", "interfaces", "residues", "bonds", "ligand_bridges")
        self.tables: dict[str, list[Record]] = {name: [] for name in names}
        self.tables["verdict"] = [asdict(result.verdict)] if result.verdict else []
        self.tables["ligand_bridges"] = [asdict(row) for row in result.ligand_bridges]

        # Contacts through ligands alone have no interface, but their solvation energy counts in a cut.
        found = self.geometry.found
        self._energy = Describer(found).contact_energy.astype(float)
        self._type = np.arange(len(self._energy))
        self._type[found.proteins] = self.geometry.analysis.type_of
        self._add_interfaces()
        self._add_assemblies()

    def _add_interfaces(self) -> None:
        result, chains = self.result, polymers(self.geometry.structure)
        rows = [
            asdict(row) | {"interface": str(row.interface_id), "kind": "protein"} for row in result.interfaces
        ]
        rows += [
            asdict(row) | {"interface": f"N{row.nucleic_interface_id}", "kind": f"{row.kind1}-{row.kind2}"}
            for row in result.nucleic_interfaces
        ]
        for contact, row in enumerate(rows):
            key, transform = row["interface"], self.geometry.found.contacts.transform[contact]
            bonds = find_bonds(chains[row["chain1"]], chains[row["chain2"]], transform)
            kinds = Counter(bond.kind for bond in bonds)
            self._energy[contact] += dissociation.bond_energy(*(kinds[kind] for kind in BOND_KINDS))
            self.tables["interfaces"].append(row | {f"{kind}s": kinds[kind] for kind in BOND_KINDS})
            self.tables["bonds"] += [{"interface": key, **vars(bond)} for bond in bonds]
            self._add_residues(key, contact)

    def _add_residues(self, key: str, contact: int) -> None:
        geometry = self.geometry
        first, second, transform = (column[contact] for column in geometry.found.contacts)
        lost = geometry.found.solids.buried_residues(first, second, transform)
        self.sides[key] = []
        for side, body, move, (listed, buried, free) in zip(
            (1, 2), (first, second), (np.eye(4), transform), lost, strict=True
        ):
            molecule = geometry.molecules[body]
            owner = geometry.structure if isinstance(molecule, Chain) else geometry.structure.others
            residues = owner.residues
            self.tables["residues"] += [
                {
                    "interface": key,
                    "side": side,
                    "chain": molecule.id,
                    "residue_name": residues.name[index].decode(errors="replace"),
                    "seq_num": int(residues.seq_num[index]),
                    "icode": residues.icode[index].decode(errors="replace"),
                    "buried_area": float(area),
                    "free_area": float(alone),
                }
                for index, area, alone in zip(listed, buried, free, strict=True)
            ]
            is_buried = np.isin(owner.atoms.residue[molecule.atoms], listed)
            self.sides[key].append(Side(geometry.xyz(molecule, move), is_buried))

    def _add_assemblies(self) -> None:
        result, geometry = self.result, self.geometry
        recommended = result.verdict and result.verdict.candidate_id
        kept = (result.verdict and result.verdict.keep_assembly_ids) or []
        for row in result.assemblies:
            facts = {"origin": "deposited", "recommended": row.assembly_id in kept}
            self._add_assembly(
                f"deposited {row.assembly_id}", geometry.deposited[row.assembly_id], row, facts
            )
        for prediction in result.leading_predictions(PREDICTIONS):
            parts = result.parts_of(prediction.candidate_id)
            for part in parts if prediction.candidate_id == recommended else parts[:1]:
                facts = {
                    "origin": "predicted",
                    "recommended": prediction.candidate_id == recommended,
                    "rank": prediction.rank,
                    "probability": prediction.probability,
                    "same_as": ", ".join(f"deposited {key}" for key in part.assembly_ids) or None,
                }
                name = f"predicted {prediction.rank}" + f", part {part.part_id}" * (len(parts) > 1)
                self._add_assembly(name, geometry.complex(part), part, facts)

    def _add_assembly(self, name: str, built: Complex, contents: Contents, facts: Record) -> None:
        copies = self.geometry.copies(built)
        self.complexes[name] = built
        polymer_copies, ligands = copies[: len(built.polymers)], copies[len(built.polymers) :]
        self.tables["subunits"] += [
            {
                "assembly": name,
                "chain": molecule.id,
                "kind": "protein" if isinstance(molecule, Chain) else molecule.kind,
                "operator": operator,
                "transform": (transform[:3].round(6) + 0.0).ravel().tolist(),
            }
            for molecule, transform, operator in polymer_copies
        ]
        self.tables["assemblies"].append(
            asdict(contents)
            | facts
            | {
                "assembly": name,
                "composition": contents.composition,
                "ligands": _counted((getattr(copy.molecule, "name", "") for copy in ligands), ", ") or None,
            }
            | self._dissociation(built)
        )

    def _dissociation(self, built: Complex) -> Record:
        geometry, bodies = self.geometry, built.polymers.tolist()
        if len(bodies) < 2:
            return {"no_dissociation_reason": "it is a single chain" if bodies else "it cannot be built"}
        if any(getattr(geometry.molecules[body], "lacks_side_chains", False) for body in bodies):
            return {"no_dissociation_reason": "a chain lacks its side chains"}
        own = {body: dissociation.moments(geometry.xyz(geometry.molecules[body])) for body in set(bodies)}
        placed = built.placements @ np.array([own[body] for body in bodies]) @ built.placements.mT
        pairs = geometry.contacts(built)
        contact = pairs[:, 2]
        cut = dissociation.weakest_cut(placed, pairs[:, :2], self._type[contact], self._energy[contact])
        rows = self.tables["interfaces"]
        broken = [rows[index]["interface"] for index in np.unique(contact[cut.links]) if index < len(rows)]
        return {
            "dissociation_energy": cut.energy,
            "binding_energy": cut.binding_energy,
            "entropy": cut.entropy,
            "cut_interfaces": broken,
            "weakest_cut": self._describe_pieces(built, cut.piece),
        }

    def _describe_pieces(self, built: Complex, piece: np.ndarray) -> str:
        """As in "2 × (A, A) + (B)"."""
        pieces = defaultdict(list)
        for body, index in zip(built.polymers.tolist(), piece.tolist(), strict=True):
            pieces[index].append(self.geometry.molecules[body].id)
        kinds = (
            ", ".join(sorted(names)) if len(names) <= LISTED_CHAINS else _counted(sorted(names), ", ")
            for names in pieces.values()
        )
        return _counted((f"({kind})" for kind in kinds), " + ")


def _counted(names: Iterable[str], separator: str) -> str:
    return separator.join(name if n == 1 else f"{n} × {name}" for name, n in Counter(names).items())
