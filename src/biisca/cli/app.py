"""The `biisca` command. Command modules import their work lazily, so that `--help` starts at once."""

import errno
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

from biisca import __version__
from biisca.errors import BiiscaError

COMMANDS = (
    "predict",
    "score",
    "report",
    "sample",
    "adapt",
    "evaluate",
    "train",
    "audit",
    "download",
    "reproduce",
    "serve",
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _name in COMMANDS:
    app.command()(getattr(import_module(f"biisca.cli.{_name}"), _name))


@app.callback(invoke_without_command=True)
def _overview(
    invocation: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Tell whether a reply is sarcastic, given what it answers, and show why."""
    if version or invocation.invoked_subcommand is None:
        print(f"biisca {__version__}" if version else invocation.get_help())
        raise typer.Exit


def main() -> None:
    """Run a command, and turn a user's mistake into one line."""
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115 - None if the caller closed it
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        setattr(sys, name, stream)
    warnings.formatwarning = lambda message, *_, **__: f"biisca: {message}\n"
    # A polite kill cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            app(prog_name="biisca")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output()
        sys.exit(141)
    except (BiiscaError, OSError) as error:
        print(f"biisca: {_one_line(error)}", file=sys.stderr)
        _drop_output()
        sys.exit(1)


def _one_line(error: BiiscaError | OSError) -> str:
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
        return f"{cause}. Free some space and run again." if error.errno in _NO_ROOM else cause
    return " ".join(str(error).splitlines())


def _drop_output() -> None:
    """Keep Python from failing again, at exit, on output that could not be written."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
