import re

import pytest
from dashboard.pages import column, table, text

from ppiscale import open_store
from ppiscale.verdicts.thresholds import load_thresholds


@pytest.mark.parametrize("name", load_thresholds())
def test_a_moved_threshold_counts_and_lists_as_the_views_do(client, built, name):
    value = load_thresholds()[name].value * 0.1
    page = f"/thresholds?csv=1&{name}={value}"
    with open_store(
        built / "store", {name: value}, views=["entry_verdicts", "interface_calls"]
    ) as connection:
        sql = "SELECT kind, list_sort(list(entry_id)) FROM entry_verdicts WHERE flagged GROUP BY 1"
        flagged = dict(connection.execute(sql).fetchall())
        for row in table(client.get(page)):
            if row["count"] == "flags":
                listed = sorted(
                    found["entry_id"] for found in table(client.get(f"{page}&list={row['name']}"))
                )
                assert listed == flagged.pop(row["name"], [])
                assert int(row["after"]) == len(listed)
            elif row["name"] == name:
                call = name if name == "biological" else f"by_{name}"
                counted = connection.execute(f"SELECT count(*) FROM interface_calls WHERE {call}").fetchall()
                assert int(row["before"]) <= int(row["after"]) == counted[0][0]
    assert not flagged


def test_it_names_the_entries_that_come_and_go(client, built):
    def flagged(**thresholds):
        sql = "SELECT entry_id FROM entry_verdicts WHERE flagged"
        return set(column(built / "store", sql, thresholds=thresholds))

    for group, value, expected in (
        ("come", 0, flagged(flag=0) - flagged()),
        ("go", 1, flagged() - flagged(flag=1)),
    ):
        assert expected
        shown = re.search(rf'id="{group}".*?</p>', client.get(f"/thresholds?flag={value}").text, re.DOTALL)[0]
        assert set(re.findall(r"/entry/(\w+)", shown)) == expected
        listed = table(client.get(f"/thresholds?flag={value}&list={group}&csv=1"))
        assert {row["entry_id"] for row in listed} == expected


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("flag", "0,45", "--threshold flag=0.45"),
        ("flag", "0,125", "--threshold flag=0.125"),
        ("avg_sum_b", "−3.5", "--threshold avg_sum_b=-3.5"),
        ("area", "1,865.5", "--threshold area=1865.5"),
        ("area", "1,865", "write 1,865 as 1865 or as 1.865"),
        ("flag", "60", "flag must lie between 0 and 1"),
        ("flag", "60%", "flag must be a number"),
        ("area", "nan", "area must lie between"),
    ],
)
def test_a_number_is_read_as_meant_or_refused(client, name, typed, expected):
    assert expected in text(client.get("/thresholds", query_string={name: typed}))
