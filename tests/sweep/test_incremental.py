import gzip
import json
import shutil

import pytest
from click.testing import CliRunner
from sweep.harness import contents, select

from ppiscale.catalogue.connection import open_snapshot, open_store
from ppiscale.cli import main
from ppiscale.errors import PpiscaleError
from ppiscale.models.logistic import FITTED


def counts(summary):
    return tuple(summary.run[f"n_{change}"] for change in ("new", "changed", "removed"))


def report(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--format", "json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.output)


def test_a_night_does_only_what_changed_and_equals_a_fresh_store(sweep, mirror, store, from_scratch):
    n_entries = len(list(mirror.rglob("*.gz")))
    assert counts(sweep(mirror)) == (n_entries, 0, 0)
    before = open_snapshot(store).manifest.tables
    assert counts(sweep(mirror)) == (0, 0, 0)
    after = open_snapshot(store).manifest.tables
    assert [name for name in after if after[name] != before[name]] == ["runs"]

    cif = mirror / "mmCIF"
    shutil.copy(cif / "gb/1gbt.cif.gz", cif / "gb/2gbt.cif.gz")
    shutil.copy(cif / "cu/4cup.cif.gz", cif / "a8/1a8o.cif.gz")
    (cif / "a7/2a7g.cif.gz").write_bytes(b"")
    (cif / "zh/4zhl.cif.gz").unlink()
    (mirror / "obsolete/mmCIF").mkdir(parents=True)
    shutil.move(cif / "jq", mirror / "obsolete/mmCIF")
    shutil.copy(cif / "gb/1gbt.cif.gz", mirror / "pdb/ub/1ubi.cif.gz")
    assert counts(sweep(mirror)) == (2, 2, 2)
    assert contents(store) == from_scratch(mirror)
    assert [row["entry_id"] for row in report("changes", "--store", store)["failures"]] == ["pdb_00002a7g"]
    assert report("status", "--store", store)["entries"]["failed"] == 1
    assert counts(sweep(mirror)) == (0, 0, 0)


def test_a_parameter_redoes_its_own_stage_only(sweep, mirror, store, from_scratch):
    n_entries = sweep(mirror).run["n_new"]
    assert counts(sweep(mirror, bindml={"min_sequences": 20}, thresholds={"flag": 0.1})) == (0, 0, 0)
    assert counts(sweep(mirror, geometry={"min_area": 200}, reset=["all"])) == (0, n_entries, 0)
    assert contents(store) == from_scratch(mirror, geometry={"min_area": 200})
    assert len(open_snapshot(store).layers("interfaces")) == 1
    (parameters,) = select(store, "SELECT parameters FROM runs WHERE number = 3")[0]
    assert json.loads(parameters)["geometry"]["min_area"] == 200


def test_a_refitted_model_rejudges_without_measuring(sweep, mirror, store, tmp_path):
    sweep(mirror)
    models = tmp_path / "models"
    models.mkdir()
    model = json.loads((FITTED / "biological.json").read_text())
    (models / "biological.json").write_text(json.dumps(model | {"intercept": model["intercept"] + 3}))
    calls = "SELECT entry_id, interface_id, p_biological FROM interface_calls ORDER BY ALL"
    shipped, live = select(store, calls), open_store(store, models_dir=models).execute(calls).fetchall()

    assert counts(sweep(mirror, models=models)) == (0, 0, 0)
    shutil.rmtree(models)
    assert select(store, calls) == live != shipped
    sweep(mirror, reset=["models"])
    assert select(store, calls) == shipped


def test_flag_history_follows_the_flags(sweep, mirror, store):
    def flags():
        return set(select(store, "SELECT entry_id, assembly_id FROM flags"))

    def changes(*arguments):
        found = report("changes", "--store", store, *arguments)
        return [
            {(f["entry_id"], f["assembly_id"]) for f in found[kind]}
            for kind in ("new", "changed", "resolved")
        ]

    sweep(mirror, thresholds={"flag": 0})
    everything = flags()
    assert len(everything) > 5 and changes() == [everything, set(), set()]

    shutil.copy(mirror / "mmCIF/jq/3jqh.cif.gz", mirror / "mmCIF/a8/1a8o.cif.gz")
    sweep(mirror, thresholds={"flag": 0})
    assert changes() == [set(), {("pdb_00001a8o", "1")}, set()]

    sweep(mirror, thresholds={"flag": 1})
    assert not flags() and changes() == [set(), set(), everything]
    assert changes("--run", 1) == [everything, set(), set()]
    assert changes("1A8O") == [{("pdb_00001a8o", "1")}] * 3
    assert changes("--since", "2999-01-01") == [set()] * 3


def test_a_mass_disappearance_stops_the_run(sweep, mirror, store):
    sweep(mirror)
    before = contents(store)
    shutil.rmtree(mirror / "mmCIF")
    with pytest.raises(PpiscaleError, match=r"entries have disappeared.*--max-removed \d+") as refusal:
        sweep(mirror)
    hidden = mirror.rename(mirror.with_name("unmounted"))
    mirror.mkdir()
    with pytest.raises(PpiscaleError, match="holds no structure"):
        sweep(mirror)
    assert contents(store) == before

    hidden.replace(mirror)
    n_missing = int(str(refusal.value).split()[-1])
    assert counts(sweep(mirror, max_removed=n_missing)) == (0, 0, n_missing)


def test_another_source_leaves_the_first_ones_entries(sweep, mirror, store, tmp_path):
    n_entries = sweep(mirror).run["n_entries"]
    own = tmp_path / "mirror of my own"
    own.mkdir()
    (own / "model.pdb").write_bytes(gzip.decompress((mirror / "pdb/ub/pdb1ubi.ent.gz").read_bytes()))
    assert sweep(own).run["n_entries"] == n_entries + 1
    assert counts(sweep(mirror / "pdb")) == counts(sweep(mirror)) == (0, 0, 0)
