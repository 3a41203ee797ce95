"""`biisca score`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

import biisca
from biisca.bundled import DEFAULT_MODEL
from biisca.cli.options import BaseRateOption, DeviceOption, ModelOption, OverwriteOption, ThreadsOption
from biisca.cli.table_options import remark, with_read_options
from biisca.errors import BiiscaError
from biisca.tables.options import ReadOptions

_LOG_SECONDS = 30


@with_read_options
def score(
    options: ReadOptions,
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="INPUT...", help="Tables or exports; - is standard input.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file. Default: standard output."),
    ] = None,
    overwrite: OverwriteOption = False,
    output_format: Annotated[
        str | None, typer.Option("--output-format", metavar="FORMAT", help="For standard output: csv, tsv or jsonl.")
    ] = None,
    no_formula_guard: Annotated[
        bool,
        typer.Option("--no-formula-guard", help="In CSV, put no apostrophe before text that looks like a formula."),
    ] = False,
    model: ModelOption = DEFAULT_MODEL,
    base_rate: BaseRateOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
) -> None:
    """Score every row of a table or a platform's export.

    If a long run is stopped, the same command resumes it.

    Example: biisca score comments.csv -o scored.csv
    """
    from biisca.tables.scoring import score_files

    if not inputs and sys.stdin.isatty():
        raise BiiscaError("Name a file to score, as in: biisca score comments.csv -o scored.csv")
    detector = biisca.load(model, base_rate=base_rate, threads=threads, device=device)
    with _progress(as_bar=sys.stderr.isatty() and not (output is None and sys.stdout.isatty())) as progress:
        summary = score_files(
            inputs or ["-"],
            output,
            detector,
            options,
            overwrite=overwrite,
            output_format=output_format,
            guard_formulas=not no_formula_guard,
            remark=remark,
            progress=progress,
        )
    remark(str(summary))


@contextmanager
def _progress(*, as_bar: bool) -> Iterator[Callable[[str, int, float | None], None]]:
    """A bar on a terminal; in a log, a line now and then."""
    if not as_bar:
        logged_at = monotonic()

        def log(stage: str, rows: int, share: float | None) -> None:
            nonlocal logged_at
            if monotonic() - logged_at >= _LOG_SECONDS:
                logged_at = monotonic()
                remark(f"{stage}: {rows:,} rows" + ("" if share is None else f" ({share:.0%})"))

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4) as bar:
        task, shown = bar.add_task("Reading", total=None), "Reading"

        def draw(stage: str, rows: int, share: float | None) -> None:
            nonlocal shown
            if stage != shown:
                shown = stage
                bar.reset(task)
            bar.update(task, description=f"{stage} {rows:,} rows", completed=share, total=None if share is None else 1)

        yield draw
