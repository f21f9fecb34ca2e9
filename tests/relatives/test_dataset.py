"""`ppiscale dataset` on real entries."""

import shutil
from collections import Counter
from datetime import date

import gemmi
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from relatives import archive
from relatives.leaks import leaking_rows
from sweep.harness import select

from ppiscale.cli import main
from ppiscale.history.reviews import ANNOTATIONS_SQL, write_review
from ppiscale.store.location import Location

EARLY = ("--released-until", "2002-12-31")  # a small set, which stands for an earlier archive


def invoke(store, out, *options):
    return CliRunner().invoke(main, ["dataset", "--store", str(store), "--out", str(out), *map(str, options)])


def written(store, out, *options):
    result = invoke(store, out, *options)
    assert result.exit_code == 0, result.output or result.exception
    return pq.read_table(out / "index.parquet").to_pylist()


def splits(rows):
    return {(row["entry_id"], row["interface_id"]): row["split"] for row in rows}


@pytest.fixture(scope="module")
def whole(store, tmp_path_factory):
    return written(store, tmp_path_factory.mktemp("set"), "--negatives")


@pytest.fixture(scope="module")
def early(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("early")
    return folder, written(store, folder, *EARLY)


def test_splits_have_their_shares_and_keep_clusters_whole(whole):
    assert len({(row["cluster_id"], row["split"]) for row in whole}) == len(
        {row["cluster_id"] for row in whole}
    )
    counts = Counter(row["split"] for row in whole if row["biological"] and row["representative"])
    assert counts["test"] / counts.total() == pytest.approx(0.1, abs=0.03)
    assert counts["validation"] / counts.total() == pytest.approx(0.1, abs=0.03)
    assert {"homomer", "heteromer", "peptide"} <= {row["kind"] for row in whole}
    assert all(row["split"] == "train" for row in whole if row["kind"] == "antibody")


def test_negatives_are_unannotated_contacts_of_their_positives_size_and_split(whole):
    by_id = {(row["entry_id"], row["interface_id"]): row for row in whole}
    negatives = [row for row in whole if not row["biological"]]
    assert len(by_id) == len(whole) and len(negatives) > 20
    for row in negatives:
        positive = by_id[row["matched_entry_id"], row["matched_interface_id"]]
        assert positive["biological"] and positive["split"] == row["split"]
        assert (
            row["p_biological"] <= 0.1
            and not row["annotated"]
            and 0.66 < row["area"] / positive["area"] <= 1.5
        )


def test_unbound_chains_are_the_same_protein_in_another_entry(store, tmp_path):
    rows = written(store, tmp_path, "--min-probability", 0.3, "--test-share", 0, "--validation-share", 0)
    chains = {row[:2]: row[2] for row in select(store, "SELECT entry_id, chain, sequence FROM chains")}
    unbound = [(row, side) for row in rows for side in "12" if row[f"unbound_entry_id{side}"]]
    assert unbound
    for row, side in unbound:
        bound, free = (
            row[f"sequence{side}"],
            chains[row[f"unbound_entry_id{side}"], row[f"unbound_chain{side}"]],
        )
        assert row[f"unbound_entry_id{side}"] != row["entry_id"]
        assert any(bound[start : start + 12] in free for start in range(len(bound) - 11))


def test_a_seed_fixes_the_set(store, early, tmp_path):
    folder, rows = early
    written(store, tmp_path / "same", *EARLY)
    assert all((tmp_path / "same" / file.name).read_bytes() == file.read_bytes() for file in folder.iterdir())
    assert splits(written(store, tmp_path / "other", *EARLY, "--seed", 1)) != splits(rows)
    assert max(row["released"] for row in rows) <= date(2002, 12, 31)
    assert '"released_until": "2002-12-31"' in (folder / "data_card.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is the independent check")
def test_mmseqs_finds_no_relatives_across_splits_and_a_later_set_keeps_them(store, whole, early, tmp_path):
    folder, rows = early
    later = written(store, shutil.copytree(folder, tmp_path / "later"))  # the set in --out is the earlier one
    assert splits(rows).items() < splits(later).items()
    for name, checked in {"first": whole, "grown": later}.items():
        (tmp_path / name).mkdir()
        n_held = sum(row["split"] != "train" for row in checked)
        assert len(leaking_rows(checked, tmp_path / name)) <= 0.01 * n_held > 0.5


def test_an_earlier_index_that_leaks_loses_the_leaking_rows_and_says_so(store, early, tmp_path):
    trained = [row for row in early[1] if row["split"] == "train" and row["kind"] == "homomer"]
    moved = next(
        one
        for one in trained
        for two in trained
        if one["cluster_id"] == two["cluster_id"] and one["sequence1"] != two["sequence1"]
        if sum(one["sequence1"] in (row["sequence1"], row["sequence2"]) for row in early[1]) == 1
    )
    edited = [row | {"split": "test"} if row is moved else row for row in early[1]]
    pq.write_table(pa.Table.from_pylist(edited), tmp_path / "edited.parquet")
    result = invoke(store, tmp_path / "set", *EARLY, "--previous", tmp_path / "edited.parquet")
    assert "1 left out: spoilt" in result.output
    assert moved["entry_id"] in pq.read_table(tmp_path / "set/left_out.parquet")["entry_id"].to_pylist()


def test_filters_representatives_and_coordinates(store, tmp_path):
    rows = written(
        store, tmp_path, "--max-resolution", 1.2, "--method", "X-ray", "--representatives", "--coordinates"
    )
    assert len(rows) == len({row["cluster_id"] for row in rows}) > 1
    for row in rows:
        assert row["resolution"] <= 1.2 and row["p_biological"] >= 0.9
        assert len({chain.name for chain in gemmi.read_structure(str(tmp_path / row["file"]))[0]}) >= 2


def test_curators_overrule_the_model(store, early, tmp_path):
    copy = shutil.copytree(store, tmp_path / "store")
    sql = """SELECT entry_id, assembly_id, interface_id
        FROM assemblies JOIN entries USING (entry_id) JOIN interface_calls USING (entry_id)
        WHERE released < '2003-01-01' AND cuts = [[interface_id]] AND p_biological {} ORDER BY ALL LIMIT 1"""
    (wrong,), (right,) = select(copy, sql.format("> 0.95")), select(copy, sql.format("< 0.5"))
    for (entry_id, assembly_id, _), decision in (wrong, "accepted"), (right, "dismissed"):
        ((_, annotation),) = select(copy, ANNOTATIONS_SQL.format(where=f"entry_id = '{entry_id}'"))
        write_review(Location(copy), entry_id, [assembly_id], annotation, decision)
    before, after = splits(early[1]), splits(written(copy, tmp_path / "set", *EARLY))
    assert wrong[::2] in before and wrong[::2] not in after
    assert right[::2] not in before and right[::2] in after


def test_accepted_advice_keeps_what_the_recommended_assembly_has(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "store")
    sql = """SELECT entry_id, assembly_id, advice, interface_id
        FROM entry_verdicts JOIN interface_calls USING (entry_id)
        JOIN (SELECT entry_id, candidate_id, type_ids FROM candidates) USING (entry_id, candidate_id)
        JOIN (SELECT entry_id, assembly_id, interface_ids FROM assemblies) USING (entry_id)
        WHERE assembly_id IN drop_assembly_ids AND interface_id IN interface_ids AND interface_id IN type_ids
            AND p_biological > 0.9 ORDER BY ALL LIMIT 1"""
    ((entry_id, assembly_id, advice, interface_id),) = select(copy, sql)
    ((_, annotation),) = select(copy, ANNOTATIONS_SQL.format(where=f"entry_id = '{entry_id}'"))
    write_review(Location(copy), entry_id, [assembly_id], annotation, "accepted", advice=advice)
    rows = written(copy, tmp_path / "set", "--test-share", 0, "--validation-share", 0)
    assert (entry_id, interface_id, "allowed") in {
        (row["entry_id"], row["interface_id"], row["review"]) for row in rows
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--method", "powder"), "The store's methods are X-RAY"),
        (("--max-resolution", 0.1), "no entry passes"),
        (("--min-probability", 1, *EARLY), "has a probability of 1"),
        (("--test-share", 0.9), "add up to less than 1"),
        (("--previous", __file__), "cannot be read as an earlier set"),
    ],
)
def test_a_set_that_cannot_be_made_gets_a_message_and_no_files(store, tmp_path, options, message):
    result = invoke(store, tmp_path / "set", *options)
    assert result.exit_code == 1 and message in result.output and not (tmp_path / "set").exists()


def test_an_empty_store_gets_a_message_and_no_files(tmp_path):
    archive.sweep(tmp_path / "store", {"failed": {"entries": {"status": ["failed"]}}})
    for store, message in ("store", "holds no interfaces"), ("none", "holds no published results"):
        result = invoke(tmp_path / store, tmp_path / "set")
        assert result.exit_code == 1 and message in result.output and not (tmp_path / "set").exists()
