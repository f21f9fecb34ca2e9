import pytest
from dashboard.pages import column, decide, links, listed, page_size, text
from dashboard.stores import WRONG

EVERYTHING = "show=all&status=any"


def entries_on(response):
    return [link.split("?")[0].removeprefix("/entry/") for link in links(response, "^/entry/")]


def test_the_queue_is_the_flagged_entries_by_suspicion(client, built):
    sql = "SELECT entry_id FROM entry_verdicts WHERE flagged ORDER BY suspicion DESC, entry_id"
    assert listed(client) == column(built / "store", sql)


@pytest.mark.parametrize(
    ("query", "condition"),
    [
        ("resolution_below=2", "resolution < 2"),
        ("resolution_from=1,8&resolution_below=2.25", "resolution >= 1.8 AND resolution < 2.25"),
        ("year_from=1995&year_to=2010", "year(coalesce(released, deposited)) BETWEEN 1995 AND 2010"),
        ("min=0.01&max=0.99", "suspicion BETWEEN 0.01 AND 0.99"),
        ("kind=disconnected&kind=crystal_contact", "kind IN ('disconnected', 'crystal_contact')"),
    ],
)
def test_ranges_and_several_values_select_as_sql_does(client, built, query, condition):
    sql = (
        f"SELECT entry_id FROM entries LEFT JOIN entry_verdicts USING (entry_id) WHERE {condition} ORDER BY 1"
    )
    expected = column(built / "store", sql)
    assert 0 < len(expected) < 14
    assert listed(client, f"{query}&{EVERYTHING}&sort=entry_id") == expected


@pytest.mark.parametrize("sort", ["resolution", "-resolution", "kind", "-year", "-entry_id"])
def test_pages_cover_a_sorted_list_forwards_and_backwards(client, monkeypatch, sort):
    page_size(monkeypatch, 7)
    whole = listed(client, f"{EVERYTHING}&sort={sort}")
    first = client.get(f"/flags?{EVERYTHING}&sort={sort}")
    second = client.get(links(first, "^/flags.*after=")[0])
    assert entries_on(first) + entries_on(second) == whole
    assert entries_on(client.get(links(second, "^/flags.*before=")[0])) == whole[:7]


def test_entries_without_a_value_sort_last_both_ways(client, built):
    for sort, direction in ("resolution", "ASC"), ("-resolution", "DESC"):
        values = dict(column(built / "store", "SELECT (entry_id, resolution) FROM entries"))
        expected = column(
            built / "store", f"SELECT resolution FROM entries ORDER BY 1 {direction} NULLS LAST"
        )
        assert [values[entry] for entry in listed(client, f"{EVERYTHING}&sort={sort}")] == expected


def test_next_skips_no_entry_after_reviews_in_other_tabs(client_of, night_store, monkeypatch):
    page_size(monkeypatch, 2)
    client = client_of(night_store)
    whole = listed(client)
    (next_page,) = links(client.get("/flags"), "^/flags.*after=")
    (next_entry,) = links(client.get(f"/entry/{whole[0]}"), "/flags/next")
    for entry in whole[:2]:
        decide(client, "dismissed", entry)
    assert entries_on(client.get(next_page)) == whole[2:4]
    assert client.get(next_entry).location == f"/entry/{whole[2]}"
    assert client.get(f"/flags/next?from={whole[-1]}").location == f"/entry/{whole[2]}"


def test_an_entry_leads_back_to_its_page_of_the_list(client, monkeypatch):
    page_size(monkeypatch, 5)
    second = client.get(links(client.get(f"/flags?{EVERYTHING}"), "^/flags.*after=")[0])
    (back,) = links(client.get(links(second, "^/entry/")[0]), r"^/flags\?.*after=")
    assert entries_on(client.get(back)) == entries_on(second)


def test_flags_are_told_from_the_other_entries(client, built):
    ((judged, flagged),) = column(
        built / "store", "SELECT [count(suspicion), count_if(flagged)::INT] FROM entry_verdicts"
    )
    assert f"{judged} entries, {flagged} of them flagged" in text(client.get("/flags?min=0"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *(
            (typed, ["9enl"])
            for typed in ("9ENL", " pdb_00009enl ", "9ENL_A", "9enl.cif.gz", "'9ENL'", "“9ENL”")
        ),
        ("3HSY, 9ENL;1ubi", ["1ubi", "3hsy", "9enl"]),
        ('"3HSY"\t"9ENL_A" or 1xyz', ["3hsy", "9enl"]),
        ("P00924-1", ["3enl", "9enl"]),
        ("P00924, 1UBI", ["1ubi", "3enl", "9enl"]),
        ("3HSY 3ENL énolase", ["3enl"]),
        ("Enolase drop", ["9enl"]),
        ('"drop table"', ["9enl"]),
        ('"table drop"', []),
        ("%_%", []),
    ],
)
def test_search_takes_ids_and_words_as_people_type_them(client, typed, expected):
    arguments = {"q": typed, "show": "all", "status": "any", "sort": "entry_id"}
    assert entries_on(client.get("/flags", query_string=arguments)) == [f"pdb_0000{id_}" for id_ in expected]


def test_search_spells_out_greek_letters(client_of, nights):
    assert listed(client_of(nights / "second"), "q=β-lactamase") == ["pdb_00002enl"]


def test_search_says_what_became_of_the_entries_that_are_not_flagged(client):
    page = text(client.get("/flags?q=3hsy,9bad,9enl,1xyz"))
    for words in "3HSY not flagged", "9BAD failed 9bad.cif: cannot be read", "Not in the store: 1XYZ":
        assert words in page


def test_other_matches_have_a_total_and_a_list(client, monkeypatch):
    monkeypatch.setattr("ppiscale.dashboard.flags.OTHER_MATCHES", 2)
    response = client.get("/flags?q=pdb")
    assert f"Other entries that match {14 - len(listed(client))}" in text(response)
    whole = entries_on(client.get(links(response, "show=all")[0]))
    assert len(whole) == 14
    assert WRONG in whole
