"""YouTube Data API v3: comment threads and comments, alone or in a list response."""

import html
import re
from collections.abc import Iterator

from biisca.tables.cells import Row, cell_text, parse_key, parse_text
from biisca.tables.records import Record

_LINE_BREAK = re.compile(r"<br ?/?>")
_TAG = re.compile(r"</?(?:a|b|i|s|del)(?: [^<>]*+)?>")  # only YouTube's own, as plain text may hold a "<"


def matches(resource: Row) -> bool:
    return cell_text(resource.get("kind")).startswith("youtube#comment")


def records(resource: Row) -> Iterator[Record]:
    """A row for each comment. A reply's parent is its top-level comment."""
    if "snippet" not in resource:
        for item in resource["items"]:
            yield from records(item)
    elif top := resource["snippet"].get("topLevelComment"):
        yield _comment(top, None)
        yield from (_comment(reply, top["id"]) for reply in (resource.get("replies") or {}).get("comments", ()))
    else:
        yield _comment(resource, None)


def _comment(comment: Row, top_id: str | None) -> Record:
    snippet = comment["snippet"]
    text = parse_text(snippet.get("textOriginal"))
    text = text or html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", parse_text(snippet["textDisplay"]))))
    parent = snippet.get("parentId", top_id)
    row = {"id": comment["id"], "parentId": parent, "text": text, **snippet}
    return Record(row, text, parse_key(comment["id"]), parse_key(parent))
