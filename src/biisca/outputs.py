"""Writing a file or folder so that its name only ever holds a complete one."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from biisca.errors import BiiscaError


def check_output(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that cannot or must not be written, before any work is spent on it."""
    if not path.parent.is_dir():
        raise BiiscaError(f"The folder {path.parent} does not exist. Create it or choose another output.")
    if not os.access(path.parent, os.W_OK):
        raise BiiscaError(f"The folder {path.parent} is read-only. Choose another output.")
    if not path.exists():
        return
    if any(source.exists() and source.resolve().is_relative_to(path.resolve()) for source in inputs):
        raise BiiscaError(f"Writing {path} would destroy an input. Choose another output.")
    if not overwrite:
        raise BiiscaError(f"{path} already exists. Pass --overwrite to replace it.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft path to write a file or folder at; it takes `path`'s place if the block succeeds."""
    path = path.resolve()  # write through a link instead of replacing it
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".biisca-draft-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if path.exists():
            if path.is_dir() != draft.is_dir() or not (path.is_dir() or path.is_file()):
                wanted = "folder" if draft.is_dir() else "file"
                raise BiiscaError(f"{path} exists and is not a {wanted}. Choose another output.")
            shutil.copymode(path, draft)  # a private file stays private
        aside = Path(scratch, f"{path.name}.replaced")  # a folder cannot be replaced in one step
        try:
            if path.is_dir():
                path.rename(aside)
            draft.replace(path)
        finally:
            if aside.exists() and not path.exists():
                aside.rename(path)
