import csv
import gzip
import io
import json

import gemmi
import pytest
from bindml.simulation import family_of
from click.testing import CliRunner
from threadpoolctl import threadpool_info, threadpool_limits

from ppiscale.api import sites
from ppiscale.cli import main
from ppiscale.mirror.fetch import swissprot_path
from ppiscale.structure.read import read_structure


@pytest.fixture(scope="module")
def dimer(examples):
    return examples / "mirror/pdb/hs/pdb3hsy.ent.gz"


@pytest.fixture(scope="module")
def msa(dimer, tmp_path_factory):
    path = tmp_path_factory.mktemp("msa") / "family.afa"
    path.write_text(family_of(read_structure(dimer.read_bytes(), "").chains[0].sequence).to_fasta())
    return path


def bindml(*arguments):
    return CliRunner().invoke(main, ["bindml", *map(str, arguments)], catch_exceptions=False)


def test_prints_the_site_and_the_types(dimer, msa):
    text = bindml(dimer, "--chain", "A", "--msa", msa, "--partner", "B").output
    report = json.loads(
        bindml(dimer, "--chain", "A", "--msa", msa, "--partner", "B", "--format", "json").output
    )
    assert f"{report['n_site_residues']} residues: " in text
    assert text.index(f"1. {len(report['patches'][0]['residues'])} residues") < text.index("paper's wider")
    assert (report["basis"], text.count("(p_permanent ")) == ("structure and alignment", 1)
    assert f"Å²: permanent (p_permanent {report['interfaces'][0]['p_permanent']:.2f})" in text
    assert len(report["features"]) == 10


@pytest.mark.parametrize("name", ["out.pdb", "out.cif.gz"])
def test_writes_the_scores_into_the_b_column(dimer, msa, tmp_path, name):
    options = ("--write", tmp_path / name, "--score", "dl_z", "--format", "csv")
    rows = csv.DictReader(io.StringIO(bindml(dimer, "--chain", "A", "--msa", msa, *options).output))
    expected = {("A", int(row["seq_num"])): float(row["dl_z"]) for row in rows}
    written = gemmi.read_structure(str(tmp_path / name))
    found = {(a.chain.name, a.residue.seqid.num): a.atom.b_iso for a in written[0].all() if a.atom.occ}
    assert found == pytest.approx(expected, abs=0.0051)
    assert written[0].count_atom_sites() == gemmi.read_structure(str(dimer))[0].count_atom_sites()


def test_plots_and_keeps_the_file_name_as_text(dimer, msa, tmp_path):
    (copy := tmp_path / r"$\bad$.pdb").write_bytes(gzip.decompress(dimer.read_bytes()))
    assert bindml(copy, "--chain", "A", "--msa", msa, "--plot", tmp_path / "plot.svg").exit_code == 0
    assert r"$\bad$.pdb, chain A" in (tmp_path / "plot.svg").read_text()
    refused = bindml(copy, "--chain", "A", "--msa", msa, "--write", copy)
    assert "this is the input" in refused.output
    assert copy.read_bytes() == gzip.decompress(dimer.read_bytes())


def test_searches_the_fetched_database_and_finds_the_real_dimer(dimer, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    swissprot_path().parent.mkdir()
    swissprot_path().write_bytes(gzip.compress((examples / "homologs.fasta").read_bytes()))
    options = ("--partner", "B", "--format", "json")
    report = json.loads(bindml(dimer, "--chain", "A", *options).output)
    assert report["n_sequences"] > 20
    assert report["interfaces"][0]["site_contrast"] > 0.5


def test_without_a_deep_alignment_the_structure_alone_scores(dimer, msa, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    shallow, alone = (
        json.loads(bindml(dimer, "--chain", "A", *options, "--format", "json").output)
        for options in (("--msa", msa, "--min-sequences", 50), ())
    )
    assert (shallow["status"], alone["status"]) == ("too_shallow", "no_alignment")
    assert (shallow["basis"], shallow["p_permanent"]) == ("structure alone", None)
    assert shallow["residues"] == alone["residues"]
    assert all(0 < row["p_site"] < 1 and row["dl_z"] is None for row in alone["residues"])
    files = ("--write", tmp_path / "out.cif", "--plot", tmp_path / "out.svg")
    text = bindml(dimer, "--chain", "A", *files).output
    assert "scored from the structure alone" in text and "one chain alone cannot tell" in text
    assert "from the structure alone" in (tmp_path / "out.svg").read_text()
    assert "the chain has no dl_z" in bindml(dimer, "--chain", "A", *files, "--score", "dl_z").output


def test_a_prediction_leaves_spare_blas_threads_idle(dimer, monkeypatch):
    seen = []
    monkeypatch.setattr(sites, "find_site", lambda *_: seen.extend(threadpool_info()))
    with threadpool_limits(2, "blas"):
        sites.predict_site(dimer, "A")
    assert {pool["num_threads"] for pool in seen if pool["user_api"] == "blas"} == {1}


def test_errors_are_one_line_that_names_the_cause(dimer, msa, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (ragged := tmp_path / "ragged.afa").write_text(msa.read_text()[:-5])
    model = gemmi.read_structure(str(dimer))
    gemmi.Selection("/1/A").remove_not_selected(model)
    del model[0]["A"][3:]
    model.write_minimal_pdb(str(tiny := tmp_path / "tiny.pdb"))
    cases = {
        "family.afa: an alignment of another protein": (
            examples / "mirror/pdb/ub/pdb1ubi.ent.gz",
            "--msa",
            msa,
        ),
        "ragged.afa: the alignment is ragged": (dimer, "--chain", "A", "--msa", ragged),
        "choose a chain; its protein chains are: A, B": (dimer, "--msa", msa),
        "no protein chain 'Z'": (dimer, "--chain", "A", "--msa", msa, "--partner", "Z"),
        "give either --msa FILE or --sequences": (dimer, "--chain", "A", "--msa", msa, "--sequences", msa),
        "tiny.pdb: chain A has no scores: 3 surface residues": (tiny,),
        "not a FASTA file": (dimer, "--chain", "A", "--sequences", dimer),
        "absent.a3m: No such file": (dimer, "--chain", "A", "--msa", tmp_path / "absent.a3m"),
    }
    for message, arguments in cases.items():
        result = bindml(*arguments)
        assert (result.exit_code, result.output.count("\n")) == (1, 1)
        assert message in result.output
