"""`biisca sample`."""

from pathlib import Path
from typing import Annotated

import typer

from biisca.cli.options import OverwriteOption
from biisca.cli.table_options import remark, with_read_options
from biisca.tables.options import ReadOptions


@with_read_options
def sample(
    options: ReadOptions,
    scored: Annotated[list[Path], typer.Argument(metavar="SCORED", help="What biisca score wrote.")],
    count: Annotated[int, typer.Option("--rows", "-n", help="How many rows to draw.")] = 300,
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write.")] = Path("to-label.xlsx"),
    overwrite: OverwriteOption = False,
    skip: Annotated[int, typer.Option("--skip", help="Pass over this many rows, which an earlier draw gave.")] = 0,
    seed: Annotated[int, typer.Option("--seed", help="Another seed gives another draw.")] = 0,
) -> None:
    """Draw rows at random into a spreadsheet, to label for biisca adapt.

    Example: biisca sample scored.csv -n 300 -o to-label.xlsx
    """
    from biisca.analysis.sampling import write_sample

    drawn = write_sample(scored, output, count, options, skip=skip, seed=seed, overwrite=overwrite, remark=remark)
    remark(f"Wrote {output}: {drawn.rows:,} of the {drawn.eligible:,} rows that the model judged.")
    remark("From the top down, fill in label with yes (sarcastic) or no. Then run biisca adapt on it.")
