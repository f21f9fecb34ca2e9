"""Runs PhyML, for the tests and for benchmarks/bindml_speed.py."""

import re
import subprocess
from pathlib import Path

from ppiscale.structure.model import AMINO_ACIDS

# Debian's `phyml` is a wrapper that starts MPI.
PHYML = Path("/usr/lib/phyml/bin/phyml")
# Of equal length: given `(s11:0.06,s1:0.15)`, PhyML reads 0.06 for both branches.
NAME = "s{:04d}"


def newick(tree):
    """Unrooted, as PhyML wants it: the root's two branches become one."""
    n = len(tree.children) + 1
    inside = [NAME.format(row) for row in range(n)]
    for pair in tree.children[:-1]:
        inside.append("(" + ",".join(f"{inside[node]}:{tree.lengths[node]:.12f}" for node in pair) + ")")
    lower, upper = sorted(tree.children[-1])
    return f"{inside[upper][:-1]},{inside[lower]}:{tree.lengths[lower] + tree.lengths[upper]:.12f});"


def phyml_log_likelihood(folder, codes, model, tree=None):
    """On `tree`, or else on PhyML's own BIONJ tree, with nothing optimised."""
    rows = ["".join(f"{AMINO_ACIDS}-"[code] for code in row) for row in codes]
    (folder / "patch.phy").write_text(
        f"{len(rows)} {len(rows[0])}\n" + "".join(f"{NAME.format(n)}  {row}\n" for n, row in enumerate(rows))
    )
    numbers = [*(2.0 ** model.log_odds[i, :i] for i in range(1, 20)), model.frequencies]
    (folder / "model.txt").write_text("".join(" ".join(f"{x:.15f}" for x in row) + "\n" for row in numbers))
    options = "-i patch.phy -d aa -m custom --aa_rate_file model.txt -f m -c 4 -a 1 -o n -b 0 --r_seed 1"
    if tree is not None:
        (folder / "tree.nwk").write_text(newick(tree) + "\n")
        options += " -u tree.nwk"
    command = [PHYML, *options.split(), "--no_memory_check", "--quiet", "--leave_duplicates"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    statistics = next(folder.glob("patch.phy_phyml_stats*")).read_text()
    return float(re.search(r"Log-likelihood:\s*(\S+)", statistics)[1])
