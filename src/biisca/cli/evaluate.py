"""`biisca evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import biisca
from biisca.bundled import DEFAULT_MODEL
from biisca.cli.options import BaseRateOption, DeviceOption, JsonOption, ModelOption, ThreadsOption
from biisca.cli.progress import shown_progress
from biisca.cli.table_options import remark, with_read_options
from biisca.tables.options import ReadOptions


@with_read_options
def evaluate(
    options: ReadOptions,
    labelled: Annotated[list[Path], typer.Argument(metavar="LABELLED", help="Tables with a label column.")],
    as_json: JsonOption = False,
    model: ModelOption = DEFAULT_MODEL,
    base_rate: BaseRateOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
) -> None:
    """Measure a model on labelled rows, with 95% intervals.

    Example: biisca evaluate labelled.csv --base-rate 0.5
    """
    from biisca.analysis import evaluating
    from biisca.analysis.summaries import evaluation_text
    from biisca.tables.labelled import read_labelled

    detector = biisca.load(model, base_rate=base_rate, threads=threads, device=device)
    pairs = read_labelled(labelled, options, remark=remark)
    with shown_progress() as progress:
        evaluation = evaluating.evaluate(detector, pairs.replies, pairs.contexts, pairs.labels, progress=progress)
    figures = {**evaluation.to_dict(), "unlabelled": pairs.unlabelled}
    print(json.dumps(figures) if as_json else evaluation_text(evaluation, pairs.unlabelled))
