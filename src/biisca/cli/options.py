"""Options that several commands share."""

from typing import Annotated

import typer

from biisca.bundled import BUNDLED_NAMES

ModelOption = Annotated[
    str, typer.Option("--model", metavar="NAME_OR_FOLDER", help=f"{', '.join(BUNDLED_NAMES)} or a model folder.")
]
BaseRateOption = Annotated[
    float | None,
    typer.Option(
        "--base-rate",
        metavar="R",
        help="The share of sarcasm to expect, by default the model's own. Higher catches more and errs more.",
    ),
]
ThreadsOption = Annotated[int | None, typer.Option("--threads", help="Use at most this many cores.")]
DeviceOption = Annotated[str, typer.Option("--device", help="cpu, or cuda where onnxruntime-gpu is installed.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
