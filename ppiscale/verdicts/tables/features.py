"""The inputs of the fitted models."""

from pathlib import Path

from ppiscale.stages.geometry.tables.columns import (
    CANDIDATE_ID,
    INTERFACE_ID,
    STOICHIOMETRY,
    SUBUNITS,
    SYMMETRY,
    TYPE_ID,
)
from ppiscale.store.declare import BOOL, DOUBLE, ENTRY_ID, Column, View

SQL = Path(__file__).parents[1] / "sql"

AS_MEASURED = (
    *(
        "area",
        "n_fully_buried_atoms",
        "n_side_chain_contacts",
        "n_hydrogen_bonds",
        "n_disulfides",
        "solvation_energy",
    ),
    *(
        "apolar_share",
        "surface_apolar_share",
        "terminal_share",
        "backbone_share",
        "remaining_share",
        "buried_b",
    ),
    *(
        "relative_area",
        "shape_complementarity",
        "mean_gap",
        "flatness",
        "width",
        "circularity",
        "separation",
    ),
    *(
        "patch_share",
        "apolar_patch_share",
        "helix_share",
        "arm_share",
        "tag_share",
        "hydropathy",
        "hydropathy_pairing",
    ),
    *("charge_pairing", "n_self_contacts", "n_sheet_bonds", "n_knobs", "n_swapped_residues", "n_patches"),
)

INTERFACE_FEATURES = View(
    "interface_features",
    "interface, with what its two chains alone show",
    (
        ENTRY_ID,
        INTERFACE_ID,
        TYPE_ID,
        Column("alternatives", BOOL, "The chains take each other's place."),
        Column("lacks_side_chains", BOOL, "One side has none."),
        Column("fully_buried_atoms", DOUBLE, "`n_fully_buried_atoms` per buried atom."),
        Column("core_residues", DOUBLE, "`n_core_residues` per buried atom."),
        Column("hydrogen_bonds", DOUBLE, "`n_hydrogen_bonds` per buried atom."),
        Column("like_charges", DOUBLE, "`n_like_charges` per buried atom."),
        Column("side_chain_contacts", DOUBLE, "`n_side_chain_contacts` per buried atom."),
        Column("salt_bridges", DOUBLE, "`n_salt_bridges` per buried atom."),
        Column("contact_density", DOUBLE, "`n_beta_contacts` per Å²."),
        *(Column(name, DOUBLE, "As in `interfaces`.") for name in AS_MEASURED),
        Column("apolar_contrast", DOUBLE, "`apolar_share` - `surface_apolar_share`."),
        Column("hydropathy_contrast", DOUBLE, "`hydropathy` - `surface_hydropathy`."),
        Column("fragmentation", DOUBLE, "`n_segments` per residue."),
        Column("lysine_share", DOUBLE, "Share of the area from Lys."),
        Column("glycine_share", DOUBLE, "Share of the area from Gly."),
        Column("peptide_length", DOUBLE, "`shorter_chain`, up to 60."),
        Column("same_protein", DOUBLE, "1 if `homomeric`."),
        Column("on_twofold_axis", DOUBLE, "1 if `twofold`."),
        Column("b_per_atom", DOUBLE, "`sum_b` per buried atom; NULL without B-factors."),
        Column("aliphatic_share", DOUBLE, "Share of the area from Cys, Ile, Leu, Met and Val."),
        Column("aromatic_share", DOUBLE, "Share of the area from Phe, Trp and Tyr."),
        Column("acidic_share", DOUBLE, "Share of the area from Asp and Glu."),
        Column("arginine_share", DOUBLE, "Share of the area from Arg."),
        Column("log_chain_length", DOUBLE, "ln(`shorter_chain`)."),
        Column("log_extension", DOUBLE, "ln(`extension`)."),
        Column("b_contrast", DOUBLE, "`buried_b` - `surface_b`; NULL without B-factors."),
        Column("small_area", DOUBLE, "ln(`area`), up to 400 Å²."),
        Column("lattice_area", DOUBLE, "ln(`area`), from 400 Å² up."),
        Column("lattice_chain_length", DOUBLE, "`log_chain_length`."),
        Column("lattice_extension", DOUBLE, "`log_extension`."),
        Column("outside_lattice", DOUBLE, "1 if the entry has no lattice."),
        Column(
            "lopsided",
            DOUBLE,
            (
                "Lack of symmetry: 0 if `symmetric` or `joins_proteins`, 0.5 for another finite contact "
                "between different proteins, else 1."
            ),
        ),
        Column("joins_proteins", DOUBLE, "As in `interfaces`."),
        Column("conservation", DOUBLE, "`core_conservation_z`; NULL without an alignment."),
    ),
    SQL,
)


