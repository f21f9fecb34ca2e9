import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from relatives.archive import mutate, random_sequence

from ppiscale.bindml.alignment import encode
from ppiscale.bindml.pairwise import local_alignment
from ppiscale.relatives.blosum import BLOSUM62, GAP_EXTEND, GAP_OPEN
from ppiscale.relatives.candidates import search, search_outsiders
from ppiscale.relatives.links import align
from ppiscale.relatives.packed import is_searchable
from ppiscale.relatives.parameters import RelativesParameters
from ppiscale.stages.relatives.families import Families
from ppiscale.stages.relatives.sequences import link_rows
from ppiscale.stages.relatives.tables import SEQUENCE_LINKS

DEFAULTS = RelativesParameters()


def ranked(sequences):
    return sorted(set(sequences), key=lambda sequence: (-len(sequence), sequence))


def families_of(sequences):
    """The stage's steps on sequences by name."""
    keys = sorted(sequences, key=lambda key: -len(sequences[key]))
    found = {}
    for later, earlier, score in search([sequences[key] for key in keys]).tolist():
        found.setdefault(keys[later], []).append((keys[earlier], score, sequences[keys[earlier]]))
    rows = {key: link_rows((sequences[key], found[key]), DEFAULTS)["sequence_links"] for key in found}
    return Families.of({key: len(sequences[key]) for key in keys}, SEQUENCE_LINKS.to_arrow(rows), DEFAULTS)


def family_at(families, key, position):
    return next(
        row["family_id"]
        for row in families.domain_rows().to_pylist()
        if row["sequence_id"] == key and row["first_position"] <= position <= row["last_position"]
    )


def column_at(families, key, place):
    return families.domains.columns[families.domains.starts[families.sequence_ids.index(key).as_py()] + place]


@given(st.integers(0, 10**6), st.floats(0, 0.9))
def test_alignment_scores_as_high_as_biotite(seed, share):
    aligners = pytest.importorskip("biotite.sequence.align", reason="biotite is the reference aligner")
    protein = pytest.importorskip("biotite.sequence").ProteinSequence
    rng = np.random.default_rng(seed)
    first = random_sequence(rng, 90)
    second = mutate(rng, first[5:30] + first[37:60] + random_sequence(rng, 6) + first[60:], share)
    places = local_alignment(encode(first), encode(second), BLOSUM62, GAP_OPEN, GAP_EXTEND)
    here = np.flatnonzero(places >= 0)
    gaps = np.concatenate([np.diff(here), np.diff(places[here])]) - 1
    score = BLOSUM62[encode(first)[here], encode(second)[places[here]]].sum()
    score += sum(GAP_OPEN + (gap - 1) * GAP_EXTEND for gap in gaps if gap)
    reference = aligners.align_optimal(
        protein(first),
        protein(second),
        aligners.SubstitutionMatrix.std_protein_matrix(),
        gap_penalty=(GAP_OPEN, GAP_EXTEND),
        local=True,
        max_number=1,
    )
    assert score == reference[0].score


def test_remote_homologs_are_found_and_strangers_are_not(rng):
    originals = [random_sequence(rng, 200) for _ in range(60)]
    partner = {sequence: mutate(rng, sequence[:-3], 0.6) for sequence in originals}
    sequences = ranked([*partner, *partner.values()])
    pairs = [(sequences[earlier], sequences[later]) for later, earlier, _ in search(sequences)]
    linked = {pair for pair in pairs if align(*pair, DEFAULTS)}
    assert linked <= set(partner.items()) and len(linked) >= 57


def test_a_shared_tag_makes_no_candidate_and_no_link(rng):
    tag = "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS"
    tagged = ranked(tag + random_sequence(rng, 30) for _ in range(10))
    assert len(search(tagged)) <= 2 and align(*tagged[:2], DEFAULTS) is None


def test_mutants_copy_one_sequence_and_crowd_out_no_homolog(rng):
    protein = random_sequence(rng, 200)
    homolog = mutate(rng, protein, 0.5) + "GAS"
    mutants = [mutate(rng, protein, 0.01) for _ in range(300)]
    later, earlier, _ = search([homolog, *mutants]).T
    assert later.tolist() == list(range(1, 301)) and earlier.tolist() == [0] + [1] * 299


