"""DuckDB, for Parquet and for joins larger than memory."""

import errno
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from biisca.errors import BiiscaError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY = "400MB"  # past this it works on disk


@contextmanager
def connect(doing: str, scratch: Path | None = None) -> Iterator["DuckDBPyConnection"]:
    """A connection that downloads nothing, spills into `scratch` and fails with one line."""
    import duckdb

    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "memory_limit": _MEMORY,
        "threads": 1,  # each thread needs buffers of its own, and Python beside it is the slower part
        "temp_directory": engine_path(scratch / "spill") if scratch else "",
    }
    try:
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield connection
    except (duckdb.Error, RuntimeError) as error:
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt) or "Query interrupted" in str(error):
            raise KeyboardInterrupt from None
        if os.strerror(errno.ENOSPC) in str(error):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        raise BiiscaError(f"Cannot {doing}: {str(error).splitlines()[0]}") from error


def engine_path(path: Path) -> str:
    """A path that DuckDB does not take as an address. It names files in UTF-8, whatever the locale."""
    try:
        return os.fsencode(path.absolute()).decode()
    except UnicodeError:
        raise BiiscaError(f"The path {path.absolute()} is not UTF-8. Rename the file or its folder.") from None


def literal_path(path: Path) -> str:
    """A path that DuckDB does not take as a pattern either."""
    return glob.escape(engine_path(path))


def quoted(name: str) -> str:
    """A column's name in SQL."""
    return '"' + name.replace('"', '""') + '"'
