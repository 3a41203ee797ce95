"""`biisca score`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import biisca
from biisca.bundled import DEFAULT_MODEL
from biisca.cli.options import BaseRateOption, DeviceOption, ModelOption, OverwriteOption, ThreadsOption
from biisca.cli.progress import shown_progress
from biisca.cli.table_options import remark, with_read_options
from biisca.errors import BiiscaError
from biisca.tables.options import ReadOptions


@with_read_options
def score(
    options: ReadOptions,
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="INPUT", help="Tables or exports; - is standard input.")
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
    with shown_progress(prints_rows=output in (None, Path("-"))) as progress:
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
