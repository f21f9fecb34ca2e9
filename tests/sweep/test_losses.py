"""Files that break or vanish cost no results."""

import json

import pytest
from sweep.quick import command, held, put, rows

from ppiscale.errors import PpiscaleError
from ppiscale.stages.geometry import measure

STATE = "SELECT status, stale FROM entries ORDER BY source"


@pytest.fixture
def files(tmp_path):
    return [put(tmp_path / f"mine/m{n}.pdb", 5 + n) for n in range(4)]


def test_a_broken_file_keeps_its_last_results_and_its_flags(night, files, store, measured):
    folder = files[0].parent
    night(folder)
    before = held(store)
    put(files[0], None)
    summary = night(folder)
    assert [failure["stale"] for failure in summary.failures] == [True] and summary.run["n_stale"] == 1
    assert held(store) == before and rows(store, STATE)[:2] == [("failed", True), ("ok", False)]
    assert "keeps its last good results" in command("status", "--store", store).output
    assert night(folder).run["n_changed"] == 0 and not measured

    put(files[0], 20)
    night(folder)
    assert (files[0], 20) in held(store).values() and rows(store, STATE) == [("ok", False)] * 4
    assert rows(store, "SELECT change, cause FROM flag_changes") == [("new", "added")] * 4


def test_a_source_that_stops_being_readable_stops_every_attempt(night, files, store):
    night(files[0].parent)
    manifest = (store / "manifest.json").read_bytes()
    for file in files:
        put(file, None)
    for _ in range(2):
        with pytest.raises(PpiscaleError, match=r"4 of 4 .* no longer be read.*empty.*--max-removed 4"):
            night(files[0].parent)
    assert (store / "manifest.json").read_bytes() == manifest
    assert night(files[0].parent, max_removed=4).run["n_flags"] == 4


def test_a_large_source_does_not_cover_for_a_small_one(night, files, tmp_path):
    for n in range(8):
        put(tmp_path / f"large/l{n}.pdb", 20 + n)
    night(tmp_path / "large", tmp_path / "mine")
    for file in files[1:]:
        file.unlink()
    with pytest.raises(PpiscaleError, match=r"3 of 4 entries have disappeared in .*mine"):
        night(tmp_path / "large", tmp_path / "mine")


def test_a_new_algorithm_keeps_what_it_cannot_measure(night, files, store, tmp_path, monkeypatch):
    other = put(tmp_path / "other/o.pdb", 30)
    night(files[0].parent, other)
    before = held(store)
    monkeypatch.setattr(measure, "GEOMETRY_VERSION", measure.GEOMETRY_VERSION + 1)
    put(files[0], None)
    assert night(files[0].parent).run["n_changed"] == 4
    assert held(store) == before
    assert rows(store, STATE) == [("failed", True), *[("ok", False)] * 3, ("ok", True)]
    night(other)
    assert rows(store, "SELECT stale, message FROM entries ORDER BY source")[-1] == (False, None)


def test_forget_drops_a_source_that_is_gone_or_one_entry(night, files, store, tmp_path):
    night(files[0].parent, gone := put(tmp_path / "mine too/x.pdb", 30), put(tmp_path / "1abc.pdb", 31))
    gone.unlink()
    assert "x.pdb" in command("forget", gone.parent, "--store", store, "--dry-run").output
    assert "has no entry" in command("forget", "1ABC", tmp_path / "min", "--store", store).output
    assert len(held(store)) == 6
    assert "Forgot 2 entries" in command("forget", "1ABC", gone.parent, "--store", store).output
    assert sorted(path for path, _ in held(store).values()) == files
    report = json.loads(command("changes", "--store", store, "--format", "json").output)
    assert [flag["cause"] for flag in report["resolved"]] == ["removed"] * 2
    assert "Forgot 4 entries" in command("forget", tmp_path / "*/m*.pdb", "--store", store).output


def test_remeasure_redoes_the_named_files_alone(night, files, measured):
    night(files[0].parent)
    assert night(files[1], remeasure=True).run["n_changed"] == 1 and measured == ["m1.pdb"]
    night(files[0].parent)
    assert not measured
