"""Which chains train BindML+, and what each binds: from a CSV of chains, or a folder of label files."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ppiscale.errors import PpiscaleError
from ppiscale.models.labels import read_labels

REQUIRED = ("structure_file", "chain", "partner_chains", "msa_file", "label", "family")
LABELS = ("permanent", "transient", "intermediate", "unknown")
PERMANENT_BELOW, TRANSIENT_FROM = 1e-8, 1e-6  # Kd, molar
ENTRIES_PER_FAMILY = 4  # of each file of oligomers, where some families have hundreds
CURATED, COMPLEXES, OLIGOMERS = "curated chains", "archive complexes", "archive oligomers"


@dataclass(frozen=True)
class Claim:
    """That a chain binds `partners`, or else the rest of the deposited assembly `assembly_id`."""

    where: str  # the file and line that say so
    source: str  # CURATED, COMPLEXES or OLIGOMERS
    file: Path
    families: tuple[str, ...]  # each file of labels numbers its own
    chain: str | None = None  # None is the assembly's first
    partners: str = ""
    assembly_id: str | None = None
    msa_file: Path | None = None
    label: str = "unknown"
    kd: float = np.nan  # molar
    antibody: bool = False  # or a T-cell receptor, whose site evolves within one animal

    @property
    def pdb_id(self) -> str:
        return _pdb_id(self.file)


@dataclass(frozen=True)
class Claims:
    bound: list[Claim]
    monomers: list[Path]  # entries confirmed to be single chains, among which are unbound forms


def read_claims(labels: Path, data: Path) -> Claims:
    """`data` holds `bindml/`, where a CSV's paths start, and the entries in `mirror/` and `archive/`."""
    curated_data = data / "bindml" if (data / "bindml").is_dir() else data
    if not labels.is_dir():
        return Claims(_curated(labels, curated_data, {}), [])
    files = {
        path.name: path for folder in ("archive", "labels", ".") for path in (labels / folder).glob("*.csv")
    }
    if missing := [name for name in ("bindml.csv", "families.csv") if name not in files]:
        raise PpiscaleError(f"{labels}: no {missing[0]} there, nor in its labels/ or archive/")
    listed = read_labels(files["families.csv"], ("pdb_id", "family"))
    pairs = zip(listed.texts("pdb_id"), listed.texts("family", ""), strict=True)
    families = {pdb_id.lower(): (f"archive {family}",) for pdb_id, family in pairs if family}
    archive = _Archive(_find_entries(data), families)
    bound, monomers = _curated(files["bindml.csv"], curated_data, families), list[Path]()
    if "complexes.csv" in files:
        bound += archive.complexes(files["complexes.csv"], {claim.pdb_id for claim in bound})
    if "confirmed.csv" in files:
        oligomers, monomers = archive.confirmed(files["confirmed.csv"])
        bound += oligomers
    if "dimers.csv" in files:
        bound += archive.dimers(files["dimers.csv"], data / "dimers", {claim.pdb_id for claim in bound})
    return Claims(bound, monomers)


def _curated(path: Path, data: Path, families: dict[str, tuple[str]]) -> list[Claim]:
    labels = read_labels(path, REQUIRED)
    columns = (
        labels.lines,
        labels.texts("structure_file"),
        labels.texts("family"),
        labels.texts("chain"),
        labels.texts("partner_chains", ""),
        labels.texts("msa_file", ""),
        labels.choices("label", {label: label for label in LABELS}, "unknown"),
        labels.numbers("kd_molar", np.nan),
        labels.booleans("antibody", False),
    )
    claims, family_of = [], dict[str, str]()
    for line, file, family, chain, partners, msa, label, kd, antibody in zip(*columns, strict=True):
        where = f"{path}, line {line}"
        if kd <= 0 or kd > 1:
            raise PpiscaleError(f"{where}: kd_molar must be between 0 and 1, not {kd:g}")
        if family_of.setdefault(file, family) != family:
            raise PpiscaleError(f"{where}: the chains of {file} must share one family")
        both = (family, *families.get(_pdb_id(Path(file)), ()))
        msa_file = data / msa if msa else None
        claims.append(
            Claim(where, CURATED, data / file, both, chain, partners, None, msa_file, label, kd, antibody)
        )
    return claims


