"""`biisca audit`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from biisca.cli.options import JsonOption
from biisca.cli.table_options import remark, with_read_options
from biisca.tables.options import ReadOptions


@with_read_options
def audit(
    options: ReadOptions,
    train: Annotated[Path, typer.Argument(metavar="TRAIN", help="The labelled training set.")],
    test: Annotated[Path, typer.Argument(metavar="TEST", help="The labelled test or dev set.")],
    as_json: JsonOption = False,
) -> None:
    """Check a split for leaks: shared replies and contexts, conflicting labels, and text that gives labels away.

    Example: biisca audit train.csv test.csv
    """
    from biisca.analysis import audit as auditing
    from biisca.tables.labelled import read_labelled

    findings = auditing.audit(*(read_labelled([path], options, remark=remark) for path in (train, test)))
    print(json.dumps(findings.to_dict()) if as_json else findings)
