"""The marks with which authors announce their own sarcasm."""

import re

_MARK = re.compile(
    r"""
    (?<![\w/=&:\#-])\#sarcas(?:m|tic)\b                         # a hashtag, not a URL's fragment
    | (?: (?<![\w/\\:$%€£~-])[(\[<^]{0,3}(?:\\?/|\\) | </ )     # a slash that does not follow a unit or a path
      (?:s|sarc|sarcasm)
      (?= (?:[^\w/\n]{1,4}\#\w{1,40}){0,8} [^\w/\n]{0,12} (?:$|\bedit\b) )   # and closes its line
      [)\]>]?
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LOOKALIKE = re.compile(
    r"""
    (?:https?://|\bwww\.)\S+
    | <s>[^<]{0,500}</s>                                        # HTML's strike-through
    | \d\ ?(?:k?m|ft|[kmg]i?b(?:it)?|req(?:uests)?|frames|ops|bytes|packets|tokens|rows)\ /s   # a rate, spaced
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ANY_MARK = re.compile(r"(?:[/\\]s|#sarcas)\w*", re.IGNORECASE)


def is_marked(text: str) -> bool:
    """Whether the text has a closing `/s` or the hashtag `#sarcasm`."""
    if "/" not in text and "#" not in text and "\\" not in text:
        return False
    return _MARK.search(_LOOKALIKE.sub("word", text)) is not None


def strip_marks(text: str) -> str:
    """Remove the marks, so that training and evaluation cannot read the label off the text."""
    # Removing one mark can expose another, as in "/s /s". The bound keeps a flood of them linear.
    for _ in range(8):
        if not is_marked(text):
            return text
        text = _MARK.sub("", text)
    return _ANY_MARK.sub(" ", text) if is_marked(text) else text
