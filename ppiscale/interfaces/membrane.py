"""The plane of a membrane, from the belt of hydrophobic surface that lipids cover.

Two chains that meet in a membrane have their belts in one plane. Copies of one protein also point one way.
"""

from typing import NamedTuple

import numpy as np

from ppiscale.interfaces.bodies import Bodies, Placed
from ppiscale.interfaces.caps import spiral
from ppiscale.interfaces.outline import Outline, of_residues

LIPID_LIKING = of_residues(ACFGILMVW=1, HNQ=-1, DEKR=-3)
STEP, DEPTH = 2.0, 12  # the belt is DEPTH layers of STEP Å: the bilayer's hydrocarbon core
HALF_DEPTH = STEP * DEPTH / 2
MOST_LAYERS = 500  # a stray residue far away must not blow up the table
NORMALS = spiral(200)[:100]  # a hemisphere, about 14° apart
TWO_TURNS = 7  # residues of a helix
LEAST_SUM, LEAST_MEAN = 1000.0, 0.25  # a belt's liking, summed over its area in Å² and as a mean
LEAST_OILY = 0.34  # share of a chain's surface that likes lipid; soluble proteins have about a quarter


class Belt(NamedTuple):
    normal: np.ndarray  # in the file's coordinates
    middle: np.ndarray
    identity: np.ndarray  # of the body's residues
    height: np.ndarray  # of those above the middle


def membrane_evidence(outline: Outline, bodies: Bodies, placed: Placed) -> dict[str, np.ndarray]:
    """Columns of `interfaces`; the angle and the shift are NaN unless both sides have a belt."""
    n_bodies = len(bodies.frame)
    oily = np.bincount(outline.body, outline.area * (LIPID_LIKING > 0)[outline.code])[:n_bodies]
    likely = oily > np.maximum(LEAST_SUM, LEAST_OILY * np.bincount(outline.body, outline.area)[:n_bodies])
    belts = {body: find_belt(outline, body, bodies.frame[body]) for body in np.flatnonzero(likely).tolist()}
    angle, shift = np.full((2, len(placed.bodies)), np.nan)
    for index, (first, second) in enumerate(placed.bodies.tolist() if belts else ()):
        if (one := belts.get(first)) and (two := belts.get(second)):
            angle[index], shift[index] = _compare(one, two, placed.transform[index])
    return {"in_membrane": ~np.isnan(angle), "membrane_angle": angle, "membrane_shift": shift}


def find_belt(outline: Outline, body: int, frame: np.ndarray) -> Belt | None:
    """The slab whose surface likes lipid best, if well enough. Normals are tried in the body's frame."""
    own = outline.body == body
    centre, area, place = outline.centre[own], outline.area[own], outline.place[own]
    liking = area * LIPID_LIKING[outline.code[own]]
    normal, height = _best_slab(centre, liking, NORMALS @ frame[:3, :3])
    inside = np.abs(height) < HALF_DEPTH
    if liking[inside].sum() <= max(LEAST_SUM, LEAST_MEAN * area[inside].sum()):
        return None
    # The surface alone fixes the normal to about 30°. The helices or strands that cross the slab do better.
    crossing = (
        inside[TWO_TURNS:] & inside[:-TWO_TURNS] & (place[TWO_TURNS:] - place[:-TWO_TURNS] == TWO_TURNS)
    )
    runs = (centre[TWO_TURNS:] - centre[:-TWO_TURNS])[crossing]
    axes = np.linalg.eigh(runs.T @ runs + np.outer(normal, normal)).eigenvectors
    normal, height = _best_slab(centre, liking, np.copysign(1, axes[:, -1] @ normal) * axes.T[-1:])
    middle = (centre - np.outer(height, normal)).mean(axis=0)
    return Belt(normal, middle, outline.identity[own], height)


def _best_slab(centre: np.ndarray, liking: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its normal, and each residue's height above its middle."""
    heights = normals @ centre.T
    heights -= heights.min(axis=1, keepdims=True)
    layer = np.minimum(heights / STEP, MOST_LAYERS).astype(int)
    n_layers = max(layer.max() + 1, DEPTH) + 1
    cells = layer + 1 + n_layers * np.arange(len(normals))[:, None]
    layers = np.bincount(cells.ravel(), np.tile(liking, len(normals)), n_layers * len(normals))
    below = layers.reshape(-1, n_layers).cumsum(axis=1)
    sums = below[:, DEPTH:] - below[:, :-DEPTH]
    # A membrane protein reaches across the membrane.
    sums[np.arange(sums.shape[1]) + DEPTH - 1 > layer.max(axis=1)[:, None]] = 0
    best, start = np.unravel_index(sums.round(3).argmax(), sums.shape)
    return normals[best], heights[best] - start * STEP - HALF_DEPTH


def _compare(one: Belt, two: Belt, transform: np.ndarray) -> tuple[float, float]:
    normal = transform[:3, :3] @ two.normal
    cosine = one.normal @ normal
    # Only copies of one protein have a common up and down.
    _, here, there = np.intersect1d(one.identity, two.identity, return_indices=True)
    sense = np.sign(one.height[here] @ two.height[there]) or np.copysign(1, cosine)
    step = transform[:3, :3] @ two.middle + transform[:3, 3] - one.middle
    across = one.normal + np.copysign(1, cosine) * normal
    return np.degrees(np.arccos(np.clip(sense * cosine, -1, 1))), abs(step @ across) / np.linalg.norm(across)
