"""Drops entries from a store, and brings what was derived from them up to date."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.errors import PpiscaleError, as_text
from ppiscale.mirror.sources import Source
from ppiscale.names import extended_id
from ppiscale.stages.geometry.stage import drop_entries
from ppiscale.store.snapshot import Snapshot
from ppiscale.sweep.job import STAGES, gather_options, validate
from ppiscale.sweep.run import Summary, run_stages


def forget(*targets: str | Path, store: str | Path, **options: Any) -> Summary:
    """`ppiscale forget` from Python. Reviews stay, and count again if their entries return."""
    names = [str(target) for target in targets]
    matching(open_snapshot(store), names)  # a mistyped store or target changes nothing
    first = STAGES[0]._replace(run=lambda run, _: drop_entries(run, matching(run.draft.published, names)))
    asked = gather_options(sources=names, store=str(store), **options)
    job = validate(asked | {"sequences": ""})  # forgetting starts no search in the default database
    # A journal of its own, or a later `forget` would finish what this one was interrupted at.
    return run_stages(asked, job, [first, *STAGES[1:]], [], job_id=("forget", names))


def matching(snapshot: Snapshot, targets: Sequence[str]) -> dict[str, str]:
    """The paths of the entries that `targets` name: ids, or sources, which need not exist any more."""
    rows = snapshot.query("SELECT entry_id, source FROM entries ORDER BY 1")
    sources = dict(zip(rows["entry_id"].to_pylist(), rows["source"].to_pylist(), strict=True))
    found = {}
    for target in targets:
        if (key := extended_id(target)) in sources:
            found[key] = sources[key]
            continue
        source = Source(as_text(target))
        held = {key: path for key, path in sources.items() if source.is_file_at(path) or source.below(path)}
        if not held:
            raise PpiscaleError(
                f"the store {snapshot.location.url} has no entry {target!r}, and none from {source.location}"
            )
        found |= held
    return found
