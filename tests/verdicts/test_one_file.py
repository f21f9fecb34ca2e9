"""From a file to its verdicts, through `ppiscale.audit` and `ppiscale show`."""

import json
import subprocess
import sys

import gemmi
import numpy as np
import pyarrow as pa
import pytest
from building import as_cif, as_pdb, example, example_path, matrix, set_assembly
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import ppiscale
from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.cli import main

IDENTITY = np.eye(4)


@pytest.fixture
def verdict_on(tmp_path):
    def judge(structure, extra=b"", **options):
        (path := tmp_path / "mine.cif").write_bytes(as_cif(structure) + extra)
        (verdict,) = ppiscale.audit(path, **options).assemblies
        return verdict

    return judge


@pytest.fixture(scope="module")
def enolase():
    """The transforms of 3ENL's interfaces: its dimer, then its crystal contacts."""
    rows = ppiscale.audit(example_path("3enl")).tables["interfaces"]["transform"].to_pylist()
    return [np.vstack([np.reshape(row, (3, 4)), IDENTITY[3]]) for row in rows]


def enolase_as(*transforms):
    structure = example("3enl")
    return set_assembly(structure, ([structure[0][0].get_polymer().subchain_id()], [IDENTITY, *transforms]))


def test_the_right_dimer_is_not_flagged(verdict_on, enolase):
    verdict = verdict_on(enolase_as(enolase[0]))
    assert (verdict.flagged, verdict.stoichiometry) == (False, "A2")
    assert verdict.reason.startswith("The lattice supports it")


def test_a_monomer_that_leaves_out_the_dimer(verdict_on):
    verdict = verdict_on(enolase_as())
    assert (verdict.flagged, verdict.kind, verdict.suggested) == (True, "missed_interface", "A2 (C2)")
    assert "leaves out interface 1 (A-A, 1865 Å²" in verdict.reason
    assert "suggested instead: A2 (C2), chain A with A at " in verdict.reason


def test_a_dimer_on_the_wrong_interface(verdict_on, enolase):
    verdict = verdict_on(enolase_as(enolase[1]))
    assert (verdict.flagged, verdict.kind) == (True, "other_interface")


def test_a_right_dimer_with_a_crystal_neighbour(verdict_on, enolase):
    verdict = verdict_on(enolase_as(enolase[0], enolase[1]))
    assert (verdict.flagged, verdict.kind) == (True, "crystal_contact")


@pytest.mark.parametrize(("shift", "kind"), [((300, 0, 0), "disconnected"), ((6, 0, 0), "clash")])
def test_impossible_assemblies(verdict_on, shift, kind):
    verdict = verdict_on(enolase_as(matrix(shift=shift)))
    assert (verdict.flagged, verdict.kind) == (True, kind)


def test_an_experiment_is_named_and_never_raises_suspicion(verdict_on):
    def citing(experiment):
        category = "_pdbx_struct_assembly_auth_evidence"
        return verdict_on(
            enolase_as(), f"{category}.assembly_id 1\n{category}.experimental_support {experiment}\n".encode()
        )

    assert citing("SAXS").suspicion <= citing("none").suspicion == verdict_on(enolase_as()).suspicion
    assert "saxs" in citing("SAXS").reason


def test_a_model_without_side_chains_is_not_judged(verdict_on, enolase, tmp_path):
    structure = enolase_as(enolase[0])
    structure[0]["A"].trim_to_alanine()
    verdict = verdict_on(structure)
    assert (verdict.suspicion, verdict.reason) == (None, "Not judged: the model lacks side chains.")
    assert {row.p_biological for row in ppiscale.audit(tmp_path / "mine.cif").interfaces} == {None}


