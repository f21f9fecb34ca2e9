"""mmCIF text. The atoms go straight to arrays, and gemmi parses only the small remainder."""

import re
from dataclasses import dataclass
from functools import cached_property, partial

import gemmi
import numpy as np

from ppiscale.structure.mmcif_header import cif_values, read_mmcif_header
from ppiscale.structure.records import Parsed, Records, changes
from ppiscale.structure.scanning import TOO_LONG, WORD_LENGTH, cif_fields, numbers, text_of, word, words

BIG_LOOP = re.compile(
    rb"loop_(?:\s|#.*)+(?=_(?i:(atom_site|atom_site_anisotrop|pdbx_poly_seq_scheme|pdbx_nonpoly_scheme))\.)"
    rb"((?:_\S+(?:\s|#.*)+)+)"
)
KEYWORD = re.compile(rb"[ \t]*(?:_|loop_|data_|save_)", re.IGNORECASE)
BEFORE_ASSEMBLIES_END = re.compile(r"_scheme$|mod_residue|struct_assembly(_gen|_prop)?$|oper_list")
ARCHIVE_SEPARATOR = b"\n# \n"
UNUSED = re.compile(
    rb"(?:loop_\n)?(_(?:struct_(?:conf|conn|sheet|site|mon|ncs_[de]|ref_seq|keyw)|chem_comp|citation|audit_author|database_2"
    rb"|diffrn|reflns|refine_|exptl_|entity_(?:src|name)"
    rb"|pdbx_(?:validate|unobs|refine|audit_revision_[dgci]|struct_(?:sheet|conn)))\w*\.)"
)
ARCHIVE_LAYOUT = re.compile(rb"\n# *\n_taken\.atom_site ")


