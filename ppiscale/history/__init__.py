"""What has happened to a store: its runs, their changes, and the curators' reviews."""
