"""The `pdbx_struct_assembly` categories and `pdbx_struct_oper_list`."""

import io
from collections.abc import Iterator
from itertools import count
from typing import Any

import gemmi

from ppiscale.export.records.definition import SOFTWARE, Definition, Operator, splice
from ppiscale.structure.deposited import MATRIX_TAGS, PART_OR_FRAME

type Row = dict[str, Any]

ASSEMBLY, GENERATORS, TOTALS = (f"_pdbx_struct_assembly{ending}." for ending in ("", "_gen", "_prop"))
OPERATORS = "_pdbx_struct_oper_list."
# What the authors say of an assembly, which goes where that assembly goes.
STATEMENTS = ("_pdbx_struct_assembly_auth_evidence.", "_pdbx_struct_assembly_auth_classification.")
REPLACED = (ASSEMBLY, GENERATORS, TOTALS, *STATEMENTS, OPERATORS)


def with_assemblies(text: bytes, definitions: list[Definition]) -> bytes:
    document = gemmi.cif.read_string(text)
    block = next(block for block in document if block.find_values("_atom_site.Cartn_x"))
    lines = io.BytesIO(text).readlines()
    starts = [(item.line_number - 1, *_opening(item)) for item in block]
    if not all(lines[number].lstrip().lower().startswith(word.encode()) for number, word, _ in starts):
        # Items share a line, so lines cannot be swapped until gemmi has laid them out afresh.
        return with_assemblies(document.as_string().encode(), definitions)

    blocks = (n for n in range(starts[-1][0], len(lines)) if lines[n].lower().startswith(b"data_"))
    ends = [number for number, _, _ in starts[1:]] + [next(blocks, len(lines))]
    removed: set[int] = set()
    for (start, _, tag), end in zip(starts, ends, strict=True):
        if tag.startswith(REPLACED):
            removed |= {number for number in range(start, end) if not _is_comment(lines[number])}
    return splice(lines, removed, min(removed, default=ends[-1]), _lay_out(_categories(block, definitions)))


def _opening(item: gemmi.cif.Item) -> tuple[str, str]:
    """The word that opens an item, and its first tag."""
    pair: Any = item.pair
    if pair is not None:
        return pair[0].lower(), pair[0].lower()
    return ("save_", "") if item.loop is None else ("loop_", item.loop.tags[0].lower())


def _is_comment(line: bytes) -> bool:
    return line.startswith(b"#") and bool(line.strip(b"# \t\r\n"))


def _rows(block: gemmi.cif.Block, category: str) -> list[Row]:
    columns = block.get_mmcif_category(category)
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _categories(block: gemmi.cif.Block, definitions: list[Definition]) -> dict[str, list[Row]]:
    old = {category: _rows(block, category) for category in REPLACED}
    # A capsid's asymmetric unit, pentamer and frames are no claims, so they stay, with their operators.
    frames = [row for row in old[ASSEMBLY] if PART_OR_FRAME.search(row.get("details") or "")]
    frame_ids = {row["id"] for row in frames}
    new: dict[str, list[Row]] = {category: [] for category in REPLACED}
    new[OPERATORS] += old[OPERATORS] if frames else []

    used = (op for definition in definitions for _, operators in definition.generators for op in operators)
    distinct = sorted(dict.fromkeys(used), key=lambda operator: not operator.is_identity)
    operator_id = dict(zip(distinct, _fresh_ids({row["id"] for row in new[OPERATORS]}), strict=False))
    new[OPERATORS] += [_operator_row(key, operator) for operator, key in operator_id.items()]

    for definition, key in zip(definitions, _fresh_ids(frame_ids), strict=False):
        new[ASSEMBLY].append(
            {
                "id": key,
                "details": "author_and_" * definition.by_author + "software_defined_assembly",
                "method_details": SOFTWARE,
                "oligomeric_details": definition.oligomer,
                "oligomeric_count": definition.n_polymers,
            }
        )
        new[GENERATORS] += [
            {
                "assembly_id": key,
                "oper_expression": ",".join(operator_id[operator] for operator in operators),
                "asym_id_list": ",".join(labels),
            }
            for labels, operators in definition.generators
        ]
        totals = [
            ("ABSA (A^2)", definition.buried_area, "z.0f"),
            ("SSA (A^2)", definition.surface_area, "z.0f"),
            ("MORE", definition.solvation_energy, "z.1f"),
        ]
        new[TOTALS] += [
            {"biol_id": key, "type": name, "value": format(value, digits), "details": None}
            for name, value, digits in totals
            if value is not None
        ]
        for category in STATEMENTS:
            own = (row for row in old[category] if row.get("assembly_id") in definition.deposited_ids)
            new[category] += [row | {"assembly_id": key} for row in own]
    new[ASSEMBLY] += frames
    new[GENERATORS] += [row for row in old[GENERATORS] if row["assembly_id"] in frame_ids]
    return new


def _fresh_ids(taken: set[str]) -> Iterator[str]:
    return (key for key in map(str, count(1)) if key not in taken)


def _operator_row(key: str, operator: Operator) -> Row:
    kind = "crystal symmetry operation" if operator.triplet else "point symmetry operation"
    return {
        "id": key,
        "type": "identity operation" if operator.is_identity else kind,
        # Other names count the space group's operators in an order that only the archive's software knows.
        "name": "1_555" if operator.is_identity else None,
        "symmetry_operation": "x,y,z" if operator.is_identity else operator.triplet,
        **{tag: f"{number:.6f}" for tag, number in zip(MATRIX_TAGS, operator.numbers, strict=True)},
    }


def _lay_out(categories: dict[str, list[Row]]) -> list[str]:
    block = gemmi.cif.Block("new")
    for category, rows in categories.items():
        if tags := dict.fromkeys(tag for row in rows for tag in row):
            block.set_mmcif_category(category, {tag: [row.get(tag) for row in rows] for tag in tags})
    options = gemmi.cif.WriteOptions(gemmi.cif.Style.Pdbx)
    options.align_pairs, options.align_loops = 48, 30
    return block.as_string(options).splitlines()[2:]  # past `data_new` and its separator
