"""What `audit` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from ppiscale.catalogue.connection import connect_in_memory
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


@dataclass(frozen=True)
class Verdict:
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


@dataclass(frozen=True)
class Prediction:
    rank: int
    subunits: int
    stoichiometry: str
    symmetry: str
    probability: float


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

    def connect(self, thresholds: Mapping[str, float] | None = None) -> Connection:
        """A DuckDB connection with the same tables and views as a store."""
        return connect_in_memory(self.tables, thresholds)
