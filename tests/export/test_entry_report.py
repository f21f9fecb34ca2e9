import base64
import csv
import gzip
import io
import json
import pickle
import re
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from building import ball, example_path, trace
from dashboard.stores import HOSTILE, enolase, ppiscale
from PIL import Image

from ppiscale import audit, report
from ppiscale.export import pictures
from ppiscale.export.entry_report import Report


@pytest.fixture(scope="module")
def wrong(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "enolase.pdb"
    path.write_text(enolase(examples, correct=False))
    return path


@pytest.fixture(scope="module")
def made(wrong):
    return Report(pickle.loads(pickle.dumps(audit(wrong))))


def decoded(url):
    return base64.b64decode(url.partition(",")[2])


def test_the_page_needs_nothing_else_and_keeps_text_as_text(made):
    page = made.html()
    assert all(url.startswith(("data:", "#")) for url in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert "<script" not in page
    assert "<img src=x" in HOSTILE
    assert "&lt;img src=x" in page
    assert "two copies of one protein" in page
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))
    assert page.count("<meter value") >= made.tables["residues"].num_rows


def test_each_table_is_the_same_in_python_on_disk_and_in_the_page(made, wrong, tmp_path):
    result = ppiscale("report", wrong, "--out", tmp_path / "r.html", "--tables", tmp_path / "tables")
    assert result.exit_code == 0
    links = dict(re.findall(r'download="([^"]+)" href="([^"]+)"', (tmp_path / "r.html").read_text()))
    for name, table in made.tables.items():
        as_json, as_csv = ((tmp_path / f"tables/{name}.{ending}").read_bytes() for ending in ("json", "csv"))
        header, *rows = csv.reader(io.StringIO(as_csv.decode()))
        assert (header, len(rows)) == (table.column_names, table.num_rows)
        for row, expected in zip(json.loads(as_json), table.to_pylist(), strict=True):
            assert row == {k: round(v, 4) if isinstance(v, float) else v for k, v in expected.items()}
        if rows:
            assert (decoded(links[f"{name}.json"]), decoded(links[f"{name}.csv"])) == (as_json, as_csv)


def test_residues_and_bonds_add_up_to_their_interfaces():
    tables = {name: table.to_pylist() for name, table in report(example_path("1lcd")).tables.items()}
    assert {row["kind"] for row in tables["interfaces"]} == {"protein-dna", "dna-dna"}
    bonds = Counter((row["interface"], row["kind"]) for row in tables["bonds"])
    for interface in tables["interfaces"]:
        residues = [row for row in tables["residues"] if row["interface"] == interface["interface"]]
        assert sum(row["buried_area"] for row in residues) / 2 == pytest.approx(interface["area"], abs=0.1)
        assert all(row["buried_area"] <= row["free_area"] + 1e-3 for row in residues)
        assert bonds[interface["interface"], "hydrogen_bond"] == interface["hydrogen_bonds"] > 0


def test_the_right_dimer_is_stable_and_the_wrong_one_is_not(made):
    rows = {row["assembly"]: row for row in made.tables["assemblies"].to_pylist()}
    right = rows["predicted 1"]
    assert right["recommended"]
    assert (right["weakest_cut"], right["cut_interfaces"]) == ("2 × (A)", ["1"])
    assert right["dissociation_energy"] > 0 > rows["deposited 1"]["dissociation_energy"]


@pytest.mark.parametrize(
    ("file", "results"),
    [("3hax.cif.gz", "3hax_assemblies"), ("pisa/6nxr-assembly1.cif.gz", "6nxr_assembly1")],
)
def test_dissociation_is_near_pisas(shared, file, results):
    xml = gzip.decompress((shared / f"reference/pisa/{results}.xml.gz").read_bytes())
    theirs = next(ElementTree.fromstring(xml).iter("assembly"))
    ours = report(shared / "reference" / file).tables["assemblies"].to_pylist()[0]
    assert ours["entropy"] == pytest.approx(float(theirs.findtext("entropy")), abs=1.5)
    assert 1 / 3 < ours["dissociation_energy"] / float(theirs.findtext("diss_energy")) < 3


def test_what_cannot_be_computed_has_a_reason(tmp_path):
    (path := tmp_path / "trace.pdb").write_bytes(trace({"A": ball(), "B": ball(centre=(18, 0, 0))}))
    made = report(path)
    rows = made.tables["assemblies"].to_pylist()
    assert all(row["dissociation_energy"] is None and row["no_dissociation_reason"] for row in rows)
    assert "no call: " in made.html()
    assert "p_biological is NULL for interface 1: " in ppiscale("show", path).output


def test_a_picture_shows_the_nearer_molecule_in_front():
    shapes = [pictures.Shape(ball(centre=(0, 0, 30)), "red"), pictures.Shape(ball(18), "blue")]
    for view, channel in ((np.eye(3), 0), (np.diag([-1.0, 1, -1]), 2)):
        pixels = np.asarray(Image.open(io.BytesIO(decoded(pictures.draw(shapes, view)))))
        middle = pixels[230:330, 230:330].mean(axis=(0, 1))
        assert middle.argmax() == channel
        assert pixels[0, 0].min() > 240


def test_show_opens_with_the_verdict_and_explains_its_terms(made, wrong):
    text, result = ppiscale("show", wrong).output, made.audit
    assert text.index(result.verdict.advice) < text.index("Deposited assemblies")
    assert f"A at x,y,z + A at {result.interfaces[0].operator}" in text
    assert "A2 (C2): two copies of one protein" in text
    assert f"\n{result.assemblies[0].kind}: " in text
    document = json.loads(ppiscale("show", wrong, "--format", "json").output)
    assert document["verdict"]["flagged"] is True
    assert document["predicted_assemblies"][0]["buried_area"] > 2 * result.interfaces[0].area - 1


def test_the_two_forms_of_the_command_do_not_mix(wrong):
    for arguments in ([], [wrong, "--run", 1], ["--store", "x", "--tables", "y"]):
        assert "give FILE" in ppiscale("report", *arguments).output
