import gemmi
import numpy as np
import pytest
from building import as_cif, example, matrix
from scipy.spatial.transform import Rotation

from ppiscale.structure.deposited import expand_expression
from ppiscale.structure.read import read_structure

TURN = matrix(Rotation.from_euler("z", 90, degrees=True).as_matrix())
OPERATORS = {"1": np.eye(4), "2": TURN, "3": matrix(shift=(10, 0, 0)), "X0": matrix(shift=(0, 0, 5))}


def with_assemblies(assemblies, generators, evidence=()):
    document = example("4zhl").make_mmcif_document()
    block = document[0]
    categories = {
        "assembly": (["id", "details"], assemblies),
        "assembly_gen": (["assembly_id", "oper_expression", "asym_id_list"], generators),
        "assembly_auth_evidence": (["assembly_id", "experimental_support"], evidence),
        "oper_list": (
            ["id", *(tag for i in "123" for tag in (*(f"matrix[{i}][{j}]" for j in "123"), f"vector[{i}]"))],
            [[name, *map(str, value[:3].ravel())] for name, value in OPERATORS.items()],
        ),
    }
    for name, (tags, rows) in categories.items():
        columns = {tag: [row[index] for row in rows] for index, tag in enumerate(tags)}
        block.set_mmcif_category(f"_pdbx_struct_{name}", columns)
    return read_structure(document.as_string().encode(), "x.cif").assemblies


def test_products_apply_right_to_left():
    (product,) = expand_expression("(2)(3)", OPERATORS)
    np.testing.assert_allclose(product @ [0, 0, 0, 1], [0, 10, 0, 1], atol=1e-12)


@pytest.mark.parametrize(
    ("expression", "count"), [("1", 1), ("1,3", 2), ("(1-3)", 3), ("(X0)(1-2,\n3)", 3), ("(1-3)(1,2)", 6)]
)
def test_expression_sizes(expression, count):
    assert len(expand_expression(expression, OPERATORS)) == count


def test_generator_rows_add_up_and_parts_are_no_claims():
    (assembly,) = with_assemblies(
        [["big", "a phrase that gemmi does not know"], ["2", "icosahedral pentamer"]],
        [["big", "1,2", "A"], ["big", "(1-3)", "B"], ["big", "1", "A"], ["2", "1", "A"]],
        [["big", "none"], ["big", "Gel Filtration"]],
    )
    assert (assembly.id, len(assembly.chains), assembly.evidence) == ("big", 5, ("gel filtration",))


@pytest.mark.parametrize(
    ("expression", "problem"), [("(1-999999999)", "operator 4 is not defined"), ("(1-3)" * 30, "limit")]
)
def test_an_assembly_that_cannot_be_built_says_why_and_spares_the_others(expression, problem):
    broken, whole = with_assemblies([["1", "x"], ["2", "x"]], [["1", expression, "A"], ["2", "1", "A,B"]])
    assert problem in broken.problem
    assert (whole.problem, len(whole.chains)) == (None, 2)


def test_assembly_coordinates_agree_with_gemmi():
    structure = example("3jqh")
    ours = read_structure(as_cif(structure), "x.cif")
    start = np.append(ours.atoms.xyz[0], 1)
    built = gemmi.make_assembly(structure.assemblies[0], structure[0], gemmi.HowToNameCopiedChain.AddNumber)
    theirs = [chain[0][0].pos.tolist() for chain in built]
    np.testing.assert_allclose((ours.assemblies[0].transforms @ start)[:, :3], theirs, atol=1e-3)
