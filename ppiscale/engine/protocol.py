"""What a worker and its sandboxed child say to each other."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ppiscale.store.manifest import Part

ALL_KEYS = "\0"  # stands for a key while a batch's items are computed in one call


class Limits(NamedTuple):
    seconds: float
    gigabytes: float


class Failure(NamedTuple):
    """`input` stands until the input changes, `limit` until a limit or ppiscale does, `read` for one run."""

    kind: Literal["input", "limit", "read"]
    message: str


@dataclass
class BatchResult:
    parts: dict[str, list[Part]] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)


class Returned(NamedTuple):
    value: Any
