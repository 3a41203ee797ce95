"""Reddit: Pushshift and Arctic Shift dumps, and the API's listings."""

from collections.abc import Iterator

from biisca.tables.cells import Row, cell_text, parse_text
from biisca.tables.columns import roles_named
from biisca.tables.options import DEFAULT_OPTIONS
from biisca.tables.records import Record

_REMOVED = ("[deleted]", "[removed]")


def is_dumped(thing: Row) -> bool:
    is_comment = "body" in thing and cell_text(thing.get("parent_id")).startswith(("t1_", "t3_"))
    # A table may hold each comment's post beside it.
    is_post = "title" in thing and "selftext" in thing and "reply" not in roles_named(thing, DEFAULT_OPTIONS)
    return "id" in thing and (is_comment or is_post)


def dumped_records(thing: Row) -> tuple[Record]:
    """A comment or a post. A post's id keeps its `t3_`, since a comment may have the same one."""
    key = parse_text(thing["id"])
    if thing.get("parent_id") or thing.get("body") or not thing.get("title"):
        parent = parse_text(thing.get("parent_id")).removeprefix("t1_")
        return (Record(thing, parse_text(thing.get("body")), key.removeprefix("t1_"), parent),)
    parts = (parse_text(thing["title"]), parse_text(thing.get("selftext")))
    text = "\n\n".join(part for part in parts if part and part not in _REMOVED)
    return (Record({**thing, "body": text}, text, f"t3_{key.removeprefix('t3_')}"),)


def is_listing(thing: Row) -> bool:
    return thing.get("kind") in ("Listing", "t1", "t3") and isinstance(thing.get("data"), dict)


def listing_records(thing: Row) -> Iterator[Record]:
    """Each post and comment before its replies. A `more` stub holds no text."""
    fields = thing["data"]
    if thing["kind"] == "Listing":
        for child in fields["children"]:
            yield from listing_records(child)
    elif thing["kind"] in ("t1", "t3"):
        yield from dumped_records({name: cell for name, cell in fields.items() if name != "replies"})
        if fields.get("replies"):
            yield from listing_records(fields["replies"])
