"""A store's folder, local or behind fsspec, and the few ways in which its files are read and written."""

import glob
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.urls import absolute, filesystem, is_url


class StoreError(PpiscaleError):
    """The store cannot be read or written."""


class Location:
    """Paths given to its methods are relative to the store."""

    def __init__(self, location: str | Path) -> None:
        self.url = absolute(location)
        self.is_local = not is_url(self.url)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Location, (self.url,)

    @cached_property
    def fs(self) -> Any:
        return filesystem(self.url)[0]

    def path(self, name: str) -> str:
        return f"{self.url}/{name}"

    def sql_path(self, name: str) -> str:
        """The path for DuckDB, which takes every path as a pattern."""
        return glob.escape(self.path(name))

    def read(self, name: str) -> bytes | None:
        """The file's bytes, or None if it does not exist."""
        with self.reporting("read"):
            try:
                return (
                    Path(self.path(name)).read_bytes() if self.is_local else self.fs.cat_file(self.path(name))
                )
            except FileNotFoundError, NotADirectoryError:
                return None

    def write(self, name: str, data: bytes) -> None:
        """Readers see the old file or the whole new one, also after a power cut."""
        with self.reporting("write to"):
            if not self.is_local:
                self.fs.pipe_file(self.path(name), data)
                return
            target = Path(self.path(name))
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f".{uuid.uuid4().hex}.partial")
            try:
                with partial.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)

    def exists(self, name: str) -> bool:
        with self.reporting("read"):
            return bool(self.fs.exists(self.path(name)))

    def sizes(self, folder: str) -> dict[str, int]:
        """Every file under a folder, in name order, with its size."""
        with self.reporting("list"):
            root = self.fs._strip_protocol(self.url)
            found = self.fs.find(self.path(folder), detail=True)
        return {path[len(root) + 1 :]: found[path]["size"] for path in sorted(found)}

    def top_names(self) -> list[str]:
        """The files and folders that lie directly in the store."""
        with self.reporting("list"):
            try:
                if self.is_local:
                    return [path.name for path in Path(self.url).iterdir()]
                root = self.fs._strip_protocol(self.url)
                return [path[len(root) + 1 :].rstrip("/") for path in self.fs.ls(self.url, detail=False)]
            except FileNotFoundError, NotADirectoryError:
                return []

    def delete(self, names: Iterable[str]) -> None:
        with self.reporting("delete from"):
            for name in names:
                with suppress(FileNotFoundError):
                    self.fs.rm_file(self.path(name))

    @contextmanager
    def reporting(self, action: str) -> Iterator[None]:
        try:
            yield
        except PpiscaleError:
            raise
        except Exception as error:  # each filesystem has its own exceptions; botocore's are not OSErrors
            raise StoreError(f"cannot {action} the store {self.url}: {one_line(error)}") from error
