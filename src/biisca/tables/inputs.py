"""One input, from its objects or rows to records."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

from biisca.errors import BiiscaError
from biisca.tables.cells import Row, parse_id
from biisca.tables.columns import ROLES, RoleFinder, Roles, roles_named
from biisca.tables.documents import Documents
from biisca.tables.exports.known import recognise
from biisca.tables.formats import open_documents
from biisca.tables.limits import MAX_COLUMNS, BadRow, OnBadLine
from biisca.tables.options import ReadOptions
from biisca.tables.records import Record, fill
from biisca.tables.sources import Source

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2_000_000


class Input:
    """Looks at an input's first rows to learn its shape, and can then be read from the start, many times."""

    def __init__(self, source: Source, options: ReadOptions, required: tuple[str, ...]) -> None:
        self.source = source
        self._options = options
        self.documents = open_documents(source, options)
        sample = self._sample()
        self._export = recognise(sample)
        self._is_paged = False
        if not self._export and self.documents.columns is None:
            if len(sample) == 1 and _rows_within(sample[0], options):
                self.documents = _unwrapped(self.documents, options)
                sample = self._sample()
            elif (key := _key_of_rows(sample, options)) is not None:
                self.documents, self._is_paged = _pages_joined(self.documents, key), True
                sample = self._sample()
        self.roles = Roles()
        if self._export:
            records = islice(self.records(self.on_bad_line), _SAMPLE_ROWS)
            sample = [record.row for record in records if record.row is not None]
        self.columns: list[str] = []  # where each object has keys of its own, only those seen so far
        self._add_columns(dict.fromkeys(chain(self.documents.columns or (), *sample)))
        if not self.columns:
            raise BiiscaError(f"There are no rows in {source.name}.")
        self.roles = self._choose_roles(RoleFinder(source.name, self.columns, sample, options), required)
        self._telling_rows = sample

    @property
    def reply_column(self) -> str | None:
        return self._export.reply_column if self._export and self.roles.reply is None else self.roles.reply

    @property
    def is_chat(self) -> bool:
        return self.roles.speaker is not None

    @property
    def looks_up_context(self) -> bool:
        if self.roles.context is not None:
            return False
        return self.is_chat or self.roles.parent is not None or bool(self._export and self._options.parent_column != "")

    @property
    def has_fixed_columns(self) -> bool:
        return self.documents.columns is not None

    def survey(self) -> Iterator[Record]:
        """Every message, while learning what the first rows did not show: later keys, and columns that start blank."""
        columns = dict.fromkeys(self.columns)
        awaited = self._awaited(columns)
        for record in self.records(self.on_bad_line):
            if (row := record.row) is not None:
                columns.update(row)  # only the keys matter
                if added := len(columns) - len(self.columns):
                    late = list(islice(reversed(columns), added))[::-1]
                    self._add_columns(late)
                    awaited += self._awaited(late)
                if awaited and any(parse_id(row.get(name)) for name in awaited):
                    self._telling_rows.append(row)
                    awaited = self._awaited(awaited)
            yield record

    def reconsider(self) -> bool:
        """After a survey, choose again where the context comes from. True if the choice has changed."""
        if self._export:
            return False
        before = self.roles
        finder = RoleFinder(self.source.name, self.columns, self._telling_rows, self._options)
        self.roles = Roles(reply=before.reply, label=before.label, **finder.context_roles())
        return self.roles != before

    def _add_columns(self, columns: Collection[str]) -> None:
        self.columns += columns
        if len(self.columns) > MAX_COLUMNS:
            raise BiiscaError(f"{self.source.name} has more than {MAX_COLUMNS:,} columns. Is it a table?")

    def _awaited(self, columns: Collection[str]) -> list[str]:
        """Those that may have a role, and have shown no value yet."""
        named = [] if self._export else [name for name in columns if roles_named([name], self._options)]
        return [name for name in named if not any(parse_id(row.get(name)) for row in self._telling_rows)]

    def describe(self) -> str:
        """What was chosen, for the user to check."""
        roles = replace(self.roles, reply=self.reply_column)
        parts = [self.documents.description, self._export.name if self._export else ""]
        if self.looks_up_context or self.roles.context is not None:
            parts += [str(roles), "turns in row order" if self.is_chat and self.roles.time is None else ""]
        else:
            parts += [str(replace(roles, id=None)), "no context"]
        return f"{self.source.name}: {'; '.join(filter(None, parts))}"

    def records(self, on_bad_line: OnBadLine) -> Iterator[Record]:
        """Every message from the start, without the context that has to be looked up."""
        roles = self.roles
        if self._is_paged and self.is_chat and roles.conversation is None:
            raise BiiscaError(
                f"The lists in {self.source.name} may be pages of one conversation or separate ones. "
                "Give each turn a conversation_id, or pass --speaker-column '' to use no context."
            )
        for number, document in self.documents.read(on_bad_line):
            try:
                records = self._exported(document) if self._export else (Record(document),)
                for record in records:
                    if record.row is not None:
                        fill(record, record.row, roles)
            except BadRow as fault:
                on_bad_line(number, str(fault))
            else:
                yield from records

    def place(self, number: int) -> str:
        return f"{self.source.name}, {self.documents.unit} {number:,}"

    def on_bad_line(self, number: int, fault: str) -> None:
        """Stop the run, unless the user asked to go on."""
        if not self._options.skip_bad_lines:
            raise BiiscaError(f"{self.place(number)}: {fault}. Mend it, or pass --skip-bad-lines.")

    def _exported(self, document: Row) -> tuple[Record, ...]:
        assert self._export
        try:
            return tuple(self._export.records(document))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            detail = f" (no {error})" if isinstance(error, KeyError) else ""
            raise BadRow(f"it lacks the shape of {self._export.name}{detail}") from error

    def _sample(self) -> list[Row]:
        sample, size = [], 0
        for _, document in islice(self.documents.read(self.on_bad_line), _SAMPLE_ROWS):
            sample.append(document)
            size += len(str(document)) if len(sample) > 1 else 0  # the first may be a whole export
            if size > _SAMPLE_CHARACTERS:
                break
        return sample

    def _choose_roles(self, finder: RoleFinder, required: tuple[str, ...]) -> Roles:
        label = finder.find("label", required=True) if "label" in required else None
        if self._export:  # its mapping knows the roles, and the options override it
            named = Roles(**{role: finder.named(role) for role in ROLES})
            return replace(
                named, context=finder.find("context") if self.has_fixed_columns else named.context, label=label
            )
        if "reply" not in required:
            return Roles(reply=next(iter(finder.candidates("reply")), None), label=label)
        return Roles(reply=finder.find("reply", required=True), label=label, **finder.context_roles())


