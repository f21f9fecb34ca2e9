"""The options of a run that belong to no one stage."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Positive = Annotated[float, Field(gt=0, le=1e9, strict=True)]


class Options(BaseModel):
    """jobs/nightly.toml explains each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sources: Annotated[list[str], Field(min_length=1)]
    store: Annotated[str, Field(min_length=1)]
    workers: Annotated[int, Field(ge=1, strict=True)] | None = None
    scheduler: Annotated[str, Field(min_length=1)] | None = None
    worker_wait: Positive = 600.0
    sequences: str | None = None
    msas: str | None = None
    models: str | None = None
    thresholds: dict[str, Annotated[float, Field(strict=True)]] = {}
    entry_timeout: Positive = 1800.0
    entry_memory_gb: Positive = 8.0
    max_file_mb: Positive = 1000.0
    max_removed: Annotated[int, Field(ge=0, strict=True)] | None = None
    retry_failed: bool = False
    remeasure: bool = False
    reset: list[str] = []
    keep_hours: Annotated[float, Field(ge=0, strict=True)] = 12.0
    quiet: bool = False
