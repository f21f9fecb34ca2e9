"""The data card: where a training set came from, and what it holds."""

from collections import Counter
from collections.abc import Iterable
from importlib import metadata

from ppiscale.dataset.build import Dataset
from ppiscale.dataset.homologs import MAX_P_VALUE
from ppiscale.dataset.kinds import KINDS
from ppiscale.dataset.previous import Previous
from ppiscale.dataset.settings import Settings
from ppiscale.dataset.splits import HUB_PARTNERS, SPLITS
from ppiscale.dataset.tables import INDEX
from ppiscale.store.output import to_json
from ppiscale.store.snapshot import Snapshot


def split_counts(dataset: Dataset) -> list[list[object]]:
    """A header, and a row for each split."""
    lines: list[list[object]] = [["split", "interfaces", "clusters", *KINDS, "crystal contacts"]]
    for split in SPLITS:
        rows = [row for row in dataset.rows if row["split"] == split]
        positives = [row for row in rows if row["biological"]]
        kinds, clusters = Counter(row["kind"] for row in positives), {row["cluster_id"] for row in positives}
        lines.append(
            [
                split,
                len(positives),
                len(clusters),
                *(kinds[kind] for kind in KINDS),
                len(rows) - len(positives),
            ]
        )
    return lines


def losses(dataset: Dataset, previous: Previous) -> list[str]:
    """Sentences on what was left out or spoilt."""
    reasons = Counter(row["reason"] for row in dataset.left_out)
    lines = [f"{count:,} left out: {reason}." for reason, count in reasons.most_common()]
    if previous.rows:
        n_kept = sum((row["entry_id"], row["interface_id"]) in previous.rows for row in dataset.rows)
        lines += [
            f"{n_kept:,} of the earlier set's {len(previous.rows):,} rows are in this one.",
            f"{sum(row['spoilt'] for row in dataset.rows):,} held-out rows are marked `spoilt`: "
            "new entries connect them with another split.",
        ]
    return lines


def data_card(dataset: Dataset, settings: Settings, snapshot: Snapshot, previous: Previous) -> str:
    source = {
        "ppiscale": metadata.version("ppiscale"),
        "snapshot": snapshot.manifest.snapshot,
        "run": snapshot.query("SELECT run_id, finished FROM runs ORDER BY number DESC LIMIT 1").to_pylist(),
        "settings": vars(settings),
    }
    columns = [("column", "meaning"), *((f"`{column.name}`", column.meaning) for column in INDEX.columns)]
    notes = "\n".join(f"- {line}" for line in losses(dataset, previous) or ["No interface was left out."])
    return f"""# Protein-protein interfaces from ppiscale

`index.parquet` has one row for each interface. The labels are a model's, except where `review` is set.

{_table(split_counts(dataset))}

## Splits

No side of a validation or test interface has a relative in another split. Relatives share a family of
domains in the store, or match in a phmmer search with P < {MAX_P_VALUE:g} for the pair.
Proteins that are alike in structure alone can be in different splits.

Hubs always train: antibodies with all their relatives, and groups that bind {HUB_PARTNERS} or more others.
They are in {dataset.n_in_hubs:,} of the interfaces. `left_out.parquet` lists what the splits cost.

{notes}

## Source

```json
{to_json(source, indent=1)}
```

## Columns

{_table(columns)}
"""


def _table(rows: Iterable[Iterable[object]]) -> str:
    header, *lines = ([str(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *lines))