@dataclass(frozen=True)
class _Archive:
    """The labels of whole entries. A row whose entry is not among `entries` is left out."""

    entries: dict[str, Path]
    families: dict[str, tuple[str]]

    def complexes(self, path: Path, known: set[str]) -> list[Claim]:
        labels = read_labels(path, ("pdb_id", "chains1", "chains2", "kd_molar"))
        texts = (labels.texts(name, "") for name in ("pdb_id", "chains1", "chains2", "group"))
        claims = []
        for line, kd, pdb_id, *sides, group in zip(
            labels.lines, labels.numbers("kd_molar", np.nan), *texts, strict=True
        ):
            if (pdb_id := pdb_id.lower()) in known or pdb_id not in self.entries:
                continue
            label = (
                "permanent" if kd < PERMANENT_BELOW else "transient" if kd >= TRANSIENT_FROM else "unknown"
            )
            start = (f"{path}, line {line}", COMPLEXES, self.entries[pdb_id], self.families.get(pdb_id, ()))
            claims += [
                Claim(*start, chain, other, label=label, kd=kd, antibody=bool(group))
                for own, other in (sides, sides[::-1])
                for chain in own.split()
            ]
        return claims

    def confirmed(self, path: Path) -> tuple[list[Claim], list[Path]]:
        labels = read_labels(path, ("pdb_id", "assembly_ids", "subunits"))
        texts = (labels.texts(name) for name in ("pdb_id", "assembly_ids"))
        claims, monomers = [], []
        for line, subunits, pdb_id, ids in zip(labels.lines, labels.numbers("subunits"), *texts, strict=True):
            if (file := self.entries.get(pdb_id.lower())) and subunits == 1:
                monomers.append(file)
            elif file:
                family = self.families.get(pdb_id.lower(), ())
                claims.append(
                    Claim(f"{path}, line {line}", OLIGOMERS, file, family, assembly_id=ids.split()[0])
                )
        return _few_of_each_family(claims), monomers

    def dimers(self, path: Path, folder: Path, known: set[str]) -> list[Claim]:
        labels = read_labels(path, ("dimer", "biological", "family"))
        files = {file.name.partition(".")[0]: file for file in folder.glob("*")}
        columns = labels.lines, labels.texts("dimer"), labels.texts("family"), labels.booleans("biological")
        claims = []
        for line, name, family, biological in zip(*columns, strict=True):
            if biological and name in files and (pdb_id := _pdb_id(files[name])) not in known:
                both = (f"dimers {family}", *self.families.get(pdb_id, ()))
                claims.append(Claim(f"{path}, line {line}", OLIGOMERS, files[name], both, "A", "B"))
        return _few_of_each_family(claims)


def _few_of_each_family(claims: list[Claim]) -> list[Claim]:
    """Spread over the ids, since neighbouring ones are mostly the same protein."""
    members = defaultdict(list)
    for claim in claims:
        members[claim.families[:1] or claim.file].append(claim)
    return [
        family[index]
        for family in members.values()
        for index in np.unique(np.linspace(0, len(family) - 1, ENTRIES_PER_FAMILY).round().astype(int))
    ]


def _find_entries(data: Path) -> dict[str, Path]:
    files = (file for tree in ("archive", "mirror") for file in sorted((data / tree).rglob("*.*")))
    if not (entries := {_pdb_id(file): file for file in files}):
        raise PpiscaleError(f"{data}: no entries under archive/ or mirror/")
    return entries


def _pdb_id(file: Path) -> str:
    """Of `1ABC.pdb`, `pdb1abc.ent`, `pdb_00001abc.cif` or the dimer `1abc_2.pdb`."""
    return file.name.lower().removeprefix("pdb_0000").removeprefix("pdb").partition(".")[0].partition("_")[0]
