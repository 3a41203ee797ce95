"""Scores kept beside an unfinished output, so that running the command again resumes it."""

import hashlib
import json
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, get_args

import numpy as np

from biisca.detection.results import Scores
from biisca.errors import BiiscaError
from biisca.text.pairs import Status

SAVE_SECONDS = 5.0

_STATUSES: tuple[Status, ...] = get_args(Status)
_CODES = {status: code for code, status in enumerate(_STATUSES)}
_ENTRY = np.dtype([("probability", "<f8"), ("status", "u1")])


def batch_key(model: str, replies: list[str], contexts: list[Any]) -> bytes:
    """Stands for all that decides a batch's scores, so that a changed input or model is scored afresh."""
    return hashlib.sha256(json.dumps([model, replies, contexts]).encode()).digest()


class Journal:
    """Batches' scores by their key, in SQLite, which keeps what was committed through any kill."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._saved_at = time.monotonic()
        self.is_worth_keeping = database.execute("SELECT 1 FROM batches LIMIT 1").fetchone() is not None

    def get(self, key: bytes) -> Scores | None:
        found = self._database.execute("SELECT scores FROM batches WHERE key = ?", [key]).fetchone()
        if found is None:
            return None
        entries = np.frombuffer(found[0], _ENTRY)
        return Scores(entries["probability"], [_STATUSES[code] for code in entries["status"].tolist()])

    def put(self, key: bytes, scores: Scores) -> None:
        entries = np.empty(len(scores.statuses), _ENTRY)
        entries["probability"], entries["status"] = scores.probabilities, [_CODES[name] for name in scores.statuses]
        self._database.execute("INSERT OR REPLACE INTO batches VALUES (?, ?)", [key, entries.tobytes()])
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._database.commit()
            self._saved_at, self.is_worth_keeping = time.monotonic(), True


@contextmanager
def open_journal(output: Path, drafts: Path) -> Iterator[Journal]:
    """The journal of an output that is being drafted in the folder `drafts`. It outlives only a long run that fails."""
    path = drafts.with_name(f".{output.name[:50]}.{_short_hash(output.name)}.biisca-resume")
    is_new, is_spent = not path.exists(), False
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level="EXCLUSIVE")) as database:
            _take_over(database, drafts)
            journal, is_new = Journal(database), False
            try:
                yield journal
                is_spent = True
            finally:
                is_spent = is_spent or not journal.is_worth_keeping
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise BiiscaError(f"Another run is writing {output}. Wait for it, or choose another output.") from error
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            is_spent = is_spent or is_new
            raise BiiscaError(f"Cannot write beside {output} ({error}). Free some space and run again.") from error
        raise BiiscaError(f"Cannot resume from {path} ({error}). Delete it to start afresh.") from error
    finally:
        if is_spent:
            path.unlink(missing_ok=True)


def _short_hash(name: str) -> str:
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:6]


def _take_over(database: sqlite3.Connection, drafts: Path) -> None:
    """Lock the journal for this run, and clear away the draft of a run that was killed."""
    database.executescript(
        """
        PRAGMA locking_mode = EXCLUSIVE;
        BEGIN EXCLUSIVE;
        CREATE TABLE IF NOT EXISTS batches (key BLOB PRIMARY KEY, scores BLOB);
        CREATE TABLE IF NOT EXISTS drafts (name TEXT);
        COMMIT;
        """
    )
    left = {name for (name,) in database.execute("SELECT name FROM drafts")}
    for folder in drafts.parent.glob(".biisca-draft-*"):
        if folder.name in left:
            shutil.rmtree(folder, ignore_errors=True)
    database.execute("DELETE FROM drafts")
    database.execute("INSERT INTO drafts VALUES (?)", [drafts.name])
    database.commit()
