"""From a raw comment to the words that a model reads. Every step takes time linear in the text."""

import html
import re
import unicodedata

# No model reads this much, so the middle of a longer text is dropped before it costs any time.
MAX_CHARACTERS = 20_000
_LONGEST_WORD = 2_000

_REMOVED = re.compile(r"\s*\[ ?(?:deleted|removed)(?: by \w+)? ?\]\s*", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\u200b\u2060\ufeff]|&(?:amp;)?#x200[bB];")
# ">_<" and ">5 hours" are the author's own; "> text" and ">text" are somebody else's.
_QUOTED_LINE = re.compile(r"""^[ \t]{0,8}(?:>|&gt;)(?:$|[\s>"'“*\[]|&gt;|[^\W\d_]{2}|[AI]\b).*""", re.MULTILINE)
_MAIL_HISTORY = re.compile(
    r"^(?:On (?=[^\n]{0,120}\d)(?:[^\n]{0,240}|(?=[^\n]{0,120}\d:\d\d)[^\n]{0,240}\n[^\n]{0,120})wrote:[ \t\r]*$"
    r"|-{2,20} ?(?:Original Message|Forwarded message) ?-{2}"
    r"|(?:_{10,80}\s{1,4})?From: [^\n]{1,200}\n(?:Sent|Date): [^\n]{1,200}\n(?:To|Subject): )",
    re.MULTILINE | re.IGNORECASE,
)
_MENTION = re.compile(r"(?<!\w)@\w+")
_ADDRESSEE = re.compile(r"@[\w.-]+[,:]?")
_LINK = re.compile(r"(?:https?://|\bwww\.|<URL>).*", re.IGNORECASE)
_MARKDOWN_LINK_TARGET = re.compile(r"\]\(https?://[^)]*\)?")
_STRETCHED = re.compile(r"(\D)\1{4,}")
_PLAIN_CHARACTERS = str.maketrans("‘’“”", "''\"\"", "\ufe0f\xad")


def without_quotes(reply: str) -> str:
    """Drop quoted lines and e-mail history, which are not the author's own words."""
    if "\n" in reply and (history := _MAIL_HISTORY.search(reply)):
        # Under history that is marked with ">", the author may go on writing.
        rest = reply[history.end() :]
        reply = reply[: history.start()] + (rest if rest.lstrip().startswith((">", "&gt;")) else "")
    if ">" in reply or "&gt;" in reply:
        reply = _QUOTED_LINE.sub("", reply)
    return reply


def split_words(text: str) -> list[str]:
    """The words of a text as its author wrote them; none if it is blank or was removed."""
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS // 2]} {text[-MAX_CHARACTERS // 2 :]}"
    if "&" in text:
        text = _INVISIBLE.sub("", text).replace("&nbsp;", " ")
    if not text.isascii():
        # Pre-tokenised corpora write "don ’ t". Lone surrogates would stop the tokeniser.
        text = _INVISIBLE.sub("", text).replace(" ’ ", "’").encode(errors="replace").decode()
    if "[" in text and _REMOVED.fullmatch(text):
        return []
    words = text.split()
    if words and words[0][0] == "@":
        # Leading mentions are the address, not the message, and would tell tweets from other text.
        first = next((index for index, word in enumerate(words) if not _ADDRESSEE.fullmatch(word)), 0)
        return words[first:]
    return words


def normalise_word(word: str) -> str:
    """Spell a word alike whichever platform it came from. Case and emoji are cues, and stay."""
    if len(word) > _LONGEST_WORD:
        return word  # no word but a flood, and shortening it would hide that the reply is too long
    if "&" in word:
        word = html.unescape(word)
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).translate(_PLAIN_CHARACTERS)
    if not word.isalpha():
        if "](" in word:
            word = _MARKDOWN_LINK_TARGET.sub("]", word)
        word = _MENTION.sub("@user", _LINK.sub("http", word))
    return _STRETCHED.sub(_four_times, word)


def _four_times(stretch: re.Match[str]) -> str:
    return stretch[1] * 4  # a template would be looked up for every word, which takes longer than the search
