"""`biisca predict`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

import biisca
from biisca.cli.options import DEFAULT_MODEL, BaseRateOption, JsonOption, ModelOption


def predict(
    reply: Annotated[str, typer.Argument(help="The reply to judge.")],
    context: Annotated[
        list[str] | None, typer.Option("--context", help="What it answers. Repeat for several turns, oldest first.")
    ] = None,
    as_json: JsonOption = False,
    model: ModelOption = DEFAULT_MODEL,
    base_rate: BaseRateOption = None,
) -> None:
    """Judge one reply.

    Example: biisca predict "Wonderful, thanks." --context "Your flight is cancelled."
    """
    verdict = biisca.load(model, base_rate=base_rate).predict(reply, context)
    print(json.dumps(asdict(verdict)) if as_json else verdict)