@pytest.mark.parametrize(("moved", "alternatives"), [(slice(0, 3), False), (slice(None), True)])
def test_only_chains_that_mostly_overlap_are_alternatives_3e8s(tmp_path, moved, alternatives):
    structure = example("3hsy")
    for residue, twin in zip(
        list(structure[0]["B"].get_polymer())[moved], structure[0]["A"].get_polymer(), strict=False
    ):
        for atom, other in zip(residue, twin, strict=False):
            atom.pos, atom.occ, other.occ = other.pos, 0.5, 0.5
    (path := tmp_path / "mine.cif").write_bytes(as_cif(structure))
    largest = ppiscale.audit(path).tables["interfaces"].to_pylist()[0]
    assert (largest["n_overlaps"] >= 20, largest["alternatives"]) == (True, alternatives)


def test_a_helix_on_the_axis_does_not_make_a_dimer_its_own_alternative_1lu1(shared):
    largest = ppiscale.audit(shared / "cases" / "1lu1.pdb.gz").tables["interfaces"].to_pylist()[0]
    assert largest["n_overlaps"] > 100 and not largest["alternatives"]


def test_a_threshold_can_be_overridden(verdict_on):
    flagged = [verdict_on(enolase_as(), thresholds={"flag": value}).flagged for value in (0.3, 1)]
    assert flagged == [True, False]


def test_the_papers_example_1uby(shared):
    result = ppiscale.audit(shared / "reference" / "1uby.pdb.gz")
    right, wrong = result.interfaces[:2]
    assert right.avg_sum_b < -10
    assert 12 < wrong.avg_sum_b < 20
    assert wrong.area == pytest.approx(1766.75, rel=0.03)
    assert [verdict.flagged for verdict in result.assemblies] == [False, True]


def test_haemoglobin_4hhb(shared):
    result = ppiscale.audit(shared / "awkward" / "4hhb.cif.gz")
    assert (result.predicted_assemblies[0].stoichiometry, result.predicted_assemblies[0].symmetry) == (
        "A2B2",
        "C2",
    )
    assert not result.assemblies[0].flagged


def test_disulfides_hold_an_antibody_1igy(shared):
    assert not ppiscale.audit(shared / "awkward" / "1igy.cif.gz").assemblies[0].flagged


@pytest.mark.parametrize(
    ("name", "subunits", "why"),
    [
        ("1f2n.cif.gz", 180, "whole shell"),
        ("1m4x.cif.gz", 5040, "whole shell"),
        ("1ej6.cif.gz", 300, "whole shell"),
        ("5cvz_final.pdb.gz", 60, "whole shell"),
        ("1hh0_4char.cif.gz", 35, "filament"),
        ("pdb_00017u1t.cif.gz", 4, "outside any crystal"),
        ("2beg.cif.gz", 5, "outside any crystal"),
    ],
)
def test_particles_are_judged_without_a_lattice(shared, name, subunits, why):
    (verdict,) = ppiscale.audit(shared / "awkward" / name).assemblies
    assert (verdict.subunits, verdict.flagged) == (subunits, False)
    assert verdict.suspicion < 0.1 and why in verdict.reason


def test_a_shell_with_a_gap_is_flagged(shared, verdict_on):
    structure = gemmi.read_structure(str(shared / "cases" / "5ire.pdb.gz"))
    structure.setup_entities()
    generator = structure.assemblies[0].generators[0]
    subchains = [chain.get_polymer().subchain_id() for chain in structure[0] if chain.get_polymer()]
    operators = [
        matrix(np.array(o.transform.mat.tolist()), o.transform.vec.tolist()) for o in generator.operators
    ]
    verdict = verdict_on(set_assembly(structure, (subchains, operators[:-1])))
    assert (verdict.flagged, verdict.kind) == (True, "incomplete")


def test_the_whole_shell_beats_its_third_1c2y(shared):
    verdicts = ppiscale.audit(shared / "cases" / "1c2y.pdb.gz").assemblies
    assert {verdict.subunits: verdict.flagged for verdict in verdicts} == {60: False, 20: True}


