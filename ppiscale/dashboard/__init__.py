"""The review dashboard: one module a page, over a store that is followed as runs publish."""
