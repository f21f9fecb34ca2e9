"""Stops a run in which a source has lost more entries than tidying or a week's obsoletions explain."""

from collections import Counter
from collections.abc import Collection, Mapping

from ppiscale.errors import PpiscaleError
from ppiscale.mirror.listing import Listing

MOST_LOSSES = 1000


def allowed_losses(n_known: int) -> int:
    """Far less than a lost disk or a broken sync. jobs/nightly.sh has the same rule for its deletions."""
    return min(MOST_LOSSES, max(n_known // 10, min(5, n_known // 2), 1))


def check_losses(
    listing: Listing,
    sources: Mapping[str, str],
    missing: Collection[str],
    unreadable: Mapping[str, str],
    max_removed: int | None,
) -> None:
    """Each source is judged alone, and then all together. `sources` are the paths of the entries that the
    store held, and `unreadable` says why each of those that could be read before now fails."""
    lost = {*missing, *unreadable}
    if len(lost) <= (1 if max_removed is None else max_removed):
        return
    known, losses = Counter[str | None](), dict[str | None, list[str]]()
    for key, path in sources.items():
        if (holders := listing.holders(path)) or key in lost:
            for holder in (*holders, None):
                known[holder] += 1
                if key in lost:
                    losses.setdefault(holder, []).append(key)
    for holder in sorted(losses, key=lambda holder: holder is None):
        keys = sorted(losses[holder])
        if len(keys) > (allowed_losses(known[holder]) if max_removed is None else max_removed):
            broken = [key for key in keys if key in unreadable]
            fate = "have disappeared" + " or can no longer be read" * bool(broken)
            example = f"{sources[broken[0]]} ({unreadable[broken[0]]})" if broken else sources[keys[0]]
            raise PpiscaleError(
                f"{len(keys):,} of {known[holder]:,} entries {fate} in {holder or 'these sources'}, such as "
                f"{example}. Is it mounted and fully synced? Nothing was changed; to drop the missing and "
                f"mark the unreadable as stale, pass --max-removed {len(lost)}"
            )
