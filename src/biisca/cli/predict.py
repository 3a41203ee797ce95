"""`biisca predict`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import biisca
from biisca.bundled import DEFAULT_MODEL
from biisca.cli.options import BaseRateOption, JsonOption, ModelOption, OverwriteOption, ThreadsOption


def predict(
    reply: Annotated[str, typer.Argument(metavar="REPLY", help="The reply to judge.")],
    context: Annotated[
        list[str] | None,
        typer.Option("--context", metavar="TEXT", help="What it answers. Repeat for several turns, oldest first."),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show which words decided the verdict.")] = False,
    heat_map: Annotated[
        Path | None, typer.Option("--heat-map", metavar="FILE", help="Draw the explanation in an .svg or .png file.")
    ] = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
    model: ModelOption = DEFAULT_MODEL,
    base_rate: BaseRateOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Judge one reply.

    Example: biisca predict "Wonderful, thanks." --context "Your flight is cancelled." --explain
    """
    from biisca.detection.explanation_layout import verdict_sentence

    detector = biisca.load(model, base_rate=base_rate, threads=threads)
    if explain or heat_map:
        explanation = detector.explain(reply, context)
        if heat_map:
            explanation.save_heat_map(heat_map, overwrite=overwrite)
    if not explain:
        verdict = detector.predict(reply, context)
        print(json.dumps({**asdict(verdict), "model": detector.label}) if as_json else verdict_sentence(verdict))
    elif as_json:
        print(json.dumps(explanation.to_dict(), ensure_ascii=False))
    else:
        from rich.console import Console

        Console().print(explanation)
