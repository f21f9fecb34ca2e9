"""The contacts of nucleic acids, ligands and metals."""

from ppiscale.stages.geometry.tables.columns import ICODE, SEQ_NUM
from ppiscale.store.declare import BOOL, DOUBLE, DOUBLES, ENTRY_ID, FLOAT, INT, TEXT, Column, Table

_PAIR = (
    Column("chain1", TEXT, "Author id of the chain that stays in place."),
    Column("chain2", TEXT, "Author id of the chain that `operator` moves."),
    Column("operator", TEXT, "On chain 2, as in `-x,y+1/2,-z`; `ncs` or `assembly` if not a triplet."),
)

NUCLEIC_INTERFACES = Table(
    "nucleic_interfaces",
    "unique interface over 35 Å² between a nucleic acid and a protein or another nucleic acid",
    (
        ENTRY_ID,
        Column("nucleic_interface_id", INT, "Rank among the entry's nucleic interfaces by area."),
        *_PAIR,
        Column("transform", DOUBLES, "The same in Cartesian space: three rows of rotation and shift."),
        Column("kind1", TEXT, "`protein`, `dna` or `rna`."),
        Column("kind2", TEXT, "`dna` or `rna`."),
        Column("area", DOUBLE, "Buried area per side (ΔASA).", "Å²"),
        Column("solvation_energy", FLOAT, "Solvation energy of binding; negative is favourable.", "kcal/mol"),
        Column(
            "n_base_pairs", INT, "Purine N1 and pyrimidine N3 atoms within 3.25 Å, as in Watson-Crick pairs."
        ),
        Column("n_clashes", INT, "Atom pairs within 2 Å that are there at the same time."),
        Column("in_lattice", BOOL, "Found in the crystal, rather than only in the file or an assembly."),
        Column("holds", BOOL, "It is not crystal packing, so every candidate keeps the two chains together."),
        Column(
            "role", TEXT, "Why: `base_pairing`, `binding_site`, `tertiary` or `no_lattice`; else `packing`."
        ),
    ),
    main=True,
)

LIGAND_BRIDGES = Table(
    "ligand_bridges",
    "ligand or metal that binds two protein chains, for each unique pair of them",
    (
        ENTRY_ID,
        Column("interface_id", INT, "The interface between the two chains; NULL if they have none."),
        *_PAIR,
        Column("ligand", TEXT, "Its component id."),
        Column("ligand_chain", TEXT, "The author's chain id of the ligand."),
        SEQ_NUM,
        ICODE,
        Column(
            "kind",
            TEXT,
            "`buffer` (an additive), `metal` (3 or more residues bind it), `surface_metal` or `ligand`.",
        ),
        Column("n_atoms", INT, "Its heavy atoms."),
        Column("area1", FLOAT, "Area per side that it buries with chain 1.", "Å²"),
        Column("area2", FLOAT, "The same with chain 2.", "Å²"),
        Column("n_bonded1", INT, "Residues of chain 1 that coordinate it or are bonded to it."),
        Column("n_bonded2", INT, "The same of chain 2."),
        Column("n_site_residues", INT, "The same of all protein chains around it."),
    ),
    main=True,
)
