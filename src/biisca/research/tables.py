"""The paper's tables from our runs, as Markdown that also reads well in a terminal."""

from collections.abc import Iterator, Sequence

from biisca.research.published import OTHERS, PAPER, PAPER_PARAMETERS, PAPER_TRAINING_PAIRS, Published
from biisca.research.results import Results, Spread
from biisca.research.splits import HONEST, LEAKY, SETTINGS
from biisca.research.systems import CURVES, SYSTEMS

Row = Sequence[object]

QUICK_WARNING = "A quick trial on small samples: these figures say nothing about the paper."
_METRICS = {
    "Accuracy": "accuracy",
    "Macro F1": "f1_macro",
    "Sarcastic F1": "f1_sarcastic",
    "Precision": "precision",
    "Recall": "recall",
}
_COMPARISONS = {"ablations": "Ablations", "readings": "Readings of the paper", "batch-sizes": "Batch sizes"}


def report(results: Results) -> str:
    """Every table that the finished runs allow."""
    sections = [
        "# Bi-ISCA reproduced",
        *([f"**{QUICK_WARNING}**"] if results.quick else []),
        "Percent, as mean ± standard deviation over seeds. Precision and recall are the sarcastic class's.",
        *_section("Data (Table 1)", _data(results), "For the first seed; each cell is sarcastic / sincere."),
        *_section("Trainable parameters", _parameters(results), f"The paper counts about {PAPER_PARAMETERS:,}."),
        *_section("Test results (Table 2)", _main(results), _leak_note(results)),
    ]
    for group, title in _COMPARISONS.items():
        note = "Macro F1." + (" * is the best on validation." if group != "ablations" else "")
        sections += _section(title, _comparison(results, group), note)
    sections += _section("Learning curve", _curve(results), "Test accuracy on balanced SARC.")
    return "\n\n".join(sections) + "\n"


def _section(title: str, table: Iterator[Row], note: str) -> list[str]:
    header, *rows = ([str(cell) for cell in row] for row in table)
    if not rows:
        return []
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    text = "\n".join(f"| {' | '.join(map(str.ljust, line, widths, strict=False))} |" for line in lines)
    return [f"## {title}", *([note] if note else []), text]


def _data(results: Results) -> Iterator[Row]:
    yield "Setting", "Part", "Pairs", "Words a context", "Words a reply", "Remark"
    for setting in results.settings("main"):
        run = results.runs(setting, results.systems(setting, "main")[0])[0]
        remarks = {"test": f"{run.test_replies_in_train:.0%} of replies stand in training"}
        if setting in PAPER_TRAINING_PAIRS:
            remarks["train"] = f"the paper: {PAPER_TRAINING_PAIRS[setting]:,} with validation"
        for part, (sarcastic, sincere) in run.statistics.items():
            cells = [
                f"{a:{form}} / {b:{form}}" for a, b, form in zip(sarcastic, sincere, (",", ".1f", ".1f"), strict=True)
            ]
            yield SETTINGS[setting].title if part == "train" else "", part, *cells, remarks.get(part, "")


def _parameters(results: Results) -> Iterator[Row]:
    yield "Setting", "System", "Embeddings", "The rest", "All"
    for setting in results.settings():
        for system in ("bi-isca", "frozen", "hidden-layer", "rival"):
            if runs := results.runs(setting, system):
                counts = list(runs[0].parameters.values())
                yield SETTINGS[setting].title, SYSTEMS[system].title, *(f"{n:,}" for n in (*counts, sum(counts)))


def _main(results: Results) -> Iterator[Row]:
    yield "Setting", "System", "Seeds", *_METRICS
    for setting in results.settings("main"):
        rows: list[Row] = [
            [
                SYSTEMS[system].title,
                len(results.runs(setting, system)),
                *(results.figure(setting, system, metric) for metric in _METRICS.values()),
            ]
            for system in results.systems(setting, "main")
        ]
        rows += map(_published, [*([PAPER[setting]] if setting in PAPER else []), *OTHERS.get(setting, ())])
        for number, row in enumerate(rows):
            yield "" if number else SETTINGS[setting].title, *row


def _published(row: Published) -> Row:
    figures = (row.accuracy, row.f1, None, row.precision, row.recall)
    return [f"Published: {row.system}", "", *("" if value is None else value for value in figures)]


def _leak_note(results: Results) -> str:
    note = "Published rows are quoted from the paper, with the F1 that it calls macro; their splits are not ours."
    if systems := results.systems(LEAKY):
        leaked = Spread.of(run.test_replies_in_train for run in results.runs(LEAKY, systems[0]))
        note += (
            f"\nSplit by pair, {leaked.mean:.0f}% of the test replies also stand in training, so that the figures "
            f'measure memory. "{SETTINGS[HONEST].title}" has the same pairs without the leak.'
        )
    return note


def _comparison(results: Results, group: str) -> Iterator[Row]:
    yield "Setting", "System", "Seeds", "Validation", "Test"
    for setting in results.settings(group):
        systems = results.systems(setting, group)
        if results.runs(setting, "bi-isca"):
            systems.insert(0, "bi-isca")
        chosen = None if group == "ablations" else results.chosen(setting, systems)
        for number, system in enumerate(systems):
            yield (
                "" if number else SETTINGS[setting].title,
                SYSTEMS[system].title + (" *" if system == chosen else ""),
                len(results.runs(setting, system)),
                results.figure(setting, system, "f1_macro", "validation"),
                results.figure(setting, system, "f1_macro"),
            )


def _curve(results: Results) -> Iterator[Row]:
    curves = {system: dict(points) for system in CURVES if len(points := results.curve(system)) > 1}
    yield "Training pairs", *(SYSTEMS[system].title for system in curves)
    for pairs in sorted({pairs for curve in curves.values() for pairs in curve}):
        names = [curve.get(pairs) for curve in curves.values()]
        remark = ", long ones too" if any(name and SYSTEMS[name].long_pairs for name in names) else ""
        yield (
            f"{pairs:,}{remark}",
            *(results.figure("sarc-balanced", name, "accuracy") if name else "" for name in names),
        )
