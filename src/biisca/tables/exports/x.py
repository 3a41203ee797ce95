"""X (Twitter) API v2: pages as the API gives them, or a post a line as `twarc2 flatten` does."""

from collections.abc import Iterator

from biisca.tables.cells import Row, parse_key, parse_text
from biisca.tables.records import Record


def matches(document: Row) -> bool:
    if any(isinstance(document.get(key), list) for key in ("referenced_tweets", "edit_history_tweet_ids")):
        return "text" in document
    posts = document.get("data")
    post = posts[0] if isinstance(posts, list) and posts else posts
    if not isinstance(post, dict) or not {"id", "text"} <= post.keys() or "parent_id" in post:
        return False
    return "includes" in document or not {"author_id", "edit_history_tweet_ids", "referenced_tweets"}.isdisjoint(post)


def records(document: Row) -> Iterator[Record]:
    """The page's posts are rows. Those under `includes` only give context, and a page may have no results."""
    posts = document if "text" in document else document.get("data", []) if "meta" in document else document["data"]
    includes = document.get("includes") or {}
    names = {user["id"]: user.get("username") for user in includes.get("users", ())}
    for post in posts if isinstance(posts, list) else [posts]:
        answered = [other for other in post.get("referenced_tweets") or () if other["type"] == "replied_to"]
        row = {**post, "text": _text(post)}
        if name := names.get(post.get("author_id")):
            row.setdefault("username", name)
        yield Record(row, row["text"], parse_key(post["id"]), parse_key(answered[0]["id"]) if answered else "")
        yield from (_context(other) for other in answered if "text" in other)
    yield from map(_context, includes.get("tweets", ()))


def _context(post: Row) -> Record:
    return Record(None, _text(post), parse_key(post["id"]))


def _text(post: Row) -> str:
    """The `text` of a long post is cut short."""
    return parse_text((post.get("note_tweet") or post)["text"])
