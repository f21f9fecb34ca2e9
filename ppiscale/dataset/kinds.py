"""Tells homomers, heteromers, peptide interfaces and those of antibodies apart."""

import re

from ppiscale.relatives.links import align
from ppiscale.relatives.parameters import RelativesParameters

KINDS = ("homomer", "heteromer", "peptide", "antibody")
MAX_PEPTIDE = 30  # residues

# Human-like variable domains: two heavy, a kappa and a lambda. T-cell receptors stay below MIN_IDENTITY.
VARIABLE_DOMAINS = (
    "EVQLVESGGGLVQPGGSLRLSCAASGFTFSSYAMSWVRQAPGKGLEWVSAISGSGGSTYYADSVKGRFTISRDNSKNTLYLQMNSLRAEDTAVYYCAK",
    "QVQLVQSGAEVKKPGASVKVSCKASGYTFTSYYMHWVRQAPGQGLEWMGIINPSGGSTSYAQKFQGRVTMTRDTSTSTVYMELSSLRSEDTAVYYCAR",
    "DIQMTQSPSSLSASVGDRVTITCRASQSISSYLNWYQQKPGKAPKLLIYAASSLQSGVPSRFSGSGSGTDFTLTISSLQPEDFATYYCQQ",
    "QSVLTQPPSVSGAPGQRVTISCTGSSSNIGAGYDVHWYQQLPGTAPKLLIYGNSNRPSGVPDRFSGSKSGTSASLAITGLQAEDEADYYCQS",
)
MIN_IDENTITY, MIN_ALIGNED = 0.45, 75
FRAMEWORK = re.compile(r"C.{8,20}W.{45,70}C")  # the disulfide and the core tryptophan; spares most alignments


def is_antibody(sequence: str) -> bool:
    """Whether it holds an antibody's variable domain, as nanobodies and single-chain fragments do too."""
    if not FRAMEWORK.search(sequence):
        return False
    parameters = RelativesParameters(min_identity=MIN_IDENTITY)
    links = (align(domain, sequence, parameters) for domain in VARIABLE_DOMAINS)
    return any(link and link[1][2::3].sum() >= MIN_ALIGNED for link in links)


def kind_of(sequence1: str, sequence2: str, homomeric: bool, has_antibody: bool) -> str:
    if has_antibody:
        return "antibody"
    if min(len(sequence1), len(sequence2)) <= MAX_PEPTIDE:
        return "peptide"
    return "homomer" if homomeric else "heteromer"
