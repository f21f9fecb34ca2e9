"""The first stage: list the sources, measure new and changed files, and drop the entries that left."""

import time
from functools import partial
from pathlib import Path

from ppiscale.errors import PpiscaleError, StructureError
from ppiscale.pipeline import measure
from ppiscale.pipeline.batch import ReadError, Rows, as_text
from ppiscale.pipeline.listing import Listing
from ppiscale.pipeline.sources import File
from ppiscale.pipeline.stage import Run
from ppiscale.store.location import filesystem, is_url, one_line
from ppiscale.store.tables.geometry import ENTRIES, GEOMETRY_TABLES

READ_PAUSES = (0.2, 1.0, None)  # after each attempt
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


def measure_file(file: File, parameters: measure.GeometryParameters, max_bytes: float) -> Rows:
    if file.size > max_bytes:
        raise StructureError(
            f"the file has {file.size / 1e6:,.1f} MB; the limit (max_file_mb) is {max_bytes / 1e6:g}"
        )
    rows = measure.measure_entry(read_file(file.path), as_text(file.path.rpartition("/")[2]), parameters)
    return {**rows, ENTRIES.name: {**rows[ENTRIES.name], "source": [as_text(file.path)]}}


def failed_rows(file: File, message: str) -> Rows:
    return {ENTRIES.name: {"source": [as_text(file.path)], "status": ["failed"], "message": [message]}}


def read_file(path: str) -> bytes:
    for pause in READ_PAUSES:
        try:
            if is_url(path):
                fs, inner = filesystem(path)
                return bytes(fs.cat_file(inner))
            if Path(path).exists() and not Path(path).is_file():  # opening a pipe would block
                raise StructureError("not a regular file")
            return Path(path).read_bytes()
        except (PpiscaleError, MemoryError):
            raise
        except Exception as error:  # each filesystem has its own exceptions
            if pause is None or isinstance(error, FileNotFoundError | PermissionError):
                cause = (
                    "No such file or directory" if isinstance(error, FileNotFoundError) else one_line(error)
                )
                raise ReadError(f"cannot read {path}: {cause}") from error
            time.sleep(pause)
    raise AssertionError("the last attempt returns or raises")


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
