import pytest

from ppiscale.errors import PpiscaleError
from ppiscale.models.labels import read_labels

CLEAN = "pdb_id,wrong,area\n1e42,True,12.5\n2abc,False,\n"


def parsed(tmp_path, data):
    path = tmp_path / "labels.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    labels = read_labels(path, ["pdb_id", "wrong"])
    return labels.texts("pdb_id"), labels.booleans("wrong").tolist(), labels.numbers("area", -1).tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "My labels,,\n\n" + CLEAN + ",,\n\n",
        'PDB ID, Wrong ,Area,\n"1e42", YES ,12.5,\n2abc,0',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert parsed(tmp_path, text) == (["1e42", "2abc"], [True, False], [12.5, -1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.replace("wrong", "bad"), "no column named wrong"),
        (CLEAN.replace("False", "maybe"), "line 3: wrong must be true or false, not 'maybe'"),
        (CLEAN.replace("12.5", '"12,5"'), "line 2: area must be a number"),
        (CLEAN.replace("12.5", "12,5"), "line 2: 4 cells under 3"),
        (CLEAN.replace("2abc", ""), "line 3: pdb_id must be filled in"),
        (CLEAN.replace("area", "wrong"), "more than one column is named wrong"),
        ("pdb_id,wrong\n", "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, data, message):
    with pytest.raises(PpiscaleError, match=rf"labels\.csv.*{message}"):
        parsed(tmp_path, data)
