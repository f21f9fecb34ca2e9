"""Protein-protein interfaces and their residues."""

import pyarrow as pa

from ppiscale.stages.geometry.tables.columns import (
    ICODE,
    INTERFACE_ID,
    SEQ_NUM,
    TYPE_ID,
)
from ppiscale.store.declare import (
    BOOL,
    DOUBLE,
    DOUBLES,
    ENTRY_ID,
    FLOAT,
    INT,
    INTS,
    TEXT,
    Column,
    Table,
)

INTERFACES = Table(
    "interfaces",
    "unique protein-protein interface over 35 Å²",
    (
        ENTRY_ID,
        INTERFACE_ID,
        TYPE_ID,
        Column("chain1", TEXT, "Author id of the chain that stays in place."),
        Column("chain2", TEXT, "Author id of the chain that `operator` moves."),
        Column("operator", TEXT, "On chain 2, as in `-x,y+1/2,-z`; `ncs` or `assembly` if not a triplet."),
        Column("transform", DOUBLES, "The same in Cartesian space: three rows of rotation and shift."),
        Column("area", DOUBLE, "Buried area per side (ΔASA).", "Å²"),
        Column("n_beta_contacts", INT, "β-contacts between the two sides."),
        Column("sum_b", DOUBLE, "ΣB: summed normalised B-factor of the interfacial atoms."),
        Column("avg_sum_b", DOUBLE, "avgΣB: ΣB / ln(residues of the shorter chain + 1)."),
        Column("no_b", INT, "No.B: interfacial atoms with a negative normalised B-factor."),
        Column("avg_no_b", DOUBLE, "avgNo.B: No.B / ln(residues of the shorter chain + 1)."),
        Column("avg_sum_b_no_b", DOUBLE, "avgΣB × avgNo.B / 100."),
        Column("avg_area", DOUBLE, "avgΔASA: area / ln(residues of the shorter chain + 1).", "Å²"),
        Column("no_b_reason", TEXT, "Why the B-factor features are NULL; NULL where they are not."),
        Column("buried_b", FLOAT, "Mean normalised B-factor of the buried area."),
        Column("surface_b", FLOAT, "Mean normalised B-factor of the two chains' surfaces."),
        Column("in_lattice", BOOL, "Found in the crystal, rather than only in the file or an assembly."),
        Column("homomeric", BOOL, "Both sides are the same protein."),
        Column("twofold", BOOL, "A two-fold axis relates the sides, within 15° and 3 Å."),
        Column("rotation", FLOAT, "Rotation between the sides; NULL for different proteins.", "°"),
        Column("screw", FLOAT, "Shift along that rotation's axis; NULL for different proteins.", "Å"),
        Column("closes", BOOL, "Its type alone builds a finite assembly, not an endless fibre or sheet."),
        Column("symmetric", BOOL, "It closes, and a rotation with under 3 Å of screw relates the sides."),
        Column("joins_proteins", BOOL, "Its type is the largest link that two different proteins have."),
        Column("avidity", FLOAT, "Area buried per join when its type enlarges the assembly, in interfaces."),
        Column("builds_on", INT, "The larger type whose parts it then joins; NULL if single chains."),
        Column("lacks_side_chains", BOOL, "One side has none, so `p_biological` is NULL."),
        Column("alternatives", BOOL, "The chains are partly occupied and take each other's place."),
        Column("relative_area", FLOAT, "Buried share of a chain's surface, on the side where it is larger."),
        Column("shorter_chain", FLOAT, "Modelled residues of the shorter chain."),
        Column(
            "extension", FLOAT, "Each chain's surface over atoms^0.76 (geometric mean); low if compact.", "Å²"
        ),
        Column("apolar_share", FLOAT, "Share of the area that belongs to carbon and sulfur."),
        Column("surface_apolar_share", FLOAT, "The same share of the two chains' whole surfaces."),
        Column("backbone_share", FLOAT, "Share of the area that belongs to the backbone."),
        Column(
            "terminal_share", FLOAT, "Share of the area from the 8 residues at each end of chains over 40."
        ),
        Column("remaining_share", FLOAT, "Surface that the buried atoms keep, over the area that they lose."),
        Column("composition", pa.list_(FLOAT), "Shares of the area by residue: ARNDCQEGHILKMFPSTWYV, other."),
        Column("solvation_energy", FLOAT, "Solvation energy of binding; negative is favourable.", "kcal/mol"),
        Column("n_hydrogen_bonds", INT, "Donor-acceptor β-contacts under 3.5 Å."),
        Column("n_salt_bridges", INT, "Residue pairs with opposite charges within 4 Å."),
        Column("n_disulfides", INT, "Cysteine sulfur pairs within 2.5 Å."),
        Column("n_clashes", INT, "Other atom pairs within 2 Å that are there at the same time."),
        Column("n_overlaps", INT, "Atom pairs within 2 Å whose occupancies add up to one or less."),
        Column("n_close_contacts", INT, "Atom pairs within 4 Å."),
        Column("n_apolar_contacts", INT, "Pairs of carbon or sulfur atoms within 4.5 Å."),
        Column("n_side_chain_contacts", INT, "Those between two side chains."),
        Column("n_like_charges", INT, "Pairs of like-charged atoms within 5 Å."),
        Column("n_interfacial_atoms", INT, "Atoms with a β-contact that pass the local-contact filter."),
        Column("n_buried_atoms", INT, "Atoms that lose surface."),
        Column("n_fully_buried_atoms", INT, "Atoms that lose all of it."),
        Column("n_residues", INT, "Residues that lose surface, on both sides."),
        Column("n_core_residues", INT, "Residues that lose over 95% of it."),
        Column("shape_complementarity", FLOAT, "How closely and squarely the two surfaces meet; 1 at best."),
        Column("mean_gap", FLOAT, "Mean distance from the buried surface to the other side's.", "Å"),
        Column("flatness", FLOAT, "Length of the buried surface's mean normal; low if the sides wrap round."),
        Column("width", FLOAT, "Standard deviation of the buried area along its second longest axis.", "Å"),
        Column("circularity", FLOAT, "`width` over the same along the longest axis."),
        Column(
            "separation", FLOAT, "Distance between the chains' centres over their summed radii of gyration."
        ),
        Column("n_patches", INT, "Separate patches of touching residues that bury over 20 Å² per side."),
        Column("patch_share", FLOAT, "Share of the area in the largest patch."),
        Column(
            "apolar_patch_share", FLOAT, "Share of the area in the largest patch of hydrophobic residues."
        ),
        Column("n_segments", INT, "Stretches of sequence in the interface, on both sides."),
        Column("n_sheet_bonds", INT, "Backbone hydrogen bonds that continue a β-sheet across the interface."),
        Column("helix_share", FLOAT, "Share of the area from helices."),
        Column(
            "n_knobs", INT, "Helical residues packed among four of the other side's, as in a coiled coil."
        ),
        Column("arm_share", FLOAT, "Share of the area from residues that stand clear of their own chain."),
        Column("n_swapped_residues", INT, "Residues held more by the other chain than by their own."),
        Column(
            "tag_share", FLOAT, "Share of the area from purification tags and what proteases leave of them."
        ),
        Column(
            "hydropathy", FLOAT, "Mean hydrophobicity of the buried area, on Fauchère and Pliska's scale."
        ),
        Column("surface_hydropathy", FLOAT, "The same of the two chains' whole surfaces."),
        Column("hydropathy_pairing", FLOAT, "Mean product of the hydrophobicities of touching residues."),
        Column("charge_pairing", FLOAT, "Mean product of their charges; negative if they attract."),
        Column("n_self_contacts", INT, "Residues that touch their own copy, as along a two-fold axis."),
        Column("in_membrane", BOOL, "Both chains have the hydrophobic belt of a membrane protein."),
        Column("membrane_angle", FLOAT, "Angle between the belts, over 90 if head to tail; else NULL.", "°"),
        Column("membrane_shift", FLOAT, "Distance between the belts' middles, across the membrane.", "Å"),
    ),
    main=True,
)

INTERFACE_RESIDUES = Table(
    "interface_residues",
    "residue in an interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("side", INT, "1 for `chain1`, 2 for `chain2`."),
        SEQ_NUM,
        ICODE,
        Column("residue_name", TEXT, "The residue's component id."),
        Column("position", INT, "1-based place in `chains.sequence`."),
        Column("buried_area", FLOAT, "Area that the other side buries.", "Å²"),
        Column("free_area", FLOAT, "Accessible area in the chain alone.", "Å²"),
        Column("b_norm", FLOAT, "Mean normalised B-factor of its atoms, -1 to 1."),
    ),
    main=True,
)

INTERFACE_CONTACTS = Table(
    "interface_contacts",
    "interface type (its largest copy), with the residue pairs that have atoms within 5 Å",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("positions1", INTS, "For each pair, the place in chain 1's sequence."),
        Column("positions2", INTS, "For each pair, the place in chain 2's sequence."),
    ),
)
