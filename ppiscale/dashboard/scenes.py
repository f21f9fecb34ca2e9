"""What each 3D viewer draws, as data for static/viewer.js."""

from dataclasses import dataclass

import numpy as np
from flask import url_for

from ppiscale.dashboard.facts import Sites
from ppiscale.export.coordinates import chain_names
from ppiscale.store.declare import Record

SIDE_COLOURS = ("#a9c9bb", "#d9cba8")  # neither is on a scale below
NO_VALUE = "#8b949e"


@dataclass(frozen=True)
class Scale:
    column: str
    low: float
    high: float
    low_words: str
    high_words: str
    stops: tuple[str, ...]

    def colour(self, value: float | None) -> str:
        if value is None:
            return NO_VALUE
        places = np.linspace(self.low, self.high, len(self.stops))
        channels = zip(*(bytes.fromhex(stop[1:]) for stop in self.stops), strict=True)
        return "#" + bytes(round(np.interp(value, places, channel)) for channel in channels).hex()


SCALES = {
    "b": Scale("b_norm", -1, 1, "−1 rigid", "+1 mobile", ("#2166ac", "#f2f2f2", "#c2242f")),
    "site": Scale("p_site", 0, 0.6, "0 unlikely site", "0.6 or more", ("#f2f2f2", "#c58fd6", "#5b127e")),
}


def assembly_scene(entry_key: str, kind: str, key: object) -> Record:
    return {"url": url_for("structures.view", entry_id=entry_key, kind=kind, id=key)}


def interface_scene(
    entry_key: str, interface: Record, residues: list[Record], sites: Sites, colour: str
) -> Record:
    """Residues are keyed `chain number icode`, with the chain names of the exported file."""
    names = chain_names([interface["chain1"], interface["chain2"]])
    scale = SCALES[colour]
    buried = {(row["side"], row["seq_num"], row["icode"]): row for row in residues}
    painted = {**sites, **buried} if colour == "site" else buried

    def key(side: int, seq_num: int, icode: str) -> str:
        return f"{names[side - 1]} {seq_num} {icode}"

    return assembly_scene(entry_key, "interface", interface["interface_id"]) | {
        "chains": dict(zip(names, SIDE_COLOURS, strict=True)),
        "colours": {key(*residue): scale.colour(row[scale.column]) for residue, row in painted.items()},
        "buried": [key(*residue) for residue in buried],
        "legend": [
            *((f"side {side}, chain {interface[f'chain{side}']}", SIDE_COLOURS[side - 1]) for side in (1, 2)),
            ("no value", NO_VALUE),
        ],
    }
