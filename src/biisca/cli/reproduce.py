"""`biisca reproduce`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from biisca.errors import require_extra, require_gensim


def reproduce(
    data: Annotated[
        Path | None,
        typer.Option(
            "--data", metavar="FOLDER", help="Holds sarc/ and figlang/. By default, where `download` puts them."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="By default reproduction/, or reproduction-quick/."),
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(
            "--setting",
            metavar="NAME",
            help="Only sarc-balanced, sarc-imbalanced, twitter-by-pair (which brings the next), "
            "twitter-by-conversation, twitter-official or reddit-official. May be repeated.",
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            "--system",
            metavar="NAME",
            help="Only this system, such as bi-isca or tfidf, or the group main, ablations, readings or curve. "
            "May be repeated.",
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option("--seeds", min=1, help="By default 3, but 1 for the costliest runs.")
    ] = None,
    jobs: Annotated[int, typer.Option("--jobs", min=1, help="Runs at a time. Each takes a core and 2 GB.")] = 1,
    quick: Annotated[bool, typer.Option("--quick", help="Try it all on small samples, in a few minutes.")] = False,
    batch_search: Annotated[
        bool, typer.Option("--batch-search", help="Add the paper's search for a batch size.")
    ] = False,
) -> None:
    """Repeat the paper's experiments, with baselines, ablations and splits that do not leak.

    Finished runs are kept, so the same command resumes.

    Example: biisca reproduce --quick --jobs 2
    """
    require_extra("train", "torch")
    require_gensim()
    from biisca.research import reproducing
    from biisca.research.corpora import default_data_folder
    from biisca.research.plan import plan_runs

    runs = plan_runs(
        settings=setting or (),
        systems=system or (),
        seeds=seeds,
        quick=quick,
        batch_search=batch_search,
    )
    output = output or Path("reproduction-quick" if quick else "reproduction")
    print(f"{len(runs)} runs, kept in {output} as they finish.", file=sys.stderr)
    tables = reproducing.reproduce(
        runs,
        data or default_data_folder(),
        output,
        jobs=jobs,
        on_done=lambda name, done, total: print(f"[{done}/{total}] {name}", file=sys.stderr),
    )
    print(tables, end="")
    print(f"Wrote results.md, results.csv, results.png and predictions/ in {output}.", file=sys.stderr)
