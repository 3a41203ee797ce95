"""`biisca report`."""

from pathlib import Path
from typing import Annotated

import typer

from biisca.analysis.report.options import ReportOptions
from biisca.cli.options import OverwriteOption
from biisca.cli.table_options import remark, with_read_options
from biisca.tables.options import ReadOptions


@with_read_options
def report(
    reading: ReadOptions,
    scored: Annotated[list[Path], typer.Argument(metavar="SCORED", help="What biisca score wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path("report.html"),
    overwrite: OverwriteOption = False,
    by: Annotated[
        list[str] | None, typer.Option("--by", metavar="C", help="Compare this column's groups. May be repeated.")
    ] = None,
    sentiment_column: Annotated[
        str | None,
        typer.Option("--sentiment-column", metavar="C", help="Your own sentiment labels or numbers; '' for VADER."),
    ] = None,
    sentiment_scale: Annotated[
        tuple[float, float] | None,
        typer.Option("--sentiment-scale", metavar="WORST BEST", help="The ends of that column's scale, such as 0 10."),
    ] = None,
    positive: Annotated[
        list[str] | None, typer.Option("--positive", metavar="LABEL", help="A label that is positive. May be repeated.")
    ] = None,
    negative: Annotated[
        list[str] | None, typer.Option("--negative", metavar="LABEL", help="A label that is negative. May be repeated.")
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read 01/02/2025, where no other date shows it."),
    ] = None,
    title: Annotated[str | None, typer.Option("--title", help="The page's heading.")] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="FOLDER", help="The model that scored the file, if it is not found nearby."),
    ] = None,
) -> None:
    """Turn a scored file into one HTML page, to send on.

    The chart over time uses a column with a name such as date or created_at, or else --time-column.

    Example: biisca report scored.csv -o report.html --by product
    """
    from biisca.analysis.report.page import write_report

    options = ReportOptions(
        by=tuple(by or ()),
        sentiment_column=sentiment_column,
        sentiment_scale=sentiment_scale,
        positive=tuple(positive or ()),
        negative=tuple(negative or ()),
        day_first=day_first,
        model=model,
        title=title,
    )
    share = write_report(scored, output, options, reading, overwrite=overwrite, remark=remark).share
    remark(f"Wrote {output}: {share.flagged:,} flagged, of {share.judged:,} with a verdict.")
