"""Finding the header of a table that may have a title above it."""

from collections.abc import Sequence

from biisca.tables.columns import roles_named
from biisca.tables.options import ReadOptions

ROWS_SEARCHED = 30


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """The index of the header among a table's first rows; None if all are blank."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    best: int | None = None
    best_roles = widest = 0
    for index, row in enumerate(rows):
        is_set_apart = index > 0 and not filled[index - 1]
        # A title is narrower than the header, or a blank row follows it. Any other row is data, whatever it says.
        if filled[index] > widest or (filled[index] and is_set_apart and (best is None or filled[best] == 1)):
            roles = roles_named(row, options)
            # "Comments" alone may be a title, and gives way to a fuller header.
            follows = is_set_apart or index - 1 == best
            is_fuller = len(roles) > best_roles or (follows and filled[index] > 1)
            if "reply" in roles and (best is None or (filled[best] == 1 and is_fuller)):
                best, best_roles = index, len(roles)
        widest = max(widest, filled[index])
    if best is not None:
        return best
    return next((index for index, count in enumerate(filled) if count and count >= min(widest, 2)), None)


def unique_names(header: Sequence[str]) -> list[str]:
    """The header's names. A repeated one gets its column's number, so that no column is lost."""
    names: dict[str, None] = {}
    present = set(header)
    for number, name in enumerate(header, 1):
        if name in names:
            name = f"{name or 'column'}_{number}"
            while name in present or name in names:
                name += "_"
        names[name] = None
    return list(names)
