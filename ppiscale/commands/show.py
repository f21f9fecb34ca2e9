"""`ppiscale show`: one structure's interfaces and verdicts."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ppiscale.commands._options import compare_option, models_option, report_format_option, threshold_option
from ppiscale.commands._quick import start_quickly
from ppiscale.store.output import printable, to_json, write_table

if TYPE_CHECKING:
    from ppiscale.api.results import Audit, Relative, Support

SHOWN_CANDIDATES, SHOWN_RELATIVES = 5, 20


@click.command("show")
@click.argument("file")
@compare_option
@report_format_option
@threshold_option
@models_option
def command(
    file: str, store: str | None, output_format: str, thresholds: dict[str, float], models_dir: str | None
) -> None:
    """Print one structure's interfaces and verdicts, with no cluster."""
    start_quickly()
    from ppiscale.api.audit import audit

    result = audit(file, thresholds, models_dir, store=store)
    if output_format == "json":
        click.echo(to_json(_as_document(result), indent=1))
    else:
        _print(result)


def _as_document(result: Audit) -> dict[str, Any]:
    lists = ("interfaces", "assemblies", "predicted_assemblies", "support", "relatives")
    present = {name: rows for name in lists if (rows := getattr(result, name)) is not None}
    return asdict(result.entry) | {name: [asdict(row) for row in rows] for name, rows in present.items()}


def _print(result: Audit) -> None:
    entry = result.entry
    facts = [entry.method, entry.resolution and f"{entry.resolution:.2f} Å", entry.space_group]
    notes = {
        "Skipped": entry.message,
        "Models": entry.n_models > 1 and f"only the first of {entry.n_models} is read",
        "No lattice": entry.no_lattice_reason,
        "No B features": entry.no_b_reason,
    }
    lines = [
        f"{entry.entry_id}  {entry.title or ''}".rstrip(),
        ", ".join(str(fact) for fact in facts if fact),
    ]
    for line in filter(None, lines + [f"{label}: {note}." for label, note in notes.items() if note]):
        click.echo(printable(line))
    if entry.status != "ok":
        return
    _section(
        "Interfaces",
        ("id", "type", "chains", "operator", "area", "β-contacts", "avgΣB", "H-bonds", "p_biological"),
        [
            (
                *(row.interface_id, row.type_id, f"{row.chain1}-{row.chain2}", row.operator, round(row.area)),
                *(
                    row.n_beta_contacts,
                    _round(row.avg_sum_b, 1),
                    row.n_hydrogen_bonds,
                    _round(row.p_biological, 2),
                ),
            )
            for row in result.interfaces
        ],
    )
    _section(
        "Predicted assemblies" + (" (search cut short)" if entry.search_cut_short else ""),
        ("rank", "stoichiometry", "symmetry", "probability"),
        [
            (row.rank, row.stoichiometry, row.symmetry, _round(row.probability, 2))
            for row in result.predicted_assemblies[:SHOWN_CANDIDATES]
        ],
    )
    _section(
        "Deposited assemblies",
        ("id", "stoichiometry", "suspicion", "flag", "reason"),
        [
            (
                row.assembly_id,
                row.stoichiometry,
                _round(row.suspicion, 2),
                row.kind if row.flagged else "-",
                row.reason,
            )
            for row in result.assemblies
        ],
    )
    if result.support is not None and result.relatives is not None:
        _print_comparison(result.support, result.relatives)


def _print_comparison(support: list[Support], relatives: list[Relative]) -> None:
    _section(
        "Interfaces that recur in other crystal forms",
        ("id", "forms showing it", "of related forms", "forms annotating it"),
        [
            (row.interface_id, row.n_crystal_forms, row.n_related_forms, row.n_annotating_forms)
            for row in support
            if (row.n_crystal_forms or 0) > 1
        ],
    )
    cut = f" ({SHOWN_RELATIVES} of {len(relatives):,}; --format json lists all)"
    _section(
        "Relatives" + (cut if len(relatives) > SHOWN_RELATIVES else ""),
        ("entry", "kin", "space group", "annotated as", "shares types", "annotates types"),
        [
            (
                row.relative_id,
                "same crystal"
                if row.same_crystal_form
                else "same protein"
                if row.same_protein
                else "homolog",
                row.space_group,
                row.annotated_as,
                *(" ".join(map(str, ids)) or "-" for ids in (row.shared_type_ids, row.annotated_type_ids)),
            )
            for row in relatives[:SHOWN_RELATIVES]
        ],
    )


def _section(title: str, header: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    click.echo(f"\n{title}" if rows else f"\n{title}: none")
    if rows:
        write_table(sys.stdout, header, rows)


def _round(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
