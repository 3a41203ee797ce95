"""Fetching the corpora from their makers."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import file_digest
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from ssl import SSLError
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from biisca.errors import BiiscaError
from biisca.outputs import replacing
from biisca.research import sarc_originals
from biisca.research.corpora import FILES

OnProgress = Callable[[str, int, int | None], None]  # a file's name, bytes done, and its size if known

PAUSES = (1.0, 4.0)  # seconds before each further try
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class Source:
    """Where a corpus is published."""

    address: str
    files: dict[str, str | None]  # paths under the address, each with its SHA-256 where that is known


_FIGLANG = "{0}/sarcasm_detection_shared_task_{0}_{1}.jsonl".format
SOURCES = {
    "figlang": Source(
        "https://raw.githubusercontent.com/EducationalTestingService/sarcasm/a3cf26d81909cc4801b2fd77faf3287ec9e7372d",
        {
            _FIGLANG("reddit", "training"): "aa69ff5a809e63b3336fa297dbfbd1d8f884c27dd68001b0633c128ad5f07059",
            _FIGLANG("reddit", "testing"): "401a451af95f89c402c48a83c66034c2c8931aade35a73b2907d03f0efbffb95",
            _FIGLANG("twitter", "training"): "c5180db39589d4ff93fa5c07fa44888dab6694cddd50b08c938c71445156cecf",
            _FIGLANG("twitter", "testing"): "bed4954c4fc98810f6a1c22e5ac5a027c7d0df283d770d8113a64d5fe9fefae3",
        },
    ),
    "sarc": Source("https://nlp.cs.princeton.edu/old/SARC/2.0/main", dict.fromkeys(sarc_originals.NAMES)),
}


class _BadCopy(Exception):
    """What arrived is not the file."""


def download(
    corpus: str, data: Path, *, mirror: str | None = None, on_progress: OnProgress = lambda name, done, size: None
) -> Path:
    """Fetch the files that the corpus's folder under `data` lacks, and return that folder."""
    if corpus not in SOURCES:
        raise BiiscaError(f"There is no corpus {corpus!r}. Choose {' or '.join(SOURCES)}.")
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise BiiscaError(f"A mirror's address starts with http:// or https://, and {mirror!r} does not.")
    source, folder = SOURCES[corpus], data / corpus
    converted = [data / name for name in FILES["sarc"]]
    if corpus == "sarc" and all(path.exists() for path in converted):
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, checksum in source.files.items():
        target = folder / Path(name).name
        if not target.exists():
            _fetch(f"{(mirror or source.address).rstrip('/')}/{name}", target, checksum, on_progress)
        elif fault := _fault(target, checksum):
            raise BiiscaError(f"{target} is not the original: {fault}. Delete it and run this again.")
    if corpus == "sarc":
        sarc_originals.convert(folder, *converted, on_progress=on_progress)
    return folder


def _fetch(address: str, target: Path, checksum: str | None, on_progress: OnProgress) -> None:
    for pause in (*PAUSES, None):
        try:
            with replacing(target) as draft:
                _copy(address, draft, on_progress)
                if fault := _fault(draft, checksum):
                    raise _BadCopy(fault)
            return
        # Not every OSError: a full disk is no fault of the network's.
        except (URLError, HTTPException, ConnectionError, TimeoutError, SSLError, ValueError, _BadCopy) as error:
            if pause is None or _is_final(error):
                cause = error.reason if type(error) is URLError else error
                raise BiiscaError(
                    f"Could not fetch {address} ({cause}). Check the connection, name another address with "
                    f"--mirror, or put a copy at {target} and run this again."
                ) from error
            time.sleep(pause)


def _is_final(error: Exception) -> bool:
    if isinstance(error, HTTPError):
        passing = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        return error.code < HTTPStatus.INTERNAL_SERVER_ERROR and error.code not in passing
    return isinstance(error, ValueError)  # a malformed address


def _copy(address: str, draft: Path, on_progress: OnProgress) -> None:
    with urlopen(address, timeout=_TIMEOUT_SECONDS) as response, draft.open("wb") as file:
        size = response.length
        while chunk := response.read(_CHUNK_BYTES):
            file.write(chunk)
            on_progress(draft.name, file.tell(), size)
        if size is not None and file.tell() != size:
            raise _BadCopy(f"it broke off after {file.tell():,} of {size:,} bytes")


def _fault(path: Path, checksum: str | None) -> str | None:
    with path.open("rb") as file:
        if checksum:
            return None if file_digest(file, "sha256").hexdigest() == checksum else "its checksum is wrong"
        # A moved site may answer with a web page. Deeper damage fails bzip2's own checksums on reading.
        return None if file.read(3) == b"BZh" else "it is not a bzip2 file"
