"""The report's charts, as inline SVG. No text of the user's goes into them."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from biisca.analysis.report.timeline import Timeline
from biisca.detection.results import THRESHOLD

PERIOD_NAMES = {"hour": "%d %b %H:%M", "day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y", "year": "%Y"}

_FLAGGED, _PLAIN, _TEXT = "#d9641e", "#9aa7b5", "#46505c"
# Text in an SVG shrinks with it, so a narrow screen gets a drawing of its own. In inches, with its date labels.
_SIZES = {"wide": (8.4, 2.7, 7), "narrow": (3.6, 2.4, 3)}
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "biisca",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": _PLAIN,
    "axes.labelcolor": _TEXT,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "xtick.color": _TEXT,
    "ytick.color": _TEXT,
    "ytick.left": False,
}


def timeline_chart(timeline: Timeline) -> dict[str, str]:
    """The share flagged in each period, with its interval."""
    seconds = np.array(timeline.starts, "datetime64[s]").astype(float)
    values = np.array([share.value for share in timeline.shares], float)
    low, high = np.array([share.interval for share in timeline.shares]).T

    def draw(axes: Axes, labels: int) -> None:
        axes.vlines(seconds, low, high, color=_FLAGGED, alpha=0.3, linewidth=4)
        axes.plot(seconds, values, color=_FLAGGED, marker="o", markersize=3.5, linewidth=1.4, clip_on=False)
        gap = np.ptp(seconds) / labels
        ticks = [0]
        for index, second in enumerate(seconds):
            if second - seconds[ticks[-1]] > gap:
                ticks.append(index)
        axes.set_xticks(
            seconds[ticks], [timeline.starts[index].strftime(PERIOD_NAMES[timeline.unit]) for index in ticks]
        )
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    return _drawings(draw)


def spread_chart(counts: list[int]) -> dict[str, str]:
    """How many rows have each probability."""
    starts = np.arange(len(counts)) / len(counts)

    def draw(axes: Axes, _labels: int) -> None:
        colours = [_FLAGGED if start >= THRESHOLD else _PLAIN for start in starts]
        axes.bar(starts, counts, 1 / len(counts), align="edge", color=colours, edgecolor="white")
        axes.axvline(THRESHOLD, color=_TEXT, linewidth=0.8, linestyle=":")
        axes.text(THRESHOLD + 0.02, 0.92, "flagged", color=_FLAGGED, transform=axes.get_xaxis_transform())
        axes.set(xlim=(0, 1), xlabel="Probability of sarcasm", ylabel="Comments")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))

    return _drawings(draw)


def _drawings(draw: Callable[[Axes, int], None]) -> dict[str, str]:
    drawings = {}
    for name, (width, height, labels) in _SIZES.items():
        with style.context(["default", _STYLE]):
            figure = Figure((width, height), layout="constrained")
            draw(figure.add_subplot(), labels)
            svg = io.StringIO()
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        drawings[name] = svg.getvalue()[svg.getvalue().index("<svg") :]
    return drawings
