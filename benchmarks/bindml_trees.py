"""Cross-validated site AUC of `dl_z` with one tree a chain, and with the paper's one a patch and model.

python benchmarks/bindml_trees.py LABELS DATA
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from ppiscale.bindml.parameters import BindmlParameters
from ppiscale.models.crossval import auc, mean_interval
from ppiscale.training.bindml_data import load_dataset
from ppiscale.training.bindml_fit import CrossFitter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--chains", type=int, default=100, help="the size of the random sample")
    args = parser.parse_args()

    examples = load_dataset(args.labels, args.data, BindmlParameters()).curated()
    benchmark = [index for index, example in enumerate(examples) if example.in_benchmark]
    sample = np.sort(np.random.default_rng(0).permutation(benchmark)[: args.chains])
    families, aucs = [examples[index].family for index in sample], {}
    for trees in ("chain", "patch"):
        fitter = CrossFitter(examples, replace(BindmlParameters(), trees=trees))
        found = {}
        for fold in np.unique(fitter.folds).tolist():
            found |= fitter.predict(sample[fitter.folds[sample] == fold], {fold})
        aucs[trees] = np.array([auc(-found[index].patches.dl_z, examples[index].binds) for index in sample])
        print(f"--trees {trees}: {mean_interval(aucs[trees], families)} on {len(sample)} chains")
    print(f"difference: {mean_interval(aucs['chain'] - aucs['patch'], families)}")


if __name__ == "__main__":
    main()
