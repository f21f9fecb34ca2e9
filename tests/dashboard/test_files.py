"""Checking a visitor's file, and downloading corrected ones."""

import csv
import gzip
import io
import zipfile

import gemmi
import pytest
from dashboard.pages import column, decide, links, table, text
from dashboard.stores import WRONG, enolase

from ppiscale.dashboard import check
from ppiscale.engine.protocol import Limits


def upload(client, name, content, **options):
    return client.post("/check", data={"file": (io.BytesIO(content), name)}, follow_redirects=True, **options)


def built_assembly(text):
    structure = gemmi.read_pdb_string(text)
    return gemmi.make_assembly(structure.assemblies[0], structure[0], gemmi.HowToNameCopiedChain.AddNumber)


def distance_between_chains(model):
    first, second = (chain.calculate_center_of_mass() for chain in model)
    return first.dist(second)


@pytest.fixture(scope="module")
def true_distance(examples):
    return distance_between_chains(built_assembly(enolase(examples, correct=True)))


def test_a_checked_file_gets_its_page_and_report_and_stays_out_of_the_store(
    client, built, examples, true_distance
):
    files = {path: path.stat().st_mtime_ns for path in (built / "store").rglob("*")}
    content = gzip.compress(enolase(examples, correct=False).replace("\n", "\r\n").encode())
    response = upload(client, "../my <i>modèle (2).PDB.gz", content)
    page = text(response)
    (advice,) = column(built / "store", f"SELECT advice FROM entry_verdicts WHERE entry_id = '{WRONG}'")
    assert advice in page
    assert "my <i>modèle (2).PDB.gz" in page
    assert "3ENL same crystal form" in page
    assert 'id="review"' not in response.text

    answers = {link: client.get(link) for link in set(links(response, "check"))}
    assert {answer.status_code for answer in answers.values()} == {200}
    assert "<html" in answers[links(response, "report.html")[0]].text
    annotated = built_assembly(answers[links(response, "annotated")[0]].data)
    assert distance_between_chains(annotated) == pytest.approx(true_distance, abs=0.5)
    assert {path: path.stat().st_mtime_ns for path in (built / "store").rglob("*")} == files


def test_a_file_named_like_an_entry_does_not_show_that_entry(client, examples):
    response = upload(client, "3hsy.pdb", enolase(examples, correct=True).encode())
    checked = table(client.get(links(response, "csv=interfaces")[0]))
    assert [row["area"] for row in checked] == [
        row["area"] for row in table(client.get("/entry/3enl?csv=interfaces"))
    ]


@pytest.mark.parametrize("content", [b"", b"dear diary\n", b"\x1f\x8b broken"])
def test_a_bad_file_is_named_without_the_servers_folders(client, content):
    response = upload(client, "notes.cif", content)
    assert response.status_code == 422
    assert "notes.cif: " in text(response)
    assert "ppiscale-check" not in response.text


def test_a_file_past_the_size_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(check, "MAX_UPLOAD_BYTES", 1000)
    assert "The file is over" in text(upload(client, "huge.cif", b"x" * 200_000))


def test_a_check_runs_under_the_limits_of_the_last_run(client, examples, monkeypatch):
    assert "may take 1,800 s and 8 GB" in text(client.get("/check"))
    monkeypatch.setattr(check, "_limits", lambda: Limits(0.01, 8))
    assert "slow.pdb: timed out after 0.01 s" in text(
        upload(client, "slow.pdb", enolase(examples, True).encode())
    )


def test_a_forgotten_check_says_so(client):
    assert "Check it again" in text(client.get("/entry/check~0123"))


def test_accepted_entries_download_with_their_corrected_files(client_of, own_store, true_distance):
    client = client_of(own_store)
    decide(client, "accepted", note="wrong neighbour")
    decide(client, "accepted", "1ubi")
    decide(client, "dismissed", "3hsy")
    archive = zipfile.ZipFile(io.BytesIO(client.get("/corrections.zip").data))
    rows = {
        row["entry_id"]: row
        for row in csv.DictReader(io.StringIO(archive.read("corrections.csv").decode("utf-8-sig")))
    }
    assert rows.keys() == {WRONG, "pdb_00001ubi"}
    assert (rows[WRONG]["note"], rows[WRONG]["wrong_assembly_ids"]) == ("wrong neighbour", '["1"]')
    assert "advises no other assembly" in rows["pdb_00001ubi"]["no_file_reason"]
    corrected = built_assembly(archive.read(rows[WRONG]["file"]))
    assert distance_between_chains(corrected) == pytest.approx(true_distance, abs=0.5)


def test_advice_that_nobody_accepted_gets_no_file(client_of, own_store):
    decide(client_of(own_store, thresholds={"flag": 1}), "accepted")
    archive = zipfile.ZipFile(io.BytesIO(client_of(own_store).get("/corrections.zip").data))
    assert archive.namelist() == ["corrections.csv"]
    assert b"the advice has changed since it was accepted" in archive.read("corrections.csv")