@dataclass
class Loop:
    """A loop that gemmi never sees. It is split into fields only if someone asks for a column."""

    tags: list[str]  # in lower case, without the category
    body: np.ndarray  # bytes
    is_last: bool  # in the file

    def __contains__(self, tag: str) -> bool:
        return tag in self.tags

    @cached_property
    def _fields(self) -> tuple[np.ndarray, np.ndarray]:
        width = len(self.tags)
        # Room for the shortest possible values; pages that are never written cost nothing.
        starts, stops = np.empty((2, width, len(self.body) // (2 * width) + 2), np.uint32)
        rows, left_over = divmod(cif_fields(self.body, starts, stops), width)
        if left_over:
            cause = "it is truncated" if self.is_last else "a value is missing or spare"
            raise ValueError(f"{cause}: the loop of {self.tags[0]}, {self.tags[-1]} ends within a row")
        return starts[:, :rows], stops[:, :rows]

    def __len__(self) -> int:
        return self._fields[0].shape[1]

    def words(self, *tags: str) -> np.ndarray:
        """The first of these columns; where its value is missing, the next one's, and in the end 0."""
        found = None
        for tag in filter(self.__contains__, tags):
            values = words(self.body, *self._column(tag))
            if (lowest := values.min(initial=1)) == TOO_LONG:
                raise ValueError(f"a value of {tag} is longer than the limit of {WORD_LENGTH} characters")
            found = values if found is None else np.where(found == 0, values, found)
            if lowest:
                break
        return np.zeros(len(self), np.int64) if found is None else found

    def numbers(self, tag: str, otherwise: float = np.nan) -> np.ndarray:
        if tag not in self:
            return np.full(len(self), otherwise)
        return numbers(self.body, *self._column(tag), otherwise)

    def _column(self, tag: str) -> tuple[np.ndarray, np.ndarray]:
        starts, stops = self._fields
        return starts[self.tags.index(tag)], stops[self.tags.index(tag)]


def parse_mmcif(text: bytes, whole: bool) -> Parsed:
    """Every block with atoms adds to the structure, and the first of them gives the header."""
    remainder, loops = _take_big_loops(text)
    try:
        document = gemmi.cif.read_string(
            (remainder if whole else _without_unused(remainder)).decode(errors="replace"), check_level=0
        )
    except (ValueError, RuntimeError) as error:
        raise ValueError(_syntax_error(text) or str(error)) from error
    blocks = [block for block in document if block.find_value("_taken.atom_site")]
    taken = [own for block in blocks if len((own := _loops_of(block, loops))["atom_site"])]
    if not taken:
        factors = any(block.find_values("_refln.index_h") for block in document)
        cause = "it holds structure factors" if factors else "it is not a structure file, or is truncated"
        raise ValueError(f"no atoms: {cause}")
    as_released = _is_as_released(blocks[0], remainder)
    header = read_mmcif_header(blocks[0], partial(_entities_by_label, taken[0]["atom_site"]), as_released)
    pieces = [_records(own, index, whole or header.residual_b) for index, own in enumerate(taken)]
    records = Records.joined(pieces)
    if as_released and (missing := _cut_off(text, blocks[0], taken[0], records)):
        raise ValueError(f"it is truncated: {missing}")
    return Parsed(header, records, has_models=len(pieces) == 1)


def _syntax_error(text: bytes) -> str | None:
    """Only the whole text gives the right line number."""
    try:
        gemmi.cif.read_string(text.decode(errors="replace"), check_level=0)
    except (ValueError, RuntimeError) as error:
        return re.sub(r"^\w+:", "line ", str(error))
    return None


def _take_big_loops(text: bytes) -> tuple[bytes, list[Loop]]:
    """The text with `_taken.<category> <index>` in place of each loop that grows with the structure."""
    loops: list[Loop] = []
    kept, position = [], 0
    while found := BIG_LOOP.search(text, position):
        stop = _end_of_loop(text, found.end())
        tags = re.findall(r"_\w+\.(\S+)", found[2].decode(errors="replace").lower())
        kept += [text[position : found.start()], b"_taken.%s %d\n" % (found[1].lower(), len(loops))]
        loops.append(Loop(tags, np.frombuffer(text, np.uint8)[found.end() : stop], stop == len(text)))
        position = stop
    return b"".join([*kept, text[position:]]), loops


def _without_unused(text: bytes) -> bytes:
    """Most of an archive entry's header. A piece goes only if it begins and ends in one such category."""
    *pieces, last = text.split(ARCHIVE_SEPARATOR)
    kept = [
        piece
        for piece in pieces
        if not (found := UNUSED.match(piece)) or not piece.startswith(found[1], piece.rfind(b"\n_") + 1)
    ]
    return ARCHIVE_SEPARATOR.join([*kept, last])


def _end_of_loop(text: bytes, start: int) -> int:
    """Every keyword has an underscore, and a search for one byte is many times faster than a pattern's."""
    position = start
    while (underscore := text.find(b"_", position)) >= 0:
        line = max(text.rfind(b"\n", start, underscore) + 1, start)
        if KEYWORD.match(text, line):
            return line
        position = text.index(b"\n", underscore)
    return len(text)


def _loops_of(block: gemmi.cif.Block, loops: list[Loop]) -> dict[str, Loop]:
    return {name: loops[int(index[0])] for name, index in block.get_mmcif_category("_taken.").items()}


def _records(loops: dict[str, Loop], block: int, with_tensors: bool) -> Records:
    atoms = loops["atom_site"]
    for needed in ("atom_id", "comp_id", "seq_id"):
        if f"auth_{needed}" not in atoms and f"label_{needed}" not in atoms:
            raise ValueError(f"_atom_site has neither label_{needed} nor auth_{needed}")
    model = atoms.numbers("pdbx_pdb_model_num", 1.0)
    section = np.full(len(atoms), block << 24, np.int64)
    if model.min() != model.max():
        section += np.unique(model, return_inverse=True)[1]
    return Records(
        xyz=np.stack([atoms.numbers(f"cartn_{axis}") for axis in "xyz"], axis=1),
        b=atoms.numbers("b_iso_or_equiv", 0.0),
        occupancy=atoms.numbers("occupancy", 1.0),
        tensor=_tensors(atoms, loops.get("atom_site_anisotrop"))
        if with_tensors
        else np.empty((len(atoms), 0)),
        name=atoms.words("auth_atom_id", "label_atom_id"),
        symbol=atoms.words("type_symbol"),
        altloc=atoms.words("label_alt_id"),
        residue_name=atoms.words("auth_comp_id", "label_comp_id"),
        number=atoms.words("auth_seq_id", "label_seq_id"),
        icode=atoms.words("pdbx_pdb_ins_code"),
        chain=atoms.words("auth_asym_id", "label_asym_id"),
        label=atoms.words("label_asym_id"),
        label_seq=atoms.words("label_seq_id") * (block == 0),  # the header describes only the first block
        hetero=atoms.words("group_pdb") == word("HETATM"),
        part=section,
        section=section,
    )


def _entities_by_label(atoms: Loop) -> dict[str, str]:
    """For files without `_struct_asym`."""
    labels, entities = atoms.words("label_asym_id"), atoms.words("label_entity_id")
    first = changes(labels)
    return dict(zip(map(text_of, labels[first]), map(text_of, entities[first]), strict=True))


def _tensors(atoms: Loop, listed: Loop | None) -> np.ndarray:
    tensors = np.zeros((len(atoms), 6))
    if listed:
        _, rows, own = np.intersect1d(atoms.words("id"), listed.words("id"), return_indices=True)
        for column, (i, j) in enumerate([(1, 1), (2, 2), (3, 3), (1, 2), (1, 3), (2, 3)]):
            tensors[rows, column] = listed.numbers(f"u[{i}][{j}]", 0.0)[own]
    return tensors


def _is_as_released(block: gemmi.cif.Block, remainder: bytes) -> bool:
    released = cif_values(block, "pdbx_database_status", "status_code") in (["REL"], ["OBS"])
    return bool(
        released and cif_values(block, "audit_conform", "dict_name") and ARCHIVE_LAYOUT.search(remainder)
    )


def _cut_off(text: bytes, block: gemmi.cif.Block, loops: dict[str, Loop], records: Records) -> str | None:
    """What a released entry lacks at its end. The archive closes every category with `#`; so does an edit."""
    closed = text[-200:].rstrip().endswith(b"#")
    has_operators = bool(block.find_values("_pdbx_struct_oper_list.id"))
    if closed and has_operators:
        return None
    last_loops = [name for name, loop in loops.items() if loop.is_last]
    last = last_loops[0] if last_loops else block.get_mmcif_category_names()[-1].strip("_.")
    if last == "atom_site" and not closed:
        present = set(map(text_of, np.unique(records.label)))
        if absent := [label for label in cif_values(block, "struct_asym", "id") if label not in present]:
            return f"it ends among the atoms, before molecule {absent[0]}"
        if _last_molecule_is_short(loops, records):
            return f"it ends among the atoms of molecule {text_of(records.label[-1])}"
    if not any(map(block.find_values, ("_pdbx_audit_revision_history.ordinal", "_database_PDB_rev.num"))):
        return "it ends before the revision history that every released entry has"
    # The atoms come last since 2024. Before that, residue schemes and then assemblies followed them.
    if last.startswith("atom_site"):
        is_cut = not has_operators and "pdbx_poly_seq_scheme" not in loops
    else:
        is_cut = bool(BEFORE_ASSEMBLIES_END.search(last)) or not (closed or has_operators)
    if not has_operators and {"non-polymer", "water"} & set(cif_values(block, "entity", "type")):
        is_cut |= not block.find_values("_pdbx_entity_nonpoly.entity_id")  # nearly the last, before 2024
    return "it ends before its assemblies are complete" if is_cut else None


def _last_molecule_is_short(loops: dict[str, Loop], records: Records) -> bool:
    label = records.label[-1]
    own = (records.label == label) & (records.section == records.section[-1])
    present = changes(records.number[own], records.icode[own]).sum()
    for name in ("pdbx_poly_seq_scheme", "pdbx_nonpoly_scheme"):
        if scheme := loops.get(name):
            listed = (scheme.words("asym_id") == label) & (scheme.words("pdb_mon_id") != 0)
            if (
                present
                < changes(scheme.words("pdb_seq_num")[listed], scheme.words("pdb_ins_code")[listed]).sum()
            ):
                return True
    return False
