"""Chooses among the editions of one entry: its files in several trees, formats or versions of a mirror."""

from collections.abc import Mapping, Sequence

from ppiscale.mirror import layouts
from ppiscale.mirror.contents import Contents
from ppiscale.mirror.sources import File


def by_name(file: File) -> tuple[object, ...]:
    """Higher is better, as far as the path alone can tell."""
    return layouts.preference(file.path), layouts.is_entry_level(file.path), file.path


def contenders(editions: Sequence[File]) -> list[File]:
    """Those that only their revisions can decide between, from editions sorted `by_name`, the best first.

    A whole mirror has each entry three or four times, so this must nearly always leave one.
    """
    best, *others = editions
    if not others or not layouts.in_archive_folder(best.path):
        return [best]
    found, best_format = [best], layouts.preference(best.path)[0]
    for file in others:
        own_format = layouts.preference(file.path)[0]
        is_link = any((file.size, file.version) == (other.size, other.version) for other in found)
        is_beside = any(layouts.folder_of(file.path) == layouts.folder_of(other.path) for other in found)
        is_later_legacy = (best_format, own_format) == (
            layouts.FORMAT_RANK["cif"],
            layouts.FORMAT_RANK["pdb"],
        ) and file.modified > best.modified
        if not is_link and not is_beside and (own_format == best_format or is_later_legacy):
            found.append(file)
    return found


def newest(files: Sequence[File], contents: Mapping[str, Contents], measured: Mapping[str, str]) -> File:
    """`measured` is the revision that a file had when it was measured. If it has been damaged since, it
    still beats an older copy, whose results would pass for a correction."""

    def rank(file: File) -> tuple[object, ...]:
        found = contents.get(file.path)
        revised = (found and found.revised) or measured.get(file.path, "")
        preference, is_entry_level, path = by_name(file)
        return revised, preference, bool(found and found.revised), is_entry_level, file.modified, path

    return max(files, key=rank)
