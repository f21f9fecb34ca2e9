import csv
import datetime
import io
import json

import gemmi
import pytest

from ppiscale.store.output import write_csv, write_json, write_table


def written(writer, header, rows):
    file = io.StringIO(newline="")
    writer(file, header, rows)
    return file.getvalue()


def csv_cells(*values):
    return list(csv.reader(io.StringIO(written(write_csv, ["c"] * len(values), [values]), newline="")))[1]


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "  =1", "\r=1"])
def test_csv_keeps_formulas_as_text(text):
    assert csv_cells(text) == ["'" + text]


def test_csv_leaves_numbers_and_ordinary_text_alone():
    assert csv_cells(-1.5, 'a,"b"\nc', None, True, [1, 2]) == ["-1.5", 'a,"b"\nc', "", "true", "[1, 2]"]


def test_a_symmetry_operator_in_csv_is_no_formula_and_still_parses():
    (cell,) = csv_cells("-x,y+1/2,-z")
    assert cell[0] == " " and gemmi.Op(cell) == gemmi.Op("-x,y+1/2,-z")


def test_json_is_strict_and_keeps_repeated_names():
    text = written(write_json, ["a", "a", "d"], [(float("nan"), [float("inf")], datetime.date(2027, 1, 2))])
    assert json.loads(text) == [{"a": None, "a_1": [None], "d": "2027-01-02"}]
    assert json.loads(written(write_json, ["a"], [])) == []


def test_a_table_has_one_line_a_row_and_no_control_characters():
    lines = written(write_table, ["title", "n"], [("a\n\x1b[2Jb", 1.23456), (None, 10)] * 600).splitlines()
    assert lines[:4] == ["title        n", "-------  -----", "a  [2Jb  1.235", "NULL        10"]
    assert len(lines) == 1202
