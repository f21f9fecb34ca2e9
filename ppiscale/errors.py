"""Errors whose message is written for the user."""


class PpiscaleError(Exception):
    """Bad input or a broken environment. The message is one line that names the cause."""


class StructureError(PpiscaleError):
    """A file cannot be read or analysed as a structure."""


class ReadError(PpiscaleError):
    """An input could not be read this time. The next run tries it again."""


def one_line(error: BaseException) -> str:
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return " ".join(text.split()) or type(error).__name__


def as_text(text: str) -> str:
    """Arrow holds only valid UTF-8, which a file's name need not be."""
    return text.encode(errors="backslashreplace").decode()
