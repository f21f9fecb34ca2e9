from dataclasses import replace

import numpy as np
import pytest
from bindml.simulation import MODELS, evolve, family_of, random_tree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from ppiscale.bindml import shape as shape_module
from ppiscale.bindml.alignment import GAP, Alignment
from ppiscale.bindml.features import extreme_patches
from ppiscale.bindml.fitted import load_matrices, load_models
from ppiscale.bindml.interface import side_evolution
from ppiscale.bindml.likelihood import column_log_likelihoods
from ppiscale.bindml.network import load_network
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.predict import Predictor
from ppiscale.bindml.site import LARGEST_PATCH, PATCH_REACH, Site, find_site
from ppiscale.bindml.substitution import NPERM, NTRAN, PERM, TRAN
from ppiscale.bindml.surface import find_surface
from ppiscale.bindml.trees import build_tree
from ppiscale.errors import PpiscaleError
from ppiscale.models.crossval import auc
from ppiscale.stages.bindml.rows import atom_areas
from ppiscale.structure.read import parse, read_structure


@pytest.fixture(scope="module")
def dimer(examples):
    return (examples / "mirror/pdb/hs/pdb3hsy.ent.gz").read_bytes()


@pytest.fixture(scope="module")
def structure(dimer):
    return read_structure(dimer, "3hsy")


@pytest.fixture(scope="module")
def family(structure):
    return family_of(structure.chains[0].sequence, n=20)


def first_surface(structure):
    return find_surface(structure, structure.chains[0], atom_areas(structure))


def predict(structure, alignment, **parameters):
    predictor = Predictor(alignment, load_models("refitted"), BindmlParameters(**parameters))
    return predictor.predict(first_surface(structure))


def test_patches_are_15_angstroms_between_beta_carbons(dimer, structure):
    surface, chain = first_surface(structure), parse(dimer, "3hsy")[0]["A"]
    residues = [chain[str(number)][0] for number in structure.residues.seq_num[surface.residues]]
    xyz = [
        (residue.find_atom("CB", "*") or residue.find_atom("CA", "*")).pos.tolist() for residue in residues
    ]
    np.testing.assert_array_equal(surface.patches.toarray(), cdist(xyz, xyz) <= 15)
    assert surface.exposure.min() > 0.1


@pytest.mark.parametrize("trees", ["chain", "patch"])
def test_scores_follow_the_papers_equations(structure, family, trees):
    found = predict(structure, family, trees=trees)
    patch = family.codes[:, found.surface.columns[found.surface.patches.toarray()[17] > 0]]
    whole = build_tree(family.codes, MODELS[NPERM])
    log_l = [
        column_log_likelihoods(patch, whole if trees == "chain" else build_tree(patch, m), m).sum()
        for m in MODELS
    ]
    assert found.patches.dl[17] == pytest.approx(log_l[NPERM] - log_l[PERM], abs=1e-3)
    assert found.patches.dl_transient[17] == pytest.approx(log_l[NTRAN] - log_l[TRAN], abs=1e-3)
    assert found.patches.tl[17] == pytest.approx(log_l[PERM] - log_l[TRAN], abs=1e-3)
    assert (found.patches.dl_z.mean(), found.patches.dl_z.std()) == pytest.approx((0, 1))
    np.testing.assert_array_equal(found.in_site, found.patches.dl_z <= 0)


@pytest.mark.parametrize("trees", ["chain", "patch"])
def test_a_planted_site_is_found(structure, family, trees):
    rng, surface = np.random.default_rng(0), first_surface(structure)
    site = cdist(surface.xyz[[40]], surface.xyz)[0] < 22
    tree, length = random_tree(rng, 40), family.codes.shape[1]
    inside, codes = (evolve(rng, tree, m, rng.choice(20, length, p=m.frequencies)) for m in MODELS[:2])
    codes[:, surface.columns[site]] = inside[:, surface.columns[site]]
    found = predict(structure, Alignment(tuple(map(str, range(40))), codes), trees=trees)
    assert auc(-found.patches.dl_z, site) > 0.8


def test_a_prediction_uses_its_chain_alone_and_not_its_b_factors(dimer, structure, family):
    model = parse(dimer, "3hsy")
    model[0].remove_chain("B")
    for site in model[0].all():
        site.atom.b_iso = 0
    alone = read_structure(model.make_pdb_string().encode(), "alone")
    np.testing.assert_allclose(
        predict(alone, family).site.p_site, predict(structure, family).site.p_site, atol=1e-6
    )


