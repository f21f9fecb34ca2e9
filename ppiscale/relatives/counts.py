"""How many crystal forms show each interface, annotate it, and could show it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ppiscale.relatives.families import Domains
from ppiscale.relatives.groups import incidence


class Sightings(NamedTuple):
    """Interface types of entries."""

    entry: np.ndarray
    cluster: np.ndarray
    sides: np.ndarray  # (n, 2) domains
    in_lattice: np.ndarray
    vote: np.ndarray  # 1 if an assembly of the entry has it, -1 if none does, 0 if it has no assembly


def count_forms(
    seen: Sightings, forms: np.ndarray, entry_sequences: np.ndarray, domains: Domains
) -> dict[str, np.ndarray]:
    """The counts by column name. `forms` has each entry's or -1; `entry_sequences` is (n, 2) pairs."""
    own = forms[seen.entry]
    has_form = own >= 0
    showing, annotating, own_shows, own_annotates = _tally(seen, own)
    crystals = entry_sequences[forms[entry_sequences[:, 0]] >= 0]
    holders = np.column_stack([forms[crystals[:, 0]], crystals[:, 1]])
    # A form can show an interface by its lesser domains alone, hence the lower bounds.
    other_showing = showing - own_shows
    other_forms = np.maximum(_holding(holders, seen.sides, domains, domains.family) - has_form, other_showing)
    same_protein = _holding(holders, seen.sides, domains, domains.protein) - has_form
    return {
        "n_crystal_forms": showing,
        "n_related_forms": other_forms + has_form,
        "n_annotating_forms": annotating,
        "other_forms": other_forms,
        "other_showing": other_showing,
        "other_annotating": annotating - own_annotates,
        "other_same_protein": np.clip(same_protein, 0, other_forms),
    }


def _tally(seen: Sightings, own: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each type: the forms that show its cluster, those that annotate it, and whether its own does each.

    A form annotates a cluster if over half of its entries do.
    """
    n, counted = len(own), np.flatnonzero(seen.in_lattice & (own >= 0))
    pairs, pair = np.unique(seen.cluster << 32 | own + 1, return_inverse=True)
    ballots, ballot = np.unique(pair[counted] << 32 | seen.entry[counted], return_inverse=True)
    votes = np.full(len(ballots), -1)
    np.maximum.at(votes, ballot, seen.vote[counted])
    shows = np.bincount(ballots >> 32, minlength=len(pairs)) > 0
    annotates = np.bincount(ballots >> 32, votes, len(pairs)) > 0
    totals = (np.bincount(pairs[chosen] >> 32, minlength=n)[seen.cluster] for chosen in (shows, annotates))
    return *totals, shows[pair], annotates[pair]


def _holding(holders: np.ndarray, sides: np.ndarray, domains: Domains, group: np.ndarray) -> np.ndarray:
    """For each interface, the forms that hold the groups (families or proteins) of both its sides.

    Where the sides are different proteins, a form that has them as one chain cannot show their interface.
    """
    if not len(holders) or not len(sides):
        return np.zeros(len(sides), np.int64)
    form, sequence = holders.T
    n_sequences = len(domains.clan)
    of_sequence = incidence(domains.sequence, group, (n_sequences, len(group)))
    sequences_of_form = incidence(form, sequence, (form.max() + 1, n_sequences))
    of_form = (sequences_of_form @ of_sequence).sign()
    n_forms = sequences_of_form.sum(axis=0)
    one, two = group[sides].T
    first, second = domains.sequence[sides].T
    together = _at(of_form.T @ of_form, one, two)
    fused = _at(of_sequence.T @ of_sequence.multiply(n_forms[:, None]), one, two)
    apart = (_at(of_sequence, first, two) == 0) & (_at(of_sequence, second, one) == 0)
    return together - fused * apart


def _at(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    matrix = csr_array(matrix)
    matrix.sum_duplicates()  # sorts each row, so that a look-up in a long one is a binary search
    return matrix[rows, columns]
