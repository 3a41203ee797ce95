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
    previous = -1  # the last row that is not blank
    for index, row in enumerate(rows):
        if not filled[index]:
            continue
        is_set_apart, is_wider = index > previous + 1, filled[index] > widest
        # A title is narrower than the header, or a blank row follows it. Any other row is data, whatever it says.
        if (is_wider or is_set_apart) and "reply" in (roles := roles_named(row, options)):
            has_more_roles = len(roles) > best_roles
            if best is None:
                # Under a header with a few blank names, a row is wider too, and may hold the word "comment".
                is_covered = previous >= 0 and len(rows[previous]) == len(row) and 2 * filled[previous] > filled[index]
                is_header = is_set_apart or not is_covered or len(roles) > 1 or bool(options.reply_column)
            elif filled[best] == 1:  # "Comments" may be a title, and gives way to a fuller header
                is_header = has_more_roles or ((is_set_apart or previous == best) and filled[index] > 1)
            else:  # and so may "Comments, March"
                is_header = has_more_roles and previous == best and (is_set_apart or len(row) > len(rows[best]))
            if is_header:
                best, best_roles = index, len(roles)
        previous, widest = index, max(widest, filled[index])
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
