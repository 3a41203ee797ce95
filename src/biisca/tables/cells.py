"""What one cell means as text, a context, a label, an id or a time."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from biisca.tables.limits import BadRow

Row = dict[str, Any]
Context = str | list[str] | None

# How R, pandas, databases and spreadsheets write a gap. It counts as one among ids and times, never among texts.
GAPS = frozenset(("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "NULL", "null", r"\N"))

_LABELS: dict[str, bool | None] = {
    **dict.fromkeys(("", "na", "n/a", "nan", "null")),
    **dict.fromkeys(("1", "true", "yes", "y", "sarcasm", "sarcastic"), True),
    **dict.fromkeys(("0", "false", "no", "n", "not_sarcasm", "not_sarcastic"), False),
}
_QUOTED_TURN = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST_OF_TURNS = re.compile(rf"\[(?:{_QUOTED_TURN}(?:, ?{_QUOTED_TURN})*+)?\]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_EXPONENT = re.compile(r"(\d)(?:[.,](\d+))?[eE]\+(\d\d)")


def as_json(value: Any) -> str:
    """Compact JSON, in which a date is its ISO text."""
    return _ENCODER.encode(value)


def cell_text(cell: Any) -> str:
    """A cell as a text file shows it; empty where it is missing."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if cell is True or cell is False:
        return "true" if cell else "false"
    return as_json(cell) if isinstance(cell, (list, dict)) else str(cell)


def parse_text(cell: Any) -> str:
    """A reply or a turn."""
    if isinstance(cell, list | dict):
        raise BadRow(f"a text was expected, but it has {as_json(cell)[:40]}")
    return cell_text(cell)


def parse_context(cell: Any) -> Context:
    """A text or a list of turns. In a flat file, a list is written as JSON or as pandas prints one."""
    if isinstance(cell, str) and _LIST_OF_TURNS.fullmatch(cell):
        cell = _parse_turns(cell)
    if isinstance(cell, list):
        return [parse_text(turn) for turn in cell] or None
    return parse_text(cell) or None


def _parse_turns(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)
    return text


def parse_label(cell: Any) -> bool | None:
    """Whether a label says sarcastic; None where it is blank."""
    text = cell_text(cell).strip()
    name = text.lower().replace(" ", "_")
    if name in _LABELS:
        return _LABELS[name]
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))) in (0, 1):
            return number == 1
    raise BadRow(f"the label {text[:40]!r} is none of 0/1, true/false, yes/no and SARCASM/NOT_SARCASM")


def parse_key(cell: Any) -> str:
    """An id, spelled alike wherever it stands: pandas writes `119239.0`, and Reddit `t1_` before a parent."""
    key = (cell if isinstance(cell, str) else cell_text(cell)).strip()
    if key.endswith(".0") and key[:-2].isdigit():
        return key[:-2]
    return key.removeprefix("t1_")


def parse_id(cell: Any) -> str:
    """A key, or nothing for a gap, so that gaps never match each other."""
    key = parse_key(cell)
    if "+" in key and (number := _EXPONENT.fullmatch(key)):
        first, fraction, exponent = number[1], number[2] or "", int(number[3])
        # No digit is lost if all are shown, nor where R writes 100000 as 1e+05.
        if len(fraction) == exponent < 15 or (not fraction and exponent < 10):
            return first + fraction.ljust(exponent, "0")
    return "" if key in GAPS else key


def parse_link(cell: Any, role: str) -> str:
    """The id of a parent or a conversation. One that went through a float would name none, or the wrong one."""
    key = parse_id(cell)
    if "+" in key and _EXPONENT.fullmatch(key):
        raise BadRow(f"the {role}'s id {key} has lost digits (export ids as text, or pass --{role}-column '')")
    return key
