"""Loads a fitted model of either kind."""

import json
from functools import lru_cache
from pathlib import Path

from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import LogisticModel, load_model, model_path
from ppiscale.models.trees import BoostedTrees

type Model = LogisticModel | BoostedTrees


def load_any_model(name: str, models_dir: Path | str | None = None) -> Model:
    path = model_path(name, models_dir)
    try:
        trees = _trees_in(path.read_bytes())
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise PpiscaleError(f"{path}: not a fitted model ({type(error).__name__}: {error})") from error
    return trees or load_model(name, models_dir)


@lru_cache(maxsize=16)
def _trees_in(text: bytes) -> BoostedTrees | None:
    data = json.loads(text)
    return BoostedTrees.from_json(data) if "trees" in data else None