@pytest.mark.parametrize("name", ["1tup", "2a07", "1d66"])
def test_assemblies_on_dna_are_judged(shared, name):
    verdicts = ppiscale.audit(shared / "cases" / f"{name}.pdb.gz").assemblies
    assert verdicts and all(
        verdict.suspicion is not None and "DNA" in verdict.stoichiometry for verdict in verdicts
    )


def test_a_docked_pose_is_measured_but_not_called(shared):
    with ppiscale.audit(shared / "saved" / "1jiw_docked_wrongly.pdb.gz").connect() as connection:
        ((area, p, reason),) = connection.sql(
            "SELECT area, p_biological, no_call_reason FROM interfaces JOIN "
            "interface_calls USING (interface_id)"
        ).fetchall()
    assert area > 300 and p is None and "model" in reason


def test_a_header_line_moves_no_score(tmp_path):
    atoms = [line for line in as_pdb(example("3hsy")).splitlines(True) if line.startswith((b"ATOM", b"TER"))]
    scores = []
    for header in b"", b"EXPDTA    X-RAY DIFFRACTION\n":
        (path := tmp_path / "pair.pdb").write_bytes(b"".join([header, *atoms]))
        scores.append(ppiscale.audit(path).interfaces[0].p_biological)
    assert scores[0] == scores[1] is not None


def test_every_awkward_file_gives_a_result_or_a_cause(shared, tmp_path):
    ppiscale.run(*sorted((shared / "awkward").iterdir()), store=tmp_path, workers=1, sequences="", quiet=True)
    with ppiscale.open_store(tmp_path) as connection:
        rows = connection.sql(
            "SELECT parse_filename(source), message FROM entries WHERE status <> 'ok'"
        ).fetchall()
        assert connection.sql("SELECT count(*) FROM entries").fetchall()[0][0] >= 40
        assert connection.sql(
            "SELECT count(*) FROM interface_calls WHERE NOT p_biological BETWEEN 0 AND 1"
        ).fetchall() == [(0,)]
    causes = {
        "1bna.cif.gz": "no protein",
        "obsolete.dat.gz": "not a structure",
        "r5wkdsf.ent.gz": "structure factors",
    }
    assert dict(rows).keys() == causes.keys()
    assert all(causes[name] in message for name, message in rows)


@pytest.fixture(scope="module")
def interfaces():
    return ppiscale.audit(example_path("3hsy")).tables["interfaces"]


@settings(max_examples=5)
@given(st.floats(1, 20))
def test_a_pairs_score_never_falls_as_it_grows_and_all_else_stays(interfaces, factor):
    with connect_in_memory({"interfaces": interfaces}, views=["interface_features"]) as connection:
        features = connection.table("interface_features").to_arrow_table()

    def log_odds(factor):
        rows = [row | {"area": row["area"] * factor} for row in features.to_pylist()]
        tables = {"interface_features": pa.Table.from_pylist(rows, features.schema)}
        with connect_in_memory(tables, views=["pair_scores"]) as connection:
            return np.ravel(
                connection.sql("SELECT log_odds FROM pair_scores ORDER BY interface_id").fetchall()
            )

    assert (log_odds(factor) >= log_odds(1) - 1e-9).all()


def test_show_prints_text_and_json():
    path = str(example_path("3enl"))
    text = CliRunner().invoke(main, ["show", path]).output
    document = json.loads(CliRunner().invoke(main, ["show", path, "--format", "json"]).output)
    assert document["entry_id"] == "pdb_00003enl"
    assert document["assemblies"][0]["reason"] in text
    assert document["interfaces"][0]["operator"] in text


def test_show_names_a_missing_file_in_one_line(tmp_path):
    result = CliRunner().invoke(main, ["show", str(tmp_path / "absent.cif")])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "absent.cif" in result.output


def test_help_loads_nothing_heavy():
    code = (
        "import sys, ppiscale.cli; print({'numpy', 'numba', 'duckdb', 'dask', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
