"""Evaluations and adaptations as text for people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from biisca.analysis.metrics import TITLES

if TYPE_CHECKING:
    from biisca.analysis.adapting import Adaptation
    from biisca.analysis.evaluating import Evaluation

_NOTABLE_GAP = 0.1  # between the base rate and the labels' share
_FEW_SARCASTIC = 30


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def evaluation_text(evaluation: "Evaluation", unlabelled: int) -> str:
    """What `biisca evaluate` prints."""
    share = evaluation.sarcastic / evaluation.rows
    facts = [
        ("Model", evaluation.model),
        ("Base rate", f"{evaluation.base_rate:.3g}"),
        ("Rows", f"{evaluation.rows:,}, of which {evaluation.sarcastic:,} are labelled sarcastic ({share:.1%})"),
        ("No verdict", f"{evaluation.no_verdict:,}, counted with the base rate as their probability"),
        ("Unlabelled", f"{unlabelled:,}, skipped"),
    ]
    figures = [
        (TITLES[name], f"{figure.value:.3f}", f"{figure.low:.3f} to {figure.high:.3f}")
        if figure
        else (TITLES[name], "-", "needs both labels")
        for name, figure in evaluation.metrics.items()
    ]
    parts = [_table(facts), _table([("", "Value", "95% interval"), *figures])]
    if abs(share - evaluation.base_rate) > _NOTABLE_GAP and 0.01 <= share <= 0.99:
        parts.append(f"The labels are {share:.0%} sarcastic. To measure at that share, pass --base-rate {share:.2f}.")
    return "\n\n".join(parts)


def adaptation_text(adaptation: "Adaptation", unlabelled: int) -> str:
    """What `biisca adapt` prints."""
    own_rate = adaptation.model.base_rate
    opening = (
        f"Learnt from {counted(adaptation.rows, 'row')}, {adaptation.sarcastic:,} of them sarcastic: "
        f"the base rate is {own_rate:.3g}.\n"
        f"Skipped {counted(unlabelled, 'row')} without a label and {adaptation.no_verdict:,} without a verdict."
    )
    choice = (
        "The new head did better on rows that it had not seen, and the model has it."
        if adaptation.has_new_head
        else "The new head was not clearly better, so the model keeps the old one.\n"
        "Only the calibration and the base rate are new."
    )
    if adaptation.sarcastic < _FEW_SARCASTIC:
        choice += f"\nWith {adaptation.sarcastic} sarcastic rows, all these figures are rough. Label more to firm them."
    if adaptation.was_adapted:
        choice += (
            "\nThe starting model was adapted before. If it saw any of these rows, all these figures flatter it:"
            "\nstart from a bundled model instead, with all your labels."
        )
    figures = [
        (title, f"{adaptation.before[name]:.3f}", f"{adaptation.after[name]:.3f}") for name, title in TITLES.items()
    ]
    settings = [
        (
            f"{setting.base_rate:.3g}" + (" (default)" if setting.base_rate == own_rate else ""),
            f"{setting.flagged:.0%}",
            "-" if setting.precision is None else f"{setting.precision:.0%}",
            f"{setting.recall:.0%}",
        )
        for setting in adaptation.settings
    ]
    return "\n\n".join(
        [
            opening,
            _table([("Cross-validated", "Before", "After"), *figures]),
            choice,
            "A higher --base-rate catches more and errs more. Expect:",
            _table([("--base-rate", "Flagged", "Precision", "Recall"), *settings]),
        ]
    )


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
