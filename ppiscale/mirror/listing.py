"""Finds the entries in a run's sources, and the files of each."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from ppiscale.errors import PpiscaleError
from ppiscale.mirror import layouts
from ppiscale.mirror.editions import by_name
from ppiscale.mirror.layouts import ArchiveName, archive_name, in_archive_folder, in_whole_mirror, path_id
from ppiscale.mirror.sources import File, Source, real_path


class Listing:
    """`files` by the id that an empty store would give them, all `editions` of the entries that have several
    files, the ids that the archive has made `obsolete`, and a count of the files seen."""

    def __init__(self, sources: Sequence[str], store: str) -> None:
        self.sources = [Source(text) for text in sources]
        self.store = store + "/"
        self.files: dict[str, File] = {}
        self.editions: dict[str, list[File]] = {}
        self._alike: dict[tuple[str, int, str], dict[str, str]] = {}
        self._by_folder: dict[str, list[Source]] = defaultdict(list)
        for source in self.sources:
            for folder in source.spellings:
                self._by_folder[folder].append(source)
        self.obsolete: set[str] = set()
        self._rivals: dict[str, list[File]] = {}
        self._doubtful: list[tuple[File, str | None]] = []
        self._has_archive_layout = False
        self.n_files = sum(self._add_source(source) for source in self.sources)
        self._settle()
        self._alike.clear()
        self._rivals.clear()

    def covers(self, path: str) -> bool:
        """Whether these sources would have brought up `path`, had it been there."""
        return bool(self.holders(path))

    def holders(self, path: str) -> set[str]:
        """The sources that would have."""
        folders = accumulate(name + "/" for name in path.split("/"))
        return {
            source.location
            for folder in folders
            for source in self._by_folder.get(folder, ())
            if source.is_file_at(path)
            or ((rest := source.below(path)) is not None and self._is_listed(path, rest))
        }

    def _is_listed(self, path: str, rest: str) -> bool:
        *folders, name = rest.split("/")
        return (
            layouts.is_structure_name(name)
            and not path.startswith(self.store)
            and not any(folder.startswith(".") or folder in layouts.OBSOLETE_FOLDERS for folder in folders)
        )

    def _add_source(self, source: Source) -> int:
        n_files = n_structures = 0
        for file in source.files():
            n_files += 1
            rest = source.below(file.path)
            *folders, name = (rest or file.path).split("/")
            archive = archive_name(name)
            if rest is None:  # named outright, so taken whatever it is called
                self._add(file, archive)
            elif not self._is_listed(file.path, rest):
                retired = layouts.OBSOLETE_FOLDERS.intersection(folders)
                if retired and archive and in_archive_folder(file.path, archive.entry_id):
                    self.obsolete.add(archive.entry_id)
                continue
            elif archive:
                self._add(file, archive)
            elif (entry_id := layouts.assembly_of(name)) or layouts.REFERENCE_FOLDERS.intersection(folders):
                if not (entry_id and layouts.ASSEMBLY_FOLDERS.intersection(folders)):
                    self._doubtful.append((file, entry_id))
            else:
                self._add(file, None)
            n_structures += 1
        if not n_structures:
            raise PpiscaleError(
                f"{source.location} holds no structure files (.cif, .pdb, .ent or .json, gzipped or not); "
                "if it is a mirror, is it mounted?"
            )
        return n_files

    def _add(self, file: File, archive: ArchiveName | None) -> None:
        if archive is None:
            self._add_own(file)
            return
        self._has_archive_layout = self._has_archive_layout or in_whole_mirror(file.path)
        if (other := self.files.setdefault(archive.entry_id, file)).path != file.path:
            self._rivals.setdefault(archive.entry_id, [other]).append(file)

    def _settle(self) -> None:
        for entry_id, rivals in self._rivals.items():
            self._choose(entry_id, rivals)
        for file, of_entry in self._doubtful:
            if of_entry is None:  # in a folder that, in a mirror, holds no entries
                is_wanted = not self._has_archive_layout
            else:  # an assembly file counts only where a user keeps it on its own
                is_wanted = of_entry not in self.files and not in_archive_folder(file.path, of_entry)
            if is_wanted:
                self._add_own(file)
        for entry_id in self.obsolete & self.files.keys():
            if in_archive_folder(self.files[entry_id].path, entry_id):
                del self.files[entry_id]
        if not self.files and not self.obsolete:
            raise PpiscaleError(f"{self.sources[0].location} holds no structure files, only their companions")

    def _choose(self, entry_id: str, rivals: list[File]) -> None:
        """`wild/1abc.pdb` and `mutant/1abc.pdb` are a user's two files, not two editions of one entry."""
        official = {layouts.mirror_of(file.path) for file in rivals if layouts.in_archive_tree(file.path)}
        groups = defaultdict(list)
        for file in sorted(set(rivals), key=by_name, reverse=True):
            mirror = layouts.mirror_of(file.path)
            standing = 2 if mirror in official else int(mirror is not None)
            groups[standing, (layouts.folder_of(file.path), mirror, "")[standing]].append(file)
        best, *others = (groups[key] for key in sorted(groups, key=lambda key: key[0], reverse=True))
        self.files[entry_id], self.editions[entry_id] = best[0], best
        for group in others:
            if real_path(group[0].path) != real_path(best[0].path):
                self.editions[self._add_own(group[0])] = group

    def _add_own(self, file: File) -> str:
        """A file reached by two paths is one entry, under the real path if that is among them."""
        alike = self._alike.setdefault((file.path.rpartition("/")[2], file.size, file.version), {})
        if len(alike) == 1 and "" in alike:  # paths are resolved only once a second such file turns up
            alike[real_path(self.files[alike[""]].path)] = alike[""]
            del alike[""]
        real = real_path(file.path) if alike else ""
        if (key := alike.get(real)) is not None:
            if file.path != real:
                return key
            del self.files[key]
        alike[real] = key = path_id(file.path)
        self.files[key] = file
        return key
