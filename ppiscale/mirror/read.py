"""Reads one file of a source."""

import time
from pathlib import Path

from ppiscale.errors import PpiscaleError, ReadError, StructureError, one_line
from ppiscale.urls import filesystem, is_url

READ_PAUSES = (0.2, 1.0, None)  # after each attempt


def read_file(path: str) -> bytes:
    for pause in READ_PAUSES:
        try:
            if is_url(path):
                fs, inner = filesystem(path)
                return bytes(fs.cat_file(inner))
            if Path(path).exists() and not Path(path).is_file():  # opening a pipe would block
                raise StructureError("not a regular file")
            return Path(path).read_bytes()
        except PpiscaleError, MemoryError:
            raise
        except Exception as error:  # each filesystem has its own exceptions
            if pause is None or isinstance(error, FileNotFoundError | PermissionError):
                cause = (
                    "No such file or directory" if isinstance(error, FileNotFoundError) else one_line(error)
                )
                raise ReadError(f"cannot read {path}: {cause}") from error
            time.sleep(pause)
    raise AssertionError("the last attempt returns or raises")
