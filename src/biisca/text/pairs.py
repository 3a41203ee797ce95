"""From what callers pass to the words of each (context, reply) pair, and each reply's status."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal

from biisca.errors import BiiscaError
from biisca.text.cleaning import split_words, without_quotes
from biisca.text.language import is_plainly_foreign
from biisca.text.marks import is_marked, strip_marks

Status = Literal["empty", "marked", "not_english", "truncated", "ok"]
Words = list[str]


@dataclass(frozen=True)
class PreparedPairs:
    """Pairs as words. `truncated` is not among the statuses yet: only a tokeniser knows."""

    contexts: list[Words]
    replies: list[Words]
    statuses: list[Status]


def as_list(column: Any, name: str) -> list[Any]:
    """A list from a list, an array, or a pandas, Polars or Arrow column."""
    if isinstance(column, list):
        return column
    is_table = len(getattr(column, "shape", ())) > 1 and (name == "replies" or hasattr(column, "columns"))
    if is_table or isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise BiiscaError(f"{name} must be a list or a column with one entry a pair, not {type(column).__name__}.")
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def aligned(replies: Any, contexts: Any) -> tuple[list[Any], list[Any]]:
    """Replies and contexts as two lists of one length."""
    reply_list = as_list(replies, "replies")
    context_list = [None] * len(reply_list) if contexts is None else as_list(contexts, "contexts")
    if len(context_list) != len(reply_list):
        raise BiiscaError(
            f"There are {len(reply_list)} replies and {len(context_list)} contexts. Give None where one is missing."
        )
    return reply_list, context_list


def as_text(cell: Any) -> str:
    """A cell's text; empty for None, NaN and pandas' missing values."""
    if isinstance(cell, str):
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(cell, Iterable):
        raise BiiscaError(f"Expected text, but got {type(cell).__name__}. Pass each reply or turn as one string.")
    return "" if cell != cell else str(cell)


def context_words(context: Any, turns: int) -> Words:
    """The words of the last `turns` turns. A deleted parent is not replaced by what stood before it."""
    if isinstance(context, str):
        return split_words(context)
    if not isinstance(context, Iterable) or isinstance(context, bytes | Mapping | Set):
        return split_words(as_text(context))
    given = [text for turn in context if (text := as_text(turn)).strip()]
    return [word for text in given[-turns:] for word in split_words(text)]


def prepare_pairs(
    replies: list[Any],
    contexts: list[Any],
    *,
    turns: int = 1,
    trust_marks: bool = True,
    english_only: bool = True,
) -> PreparedPairs:
    """Clean each pair. A reply's marks are removed; without `trust_marks` they do not set its status either."""
    reply_words: list[Words] = []
    statuses: list[Status] = []
    for reply in replies:
        text = without_quotes(as_text(reply))
        status: Status = "ok"
        if is_marked(text):
            text = strip_marks(text)
            status = "marked" if trust_marks else "ok"
        words = split_words(text)
        if status == "ok":
            if not words:
                status = "empty"
            elif english_only and is_plainly_foreign(text, words):
                status = "not_english"
        reply_words.append(words)
        statuses.append(status)
    return PreparedPairs([context_words(context, turns) for context in contexts], reply_words, statuses)
