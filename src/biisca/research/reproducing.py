"""A reproduction from start to end."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from biisca.errors import BiiscaError
from biisca.research.corpora import corpus_checksum
from biisca.research.figure import save_figure
from biisca.research.plan import Run
from biisca.research.records import Record, Workspace, write_csv, write_text
from biisca.research.results import Results
from biisca.research.scheduling import perform_all
from biisca.research.splits import SETTINGS
from biisca.research.tables import report

_OWN_FOLDERS = {"runs", "predictions"}


def reproduce(
    runs: list[Run],
    data: Path,
    output: Path,
    *,
    jobs: int = 1,
    on_done: Callable[[str, int, int], None] = lambda name, done, total: None,
) -> str:
    """Do the runs that the output folder lacks, write the tables and the figure of all in it, and return the tables."""
    checksums = {corpus: corpus_checksum(data, corpus) for corpus in dict.fromkeys(run.corpus for run in runs)}
    workspace = Workspace(data, output, checksums)
    _check_folder(output)
    records = workspace.records()
    _check_records(records, runs, workspace)
    finished = {(record.setting, record.system, record.seed) for record in records}
    workspace.create()
    if lacking := [run for run in runs if (run.setting, run.system_name, run.seed) not in finished]:
        perform_all(lacking, workspace, jobs, on_done)
    _remove_vectors(runs, workspace)
    results = Results(workspace.records())
    tables = report(results)
    write_text(output / "results.md", tables)
    write_csv(output / "results.csv", results.rows())
    save_figure(results, output / "results.png")
    return tables


def _remove_vectors(runs: list[Run], workspace: Workspace) -> None:
    """Only these runs' own: the others there take long to make, and unfinished runs need them."""
    for run in runs:
        if run.system.is_network:
            workspace.vectors_path(run).unlink(missing_ok=True)
    with suppress(OSError):  # it is not empty
        workspace.vectors_folder.rmdir()


def _check_folder(output: Path) -> None:
    names = {path.name for path in output.iterdir()} if output.is_dir() else set()
    if output.is_file() or (names and not names >= _OWN_FOLDERS):
        raise BiiscaError(f"{output} holds something other than a reproduction. Choose another output.")


def _check_records(records: list[Record], runs: list[Run], workspace: Workspace) -> None:
    """One table must never mix runs on different data, or quick runs with full ones."""
    checksums = {name: workspace.checksums.get(setting.corpus) for name, setting in SETTINGS.items()}
    for record in records:
        if record.quick != runs[0].quick:
            kind = "quick" if record.quick else "full"
            raise BiiscaError(f"{workspace.output} holds {kind} runs. Choose another output.")
        if checksums.get(record.setting) not in (None, record.corpus_checksum):
            raise BiiscaError(
                f"{workspace.output} holds runs of {record.setting} on other data than {workspace.data}. "
                "Choose another output."
            )
