"""Decides which stored entry each listed file is: one that it was before, one that has moved, or a new one.

No file takes the id of an entry that another source still holds. A file that cannot be seen may be on a disk
that is not mounted, so its id passes only to the same content, with a moved folder, or to a mirror's copy of
the same or a later revision.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ppiscale.errors import as_text
from ppiscale.mirror import layouts
from ppiscale.mirror.contents import Contents
from ppiscale.mirror.editions import contenders, newest
from ppiscale.mirror.listing import Listing
from ppiscale.mirror.sources import File, has_neighbours, is_gone, real_path

CLOSEST = 4  # among files of equal content, how many of their paths' last names are compared
REQUESTS_AT_ONCE = 16


class Measured(NamedTuple):
    checksum: str | None
    revised: str


class Identities:
    """`files` by entry id; those of them that have `moved` unchanged; and the files that got no archive id,
    because they were `passed_over` as copies of another source's entry or `set_apart` from it."""

    def __init__(
        self,
        listing: Listing,
        sources: Mapping[str, str],
        look_at: Callable[[list[File]], Mapping[str, Contents]],
        recall: Callable[[Collection[str]], Mapping[str, Measured]],
    ) -> None:
        """`sources` are the stored entries' paths. `look_at` reads files, and `recall` the store."""
        self.listing, self.sources = listing, sources
        self.files: dict[str, File] = {}
        self.passed_over: list[str] = []
        self.set_apart: list[str] = []
        self._waiting: dict[str, list[File]] = {}  # by the id that the listing proposes
        self._contests: dict[str, list[File]] = {}
        self._stand_ins: dict[str, str] = {}  # the ids of archive files whose own id was once taken
        self._claim_by_path()
        self._kin = self._stored_kin()
        self._claim_links()
        unclaimed = [key for keys in self._kin.values() for key in keys if key not in self.files]
        self._gone = self._find_gone(unclaimed)
        self._contents = look_at(self._worth_reading())
        self._measured = recall({*self._contests, *unclaimed, *self._gone})
        self._follow_folders(self._follow_contents())
        for proposed, files in self._waiting.items():
            self._place(proposed, files)
        for key, files in self._contests.items():
            known = {self.sources[key]: self._measured[key].revised} if key in self._measured else {}
            self.files[key] = newest(files, self._contents, known)
        self.moved = [key for key in self._contests if self._has_moved_unchanged(key, self.files[key])]

    def _claim(self, key: str, files: list[File]) -> None:
        self.files[key] = files[0]
        if len(files) > 1 or self.sources.get(key, files[0].path) != files[0].path:
            self._contests[key] = files

    def _claim_by_path(self) -> None:
        ids = {path: key for key, path in self.sources.items()}
        for proposed, file in self.listing.files.items():
            editions = self.listing.editions.get(proposed, [file])
            held = [ids[path] for edition in editions if (path := as_text(edition.path)) in ids]
            if proposed in held:
                self._claim(proposed, contenders(editions))
            elif held and not layouts.in_archive_tree(file.path):
                self._claim(held[0], contenders(editions))
            else:
                self._waiting[proposed] = contenders(editions)
                if held:
                    self._stand_ins[proposed] = held[0]

    def _stored_kin(self) -> dict[str, list[str]]:
        """The unclaimed entries whose files are named as the waiting ones are."""
        names = {layouts.kin_name(files[0].path) for files in self._waiting.values()}
        kin = defaultdict(list)
        for key in (
            sorted(self.sources.keys() - self.files.keys() - {*self._stand_ins.values()}) if names else ()
        ):
            if (name := layouts.kin_name(self.sources[key])) in names:
                kin[name].append(key)
        return kin

    def _claim_links(self) -> None:
        ids = {(name, real_path(self.sources[key])): key for name, keys in self._kin.items() for key in keys}
        for proposed, (file, *others) in list(self._waiting.items()):
            if (name := layouts.kin_name(file.path)) in self._kin and (
                key := ids.pop((name, real := real_path(file.path)), None)
            ):
                # An entry stays with its real path, so that deleting a link to it does not drop it.
                self._claim(key, [file._replace(path=real) if self.sources[key] == real else file, *others])
                del self._waiting[proposed]

    def _find_gone(self, unclaimed: list[str]) -> set[str]:
        """Among the kin, and among the user's own entries in these sources, which may be renamed."""
        left = {key for key in unclaimed if self.listing.covers(self.sources[key])}
        elsewhere = [key for key in unclaimed if key not in left]
        if any(layouts.entry_of(files[0].path) is None for files in self._waiting.values()):
            left.update(
                key
                for key in self.sources.keys() - self.files.keys()
                if not key.startswith("pdb_") and self.listing.covers(self.sources[key])
            )
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            answers = pool.map(lambda key: is_gone(self.sources[key]), elsewhere, buffersize=1000)
            return left | {key for key, gone in zip(elsewhere, answers, strict=True) if gone}

    def _worth_reading(self) -> list[File]:
        gone_names = {layouts.kin_name(self.sources[key]) for key in self._gone}
        may_be_renamed = any(not key.startswith("pdb_") for key in self._gone)
        wanted = [file for files in self._contests.values() for file in files]
        for proposed, files in self._waiting.items():
            path = files[0].path
            if (
                len(files) > 1
                or layouts.kin_name(path) in gone_names
                or (proposed in self.sources and layouts.in_archive_folder(path))
                or (may_be_renamed and layouts.entry_of(path) is None)
            ):
                wanted += files
        return wanted

    def _follow_contents(self) -> Counter[tuple[str, str]]:
        """Claim the gone entries whose content has turned up. Returns the folders' moves that this shows."""
        moves: Counter[tuple[str, str]] = Counter()
        for depth in range(CLOSEST, -1, -1):
            ids = defaultdict(list)
            for key in sorted(self._gone - self.files.keys()):
                ids[self._measured[key].checksum, _last_names(self.sources[key], depth)].append(key)
            for proposed, files in list(self._waiting.items()) if ids else ():
                path = files[0].path
                found = self._contents.get(path)
                keys = ids.get((found.checksum, _last_names(path, depth)), []) if found else []
                if key := next((key for key in keys if self._may_become(self.sources[key], path)), ""):
                    keys.remove(key)
                    self._claim(key, self._waiting.pop(proposed))
                    if depth:
                        moves[_differing_starts(self.sources[key], path)] += 1
        return moves

    def _may_become(self, old: str, new: str) -> bool:
        if layouts.entry_of(old) != layouts.entry_of(new):
            return False
        if self.listing.covers(old):
            return True
        # The archive's entry does not pass to a private copy while its mirror is not mounted.
        is_demoted = layouts.in_archive_tree(old) and not layouts.in_archive_tree(new)
        return layouts.kin_name(old) == layouts.kin_name(new) and not is_demoted

    def _follow_folders(self, moves: Counter[tuple[str, str]]) -> None:
        """Where three quarters of a folder's files came along unchanged, the rest were edited or damaged.

        Fewer prove nothing: two docking runs have one `native.pdb`, and each its own `model.pdb`.
        """
        ids = {self.sources[key]: key for key in self._gone - self.files.keys()}
        for (old, new), n_unchanged in moves.items() if ids else ():
            pairs = {
                proposed: key
                for proposed, (file, *_) in self._waiting.items()
                if file.path.startswith(new)
                and (key := ids.get(old + file.path.removeprefix(new)))
                and key not in self.files
            }
            for proposed, key in pairs.items() if 3 * len(pairs) <= n_unchanged else ():
                self._claim(key, self._waiting.pop(proposed))

    def _place(self, proposed: str, files: list[File]) -> None:
        path = files[0].path
        if proposed not in self.sources and proposed not in self.files:
            self._claim(proposed, files)
            return
        if proposed == layouts.entry_of(path):
            outcome = "apart" if proposed in self.files else self._against_holder(proposed, files)
            if outcome == "takes over":
                self._claim(proposed, files)
                return
            if outcome == "copy" and proposed not in self._stand_ins:
                self.passed_over.append(path)
                return
            if proposed not in self._stand_ins:
                self.set_apart.append(path)
        self._claim(self._stand_ins.get(proposed) or self._free_id(path), files)

    def _against_holder(self, key: str, files: list[File]) -> str:
        """What becomes of a file that is named as a stored entry of another path."""
        if key not in self._measured:
            return "apart"
        held, file, measured = self.sources[key], newest(files, self._contents, {}), self._measured[key]
        if self.listing.covers(held):
            return "takes over"
        is_one_mirror = layouts.mirror_of(held) is not None and layouts.mirror_of(held) == layouts.mirror_of(
            file.path
        )
        if not is_one_mirror and not (layouts.in_archive_tree(held) and layouts.in_archive_tree(file.path)):
            return "takes over" if self._replaces_loose_copy(key, file) else "apart"
        found = self._contents.get(file.path, Contents("", "", ""))
        ours, theirs = (
            (found.revised, layouts.preference(file.path)),
            (measured.revised, layouts.preference(held)),
        )
        if found.revised < measured.revised:
            return "copy"
        if key in self._gone:
            return "takes over"
        if self._is_same(key, file) or ours < theirs:
            return "copy"
        return "takes over" if is_one_mirror else "apart"

    def _replaces_loose_copy(self, key: str, file: File) -> bool:
        """Whether the entry came from a copy outside any mirror, and nothing suggests that it will return."""
        held, measured, found = self.sources[key], self._measured[key], self._contents.get(file.path)
        if key not in self._gone or layouts.in_archive_tree(held) or not found or not measured.revised:
            return False
        # Version 0.1 recorded no checksum, so the revision is all that can show a move.
        if measured.checksum is None and found.revised == measured.revised:
            return True
        is_as_late = layouts.in_archive_tree(file.path) and found.revised >= measured.revised
        return is_as_late and has_neighbours(held)

    def _free_id(self, path: str) -> str:
        """A moved entry keeps the id of its first path, where a new file may turn up."""
        key = layouts.path_id(path)
        while key in self.sources or key in self.files:
            key = layouts.path_id(path, salt=key)
        return key

    def _has_moved_unchanged(self, key: str, file: File) -> bool:
        old = self.sources.get(key, file.path)
        # The name says whether an assembly is already expanded, so a renamed file is measured again.
        return (
            old != as_text(file.path)
            and layouts.kin_name(old) == layouts.kin_name(file.path)
            and self._is_same(key, file)
        )

    def _is_same(self, key: str, file: File) -> bool:
        found, measured, old = self._contents.get(file.path), self._measured.get(key), self.sources[key]
        if found is None or measured is None:
            return False
        # The entry-level archive writes the extended id throughout its files, and calls that no revision.
        is_respelled = (
            found.block == layouts.entry_of(file.path)
            and found.block not in old.lower()
            and layouts.in_archive_tree(file.path)
            and layouts.in_archive_folder(old)
            and layouts.preference(old) == layouts.preference(file.path)
        )
        return found.checksum == measured.checksum or (
            is_respelled and found.revised == measured.revised != ""
        )


def _last_names(path: str, depth: int) -> tuple[str, ...]:
    return tuple(path.split("/")[-depth:]) if depth else ()


def _differing_starts(old: str, new: str) -> tuple[str, str]:
    """`/a/` and `/b/c/` for `/a/x/1.pdb` and `/b/c/x/1.pdb`."""
    starts = old.split("/"), new.split("/")
    while all(len(names) > 1 for names in starts) and starts[0][-1] == starts[1][-1]:
        del starts[0][-1], starts[1][-1]
    return "/".join(starts[0]) + "/", "/".join(starts[1]) + "/"
