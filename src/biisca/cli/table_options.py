"""The reader's options, for every command that reads a table."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from biisca.tables.options import ReadOptions

_COLUMN_HELP = {
    "reply": "The column of the text to judge.",
    "context": "The column of the text that it answers.",
    "label": "The column of labels: 0/1, true/false, yes/no or SARCASM/NOT_SARCASM.",
    "id": "The column of each row's id.",
    "parent": "The column of the id that a row answers.",
    "speaker": "In a chat, the column of who wrote.",
    "conversation": "In a chat, the column of the conversation or ticket.",
    "time": "In a chat, the column that orders the turns.",
}


def _option(name: str, metavar: str | None, help_text: str, kind: Any = str | None) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=help_text)
    default = False if kind is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


_OPTIONS = (
    *(_option(f"{role}_column", "C", help_text) for role, help_text in _COLUMN_HELP.items()),
    _option("where", "C=VALUE", "Keep only such rows (or C!=VALUE). The rest still give context.", list[str] | None),
    _option("sheet", "NAME", "The workbook's sheet to read."),
    _option("encoding", "NAME", "The text's encoding, if not UTF-8, UTF-16 or Windows-1252."),
    _option("input_format", "FORMAT", "csv, tsv, json, jsonl, parquet, xlsx or txt, if the name does not tell."),
    _option("skip_bad_lines", None, "Report malformed lines and go on without them.", bool),
)


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's parameter of type `ReadOptions` by the options that make one.

    @with_read_options
    def evaluate(labelled: Path, options: ReadOptions, as_json: JsonOption = False) -> None: ...
    """
    own = inspect.signature(command, eval_str=True).parameters.values()
    (target,) = (parameter.name for parameter in own if parameter.annotation is ReadOptions)
    parameters = [*(parameter for parameter in own if parameter.name != target), *_OPTIONS]

    @wraps(command)
    def run(**arguments: Any) -> None:
        chosen = {option.name: arguments.pop(option.name) for option in _OPTIONS}
        chosen["where"] = tuple(chosen["where"] or ())
        command(**arguments, **{target: ReadOptions(**chosen)})

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def remark(message: str) -> None:
    """Tell the user what the reader chose or skipped."""
    print(message, file=sys.stderr)
