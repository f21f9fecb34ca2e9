"""An independent check of a training set, by MMseqs2."""

import subprocess


def leaking_rows(rows, folder):
    """The validation and test rows with a side that matches a sequence of another split at E < 1e-5."""
    sides = sorted({(row["split"], row[f"sequence{side}"]) for row in rows for side in (1, 2)})
    records = [(split, f">{number}\n{text}\n") for number, (split, text) in enumerate(sides)]
    (folder / "held.fasta").write_text("".join(record for split, record in records if split != "train"))
    (folder / "all.fasta").write_text("".join(record for _, record in records))
    search = "easy-search held.fasta all.fasta hits.tsv tmp -s 7.5 -e 1e-5 --max-seqs 2000 --dbtype 1 -v 1"
    subprocess.run(["mmseqs", *search.split(), "--format-output", "query,target"], cwd=folder, check=True)
    hits = [
        [sides[int(number)] for number in line.split()]
        for line in (folder / "hits.tsv").read_text().splitlines()
    ]
    assert hits, "MMseqs2 did not even find the queries themselves"
    leaking = {query for query, target in hits if query[0] != target[0]}
    return [row for row in rows if any((row["split"], row[f"sequence{side}"]) in leaking for side in (1, 2))]
