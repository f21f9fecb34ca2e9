"""A store whose own files are damaged, and a folder that is no store."""

import json
import random
import shutil

import pytest
from sweep.quick import command, held, put, rows

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.errors import PpiscaleError
from ppiscale.history.reviews import write_review
from ppiscale.store.location import Location
from ppiscale.sweep.repair import verify
from ppiscale.sweep.run import run


@pytest.fixture
def mine(night, tmp_path):
    """Two nights, of which the second changed one entry and dropped another."""
    for n in range(6):
        put(tmp_path / f"mine/m{n}.pdb", 5 + n)
    night(tmp_path / "mine")
    put(tmp_path / "mine/m0.pdb", 20)
    (tmp_path / "mine/m5.pdb").unlink()
    night(tmp_path / "mine")
    return tmp_path / "mine"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


def flip(path, place=None):
    data = bytearray(path.read_bytes())
    place = len(data) * 4 if place is None else place
    data[place // 8] ^= 1 << place % 8
    path.write_bytes(data)


def layers(store, table):
    return open_snapshot(store).layers(table)


def test_any_flipped_bit_is_found_and_no_writer_builds_on_it(mine, store):
    dice, names = random.Random(0), sorted(open_snapshot(store).manifest.files())
    for name in dice.sample(names, 12):
        flip(store / name, place := dice.randrange(8 * (store / name).stat().st_size))
        assert list(verify(store).damage) == [name]
        flip(store / name, place)
    assert command("verify", "--store", store).exit_code == 0
    flip(store / names[0])
    before = files_in(store)
    for arguments in ["verify"], ["compact", "--full"], ["run", mine]:
        result = command(*arguments, "--store", store)
        assert result.exit_code == 1 and names[0] in result.output and "--repair" in result.output
    assert files_in(store) == before


@pytest.mark.parametrize(
    ("table", "harm", "redone"),
    [
        ("chains", flip, ["m1.pdb"]),
        ("entries", lambda path: path.unlink(), ["m1.pdb"]),
        ("stamps_geometry", lambda path: path.write_bytes(b"PAR1"), ["m1.pdb", "m2.pdb", "m3.pdb", "m4.pdb"]),
        ("runs", flip, []),
        ("keys", flip, []),
    ],
)
def test_after_a_repair_only_the_lost_entries_are_measured(night, mine, store, measured, table, harm, redone):
    whole = held(store)
    harm(
        store
        / (layers(store, "chains")[1].keys if table == "keys" else layers(store, table)[0].parts[0].path)
    )
    if harm is not flip:
        assert "is damaged" in command("status", "--store", store).output
    assert command("verify", "--store", store, "--repair").exit_code == 0
    assert not verify(store).damage and command("changes", "--store", store, "--run", 1).exit_code == 0
    assert night(mine).run["n_stale"] == 0 and measured == redone and held(store) == whole
    assert rows(store, "SELECT change, count(*) FROM flag_changes GROUP BY 1 ORDER BY 1") == [
        ("new", 6),
        ("resolved", 1),
    ]


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b""), flip])
def test_a_lost_manifest_stops_every_command_until_it_is_recovered(night, mine, store, measured, harm):
    whole = held(store)
    harm(store / "manifest.json")
    before = files_in(store)
    for arguments in ["run", mine], ["compact"], ["status"], ["verify"]:
        result = command(*arguments, "--store", store)
        assert result.exit_code == 1 and "--repair` recovers it from retired/" in result.output
    assert files_in(store) == before
    assert "as of run 2" in command("verify", "--store", store, "--repair").output
    assert held(store) == whole and night(mine).run["number"] == 3 and not measured


def test_a_lost_manifest_without_a_copy_costs_no_part(night, mine, store):
    (store / "manifest.json").unlink()
    shutil.rmtree(store / "retired")
    before = files_in(store)
    with pytest.raises(PpiscaleError, match="has lost its manifest"):
        night(mine)
    assert command("verify", "--store", store, "--repair").exit_code == 1 and files_in(store) == before


@pytest.mark.parametrize(
    "name", ["lock", "retired/2023-01.json", "notes.txt", ".bashrc", "parts/a/b.parquet"]
)
def test_a_folder_of_other_files_is_refused_untouched(night, store, tmp_path, name):
    (store / name).parent.mkdir(parents=True)
    (store / name).write_text("mine")
    with pytest.raises(PpiscaleError, match=f"not a ppiscale store and is not empty: it holds {name}"):
        night(put(tmp_path / "a.pdb", 5))
    assert [path.read_text() for path in store.rglob("*") if path.is_file()] == ["mine"]


def test_a_fresh_disk_counts_as_empty_and_a_stores_stray_files_stay(night, store, tmp_path):
    (store / "lost+found").mkdir(parents=True)
    night(file := put(tmp_path / "a.pdb", 5))
    (store / "retired/2023-01.json").write_text("mine")
    night(file, keep_hours=0)
    assert (store / "retired/2023-01.json").read_text() == "mine"


@pytest.mark.parametrize("url", ["memory://store", "local:///tmp/store", "simplecache::memory://store"])
def test_a_file_system_without_atomic_writes_is_refused(tmp_path, url):
    with pytest.raises(PpiscaleError, match="cannot replace a file atomically"):
        run(put(tmp_path / "a.pdb", 5), store=url)


def test_a_damaged_review_is_named_and_set_aside(mine, store):
    good = write_review(Location(store), "m0", ["1"], "hash", "accepted")
    (store / "reviews/empty.json").touch()
    status = json.loads(command("status", "--store", store, "--format", "json").output)
    assert list(status["damaged_reviews"]) == ["reviews/empty.json"]
    checked = command("verify", "--store", store)
    assert checked.exit_code == 1 and "reviews/empty.json" in checked.output
    command("verify", "--store", store, "--repair")
    assert command("verify", "--store", store).exit_code == 0
    assert (store / good).exists() and (store / "reviews/damaged/empty.json").exists()
