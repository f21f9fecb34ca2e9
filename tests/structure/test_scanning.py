import gemmi
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ppiscale.structure.mmcif import Loop


def loop_of(body, width=1):
    return Loop([f"c{n}" for n in range(width)], np.frombuffer(f"{body}\n".encode(), np.uint8), False)


@given(
    st.lists(st.floats(-1e5, 1e5), min_size=1), st.sampled_from(["{:.3f}", "{:+.1f}", "{:.0f}", "{:.6f}(3)"])
)
def test_decimals_are_exactly_pythons(values, form):
    written = [form.format(value) for value in values]
    assert loop_of(" ".join(written)).numbers("c0").tolist() == [
        float(text.partition("(")[0]) for text in written
    ]


def test_what_is_no_number():
    assert np.isnan(loop_of("? . - e5 1.2.3 1-2 12a nan **** 1e").numbers("c0")).all()


@given(
    st.lists(st.text("aB1'\"#?.;", min_size=1, max_size=6), min_size=1, max_size=9),
    st.sampled_from([" ", "\t ", "\n ", " # remark\n "]),
)
def test_values_are_split_as_gemmi_splits_them(values, separator):
    body = " " + separator.join(map(gemmi.cif.quote, [value.replace('"', "") or "x" for value in values] * 2))
    column = gemmi.cif.read_string(f"data_x loop_ _a.c0 _a.c1\n{body}\n")[0].find_values("_a.c1")
    assert loop_of(body, 2).words("c1").view("S8").astype(str).tolist() == list(
        map(gemmi.cif.as_string, column)
    )
