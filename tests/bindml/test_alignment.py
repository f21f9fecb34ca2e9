import gzip

import numpy as np
import pytest
from bindml.simulation import family_of
from biotite.sequence import ProteinSequence
from biotite.sequence.align import SubstitutionMatrix, align_optimal
from hypothesis import given
from hypothesis import strategies as st

from ppiscale.bindml import formats, pairwise
from ppiscale.bindml.alignment import GAP, Alignment, encode, map_onto, read_alignment, read_alignments, thin
from ppiscale.bindml.formats import AlignmentError
from ppiscale.structure.model import AMINO_ACIDS

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
MAPPED = ">q\nMKTAYIAKQR\n>a\nMRTAY-AKQK\n>b\n--SAYLGKER\n"
A3M = "#10\t1\n>ss_pred\nCCHHHHHHCC\n>q first\nMKTAYIAKQR\n>a\nMRTggAY-AKQK\n>b\n--SAYLGKER\n\0"
FASTA = ">q\nMKT--AYI\nAKQR\n>a\nMRTGGAY-\nAKQK\n>b\n--S--AYL\nGKER\n"
STOCKHOLM = (
    "# STOCKHOLM 1.0\n#=GF ID test\n\nq MKT..AYI\n#=GR q PP 999..999\n"
    "a MRTggAY-\nb --S..AYL\n#=GC RF xxx..xxx\n\n"
    "q AKQR\na AKQK\nb GKER\n//\n"
)
CLUSTAL = (
    "CLUSTAL W (1.83) multiple sequence alignment\n\n\na    MRTGGAY- 7\nq    MKT--AYI 6\nb    --S--AYL 4\n"
    "       :  **\n\na    AKQK 11\nq    AKQR 10\nb    GKER 8\n     .*::\n"
)
SAVED = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", " \r\n").encode("utf-8-sig"),
    "old mac": lambda text: ("\r" + text.replace("\n", "\r")).encode(),
}


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize("text", [A3M, FASTA, FASTA.lower(), FASTA.replace("-", "."), STOCKHOLM, CLUSTAL])
def test_every_format_gives_the_same_alignment(text, save):
    assert map_onto(read_alignment(SAVED[save](text), "x"), "MKTAYIAKQR", "x").to_fasta() == MAPPED


OTHER = ">102\nGSHWLDEENPCFVV\n>c\nGSHWaaLDE--PCFVI\n"
OTHER_STOCKHOLM = "# STOCKHOLM 1.0\n102 GSHWLDEENPCFVV\nc GSHWLDE--PCFVI\n//\n"


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize(
    "text", [A3M + OTHER, OTHER + "\0" + A3M, OTHER + MAPPED, OTHER_STOCKHOLM + STOCKHOLM]
)
def test_each_chain_finds_its_own_query_in_a_file_of_several(text, save):
    both = read_alignments(SAVED[save](text), "x")
    assert map_onto(both, "MKTAYIAKQR", "x").to_fasta() == MAPPED
    assert map_onto(both, "GSHWLDEENPCFVV", "x").to_fasta() == ">102\nGSHWLDEENPCFVV\n>c\nGSHWLDE--PCFVI\n"


def test_two_searches_for_one_query_are_joined():
    (joined,) = read_alignments((A3M + ">q\nMKTAYIAKQR\n>z\nMKTWWIAKQR\n").encode(), "x")
    assert thin(joined, 10).names == ("q", "a", "b", "z")


def test_a_real_file_of_two_queries_equals_its_twin(shared):
    twin = read_alignment((shared / "saved/clean_1a2k_A.a3m.gz").read_bytes(), "twin")
    both = read_alignments((shared / "saved/1a2k_two_queries.a3m.gz").read_bytes(), "both")
    np.testing.assert_array_equal(map_onto(both, twin.to_fasta().split()[1], "both").codes, twin.codes)


