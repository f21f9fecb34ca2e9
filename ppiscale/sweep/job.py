"""A job: the stages in their order, every option of a run, and the TOML file that holds them."""

import dataclasses
import difflib
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AliasChoices, Field, ValidationError, create_model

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
    given = {key: value for key, value in given.items() if value is not None}
    if {"workers", "scheduler"} <= given.keys():
        raise PpiscaleError("give either --workers or --scheduler, not both")
    options = {} if config is None else read_job_file(Path(config))
    if given.keys() & {"workers", "scheduler"}:
        options = {key: value for key, value in options.items() if key not in ("workers", "scheduler")}
    for key, value in given.items():
        is_section = isinstance(value, dict) and isinstance(options.get(key), dict)
        options[key] = options[key] | value if is_section else value
    if "sequences" not in options and swissprot_path().is_file():
        options["sequences"] = str(swissprot_path())
    if options.get("sequences") == "":
        del options["sequences"]
    sections: dict[str, Any] = {
        stage.name: (
            stage.parameters,
            Field(stage.parameters(), validation_alias=AliasChoices(stage.name, *stage.other_names)),
        )
        for stage in STAGES
    }
    origin = "" if config is None else f"{config}: "
    try:
        job = create_model("Job", __base__=Options, **sections).model_validate(options)
    except ValidationError as error:
        # A mistyped key also leaves the right one missing; the typo is the news.
        problem = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        raise PpiscaleError(origin + _explain(dict(problem))) from error
    except PpiscaleError as error:  # from a stage's own checks
        raise PpiscaleError(f"{origin}{error}") from error
    if job.workers and job.scheduler:
        raise PpiscaleError(f"{origin}set either workers or scheduler, not both")
    return job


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
    paths = ["sources", "store", "sequences", "msas", "models"]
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
