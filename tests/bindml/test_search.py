import os
import shutil

import numpy as np
import pytest

from ppiscale.bindml.alignment import GAP, encode
from ppiscale.errors import PpiscaleError
from ppiscale.stages.bindml import mmseqs, phmmer
from ppiscale.stages.bindml.search import search
from ppiscale.structure.model import AMINO_ACIDS

QUERY = "".join(np.random.default_rng(0).choice(list(AMINO_ACIDS), 120))
HOMOLOG = QUERY[10:50] + "PPPPPPP" + QUERY[50:70] + "W" + QUERY[71:]
needs_mmseqs = pytest.mark.skipif(not mmseqs.is_installed(), reason="needs mmseqs on PATH")


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (path := tmp_path / "database.fasta").write_bytes(f"\ufeff>hit one\r\n{HOMOLOG.lower()}*\r\n".encode())
    return path


@pytest.mark.parametrize(
    "program", [pytest.param("MMseqs2", marks=needs_mmseqs), "pyhmmer", "pyhmmer stream"]
)
def test_hits_land_in_their_columns(database, program, monkeypatch):
    if program != "MMseqs2":
        monkeypatch.setenv("PATH", str(database.parent))
        monkeypatch.setattr(phmmer, "HOLD_BELOW", 0 if "stream" in program else 10**6)
    unknown, found, again = search(["XXXXXXXX", QUERY, QUERY], database, 10)
    expected = encode(QUERY[:70] + "W" + QUERY[71:])
    expected[:10] = GAP
    assert (len(unknown), found.names[0].split()[1], found.names[1:]) == (1, program.split()[0], ("hit",))
    np.testing.assert_array_equal(found.codes[1], expected)
    np.testing.assert_array_equal(again.codes, found.codes)


def test_phmmer_names_a_database_that_it_cannot_read(database, monkeypatch):
    monkeypatch.setenv("PATH", str(database.parent))
    database.write_text(">a\nMKT{AY}\n")
    with pytest.raises(PpiscaleError, match=r"database\.fasta: phmmer cannot search it"):
        search([QUERY], database, 10)


@needs_mmseqs
def test_a_kept_index_follows_its_database(database, monkeypatch):
    monkeypatch.setattr(mmseqs, "KEEP_INDEX_ABOVE", 0)
    index = mmseqs.kept_index(database)
    os.utime(index, (1, 1))
    assert mmseqs.kept_index(database).stat().st_mtime == 1
    database.write_text(f">renamed\n{HOMOLOG}\n")
    assert search([QUERY], database, 10)[0].names[1:] == ("renamed",)
    shutil.rmtree(index.parent)  # 400 MB, however small the database
