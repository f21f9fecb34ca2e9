"""Keeps the stored rows of the cached views in step with the tables under them."""

from ppiscale.store.draft import Draft, column_names

ENTRIES_PER_QUERY = 5000


def refresh_caches(draft: Draft) -> None:
    """Redo the entries that changed, and all entries of a view whose SQL or models changed."""
    catalogue = draft.catalogue
    with draft.models_folder() as folder:
        signatures = {name: catalogue.signature(name, folder) for name in catalogue.cached_views}
    # Rows that this version would not keep up to date must not be trusted by another version.
    for name in draft.manifest.caches.keys() - signatures.keys():
        del draft.manifest.caches[name]
        draft.manifest.tables.pop(name, None)
    for name in sorted(catalogue.cached_views, key=lambda name: len(catalogue.upstream(name))):
        if draft.manifest.caches.get(name) != signatures[name]:
            draft.manifest.tables.pop(name, None)
            draft.outdated[name] = set(draft.query("SELECT entry_id FROM entries")[0].to_pylist())
        if name in draft.outdated:
            _recompute(draft, name, sorted(draft.outdated[name]))
            del draft.outdated[name]
        draft.manifest.caches[name] = signatures[name]


def _recompute(draft: Draft, name: str, entries: list[str]) -> None:
    view = draft.catalogue.views[name]
    parts = []
    for start in range(0, len(entries), ENTRIES_PER_QUERY):
        rows = draft.query(f"SELECT * FROM {name}", entries[start : start + ENTRIES_PER_QUERY])
        parts += draft.write(view, rows)
    draft.add_layer(column_names([view]), entries, {name: parts})
