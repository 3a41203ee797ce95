"""Showing a long command's progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from biisca.cli.table_options import remark

_LOG_SECONDS = 30


@contextmanager
def shown_progress(*, prints_rows: bool = False) -> Iterator[Callable[[str, int, float | None], None]]:
    """A bar on a terminal; in a log, or among rows that are being printed, a line now and then."""
    if not sys.stderr.isatty() or (prints_rows and sys.stdout.isatty()):
        logged_at = monotonic()

        def log(stage: str, rows: int, share: float | None) -> None:
            nonlocal logged_at
            if monotonic() - logged_at >= _LOG_SECONDS:
                logged_at = monotonic()
                remark(f"{stage}: {rows:,} rows" + ("" if share is None else f" ({share:.0%})"))

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4) as bar:
        task, shown = bar.add_task("Reading", total=None), "Reading"

        def draw(stage: str, rows: int, share: float | None) -> None:
            nonlocal shown
            if stage != shown:
                shown = stage
                bar.reset(task)
            bar.update(task, description=f"{stage} {rows:,} rows", completed=share, total=None if share is None else 1)

        yield draw