def test_clustal_names_may_repeat():
    assert read_alignment(b"CLUSTAL\n\nx AC\nx AD\n\nx E\nx F\n", "x").to_fasta() == ">x\nACE\n>x\nADF\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b">q\nMKTAY\n>a\nMKT\n", "ragged: 'a' has 3 columns and 'q' has 5"),
        (STOCKHOLM.replace("b GKER\n", "").encode(), "ragged: 'b'"),
        (b"", "no sequences"),
        (b"ATOM      1  N   MET A   1\n", "no sequences"),
        (b">q\n>a\n", "empty"),
        (b">q\nMK1AY\n", "'q' holds '1'"),
        (gzip.compress(FASTA.encode())[:-9], "damaged gzip"),
        (FASTA.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(data, message):
    with pytest.raises(AlignmentError, match=f"^my.aln: .*{message}"):
        read_alignment(data, "my.aln")


def test_the_size_limit_applies_after_decompression(monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 1000)
    with pytest.raises(AlignmentError, match="over the limit"):
        read_alignment(gzip.compress(b">q\n" + b"A" * 2000), "x")


def test_tags_missing_loops_and_mutations_keep_their_columns():
    family = family_of(UBIQUITIN)
    chain = "HHHHHHSS" + UBIQUITIN[:20] + "W" + UBIQUITIN[21:33] + UBIQUITIN[43:60] + "X" + UBIQUITIN[61:70]
    mapped = map_onto(family, chain, "x")
    np.testing.assert_array_equal(mapped.codes[0], encode(chain))
    assert (mapped.codes[1:, :8] == GAP).all()
    np.testing.assert_array_equal(mapped.codes[1:, 8:], family.codes[1:, np.r_[:33, 43:70]])


def test_a_query_that_lacks_a_loop_leaves_gaps_there():
    family = family_of(UBIQUITIN[:33] + UBIQUITIN[43:])
    mapped = map_onto(family, UBIQUITIN, "x")
    assert np.flatnonzero((mapped.codes[1:] == GAP).all(axis=0)).tolist() == list(range(33, 43))


@given(st.integers(0, 10**6), st.integers(15, 200))
def test_another_protein_is_refused(seed, length):
    other = "".join(np.random.default_rng(seed).choice(list(AMINO_ACIDS), length))
    with pytest.raises(AlignmentError, match=r"^my\.a3m: an alignment of another protein"):
        map_onto(family_of(UBIQUITIN * 8, n=3), other, "my.a3m")


@given(st.text("ACDE", min_size=1, max_size=40), st.text("ACDE", min_size=1, max_size=40))
def test_matching_scores_as_well_as_biotites_local_alignment(first, second):
    places = pairwise.match_positions(encode(first), encode(second))
    rows = np.flatnonzero(places >= 0)
    score = sum(pairwise.MATCH if first[row] == second[places[row]] else pairwise.MISMATCH for row in rows)
    skips = np.r_[np.diff(rows), np.diff(places[rows])] - 1
    score += sum(pairwise.GAP_OPEN + (skip - 1) * pairwise.GAP_EXTEND for skip in skips if skip)
    alphabet = ProteinSequence().alphabet
    table = np.where(np.eye(len(alphabet), dtype=bool), pairwise.MATCH, pairwise.MISMATCH)
    pair = ProteinSequence(first), ProteinSequence(second), SubstitutionMatrix(alphabet, alphabet, table)
    reference = align_optimal(*pair, (pairwise.GAP_OPEN, pairwise.GAP_EXTEND), local=True, max_number=1)
    # biotite does not let a gap in one sequence follow a gap in the other.
    assert score >= reference[0].score
    assert score == reference[0].score or ((np.diff(rows) > 1) & (np.diff(places[rows]) > 1)).any()


def test_thinning_drops_fragments_and_copies_and_keeps_the_diverse():
    rows = {
        "q": b"AAAAAAAA",
        "copy": b"AAAAAAA-",
        "near": b"AAAAAAAC",
        "bit": b"WW------",
        "far": b"AADDDDDD",
    }
    alignment = Alignment.from_rows(list(rows), list(rows.values()))
    assert thin(alignment, 10).names == ("q", "near", "far")
    assert thin(alignment, 2).names == ("q", "far")
