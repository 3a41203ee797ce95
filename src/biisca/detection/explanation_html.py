"""An explanation as HTML. The styles are inline, since notebooks drop style sheets."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from biisca.detection import explanation_layout as layout
from biisca.detection.explanation_layout import ATTENTION_COLOURS, HIGHLIGHT_COLOURS, Cell, Colour

if TYPE_CHECKING:
    from biisca.detection.explanation import Explanation

_BOX = "background:#fff;color:#111;font:14px/1.9 system-ui,sans-serif;padding:.6em .9em;overflow-wrap:anywhere"
_WORD = "color:#111;padding:.1em .15em;border-radius:.2em"
_ROW = "display:flex;flex-wrap:wrap;gap:0 1em"


def words_html(row: Iterable[Cell], colours: tuple[Colour, Colour] = HIGHLIGHT_COLOURS) -> str:
    """Words on their colours, escaped."""
    return " ".join(
        f'<span style="background:{layout.shade(cell.weight, colours)};{_WORD}">{escape(cell.text)}</span>'
        for cell in row
    )


def key_html(names: tuple[str, str], colours: tuple[Colour, Colour] = HIGHLIGHT_COLOURS) -> str:
    """What the two colours mean."""
    return words_html([Cell(names[0], 0.7), Cell(names[1], -0.7)], colours)


def explanation_html(explanation: "Explanation") -> str:
    """The headline and the highlight, with the four attention maps under them."""
    parts = [f"<strong>{escape(layout.headline(explanation))}</strong>"]
    if texts := layout.maps_of(explanation):
        parts += [_row(text.title, words_html(text.highlight)) for text in texts]
        parts.append(_row("", f"<small>{key_html(layout.HIGHLIGHT_KEY)}</small>"))
        parts.append("<details open><summary>Attention</summary>")
        for text in texts:
            parts.append(_row(f"{text.title}, forward", words_html(text.forward, ATTENTION_COLOURS)))
            parts.append(_row(f"{text.title}, backward", words_html(text.backward, ATTENTION_COLOURS)))
        parts.append(_row("", f"<small>{key_html(layout.ATTENTION_KEY, ATTENTION_COLOURS)}</small>") + "</details>")
    # The two classes keep Jupyter from reading "$5 or $6" as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{_BOX}">{"".join(parts)}</div>'


def _row(title: str, words: str) -> str:
    return (
        f'<div style="{_ROW}"><span style="width:10em;color:#555">{title}</span>'
        f'<span style="flex:1 1 16em">{words}</span></div>'
    )
