"""The model of `p_site`: a few small graph networks over a chain's surface, kept as JSON.

Each layer reads a residue's state and that state's mean over each of its neighbourhoods, and adds to the
state. It is four matrix products, which is why no deep-learning library is needed.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ppiscale.bindml.shape import NEIGHBOURHOODS, Matrix
from ppiscale.errors import PpiscaleError

CLIP = 5.0  # standard deviations, so that an odd chain stays near what was fitted

type Layers = Sequence[np.ndarray]
"""Each is (inputs + 1, outputs), with the biases in its last row."""


@dataclass(frozen=True)
class SiteNetwork:
    scaling: dict[str, tuple[float, float]]  # each input's mean and standard deviation
    members: list[Layers]  # their log-odds are averaged

    def standardise(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """(residues, inputs). A feature that is absent counts as its mean, as it does in fitting."""
        inputs = np.zeros((len(next(iter(features.values()))), len(self.scaling)), np.float32)
        for column, (name, (mean, spread)) in enumerate(self.scaling.items()):
            if name in features:
                inputs[:, column] = (features[name] - mean) / spread
        return inputs.clip(-CLIP, CLIP)

    def log_odds(self, features: Mapping[str, np.ndarray], neighbourhoods: Sequence[Matrix]) -> np.ndarray:
        inputs = self.standardise(features)
        outputs = [list(forward(layers, inputs, neighbourhoods))[-1][1][:, 0] for layers in self.members]
        return np.mean(outputs, axis=0, dtype=float) if outputs else np.zeros(len(inputs))

    def save(self, path: Path) -> None:
        members = [[layer.astype(float).round(4).tolist() for layer in layers] for layers in self.members]
        text = json.dumps({"scaling": self.scaling, "members": members}, separators=(",", ":"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("],", "],\n") + "\n", encoding="utf-8")


def forward(
    layers: Layers,
    inputs: np.ndarray,
    neighbourhoods: Sequence[Matrix],
    gate: Callable[[np.ndarray], np.ndarray] = lambda sums: sums > 0,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each layer's input, with the factors that `gate` gave its sums, or for the last the log-odds."""
    state = np.zeros((len(inputs), layers[0].shape[1]), inputs.dtype)
    for layer in layers[:-1]:
        sums = inputs @ layer[:-1] + layer[-1]
        yield inputs, (factors := gate(sums))
        state += sums * factors
        contrast = state - state.mean(axis=0)
        inputs = np.hstack([state, *(matrix @ contrast for matrix in neighbourhoods)])
    yield inputs, inputs @ layers[-1][:-1] + layers[-1][-1]


def layer_shapes(n_inputs: int, width: int, n_layers: int) -> list[tuple[int, int]]:
    rows = (1 + len(NEIGHBOURHOODS)) * width + 1
    return [(n_inputs + 1, width), *[(rows, width)] * (n_layers - 2), (rows, 1)]


def load_network(path: Path) -> SiteNetwork:
    try:
        data = json.loads(path.read_bytes())
        scaling = {name: (float(mean), float(spread)) for name, (mean, spread) in data["scaling"].items()}
        members: list[Layers] = [[np.array(one, np.float32) for one in layers] for layers in data["members"]]
        if not members or not all(np.isfinite(mean) and spread > 0 for mean, spread in scaling.values()):
            raise ValueError("it needs a member, and finite means with positive deviations")
        for layers in members:
            shapes = [layer.shape for layer in layers if np.isfinite(layer).all()]
            if shapes != layer_shapes(len(scaling), layers[0].shape[1], len(layers)):
                raise ValueError("its layers must be finite and fit each other")
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise PpiscaleError(f"{path}: not a site network ({type(error).__name__}: {error})") from error
    return SiteNetwork(scaling, members)
