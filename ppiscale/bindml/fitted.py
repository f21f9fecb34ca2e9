"""One set of four matrices, the logistic models of its scores, and the model of `p_site`."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ppiscale.bindml.network import SiteNetwork, load_network
from ppiscale.bindml.substitution import MODEL_NAMES, N_STATES, SubstitutionModel
from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import LogisticModel, load_model, model_path
from ppiscale.structure.model import AMINO_ACIDS

LOGISTIC_PARTS = ("predicted_type", "known_type")
SITE_NETWORK = "bindml_site"


@dataclass(frozen=True)
class BindmlModels:
    matrices: tuple[SubstitutionModel, ...]  # in the order of MODEL_NAMES
    predicted_type: LogisticModel  # the paper's call, on a predicted site
    known_type: LogisticModel  # the paper's call, on a known interface
    site: SiteNetwork

    def save(self, name: str, folder: Path) -> None:
        self.site.save(folder / f"{SITE_NETWORK}.json")
        for part in LOGISTIC_PARTS:
            getattr(self, part).save(folder / f"bindml_{name}_{part}.json")
        (folder / f"bindml_{name}.json").write_text(matrices_json(self.matrices), encoding="utf-8")


def model_files(name: str, models_dir: Path | str | None = None) -> list[Path]:
    names = [f"bindml_{name}", *(f"bindml_{name}_{part}" for part in LOGISTIC_PARTS), SITE_NETWORK]
    return [model_path(one, models_dir) for one in names]


def load_models(name: str, models_dir: Path | str | None = None) -> BindmlModels:
    predicted, known = (load_model(f"bindml_{name}_{part}", models_dir) for part in LOGISTIC_PARTS)
    site = load_network(model_path(SITE_NETWORK, models_dir))
    return BindmlModels(load_matrices(name, models_dir), predicted, known, site)


def load_matrices(name: str, models_dir: Path | str | None = None) -> tuple[SubstitutionModel, ...]:
    path = model_path(f"bindml_{name}", models_dir)
    try:
        data = json.loads(path.read_bytes())
        return tuple(_checked(data[model]["log_odds"], data[model]["frequencies"]) for model in MODEL_NAMES)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise PpiscaleError(f"{path}: not a set of matrices ({type(error).__name__}: {error})") from error


def matrices_json(matrices: tuple[SubstitutionModel, ...]) -> str:
    data = {"order": AMINO_ACIDS, "unit": "bits"} | {
        name: {"frequencies": model.frequencies.tolist(), "log_odds": model.log_odds.tolist()}
        for name, model in zip(MODEL_NAMES, matrices, strict=True)
    }
    one_row_a_line = re.sub(
        r"\[[^][]*\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(data, indent=1)
    )
    return one_row_a_line + "\n"


def _checked(rows: list[list[float]], shares: list[float]) -> SubstitutionModel:
    log_odds, frequencies = np.array(rows, float), np.array(shares, float)
    if log_odds.shape != (N_STATES, N_STATES) or not np.allclose(log_odds, log_odds.T):
        raise ValueError("log_odds must be a symmetric 20 by 20 table")
    if frequencies.shape != (N_STATES,) or not (frequencies > 0).all():
        raise ValueError("frequencies must be 20 positive numbers")
    return SubstitutionModel(log_odds, frequencies / frequencies.sum())
