"""One SOURCE: a file, a folder or a glob, local or behind fsspec, and the files that it holds."""

import glob
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fsspec.utils import glob_translate

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.urls import absolute, filesystem, is_url


class File(NamedTuple):
    path: str  # absolute, or a URL
    size: int
    version: str  # changes when the content does: the modification time, or the ETag

    @property
    def modified(self) -> int:
        """In nanoseconds; 0 where the version is no time."""
        return int(self.version) if self.version.isdecimal() else 0


def real_path(path: str) -> str:
    return path if is_url(path) else os.path.realpath(path)


def is_gone(path: str) -> bool:
    """False also where it cannot be told."""
    try:
        if is_url(path):
            fs, inner = filesystem(path)
            fs.info(inner)
        else:
            Path(path).stat()
    except Exception as error:  # each filesystem has its own exceptions
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def has_neighbours(path: str) -> bool:
    """Whether a missing file's folder holds others, and so is mounted."""
    return not is_url(path) and any(Path(path).parent.glob("*"))


class Source:
    def __init__(self, text: str) -> None:
        if not text.strip():
            raise PpiscaleError("a SOURCE is empty")
        self.location = absolute(text)
        self.is_remote = is_url(self.location)
        self.is_glob = (
            glob.has_magic(text) and not text.startswith("http") and not os.path.lexists(self.location)
        )
        self.folder = self.location.rstrip("/") + "/"
        if self.is_glob:
            # The working directory's own name is not part of the pattern.
            first_wild = re.search(r"[^/]*[*?\[].*", text.rstrip("/"), re.DOTALL)
            assert first_wild
            self.folder = absolute(text[: first_wild.start()] or ".").rstrip("/") + "/"
            self.pattern = first_wild[0]
            self._matches = re.compile(glob_translate(self.pattern)).match
        # A link and its target hold the same files.
        self.spellings = {self.folder, real_path(self.folder).rstrip("/") + "/"}

    def is_file_at(self, path: str) -> bool:
        return not self.is_glob and path + "/" in self.spellings

    def below(self, path: str) -> str | None:
        """The part of `path` under this folder, or under this glob's fixed start; None if not there."""
        folder = self.folder if path.startswith(self.folder) else max(self.spellings, key=path.startswith)
        if not path.startswith(folder):
            return None
        rest = path[len(folder) :]
        if self.is_glob:
            steps = rest.split("/")
            if not any(self._matches("/".join(steps[:n])) for n in range(len(steps), 0, -1)):
                return None
        return rest

    def files(self) -> Iterator[File]:
        """Every file. A folder that cannot be listed is an error, so that it never passes for empty."""
        try:
            if self.is_remote:
                yield from self._remote_files()
            elif self.is_glob:
                for match in glob.glob(self.pattern, root_dir=self.folder, recursive=True):  # noqa: PTH207
                    yield from _local_files(self.folder + match.rstrip("/"))
            else:
                Path(self.location).lstat()
                yield from _local_files(self.location)
        except PpiscaleError:
            raise
        except Exception as error:  # each filesystem has its own exceptions
            cause = "No such file or directory" if isinstance(error, FileNotFoundError) else one_line(error)
            where = self.location if self.is_remote else getattr(error, "filename", None) or self.location
            raise PpiscaleError(f"cannot list {where}: {cause}") from error

    def _remote_files(self) -> Iterator[File]:
        fs, root = filesystem(self.location)
        base = fs._strip_protocol(self.folder).rstrip("/") + "/"
        if self.location.startswith("http"):  # a web server has no listing: the URL is one file
            found = {root: fs.info(root)}
        else:
            found = fs.find(base if self.is_glob else root, detail=True)
        for path, info in found.items():
            url = self.location if path == root else self.folder + path.removeprefix(base)
            if not url.endswith("/") and (not self.is_glob or self.below(url) is not None):
                yield File(url, info.get("size") or 0, _remote_version(info))


def _local_files(top: str) -> Iterator[File]:
    """Links are followed, and a folder reached twice is listed once."""
    seen = set()
    pending = [top]
    while pending:
        path = pending.pop()
        try:
            status = os.stat(path)  # noqa: PTH116 (pathlib triples the cost of listing the archive)
        except OSError:  # a broken link: reading it will name the cause
            if not os.path.lexists(path):
                continue
            yield File(path, 0, "")
            continue
        if not stat.S_ISDIR(status.st_mode):
            yield File(path, status.st_size, str(status.st_mtime_ns))
        elif (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            names = sorted(os.listdir(path), reverse=True)  # noqa: PTH208
            pending += [f"{path.rstrip('/')}/{name}" for name in names if not _is_private(name)]


def _is_private(name: str) -> bool:
    return name.startswith(".") or name == "lost+found"


def _remote_version(info: dict[str, Any]) -> str:
    fields = ("ETag", "etag", "md5Hash", "LastModified", "Last-Modified", "mtime", "created")
    return next((str(info[field]) for field in fields if info.get(field)), "")
