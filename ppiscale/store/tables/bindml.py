"""What BindML+ finds: alignments, scores of surface residues, and their summaries by chain and interface."""

from ppiscale.store.declare import DOUBLE, ENTRY_ID, INT, Column, Table
from ppiscale.store.tables.geometry import INTERFACE_ID

INTERFACE_EVOLUTION = Table(
    "interface_evolution",
    "interface",
    (
        ENTRY_ID,
        INTERFACE_ID,
        Column("n_scored_sides", INT, "Sides with BindML+ scores, 0 to 2. The rest are means over those."),
        Column("mean_dl_z", DOUBLE, "Mean `dl_z` of the interface's residues; lower is more like a site."),
        Column("mean_tl_z", DOUBLE, "Mean `tl_z` of the interface's residues; higher is more permanent."),
        Column("mean_p_site", DOUBLE, "Mean `p_site` of the interface's residues."),
        Column(
            "core_conservation",
            DOUBLE,
            "Conservation of the interface's core less that of the rest of the surface, in standard "
            "deviations of the surface; higher means that the core is more conserved.",
        ),
    ),
)
