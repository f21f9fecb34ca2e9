"""Fitting the networks of `p_site`, by AdamW on the log loss of whole chains."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppiscale.bindml.network import Layers, SiteNetwork, forward, layer_shapes
from ppiscale.bindml.shape import Matrix
from ppiscale.bindml.site import site_features
from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import sigmoid
from ppiscale.training.bindml_data import Example

N_MEMBERS, WIDTH, N_LAYERS = 2, 24, 6
EPOCHS, FEWEST_STEPS, CHAINS_PER_STEP = 8, 100, 4
LEARNING_RATE, WARM_UP_STEPS, WEIGHT_DECAY, DROPOUT = 5e-3, 50, 0.2, 0.1
HIDE_ALIGNMENT = 0.3  # this often, so that one model serves with and without one
HETERO_WEIGHT = 3.0  # complexes of different proteins are the rarer in the labels, and the harder


class Sample(NamedTuple):
    inputs: np.ndarray
    neighbourhoods: Sequence[Matrix]
    binds: np.ndarray


def fit_site(examples: Sequence[Example]) -> SiteNetwork:
    """A chain counts alike whatever its size, and a group of homologs as the square root of its chains."""
    if not (chosen := [example for example in examples if example.trains_site]):
        raise PpiscaleError("no chain has an interface to learn from")
    features = [site_features(example.surface, example.deep_codes) for example in chosen]
    columns = {
        name: np.concatenate([one[name] for one in features if name in one]).astype(np.float32)
        for name in max(features, key=len)
    }
    scaling = {
        name: (round(float(values.mean()), 5), round(float(values.std()), 5) or 1.0)
        for name, values in columns.items()
    }
    scaled = SiteNetwork(scaling, [])
    samples = [
        Sample(scaled.standardise(one), example.surface.shape.neighbourhoods, example.binds)
        for one, example in zip(features, chosen, strict=True)
    ]
    structural = np.isin(list(scaling), list(site_features(chosen[0].surface, None)))
    weights = np.array([(HETERO_WEIGHT if one.hetero else 1) / one.n_homologs**0.5 for one in chosen])
    members = [_fit_member(samples, weights / weights.sum(), structural, seed) for seed in range(N_MEMBERS)]
    return SiteNetwork(scaling, members)


def gradients(layers: Layers, sample: Sample, rng: np.random.Generator | None = None) -> list[np.ndarray]:
    """Of the chain's mean log loss, for each layer. With `rng`, some units drop out."""

    def gate(sums: np.ndarray) -> np.ndarray:
        if rng is None:
            return sums > 0
        return ((sums > 0) & (rng.random(sums.shape, np.float32) > DROPOUT)) / np.float32(1 - DROPOUT)

    trace = list(forward(layers, sample.inputs, sample.neighbourhoods, gate))
    error = (sigmoid(trace[-1][1]) - sample.binds[:, None]) / len(sample.binds)
    found, of_state = [], 0
    for index in reversed(range(len(layers))):
        found.append(np.vstack([trace[index][0].T @ error, error.sum(axis=0)]))
        if index:
            own, *pooled = np.hsplit(error @ layers[index][:-1].T, 1 + len(sample.neighbourhoods))
            spread = np.sum(
                [m.T @ part for m, part in zip(sample.neighbourhoods, pooled, strict=True)], axis=0
            )
            of_state = of_state + own + spread - spread.mean(axis=0)
            error = of_state * trace[index - 1][1]
    return found[::-1]


def _fit_member(samples: list[Sample], chances: np.ndarray, structural: np.ndarray, seed: int) -> Layers:
    rng = np.random.default_rng(seed)
    shapes = layer_shapes(len(structural), WIDTH, N_LAYERS)
    sizes = [rows * columns for rows, columns in shapes]
    values = np.concatenate([rng.normal(0, rows**-0.5, rows * columns) for rows, columns in shapes])
    values = values.astype(np.float32)
    parts = np.split(values, np.cumsum(sizes)[:-1])  # views, which follow each update
    layers = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
    mean, square = np.zeros_like(values), np.zeros_like(values)
    n_steps = max(FEWEST_STEPS, EPOCHS * len(samples) // CHAINS_PER_STEP)
    for step, batch in enumerate(rng.choice(len(samples), (n_steps, CHAINS_PER_STEP), p=chances), 1):
        gradient = np.zeros_like(values)
        for sample in (samples[index] for index in batch):
            shown = (rng.random(len(structural)) > DROPOUT) & (structural | (rng.random() > HIDE_ALIGNMENT))
            masked = sample._replace(inputs=sample.inputs * (shown / np.float32(1 - DROPOUT)))
            gradient += np.concatenate([part.ravel() for part in gradients(layers, masked, rng)])
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / n_steps)
        values -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * values)
    return layers
