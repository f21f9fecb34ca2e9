"""Annotates every flagged entry of a store; gemmi and biotite must build it, and ppiscale must pass it.

    python benchmarks/annotate.py STORE [--convert]

The entries are judged alone, as `ppiscale annotate FILE` judges them. `--convert` writes the other format.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import ppiscale

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from export.rebuilding import faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--convert", action="store_true")
    arguments = parser.parse_args()
    with ppiscale.open_store(arguments.store) as connection:
        flagged = "SELECT source FROM entries SEMI JOIN flags USING (entry_id) ORDER BY entry_id"
        sources = [source for (source,) in connection.execute(flagged).fetchall()]
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for source in sources:
            out = Path(folder, "out.cif" if (".cif" in source) != arguments.convert else "out.pdb")
            try:
                found = faults(ppiscale.audit(source), out)
            except ppiscale.PpiscaleError as error:
                found = [str(error)]
            if found:
                failed += 1
                print(f"{source}: {'; '.join(found)}", flush=True)
    print(f"{len(sources) - failed} of {len(sources)} flagged entries pass")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
