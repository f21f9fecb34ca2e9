"""A small store for the dashboard's and the export's tests, built once by `ppiscale run`."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from functools import cache

from click.testing import CliRunner

from ppiscale.cli import main

# 9ENL is enolase (3ENL) with the wrong neighbour as its partner, and with a hostile title.
WRONG = "pdb_00009enl"
HOSTILE = "=1+1 <img src=x onerror=alert(1)></script> '; DROP TABLE x; -- {{7*7}}"


def enolase(examples, correct):
    text = gzip.decompress((examples / "mirror/pdb/en/pdb3enl.ent.gz").read_bytes()).decode()
    text = re.sub(r"(TITLE .*\n)+", f"TITLE     {HOSTILE}\n", text, count=1)
    return text if correct else re.sub(r"(BIOMT3   2 .*) 66.90000", r"\g<1>133.80000", text)


def sweep(*arguments, cache_folder):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache_folder)}
    command = [sys.executable, "-m", "ppiscale", "run", "--workers", "1", *map(str, arguments)]
    subprocess.run(command, check=True, env=environment)


@cache
def example_store(examples, base):
    """The folder that holds `mirror` and `store`."""
    folder = base / "example-store"
    shutil.copytree(examples / "mirror", folder / "mirror")
    (folder / "mirror/9enl.pdb").write_text(enolase(examples, correct=False))
    (folder / "mirror/9bad.cif").write_text("data_broken\nloop_\n_atom_site.id\n'<b>")
    options = ["--store", folder / "store", "--sequences", examples / "homologs.fasta"]
    sweep(folder / "mirror", *options, cache_folder=folder / "cache")
    return folder


@cache
def two_nights(examples, base):
    """The folder that holds `first` and `second`: one store after each of two runs over copies of enolase."""
    folder = base / "two-nights"
    (mirror := folder / "mirror").mkdir(parents=True)
    wrong, right = enolase(examples, correct=False), enolase(examples, correct=True)
    for number in range(3, 10):
        (mirror / f"{number}enl.pdb").write_text(wrong)
    claim = re.search(r"REMARK 350 BIOMOLECULE: 1.*BIOMT3   2[^\n]*\n", wrong, re.DOTALL)[0]
    (mirror / "4enl.pdb").write_text(
        wrong.replace(claim, claim + claim.replace("MOLECULE: 1", "MOLECULE: 2"))
    )
    shutil.copy(examples / "mirror/pdb/ub/pdb1ubi.ent.gz", mirror)
    sweep(mirror, "--store", folder / "second", cache_folder=folder / "cache")
    shutil.copytree(folder / "second", folder / "first")

    (mirror / "2enl.pdb").write_text(wrong.replace("TITLE     =1+1", "TITLE     BETA-LACTAMASE"))
    (mirror / "3enl.pdb").unlink()
    (mirror / "6enl.pdb").write_text("not a structure any more")
    (mirror / "7enl.pdb").write_text(wrong.replace("TITLE     =1+1", "TITLE     NEW "))
    (mirror / "8enl.pdb").write_text(right)
    (mirror / "9enl.pdb").write_text(wrong.replace("133.80000", "200.70000"))
    (mirror / "9bad.cif").write_text("data_broken\nloop_\n_atom_site.id\n'<b>")
    sweep(mirror, "--store", folder / "second", cache_folder=folder / "cache")
    return folder


def ppiscale(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
