"""`ppiscale bindml`: one chain's binding site and its type."""

import sys
from itertools import groupby
from typing import TYPE_CHECKING, Any, get_args

import click

from ppiscale.bindml.parameters import BindmlParameters, Matrices, Trees
from ppiscale.commands._options import models_option
from ppiscale.commands._quick import start_quickly
from ppiscale.errors import PpiscaleError
from ppiscale.store.output import printable, to_json, write_csv, write_table

if TYPE_CHECKING:
    from ppiscale.api.sites import ChainReport

DEFAULTS = BindmlParameters()
SCORES = ("p_site", "patch", "dl_z", "dl_transient_z", "tl_z", "conservation", "in_site")
RESIDUES_SHOWN = 15


@click.command("bindml", context_settings={"show_default": True})
@click.argument("file")
@click.option("--chain", metavar="ID", help="The author's chain id; needed if there are several.")
@click.option(
    "--msa", metavar="FILE", help="The chain's alignment: A3M, Stockholm, aligned FASTA or Clustal."
)
@click.option(
    "--sequences", metavar="FASTA", help="Search this for homologs instead. [default: Swiss-Prot, if fetched]"
)
@click.option("--structure-only", is_flag=True, help="Use no alignment, even if Swiss-Prot is fetched.")
@click.option(
    "--partner", "partners", multiple=True, metavar="ID", help="Also type its interface with this chain."
)
@click.option("--write", metavar="OUT.cif|OUT.pdb", help="Write the structure with a score in its B column.")
@click.option("--score", type=click.Choice(SCORES), default=SCORES[0], help="The score that --write uses.")
@click.option("--plot", metavar="OUT.png|OUT.svg|OUT.pdf", help="Plot the scores along the sequence.")
@click.option("--format", "output_format", type=click.Choice(["text", "csv", "json"]), default="text")
@click.option(
    "--trees",
    type=click.Choice(get_args(Trees)),
    default=DEFAULTS.trees,
    help="One tree, or the paper's one a patch.",
)
@click.option(
    "--matrices",
    type=click.Choice(get_args(Matrices)),
    default=DEFAULTS.matrices,
    help="`table2` are the paper's.",
)
@click.option("--max-sequences", default=DEFAULTS.max_sequences, help="Thin the alignment to this many.")
@click.option("--min-sequences", default=DEFAULTS.min_sequences, help="With fewer, use the structure alone.")
@click.option(
    "--site-threshold", default=DEFAULTS.site_threshold, help="The paper's site has dL Z-scores up to this."
)
@models_option
def command(
    file: str,
    chain: str | None,
    msa: str | None,
    sequences: str | None,
    structure_only: bool,
    partners: tuple[str, ...],
    write: str | None,
    score: str,
    plot: str | None,
    output_format: str,
    models_dir: str | None,
    **parameters: Any,
) -> None:
    """Predict where a chain binds other proteins, and whether permanently or transiently (BindML+)."""
    start_quickly()
    from ppiscale.api.sites import predict_site

    if structure_only and (msa or sequences):
        raise click.UsageError("--structure-only excludes --msa and --sequences")
    if msa is None and sequences is None and not structure_only:
        from ppiscale.mirror.fetch import swissprot_path

        sequences = str(swissprot_path()) if swissprot_path().is_file() else None
    report = predict_site(file, chain, msa, sequences, partners, BindmlParameters(**parameters), models_dir)
    summary = report.summary
    if not report.residues and not report.interfaces:
        raise PpiscaleError(f"{file}: chain {summary['chain']} has no scores: {summary['message']}")
    if output_format == "json":
        lists = {"patches": report.patches, "interfaces": report.interfaces, "residues": report.residues}
        click.echo(to_json(summary | lists, 1))
    elif output_format == "text":
        _print_site(report, parameters["site_threshold"])
        _print_interfaces(report.interfaces)
    else:
        if summary["status"] != "ok":
            click.echo(_heading(summary), err=True)
        if report.residues:
            write_csv(sys.stdout, list(report.residues[0]), (list(row.values()) for row in report.residues))
    if write:
        report.write_structure(write, score)
    if plot:
        report.write_plot(plot)


def _heading(summary: dict[str, Any]) -> str:
    if summary["basis"] is None:
        text = "Chain {chain} has no scores: {message}."
    elif summary["status"] == "ok":
        text = "Chain {chain}: {n_surface_residues} surface residues, scored with {n_sequences} sequences."
    else:
        text = "Chain {chain}: {n_surface_residues} surface residues, scored from the {basis}: {message}."
    return printable(text.format_map(summary))


def _print_site(report: ChainReport, threshold: float) -> None:
    click.echo(_heading(report.summary))
    if not (residues := report.residues):
        return
    click.echo("\nLikeliest binding patches")
    for patch in report.patches:
        members = [row for row in residues if row["patch"] == patch["patch"]]
        line = f"  {patch['patch']}. {len(members)} residues, mean p_site {patch['mean_p_site']:.2f}"
        click.echo(printable(f"{line}: {_ranges(members)}"))
    click.echo("\nLikeliest residues")
    best = sorted(residues, key=lambda row: -row["p_site"])[:RESIDUES_SHOWN]
    shown = ("p_site", "dl_z", "tl_z", "conservation") if report.prediction else ("p_site",)
    rows = (
        [
            f"{row['residue_name']} {_number(row)}",
            row["patch"] or "",
            *(round(row[name], 2) for name in shown),
        ]
        for row in best
    )
    write_table(sys.stdout, ("residue", "patch", *shown), rows)
    if report.prediction:
        _print_papers_site([row for row in residues if row["in_site"]], threshold)
    if not report.interfaces:
        click.echo("\nPermanent or transient: one chain alone cannot tell. Give --partner if you know one.")


def _print_papers_site(site: list[dict[str, Any]], threshold: float) -> None:
    lines = [
        f"The paper's wider site (dL Z <= {threshold:g}), {len(site)} residues: {_ranges(site) or 'none'}"
    ]
    if site:
        lines += [
            f"  Min-patch: {_ranges([row for row in site if row['in_min_patch']])}",
            f"  Max-patch: {_ranges([row for row in site if row['in_max_patch']])}",
        ]
    for line in ["", *lines]:
        click.echo(printable(line))


def _print_interfaces(interfaces: list[dict[str, Any]]) -> None:
    for row in interfaces:
        click.echo()
        where = f"Interface {row['chain1']}-{row['chain2']} ({row['operator']}), {row['area']:,.0f} Å²"
        click.echo(printable(f"{where}: {_type(row['p_permanent'])}."))
        if row["n_scored_sides"]:
            click.echo(
                "  Mean dL Z {mean_dl_z:.2f}, mean tL Z {mean_tl_z:.2f}; the paper's model, from tL alone, "
                "gives {p_permanent_tl:.2f}.".format_map(row)
            )


def _type(p_permanent: float) -> str:
    return f"{'permanent' if p_permanent >= 0.5 else 'transient'} (p_permanent {p_permanent:.2f})"


def _number(row: dict[str, Any]) -> str:
    return f"{row['seq_num']}{row['icode']}"


def _ranges(rows: list[dict[str, Any]]) -> str:
    """As in `5-8, 12, 60A`."""
    runs = groupby(enumerate(rows), key=lambda item: item[1]["position"] - item[0])
    numbers = ([_number(row) for _, row in run] for _, run in runs)
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in numbers)
