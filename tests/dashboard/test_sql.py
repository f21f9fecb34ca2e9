import pytest
from dashboard.pages import ENDLESS, links, table, text
from dashboard.stores import HOSTILE

from ppiscale.dashboard import sql as sql_page


def run(client, sql, **fields):
    return client.post("/sql", data={"sql": sql, **fields})


@pytest.mark.parametrize("sql", [*sql_page.EXAMPLES.values(), "SHOW TABLES", "DESCRIBE flags;"])
def test_examples_run(client, sql):
    response = run(client, sql)
    assert 'id="result"' in response.text, text(response)[:600]


def test_results_stay_text_on_the_page_and_in_csv(client):
    sql = "SELECT title AS \"<img>\", '' AS entry_id FROM entries WHERE entry_id = pdb_id('9enl')"
    assert HOSTILE in text(run(client, sql))
    assert "<img" not in run(client, sql).text
    assert table(run(client, sql, csv=1)) == [{"<img>": f"'{HOSTILE}", "entry_id": ""}]


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "SELECT 1; SELECT 2",
        "DROP VIEW entries",
        "SET enable_external_access = true",
        "ATTACH '{folder}/new.db'",
        "COPY (SELECT 1) TO '{folder}/new.csv'",
        "COPY (SELECT 1) TO '{part}'",
        "WITH x AS (COPY (SELECT 1) TO '{part}') FROM x",
        "WITH x AS (DELETE FROM thresholds RETURNING *) FROM x",
        "EXPLAIN ANALYZE COPY (FROM entries) TO '{part}'",
        "FROM '{folder}/private.csv'",
        "SELECT (FROM read_text('{folder}/private.csv') SELECT content)",
        "DESCRIBE FROM read_csv('{folder}/private.csv')",
        "FROM query('FROM read_text(''{folder}/private.csv'')')",
        "FROM glob('{folder}/*')",
        "FROM enable_logging(storage = 'file', storage_path = '{folder}/log')",
    ],
)
def test_only_one_select_over_the_store_runs(client, built, tmp_path, sql):
    (tmp_path / "private.csv").write_text("name\nconfidential\n")
    part = next((built / "store/parts/entries").rglob("*.parquet"))
    before = part.read_bytes()
    response = run(client, sql.format(folder=tmp_path, part=part))
    assert 'id="problem"' in response.text
    assert "confidential" not in response.text
    assert [path.name for path in tmp_path.iterdir()] == ["private.csv"]
    assert part.read_bytes() == before


def test_a_store_with_pattern_characters_in_its_path_is_readable(client_of, own_store):
    assert table(run(client_of(own_store), "SELECT count(*) AS n FROM entries", csv=1)) == [{"n": "14"}]


def test_long_results_are_cut_on_the_page_and_never_in_a_download(client, monkeypatch):
    assert "The first 500 rows" in text(run(client, "FROM range(1000000000)"))
    assert len(table(run(client, "FROM range(2000)", csv=1))) == 2000
    monkeypatch.setattr(sql_page, "ROWS_DOWNLOADED", 1000)
    assert "over 1,000 rows" in run(client, "FROM range(2000)", csv=1).text


def test_an_endless_query_is_stopped_and_the_next_one_runs(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sql_page, "LIMITS", sql_page.LIMITS._replace(seconds=0.5))
        assert "timed out after 0.5 s" in text(run(client, ENDLESS))
    assert table(run(client, "SELECT 42 AS n", csv=1)) == [{"n": "42"}]


def test_a_cancel_ends_only_its_own_query_even_if_it_comes_first(client):
    client.post("/sql/cancel", data={"ticket": "early"})
    assert run(client, ENDLESS, ticket="early", csv=1).text == "Cancelled.\n"
    assert table(run(client, "SELECT 42 AS n", ticket="other", csv=1)) == [{"n": "42"}]


def test_a_script_gets_an_error_for_a_bad_querys_csv(client):
    response = run(client, "SELECT nonsense FROM entries", csv=1)
    assert (response.status_code, response.mimetype) == (400, "text/plain")
    assert "nonsense" in response.text


def test_a_row_links_to_what_it_is_about(client):
    sql = "SELECT interface_id, entry_id FROM interfaces WHERE entry_id = pdb_id('3hsy') AND interface_id = 3"
    assert links(run(client, sql), "^/entry") == ["/entry/pdb_00003hsy?interface=3"]
