"""Errors whose message is written for the user."""


class PpiscaleError(Exception):
    """Bad input or a broken environment. The message is one line that names the cause."""


class StructureError(PpiscaleError):
    """A file cannot be read or analysed as a structure."""
