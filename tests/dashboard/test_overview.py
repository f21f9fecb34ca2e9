import html
import re

import pytest
from dashboard.pages import column, decide, links, listed, page_size, table, text


@pytest.fixture(scope="module")
def night(client_of, nights):
    return client_of(nights / "second")


def test_every_link_answers_after_a_night_with_removed_failed_and_corrected_entries(night):
    seen, waiting = set(), ["/"]
    while waiting:
        if (link := waiting.pop()) in seen:
            continue
        seen.add(link)
        with night.get(link, follow_redirects=True) as response:
            assert response.status_code == 200, link
            if response.mimetype == "text/html" and re.match(r"/(\?|$|flags$)", link):
                waiting += links(response)
    assert {
        "/?run=1",
        "/?run=2&list=resolved",
        "/entry/pdb_00009bad",
        "/entry/pdb_00008enl?assembly=1",
    } <= seen


def test_every_count_opens_a_list_of_that_length(client_of, night_store):
    client = client_of(night_store)
    decide(client, "dismissed", "2enl")  # a new flag stays one after its review
    for run in 1, 2:
        counts = re.findall(
            r'href="([^"]*(?:list=|/flags)[^"]*)">\s*(?:<b>)?(\d+)[ <]', client.get(f"/?run={run}").text
        )
        assert len(counts) >= 15
        for link, count in set(counts):
            assert f'id="total">{count}<' in client.get(html.unescape(link)).text, link


def test_each_rate_links_to_its_entries(client, built):
    (n_flagged,) = column(built / "store", "SELECT count(*) FROM entry_verdicts WHERE flagged")
    rates = table(client.get("/?csv=rates"))
    for by in "kind", "year", "resolution_band", "determined_by":
        assert sum(int(row["flagged"]) for row in rates if row["by"] == by) == n_flagged
    found = [
        len(listed(client, link.partition("?")[2]))
        for link in links(client.get("/"), r"^/flags\?status=any&")
    ]
    assert sorted(found) == sorted(int(row["flagged"]) for row in rates if row["value"])


def test_resolved_flags_say_why(night):
    page = text(night.get("/?list=resolved"))
    assert re.search(r"3ENL \(no longer in the store\).*?The entry was removed", page)
    assert re.search(r"8ENL assembly 1.*?deposited assemblies changed", page)


def test_an_earlier_run_shows_only_its_own_failures(night):
    assert "9BAD" in text(night.get("/"))
    assert "9BAD" not in text(night.get("/?run=1"))


def test_a_long_list_is_paged(client_of, nights, monkeypatch):
    page_size(monkeypatch, 5)
    client = client_of(nights / "first")
    first = client.get("/?list=new_entries")
    second = client.get(links(first, "offset=5")[0])
    assert len({*links(first, "^/entry"), *links(second, "^/entry")}) == 8


def test_an_entry_whose_file_now_fails_keeps_its_page(night):
    page = text(night.get("/entry/6enl"))
    assert "Below are its last good results" in page
    assert "Interfaces between proteins 3" in page
