import json
import shutil
from pathlib import Path

import pytest
from sweep.quick import command, put, rows

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.errors import PpiscaleError
from ppiscale.history.settings import remembered_settings
from ppiscale.mirror.fetch import swissprot_path
from ppiscale.store.draft import open_draft


@pytest.fixture
def file(tmp_path):
    return put(tmp_path / "mine.pdb", 5)


def used(summary):
    return json.loads(summary.run["parameters"])


def test_settings_stay_until_they_are_changed_or_reset(night, file, store, tmp_path, measured):
    (job := tmp_path / "job.toml").write_text(
        "max_file_mb = 5\n[thresholds]\nflag = 1\n[geometry]\nmin_area = 50\n[support]\nmin_overlap = 0.3"
    )
    first, forgetful = night(file, config=job), night(file)
    assert used(forgetful) == used(first) and not measured
    assert not forgetful.run["setting_changes"] and "thresholds.flag = 1" in forgetful.notes[0]

    changed = night(file, geometry={"beta_angle": 80})
    assert changed.run["setting_changes"] == ["geometry.beta_angle: 85 -> 80"]
    assert used(changed)["geometry"]["min_area"] == 50
    output = command(
        "run", file, "--store", store, "--reset", "thresholds.flag", "--reset", "geometry"
    ).output
    assert "geometry.min_area: 50 -> 35" in output and "thresholds.flag: 1 -> 0." in output
    assert rows(store, "SELECT change, cause FROM flag_changes") == [("new", "settings")]
    assert remembered_settings(open_snapshot(store)) == {"max_file_mb": 5, "relatives": {"min_overlap": 0.3}}
    with pytest.raises(PpiscaleError, match=r"did you mean 'thresholds\.flag'"):
        night(file, reset=["flag"])
    night(file, reset=["all"])
    assert remembered_settings(open_snapshot(store)) == {}


def test_the_default_database_never_displaces_a_remembered_one(night, file, tmp_path, monkeypatch):
    swissprot_path().parent.mkdir(parents=True)
    for path in swissprot_path(), (own := tmp_path / "own.fasta"):
        path.touch()
    monkeypatch.chdir(tmp_path)
    night(file, sequences="own.fasta")
    monkeypatch.chdir("/")
    assert used(night(file))["sequences"] == str(own)
    own.unlink()
    unmounted = night(file)
    assert used(unmounted)["sequences"] is None and "cannot be found" in unmounted.notes[0]
    night(file, sequences="")
    assert used(night(file))["sequences"] is None
    assert used(night(file, reset=["sequences"]))["sequences"] == str(swissprot_path())


def test_a_stored_threshold_that_is_no_longer_allowed_gives_way_to_the_default(night, file, store):
    with open_draft(store, CATALOGUE) as draft:
        draft.manifest.thresholds = {"flag": 2.0, "gone": 1.0}
        draft.manifest.settings = {"thresholds": draft.manifest.thresholds}
        draft.publish()
    assert night(file).run["n_flags"] == 1 and remembered_settings(open_snapshot(store)) == {}


def test_a_released_store_remembers_what_its_runs_were_given(tmp_path):
    shutil.unpack_archive(
        Path(__file__).parents[1] / "store/released/format-1.tar.gz", tmp_path, filter="data"
    )
    settings = remembered_settings(open_snapshot(tmp_path))
    assert list(settings) == ["sequences"] and settings["sequences"].endswith(".fasta")
