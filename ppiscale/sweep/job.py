"""A job: the stages in their order, every option of a run, and the TOML file that holds them."""

import dataclasses
import difflib
import tomllib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError, create_model

from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.engine.options import Options
from ppiscale.errors import PpiscaleError, one_line
from ppiscale.mirror.fetch import swissprot_path
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.bindml import stage as bindml_stage
from ppiscale.stages.geometry import stage as geometry_stage
from ppiscale.stages.geometry.measure import GeometryParameters
from ppiscale.stages.relatives import stage as relatives_stage
from ppiscale.verdicts.tables import RELATIVES_EVIDENCE


class Stage(NamedTuple):
    name: str  # also its section in the job file
    run: Callable[..., None]
    parameters: Any  # a frozen dataclass with defaults
    other_names: tuple[str, ...] = ()


PATH_SETTINGS = ("sequences", "msas", "models")
STAGES = [
    Stage("geometry", geometry_stage.run_stage, GeometryParameters),
    Stage("bindml", bindml_stage.run_stage, BindmlParameters),
    Stage(
        "relatives",
        partial(relatives_stage.run_stage, evidence=RELATIVES_EVIDENCE),
        RelativesParameters,
        ("support",),
    ),
]


def make_job(config: str | Path | None = None, **given: Any) -> Options:
    """The job file's options, overridden by those `given` that are not None. Each stage's parameters are
    an attribute named after it."""
    return validate(gather_options(config, **given), config)


def gather_options(config: str | Path | None = None, **given: Any) -> dict[str, Any]:
    """Only what was asked for, unvalidated."""
    given = {key: value for key, value in given.items() if value is not None}
    if {"workers", "scheduler"} <= given.keys():
        raise PpiscaleError("give either --workers or --scheduler, not both")
    options = {} if config is None else read_job_file(Path(config))
    if given.keys() & {"workers", "scheduler"}:
        options = {key: value for key, value in options.items() if key not in ("workers", "scheduler")}
    return overlay(_by_stage_name(options), _by_stage_name(given))


def overlay(options: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """A section keeps the keys that the later one leaves out."""
    return options | {
        key: options[key] | value if isinstance(value, dict) and isinstance(options.get(key), dict) else value
        for key, value in later.items()
    }


def _by_stage_name(options: dict[str, Any]) -> dict[str, Any]:
    names = {
        other: stage.name for stage in STAGES for other in stage.other_names if stage.name not in options
    }
    return {names.get(key, key): value for key, value in options.items()}


def validate(options: dict[str, Any], config: str | Path | None = None) -> Options:
    """With a default for whatever is absent. An empty path turns its option off."""
    if "sequences" not in options and swissprot_path().is_file():
        options = options | {"sequences": str(swissprot_path())}
    options = {key: value for key, value in options.items() if key not in PATH_SETTINGS or value != ""}
    origin = "" if config is None else f"{config}: "
    try:
        job = _job_model().model_validate(options)
    except ValidationError as error:
        # A mistyped key also leaves the right one missing; the typo is the news.
        problem = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        raise PpiscaleError(origin + _explain(dict(problem))) from error
    except PpiscaleError as error:  # from a stage's own checks
        raise PpiscaleError(f"{origin}{error}") from error
    if job.workers and job.scheduler:
        raise PpiscaleError(f"{origin}set either workers or scheduler, not both")
    return job


@cache
def _job_model() -> type[Options]:
    sections: dict[str, Any] = {stage.name: (stage.parameters, stage.parameters()) for stage in STAGES}
    return create_model("Job", __base__=Options, **sections)


def read_job_file(path: Path) -> dict[str, Any]:
    """The file's options, unvalidated. Its relative paths start from its own folder."""
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PpiscaleError(f"{path}: a job file must be saved as UTF-8") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise PpiscaleError(f"{path}: {one_line(error)}") from error

    def anchored(value: Any) -> Any:
        if isinstance(value, list):
            return [anchored(item) for item in value]
        if not isinstance(value, str) or not value or "://" in value:
            return value
        return str(path.parent / Path(value).expanduser())

    if isinstance(options.get("sources"), str):
        options["sources"] = [options["sources"]]
    paths = ["sources", "store", *PATH_SETTINGS]
    if ":" not in str(options.get("scheduler")):
        paths.append("scheduler")
    return options | {key: anchored(options[key]) for key in paths if key in options}


def _explain(problem: dict[str, Any]) -> str:
    *section, key = (str(part) for part in problem["loc"])
    name = ".".join([*section, key])
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = [*Options.model_fields, *(stage.name for stage in STAGES)] + [
            f"{stage.name}.{field.name}" for stage in STAGES for field in dataclasses.fields(stage.parameters)
        ]
        close = difflib.get_close_matches(name.lower(), known, n=1)
        return f"unknown key {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
    if problem["type"] == "missing":
        return f"give {'a SOURCE' if name == 'sources' else '--' + name}, or set {name!r} in a job file"
    return f"{name}: {problem['msg'].removeprefix('Value error, ')}"
