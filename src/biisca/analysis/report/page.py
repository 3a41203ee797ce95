"""Writing the report."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from biisca import __version__
from biisca.analysis.report import charts, sentiment
from biisca.analysis.report.examples import Example
from biisca.analysis.report.findings import Findings, gather
from biisca.analysis.report.options import ReportOptions
from biisca.analysis.scorers import Scorer
from biisca.detection import explanation_layout as layout
from biisca.detection.explanation_html import key_html, words_html
from biisca.errors import BiiscaError
from biisca.outputs import check_output, replacing
from biisca.tables.options import DEFAULT_OPTIONS, ReadOptions
from biisca.tables.reading import Paths, Remark, path_list, silent
from biisca.text.cleaning import split_words
from biisca.text.pairs import context_words

_DEFAULT_REPORT = ReportOptions()
_MODELS_NAMED = 5
_PLAIN_CHARACTERS = 600


def write_report(
    scored: Paths,
    output: str | Path,
    options: ReportOptions = _DEFAULT_REPORT,
    reading: ReadOptions = DEFAULT_OPTIONS,
    *,
    overwrite: bool = False,
    remark: Remark = silent,
) -> Findings:
    """Write the page for one or more scored files, and return its figures."""
    paths, output = path_list(scored), Path(output)
    if output.suffix.lower() not in (".html", ".htm"):
        raise BiiscaError(f"The report is a web page. End its name with .html, not {output.name!r}.")
    check_output(output, overwrite=overwrite, inputs=paths)
    findings = gather(paths, options, reading, remark)
    notes = findings.column_note, findings.sentiment_source, findings.timeline_note, findings.highlight_note
    for note in filter(None, notes):
        remark(note)
    # Only the files' names: the page will be sent on, and their folders are nobody's business.
    source = ", ".join("standard input" if path == Path("-") else path.name for path in paths)
    page = _render(findings, options.title or "Sarcasm report", source, reading.where)
    with replacing(output) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return findings


def _render(findings: Findings, title: str, source: str, where: Sequence[str]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "percent": _percent,
        "shares": _shares,
        "probability": layout.probability_text,
        "short": lambda text, longest=80: layout.printable(" ".join(text.split()), longest),
        "texts": _example_texts,
    }
    timeline, models = findings.timeline, findings.models[:_MODELS_NAMED]
    return environment.get_template("page.html").render(
        vars(findings),
        title=title,
        source=source,
        where=where,
        version=__version__,
        models_named=models,
        scorers=list(filter(None, map(Scorer.parse, models))),
        sentiment_names=sentiment.NAMES,
        period_names=charts.PERIOD_NAMES,
        timeline_chart=charts.timeline_chart(timeline) if timeline and len(timeline.starts) > 1 else None,
        spread_chart=charts.spread_chart(findings.spread) if any(findings.spread) else None,
        highlight_key=Markup(key_html(layout.HIGHLIGHT_KEY)),
    )


def _percent(share: float | None) -> str:
    """A share that never rounds to none or all unless it is."""
    if share is None:
        return "–"
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _shares(counts: Sequence[int]) -> list[float | None]:
    return [count / sum(counts) if any(counts) else None for count in counts]


def _example_texts(example: Example) -> list[str]:
    """The context and the reply: highlighted markup, or else plain text for the template to escape."""
    if explanation := example.explanation:
        return [Markup(words_html(layout.cells(words))) for words in (explanation.context, explanation.reply)]
    texts = context_words(example.context, turns=1), split_words(example.reply)
    return [layout.printable(" ".join(words), _PLAIN_CHARACTERS) for words in texts]