def test_an_outsider_finds_each_of_its_parts_however_common_the_other(rng):
    common, rare = random_sequence(rng, 300), random_sequence(rng, 90)
    stored = [*(mutate(rng, common, 0.1) for _ in range(200)), mutate(rng, rare, 0.4)]
    found = search_outsiders([common + rare], stored)[:, 0]
    assert 201 in found and len(found) < 30


@given(st.integers(0, 10**6))
def test_a_fusion_partner_relates_nothing_else(seed):
    rng = np.random.default_rng(seed)
    carrier, one, two = (random_sequence(rng, length) for length in (370, *rng.integers(70, 140, 2)))
    families = families_of(
        {"c1": carrier + "AAA" + one, "c2": carrier + "GS" + two, "1": mutate(rng, one, 0.3), "2": two}
        | {f"mutant{n}": mutate(rng, carrier + "AAA" + one, 0.005) for n in range(rng.integers(12))}
    )
    first, second = family_at(families, "1", 35), family_at(families, "2", 35)
    assert (family_at(families, "c1", 410), family_at(families, "c2", 410)) == (first, second)
    assert family_at(families, "c1", 100) == family_at(families, "c2", 100) not in (first, second)
    assert first != second


def test_unrelated_insertions_at_one_place_stay_unrelated(rng):
    head, tail, one, two = (random_sequence(rng, length) for length in (200, 150, 160, 110))
    families = families_of({"a": head + one + tail, "b": head + two + tail, "one": one, "two": two})
    assert family_at(families, "a", 280) == family_at(families, "one", 80) != family_at(families, "two", 50)
    assert family_at(families, "b", 255) == family_at(families, "two", 50)
    assert column_at(families, "a", 400) == column_at(families, "b", 350)


def test_one_fragment_does_not_split_a_large_family(rng):
    protein = random_sequence(rng, 240)
    sequences = {f"h{n}": mutate(rng, protein, 0.25) for n in range(12)} | {"fragment": protein[:100]}
    rows = families_of(sequences).domain_rows()
    assert len(rows) == 13 and len(rows["family_id"].unique()) == 1


@given(st.integers(0, 10**6))
def test_domains_tile_their_sequences_and_columns_join_only_like_residues(seed):
    rng = np.random.default_rng(seed)
    modules = [random_sequence(rng, length) for length in rng.integers(45, 150, 5)]
    sequences = {
        str(n): "".join(modules[pick] for pick in rng.permutation(5)[: rng.integers(1, 4)]) for n in range(8)
    }
    families = families_of(sequences)
    rows = families.domain_rows().to_pylist()
    text = "".join(sequences.values())
    tiles = (sequences[row["sequence_id"]][row["first_position"] - 1 : row["last_position"]] for row in rows)
    assert "".join(tiles) == text
    assert np.mean(encode(text) == encode(text)[families.domains.columns]) > 0.95


@pytest.mark.parametrize("sequence", ["", "ACDEFGHIKLMNPQRS", "X" * 200, "A" * 90, "ACDEF" + "X" * 90])
def test_uninformative_sequences_are_not_searched(sequence):
    assert not is_searchable(sequence)


def test_columns_follow_the_residues_through_a_chain_of_links(rng):
    core = random_sequence(rng, 160)
    far = mutate(rng, core, 0.4)
    sequences = {"b": "MSTAW" + core, "a": core[:70] + core[80:], "c": far[9:], "d": random_sequence(rng)}
    families = families_of(sequences)
    rows = families.domain_rows()
    assert rows["family_id"].to_pylist() == [*"aaad"] and rows["protein_id"].to_pylist() == [*"aacd"]
    for place in 40, 120:
        assert column_at(families, "b", place + 5) == column_at(families, "c", place - 9)
    assert column_at(families, "b", 125) == column_at(families, "a", 110)
    assert np.count_nonzero(families.domains.columns == column_at(families, "d", 40)) == 1
