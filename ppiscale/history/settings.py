"""The settings that a store remembers from run to run."""

import json
from typing import Any

from ppiscale.store.snapshot import Snapshot
from ppiscale.urls import absolute

Settings = dict[str, Any]
"""As in a job file: single values, and a dictionary for the thresholds and for each stage."""

# Version 0.1 recorded every value, given or not. One that equals its default of that time was not chosen.
DEFAULTS_OF_0_1: Settings = {
    "entry_timeout": 1800,
    "entry_memory_gb": 8,
    "max_file_mb": 1000,
    "keep_hours": 12,
    "geometry": {"contact_gap": 2.8, "beta_angle": 85, "min_area": 35},
    "bindml": {
        "trees": "chain",
        "matrices": "refitted",
        "max_sequences": 100,
        "min_sequences": 10,
        "site_threshold": 0,
    },
    "relatives": {
        "enabled": True,
        "min_identity": 0.3,
        "min_coverage": 0.6,
        "protein_identity": 0.9,
        "cell_tolerance": 0.05,
        "min_overlap": 0.2,
    },
}


def remembered_settings(snapshot: Snapshot) -> Settings:
    """Those that runs were given and that nobody has reset. Whatever is absent has its default."""
    if snapshot.manifest.settings is not None:
        return snapshot.manifest.settings
    recorded = snapshot.query("SELECT parameters FROM runs WHERE parameters IS NOT NULL ORDER BY number")
    jobs = [json.loads(text) for text in recorded[0].to_pylist()]
    last = jobs[-1] if jobs else {}
    settings = _chosen({"relatives": last.get("support", {})} | last, DEFAULTS_OF_0_1)
    if snapshot.manifest.thresholds:
        settings["thresholds"] = snapshot.manifest.thresholds
    if snapshot.manifest.models:
        settings["models"] = last.get("models") or "(unknown folder)"
    # The stored alignments outlived a run without these.
    for job in jobs:
        settings |= {name: absolute(job[name]) for name in ("sequences", "msas") if job.get(name)}
    return settings


def flattened(settings: Settings) -> dict[str, Any]:
    """By dotted names, such as `thresholds.flag`."""
    flat: dict[str, Any] = {}
    for name, value in sorted(settings.items()):
        flat |= (
            {f"{name}.{key}": value[key] for key in sorted(value)}
            if isinstance(value, dict)
            else {name: value}
        )
    return flat


def _chosen(values: Settings, defaults: Settings) -> Settings:
    chosen = {}
    for name in defaults.keys() & values.keys():
        if isinstance(defaults[name], dict):
            if section := _chosen(values[name], defaults[name]):
                chosen[name] = section
        elif values[name] != defaults[name]:
            chosen[name] = values[name]
    return chosen
