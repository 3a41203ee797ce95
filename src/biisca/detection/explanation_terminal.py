"""An explanation in a terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Group
from rich.table import Table
from rich.text import Text

from biisca.detection import explanation_layout as layout
from biisca.detection.explanation_layout import ATTENTION_COLOURS, HIGHLIGHT_COLOURS, Cell, Colour

if TYPE_CHECKING:
    from biisca.detection.explanation import Explanation

_FAINTEST = 0.1  # below this a word keeps the terminal's own colours, dark or light
_LISTED_WORDS = 3


def coloured(explanation: "Explanation") -> Group:
    """The highlight and the attention maps. The strongest words are named too, for where there is no colour."""
    headline = Text(layout.headline(explanation), style="bold")
    texts = layout.maps_of(explanation)
    if not texts:
        return Group(headline)
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for text in texts:
        grid.add_row(text.title, _words(text.highlight, HIGHLIGHT_COLOURS))
    for name, sign in zip(layout.HIGHLIGHT_KEY, (1, -1), strict=True):
        grid.add_row(name.capitalize(), _strongest([cell for text in texts for cell in text.highlight], sign))
    grid.add_row()
    grid.add_row("Attention", _words(map(Cell, ("positive", "negative"), (0.7, -0.7), strict=True), ATTENTION_COLOURS))
    for text in texts:
        grid.add_row(f"{text.title}, forward", _words(text.forward, ATTENTION_COLOURS))
        grid.add_row(f"{text.title}, backward", _words(text.backward, ATTENTION_COLOURS))
    return Group(headline, Text(), grid)


def _strongest(row: list[Cell], sign: int) -> Text:
    pushing = sorted((cell for cell in row if sign * cell.weight >= _FAINTEST), key=lambda cell: -abs(cell.weight))
    return _words(pushing[:_LISTED_WORDS], HIGHLIGHT_COLOURS, separator="  ") or Text("no word", style="dim")


def _words(row: Iterable[Cell], colours: tuple[Colour, Colour], separator: str = " ") -> Text:
    return Text(separator).join(
        Text(cell.text, f"black on {layout.shade(cell.weight, colours)}" if abs(cell.weight) >= _FAINTEST else "")
        for cell in row
    )
