"""One run: lock the store, bring every stage up to date, and publish."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.engine.batch import VERSION
from ppiscale.engine.cluster import Cluster
from ppiscale.engine.options import Options
from ppiscale.engine.steps import Run, digest
from ppiscale.errors import PpiscaleError, as_text, one_line
from ppiscale.history.runs import FAILURES_SQL, record_run
from ppiscale.store.caches import refresh_caches
from ppiscale.store.compact import clean_up, compact
from ppiscale.store.draft import Draft, open_draft
from ppiscale.store.journal import Journal
from ppiscale.store.location import StoreError
from ppiscale.sweep.job import STAGES, Stage, gather_options, validate
from ppiscale.sweep.settings import apply_settings
from ppiscale.urls import absolute
from ppiscale.verdicts.thresholds import load_thresholds

LIBRARIES = ("dask", "duckdb", "gemmi", "numba", "numpy", "pyarrow")


@dataclass(frozen=True)
class Summary:
    run: dict[str, Any]  # its row in `runs`
    failures: list[dict[str, Any]]  # `entry_id`, `source`, `message` and `stale` of those that failed in it
    notes: list[str]


def run(*sources: str | Path, config: str | Path | None = None, **options: Any) -> Summary:
    """`ppiscale run` from Python. The options are those of a job file; `store` is required.

    A script that starts a local cluster must do so under `if __name__ == "__main__":`.
    """
    options = {key: str(value) if isinstance(value, Path) else value for key, value in options.items()}
    asked = gather_options(config, sources=[str(source) for source in sources] or None, **options)
    job = validate(asked, config)
    for option, path in ("sequences", job.sequences), ("msas", job.msas):
        if path is not None and not Path(path).exists():  # said now, and not after hours of geometry
            raise PpiscaleError(f"{option}: {path} does not exist")
    places = [as_text(absolute(source)) for source in job.sources]
    return run_stages(asked, job, STAGES, places, job_id=sorted(places))


def run_stages(
    asked: dict[str, Any], job: Options, stages: Sequence[Stage], sources: list[str], job_id: object
) -> Summary:
    """`job` is what was `asked` for, validated; the store adds the settings that it remembers.

    An interrupted attempt is resumed only by one with the same `job_id`.
    """
    started, clock = datetime.now(UTC), time.monotonic()
    models = _read_models(job.models)
    with open_draft(job.store, CATALOGUE) as draft:
        job, setting_changes, notes = apply_settings(draft, asked, job, models)
        with Cluster(job.workers, job.scheduler, job.worker_wait) as cluster:
            if job.scheduler:
                cluster.client  # noqa: B018 (a wrong address is reported now, even on a night without work)
            state = Run(job, draft, Journal(draft, digest(job_id)), cluster, notes)
            for stage in stages:
                stage.run(state, getattr(job, stage.name))
        refresh_caches(draft)
        with draft.models_folder() as folder:
            thresholds = {name: item.value for name, item in load_thresholds(job.thresholds, folder).items()}
        facts = {
            "run_id": started.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "finished": datetime.now(UTC).replace(tzinfo=None),
            "seconds": time.monotonic() - clock,
            "sources": sources,
            "version": VERSION,
            "versions": json.dumps(state.versions | {name: version(name) for name in LIBRARIES}),
            "parameters": json.dumps(job.model_dump(mode="json") | {"thresholds": thresholds}),
            "n_resumed_batches": state.journal.resumed_batches,
            "setting_changes": setting_changes,
            **state.counts,
        }
        touched = _touched_entries(draft)
        row = record_run(draft, touched, state.moved, facts)
        failures = draft.query(f"{FAILURES_SQL} ORDER BY source", touched).to_pylist()
        draft.publish()
        try:
            compact(draft, only_urgent=True)
            clean_up(draft, job.keep_hours)
        except StoreError as error:
            state.notes.append(f"The results are published, but tidying up failed: {error}")
    return Summary(row, failures, state.notes)


def _touched_entries(draft: Draft) -> list[str]:
    """Those measured or dropped since the published snapshot, by this attempt or an interrupted one."""
    old = {layer.keys for layer in draft.published.layers("stamps_geometry")}
    layers = draft.layers("stamps_geometry")
    touched = {key for layer in layers if layer.keys not in old for key in draft.keys(layer).to_pylist()}
    if not old.intersection(layer.keys for layer in layers):  # a layer of deletions went with them
        touched.update(draft.published.query("SELECT entry_id FROM entries")[0].to_pylist())
    return sorted(touched)


def _read_models(folder: str | None) -> dict[str, str]:
    """A user's models go into the manifest, so that readers on other hosts judge as the run did."""
    if folder is None:
        return {}
    connect_in_memory({}, models_dir=folder).close()  # a broken model is reported before the sweep
    try:
        models = {
            path.name: path.read_text(encoding="utf-8-sig") for path in sorted(Path(folder).glob("*.json"))
        }
    except (OSError, UnicodeDecodeError) as error:
        raise PpiscaleError(f"{folder}: {one_line(error)}") from error
    if not models:
        raise PpiscaleError(f"{folder}: no models (*.json) there")
    return models
