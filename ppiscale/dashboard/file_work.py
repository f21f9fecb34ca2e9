"""What the child process does with structure files. The server itself loads none of the science."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Record

SAVED_AUDIT = ".audit"  # an upload's name never starts with a dot


def audit_file(
    path: Path, job: Record, thresholds: Mapping[str, float], models_dir: str | Path | None, store: str | None
) -> dict[str, pa.Table]:
    """The file's tables. The whole result is saved beside it, for its report and its annotated copy."""
    result = _audit(path, job, thresholds=thresholds, models_dir=models_dir, store=store)
    path.with_name(SAVED_AUDIT).write_bytes(pickle.dumps(result))
    return dict(result.tables)


def report_of(folder: Path) -> str:
    from ppiscale.export.entry_report import Report

    return Report(pickle.loads((folder / SAVED_AUDIT).read_bytes())).html()


def annotated_mmcif(folder: Path) -> bytes:
    from ppiscale.export.annotate import annotated

    return annotated(pickle.loads((folder / SAVED_AUDIT).read_bytes()), "annotated.cif").data


def corrected_mmcif(source: str, job: Record, candidate: Record) -> bytes:
    """An entry's file with a stored candidate as its assembly."""
    from ppiscale.export.annotate import annotated

    result = _audit(source, job)
    if candidate not in result.tables["candidates"].select(list(candidate)).to_pylist():
        raise PpiscaleError("its file no longer gives the advised assembly: repeat `ppiscale run`")
    return annotated(result, "annotated.cif", candidate["candidate_id"]).data


def _audit(path: str | Path, job: Record, **options: Any) -> Any:
    """Measured as the store's entries were."""
    from ppiscale.api.audit import audit
    from ppiscale.stages.geometry.measure import GeometryParameters

    return audit(path, parameters=GeometryParameters(**job.get("geometry", {})), **options)
