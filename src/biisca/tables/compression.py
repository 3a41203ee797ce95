"""gzip, bzip2 and zstd."""

import bz2
import gzip
import re
import zlib
from compression import zstd
from pathlib import PurePath
from typing import IO, Any, cast

SUFFIXES = (".gz", ".bz2", ".zst", ".zstd")
DAMAGE = (EOFError, OSError, zlib.error, zstd.ZstdError)

_BZIP2_START = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")
_ZSTD_START = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or the skippable one of pzstd
_REDDIT_WINDOW_LOG = 31


def format_suffix(name: str) -> str:
    """The extension under any compression's, in lower case and without its dot."""
    path = PurePath(name.lower())
    return (PurePath(path.stem) if path.suffix in SUFFIXES else path).suffix[1:]


def decompressing(stream: IO[bytes], start: bytes) -> IO[bytes]:
    """The content of a stream that begins with `start`; the stream itself if it is not compressed."""
    opened: Any = stream
    if start.startswith(b"\x1f\x8b"):
        opened = gzip.GzipFile(fileobj=stream)
    elif _BZIP2_START.match(start):
        opened = bz2.BZ2File(stream)
    elif _ZSTD_START.match(start):
        opened = zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: _REDDIT_WINDOW_LOG})
    return cast(IO[bytes], opened)


def create(path: PurePath) -> IO[bytes]:
    """A new file, compressed if its extension says so."""
    suffix = path.suffix.lower()
    if suffix == ".gz":
        return cast(IO[bytes], gzip.GzipFile(path, "wb", compresslevel=4))
    opener: Any = {".bz2": bz2.open, ".zst": zstd.open, ".zstd": zstd.open}.get(suffix, open)
    return cast(IO[bytes], opener(path, "wb"))
