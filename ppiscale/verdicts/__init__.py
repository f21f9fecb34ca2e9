"""From measurements to flags: the SQL, its named constants and the wording."""
