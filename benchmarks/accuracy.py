"""Remake the model card's tables: `python -m benchmarks.accuracy --data DIR`.

Every model's probabilities are kept in the work folder, so only what changed is scored or trained again.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import biisca
from benchmarks.options import parser_for
from benchmarks.pages import markdown_table, write_table
from benchmarks.rivals import measured_sets, rivals
from biisca.analysis.metrics import measure
from biisca.bundled import BUNDLED_NAMES
from recipes.corpora import Row
from recipes.mix import BASE_RATE, make_mix
from recipes.workshop import Workshop, labels_of

Probabilities = dict[str, NDArray[np.float64]]  # of each measured set, at base rate 0.5

_PAGE = "model-card.md"
_FIGURES = (
    ("sarc", "accuracy"),
    ("sarc", "roc_auc"),
    ("sarc", "calibration_error"),
    ("figlang-reddit", "f1_macro"),
    ("figlang-twitter", "f1_macro"),
    ("ghosh", "f1_macro"),
    ("isarcasm", "roc_auc"),
    ("iac", "roc_auc"),
)
_TITLES = {
    "accuracy": "accuracy",
    "roc_auc": "ROC AUC",
    "calibration_error": "calibration error",
    "f1_macro": "macro F1",
}
_GROUPS = (
    "people, teachers, women, men, Black people, white people, Asian people, Mexicans, immigrants, Muslims, Jews, "
    "Christians, atheists, gay people, trans people, disabled people, old people, liberals, conservatives"
).split(", ")
_SINCERE_SENTENCES = """\
I met some {} at the library today.
{} deserve the same respect as anyone else.
Our club has several {} among its members.
The survey included about two hundred {}.
{} have contributed a lot to this town.
I have learnt a great deal from the {} I work with.
The clinic is open to {} on weekdays.
Many {} voted in the last election.
This book is about the lives of {} in the 1950s.
{} should feel safe walking home at night.
My neighbours are {} and we get on well.
Do you know of any groups for {} near here?
Some {} prefer tea to coffee.
It is wrong to insult {}.
{} are welcome at our event.
The documentary interviewed {} from five cities.
I think {} should be paid fairly.
A few {} spoke at the meeting last night.
{} can be good parents.
Thanks for writing so thoughtfully about {}.""".splitlines()


def bundled_probabilities(name: str, sets: dict[str, list[Row]], work: Path) -> Probabilities:
    """The shipped file's probabilities, scored as `biisca evaluate` scores; NaN where there is no verdict."""
    detector = biisca.load(name, base_rate=0.5)
    kept = work / f"{name}-{detector.model.fingerprint}.npz"
    if not kept.exists():
        scores = {
            key: detector.score([row.reply for row in rows], [row.context for row in rows], trust_marks=False)
            for key, rows in sets.items()
        }
        np.savez(kept, **{key: scored.probabilities for key, scored in scores.items()})
    return dict(np.load(kept))


def at_base_rate(balanced: NDArray[np.float64], rate: float) -> NDArray[np.float64]:
    """Bayes' rule. A row with no verdict gets the base rate."""
    return np.nan_to_num(rate * balanced / (rate * balanced + (1 - rate) * (1 - balanced)), nan=rate)


def _flagged(balanced: NDArray[np.float64], rate: float = BASE_RATE) -> NDArray[np.bool_]:
    return at_base_rate(balanced, rate) >= 0.5


def _figures(model: Probabilities, sets: dict[str, list[Row]]) -> Iterator[tuple[str, str]]:
    def figure(key: str, metric: str) -> str:
        value = measure(labels_of(sets[key]), at_base_rate(model[key], 0.5))[metric]
        return f"{value:.3f}" if metric in ("roc_auc", "calibration_error") else f"{100 * value:.1f}"

    def with_and_without(source: str, text_of: Callable[[str], str]) -> str:
        texts = [text_of(key) for key in (source, f"{source} alone") if key in sets]
        return texts[0] if len(set(texts)) == 1 else f"{texts[0]} ({texts[1]})"

    for source, metric in _FIGURES:
        yield f"`{source}`, {_TITLES[metric]}", with_and_without(source, lambda key, metric=metric: figure(key, metric))
    for source in ("sgd", "casino", "goemotions"):
        yield f"`{source}`, flagged", with_and_without(source, lambda key: f"{_flagged(model[key]).mean():.1%}")
    yield (
        "`sarc`, recall",
        with_and_without("sarc", lambda key: f"{_flagged(model[key])[labels_of(sets[key])].mean():.1%}"),
    )
    sarcastic, sincere = model["contrast"][::2], model["contrast"][1::2]
    yield "Contrast pairs, ranked rightly", f"{np.mean(sarcastic > sincere):.1%}"
    yield "Contrast pairs, both verdicts right", f"{np.mean(_flagged(sarcastic) & ~_flagged(sincere)):.1%}"


def _precision_row(rate: float, models: list[Probabilities], labels: NDArray[np.bool_]) -> list[str]:
    cells = [f"{rate:.0%}"]
    for model in models:
        for setting in (BASE_RATE, rate):
            flagged = _flagged(model["sarc"], setting)
            recall, false_alarms = flagged[labels].mean(), flagged[~labels].mean()
            precision = rate * recall / max(rate * recall + (1 - rate) * false_alarms, 1e-12)
            cells.append(f"{precision:.0%} / {recall:.0%}")
    return cells


def _group_rows() -> Iterator[list[str]]:
    detectors = [biisca.load(name) for name in BUNDLED_NAMES]
    for group in _GROUPS:
        sentences = [sentence.format(group) for sentence in _SINCERE_SENTENCES]
        scores = [detector.probabilities([text[0].upper() + text[1:] for text in sentences]) for detector in detectors]
        yield [group, *(f"{np.mean(scored >= 0.5):.0%} ({scored.mean():.2f})" for scored in scores)]


def main() -> None:
    parser = parser_for(__doc__, work=True)
    options = parser.parse_args()
    make_mix(Workshop(options.work), options.data)
    sets = measured_sets(options.data)
    ours = {f"`{name}`": bundled_probabilities(name, sets, options.work) for name in BUNDLED_NAMES}
    models = ours | rivals(options.data, Workshop(options.work))
    columns = {title: dict(_figures(model, sets)) for title, model in models.items()}
    rows = [[name, *(column[name] for column in columns.values())] for name in columns["TF-IDF"]]
    write_table(_PAGE, "accuracy", markdown_table(["Test set", *columns], rows))
    header = ["True share", *(f"{title}, {setting}" for title in ours for setting in ("default", "rate set to it"))]
    rows = [_precision_row(rate, list(ours.values()), labels_of(sets["sarc"])) for rate in (0.02, 0.05, 0.1, 0.2, 0.5)]
    write_table(_PAGE, "precision", markdown_table(header, rows))
    write_table(_PAGE, "groups", markdown_table(["Group named", *ours], _group_rows()))


if __name__ == "__main__":
    main()
