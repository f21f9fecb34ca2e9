"""What `audit` returns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory
from ppiscale.interfaces.parameters import GeometryParameters
from ppiscale.store.views import Connection


@dataclass(frozen=True)
class Entry:
    entry_id: str
    status: str
    message: str | None
    title: str | None
    method: str | None
    resolution: float | None
    space_group: str | None
    n_models: int
    no_lattice_reason: str | None
    no_b_reason: str | None
    search_cut_short: bool | None

    @property
    def facts(self) -> str:
        facts = [self.method, self.resolution and f"{self.resolution:.2f} Å", self.space_group]
        return ", ".join(str(fact) for fact in facts if fact)

    @property
    def notes(self) -> dict[str, str]:
        """What limited the analysis, by label."""
        notes = {
            "Skipped": self.message,
            "Models": f"only the first of {self.n_models} is read" if self.n_models > 1 else None,
            "No lattice": self.no_lattice_reason,
            "No B features": self.no_b_reason,
        }
        return {label: note for label, note in notes.items() if note}


@dataclass(frozen=True)
class EntryVerdict:
    flagged: bool
    suspicion: float | None
    advice: str
    kind: str | None
    candidate_id: int | None
    keep_assembly_ids: list[str] | None
    drop_assembly_ids: list[str] | None

    @property
    def headline(self) -> str:
        if self.suspicion is None:
            return "No deposited assembly was judged"
        return f"{'Flagged' if self.flagged else 'Not flagged'}, with suspicion {chance(self.suspicion)}"


@dataclass(frozen=True)
class Interface:
    interface_id: int
    type_id: int
    chain1: str
    chain2: str
    operator: str
    area: float
    n_beta_contacts: int
    sum_b: float | None
    avg_sum_b: float | None
    no_b: int | None
    avg_no_b: float | None
    avg_sum_b_no_b: float | None
    avg_area: float
    n_hydrogen_bonds: int
    n_salt_bridges: int
    n_disulfides: int
    solvation_energy: float
    twofold: bool
    p_biological: float | None
    no_call_reason: str | None


@dataclass(frozen=True)
class NucleicInterface:
    nucleic_interface_id: int
    chain1: str
    chain2: str
    operator: str
    kind1: str
    kind2: str
    area: float
    solvation_energy: float
    n_base_pairs: int
    holds: bool
    role: str


@dataclass(frozen=True)
class LigandBridge:
    interface_id: int | None
    chain1: str
    chain2: str
    operator: str
    ligand: str
    ligand_chain: str
    seq_num: int
    icode: str
    kind: str
    area1: float
    area2: float
    n_bonded1: int
    n_bonded2: int


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What an assembly holds. An operator is None where it is not one of the crystal's."""

    chains: list[str]
    operators: list[str | None]
    nucleic_chains: list[str]
    nucleic_operators: list[str | None]
    buried_area: float | None
    surface_area: float | None
    solvation_energy: float | None

    @property
    def composition(self) -> str:
        return describe_copies(self.chains + self.nucleic_chains, self.operators + self.nucleic_operators)


@dataclass(frozen=True)
class Verdict(Contents):
    assembly_id: str
    subunits: int
    stoichiometry: str | None
    suspicion: float | None
    flagged: bool
    kind: str | None
    reason: str
    suggested: str | None
    own_suspicion: float | None
    relatives_verdict: str | None
    relatives_reason: str | None
    symmetry: str | None


@dataclass(frozen=True)
class Prediction(Contents):
    rank: int
    subunits: int
    stoichiometry: str
    symmetry: str
    probability: float | None  # None for a model, which is no experiment
    candidate_id: int


@dataclass(frozen=True)
class Part(Contents):
    """One of the assemblies into which a prediction divides the file's chains."""

    candidate_id: int
    part_id: int
    stoichiometry: str
    symmetry: str | None
    assembly_ids: list[str]


@dataclass(frozen=True)
class Support:
    interface_id: int
    cluster_id: str | None
    n_crystal_forms: int | None
    n_related_forms: int | None
    n_annotating_forms: int | None
    no_support_reason: str | None


@dataclass(frozen=True)
class Relative:
    relative_id: str
    same_protein: bool
    same_crystal_form: bool
    crystal_form: str | None
    space_group: str | None
    annotated_as: str | None
    shared_type_ids: list[int]
    annotated_type_ids: list[int]
    title: str | None


@dataclass(frozen=True)
class Audit:
    """The main columns of one entry's tables. `connect` gives all of them.

    `support` and `relatives` are None unless the entry was compared with a store.
    """

    entry: Entry
    interfaces: list[Interface]
    assemblies: list[Verdict]
    predicted_assemblies: list[Prediction]
    tables: Mapping[str, pa.Table] = field(repr=False)
    support: list[Support] | None = None
    relatives: list[Relative] | None = None
    _: KW_ONLY
    verdict: EntryVerdict | None  # None where the entry was skipped
    parts: list[Part]
    nucleic_interfaces: list[NucleicInterface]
    ligand_bridges: list[LigandBridge]
    source: str
    data: bytes = field(repr=False)  # the file as it was read
    parameters: GeometryParameters = field(repr=False)

    def connect(self, thresholds: Mapping[str, float] | None = None) -> Connection:
        """A DuckDB connection with the same tables and views as a store."""
        return connect_in_memory(self.tables, thresholds)

    def parts_of(self, candidate_id: int) -> list[Part]:
        return [part for part in self.parts if part.candidate_id == candidate_id]

    def leading_predictions(self, count: int) -> list[Prediction]:
        """The likeliest, and the recommended one wherever it ranks."""
        recommended = self.verdict and self.verdict.candidate_id
        return [
            row for row in self.predicted_assemblies if row.rank <= count or row.candidate_id == recommended
        ]


def describe_copies(chains: Sequence[str], operators: Sequence[str | None]) -> str:
    """As in "A, B at x,y,z + A, B at -x,y,-z+1"."""
    grouped: dict[str | None, list[str]] = {}
    for chain, operator in zip(chains, operators, strict=True):
        grouped.setdefault(operator, []).append(chain)
    moved = Counter(grouped.pop(None, []))
    words = [f"{', '.join(names)} at {operator}" for operator, names in grouped.items()]
    if moved:
        copies = (chain if count == 1 else f"{count} × {chain}" for chain, count in moved.items())
        words.append(f"{', '.join(copies)} by non-crystallographic operators")
    return " + ".join(words)


def chance(probability: float | None) -> str:
    """A percentage that never claims certainty."""
    if probability is None:
        return "–"
    return "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"
