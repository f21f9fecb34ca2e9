import gzip
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from bindml.simulation import family_of
from distributed import LocalCluster

from ppiscale.api.sites import predict_site
from ppiscale.catalogue.connection import open_store
from ppiscale.errors import PpiscaleError
from ppiscale.stages.bindml import homologs, mmseqs
from ppiscale.structure.read import read_structure
from ppiscale.sweep.run import run

DIMER, UBIQUITIN, WITH_PEPTIDE = "pdb/hs/pdb3hsy.ent.gz", "pdb/ub/pdb1ubi.ent.gz", "mmCIF/zh/4zhl.cif.gz"


@contextmanager
def own_cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def scheduler():
    with own_cluster() as address:
        yield address


@pytest.fixture
def project(examples, tmp_path, scheduler, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Project(examples, tmp_path, scheduler)


class Project:
    def __init__(self, examples, folder, scheduler):
        self.mirror, self.scheduler = examples / "mirror", scheduler
        self.structures, self.msas, self.store = folder / "structures", folder / "msas", folder / "store"
        self.structures.mkdir()
        self.msas.mkdir()

    def add(self, *files):
        for file in files:
            shutil.copy(self.mirror / file, self.structures)

    def family(self, file, **options):
        return family_of(
            read_structure((self.mirror / file).read_bytes(), file).chains[0].sequence, **options
        )

    def run(self, **options):
        return "\n".join(
            run(self.structures, store=self.store, scheduler=self.scheduler, quiet=True, **options).notes
        )

    def rows(self, sql):
        with open_store(self.store) as connection:
            return connection.sql(sql).fetchall()

    def statuses(self):
        return dict(self.rows("SELECT entry_id[-4:] || chain, status FROM bindml_chains"))

    def parts(self, *tables):
        return {path for table in tables for path in (self.store / "parts" / table).iterdir()}


def test_searching_once_for_each_sequence(project, examples):
    database = examples / "homologs.fasta"
    project.add(DIMER, WITH_PEPTIDE)
    assert "--sequences" in project.run()
    assert set(project.statuses().values()) == {"no_alignment"}
    assert project.rows("SELECT count(p_permanent) FROM bindml_chains") == [(0,)]
    assert project.rows("SELECT bool_and(p_permanent BETWEEN 0 AND 1) FROM interface_permanence") == [(True,)]
    without = project.rows("FROM interface_permanence ORDER BY ALL")

    assert "homologs of 3 of 3 distinct" in project.run(sequences=database)
    assert project.statuses() == {"3hsyA": "ok", "3hsyB": "ok", "4zhlU": "ok", "4zhlP": "too_shallow"}
    assert project.rows("SELECT count(*) FROM bindml_residues WHERE chain = 'P'") == [(0,)]
    assert project.rows("FROM interface_permanence ORDER BY ALL") != without

    parts = project.parts("found_alignments", "bindml_residues")
    assert "homologs of 0 of 3" in project.run(sequences=database)
    project.run()
    assert project.parts("found_alignments", "bindml_residues") == parts

    # A second file of a known protein needs no search, and no database.
    shutil.copy(project.mirror / DIMER, project.structures / "pdb9xyz.ent.gz")
    (project.structures / "4zhl.cif.gz").unlink()
    assert "homologs of 0 of 1" in project.run(sequences=database)
    assert project.statuses() == dict.fromkeys(["3hsyA", "3hsyB", "9xyzA", "9xyzB"], "ok")
    assert project.rows("SELECT count(*) FROM alignments") == [(1,)]


def test_alignment_files_are_matched_by_sequence(project):
    project.add(DIMER, UBIQUITIN)
    family = project.family(DIMER)
    reordered = project.msas / "whatever.txt.gz"
    reordered.write_bytes(gzip.compress(family.take(np.arange(len(family))[::-1]).to_fasta().encode()))
    (project.msas / "3hsy_A.a3m").write_text(project.family(UBIQUITIN).to_fasta()[:-9])
    (project.msas / "stranger.a3m").write_text(project.family(WITH_PEPTIDE).to_fasta())
    notes = project.run(msas=project.msas)
    assert "3hsy_A.a3m: the alignment is ragged" in notes
    assert "match no chain: 1, such as " + str(project.msas / "stranger.a3m") in notes
    assert project.statuses() == {"3hsyA": "ok", "3hsyB": "ok", "1ubiA": "bad_alignment"}
    assert "3hsy_A.a3m" in project.rows("SELECT message FROM bindml_chains WHERE status != 'ok'")[0][0]

    alone = predict_site(project.mirror / DIMER, "A", reordered, partners=["B"])
    stored = project.rows(
        "SELECT seq_num, dl_z, tl_z, p_site FROM bindml_residues WHERE chain = 'A' ORDER BY position"
    )
    expected = [[row[name] for name in ("seq_num", "dl_z", "tl_z", "p_site")] for row in alone.residues]
    np.testing.assert_allclose(stored, expected, atol=1e-5)
    ((conservation, p_permanent),) = project.rows(
        "SELECT core_conservation, p_permanent FROM interface_evolution NATURAL JOIN interface_permanence "
        "WHERE interface_id = 1"
    )
    assert conservation == pytest.approx(alone.interfaces[0]["core_conservation"])
    assert p_permanent == pytest.approx(alone.interfaces[0]["p_permanent"])

    (project.msas / "3hsy_A.a3m").write_text(project.family(UBIQUITIN).to_fasta())
    project.run(msas=project.msas)
    assert set(project.statuses().values()) == {"ok"}
    project.run(bindml={"min_sequences": 50})
    assert project.statuses()["1ubiA"] == "too_shallow"


SCORES = "FROM bindml_residues ORDER BY ALL"
STALE = "SELECT entry_id[-4:] || chain FROM bindml_chains WHERE stale ORDER BY 1"


@pytest.fixture
def scored(project):
    project.add(DIMER, UBIQUITIN)
    for name, file in (("dimer", DIMER), ("ubiquitin", UBIQUITIN)):
        (project.msas / f"{name}.a3m").write_text(project.family(file).to_fasta())
    project.run(msas=project.msas)
    return project.rows(SCORES)


def test_a_missing_or_damaged_alignment_leaves_its_scores_stale(project, scored):
    file = project.msas / "dimer.a3m"
    text = file.read_text()
    for spoil in (file.unlink, lambda: file.write_text(text[:-9])):
        spoil()
        assert "2 chains keep their last BindML+ scores" in project.run(msas=project.msas)
        assert (project.rows(SCORES), project.rows(STALE)) == (scored, [("3hsyA",), ("3hsyB",)])
    file.write_text(text)
    project.run(msas=project.msas)
    assert (project.rows(SCORES), project.rows(STALE)) == (scored, [])


def test_a_new_setting_keeps_the_scores_of_an_unmounted_source(project, scored, tmp_path):
    (other := tmp_path / "other").mkdir()
    shutil.copy(project.mirror / WITH_PEPTIDE, other)
    away = project.structures.rename(tmp_path / "away")
    run(other, store=project.store, scheduler=project.scheduler, bindml={"site_threshold": -1.0})
    assert (project.rows(SCORES), len(project.rows(STALE))) == (scored, 3)
    away.rename(project.structures)
    project.run(bindml={"site_threshold": -1.0})
    assert project.rows(STALE) == []
    assert project.rows("SELECT max(dl_z) <= -1 FROM bindml_residues WHERE in_site") == [(True,)]


def test_a_failed_search_keeps_the_older_alignment(project, examples, tmp_path):
    project.add(WITH_PEPTIDE)
    database = tmp_path / "database.fasta.gz"
    database.write_bytes(whole := gzip.compress((examples / "homologs.fasta").read_bytes() * 5))
    project.run(sequences=database)
    before = project.rows(SCORES)
    database.write_bytes(whole[:-9])
    assert "2 searches failed, and 2 of those keep" in project.run(sequences=database)
    assert project.rows(SCORES) == before != []


def test_a_given_alignment_saves_the_search(project, examples):
    project.add(DIMER, UBIQUITIN)
    (project.msas / "one.a3m").write_text(project.family(UBIQUITIN).to_fasta())
    assert "homologs of 1 of 2" in project.run(msas=project.msas, sequences=examples / "homologs.fasta")
    sources = project.rows("SELECT parse_filename(source) FROM alignments ORDER BY 1")
    assert sources == [("homologs.fasta",), ("one.a3m",)]


def test_a_damaged_database_or_an_empty_folder_is_named(project, tmp_path):
    project.add(UBIQUITIN)
    (cut := tmp_path / "cut.fasta.gz").write_bytes(gzip.compress(b">a\nMKTAYIAKQR\n")[:-9])
    with pytest.raises(PpiscaleError, match=r"cut\.fasta\.gz: cannot be read"):
        project.run(sequences=cut)
    with pytest.raises(PpiscaleError, match="msas: no alignment files"):
        project.run(msas=project.msas)


def test_a_host_that_gains_or_loses_mmseqs_keeps_its_alignments(project, examples, tmp_path, monkeypatch):
    if not mmseqs.is_installed():
        pytest.skip("needs mmseqs on PATH")
    monkeypatch.setattr(homologs, "MANY_SEQUENCES", 2)
    database = examples / "homologs.fasta"
    project.add(DIMER)
    assert "sequences, with MMseqs2 " in project.run(sequences=database)
    before = project.rows("FROM alignments")
    project.add(WITH_PEPTIDE)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        with own_cluster() as address:
            notes = "\n".join(
                run(project.structures, store=project.store, scheduler=address, sequences=database).notes
            )
    assert "2 of 3 distinct sequences, with pyhmmer " in notes and "apt install mmseqs2" in notes
    assert "homologs of 0 of 3" in project.run(sequences=database)
    assert project.rows("FROM alignments WHERE program LIKE 'MMseqs2 %'") == before
    assert project.statuses()["4zhlU"] == "ok"
