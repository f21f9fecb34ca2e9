"""BindML+ against PhyML on the same patches and models, in CPU time.

python benchmarks/bindml_speed.py STRUCTURE CHAIN ALIGNMENT
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ppiscale.api.sites import predict_site
from ppiscale.bindml.alignment import map_onto, read_alignment, thin
from ppiscale.bindml.fitted import load_models
from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.bindml.scores import own_tree_log_likelihood, patch_alignments, score_columns, score_patches
from ppiscale.bindml.substitution import NPERM, PERM
from ppiscale.bindml.threads import one_blas_thread

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from bindml.phyml_reference import phyml_log_likelihood


def cpu_seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structure")
    parser.add_argument("chain")
    parser.add_argument("alignment", type=Path)
    parser.add_argument("--patches", type=int, default=30, help="how many patches PhyML is timed on")
    args = parser.parse_args()

    report = predict_site(args.structure, args.chain, args.alignment)  # also loads the kernels
    whole = map_onto(
        read_alignment(args.alignment.read_bytes(), "alignment"), report.chain.sequence, "alignment"
    )
    surface, models = report.prediction.surface, load_models("refitted").matrices
    sample = np.linspace(0, len(surface) - 1, args.patches).astype(int)
    patches = patch_alignments(surface, thin(whole, 100).codes)
    jobs = [(patches[index], model) for index in sample for model in models]
    print(f"{len(report.chain.sequence)} residues, {len(patches)} patches, {len(patches[0])} sequences")

    with tempfile.TemporaryDirectory() as folder:
        phyml = cpu_seconds(lambda: [phyml_log_likelihood(Path(folder), *job) for job in jobs]) / len(jobs)
        ours = cpu_seconds(lambda: [own_tree_log_likelihood(*job) for job in jobs * 5]) / (5 * len(jobs))
        print(f"a patch and model: PhyML {phyml:.3f} s, ppiscale {ours:.4f} s: {phyml / ours:.0f} times")
        phyml_chain = phyml * len(patches) * len(models)
        for trees in ("patch", "chain"):
            parameters = BindmlParameters(trees=trees)
            seconds = cpu_seconds(
                lambda p=parameters: predict_site(args.structure, args.chain, args.alignment, parameters=p)
            )
            print(
                f"whole chain from its files, --trees {trees}: {seconds:.3f} s; "
                f"PhyML would need {phyml_chain:.0f} s: {phyml_chain / seconds:.0f} times"
            )
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")

        # Debian's PhyML is only right on small alignments.
        codes = thin(whole, 50).codes
        small = patch_alignments(surface, codes)
        scorers = (
            lambda *job: phyml_log_likelihood(Path(folder), *job),
            own_tree_log_likelihood,
        )
        dl = [
            [score(small[i], models[NPERM]) - score(small[i], models[PERM]) for i in sample]
            for score in scorers
        ]
        shared = score_patches(surface, codes, score_columns(codes, models), models, "chain").dl[sample]
        r = np.corrcoef([*dl, shared])
        print(f"correlation of dL at 50 sequences: PhyML's patch trees and ours {r[0, 1]:.2f}")
        print(f"with the chain's one tree: PhyML's {r[0, 2]:.2f}, ours {r[1, 2]:.2f}")


if __name__ == "__main__":
    with one_blas_thread():  # as predict_site does, for the steps that are timed without it
        main()
