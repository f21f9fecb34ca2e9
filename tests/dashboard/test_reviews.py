import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from dashboard.pages import column, decide, listed, review_form, table, text
from dashboard.stores import HOSTILE, WRONG, ppiscale

from ppiscale.history.reviews import ANNOTATIONS_SQL


def reviews(store):
    result = ppiscale("query", "--store", store, "--format", "json", "FROM reviews ORDER BY entry_id")
    return {row["entry_id"]: row for row in json.loads(result.output)}


def write_format_1(store, entry_id, assembly_id, decision):
    hashes = ANNOTATIONS_SQL.format(where=f"entry_id = '{entry_id}'")
    record = {
        "format": 1,
        "entry_id": entry_id,
        "assembly_id": assembly_id,
        "decision": decision,
        "note": "from the released version",
        "reviewer": None,
        "decided": "2026-12-01T10:00:00+00:00",
        "annotation": column(store, f"SELECT annotation FROM ({hashes})")[0],
    }
    (store / "reviews").mkdir(exist_ok=True)
    (store / f"reviews/{entry_id}-{assembly_id}.json").write_text(json.dumps(record))


def test_a_decision_moves_the_entry_and_can_be_undone(client_of, own_store):
    client = client_of(own_store)
    files = set(own_store.rglob("*"))
    assert decide(client, "dismissed", note=f"{HOSTILE}\r\nÅ", reviewer="<b>").status_code == 303
    assert {path.relative_to(own_store).parts[0] for path in set(own_store.rglob("*")) - files} == {"reviews"}
    assert WRONG not in listed(client)
    (row,) = table(client.get("/flags?status=dismissed&csv=1"))
    assert row["note"] == f"'{HOSTILE}\nÅ"
    assert "<img" not in client.get(f"/entry/{WRONG}").text
    assert reviews(own_store)[WRONG]["note"] == f"{HOSTILE}\nÅ"

    decide(client, "open")
    assert WRONG in listed(client)
    assert column(own_store, "SELECT decision FROM review_log ORDER BY decided") == ["dismissed", "open"]


def test_decisions_outlive_runs_and_compaction_and_reopen_with_the_annotation(client_of, nights, tmp_path):
    store = shutil.copytree(nights / "first", tmp_path / "store")
    client = client_of(store)
    stale = review_form(client)
    for name in "7enl", "8enl", "9enl":
        decide(client, "dismissed", name)

    shutil.copytree(nights / "second", store, dirs_exist_ok=True)
    assert ppiscale("compact", "--store", store, "--full", "--keep-hours", 0).exit_code == 0
    assert "reload in a few seconds" in text(client.get("/entry/7enl?interface=2"))
    client.application.config["STORE"].refresh()

    assert [row["status"] for row in reviews(store).values()] == ["dismissed", "reopened", "reopened"]
    assert listed(client, "status=reopened") == [WRONG]
    assert WRONG in listed(client)
    assert "assemblies have changed since the last decision" in text(client.get("/entry/9enl"))
    assert "A run has changed this entry" in text(decide(client, "dismissed", shown=stale["shown"]))


def test_decisions_on_single_assemblies_keep_their_meaning(client_of, night_store):
    entry_id = "pdb_00004enl"  # it has two flags
    write_format_1(night_store, WRONG, "1", "accepted")
    write_format_1(night_store, entry_id, "1", "dismissed")
    client = client_of(night_store)
    assert listed(client, "status=accepted") == [WRONG]
    assert entry_id in listed(client), "its other flag still awaits review"

    write_format_1(night_store, entry_id, "2", "dismissed")
    client.application.config["STORE"].refresh()
    assert listed(client, "status=dismissed") == [entry_id]
    decide(client, "open", entry_id)
    assert column(night_store, f"SELECT status FROM reviews WHERE entry_id = '{entry_id}'") == [
        "open",
        "open",
    ]


def test_measuring_again_reopens_no_decision_of_the_released_version(built, tmp_path):
    shutil.unpack_archive(
        Path(__file__).parents[1] / "store/released/format-1.tar.gz", tmp_path, filter="data"
    )
    sql = f"SELECT [entry_id, annotation] FROM ({ANNOTATIONS_SQL.format(where='true')})"
    released, today = (dict(column(store, sql)) for store in (tmp_path, built / "store"))
    assert (both := released.keys() & today.keys())
    assert [released[entry] for entry in both] == [today[entry] for entry in both]


def test_an_entry_without_a_flag_can_be_found_wrong(client_of, own_store):
    client = client_of(own_store)
    assert "no assembly '../9'" in text(decide(client, "accepted", "3enl", assembly="../9"))
    decide(client, "accepted", "3enl")
    assert listed(client, "status=accepted") == ["pdb_00003enl"]
    assert "Found wrong in review" in text(client.get("/entry/3enl"))


def test_a_stale_page_overrides_no_decision_even_of_another_dashboard(client_of, own_store):
    mine, theirs = client_of(own_store), client_of(own_store)
    decide(theirs, "accepted", reviewer="Curator 2")
    response = decide(mine, "dismissed")
    assert response.status_code == 409
    assert "Curator 2 accepted this entry" in text(response)
    assert column(own_store, "SELECT decision FROM review_log") == ["accepted"]


def test_a_form_sent_many_times_is_one_decision(client_of, own_store):
    app = client_of(own_store).application
    form = review_form(app.test_client()) | {"decision": "accepted", "note": "once"}
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda _: app.test_client().post("/entry/9enl", data=form), range(4))
    assert [answer.status_code for answer in answers] == [303] * 4
    assert column(own_store, "SELECT note FROM review_log") == ["once"]


def test_two_dashboards_lose_no_decision(client_of, night_store):
    clients = [client_of(night_store), client_of(night_store)]
    entries = listed(clients[0])
    with ThreadPoolExecutor(4) as threads:
        for place, entry in enumerate(entries):
            threads.submit(decide, clients[place % 2].application.test_client(), "accepted", entry)
    for client in clients:
        client.application.config["STORE"].refresh()
        assert listed(client, "status=accepted") == entries


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"decision": "maybe"}, "a decision is one of"), ({"note": "x" * 10_001}, "up to 10,000 characters")],
)
def test_bad_decisions_are_refused(client, built, fields, cause):
    assert cause in text(decide(client, **{"decision": "accepted"} | fields))
    assert not (built / "store/reviews").exists()


def test_a_damaged_review_is_pointed_out(client_of, own_store):
    (own_store / "reviews").mkdir()
    (own_store / "reviews/one.json").write_text("[")
    assert "their files are damaged" in text(client_of(own_store).get("/flags"))
