"""Drawing rows for a person to label.

The draw is uniform and its order random, so the labels' share estimates the base rate even if the labelling stops
halfway. The model's verdicts are left out, since a person who sees them tends to agree.
"""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from biisca.analysis.lottery import Lottery
from biisca.analysis.scored import ScoredBatch, open_scored, scored_batches
from biisca.analysis.scorers import ColumnCheck, Scorers
from biisca.errors import BiiscaError
from biisca.outputs import check_output
from biisca.tables.cells import Context, Row
from biisca.tables.columns import FOUND_CONTEXT
from biisca.tables.options import DEFAULT_OPTIONS, ReadOptions
from biisca.tables.reading import Paths, Remark, path_list, silent
from biisca.tables.writing import choose_format, write_rows

COLUMNS = ("row", FOUND_CONTEXT, "reply", "label")

# A spreadsheet's cell holds 32,767 UTF-16 units, and no model reads the middle of so long a text.
_CELL_CHARACTERS = 16_000
_TURNS = 5


@dataclass(frozen=True)
class Drawn:
    """How many rows were drawn, and from how many."""

    rows: int
    eligible: int


def write_sample(
    scored: Paths,
    output: str | os.PathLike[str],
    count: int = 300,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    skip: int = 0,
    seed: int = 0,
    overwrite: bool = False,
    remark: Remark = silent,
) -> Drawn:
    """Write `count` of the rows that the model judged. `skip` passes over those of an earlier draw with this seed."""
    if count < 1 or skip < 0 or seed < 0:
        raise BiiscaError("Draw at least one row, with a skip and a seed of 0 or more.")
    paths, output = path_list(scored), Path(output)
    choose_format(output)
    check_output(output, overwrite=overwrite, inputs=paths)
    lottery: Lottery[Row] = Lottery(skip + count, seed)
    column_check = ColumnCheck()
    with open_scored(paths, options, remark) as table:
        for batch in scored_batches(table):
            lottery.enter(batch.judged_by_model, partial(_to_label, batch))
            column_check.add(batch)
    if note := column_check.finish(table, options, Scorers(paths)):
        remark(note)
    rows = lottery.winners()[skip:]
    if not rows:
        raise BiiscaError(
            f"There is nothing to draw: the model judged {lottery.entered:,} rows, and {skip:,} are skipped."
        )
    write_rows(output, COLUMNS, rows, overwrite=overwrite)
    return Drawn(len(rows), lottery.entered)


def _to_label(batch: ScoredBatch, index: int) -> Row:
    cells = batch.numbers[index], _context_cell(batch.contexts[index]), _shortened(batch.replies[index]), None
    return dict(zip(COLUMNS, cells, strict=True))


def _context_cell(context: Context) -> Context:
    if not isinstance(context, list):
        return context and _shortened(context)
    turns = [turn for turn in context if turn.strip()][-_TURNS:]
    if len(turns) > 1:
        return [_shortened(turn, _CELL_CHARACTERS // (2 * _TURNS)) for turn in turns]
    return _shortened(turns[0]) if turns else None


def _shortened(text: str, longest: int = _CELL_CHARACTERS) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]} […] {text[-longest // 2 :]}"
