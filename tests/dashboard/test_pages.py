import html
import io
import re
import shutil
import zipfile

import gemmi
import pytest
from dashboard.pages import listed, table, text
from dashboard.stores import HOSTILE, WRONG
from hypothesis import given
from hypothesis import strategies as st

from ppiscale import open_store
from ppiscale.dashboard import flags, structures
from ppiscale.models.logistic import FITTED
from ppiscale.verdicts.thresholds import load_thresholds

ARGUMENTS = [
    *("q", "status", "min", "page", "run", "year", "csv", "flag", "id", "assembly", "interface"),
    *("_method", "endpoint", "self", "entry_id"),
]


def column(store, sql, **options):
    with open_store(store, **options) as connection:
        return [row[0] for row in connection.execute(sql).fetchall()]


def test_every_link_on_every_page_answers(client):
    pages = ["/", "/flags", "/flags?q=enolase", "/thresholds?flag=0.1", "/sql", "/entry/9ENL", "/entry/1lcd"]
    links = {
        html.unescape(link)
        for page in pages
        for link in re.findall(r'(?:href|src)="([^"#]+)"', client.get(page).text)
        if link != "data:,"
    }
    assert len(links) > 40
    for link in links:
        assert link.startswith("/"), "no page refers to another host"
        with client.get(link) as response:
            assert response.status_code == 200, link


def test_every_entry_has_a_page(client, built):
    for entry_id in column(built / "store", "SELECT entry_id FROM entries"):
        assert client.get(f"/entry/{entry_id}").status_code == 200, entry_id
    assert "This entry failed: 9bad.cif: cannot be read" in text(client.get("/entry/9bad"))


def test_overview_counts_what_sql_counts(client, built):
    (n_flags,) = column(built / "store", "SELECT count(*) FROM flags")
    (judged,) = column(built / "store", "SELECT count(suspicion) FROM assembly_verdicts")
    assert f"{n_flags} new flags 0 resolved flags 1 failed in this run" in text(client.get("/"))
    rates = table(client.get("/?csv=rates"))
    for by in "kind", "year", "resolution_band", "determined_by":
        groups = [row for row in rates if row["by"] == by]
        assert sum(int(row["flagged"]) for row in groups) == n_flags
        assert by == "kind" or sum(int(row["judged"]) for row in groups) == judged
        for row in filter(lambda row: row["value"], groups):
            assert len(listed(client, f"{by}={row['value']}")) == int(row["flagged"])


def test_flags_are_in_the_order_of_the_view_and_pages_cover_them(client, built, monkeypatch):
    assert listed(client) == column(built / "store", "SELECT entry_id FROM flags")
    monkeypatch.setattr(flags, "PAGE_SIZE", 5)
    pages = [client.get(f"/flags?min=0&page={number}").text for number in (1, 2, 3)]
    shown = [entry for page in pages for entry in re.findall(r'href="/entry/(\w+)', page)]
    assert shown == column(built / "store", "SELECT entry_id FROM flags", thresholds={"flag": 0})


@pytest.mark.parametrize("query", ["9ENL", "+pdb_00009enl+", "p00924", "Enolase+drop"])
def test_search_by_id_uniprot_or_name(client, query):
    assert listed(client, f"q={query}") == [WRONG]


def test_search_offers_entries_without_a_flag(client):
    assert "3HSY not flagged" in text(client.get("/flags?q=3hsy"))
    assert "neither does any other entry" in text(client.get("/flags?q=%25_%25"))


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


@pytest.mark.parametrize("name", load_thresholds())
def test_a_moved_threshold_counts_as_the_views_do(client, built, name):
    value = load_thresholds()[name].value * 0.1
    rows = table(client.get(f"/thresholds?csv=1&{name}={value}"))
    with open_store(built / "store", {name: value}, views=["flags", "interface_calls"]) as connection:
        flagged = dict(connection.execute("SELECT kind, count(*) FROM flags GROUP BY 1").fetchall())
        for row in rows:
            if row["count"] == "flags":
                assert int(row["after"]) == flagged.pop(row["name"], 0)
            elif row["name"] == name:
                call = name if name == "biological" else f"by_{name}"
                counted = connection.execute(f"SELECT count(*) FROM interface_calls WHERE {call}").fetchall()
                assert int(row["before"]) < int(row["after"]) == counted[0][0]
    assert not flagged


def test_other_models_are_applied(built, client_of, tmp_path):
    model = (FITTED / "biological.json").read_text()
    (tmp_path / "biological.json").write_text(re.sub(r'"intercept": [^,\n]+', '"intercept": 30', model))
    client = client_of(built / "store", models_dir=str(tmp_path))
    assert listed(client) == column(built / "store", "SELECT entry_id FROM flags", models_dir=tmp_path)
    assert all(float(row["p_biological"]) > 0.9 for row in table(client.get("/entry/3hsy?csv=interfaces")))


@pytest.mark.parametrize("page", ["/", "/flags", "/entry/9enl", "/entry/3enl"])
def test_a_hostile_title_stays_text(client, page):
    response = client.get(page)
    assert HOSTILE in text(response)
    assert "<img" not in response.text


def test_a_formula_in_a_title_is_defused_in_csv(client):
    assert table(client.get("/flags?csv=1&q=9enl"))[0]["title"] == f"'{HOSTILE}"


@given(
    st.sampled_from(["/", "/flags", "/thresholds", "/entry/3jqh", "/entry/3jqh/interface.cif"]),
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
