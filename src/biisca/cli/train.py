"""`biisca train`."""

from pathlib import Path
from typing import Annotated

import typer

from biisca.cli.options import OverwriteOption
from biisca.cli.table_options import remark, with_read_options
from biisca.errors import require_extra
from biisca.tables.options import ReadOptions


@with_read_options
def train(
    labelled: Annotated[
        list[Path], typer.Argument(metavar="LABELLED", help="Files with a reply, a label and maybe a context.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")],
    read_options: ReadOptions,
    preset: Annotated[str, typer.Option(metavar="NAME", help="paper, fast or accurate.")] = "fast",
    variant: Annotated[str | None, typer.Option(metavar="NAME", help="Of the paper preset: reddit or twitter.")] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FOLDER", help="The Hugging Face encoder to start from.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(metavar="FILE", help="Dev rows. By default a tenth is set aside.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="At most this many, instead of the preset's.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="Instead of the preset's.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed repeats a run.")] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from where the same command was stopped.")] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Train a model on your own labelled rows. For a few hundred rows, `adapt` does better.

    Example: biisca train labelled.csv -o my-model
    """
    require_extra("train", "torch", "onnx")
    from rich.console import Console
    from rich.progress import Progress

    from biisca.tables.labelled import read_labelled
    from biisca.training import pipeline
    from biisca.training.loop import Watcher

    options = pipeline.TrainingOptions(preset, variant, encoder, epochs, batch_size, seed)
    pairs = read_labelled(labelled, read_options, remark=remark)
    if pairs.unlabelled:
        remark(f"Left out {pairs.unlabelled:,} rows with no label.")
    dev_pairs = None if dev is None else read_labelled([dev], read_options, remark=remark)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Training", total=None)
        watcher = Watcher(
            on_step=lambda done, total: progress.update(bar, completed=done, total=total),
            on_epoch=lambda report: remark(str(report)),
        )
        model = pipeline.train(
            pairs, output, options, dev=dev_pairs, resume=resume, overwrite=overwrite, watcher=watcher, remark=remark
        )
    print(f"Wrote {output}, with the base rate {model.base_rate:.2f}. Score with --model {output}")
