"""Joins what a run was asked for with the settings that its store remembers, and says what changes."""

import dataclasses
import difflib
from pathlib import Path
from typing import Any

from ppiscale.engine.options import Options
from ppiscale.errors import PpiscaleError
from ppiscale.history.settings import Settings, flattened, remembered_settings
from ppiscale.store.draft import Draft
from ppiscale.sweep.job import PATH_SETTINGS, STAGES, overlay, validate
from ppiscale.urls import absolute
from ppiscale.verdicts.thresholds import load_thresholds

LIMITS = ("entry_timeout", "entry_memory_gb", "max_file_mb", "keep_hours")
SECTIONS = ("thresholds", *(stage.name for stage in STAGES))
REMEMBERED = (*PATH_SETTINGS, *LIMITS, *SECTIONS)


def apply_settings(
    draft: Draft, asked: dict[str, Any], job: Options, models: dict[str, str]
) -> tuple[Options, list[str], list[str]]:
    """Put the settings in force into the draft. Returns the job with them, the changes, and notes."""
    manifest, before = draft.manifest, remembered_settings(draft.published)
    old_values = _defaults(draft) | flattened(before)
    kept = {name: value for name, value in flattened(before).items() if not _is_reset(name, job.reset)}
    if "models" in asked or "models" not in kept:
        manifest.models = models
    defaults = _defaults(draft)
    _check_names(job.reset, {"all", *REMEMBERED, *defaults, *old_values})
    # A threshold or parameter may have gone with an upgrade, or with the user's models.
    with draft.models_folder() as folder:
        refused = {
            f"thresholds.{name}" for name in manifest.thresholds.keys() - draft.usable_thresholds(folder)
        }
    kept = {name: value for name, value in kept.items() if name in defaults and name not in refused}
    given = _given(asked, job, sequences_are_known="sequences" in kept)
    manifest.settings = settings = overlay(_nested(kept), given)

    absent = [
        name for name in ("sequences", "msas") if settings.get(name) and not Path(settings[name]).exists()
    ]
    notes = [
        f"The remembered {name} ({settings[name]}) cannot be found, so only the store's alignments are used. "
        f"`--reset {name}` forgets that path."
        for name in absent
    ]
    job = validate({"sequences": ""} | asked | settings | dict.fromkeys(absent, ""))
    with draft.models_folder() as folder:
        load_thresholds(job.thresholds, folder)
    manifest.keep_hours, manifest.thresholds = job.keep_hours, dict(job.thresholds)

    changes = [
        f"{name}: {_shown(old)} -> {_shown(new)}"
        for name, new in (dict.fromkeys(flattened(before)) | defaults | flattened(settings)).items()
        if (old := old_values.get(name)) != new and {old, new} != {None, ""}
    ]
    if manifest.models != draft.published.manifest.models and before.get("models") == settings.get("models"):
        changes.append(f"models: other files in {settings.get('models')}")
    if in_force := [name for name in kept.keys() - flattened(given).keys() if kept[name] != defaults[name]]:
        notes.append(
            f"Remembered settings: {', '.join(f'{n} = {_shown(kept[n])}' for n in sorted(in_force))}."
        )
    return job, sorted(changes) if manifest.run else [], notes


def _given(asked: dict[str, Any], job: Options, sequences_are_known: bool) -> Settings:
    """As validated, and with absolute paths, which mean the same from any working folder."""
    values = job.model_dump(mode="json")
    given = {name: values[name] for name in LIMITS if name in asked}
    for name in SECTIONS:
        if name in asked:  # from Python, a section may also be its whole dataclass
            chosen = asked[name] if isinstance(asked[name], dict) else values[name]
            given[name] = {key: values[name][key] for key in chosen}
    for name in PATH_SETTINGS:
        # The default database is remembered too, since another account has another.
        if name in asked or (name == "sequences" and job.sequences and not sequences_are_known):
            given[name] = absolute(values[name]) if values[name] else ""
    return {name: value for name, value in given.items() if value != {}}


def _defaults(draft: Draft) -> dict[str, Any]:
    with draft.models_folder() as folder:
        thresholds = {name: item.default for name, item in load_thresholds(None, folder).items()}
    return flattened(
        {name: Options.model_fields[name].default for name in (*PATH_SETTINGS, *LIMITS)}
        | {stage.name: dataclasses.asdict(stage.parameters()) for stage in STAGES}
        | {"thresholds": thresholds}
    )


def _is_reset(name: str, reset: list[str]) -> bool:
    return not {"all", name, name.partition(".")[0]}.isdisjoint(reset)


def _check_names(reset: list[str], known: set[str]) -> None:
    for name in set(reset) - known:
        close = [other for other in known if other.endswith(f".{name}")] or difflib.get_close_matches(
            name, known
        )
        raise PpiscaleError(
            f"reset: no setting is called {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
        )


def _nested(flat: dict[str, Any]) -> Settings:
    settings: Settings = {}
    for name, value in flat.items():
        section, _, key = name.partition(".")
        settings = overlay(settings, {section: {key: value} if key else value})
    return settings


def _shown(value: object) -> str:
    return (
        "none" if value is None or value == "" else f"{value:g}" if isinstance(value, float) else str(value)
    )
