"""`ppiscale show`: one structure's interfaces and verdicts."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ppiscale.commands._options import compare_option, models_option, report_format_option, threshold_option
from ppiscale.commands._quick import start_quickly
from ppiscale.store.output import printable, to_json, write_table

if TYPE_CHECKING:
    from ppiscale.api.results import Audit, Contents, Part, Relative, Support, Verdict

SHOWN_CANDIDATES, SHOWN_RELATIVES = 5, 20
LISTS = (
    *("interfaces", "nucleic_interfaces", "ligand_bridges", "assemblies", "predicted_assemblies", "parts"),
    *("support", "relatives"),
)
TOTALS = ("buried", "surface", "solvation")
TERMS = {
    "formula": "a letter stands for a protein, not for a chain id.",
    "chains": "x,y,z leaves a chain where the file has it; any other operator makes a copy in the crystal.",
    "buried, surface, solvation": "an assembly's areas in Å², and its solvation energy in kcal/mol.",
}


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
    present = {name: rows for name in LISTS if (rows := getattr(result, name)) is not None}
    return (
        asdict(result.entry)
        | {"verdict": result.verdict and asdict(result.verdict)}
        | {name: [asdict(row) for row in rows] for name, rows in present.items()}
    )


def _print(result: Audit) -> None:
    entry, verdict = result.entry, result.verdict
    _say(f"{entry.entry_id}  {entry.title or ''}".rstrip())
    for line in filter(None, [entry.facts, *(f"{label}: {note}." for label, note in entry.notes.items())]):
        _say(line)
    if verdict is None:
        return
    click.echo(f"\nVerdict: {verdict.headline}.")
    _say(f"Advice: {verdict.advice}")
    _print_deposited(result.assemblies)
    _print_predicted(result)
    _print_interfaces(result)
    if result.support is not None and result.relatives is not None:
        _print_comparison(result.support, result.relatives)
    _print_terms(result)


def _print_deposited(assemblies: list[Verdict]) -> None:
    _section(
        "Deposited assemblies",
        ("id", "formula", "suspicion", "flag", *TOTALS, "chains"),
        [
            (
                row.assembly_id,
                _formula(row),
                _round(row.suspicion, 2),
                row.kind if row.flagged else "-",
                *_contents(row),
            )
            for row in assemblies
        ],
    )
    for row in assemblies:
        _say(f"Assembly {row.assembly_id}: {row.reason}")


def _print_predicted(result: Audit) -> None:
    rows: list[tuple[Any, ...]] = []
    for prediction in result.leading_predictions(SHOWN_CANDIDATES):
        first = prediction.rank, _round(prediction.probability, 2)
        for part in result.parts_of(prediction.candidate_id):
            opening = first if part.part_id == 1 else ("", "")
            rows.append((*opening, _formula(part), " ".join(part.assembly_ids) or "-", *_contents(part)))
    _section(
        "Predicted assemblies" + (" (search cut short)" if result.entry.search_cut_short else ""),
        ("rank", "probability", "formula", "deposited as", *TOTALS, "chains"),
        rows,
    )


def _print_interfaces(result: Audit) -> None:
    _section(
        "Interfaces",
        ("id", "type", "chains", "operator", "area", "β-contacts", "avgΣB", "polar contacts", "p_biological"),
        [
            (
                *(row.interface_id, row.type_id, f"{row.chain1}-{row.chain2}", row.operator, round(row.area)),
                *(row.n_beta_contacts, _round(row.avg_sum_b, 1), row.n_hydrogen_bonds),
                _round(row.p_biological, 2),
            )
            for row in result.interfaces
        ],
    )
    for reason in dict.fromkeys(filter(None, (row.no_call_reason for row in result.interfaces))):
        ids = [str(row.interface_id) for row in result.interfaces if row.no_call_reason == reason]
        _say(f"p_biological is NULL for interface {', '.join(ids)}: {reason.removesuffix('.')}.")
    if result.nucleic_interfaces:
        _section(
            "Interfaces of nucleic acids",
            ("id", "kinds", "chains", "operator", "area", "base pairs", "role"),
            [
                (
                    *(
                        f"N{row.nucleic_interface_id}",
                        f"{row.kind1}-{row.kind2}",
                        f"{row.chain1}-{row.chain2}",
                    ),
                    *(row.operator, round(row.area), row.n_base_pairs, row.role),
                )
                for row in result.nucleic_interfaces
            ],
        )
    if result.ligand_bridges:
        _section(
            "Ligands and metals between two chains",
            ("ligand", "kind", "interface", "chains", "operator", "areas", "bonded residues"),
            [
                (
                    *(f"{row.ligand} {row.ligand_chain} {row.seq_num}{row.icode}", row.kind),
                    *(row.interface_id or "-", f"{row.chain1}-{row.chain2}", row.operator),
                    *(f"{row.area1:.0f} + {row.area2:.0f}", f"{row.n_bonded1} + {row.n_bonded2}"),
                )
                for row in result.ligand_bridges
            ],
        )


def _print_terms(result: Audit) -> None:
    from ppiscale.verdicts.glossary import KINDS, explain_formula

    leading = result.leading_predictions(SHOWN_CANDIDATES)
    shown: list[Verdict | Part] = [*result.assemblies]
    shown += [part for row in leading for part in result.parts_of(row.candidate_id)]
    terms = {
        _formula(row): f"{explain_formula(row.stoichiometry, row.symmetry)}."
        for row in shown
        if row.stoichiometry
    }
    terms |= {row.kind: KINDS[row.kind] for row in result.assemblies if row.flagged and row.kind in KINDS}
    click.echo("\nTerms")
    for term, meaning in (terms | TERMS).items():
        _say(f"{term}: {meaning}")


def _formula(row: Verdict | Part) -> str:
    return (row.stoichiometry or "-") + (f" ({row.symmetry})" if row.symmetry else "")


def _contents(row: Contents) -> tuple[Any, ...]:
    areas = (None if area is None else round(area) for area in (row.buried_area, row.surface_area))
    return *areas, _round(row.solvation_energy, 1), row.composition


def _say(line: str) -> None:
    click.echo(printable(line))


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
