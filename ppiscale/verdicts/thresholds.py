"""The thresholds that the views apply: shipped defaults, and a user's overrides."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import FITTED
from ppiscale.store.catalogue import Threshold

PROBABILITIES = ("flag", "biological", "relatives_share", "relatives_suspicion")


def load_thresholds(
    overrides: Mapping[str, float] | None = None, models_dir: str | Path | None = None
) -> dict[str, Threshold]:
    """Every threshold by name. Files in `models_dir` replace shipped defaults, and `overrides` beat both."""
    folders = [FITTED] if models_dir is None else [FITTED, Path(models_dir)]
    thresholds = {}
    for path in (path for folder in folders for path in sorted(folder.glob("thresholds*.json"))):
        try:
            for name, item in json.loads(path.read_bytes()).items():
                thresholds[name] = Threshold(float(item["value"]), float(item["value"]), str(item["meaning"]))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise PpiscaleError(f"{path}: not a file of thresholds ({error!r})") from error
    for name, value in (overrides or {}).items():
        if name not in thresholds:
            raise PpiscaleError(f"unknown threshold {name!r}; the thresholds are {', '.join(thresholds)}")
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise PpiscaleError(f"threshold {name} must be a finite number, not {value!r}")
        if name in PROBABILITIES and not 0 <= value <= 1:
            raise PpiscaleError(f"threshold {name} must be from 0 to 1, not {value:g}")
        if name.endswith("_odds") and value <= 0:
            raise PpiscaleError(f"threshold {name} must be over 0, not {value:g}")
        thresholds[name] = thresholds[name]._replace(value=float(value))
    return thresholds
