"""Which file an entry's id stays with, when files move and sources disagree."""

import gzip
import shutil

import pytest
from building import example_path
from sweep.quick import held, put, rows, write

from ppiscale.mirror.contents import checksum, describe
from ppiscale.structure.read import read_structure

ID = "pdb_00001abc"
DIVIDED, ENTRY_LEVEL = "pdb/ab/pdb1abc.ent.gz", f"entries/ab/{ID}/structures/{ID}.pdb.gz"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"mirror/{DIVIDED}", "priv/1abc.pdb"),
        (f"mirror/{DIVIDED}", "priv/pdb/1abc.pdb"),
        ("priv/1abc.pdb", f"mirror/{DIVIDED}"),
        ("a/02/2024.pdb", "b/02/2024.pdb"),
        (f"mirror/{DIVIDED}", f"other/{DIVIDED}"),
    ],
)
def test_no_source_replaces_an_entry_that_another_holds(night, store, tmp_path, measured, first, second):
    sources = [tmp_path / name.partition("/")[0] for name in (first, second)]
    put(tmp_path / first, 5), put(tmp_path / second, 6, revision=2)
    night(sources[0])
    (key,) = held(store)
    night(sources[1])
    both = held(store)
    assert both[key] == (tmp_path / first, 5) and (tmp_path / second, 6) in both.values()
    night(*sources[: 1 if second.startswith("other") else 2])
    assert held(store) == both and not measured


def test_an_unmounted_mirror_keeps_its_entry(night, store, tmp_path):
    night(put(tmp_path / "mirror" / DIVIDED, 5, revision=2))
    (tmp_path / "mirror").rename(tmp_path / "unmounted")
    night(put(tmp_path / "priv/1abc.pdb", 5, revision=2), put(tmp_path / "old" / DIVIDED, 6, revision=1))
    assert held(store)[ID] == (tmp_path / "mirror" / DIVIDED, 5)


def test_the_mirror_takes_over_from_a_download_that_was_deleted(night, store, tmp_path):
    night(download := put(tmp_path / "1abc.pdb", 5))
    download.unlink()
    night(official := put(tmp_path / "mirror" / DIVIDED, 6))
    assert held(store) == {ID: (official, 6)}


@pytest.mark.parametrize(("newer", "older"), [(DIVIDED, ENTRY_LEVEL), (ENTRY_LEVEL, DIVIDED)])
def test_the_newest_revision_in_a_mirror_wins_even_once_it_is_damaged(night, store, tmp_path, newer, older):
    newer, older = put(tmp_path / "m" / newer, 6, revision=9), put(tmp_path / "m" / older, 5, revision=3)
    night(older)
    night(tmp_path / "m")
    assert held(store) == {ID: (newer, 6)}
    put(newer, None)
    assert night(tmp_path / "m").run["n_stale"] == 1 and held(store) == {ID: (newer, 6)}


@pytest.mark.parametrize("spelling", ["1A7G", "pdb_00001a7g"])
def test_the_switch_to_the_entry_level_archive_measures_nothing(night, store, tmp_path, measured, spelling):
    text, mirror = gzip.decompress(example_path("1a7g").read_bytes()), tmp_path / "m"
    old = write(mirror / "mmCIF/a7/1a7g.cif.gz", text)
    night(mirror)
    new = mirror / "entries/a7/pdb_00001a7g/structures/pdb_00001a7g.cif.gz"
    write(new, text.replace(b"1A7G", spelling.encode()))
    if spelling != "1A7G":
        old.unlink()
    run = night(mirror).run
    assert (run["n_moved"], run["n_changed"], measured) == (1, 0, [])
    assert rows(store, "SELECT source FROM entries") == [(str(new),)]
    assert rows(store, "SELECT count(*) FROM flag_changes WHERE change <> 'new'") == [(0,)]


def test_one_shared_file_does_not_make_two_folders_one(night, store, tmp_path):
    for folder, length in ("first", 6), ("second", 7):
        put(tmp_path / folder / "native.pdb", 5)
        put(tmp_path / folder / "model.pdb", length)
        night(tmp_path / folder)
        shutil.rmtree(tmp_path / folder)
    assert {6, 7} <= {length for _, length in held(store).values()}


def test_a_moved_copied_or_linked_folder_keeps_its_ids(night, store, tmp_path, measured):
    names = ["x/model.pdb", "y/model.pdb", "y/2024.pdb", "edited.pdb"]
    for name, length in zip(names, (5, 5, 6, 7), strict=True):
        put(tmp_path / "a" / name, length)
    night(tmp_path / "a")
    ids = {path.relative_to(tmp_path / "a"): key for key, (path, _) in held(store).items()}

    def ids_under(folder):
        return {path.relative_to(tmp_path / folder): key for key, (path, _) in held(store).items()}

    (tmp_path / "link").symlink_to("a")
    for sources in ["link"], ["link", "a"]:
        night(*(tmp_path / source for source in sources))
        assert ids_under("a") == ids and not measured

    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copy)
    shutil.rmtree(tmp_path / "a")
    put(tmp_path / "b/edited.pdb", 8)
    assert night(tmp_path / "b").run["n_moved"] == 3
    assert ids_under("b") == ids and measured == ["edited.pdb"]

    night(put(tmp_path / "a/edited.pdb", 9))
    assert sorted(length for _, length in held(store).values()) == [5, 5, 6, 8, 9]


def test_a_renamed_file_keeps_its_id(night, store, tmp_path):
    night((draft := put(tmp_path / "a/draft.pdb", 5)).parent)
    (key,) = held(store)
    night((final := draft.rename(draft.with_name("final.pdb"))).parent)
    assert held(store) == {key: (final, 5)}


def test_checksums_and_revisions_agree_with_a_full_reading(examples):
    for path in (examples / "mirror").rglob("*.gz"):
        found, revised = describe(data := path.read_bytes()), read_structure(data, path.name).metadata.revised
        assert found.revised == (revised.isoformat() if revised else ""), path
        assert found.checksum == checksum(data) == checksum(gzip.decompress(data))
