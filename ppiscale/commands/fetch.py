from pathlib import Path

import click

from ppiscale.errors import PpiscaleError

ENTRIES_URL = "https://files.rcsb.org/download"
UNIPROT_URL = "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/complete"


@click.command("fetch")
@click.argument("names", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--mirror", type=Path, default="mirror", show_default=True, metavar="DIR", help="Where the entries go."
)
@click.option(
    "--base-url",
    envvar="PPISCALE_BASE_URL",
    metavar="URL",
    help=f"The folder that serves the files. [default: {ENTRIES_URL}, and UniProt's for swissprot]",
)
def command(names: tuple[str, ...], mirror: Path, base_url: str | None) -> None:
    """Download entries into a mirror, as in `ppiscale fetch 1UBY 4MDH`.

    `ppiscale fetch swissprot` downloads UniProt's Swiss-Prot, which `ppiscale run` then uses as its
    --sequences. A file that is up to date is left alone.
    """
    from ppiscale.mirror.fetch import fetch_entry, fetch_swissprot

    problems = []
    for name in " ".join(names).replace(",", " ").split():
        try:
            if name.lower() == "swissprot":
                path, is_new = fetch_swissprot(base_url or UNIPROT_URL)
            else:
                path, is_new = fetch_entry(name, mirror, base_url or ENTRIES_URL)
            click.echo(f"{path}{'' if is_new else ' (up to date)'}")
        except PpiscaleError as error:
            problems.append(str(error))
    if problems:
        raise PpiscaleError("; ".join(problems))
