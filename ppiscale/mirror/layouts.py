"""What a path says about a file: which entry it is, in which version, or that it holds no coordinates."""

import hashlib
import os
import re
from functools import lru_cache
from typing import NamedTuple

from ppiscale.errors import as_text
from ppiscale.names import ASSEMBLY_FILE_ENDING, PDB_ID, extended_id

# Higher is better: legacy files lack assembly evidence and cannot hold large entries.
FORMAT_RANK = {"cif": 3, "mmcif": 3, "bcif": 2, "json": 2, "ent": 1, "pdb": 1}
STRUCTURE_NAME = re.compile(
    rf"([^.].*?)\.({'|'.join(FORMAT_RANK)}|pdb\d+)(?:\.gz)?", re.IGNORECASE | re.DOTALL
)
ARCHIVE_STEM = re.compile(rf"(?:pdb)?({PDB_ID})(?:_xyz(?:_v(\d+)(?:-(\d+))?)?(-enrich)?)?")
ASSEMBLY_NAME = re.compile(rf"({PDB_ID}){ASSEMBLY_FILE_ENDING}")
COMPANION_STEM = re.compile(
    rf".*[-_]sf|r(?:{PDB_ID})sf|(?:{PDB_ID})(?:_validation.*|-noatom|-extatom|-plus|-pdb-bundle\d+|_xyz-no-atom.*)"
)
# What AlphaFold 3 and ColabFold write beside their models.
PREDICTION_JSON = re.compile(r"(.*(confidences|_data|_scores_.*|predicted_aligned_error.*)|config)\.json")
WHOLE_MIRROR = re.compile(r"/(structures/(divided|all)|entries/(divided|\w\w/pdb_\w{8}))/")
# What the archive's layouts put between a mirror's own folder and a file.
TREE = re.compile(
    r"(/data)?(/structures)?(/divided|/all)?(/mmcif|/pdb|/bcif|/entries(/divided)?)?(/\w\w)?(/pdb_\w{8}(/structures)?)?$",
    re.IGNORECASE,
)
ASSEMBLY_FOLDERS = {"assemblies", "biounit"}
OBSOLETE_FOLDERS = {"obsolete", "removed"}
# Beside the entries in a whole mirror: chemical dictionaries, inventories and reports.
REFERENCE_FOLDERS = {
    "bird", "component-models", "derived_data", "holdings", "monomers", "refdata", "status",
    "validation_reports",
}  # fmt: skip


class ArchiveName(NamedTuple):
    entry_id: str
    preference: tuple[int, int, int, bool]  # format, major and minor version, enriched; the highest wins


@lru_cache(64)  # choosing among an entry's files asks about each several times
def archive_name(name: str) -> ArchiveName | None:
    """The entry behind `1abc.cif.gz`, `pdb1abc.ent`, `pdb_00001abc_xyz_v2-1.cif.gz` and the like."""
    file = STRUCTURE_NAME.fullmatch(name.lower())
    if not file or file[2] not in FORMAT_RANK or not (stem := ARCHIVE_STEM.fullmatch(file[1])):
        return None
    preference = (FORMAT_RANK[file[2]], int(stem[2] or 0), int(stem[3] or 0), bool(stem[4]))
    return ArchiveName(extended_id(stem[1]), preference)


def path_id(path: str, salt: str = "") -> str:
    """A readable stem and a hash of the whole path, as in `model-3fa2c1d90b7e`."""
    name = path.rpartition("/")[2]
    stem = file[1] if (file := STRUCTURE_NAME.fullmatch(name)) else name
    readable = re.sub(r"[^a-z0-9_.-]+", "_", stem.lower())[:60].strip("_.-") or "file"
    return f"{readable}-{hashlib.sha256(os.fsencode(path + salt)).hexdigest()[:12]}"


def is_structure_name(name: str) -> bool:
    """Not a hidden or temporary file, structure factors, or another of an entry's companions."""
    file = STRUCTURE_NAME.fullmatch(name.lower())
    return bool(file and not COMPANION_STEM.fullmatch(file[1]) and not PREDICTION_JSON.fullmatch(file[0]))


def assembly_of(name: str) -> str | None:
    """The entry whose expanded assembly this file is."""
    match = ASSEMBLY_NAME.fullmatch(name.lower())
    return extended_id(match[1]) if match else None


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def entry_of(path: str) -> str | None:
    """The archive's id for the entry that the file is named after."""
    return name.entry_id if (name := archive_name(path.rpartition("/")[2])) else None


def kin_name(path: str) -> str:
    """What stays of a file's name when its folder moves, or the archive renames it."""
    return entry_of(path) or as_text(path.rpartition("/")[2])


def preference(path: str) -> tuple[int, int, int, bool]:
    return name.preference if (name := archive_name(path.rpartition("/")[2])) else (0, 0, 0, False)


def is_entry_level(path: str) -> bool:
    return "/pdb_" in folder_of(path)


def in_archive_folder(path: str, entry_id: str | None = None) -> bool:
    """Whether the file lies where one of the archive's layouts, or a flat copy of one, puts this entry."""
    if (entry_id := entry_id or entry_of(path)) is None:
        return False
    folder = path.rsplit("/", 2)[-2].lower()
    return folder in (entry_id[-3:-1], entry_id, "mmcif", "pdb") or f"/{entry_id}/" in path


def in_archive_tree(path: str) -> bool:
    """Whether it is surely the archive's file. `pdb/1abc.cif` and `02/2024.pdb` may be a user's."""
    if (entry_id := entry_of(path)) is None or f"/{entry_id}/" in path:
        return entry_id is not None
    *_, above, folder, name = ("", *path.lower().split("/"))
    is_flat_tree = above == "all" and folder in ("mmcif", "pdb")
    return is_flat_tree or (folder == entry_id[-3:-1] and not name.startswith(f"{entry_id[-4:]}.pdb"))


@lru_cache(64)
def mirror_of(path: str) -> str | None:
    """The folder that holds the trees of the file's mirror."""
    return TREE.sub("", folder_of(path), count=1) if in_archive_folder(path) else None


def in_whole_mirror(path: str) -> bool:
    """Whether the file lies in one of the archive's trees, beside which the reference folders stand."""
    return bool(WHOLE_MIRROR.search(path))
