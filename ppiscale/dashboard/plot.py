"""The archive's avgΣB against area, binned once for each snapshot, in the coordinates of an SVG."""

import math
from collections import defaultdict
from dataclasses import dataclass

from ppiscale.store.views import Connection

LEFT, RIGHT, TOP, BOTTOM = 46, 430, 8, 264
CELL = 8
LOG_AREAS = (math.log(35), math.log(10_000))  # Å²
SCORES = (-35, 20)
SHADES = 8


@dataclass(frozen=True)
class Density:
    """Values past the ends of an axis are drawn at its end."""

    shades: list[tuple[float, str]]  # opacity and SVG path
    n_interfaces: int

    left, right, top, bottom = LEFT, RIGHT, TOP, BOTTOM
    area_ticks = (50, 100, 200, 500, 1000, 2000, 5000)
    score_ticks = (-30, -20, -10, 0, 10)

    def x(self, area: float) -> float:
        return _place(math.log(max(area, 1)), *LOG_AREAS, LEFT, RIGHT)

    def y(self, score: float) -> float:
        return _place(score, *SCORES, BOTTOM, TOP)


def load_density(connection: Connection) -> Density:
    column = _bin_sql("ln(area)", *LOG_AREAS, (RIGHT - LEFT) // CELL)
    row = _bin_sql("avg_sum_b", *SCORES, (BOTTOM - TOP) // CELL)
    cells = connection.execute(
        f"SELECT {column}, {row}, count(*) FROM interfaces WHERE avg_sum_b IS NOT NULL GROUP BY ALL"
    ).fetchall()
    fullest = max((count for *_, count in cells), default=1)
    paths: dict[int, str] = defaultdict(str)
    for across, up, count in cells:
        shade = math.ceil(SHADES * math.log1p(count) / math.log1p(fullest))
        paths[shade] += f"M{LEFT + CELL * across} {BOTTOM - CELL * up}h{CELL}v-{CELL}h-{CELL}z"
    return Density([(shade / SHADES, path) for shade, path in paths.items()], sum(cell[2] for cell in cells))


def _bin_sql(value: str, low: float, high: float, bins: int) -> str:
    return f"least(greatest(floor({bins} * ({value} - ({low})) / {high - low}), 0), {bins - 1})::INT"


def _place(value: float, low: float, high: float, start: float, stop: float) -> float:
    return round(start + (stop - start) * min(max((value - low) / (high - low), 0), 1), 1)
