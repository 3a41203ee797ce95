"""What the readers refuse, well above real use."""

from collections.abc import Callable

MAX_ROW_CHARACTERS = 10_000_000
MAX_DOCUMENT_CHARACTERS = 250_000_000  # one JSON value that holds many rows, such as a Discord channel
MAX_NESTING = 200
MAX_COLUMNS = 16_000  # with the results, this still fits a sheet

ROW_TOO_LONG = f"the row is longer than {MAX_ROW_CHARACTERS:,} characters"
TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"

# Called with a line's number and its fault. It either raises, or returns so that the line is skipped.
OnBadLine = Callable[[int, str], None]


class BadRow(ValueError):
    """A fault of one row. Whoever knows the row's place passes it to an `OnBadLine`."""
