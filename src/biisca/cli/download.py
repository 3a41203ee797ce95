"""`biisca download`."""

from pathlib import Path
from typing import Annotated

import typer


def download(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="figlang or sarc.")],
    data: Annotated[
        Path | None, typer.Option("--data", metavar="FOLDER", help="Where to keep corpora. By default, your cache.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option("--mirror", metavar="URL", help="Another address that has the same files.")
    ] = None,
) -> None:
    """Fetch a corpus for `reproduce`, and print its folder. Files that are already there are kept.

    Example: biisca download figlang
    """
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress, TaskID

    from biisca.research import downloading
    from biisca.research.corpora import default_data_folder

    console = Console(stderr=True)
    bars: dict[str, TaskID] = {}
    with Progress(*Progress.get_default_columns(), DownloadColumn(), console=console) as progress:

        def show(name: str, done: int, size: int | None) -> None:
            if name not in bars:
                bars[name] = progress.add_task(name)
            progress.update(bars[name], completed=done, total=size)

        folder = downloading.download(corpus, data or default_data_folder(), mirror=mirror, on_progress=show)
    print(folder)