def _rows_within(document: Row, options: ReadOptions) -> list[Row]:
    """The rows of an object that is a whole table: `{"comments": [...]}`, or an object a column as pandas writes."""
    if (rows_key := _key_of_rows([document], options)) is not None:
        return list(document[rows_key])
    if "reply" not in roles_named(document, options):
        return []
    if not all(isinstance(cell, dict | list) for cell in document.values()):
        return []
    columns = {name: cell if isinstance(cell, dict) else dict(enumerate(cell)) for name, cell in document.items()}
    keys = dict.fromkeys(key for column in columns.values() for key in column)
    return [{name: column.get(key) for name, column in columns.items()} for key in keys]


def _key_of_rows(pages: list[Row], options: ReadOptions) -> str | None:
    """The one key under which objects hold lists of rows, unless they are rows with replies themselves."""
    keys = {name for page in pages for name, cell in page.items() if cell and _is_rows(cell)}
    if len(keys) != 1:
        return None
    plain = {name for page in pages for name, cell in page.items() if not isinstance(cell, dict | list)}
    return None if "reply" in roles_named(plain, options) else keys.pop()


def _is_rows(cell: object) -> bool:
    return isinstance(cell, list) and all(isinstance(row, dict) for row in cell)


def _pages_joined(documents: Documents, key: str) -> Documents:
    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        for number, page in documents.read(on_bad_line):
            if _is_rows(page.get(key)):
                yield from ((number, row) for row in page[key])
            else:
                on_bad_line(number, f"the page has no list of rows under {key[:40]!r}")

    return replace(documents, read=read, description=f"{documents.description}, pages of {key[:40]!r}")


def _unwrapped(documents: Documents, options: ReadOptions) -> Documents:
    def read(on_bad_line: OnBadLine) -> Iterator[tuple[int, Row]]:
        for _, document in documents.read(on_bad_line):
            yield from enumerate(_rows_within(document, options), 1)

    return replace(documents, read=read, unit="row")
