"""What a folder without a manifest is: new, a store that has lost its manifest, or somebody else's."""

import json
import re
from contextlib import suppress

from ppiscale.store.location import Location, StoreError
from ppiscale.store.manifest import MANIFEST, RETIRED, RETIRED_NAME, SPARE, Manifest, read_manifest

OWN_FOLDERS = {"parts", "journal", RETIRED, "leases", "reviews"}
OWN_FILE = re.compile(
    rf"lock|{MANIFEST}|{SPARE}|{RETIRED_NAME}|parts/\w+/[0-9a-f]{{32}}\.parquet|leases/\d{{12}}\.json"
    r"|journal/\d+-\w+-\d+-[0-9a-f]{32}\.json|reviews/\d{8}T\d{6}-[0-9a-f]{12}\.json"
)
# What file systems, file managers and interrupted writes leave in a folder that its owner calls empty.
LITTER = re.compile(r"(.*/)?(lost\+found|\.DS_Store|\.(git)?keep|\.snapshot|\.[0-9a-f]{32}\.partial|)")


def check_is_new(location: Location) -> None:
    """Raise unless a first run may start, or go on, in this folder that has no manifest."""
    top = [name for name in location.top_names() if not LITTER.fullmatch(name)]
    files = [name for folder in OWN_FOLDERS.intersection(top) for name in location.sizes(folder)]
    if _was_published(files):
        if location.exists(MANIFEST):  # by another writer, just now
            return
        raise lost_manifest(location)
    foreign = [name for name in {*top} - OWN_FOLDERS | {*files} if not OWN_FILE.fullmatch(name)]
    if "lock" in top and not _is_our_lock(location):
        foreign.append("lock")
    if foreign := [name for name in foreign if not LITTER.fullmatch(name)]:
        raise StoreError(
            f"{location.url} is not a ppiscale store and is not empty: it holds {min(foreign)}. "
            "Give --store a new or empty folder"
        )


def has_lost_manifest(location: Location) -> bool:
    return _was_published(
        [name for folder in (RETIRED, "journal", "parts/runs") for name in location.sizes(folder)]
    )


def lost_manifest(location: Location) -> StoreError:
    if last_manifest(location):
        remedy = f"`ppiscale verify --store {location.url} --repair` recovers it from {RETIRED}/"
    else:
        remedy = (
            f"{RETIRED}/ has no copy to recover: restore it from a backup, or copy reviews/ to a new store"
        )
    return StoreError(f"the store {location.url} has lost its {MANIFEST}; nothing was changed. {remedy}")


def last_manifest(location: Location) -> Manifest | None:
    """The latest whole copy in `retired/`."""
    copies = []
    for name in location.sizes(RETIRED):
        if name == SPARE or re.fullmatch(RETIRED_NAME, name):
            with suppress(StoreError):
                copies.append(read_manifest(location, name))
    return max(filter(None, copies), key=lambda manifest: manifest.snapshot, default=None)


def _was_published(files: list[str]) -> bool:
    """A first run writes `runs` last of all, and its receipts stay until it has published."""
    own = [name for name in files if OWN_FILE.fullmatch(name)]

    def holds(prefix: str) -> bool:
        return any(name.startswith(prefix) for name in own)

    return holds(RETIRED) or (holds("parts/runs/") and not holds("journal/1-"))


def _is_our_lock(location: Location) -> bool:
    try:
        return not (data := location.read("lock")) or json.loads(data).keys() == {"host", "pid", "expires"}
    except ValueError, AttributeError, StoreError:
        return False
