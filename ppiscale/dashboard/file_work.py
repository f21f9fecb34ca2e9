"""What the child process does with structure files. Only it loads the kernels."""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Record

if TYPE_CHECKING:
    from ppiscale.api.results import Audit

LEGACY_NAME = re.compile(r"\.(pdb\d*|ent)(\.gz)?$", re.IGNORECASE)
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


def annotated_copy(folder: Path) -> tuple[str, bytes]:
    return _annotated(pickle.loads((folder / SAVED_AUDIT).read_bytes()))


def corrected_copy(source: str, job: Record, candidate: Record) -> tuple[str, bytes]:
    """An entry's file with a stored candidate as its assembly."""
    result = _audit(source, job)
    if candidate not in result.tables["candidates"].select(list(candidate)).to_pylist():
        raise PpiscaleError("its file no longer gives the advised assembly: repeat `ppiscale run`")
    return _annotated(result, candidate["candidate_id"])


def _annotated(result: Audit, candidate_id: int | None = None) -> tuple[str, bytes]:
    """Its suffix and content. It keeps its format, as a conversion would lose header records."""
    from ppiscale.export.annotate import annotated

    suffix = ".pdb" if LEGACY_NAME.search(result.source) else ".cif"
    return suffix, annotated(result, f"annotated{suffix}", candidate_id).data


def _audit(path: str | Path, job: Record, **options: Any) -> Audit:
    """Measured as the store's entries were."""
    from ppiscale.api.audit import audit
    from ppiscale.stages.geometry.measure import GeometryParameters

    return audit(path, parameters=GeometryParameters(**job.get("geometry", {})), **options)
