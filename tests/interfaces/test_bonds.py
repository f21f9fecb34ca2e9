import gzip
from dataclasses import astuple
from xml.etree import ElementTree

import numpy as np
import pytest
from building import example, example_path, matrix
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ppiscale.interfaces.bonds import DISULFIDE, HYDROGEN_BOND, SALT_BRIDGE, find_bonds, polymers
from ppiscale.structure.read import read_structure


def chains_of(path):
    return polymers(read_structure(path.read_bytes(), path.name))


@pytest.mark.parametrize(("tag", "kind"), [("h-bonds", HYDROGEN_BOND), ("salt-bridges", SALT_BRIDGE)])
@pytest.mark.parametrize(
    ("file", "results"),
    [("3hax.cif.gz", "3hax_interfaces"), ("pisa/6nxr-assembly1.cif.gz", "6nxr_assembly1_interfaces")],
)
def test_pisas_bonds_are_listed_with_few_more(shared, file, results, tag, kind):
    chains = chains_of(shared / "reference" / file)
    xml = gzip.decompress((shared / f"reference/pisa/{results}.xml.gz").read_bytes())
    expected, listed = {}, {}
    for interface in ElementTree.fromstring(xml).findall("interface"):
        names = [molecule.findtext("chain_id") for molecule in interface.findall("molecule")]
        if not set(names) <= set(chains):
            continue  # a ligand's
        for bond in interface.findall(f"{tag}/bond"):
            fields = (f"{field}-{side}" for side in "12" for field in ("chain", "seqnum", "atname"))
            expected[tuple(bond.findtext(field).strip() for field in fields)] = float(bond.findtext("dist"))
        listed |= {
            (b.chain1, str(b.seq_num1), b.atom1, b.chain2, str(b.seq_num2), b.atom2): b.distance
            for b in find_bonds(*(chains[name] for name in names), np.eye(4))
            if b.kind == kind
        }
    assert len(expected) >= 4
    assert {key: listed.get(key) for key in expected} == pytest.approx(expected, abs=0.01)
    assert len(listed) <= 1.05 * len(expected)


def test_insulins_disulfides_are_those_of_its_header(shared):
    path = shared / "cases/1znj.pdb.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    stated = {
        (int(x[17:21]), int(x[31:35])) for x in lines if x.startswith("SSBOND") and x[15] + x[29] == "AB"
    }
    chains = chains_of(path)
    found = [bond for bond in find_bonds(chains["A"], chains["B"], np.eye(4)) if bond.kind == DISULFIDE]
    assert {(bond.seq_num1, bond.seq_num2) for bond in found} == stated == {(7, 7), (20, 19)}


def test_base_pairs_have_the_bonds_that_the_archive_lists():
    chains = chains_of(example_path("1lcd"))
    found = {
        (bond.seq_num1, bond.atom1, bond.seq_num2, bond.atom2)
        for bond in find_bonds(chains["B"], chains["C"], np.eye(4))
    }
    stated = {
        (one.res_id.seqid.num, one.atom_name, other.res_id.seqid.num, other.atom_name)
        for one, other in ((link.partner1, link.partner2) for link in example("1lcd").connections)
        if (one.chain_name, other.chain_name) == ("B", "C")
    }
    assert len(stated) > 20
    assert len(stated & found) >= 0.9 * len(stated)


@pytest.fixture(scope="module")
def partners():
    chains = chains_of(example_path("4zhl"))
    return chains["U"], chains["P"]


@given(st.integers(0, 1000))
def test_swapping_the_sides_mirrors_the_list(partners, seed):
    first, second = partners
    turn = Rotation.from_rotvec(np.random.default_rng(seed).normal(0, 0.01, 3)).as_matrix()
    move = matrix(turn, second.xyz[0] - turn @ second.xyz[0])
    forward = {astuple(bond)[:11] for bond in find_bonds(first, second, move)}
    backward = map(astuple, find_bonds(second, first, np.linalg.inv(move)))
    assert len(forward) > 5
    assert forward == {(row[0], *row[6:11], *row[1:6]) for row in backward}


def test_chains_far_apart_have_no_bonds(partners):
    assert find_bonds(*partners, matrix(shift=(500, 0, 0))) == []
