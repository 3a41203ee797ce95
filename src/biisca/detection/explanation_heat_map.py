"""Explanations as a picture, like the paper's Table 3: one column a word, one row a map."""

import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, NamedTuple

from matplotlib import rc_context
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from biisca.detection import explanation_layout as layout
from biisca.detection.explanation_layout import ATTENTION_COLOURS, HIGHLIGHT_COLOURS, Cell, Colour
from biisca.errors import BiiscaError
from biisca.outputs import check_output, replacing

if TYPE_CHECKING:
    from biisca.detection.explanation import Explanation

# Lengths are in points.
_WIDTH, _MARGIN, _LABELS, _LINE, _GAP, _PADDING = 600, 10, 104, 17, 7, 4
_HEADLINE_CHARACTERS = 90
_FONT = FontProperties(family=["DejaVu Sans", "sans-serif"], size=9)
_PAPER_NAMES = {"Context": "CcR", "Reply": "RcC"}  # "comment contextualised on reply", and the reverse


class _Line(NamedTuple):
    label: str
    row: Sequence[Cell] = ()
    colours: tuple[Colour, Colour] = HIGHLIGHT_COLOURS
    gap: float = 0  # above it


def heat_map(explanations: Sequence["Explanation"]) -> Figure:
    """Draw one or more explanations under one another."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of emoji that the font lacks
        lines = [line for explanation in explanations for line in _lines(explanation)]
        key = [Cell(name, weight) for name, weight in zip(layout.HIGHLIGHT_KEY, (0.7, -0.7), strict=True)]
        attention_key = [cell._replace(text=name) for cell, name in zip(key, layout.ATTENTION_KEY, strict=True)]
        return _draw([*lines, _Line("Key", key, gap=2 * _GAP), _Line("", attention_key, ATTENTION_COLOURS)])


def check_heat_map_output(path: Path, *, overwrite: bool) -> None:
    """Refuse a path at which no heat map can be written."""
    if path.suffix.lower() not in (".svg", ".png"):
        raise BiiscaError(f"A heat map's name ends in .svg or .png, and {path.name} does not.")
    check_output(path, overwrite=overwrite)


def save_heat_map(
    explanations: Sequence["Explanation"], path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write `heat_map` as SVG or PNG. An SVG file keeps words as text, so that a browser supplies the emoji."""
    check_heat_map_output(Path(path), overwrite=overwrite)
    figure = heat_map(explanations)
    with (
        replacing(Path(path)) as draft,
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "biisca"}),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        figure.savefig(draft, format=Path(path).suffix[1:].lower(), dpi=160, metadata={"Date": None})
        if Path(path).suffix.lower() == ".svg":  # so that it shrinks to fit a narrow screen
            draft.write_bytes(draft.read_bytes().replace(b"<svg ", b'<svg style="max-width:100%" ', 1))


def _lines(explanation: "Explanation") -> Iterator[_Line]:
    for number, line in enumerate(wrap(layout.headline(explanation), _HEADLINE_CHARACTERS)):
        yield _Line(line, gap=0 if number else _GAP)
    for text in layout.maps_of(explanation):
        name = _PAPER_NAMES[text.title]
        for part in _wrapped(text.highlight):
            yield _Line(f"{text.title}: highlight", text.highlight[part], gap=_GAP)
            yield _Line(f"{name}, forward", text.forward[part], ATTENTION_COLOURS)
            yield _Line(f"{name}, backward", text.backward[part], ATTENTION_COLOURS)


def _wrapped(row: list[Cell]) -> Iterator[slice]:
    start, used = 0, 0.0
    for index, cell in enumerate(row):
        width = _cell_width(cell)
        if used and used + width > _WIDTH - _LABELS - _MARGIN:
            yield slice(start, index)
            start, used = index, 0.0
        used += width
    yield slice(start, len(row))


def _cell_width(cell: Cell) -> float:
    return float(text_to_path.get_text_width_height_descent(cell.text, _FONT, ismath=False)[0]) + 2 * _PADDING


def _draw(lines: list[_Line]) -> Figure:
    height = sum(_LINE + line.gap for line in lines) + _MARGIN
    figure = Figure(figsize=(_WIDTH / 72, height / 72), facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    boxes, top = [], 0.0

    def write(text: str, left: float, **style: str) -> None:
        baseline = top + 0.7 * _LINE
        axes.text(left, baseline, text, fontproperties=_FONT, parse_math=False, usetex=False).set(**style)

    for line in lines:
        top += line.gap
        write(line.label, _MARGIN, color="#555" if line.row else "#111", weight="normal" if line.row else "bold")
        left = float(_LABELS)
        for cell in line.row:
            width, colour = _cell_width(cell), layout.shade(cell.weight, line.colours)
            boxes.append(Rectangle((left, top), width, _LINE, facecolor=colour, edgecolor="#e4e4e4", linewidth=0.5))
            write(cell.text, left + width / 2, color="#111", horizontalalignment="center")
            left += width
        top += _LINE
    axes.add_collection(PatchCollection(boxes, match_original=True))
    return figure
