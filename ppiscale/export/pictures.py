"""Space-filling pictures of molecules, drawn without a graphics card or a browser."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageFilter

SIZE = 560  # pixels; pages show them at about half of that, so they stay sharp on paper
ATOM_RADIUS = 2.0  # Å
MOST_ATOMS = 60_000  # beyond these, every nth atom is drawn, larger
OUTLINE_STEP = 6.0  # Å of depth that draw an outline within one molecule


class Shape(NamedTuple):
    xyz: np.ndarray
    colour: str


def principal_axes(xyz: np.ndarray) -> np.ndarray:
    """A view, as rows across, up and towards the eye, that looks along the axis of symmetry if any.

    An axis of three or more folds is the one whose spread differs from the other two.
    """
    spread, axes = np.linalg.eigh(np.cov(xyz.T) if len(xyz) > 1 else np.eye(3))
    is_rod = spread[1] - spread[0] < 0.03 * spread[1] < spread[2] - spread[1]
    across, up = axes.T[[0, 1] if is_rod else [2, 1]]
    return np.array([across, up, np.cross(across, up)])


def turned(view: np.ndarray) -> np.ndarray:
    """The view after a quarter turn about the horizontal."""
    return np.array([view[0], view[2], -view[1]])


def side_by_side(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A view that has the first molecule on the left and the second on the right."""
    across = second.mean(axis=0) - first.mean(axis=0)
    both = np.concatenate([first, second])
    if np.linalg.norm(across) < 1:
        return principal_axes(both)
    across /= np.linalg.norm(across)
    flat = np.linalg.svd(across[None])[2][1:]
    up = np.linalg.eigh(np.cov(flat @ both.T))[1][:, 1] @ flat
    return np.array([across, up, np.cross(across, up)])


def draw(shapes: Sequence[Shape], view: np.ndarray) -> str:
    """A picture as a `data:` URL."""
    owner = np.repeat(np.arange(len(shapes)), [len(shape.xyz) for shape in shapes])
    step = -(-len(owner) // MOST_ATOMS)
    xyz, owner = np.concatenate([shape.xyz for shape in shapes])[::step] @ view.T, owner[::step]
    depth, nearest = _nearest(xyz, ATOM_RADIUS * step ** (1 / 3), owner, len(shapes))

    covered = nearest < len(shapes)
    far, span = depth[covered].min(), np.ptp(depth[covered]) + 1e-6
    height = np.where(covered, (depth - far) / span, 0).astype(np.float32)
    around = Image.fromarray((height * 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(SIZE / 60))
    sunk = (np.asarray(around, np.float32) / 255 - height) * span
    light = (0.72 + 0.33 * height) * (1 - (0.045 * sunk).clip(-0.08, 0.4))
    light[~covered] = 1
    for axis in (0, 1):
        edge = np.abs(np.diff(depth, axis=axis, prepend=0)) > OUTLINE_STEP * step ** (1 / 3)
        edge = (edge & covered) | (np.diff(nearest, axis=axis, prepend=len(shapes)) != 0)
        light[edge] *= 0.55
    colours = np.array([*(ImageColor.getrgb(shape.colour) for shape in shapes), (255, 255, 255)], np.float32)
    pixels = (colours[nearest] * light[..., None]).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=80)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def _nearest(xyz: np.ndarray, radius: float, owner: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the height in Å of the sphere nearest the eye, and its owner; `n` where none is."""
    low, high = xyz.min(axis=0) - radius, xyz.max(axis=0) + radius
    scale = (SIZE - 8) / (high - low)[:2].max()
    width, rows = np.ceil((high - low)[:2] * scale).astype(int) + 8
    column, row = (np.c_[xyz[:, 0] - low[0], high[1] - xyz[:, 1]] * scale + 4).astype(int).T
    reach = int(radius * scale)
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    bulge = radius**2 - (down**2 + across**2) / scale**2
    disc = bulge >= 0
    # Height in hundredths of an Å and owner share one integer, so that one maximum finds both.
    centres = ((xyz[:, 2] - low[2]) * 100).astype(np.int64) * (n + 1) + owner
    bulges = (np.sqrt(bulge[disc]) * 100).astype(np.int64) * (n + 1)
    packed = np.full(rows * width, n)
    pixels = (row * width + column)[:, None] + (down * width + across)[disc]
    np.maximum.at(packed, pixels.ravel(), (centres[:, None] + bulges).ravel())
    depth, nearest = np.divmod(packed.reshape(rows, width), n + 1)
    return depth / 100, nearest
