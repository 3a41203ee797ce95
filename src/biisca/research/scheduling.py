"""Runs spread over worker processes of one thread each, so that no result depends on how many there are."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from biisca.errors import BiiscaError
from biisca.research.plan import Run
from biisca.research.records import Workspace
from biisca.research.running import make_vectors, perform

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Otherwise glibc hands each step's large arrays back to the kernel, and the next step faults them in again.
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 31)}
_SKIP_GRAM_COST = 2


class _Task(NamedTuple):
    work: Callable[[Run, Workspace], None]
    run: Run
    needs: Path | None = None


def perform_all(runs: list[Run], workspace: Workspace, jobs: int, on_done: Callable[[str, int, int], None]) -> None:
    """Do the runs, and the vectors that they lack. After a failure the rest still go on; the first is then raised."""
    waiting = _tasks(runs, workspace)
    total, done = len(waiting), 0
    running: dict[Future[None], _Task] = {}
    failures: list[tuple[Run, BaseException]] = []
    with _workers(min(jobs, total)) as pool:
        while True:
            ready = [task for task in waiting if task.needs is None or task.needs.exists()]
            for task in ready[: jobs - len(running)]:
                waiting.remove(task)
                running[pool.submit(task.work, task.run, workspace)] = task
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, error = running.pop(future), future.exception()
                if isinstance(error, BrokenProcessPool | OSError):
                    raise error
                if error:
                    failures.append((task.run, error))
                done += 1
                name = task.run.name if task.work is perform else f"vectors for {task.run.name}"
                on_done(f"{name} failed" if error else name, done, total)
    if failures:
        run, error = failures[0]
        if isinstance(error, BiiscaError):
            raise BiiscaError(f"{run.name}: {error}") from error
        raise error


def _tasks(runs: list[Run], workspace: Workspace) -> list[_Task]:
    """Vectors, since runs wait for them, then runs, each the slowest first; last, the ablations' further seeds."""
    paths = {run: workspace.vectors_path(run) for run in runs if run.system.is_network}
    lacking = {path: run for run, path in reversed(paths.items()) if not path.exists()}

    def vector_cost(run: Run) -> float:
        vectors = run.paper_settings.vectors
        return run.size * vectors.epochs * (_SKIP_GRAM_COST if vectors.skip_gram else 1)

    def urgency(run: Run) -> tuple[bool, float, int]:
        is_repeat = run.seed > 0 and run.system.group != "main"
        return is_repeat, run.size if is_repeat else -run.size, run.seed

    return [
        *(_Task(make_vectors, run) for run in sorted(lacking.values(), key=vector_cost, reverse=True)),
        *(_Task(perform, run, paths.get(run)) for run in sorted(runs, key=urgency)),
    ]


@contextmanager
def _workers(count: int) -> Iterator[ProcessPoolExecutor]:
    # The numerical libraries read these when a worker imports them, which is before any code of ours runs there.
    environment, others = dict(os.environ), set(multiprocessing.active_children())
    os.environ.update(_ONE_THREAD | _KEEP_MEMORY)
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise BiiscaError("A worker died, perhaps short of memory. Run this again with fewer --jobs.") from error
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()  # shutting down alone would wait minutes for a run that nobody wants
        pool.shutdown(cancel_futures=True)
        os.environ.clear()
        os.environ.update(environment)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
