"""Local paths and fsspec URLs."""

import os
from pathlib import Path
from typing import Any

from ppiscale.errors import PpiscaleError


def is_url(location: str) -> bool:
    return "://" in location and not location.startswith("file://")


def absolute(location: str | Path) -> str:
    """One spelling for each place: a URL without a final slash, or an absolute local path."""
    text = str(location)
    if is_url(text):
        return text.rstrip("/")
    return os.path.abspath(Path(text.removeprefix("file://")).expanduser())  # noqa: PTH100


def filesystem(location: str) -> tuple[Any, str]:
    """The fsspec filesystem of a URL, and the path within it. Listings are never cached."""
    import fsspec

    try:
        return fsspec.core.url_to_fs(location, **({"use_listings_cache": False} if is_url(location) else {}))
    except ImportError as error:
        hint = "pip install '.[s3]'" if location.startswith("s3") else str(error)
        raise PpiscaleError(f"{location}: this kind of URL needs another package: {hint}") from error
    except ValueError as error:
        raise PpiscaleError(f"{location}: {error}") from error
