import io
import shutil
import zipfile

import gemmi
import pytest
from dashboard.pages import column, links, listed, table, text
from dashboard.stores import HOSTILE, WRONG
from hypothesis import given
from hypothesis import strategies as st

from ppiscale.dashboard import structures

ARGUMENTS = [
    *(
        "q",
        "status",
        "min",
        "after",
        "before",
        "sort",
        "kind",
        "run",
        "year_from",
        "list",
        "offset",
        "csv",
        "flag",
        "id",
        "assembly",
        "interface",
    ),
    *("_method", "endpoint", "self", "entry_id"),
]


def test_every_link_on_every_page_answers(client):
    pages = [
        "/",
        "/flags",
        "/flags?q=enolase",
        "/thresholds?flag=0",
        "/sql",
        "/check",
        "/entry/9ENL",
        "/entry/1lcd",
    ]
    found = {link for page in pages for link in links(client.get(page))}
    assert len(found) > 40
    for link in found:
        assert link.startswith("/"), "no page refers to another host"
        with client.get(link, follow_redirects=True) as response:
            assert response.status_code == 200, link


def test_other_models_are_applied(built, client_of, tmp_path):
    (tmp_path / "thresholds.json").write_text('{"flag": {"value": 0, "meaning": "From this suspicion up."}}')
    expected = column(
        built / "store", "SELECT entry_id FROM entry_verdicts WHERE flagged", models_dir=tmp_path
    )
    assert sorted(listed(client_of(built / "store", models_dir=str(tmp_path)))) == sorted(expected)


def test_the_advice_stands_above_the_assemblies(client, built):
    (advice,) = column(built / "store", f"SELECT advice FROM entry_verdicts WHERE entry_id = '{WRONG}'")
    page = text(client.get("/entry/9enl"))
    assert page.index(advice) < page.index("Deposited")


def test_entry_shows_nucleic_acids_and_bridging_ligands(client, built):
    page = text(client.get("/entry/1lcd"))
    assert "A (protein) – B (DNA)" in page
    assert "base pairing" in page
    (entry_id, ligand), *_ = column(built / "store", "SELECT [entry_id, ligand] FROM ligand_bridges")
    assert ligand in text(client.get(f"/entry/{entry_id}")).partition("that bridge two chains")[2]


def test_listed_bonds_have_the_lengths_of_the_downloaded_coordinates(client):
    bonds = table(client.get("/entry/3enl/bonds?id=1&csv=1"))
    drawn = client.get("/entry/3enl/interface.cif?id=1").data
    one, other = gemmi.read_structure_string(drawn, format=gemmi.CoorFormat.Mmcif)[0]
    assert {bond["kind"] for bond in bonds} == {"hydrogen_bond", "salt_bridge"}
    for bond in bonds:
        first, second = (
            chain[bond[f"seq_num{n}"]][0][bond[f"atom{n}"]][0] for n, chain in [(1, one), (2, other)]
        )
        assert first.pos.dist(second.pos) == pytest.approx(float(bond["distance"]), abs=0.02)


def test_every_entry_has_a_page(client, built):
    for entry_id in column(built / "store", "SELECT entry_id FROM entries"):
        assert client.get(f"/entry/{entry_id}").status_code == 200, entry_id
    assert "This entry failed: 9bad.cif: cannot be read" in text(client.get("/entry/9bad"))


def test_entry_lists_its_relatives_and_their_annotation(client):
    (relative,) = table(client.get("/entry/9enl?csv=relatives"))
    assert (relative["relative_id"], relative["annotated_as"]) == ("pdb_00003enl", "A2 (C2)")
    assert "3ENL same crystal form P 42 21 2 A2 (C2)" in text(client.get("/entry/9enl"))


