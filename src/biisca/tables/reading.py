"""The one reader of every command: any inputs as one table, with each row's context."""

import os
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from biisca.errors import BiiscaError
from biisca.tables.cells import Row
from biisca.tables.columns import IS_SARCASTIC, find_column, is_scored
from biisca.tables.exports import sarc
from biisca.tables.filters import RowFilter
from biisca.tables.inputs import Input
from biisca.tables.options import DEFAULT_OPTIONS, ReadOptions
from biisca.tables.parents import ParentFinder
from biisca.tables.records import Record
from biisca.tables.sources import STANDARD_INPUT, Source

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Remark = Callable[[str], None]
Progress = Callable[[str, int, float | None], None]  # the stage, its rows so far, and its share done if known

_SKIPPED_LINES_SHOWN = 20
_ROWS_BETWEEN_REPORTS = 8192


def silent(*_told: object) -> None:
    """The default for remarks and progress."""


def path_list(paths: Paths) -> list[Path]:
    """One path or several, as a list."""
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


@contextmanager
def open_table(
    paths: Paths,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    required: tuple[str, ...] = ("reply",),
    remark: Remark = silent,
    progress: Progress = silent,
    scratch: Path | None = None,
) -> Iterator[Table]:
    """Open files, or `-` for standard input, as one table.

    `required` holds the roles that must have a column: `reply`, `label`, both or neither. Without `reply`, no context
    is looked for. `remark` is told the choice of columns and each skipped line. A join works in the folder `scratch`.
    """
    names = path_list(paths)
    if not names or names.count(Path(STANDARD_INPUT)) > 1:
        raise BiiscaError("Name at least one input, and standard input at most once.")
    with ExitStack() as resources:
        sources = [Source(name, options.encoding, resources) for name in names]
        inputs = [Input(source, options, required) for source in sources if not sarc.holds_texts(source, sources)]
        for one in inputs:
            remark(one.describe())
        yield Table(inputs, options, "reply" in required, scratch, resources, remark, progress)


class Table:
    """Rows that are read once, as a stream. The counts are complete when the stream ends."""

    def __init__(
        self,
        inputs: list[Input],
        options: ReadOptions,
        wants_context: bool,
        scratch: Path | None,
        resources: ExitStack,
        remark: Remark,
        progress: Progress,
    ) -> None:
        self._inputs, self._scratch, self._resources, self._remark = inputs, scratch, resources, remark
        self._finder = self._new_finder() if wants_context else None
        self.name = inputs[0].source.name if len(inputs) == 1 else "The input"
        self.read = self.skipped = 0
        self.total: int | None = None  # rows before the filter, where they have been counted ahead
        self._surveyed: list[int] = []
        # A pipe is streamed if it can be, at the price of knowing only its first rows' keys.
        if self._finder or any(not one.has_fixed_columns and one.source.size is not None for one in inputs):
            self._survey(progress)
            if wants_context and (changed := [one for one in inputs if one.reconsider()]):
                for one in changed:
                    remark(f"On reading further, {one.describe()}")
                self._finder = self._new_finder()
                self._survey(progress)
        self.looks_up_context = self._finder is not None
        self.columns = list(dict.fromkeys(name for one in inputs for name in one.columns))
        self.has_own_verdicts = any(IS_SARCASTIC in one.columns and not is_scored(one.columns) for one in inputs)
        self.reply_column = inputs[0].reply_column
        self.context_column = inputs[0].roles.context
        self.label_column = inputs[0].roles.label
        self._filter = RowFilter(options.where, self.columns, self.name) if options.where else None

    @property
    def types(self) -> dict[str, str]:
        """The stored type of each column on which the inputs agree, for writing Parquet."""
        kinds: dict[str, set[str | None]] = {name: set() for name in self.columns}
        for one in self._inputs:
            for name in one.columns:
                kinds[name].add(one.documents.types.get(name))
        return {name: kind for name, (kind, *others) in kinds.items() if kind and not others}

    @property
    def share_read(self) -> float | None:
        """How far the current pass has come; None for a pipe."""
        sources = [one.source for one in self._inputs]
        if any(source.size is None for source in sources):
            return None
        done = sum(source.share_read * (source.size or 0) for source in sources)
        return done / (sum(source.size or 0 for source in sources) or 1)

    def column(self, name: str) -> str:
        """The column that a user means by a name, whatever its case and spacing."""
        return find_column(name, self.columns, self.name)

    def rows(self) -> Iterator[Row]:
        """Each row that the filter keeps. Cells are text, or what a typed format holds; JSON rows may lack keys."""
        return (record.row for record in self.records() if record.row is not None)

    def records(self) -> Iterator[Record]:
        """Each row that the filter keeps, with its reply, context and label."""
        return self._resources.enter_context(closing(self._records()))

    def _records(self) -> Generator[Record]:
        contexts = self._resources.enter_context(closing(self._finder.contexts())) if self._finder else iter(())
        found_at, found = next(contexts, (-1, ""))
        position = -1
        self._rewind(keep=False)
        for number, one in enumerate(self._inputs):
            for record in one.records(partial(self._on_bad_line, one)):
                position += 1
                if position == found_at:
                    record.context = found
                    found_at, found = next(contexts, (-1, ""))
                if record.row is not None:
                    self.read += 1
                    if self._filter is None or self._filter.keeps(record.row):
                        yield record
            if self._finder and position != self._surveyed[number]:
                raise BiiscaError(f"{one.source.name} changed while it was being read. Run again on a copy.")

    def _new_finder(self) -> ParentFinder | None:
        if not any(one.looks_up_context for one in self._inputs):
            return None
        folder = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="biisca-", dir=self._scratch))
        return ParentFinder(Path(folder), self._resources)

    def _survey(self, progress: Progress) -> None:
        """A first pass, for the keys of JSON rows and for the ids to join."""
        finder, position, total = self._finder, -1, 0
        self._surveyed = []
        self._rewind(keep=True)
        for number, one in enumerate(self._inputs):
            is_chat = one.is_chat
            chat_number = number if one.roles.conversation is None else None
            for record in one.survey():
                position += 1
                total += record.row is not None
                if finder and is_chat:
                    finder.add_turn(position, record, chat_number)
                elif finder:
                    finder.add_message(position, record, number)
                if position % _ROWS_BETWEEN_REPORTS == 0:
                    progress("Reading", total, self.share_read)
            self._surveyed.append(position)
        self.total = total

    def _rewind(self, *, keep: bool) -> None:
        for one in self._inputs:
            one.source.share_read, one.source.keep = 0.0, keep

    def _on_bad_line(self, one: Input, number: int, fault: str) -> None:
        one.on_bad_line(number, fault)
        self.skipped += 1
        if self.skipped <= _SKIPPED_LINES_SHOWN:
            self._remark(f"Skipped {one.place(number)}: {fault}.")
        elif self.skipped == _SKIPPED_LINES_SHOWN + 1:
            self._remark("More lines are skipped, and only counted.")
