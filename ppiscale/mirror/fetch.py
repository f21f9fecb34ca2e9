"""Downloads single entries into a mirror, and Swiss-Prot as the default sequence database."""

import gzip
import os
import re
import shutil
import tempfile
import zlib
from email.utils import formatdate, parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from ppiscale.errors import PpiscaleError, one_line
from ppiscale.names import PDB_ID, extended_id

RETRIES = urllib3.Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
SWISSPROT = "uniprot_sprot.fasta.gz"


def swissprot_path() -> Path:
    """Where `ppiscale fetch swissprot` saves it, and where `ppiscale run` looks for it."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ppiscale", SWISSPROT)


def fetch_swissprot(base_url: str) -> tuple[Path, bool]:
    return swissprot_path(), download(f"{base_url.rstrip('/')}/{SWISSPROT}", swissprot_path())


def fetch_entry(pdb_id: str, mirror: Path, base_url: str) -> tuple[Path, bool]:
    """Save an entry's mmCIF file in the divided layout. Returns its path, and whether it was downloaded."""
    entry_id = extended_id(pdb_id)
    if not re.fullmatch(PDB_ID, entry_id):
        raise PpiscaleError(f"{pdb_id!r} is not a PDB id such as 1UBY or pdb_00001uby")
    name = f"{entry_id.removeprefix('pdb_0000')}.cif.gz"
    target = mirror / "mmCIF" / entry_id[-3:-1] / name
    return target, download(f"{base_url.rstrip('/')}/{name}", target)


def download(url: str, target: Path) -> bool:
    """Replace `target` by a whole, valid gzip file, unless the server has nothing newer."""
    try:
        headers = (
            {"If-Modified-Since": formatdate(target.stat().st_mtime, usegmt=True)} if target.exists() else {}
        )
        with _pool(url).request(
            "GET",
            url,
            headers=headers,
            retries=RETRIES,
            timeout=60,
            preload_content=False,
            decode_content=False,
        ) as response:
            if response.status == HTTPStatus.NOT_MODIFIED:
                return False
            if response.status != HTTPStatus.OK:
                raise PpiscaleError(f"cannot download {url}: HTTP {response.status} {response.reason}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
                partial = Path(folder, target.name)
                with partial.open("wb") as file:
                    shutil.copyfileobj(response, file)
                _check_gzip(partial, url)
                if modified := response.headers.get("Last-Modified"):
                    os.utime(partial, (parsedate_to_datetime(modified).timestamp(),) * 2)
                partial.replace(target)
    except urllib3.exceptions.HTTPError as error:
        raise PpiscaleError(f"cannot download {url}: {one_line(getattr(error, 'reason', error))}") from error
    except OSError as error:
        raise PpiscaleError(f"cannot write {target}: {one_line(error)}") from error
    return True


def _pool(url: str) -> urllib3.PoolManager:
    parts = urlsplit(url)
    proxy = None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
    return urllib3.ProxyManager(proxy) if proxy else urllib3.PoolManager()


def _check_gzip(path: Path, url: str) -> None:
    try:
        with gzip.open(path) as file:
            if not sum(len(block) for block in iter(lambda: file.read(2**20), b"")):
                raise EOFError("it is empty")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise PpiscaleError(f"{url} is not a whole gzip file: {error}") from error
