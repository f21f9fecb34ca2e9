"""Chooses one file for each entry in a run's sources."""

from collections.abc import Sequence

from ppiscale.errors import PpiscaleError
from ppiscale.mirror import layouts
from ppiscale.mirror.layouts import ArchiveName, archive_name, in_archive_folder, in_whole_mirror, path_id
from ppiscale.mirror.sources import File, Source


class Listing:
    """`files` by entry id, the ids that the archive has made `obsolete`, and a count of the other files."""

    def __init__(self, sources: Sequence[str], store: str) -> None:
        self.sources = [Source(text) for text in sources]
        self.store = store + "/"
        self.files: dict[str, File] = {}
        self.obsolete: set[str] = set()
        self._rivals: dict[str, list[File]] = {}
        self._doubtful: list[tuple[File, str | None]] = []
        self._has_archive_layout = False
        n_files = sum(self._add_source(source) for source in self.sources)
        self._settle()
        self.n_passed_over = n_files - len(self.files)

    def covers(self, path: str) -> bool:
        """Whether these sources would have brought up `path`, had it been there."""
        return any(
            path == source.location
            or ((rest := source.below(path)) is not None and self._is_listed(path, rest))
            for source in self.sources
        )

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
            self.files[path_id(file.path)] = file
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
                self.files[path_id(file.path)] = file
        for entry_id in self.obsolete & self.files.keys():
            if in_archive_folder(self.files[entry_id].path, entry_id):
                del self.files[entry_id]
        if not self.files and not self.obsolete:
            raise PpiscaleError(f"{self.sources[0].location} holds no structure files, only their companions")

    def _choose(self, entry_id: str, rivals: list[File]) -> None:
        def rank(file: File) -> tuple[object, ...]:
            archive = archive_name(file.path.rpartition("/")[2])
            return archive and archive.preference, in_archive_folder(file.path, entry_id), file.path

        best, *others = sorted(rivals, key=rank, reverse=True)
        self.files[entry_id] = best
        # `wild/1abc.pdb` and `mutant/1abc.pdb` are a user's two files, not two editions of one entry.
        folders = {best.path.rpartition("/")[0]}
        for file in others:
            folder = file.path.rpartition("/")[0]
            if folder not in folders and not in_archive_folder(file.path, entry_id):
                folders.add(folder)
                self.files[path_id(file.path)] = file
