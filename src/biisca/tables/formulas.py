"""Keeping text in a CSV file from running as a spreadsheet's formula."""

import re

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"\s*[+-]?(?:(?:\d[\d.,]*+|\.\d+)(?:[eE][+-]?\d+)?%?|inf)\s*|\s*-+\s*")
_AFTER_NAME = r"[.,:;!?\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]*+"  # punctuation and emoji
_MENTION = re.compile(rf"@\w++(?:['’.-]\w++)*+{_AFTER_NAME}(?:\s++(?![(+\-*/&=^<>])|\Z)")
_CALL = re.compile(r"\w\(|\|")  # a function, or a link to another program

# Only a cell that starts with one of these can need the guard, which saves a search in nearly every cell.
FIRST_CHARACTERS = frozenset("'=+-@＝＋－＠" + "".join(filter(str.isspace, map(chr, range(0x3001)))))


def guarded(text: str) -> str:
    """The text with an apostrophe before it if it would run, or if `unguarded` would otherwise take one off."""
    return f"'{text}" if _would_run(text.lstrip("'")) else text


def unguarded(text: str) -> str:
    """The inverse of `guarded`."""
    return text[1:] if text.startswith("'") and _would_run(text.lstrip("'")) else text


def _would_run(text: str) -> bool:
    if not _FORMULA.match(text) or _NUMBER.fullmatch(text):
        return False
    return not _MENTION.match(text) or _CALL.search(text) is not None
