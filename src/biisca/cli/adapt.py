"""`biisca adapt`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import biisca
from biisca.bundled import DEFAULT_MODEL
from biisca.cli.options import BaseRateOption, JsonOption, ModelOption, OverwriteOption, ThreadsOption
from biisca.cli.progress import shown_progress
from biisca.cli.table_options import remark, with_read_options
from biisca.tables.options import ReadOptions


@with_read_options
def adapt(
    options: ReadOptions,
    labelled: Annotated[list[Path], typer.Argument(metavar="LABELLED", help="Tables with a label column.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="The model folder to write.")],
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
    model: ModelOption = DEFAULT_MODEL,
    base_rate: BaseRateOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Fit a model to a few hundred of your own labels.

    --model and --base-rate give the detector to start from and to compare with. The new base rate is the labels'.

    Example: biisca adapt to-label.xlsx -o my-model
    """
    from biisca.analysis import adapting
    from biisca.analysis.summaries import adaptation_text
    from biisca.detection.folder import check_model_output, write_model
    from biisca.tables.labelled import read_labelled

    check_model_output(output, overwrite=overwrite)
    detector = biisca.load(model, base_rate=base_rate, threads=threads)
    pairs = read_labelled(labelled, options, remark=remark)
    with shown_progress() as progress:
        adaptation = adapting.adapt(detector, pairs.replies, pairs.contexts, pairs.labels, progress=progress)
    write_model(adaptation.model, output, overwrite=overwrite)
    figures = {**adaptation.to_dict(), "unlabelled": pairs.unlabelled}
    print(json.dumps(figures) if as_json else adaptation_text(adaptation, pairs.unlabelled), flush=True)
    remark(f"Wrote {output}. Use it with: --model {output.absolute()}")
