"""The columns of the tables in one file's report."""

from dataclasses import fields

from ppiscale.api.results import EntryVerdict, LigandBridge
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.store.declare import BOOL, DOUBLE, DOUBLES, INT, TEXT, TEXTS, Column, Table


def _from(table: str, *names: str) -> list[Column]:
    """Columns that mean what they do in a store."""
    columns = {column.name: column for column in CATALOGUE.declared[table].columns}
    return [columns[name] for name in names]


def _atom(side: int) -> list[Column]:
    return [
        Column(f"chain{side}", TEXT, f"Author id of chain {side}."),
        Column(f"residue_name{side}", TEXT, "The residue's component id."),
        Column(f"seq_num{side}", INT, "The author's residue number."),
        Column(f"icode{side}", TEXT, "Insertion code, or an empty string."),
        Column(f"atom{side}", TEXT, "The atom's name."),
    ]


ASSEMBLY = Column("assembly", TEXT, "As in `deposited 1` or `predicted 2, part 1`.")
INTERFACE = Column("interface", TEXT, "`interface_id`, or N and `nucleic_interface_id`.")

_TABLES = (
    Table("verdict", "file", (*_from("entry_verdicts", *(field.name for field in fields(EntryVerdict))),)),
    Table(
        "assemblies",
        "deposited assembly, part of the recommended prediction, or largest part of another likely one",
        (
            ASSEMBLY,
            Column("origin", TEXT, "`deposited` or `predicted`."),
            Column("recommended", BOOL, "The verdict advises it."),
            Column("same_as", TEXT, "The deposited assemblies that are this predicted one."),
            *_from("assemblies", "stoichiometry", "symmetry"),
            Column("composition", TEXT, "Its chains and their operators, in words."),
            Column("ligands", TEXT, "The ligands and metals on those chains."),
            *_from("predicted_assemblies", "rank", "probability"),
            *_from("assembly_verdicts", "suspicion", "flagged", "kind", "reason"),
            *_from("assemblies", "buried_area", "surface_area", "solvation_energy"),
            Column("dissociation_energy", DOUBLE, "ΔG of the weakest cut; positive is stable.", "kcal/mol"),
            Column("binding_energy", DOUBLE, "Of the contacts that the cut breaks.", "kcal/mol"),
            Column("entropy", DOUBLE, "TΔS that the pieces gain.", "kcal/mol"),
            Column("weakest_cut", TEXT, "The pieces, as in `2 × (A, B)`."),
            Column("cut_interfaces", TEXTS, "The interfaces that the cut breaks."),
            Column("no_dissociation_reason", TEXT, "Why there is no cut."),
        ),
    ),
    Table(
        "subunits",
        "copy of a protein or nucleic acid chain in an assembly",
        (
            ASSEMBLY,
            *_from("chains", "chain"),
            Column("kind", TEXT, "`protein`, `dna` or `rna`."),
            Column("operator", TEXT, "The crystal's operator; NULL if none fits."),
            Column("transform", DOUBLES, "Three rows of Cartesian rotation and shift."),
        ),
    ),
    Table(
        "interfaces",
        "unique interface between two proteins or with a nucleic acid",
        (
            INTERFACE,
            Column("kind", TEXT, "`protein`, or the two sides as in `protein-dna`."),
            *_from("interfaces", "type_id", "chain1", "chain2", "operator", "area", "solvation_energy"),
            Column("hydrogen_bonds", INT, "Its rows of that kind in `bonds`."),
            Column("salt_bridges", INT, "Likewise."),
            Column("disulfides", INT, "Likewise."),
            *_from("interface_calls", "p_biological", "no_call_reason"),
            *_from("nucleic_interfaces", "role"),
        ),
    ),
    Table(
        "residues",
        "residue that loses area in an interface",
        (
            INTERFACE,
            *_from("interface_residues", "side"),
            *_from("chains", "chain"),
            *_from("interface_residues", "residue_name", "seq_num", "icode", "buried_area", "free_area"),
        ),
    ),
    Table(
        "bonds",
        "pair of bonded atoms across an interface",
        (
            INTERFACE,
            Column("kind", TEXT, "`hydrogen_bond`, `salt_bridge` or `disulfide`."),
            *_atom(1),
            *_atom(2),
            Column("distance", DOUBLE, "Between the two atoms.", "Å"),
        ),
    ),
    Table(
        "ligand_bridges",
        "ligand or metal that binds two protein chains",
        (*_from("ligand_bridges", *(field.name for field in fields(LigandBridge))),),
    ),
)
DETAIL_TABLES = {table.name: table for table in _TABLES}