def test_shape_depends_neither_on_the_frame_nor_on_blocking(structure, monkeypatch):
    areas, chain = atom_areas(structure), structure.chains[0]
    before = find_surface(structure, chain, areas)
    network = load_models("refitted").site
    expected = find_site(before, None, network).p_site
    xyz = Rotation.from_rotvec([1, 2, 3]).apply(structure.atoms.xyz) + 100
    monkeypatch.setattr(shape_module, "ROWS_AT_ONCE", 70)
    after = find_surface(replace(structure, atoms=replace(structure.atoms, xyz=xyz)), chain, areas)
    for name, values in before.shape.residues.items():
        np.testing.assert_allclose(after.shape.residues[name], values, atol=1e-7)
    np.testing.assert_allclose(find_site(after, None, network).p_site, expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_patches_are_compact_and_the_first_is_the_planted_one(structure, seed):
    rng, surface = np.random.default_rng(seed), first_surface(structure)
    away = cdist(surface.xyz[[rng.integers(len(surface))]], surface.xyz)[0]
    site = Site(surface, 2 - away / 5 + rng.normal(0, 0.2, len(surface)))
    patches = [site.patch == rank for rank in (1, 2, 3)]
    assert away[patches[0]].mean() < min(14, away[patches[1]].mean())
    expected = [site.p_site[members].sum() for members in patches]
    assert expected == sorted(expected, reverse=True)
    for members in patches:
        assert 0 < members.sum() <= LARGEST_PATCH
        assert cdist(surface.xyz, surface.xyz[members]).max(axis=1).min() <= PATCH_REACH


def test_a_saved_network_is_the_same_and_a_broken_one_is_named(structure, tmp_path):
    network, surface = load_models("refitted").site, first_surface(structure)
    network.save(path := tmp_path / "bindml_site.json")
    np.testing.assert_array_equal(
        *(find_site(surface, None, n).p_site for n in (network, load_network(path)))
    )
    replace(network, members=[network.members[0][1:]]).save(path)
    with pytest.raises(PpiscaleError, match=r"bindml_site\.json: not a site network .*fit each other"):
        load_models("refitted", tmp_path)


def test_the_ten_features_agree_with_a_plain_loop(structure):
    rng, surface = np.random.default_rng(0), first_surface(structure)
    tl_z, site = rng.normal(size=len(surface)), rng.random(len(surface)) < 0.5
    near = cdist(surface.xyz, surface.xyz) <= 15
    patches = sorted((tl_z[near[centre] & site] for centre in np.flatnonzero(site)), key=np.mean)
    features = extreme_patches(surface, tl_z, site).features
    for end, scores in (("min", patches[0]), ("max", patches[-1])):
        above, below = scores[scores >= 0], scores[scores < 0]
        assert [
            features[f"{end}_{name}"] for name in ("mean", "mean_above", "mean_below", "n_above", "n_below")
        ] == (
            pytest.approx(
                [
                    scores.mean(),
                    above.sum() / max(len(above), 1),
                    below.sum() / max(len(below), 1),
                    len(above),
                    len(below),
                ]
            )
        )
    assert extreme_patches(surface, tl_z, site & False) is None


def test_a_conserved_core_scores_high_and_no_core_is_missing(structure, family):
    columns, codes = first_surface(structure).columns[:9], family.codes.copy()
    codes[:, columns] = codes[0, columns]
    found, model = predict(structure, replace(family, codes=codes)), load_models("refitted").known_type
    free = np.full(9, 100.0)
    core = side_evolution(found, columns, 0.9 * free, free, model)
    assert core["core_conservation"] > 1
    assert core["core_conservation_z"] == pytest.approx(3 * core["core_conservation"])
    assert core["mean_dl_z"] == pytest.approx(found.patches.dl_z[:9].mean())
    assert np.isnan(side_evolution(found, columns, 0.1 * free, free, model)["core_conservation"])


def test_shallow_alignments_get_no_scores(structure, family):
    assert predict(structure, family.take(np.arange(9))).status == "too_shallow"
    codes = family.codes.copy()
    codes[1:, 30:] = GAP
    assert "of the surface has 10 aligned" in predict(structure, replace(family, codes=codes)).message


@pytest.mark.parametrize(
    "bad", [{"trees": "x"}, {"min_sequences": 1}, {"max_sequences": 10**6}, {"site_threshold": np.nan}]
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(PpiscaleError, match=next(iter(bad))):
        BindmlParameters(**bad)


def test_broken_matrices_name_their_file(tmp_path):
    (tmp_path / "bindml_refitted.json").write_text('{"PERM": {"log_odds": [[1]], "frequencies": [1]}}')
    with pytest.raises(PpiscaleError, match=r"bindml_refitted\.json: .*20 by 20"):
        load_matrices("refitted", tmp_path)
