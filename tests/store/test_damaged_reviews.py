import json
import shutil
from pathlib import Path

import pytest

from ppiscale.catalogue.connection import open_store
from ppiscale.history.reviews import read_reviews, review_files, write_review
from ppiscale.store.location import Location

DAMAGE = {
    "empty": lambda good: b"",
    "cut short": lambda good: good[:40],
    "binary": lambda good: b"\xff\x00\xfe",
    "a list": lambda good: b"[]",
    "nested without end": lambda good: b"[" * 500_000,
    "no decision": lambda good: json.dumps(json.loads(good) | {"decision": "acbepted"}).encode(),
    "no date": lambda good: json.dumps(json.loads(good) | {"decided": None}).encode(),
    "half a character": lambda good: json.dumps(json.loads(good) | {"note": "\ud800"}).encode(),
    "newer": lambda good: json.dumps(json.loads(good) | {"format": 99}).encode(),
}


@pytest.fixture
def location(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "released/format-1.tar.gz", tmp_path, filter="data")
    return Location(tmp_path)


def test_damaged_reviews_are_named_and_hide_no_other(location):
    good = location.read(write_review(location, "pdb_00003jqh", ["1"], "hash", "accepted"))
    for name, damage in DAMAGE.items():
        location.write(f"reviews/{name}.json", damage(good))
    with open_store(location.url) as connection:
        assert connection.sql("SELECT entry_id, decision FROM reviews").fetchall() == [
            ("pdb_00003jqh", "accepted")
        ]
    _, damaged = read_reviews(location, review_files(location))
    assert damaged.keys() == {f"reviews/{name}.json" for name in DAMAGE}
