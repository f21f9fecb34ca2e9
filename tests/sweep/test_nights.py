"""Random nights, against a plain model of what the store should hold."""

import itertools
import shutil
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from sweep.quick import put, quick_runs, rows

from ppiscale.catalogue.connection import open_snapshot
from ppiscale.errors import PpiscaleError
from ppiscale.store.location import Location
from ppiscale.sweep.repair import repair, verify
from ppiscale.sweep.run import run

NAMES = ["2024.pdb", "model.pdb", "deep/model.pdb", "x.pdb.gz", "y.pdb"]
EVENTS = st.tuples(
    st.sampled_from(["write", "write", "damage", "damage", "remove", "move folder"]), st.sampled_from(NAMES)
)
STORED = (
    """SELECT source, entry_id, n_residues, status, stale FROM entries LEFT JOIN chains USING (entry_id)"""
)


class Killed(BaseException):
    pass


@dataclass
class Entry:
    length: int | None  # as last measured
    fails: bool
    id: str | None = None  # whatever the store first chose


class Nights(RuleBasedStateMachine):
    """Each of two sources is a dictionary of files, and the store one of entries, both by (source, name)."""

    def __init__(self):
        super().__init__()
        self.context = ExitStack()
        self.root = Path(self.context.enter_context(tempfile.TemporaryDirectory()))
        self.measured = self.context.enter_context(quick_runs())
        self.store, self.numbers = self.root / "store", itertools.count(5)
        self.folders = {source: self.root / source for source in "ab"}
        self.files, self.entries, self.paths, self.flag = {}, {}, {}, None

    def teardown(self):
        self.context.close()

    def path(self, key):
        return self.folders[key[0]] / key[1]

    def write(self, key, length):
        self.files[key] = length
        put(self.path(key), length)

    @initialize()
    def first_night(self):
        for key in itertools.product("ab", NAMES[:4]):
            self.write(key, next(self.numbers))
        self.night("ab")

    @rule(
        source=st.sampled_from("ab"),
        events=st.lists(EVENTS, min_size=1, max_size=3),
        both=st.booleans(),
        flag=st.sampled_from([None, None, 0.3, 1.0]),
        kill_at=st.none() | st.integers(1, 25),
    )
    def a_day_and_a_night(self, source, events, both, flag, kill_at):
        sources = "ab" if both else source
        for event, name in events:
            key = source, name
            if event == "move folder":
                self.move(source)
            elif event != "remove":
                self.write(key, next(self.numbers) if event == "write" else None)
            elif key in self.files and sum(own == source for own, _ in self.files) > 1:
                del self.files[key]
                self.path(key).unlink()
        if kill_at:
            self.killed_night(sources, kill_at, flag)
        self.night(sources, flag)

    def move(self, source):
        """After a night that settles the folder, so that its content alone says which entry is which."""
        self.night(source, max_removed=9)
        for key in [key for key, length in self.files.items() if key[0] == source and length is None]:
            self.write(key, next(self.numbers))
        self.night(source)
        self.folders[source] = Path(shutil.move(self.folders[source], self.root / str(next(self.numbers))))
        self.night(source)
        assert not self.measured

    @rule(choice=st.integers(0, 99))
    def a_part_rots(self, choice):
        self.night("ab", max_removed=9)
        if any(entry.fails for entry in self.entries.values()):  # their rows could not be measured again
            return
        parts = [part for layer in open_snapshot(self.store).layers("chains") for part in layer.parts]
        part = parts[choice % len(parts)]
        (self.store / part.path).write_bytes(bytes(part.bytes))
        assert list(repair(self.store).damage) == [part.path]
        self.night("ab")
        assert len(self.measured) <= part.rows

    def run(self, sources, flag=None, **options):
        thresholds = None if flag is None else {"flag": flag}
        folders = [self.folders[source] for source in sources]
        return run(*folders, store=self.store, thresholds=thresholds, sequences="", **options)

    def killed_night(self, sources, kill_at, flag):
        """Dies at one of its writes, before it has published."""
        writes = itertools.count(1)

        def write(location, name, data, write=Location.write):
            if next(writes) == kill_at or name == "manifest.json":
                raise Killed
            write(location, name, data)

        with pytest.MonkeyPatch.context() as patch, pytest.raises((Killed, PpiscaleError)):
            patch.setattr(Location, "write", write)
            self.run(sources, flag)
        self.check()

    def night(self, sources, flag=None, max_removed=None):
        self.measured.clear()
        if max_removed is None and self.loses_too_much(sources):
            with pytest.raises(PpiscaleError, match="have disappeared"):
                self.run(sources, flag)
        else:
            self.run(sources, flag, max_removed=max_removed)
            self.flag = flag or self.flag
            for key in [key for key in self.entries if key[0] in sources and key not in self.files]:
                del self.entries[key], self.paths[key]
            for key, length in self.files.items():
                if key[0] in sources:
                    old = self.entries.get(key, Entry(None, False))
                    self.entries[key] = Entry(length or old.length, length is None, old.id)
                    self.paths[key] = str(self.path(key))
        self.check()

    def loses_too_much(self, sources):
        for judged in (*sources, sources):
            known = {key: entry for key, entry in self.entries.items() if key[0] in judged}
            lost = [
                k for k, entry in known.items() if k not in self.files or not (self.files[k] or entry.fails)
            ]
            if len(lost) > max(1, min(5, len(known) // 2)):
                return True
        return False

    def check(self):
        stored = {source: rest for source, *rest in rows(self.store, STORED)}
        assert len(stored) == len(rows(self.store, "FROM entries")) and stored.keys() == {
            *self.paths.values()
        }
        for key, entry in self.entries.items():
            entry.id = entry.id or stored[self.paths[key]][0]
            status, stale = "failed" if entry.fails else "ok", entry.fails and entry.length is not None
            assert stored[self.paths[key]] == [entry.id, entry.length, status, stale]
        flagged = {entry.id for entry in self.entries.values() if entry.length and self.flag != 1}
        on_record = (
            "SELECT entry_id FROM flag_changes GROUP BY 1 HAVING arg_max(change, run_id) <> 'resolved'"
        )
        for sql in "SELECT entry_id FROM flags", on_record:
            assert {key for (key,) in rows(self.store, sql)} == flagged
        assert not verify(self.store).damage


TestNights = Nights.TestCase
TestNights.settings = settings(
    max_examples=3, stateful_step_count=7, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
