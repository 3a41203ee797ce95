"""Choosing the reader for an input."""

from biisca.errors import BiiscaError
from biisca.tables import delimited, json_files
from biisca.tables.columns import roles_named
from biisca.tables.compression import format_suffix
from biisca.tables.documents import Documents
from biisca.tables.exports import sarc
from biisca.tables.options import ReadOptions
from biisca.tables.parquet import open_parquet
from biisca.tables.sources import Source
from biisca.tables.workbooks import open_workbook

_READERS = {
    "csv": delimited.open_delimited,
    "tsv": delimited.open_delimited,
    "json": json_files.open_json,
    "jsonl": json_files.open_json_lines,
    "parquet": open_parquet,
    "xlsx": open_workbook,
    "txt": delimited.open_text,
}
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}


def open_documents(source: Source, options: ReadOptions) -> Documents:
    """Read an input as the format that was named, or else as the one that it has."""
    if options.input_format is not None:
        if options.input_format.lower() not in _READERS:
            raise BiiscaError(f"The input format is one of {', '.join(_READERS)}, not {options.input_format!r}.")
        return _READERS[options.input_format.lower()](source, options)
    if not source.head:
        raise BiiscaError(f"There is nothing in {source.name}.")
    suffix = format_suffix(source.path.name)
    if binary := _SIGNATURES.get(source.head[:4], suffix if suffix in ("parquet", "xlsx") else None):
        return _READERS[binary](source, options)
    with source.text() as text:
        first, *rest = text.read(1 << 14).lstrip().splitlines() or [""]
    if "\0" in first:
        raise BiiscaError(f"{source.name} is not a table, or needs --encoding (such as utf-16-le).")
    if suffix != "txt" and sarc.is_index(first):
        return sarc.open_index(source, options)
    return _READERS[_text_format(suffix, first, bool(rest), options)](source, options)


def _text_format(suffix: str, first_line: str, is_whole_line: bool, options: ReadOptions) -> str:
    if suffix == "txt":  # a spreadsheet saves its tab-separated text under this extension too
        cells = delimited.split_line(first_line, "\t")
        return "tsv" if (len(cells) > 1 and "reply" in roles_named(cells, options)) or options.reply_column else "txt"
    if suffix in ("csv", "tsv"):
        return suffix
    if suffix in ("jsonl", "ndjson") and first_line.strip() not in ("[", "{"):
        return "jsonl"
    if is_whole_line and first_line.startswith("{") and first_line.rstrip().endswith("}"):
        return "jsonl"
    return "json" if suffix == "json" or first_line.startswith(("{", "[")) else "csv"
