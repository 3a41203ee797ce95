"""The reproduction in one picture: each setting's results, and the learning curve on SARC."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from biisca.outputs import replacing
from biisca.research.published import PAPER, PAPER_TRAINING_PAIRS
from biisca.research.results import Results
from biisca.research.splits import SETTINGS, VALIDATION_SHARE
from biisca.research.systems import CURVES, SYSTEMS
from biisca.research.tables import QUICK_WARNING

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = {"bi-isca": "#0072B2", "rival": "#56B4E9", "tfidf": "#E69F00", "majority": "#999999", "combined": "#009E73"}
_PAPER_MARK = {"marker": "D", "color": "black", "linestyle": "none", "label": "The paper's figure"}
_BAR = 0.2


def save_figure(results: Results, path: Path) -> None:
    """Write the picture, in the format that the path's extension names."""
    curves = [system for system in CURVES if len(results.curve(system)) > 1]
    figure = Figure(figsize=(12 if curves else 7, 5.2), layout="constrained")
    panels = figure.subplots(1, 2 if curves else 1, squeeze=False)[0]
    _draw_settings(panels[0], results)
    if curves:
        _draw_curves(panels[1], results, curves)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    legend = {label: handle for axes in panels for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    if legend:
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=3, frameon=False)
    if results.quick:
        figure.suptitle(QUICK_WARNING)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)


def _draw_settings(axes: Axes, results: Results) -> None:
    settings = results.settings("main")
    for row, setting in enumerate(settings):
        for place, system in enumerate(results.systems(setting, "main")):
            score = results.figure(setting, system, "f1_macro")
            style = {"xerr": score.deviation, "color": _COLOURS[system], "label": SYSTEMS[system].title}
            bars = axes.barh(row + (place - 1.5) * _BAR, score.mean, _BAR, **style)  # type: ignore[arg-type]
            axes.bar_label(bars, fmt="%.1f", label_type="center", fontsize=7, color="white", fontweight="bold")
        if setting in PAPER:
            axes.plot(PAPER[setting].f1, row - 1.5 * _BAR, **_PAPER_MARK)  # type: ignore[arg-type]
    axes.set_yticks(range(len(settings)), [SETTINGS[setting].title.replace(", ", ",\n") for setting in settings])
    axes.set(xlim=(0, 100), xlabel="Test macro F1 (%)", title="Each setting")
    axes.invert_yaxis()


def _draw_curves(axes: Axes, results: Results, curves: list[str]) -> None:
    ticks: set[int] = set()
    for system in curves:
        sizes, names = zip(*results.curve(system), strict=True)
        scores = [results.figure("sarc-balanced", name, "accuracy") for name in names]
        means, deviations = [score.mean for score in scores], [score.deviation or 0 for score in scores]
        axes.errorbar(sizes, means, deviations, marker="o", color=_COLOURS[system], label=SYSTEMS[system].title)
        ticks.update(sizes)
    paper_pairs = PAPER_TRAINING_PAIRS["sarc-balanced"] * (1 - VALIDATION_SHARE)
    axes.plot(paper_pairs, PAPER["sarc-balanced"].accuracy or 0, **_PAPER_MARK)  # type: ignore[arg-type]
    axes.set(xscale="log", xlabel="Training pairs", ylabel="Test accuracy (%)", title="Learning curve, balanced SARC")
    axes.set_xticks(sorted(ticks), [f"{size:,}" for size in sorted(ticks)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)
