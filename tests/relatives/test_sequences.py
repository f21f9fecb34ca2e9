import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from relatives.archive import mutate, random_sequence

from ppiscale.bindml.alignment import encode
from ppiscale.bindml.pairwise import local_alignment
from ppiscale.relatives.blosum import BLOSUM62, GAP_EXTEND, GAP_OPEN
from ppiscale.relatives.candidates import best_candidates, search
from ppiscale.relatives.copies import near_copies
from ppiscale.relatives.families import Link, align, columns, families, with_ancestors
from ppiscale.relatives.packed import Packed, is_searchable
from ppiscale.relatives.parameters import RelativesParameters

DEFAULTS = RelativesParameters()


def ranked(sequences):
    return sorted(set(sequences), key=lambda sequence: (-len(sequence), sequence))


def search_all(sequences):
    every = np.arange(len(sequences))
    return best_candidates(search(Packed.of(sequences), every, every >= 0, 0.6))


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
    pairs = [(sequences[earlier], sequences[later]) for later, earlier, _ in search_all(sequences)]
    linked = {pair for pair in pairs if align(*pair, DEFAULTS)}
    assert linked <= set(partner.items()) and len(linked) >= 57


@given(st.integers(0, 10**6))
def test_candidates_do_not_depend_on_which_sequences_came_first(seed):
    rng = np.random.default_rng(seed)
    ancestor = random_sequence(rng, 120)
    sequences = ranked(mutate(rng, ancestor[rng.integers(60) :], 0.4) for _ in range(25))
    is_new = (rng.random(len(sequences)) < 0.3) | (np.arange(len(sequences)) == 9)
    is_new[3] = False
    old = np.flatnonzero(~is_new)
    before = search_all([sequences[number] for number in old])
    before[:, :2] = old[before[:, :2]]
    added = [
        search(Packed.of(sequences), np.array([number]), is_new, 0.6) for number in np.flatnonzero(is_new)
    ]
    assert np.array_equal(best_candidates(np.concatenate([before, *added])), search_all(sequences))


def test_a_shared_tag_makes_no_candidate(rng):
    tagged = ranked("MGSSHHHHHHSSGLVPRGSH" + random_sequence(rng, 60) for _ in range(10))
    assert len(search_all(tagged)) <= 2 and (near_copies(Packed.of(tagged)) == -1).all()


def test_mutants_of_a_domain_copy_one_another_and_not_the_whole_protein(rng):
    whole = random_sequence(rng, 260)
    sequences = ranked([whole, *(mutate(rng, whole[:150], 0.007) for _ in range(50))])
    copied = near_copies(Packed.of(sequences))
    assert 0 not in copied and (copied == -1).sum() <= 4 and (copied < np.arange(len(copied))).all()


def test_a_shared_domain_is_not_enough(rng):
    domain = random_sequence(rng, 100)
    assert align(domain + random_sequence(rng, 120), domain + random_sequence(rng, 120), DEFAULTS) is None


@pytest.mark.parametrize("sequence", ["", "ACDEFGHIKLMNPQRS", "X" * 200, "A" * 90, "ACDEF" + "X" * 90])
def test_uninformative_sequences_are_not_searched(sequence):
    assert not is_searchable(sequence)


def test_columns_follow_the_residues_through_a_chain_of_links(rng):
    core = random_sequence(rng, 160)
    far = mutate(rng, core, 0.4)
    sequences = {"b": "MSTAW" + core, "a": core[:70] + core[80:], "c": far[9:], "d": random_sequence(rng)}
    links = [
        Link(one, two, *align(sequences[one], sequences[two], DEFAULTS)) for one, two in ("ab", "cb", "ca")
    ]
    members = families({key: len(text) for key, text in sequences.items()}, links, 0.9)
    assert {key: member[:2] for key, member in members.items()} == {
        "a": ("a", "a"),
        "b": ("a", "a"),
        "c": ("a", "c"),
        "d": ("d", "d"),
    }
    numbers, starts = columns(with_ancestors(members, "cbd"))
    for place in 40, 120:
        assert numbers[starts["b"] + place + 5] == numbers[starts["c"] + place - 9]
    assert numbers[starts["b"] + 125] == numbers[starts["a"] + 110]
    assert np.count_nonzero(numbers == numbers[starts["d"] + 40]) == 1
