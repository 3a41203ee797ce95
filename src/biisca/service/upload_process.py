"""The process that scores one upload. It reads a pickled `Job` from the service, and prints one line of JSON.

A few bytes of Parquet or xlsx can stand for more cells than any memory holds, so no check of a file's size is
enough. A process can be given limits, and can be ended at any moment.
"""

import errno
import json
import os
import pickle
import re
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from biisca.detection.detector import Detector
from biisca.errors import BiiscaError
from biisca.service.faults import without_message
from biisca.service.settings import DISK_FULL, MEGABYTE, Limits
from biisca.tables.compression import DAMAGE, decompressing
from biisca.tables.options import ReadOptions
from biisca.tables.reading import Progress
from biisca.tables.scoring import score_files

TOO_LARGE = "The file holds more than the service can work on. Use biisca score for it."
TOO_SLOW = "The file would take more than {:g} seconds to score. Use biisca score for it."

# As multiples of the limit on an upload's size.
_UNPACKED, _WRITTEN, _MEMORY = 10, 25, 50
_LEAST_MEMORY = 1000 * MEGABYTE
_THREAD_MEMORY = 100 * MEGABYTE  # its stack and its batch
_SECONDS_BEFORE_FORECAST = 5

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_QUOTATIONS = re.compile(rf"(?<!\w){_QUOTED}(?:, {_QUOTED})*(?: and \d+ more)?")
_BARE_CELLS = re.compile(r"(?<=expected, but it has ).*(?=\. Mend it)|(?<='s id )\S+(?= has lost digits)")
_OWN_OPTION = re.compile(r"--(reply-column|context-column|sheet)\b")


@dataclass(frozen=True)
class Job:
    """One upload. Both files lie in a folder that holds nothing else."""

    detector: Detector
    source: Path
    output: Path
    options: ReadOptions
    limits: Limits


class _PastLimit(Exception):
    """Its message is for the caller."""


def main() -> None:
    """Do the job on standard input."""
    job: Job = pickle.load(sys.stdin.buffer)  # written by the service itself, never by a caller
    Thread(target=_clean_up_after_kill, args=[job.source.parent], daemon=True).start()
    print(json.dumps(_outcome(job)), flush=True)


def _clean_up_after_kill(folder: Path) -> None:
    os.read(sys.stdin.fileno(), 1)  # returns only when the service is gone
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _outcome(job: Job) -> dict[str, Any]:
    try:
        _unpack(job.source, job.limits.max_upload_bytes * _UNPACKED)
        _restrain(job.limits.max_upload_bytes, job.detector.threads)
        summary = score_files([job.source], job.output, job.detector, job.options, progress=_forecasting(job.limits))
    except BiiscaError as error:
        return {"status": 422, "cause": _for_caller(str(error), job)}
    except _PastLimit as error:
        return {"status": 413, "cause": str(error)}
    except BaseException as error:  # a panic in a reader that is written in Rust is no Exception
        code = getattr(error, "errno", None)
        if isinstance(error, MemoryError) or code == errno.EFBIG:
            return {"status": 413, "cause": TOO_LARGE}
        if code in (errno.ENOSPC, errno.EDQUOT):
            return {"status": 507, "cause": DISK_FULL}
        return {"status": 422, "cause": "The file cannot be read. Save it as CSV.", "fault": without_message(error)}
    counts = {name: getattr(summary, name) for name in ("scored", "flagged", "with_context")}
    return {"rows": summary.written, **counts}


def _unpack(source: Path, most_bytes: int) -> None:
    """Replace a compressed file by its content, so that a bomb is refused before any of it is scored."""
    unpacked = source.with_name("unpacked")
    with source.open("rb") as packed:
        content = decompressing(packed, packed.peek(16))
        if content is packed:
            return
        with unpacked.open("wb") as file:
            while True:
                try:
                    chunk = content.read(MEGABYTE)
                except DAMAGE as error:
                    raise BiiscaError("The file is damaged or cut short. Compress it again.") from error
                if not file.write(chunk):
                    break
                if file.tell() > most_bytes:
                    size = f"{most_bytes / MEGABYTE:g} MB"
                    raise _PastLimit(f"The file unpacks to more than {size}. Use biisca score for it.")
    unpacked.replace(source)


def _restrain(upload_bytes: int, threads: int) -> None:
    """Bound the memory that this process may still take, and the size of any file that it writes."""
    if sys.platform != "linux":
        return
    import resource

    in_use = int(Path("/proc/self/statm").read_bytes().split()[5]) * resource.getpagesize()
    bounds = {
        resource.RLIMIT_DATA: in_use + max(upload_bytes * _MEMORY, _LEAST_MEMORY) + threads * _THREAD_MEMORY,
        resource.RLIMIT_FSIZE: upload_bytes * _WRITTEN,
        resource.RLIMIT_CORE: 0,  # a core dump would keep the file's text
    }
    for kind, bound in bounds.items():
        given, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (bound if given == resource.RLIM_INFINITY else min(bound, given), hard))


def _forecasting(limits: Limits) -> Progress:
    """Refuse within seconds a file that is plainly going to run out of time."""
    started = time.monotonic()

    def check(stage: str, rows: int, share: float | None) -> None:
        nonlocal started
        if stage != "Scoring" or not rows:
            started = time.monotonic()
        elapsed = time.monotonic() - started
        if share and elapsed > _SECONDS_BEFORE_FORECAST and elapsed / share > 1.5 * limits.upload_seconds:
            raise _PastLimit(TOO_SLOW.format(limits.upload_seconds))

    return check


def _for_caller(message: str, job: Job) -> str:
    """The reader's message, without its quotations from the file or this machine's paths."""
    message = message.replace(str(job.source), "the file").replace(job.source.name, "the file")
    message = message.replace(f"{job.source.parent}{os.sep}", "")
    message = _QUOTATIONS.sub("[…]", _BARE_CELLS.sub("[…]", message))
    message = _OWN_OPTION.sub(lambda found: found[1].replace("-", "_"), message)
    if " --" in message:
        message += " That option belongs to the command biisca score."
    return message[0].upper() + message[1:]
