"""Labelled pairs, for training, evaluating and adapting."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biisca.errors import BiiscaError
from biisca.tables.cells import Context, Row
from biisca.tables.options import DEFAULT_OPTIONS, ReadOptions
from biisca.tables.reading import Paths, Remark, open_table, silent


@dataclass(frozen=True)
class LabelledPairs:
    """The rows that have a label, in their order."""

    replies: list[str]
    contexts: list[Context]
    labels: NDArray[np.bool_]
    unlabelled: int  # rows left out because their label is blank
    rows: list[Row]  # every column of the labelled rows
    columns: list[str]

    def __len__(self) -> int:
        return len(self.replies)


def read_labelled(paths: Paths, options: ReadOptions = DEFAULT_OPTIONS, *, remark: Remark = silent) -> LabelledPairs:
    """Read any inputs into memory. Labels are 0/1, true/false, yes/no or SARCASM/NOT_SARCASM, in any case."""
    with open_table(paths, options, required=("reply", "label"), remark=remark) as table:
        kept, unlabelled = [], 0
        for record in table.records():
            if record.label is None:
                unlabelled += 1
            else:
                kept.append(record)
    if not kept:
        raise BiiscaError(f"{table.name} has no row with a label in {table.label_column!r}. Fill in 1 or 0.")
    return LabelledPairs(
        replies=[record.reply for record in kept],
        contexts=[record.context for record in kept],
        labels=np.array([record.label for record in kept], np.bool_),
        unlabelled=unlabelled,
        rows=[record.row or {} for record in kept],
        columns=table.columns,
    )
