"""The choice of splits, on made-up graphs whose homologies are known."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from relatives.archive import mutate, random_sequence

from ppiscale.dataset.homologs import HomologSearch
from ppiscale.dataset.kinds import VARIABLE_DOMAINS, is_antibody
from ppiscale.dataset.negatives import match_negatives
from ppiscale.dataset.settings import Settings
from ppiscale.dataset.splits import BARRED, FREE, TEST, TRAIN, Graph, assign_splits


def pairs(rows):
    return np.array(rows, np.int64).reshape(-1, 2)


def assign(n, homologs, interfaces, pinned=(), antibodies=(), **settings):
    """Each interface is a cluster of its own."""
    homologs, pins = pairs(homologs), np.full(n, FREE)
    pins[: len(pinned)] = pinned
    both = np.concatenate([homologs, homologs[:, ::-1]])
    names, clusters = [str(number) for number in range(n)], np.arange(len(interfaces))
    graph = Graph(names, pairs([]), pairs(interfaces), clusters, np.array(antibodies, int), pins)
    return assign_splits(
        graph, Settings(**settings), lambda queries: both[np.isin(both[:, 0], queries)].tolist()
    )


@given(st.integers(0, 10**6))
def test_no_homologs_are_ever_in_two_splits_as_a_set_grows(seed):
    rng = np.random.default_rng(seed)
    homologs = rng.integers(300, size=(110, 2))
    interfaces = np.concatenate([rng.integers(300, size=(40, 2)), np.arange(300).repeat(2).reshape(-1, 2)])
    pinned = np.full(0, FREE)
    for n in 150, 220, 300:
        known, bound = (rows[rows.max(axis=1) < n] for rows in (homologs, interfaces))
        found = assign(n, known, bound, pinned, seed=seed)
        one, two = found.split[known].T
        assert ((one == two) | (one == BARRED) | (two == BARRED)).all() and not found.leaks.any()
        assert (found.split[: len(pinned)] == pinned)[pinned != FREE].all()
        assert np.mean(found.split[bound[:, 0]] == TEST) >= 0.07
        pinned = np.where(found.split == BARRED, FREE, found.split)


def test_a_first_set_without_hubs_keeps_partners_together(rng):
    interfaces = rng.permutation(200).reshape(-1, 2)
    one, two = assign(200, rng.integers(200, size=(30, 2)), interfaces).split[interfaces].T
    assert (one == two).all() and set(one) == {0, 1, 2}


def test_hubs_train_and_do_not_chain_their_partners():
    interfaces = [(0, n) for n in range(2, 60)] + [(1, 1)] + [(n, n) for n in range(2, 60)] * 2
    found = assign(60, [], interfaces, antibodies=[1])
    assert np.flatnonzero(found.is_hub).tolist() == [0, 1] and (found.split[:2] == TRAIN).all()
    assert (found.split == TEST).sum() >= 6


def test_a_new_sequence_between_two_splits_is_barred_and_spoils_the_held_out_one():
    homologs, interfaces = [(2, 0), (2, 1), (3, 0), (3, 2), (4, 1)], [(n, n) for n in range(5)]
    found = assign(5, homologs, interfaces, pinned=[TRAIN, TEST])
    assert found.split.tolist() == [TRAIN, TEST, BARRED, TRAIN, TEST]
    assert found.spoilt.tolist() == [False, True, False, False, False]


def test_the_search_finds_a_shared_domain_and_skips_pairs_that_were_checked(rng):
    domain = random_sequence(rng, 80)
    sequences = [domain, random_sequence(rng, 300) + mutate(rng, domain, 0.55), random_sequence(rng), "AX?"]
    assert set(HomologSearch(sequences)([0, 2, 3])) == {(0, 0), (0, 1), (2, 2)}
    assert list(HomologSearch(sequences, checked=sequences[:2])([0])) == []


def test_variable_domains_are_recognised_inside_other_chains(rng):
    assert is_antibody(random_sequence(rng) + VARIABLE_DOMAINS[0].replace("S", "T") + "WGQGTLVTVSS")
    assert not is_antibody("C" + random_sequence(rng, 12) + "W" + random_sequence(rng, 55) + "C")


def test_a_contact_is_used_once_in_its_own_split_and_only_if_near_in_area():
    def row(number, area, split="train"):
        fixed = {"entry_id": "e", "kind": "homomer", "representative": True}
        return fixed | {"interface_id": number, "area": area, "split": split}

    positives = [row(1, 3000), row(2, 900), row(3, 850), row(4, 500)]
    matched = match_negatives(positives, [row(5, 880), row(6, 600), row(7, 100), row(8, 3000, "test")])
    assert [(row["interface_id"], row["matched_interface_id"]) for row in matched] == [(5, 2), (6, 3)]
