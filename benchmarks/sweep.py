"""The wall time and memory of a first sweep and of the quiet night after it.

python benchmarks/sweep.py STORE SOURCE...
"""

import sys

from gauge import measure_command

import ppiscale

if __name__ == "__main__":
    store, *sources = sys.argv[1:]
    for title in "first sweep", "a night with no change":
        cost = measure_command("run", *sources, "--store", store, "--sequences", "", "--quiet")
        worker = max(cost.worker_mb, default=0)
        print(f"{title}: {cost.seconds:.1f} s, driver {cost.driver_mb:.0f} MB, worker {worker:.0f} MB")
    with ppiscale.open_store(store) as connection:
        counts = "SELECT status, count(*), avg(n_atoms)::INT AS mean_atoms FROM entries GROUP BY 1 ORDER BY 1"
        print(connection.sql(counts))