def test_residues_carry_the_stored_scores(client, built):
    shown = table(client.get("/entry/3hsy?interface=1&csv=residues"))
    (expected,) = column(
        built / "store",
        """SELECT sum(p_site) FROM interface_residues JOIN bindml_residues USING (entry_id, seq_num, icode)
        WHERE entry_id = pdb_id('3hsy') AND interface_id = 1 AND chain = ['A', 'B'][side]""",
    )
    assert sum(float(row["p_site"] or 0) for row in shown) == pytest.approx(expected)


def test_download_holds_coordinates_and_scripts(client):
    archive = zipfile.ZipFile(io.BytesIO(client.get("/entry/3hsy/interface.zip?id=2").data))
    assert [name.rpartition(".")[2] for name in archive.namelist()] == ["cif", "pml", "cxc"]


def test_large_structures_are_drawn_as_a_trace_or_refused(client, monkeypatch):
    monkeypatch.setattr(structures, "TRACE_ABOVE", 1000)
    model = gemmi.read_structure_string(
        client.get("/entry/3enl/assembly.cif").data, format=gemmi.CoorFormat.Mmcif
    )
    assert [site.atom.name for site in model[0].all()] == ["CA"] * 2 * 436
    monkeypatch.setattr(structures, "MAX_ATOMS_DRAWN", 500)
    assert "872 atoms, over the limit of 500" in text(client.get("/entry/3enl/assembly.cif"))


@pytest.mark.parametrize("page", ["/", "/flags", "/entry/9enl", "/entry/3enl"])
def test_a_hostile_title_stays_text(client, page):
    response = client.get(page)
    assert HOSTILE in text(response)
    assert "<img" not in response.text


def test_a_formula_in_a_title_is_defused_in_csv(client):
    assert table(client.get("/flags?csv=1&q=9enl"))[0]["title"] == f"'{HOSTILE}"


@given(
    st.sampled_from(
        [
            "/",
            "/flags",
            "/flags/next",
            "/thresholds",
            "/entry/3jqh",
            "/entry/3jqh/bonds",
            "/entry/3jqh/interface.cif",
        ]
    ),
    st.dictionaries(
        st.sampled_from(ARGUMENTS),
        st.sampled_from(["", "nan", "1e400", "-1", "1", "'", "\0", "<img src=x>", "$1 ?", "é" * 300]),
        max_size=3,
    ),
)
def test_no_address_gives_a_traceback(client, path, arguments):
    response = client.get(path, query_string=arguments)
    assert response.status_code < 500
    assert "<img" not in response.text


def test_unknown_ids_get_help(client):
    response = client.get("/entry/1xyz")
    assert response.status_code == 404
    assert "The store has no entry '1xyz'" in text(response)
    assert "no assembly '7'; it has 1" in text(client.get("/entry/3hsy?assembly=7"))


def test_an_empty_store_says_what_to_run_and_fills_by_itself(client_of, built, tmp_path):
    client = client_of(tmp_path / "store")
    for page in "/", "/flags", "/entry/3hsy", "/thresholds", "/sql":
        assert f"ppiscale run MIRROR --store {tmp_path / 'store'}" in text(client.get(page))
    assert not (tmp_path / "store").exists()
    shutil.copytree(built / "store", tmp_path / "store")
    client.application.config["STORE"].refresh()
    assert WRONG in listed(client)


def test_a_damaged_manifest_leaves_the_old_results_with_a_warning(client_of, own_store):
    client = client_of(own_store)
    (own_store / "manifest.json").write_text("{")
    client.application.config["STORE"].refresh()
    assert "may be out of date" in text(client.get("/flags"))
    assert WRONG in listed(client)


def test_a_moved_mirror_keeps_the_evidence_and_says_what_to_do(client, built):
    (built / "mirror").rename(built / "moved")
    try:
        page = text(client.get("/entry/9enl"))
        assert "is no longer there" in page
        assert "Dismiss" in page
        assert "If the mirror has moved" in text(client.get("/entry/9enl/assembly.cif"))
    finally:
        (built / "moved").rename(built / "mirror")
