import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from dashboard.pages import decide, listed, table, text
from dashboard.stores import HOSTILE, WRONG, enolase, ppiscale, sweep

from ppiscale import open_store


def reviews(store):
    result = ppiscale("query", "--store", store, "--format", "json", "FROM reviews ORDER BY entry_id")
    return {row["entry_id"]: row for row in json.loads(result.output)}


def test_a_decision_moves_the_flag_and_can_be_undone(client_of, own_store):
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
    with open_store(own_store) as connection:
        log = connection.execute("SELECT decision FROM review_log ORDER BY decided").fetchall()
    assert log == [("dismissed",), ("open",)]


def test_decisions_outlive_runs_and_compaction_and_reopen_with_the_annotation(examples, client_of, tmp_path):
    mirror, store = tmp_path / "mirror", tmp_path / "store"
    mirror.mkdir()
    wrong, right = enolase(examples, correct=False), enolase(examples, correct=True)
    for name in "7enl", "8enl", "9enl":
        (mirror / f"{name}.pdb").write_text(wrong)
    sweep(mirror, "--store", store, cache_folder=tmp_path)
    client = client_of(store)
    for name in "7enl", "8enl", "9enl":
        decide(client, "dismissed", name)
    stale = reviews(store)[WRONG]["annotation"]
    assert listed(client) == []

    (mirror / "7enl.pdb").write_text(wrong.replace("TITLE     =1+1", "TITLE     NEW "))
    (mirror / "8enl.pdb").write_text(right)
    (mirror / "9enl.pdb").write_text(wrong.replace("133.80000", "200.70000"))
    sweep(mirror, "--store", store, cache_folder=tmp_path)
    assert ppiscale("compact", "--store", store, "--full", "--keep-hours", 0).exit_code == 0
    assert "reload in a few seconds" in text(client.get("/entry/7enl?interface=2"))
    client.application.config["STORE"].refresh()

    assert [row["status"] for row in reviews(store).values()] == ["dismissed", "reopened", "reopened"]
    assert listed(client) == listed(client, "status=reopened") == [WRONG]
    assert "assemblies have changed since the last decision" in text(client.get("/entry/9enl"))
    assert "Resolved flags 1 CSV 8ENL" in text(client.get("/"))
    assert decide(client, "dismissed", annotation=stale).status_code == 409


def test_two_dashboards_lose_no_decision(client_of, own_store):
    clients = [client_of(own_store), client_of(own_store)]
    with ThreadPoolExecutor(4) as threads:
        jobs = [
            threads.submit(decide, clients[n % 2].application.test_client(), "accepted") for n in range(8)
        ]
    assert [job.result().status_code for job in jobs] == [303] * 8
    for client in clients:
        live = client.application.config["STORE"]
        live.refresh()
        assert live.snapshot_index.rows("SELECT count(*) AS n FROM review_log") == [{"n": 8}]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"decision": "maybe"}, "a decision is one of"),
        ({"note": "x" * 10_001}, "up to 10,000 characters"),
        ({"assembly": "../9"}, "no assembly '../9'"),
    ],
)
def test_bad_decisions_are_refused(client, built, fields, cause):
    assert cause in text(decide(client, **{"decision": "accepted"} | fields))
    assert not (built / "store/reviews").exists()


@pytest.mark.parametrize(("content", "cause"), [('{"format": 2}', "upgrade ppiscale"), ("[", "is damaged")])
def test_an_unreadable_review_is_named(own_store, content, cause):
    (own_store / "reviews").mkdir()
    (own_store / "reviews/one.json").write_text(content)
    result = ppiscale("query", "--store", own_store, "FROM reviews")
    assert result.exit_code == 1
    assert "reviews/one.json" in result.output
    assert cause in result.output
