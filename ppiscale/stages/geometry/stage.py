"""The first stage: list the sources, measure new and changed files, and drop the entries that left."""

from functools import partial

from ppiscale.engine.steps import Run
from ppiscale.errors import PpiscaleError, StructureError, as_text
from ppiscale.mirror.listing import Listing
from ppiscale.mirror.read import read_file
from ppiscale.mirror.sources import File
from ppiscale.stages.geometry import measure
from ppiscale.stages.geometry.tables import ENTRIES, GEOMETRY_TABLES
from ppiscale.store.declare import TableRows

SECONDS_PER_ENTRY, SECONDS_PER_GZIPPED_BYTE, GZIP_RATIO = 0.005, 1.5e-7, 4


def run_stage(run: Run, parameters: measure.GeometryParameters) -> None:
    listing = Listing(run.job.sources, run.draft.location.url)
    files, max_bytes = listing.files, run.job.max_file_mb * 1e6
    run.counts.update(n_inputs=len(files), n_passed_over=listing.n_passed_over)
    wanted = {
        key: f"{file.path} {file.size} {file.version} {file.size > max_bytes}" for key, file in files.items()
    }
    signature = (measure.GEOMETRY_VERSION, parameters)
    with run.step("geometry", GEOMETRY_TABLES, signature, wanted, _departed(run, listing)) as step:
        step.compute(
            partial(measure_file, parameters=parameters, max_bytes=max_bytes),
            payloads=lambda keys: {key: files[key] for key in keys},
            failed=failed_rows,
            seconds=lambda key: _rough_seconds(files[key]),
            setup=measure.warm_up,
        )


def measure_file(file: File, parameters: measure.GeometryParameters, max_bytes: float) -> TableRows:
    if file.size > max_bytes:
        raise StructureError(
            f"the file has {file.size / 1e6:,.1f} MB; the limit (max_file_mb) is {max_bytes / 1e6:g}"
        )
    rows = measure.measure_entry(read_file(file.path), as_text(file.path.rpartition("/")[2]), parameters)
    return {**rows, ENTRIES.name: {**rows[ENTRIES.name], "source": [as_text(file.path)]}}


def failed_rows(file: File, message: str) -> TableRows:
    return {ENTRIES.name: {"source": [as_text(file.path)], "status": ["failed"], "message": [message]}}


def allowed_removals(n_known: int) -> int:
    """More than a week's obsoletions, or a user's tidying, and far less than a lost disk or a broken sync."""
    return min(1000, max(n_known // 10, min(5, n_known // 2), 1))


def _departed(run: Run, listing: Listing) -> list[str]:
    """The stored entries that these sources used to hold."""
    stored = run.query("SELECT entry_id, source FROM entries")
    sources = dict(zip(stored["entry_id"].to_pylist(), stored["source"].to_pylist(), strict=True))
    absent = sources.keys() - listing.files.keys()
    departed = sorted(key for key in absent if key in listing.obsolete or listing.covers(sources[key]))
    missing = [key for key in departed if key not in listing.obsolete]
    n_known = len(sources) - len(absent) + len(departed)
    allowed = allowed_removals(n_known) if run.job.max_removed is None else run.job.max_removed
    if len(missing) > allowed:
        raise PpiscaleError(
            f"{len(missing):,} of {n_known:,} entries have disappeared, such as {sources[missing[0]]}. "
            "Is the mirror mounted and fully synced? Nothing was changed; "
            f"to drop them, pass --max-removed {len(missing)}"
        )
    return departed


def _rough_seconds(file: File) -> float:
    gzipped_bytes = file.size if file.path.endswith(".gz") else file.size / GZIP_RATIO
    return SECONDS_PER_ENTRY + gzipped_bytes * SECONDS_PER_GZIPPED_BYTE
