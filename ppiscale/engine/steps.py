"""What a stage of `ppiscale run` is given, and how it keeps its tables up to date.

A stage is a function `(run: Run, parameters) -> None`, named in `sweep.job.STAGES`. It has some steps.
A step owns some tables that share a key column (`entry_id`, `sequence_id`, ...):

    def run_stage(run: Run, parameters: MyParameters) -> None:
        wanted = run.stamps("geometry")   # key -> any text that changes when the key's inputs do
        with run.step("mine", (MY_TABLE,), signature=(MY_VERSION, parameters), wanted=wanted) as step:
            step.compute(partial(work, parameters=parameters), payloads=load, failed=failed_rows)

- `step.stale` are the wanted keys that are new, or whose text, `signature` or table columns changed.
  `step.removed` are the keys no longer wanted; their rows are dropped when the block ends.
- `step.compute` does the stale keys on Dask; `step.write` stores rows that the driver made itself.
  Either replaces all rows of those keys. A stale key given to neither keeps its rows and stays stale.
- `step.compute(keep=keys)` lets those keys keep their last good rows if they fail. `step.kept` lists the
  ones that did; after the block, the stage marks them with `run.draft.replace(table, keys, rows)`.
- `run.query(sql)` reads every table and view as this run has left it so far; `entries=` restricts it to
  some entries and reads only their parts. Cached views are stored after the last stage, and until
  then are computed on each read. The rows of a step appear there when its block ends.
- `run.job` holds the options (`sequences`, `msas`, ...), `run.cluster.client` is the Dask client,
  `run.draft.models_folder()` the models in force, and `run.notes` are lines for the summary.

Finished batches survive a kill. Readers see nothing until the whole run is published.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ppiscale.engine.batch import VERSION, Batch
from ppiscale.engine.cluster import Cluster
from ppiscale.engine.options import Options
from ppiscale.engine.progress import progress
from ppiscale.engine.protocol import Failure, Limits
from ppiscale.engine.sandbox import run_batch
from ppiscale.engine.stamps import LOST, Stamp
from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Table, TableRows
from ppiscale.store.draft import Draft, column_names
from ppiscale.store.journal import Journal, Receipt, read_stamps, write_stamps
from ppiscale.store.manifest import Part

# In estimated CPU seconds: long enough to hide a batch's overhead, short enough to lose little in a crash.
SHORTEST_BATCH, LONGEST_BATCH = 0.25, 10.0
LARGEST_BATCH = 500
MOST_UNREAD = 1000


def digest(*values: object) -> str:
    """A short hash of values whose `repr` is stable."""
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()


@dataclass
class Run:
    job: Options
    draft: Draft
    journal: Journal
    cluster: Cluster
    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # columns of `runs`
    moved: Collection[str] = ()  # entries that kept their rows under a new path
    versions: dict[str, str] = field(default_factory=dict)  # each step's signature

    def query(
        self, sql: str, entries: Collection[str] | None = None, given: Mapping[str, pa.Table] | None = None
    ) -> pa.Table:
        """`given` are further Arrow tables that the SQL may read by name."""
        return self.draft.query(sql, entries, given)

    def stamps(self, step: str) -> dict[str, str]:
        """For each key of a step, a text that changes whenever its rows may have."""
        return {key: Stamp.parse(text).rows for key, text in read_stamps(self.draft, step).items()}

    @contextmanager
    def step(
        self,
        name: str,
        tables: Sequence[Table],
        signature: object,
        wanted: Mapping[str, str],
        removed: Collection[str] | None = None,
        afresh: bool = False,
    ) -> Iterator[Step]:
        """`removed`, if given, are the only keys to drop. `signature` needs a stable `repr`. `afresh` makes
        every wanted key stale."""
        step = Step(self, name, tuple(tables), signature, wanted, removed, afresh)
        self.versions[name] = repr(signature)
        self.draft.manifest.steps[name] = [table.name for table in tables]
        yield step
        if step.removed:
            self.journal.record(Receipt(name, column_names(tables), dict.fromkeys(step.removed), {}))
        self.journal.close_layer()
        # Not journalled, so that a stage's marks on the rows that it keeps are never parted from these.
        write_stamps(self.draft, name, step.restamped)


class Step:
    def __init__(
        self,
        run: Run,
        name: str,
        tables: tuple[Table, ...],
        signature: object,
        wanted: Mapping[str, str],
        removed: Collection[str] | None,
        afresh: bool,
    ) -> None:
        self.run, self.name, self.tables, self._wanted = run, name, tables, wanted
        self.limits = Limits(run.job.entry_timeout, run.job.entry_memory_gb)
        self._signature = digest(
            signature, [(column.name, str(column.type)) for t in tables for column in t.columns]
        )
        self._at_limit = "!" + digest(self.limits, VERSION)
        self.failures: dict[str, Failure] = {}
        self.kept: dict[str, Failure] = {}  # the failures whose keys kept their rows
        self.restamped: dict[str, str] = {}
        self._stored, self._afresh = read_stamps(run.draft, name), afresh
        self.stale = sorted(key for key in wanted if not self._is_settled(key))
        self.removed = sorted(self._stored.keys() - wanted.keys() if removed is None else removed)

    def is_outdated(self, key: str) -> bool:
        """Whether the rows that the key had before this step came from another algorithm or parameters."""
        return self._before(key).signature != self._signature

    def keep(self, keys: Collection[str]) -> None:
        """Declare that the rows of these stale keys hold for their new inputs too."""
        for key in keys:
            self.restamped[key] = str(self._before(key)._replace(attempt=self._attempt(key)))

    def compute(
        self,
        function: Callable[[Any], TableRows],
        payloads: Callable[[list[str]], Mapping[str, Any]],
        failed: Callable[[Any, str], TableRows] | None = None,
        seconds: Callable[[str], float] = lambda key: 0.05,
        setup: Callable[[], object] | None = None,
        keys: Collection[str] | None = None,
        shortest: float = SHORTEST_BATCH,
        keep: Collection[str] = (),
    ) -> None:
        """Run `function(payload)` on the workers for each stale key, or for those in `keys`.

        `function` returns the key's rows as {table name: columns}, without the key column. `payloads`
        runs on the driver for one batch of keys at a time, and gives each its payload. If `function`
        raises, crashes, hangs or exhausts memory, the key gets the rows of `failed(payload, message)`
        and is listed in `self.failures`. `seconds` is a key's rough CPU time, and `shortest` a batch's
        least. `setup`, a module-level function, runs once in each process and may compile kernels.
        A key in `keep` that fails keeps the rows that it has, and is listed in `self.kept` as well.
        """
        import cloudpickle

        ordered = self.stale if keys is None else sorted(keys)
        if not ordered:
            return
        keepable = set(keep)
        costs = {key: seconds(key) for key in ordered}
        remaining, start = sum(costs.values()), 0

        def next_batch(threads: int) -> tuple[list[str], tuple[bytes, Limits]] | None:
            """Neighbouring keys, so that a part holds a narrow range; fewer near the end, for balance."""
            nonlocal remaining, start
            target = min(max(remaining / (2 * threads), shortest), LONGEST_BATCH)
            batch: list[str] = []
            while start < len(ordered) and target > 0 and len(batch) < LARGEST_BATCH:
                batch.append(key := ordered[start])
                target, remaining, start = target - costs[key], remaining - costs[key], start + 1
            if not batch:
                return None
            location, to_keep = self.run.draft.location, keepable.intersection(batch)
            work = Batch(location, self.tables, function, failed, setup, payloads(batch), to_keep)
            return batch, (cloudpickle.dumps(work), self.limits)

        self.run.cluster.grow(min(len(ordered), 1 + int(remaining / shortest)))
        with progress(self.name, len(ordered), remaining, self.run.job.quiet) as advance:
            for batch, result in self.run.cluster.map(run_batch, next_batch):
                self.failures |= result.failures
                self.kept |= {key: failure for key, failure in result.failures.items() if key in keepable}
                self._check_workers_see_the_files(result.parts, len(ordered))
                self.keep(self.kept.keys() & batch)
                if replaced := [key for key in batch if key not in self.kept]:
                    self._record(replaced, result.parts)
                advance(len(batch), sum(costs[key] for key in batch))

    def write(self, rows: Mapping[str, pa.Table], keys: Collection[str] | None = None) -> None:
        """Store whole tables, key column included, for the stale keys or those in `keys`.

        Rows of other keys are ignored. A step writes each key once.
        """
        import pyarrow.compute as pc

        if not (chosen := self.stale if keys is None else sorted(keys)):
            return
        parts = {}
        for table in self.tables:
            if (given := rows.get(table.name)) is not None and len(given):
                mine = pc.is_in(given[table.key].cast(pa.string()), pa.array(chosen, pa.string()))
                parts[table.name] = self.run.draft.write(table, given.filter(mine))
        self._record(chosen, parts)

    def _stamp(self, key: str) -> str:
        return digest(self._signature, self._wanted[key])

    def _before(self, key: str) -> Stamp:
        return Stamp.parse(self._stored.get(key, ""))

    def _attempt(self, key: str) -> str:
        marks = {"input": "", "limit": self._at_limit, "read": "?"}
        return self._stamp(key) + (marks[self.failures[key].kind] if key in self.failures else "")

    def _rows_of_this_run(self, key: str) -> str:
        """For rows that are redone from inputs that look the same, so that later steps still follow."""
        return digest(self._attempt(key), self.run.draft.manifest.run)

    def _is_settled(self, key: str) -> bool:
        before = self._before(key)
        if self._afresh:  # unless an interrupted attempt at this run got that far
            return before.rows == self._rows_of_this_run(key)
        marks = ("",) if self.run.job.retry_failed else ("", self._at_limit)
        return before.attempt[:16] == self._stamp(key) and before.attempt[16:] in marks

    def _record(self, keys: list[str], parts: dict[str, list[Part]]) -> None:
        stamps: dict[str, str | None] = {}
        for key in keys:
            attempt, is_redone = self._attempt(key), self._afresh or self._before(key).signature == LOST
            rows = self._rows_of_this_run(key) if is_redone else attempt
            stamps[key] = str(Stamp(attempt, self._signature, rows))
        self.run.journal.record(Receipt(self.name, column_names(self.tables), stamps, parts))

    def _check_workers_see_the_files(self, parts: dict[str, list[Part]], n_keys: int) -> None:
        """Stop before a missing mount on some host turns good results into failures or lost parts."""
        location = self.run.draft.location
        if location.is_local and parts and not location.exists(next(iter(parts.values()))[0].path):
            raise PpiscaleError(f"a worker does not share the folder {location.url} with this host")
        unread = {key: failure.message for key, failure in self.failures.items() if failure.kind == "read"}
        if len(unread) > MOST_UNREAD or len(unread.keys() - self.kept.keys()) > max(10, n_keys // 2):
            raise PpiscaleError(
                f"stopped because the workers could not read {len(unread)} files; is the source mounted on "
                f"every host? The first: {next(iter(unread.values()))}"
            )