IMPOSSIBLE = Column("impossible", BOOL, "Its chains run through each other, or take each other's place.")

TYPE_FEATURES = View(
    "type_features",
    "interface type, with what its surroundings add to `p_biological`",
    (
        ENTRY_ID,
        TYPE_ID,
        Column("pair_log_odds", DOUBLE, "The mean of its copies' log-odds in `pair_scores`."),
        Column(
            "rival_log_odds",
            DOUBLE,
            "That of the best other finite type between the same proteins; at least -1.",
        ),
        Column(
            "base_log_odds", DOUBLE, "That of the type on which it builds; NULL if it joins single chains."
        ),
        Column("log_avidity", DOUBLE, "ln(`interfaces.avidity`)."),
        Column("avidity_gain", DOUBLE, "The same, times the probability of the type on which it builds."),
        Column("builds_finite_parts", DOUBLE, "1 unless it makes an endless fibre or sheet."),
        Column("rotational", DOUBLE, "1 if it does so by a rotation without a screw."),
        Column("same_protein", DOUBLE, "1 if both sides are one protein."),
        Column("joins_proteins", DOUBLE, "As in `interfaces`."),
        Column("covalent", DOUBLE, "1 if a disulfide crosses it, and it builds finite parts."),
        Column("bridging_metal", DOUBLE, "1 if a well-coordinated metal binds both sides."),
        Column(
            "root_ligand_area",
            DOUBLE,
            "Square root of what ligands, buffer aside, bury on their lesser side.",
        ),
        Column("defies_membrane", BOOL, "Its two chains could not lie in one membrane."),
        Column("with_own_copy", DOUBLE, "1 if an operator alone, and no second chain, makes it."),
        Column("log_copies", DOUBLE, "ln of its independent copies in the entry."),
        Column("with_peptide", DOUBLE, "1 if one side has under 20 residues."),
        Column("link_log_odds", DOUBLE, "`pair_log_odds` if it `joins_proteins`, and otherwise 0."),
        Column("share_of_chains", DOUBLE, "The share of its proteins' chains that have it."),
        Column(
            "in_larger_host", DOUBLE, "1 if it is `rotational`, and only candidates beyond a dimer hold it."
        ),
        Column("in_no_candidate", DOUBLE, "1 if no candidate holds it."),
        IMPOSSIBLE,
    ),
    SQL,
)

CANDIDATE_FEATURES = View(
    "candidate_features",
    "candidate assembly, with the inputs of its probability",
    (
        ENTRY_ID,
        CANDIDATE_ID,
        SUBUNITS,
        STOICHIOMETRY,
        SYMMETRY,
        Column("log_chance", DOUBLE, "ln of the chance that the biological types build exactly it."),
        Column("uneven", DOUBLE, "1 if copies of one protein end up in parts of different sizes."),
        Column("lacks_symmetry", DOUBLE, "1 if it has several copies of a protein, and no symmetry."),
        Column("higher_symmetry", DOUBLE, "1 if it has more symmetry than one two-fold axis."),
        Column(
            "buried_percent", DOUBLE, "The percentage of its molecules' surface that its largest part buries."
        ),
        Column("energy_per_subunit", DOUBLE, "That part's solvation energy per subunit.", "kcal/mol"),
        Column("log_subunits", DOUBLE, "ln(`subunits`). These three are NULL with several proteins."),
        Column("n_proteins_apart", DOUBLE, "The entry's different proteins that its largest part lacks."),
        Column("oligomer", DOUBLE, "1 unless it leaves every chain alone."),
        Column(
            "n_protein_links", DOUBLE, "Its types that are the largest link between two different proteins."
        ),
        IMPOSSIBLE,
    ),
    SQL,
)
