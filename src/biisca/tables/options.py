"""How to read a table. This module imports nothing heavy, so that the command line can."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """What a reader would otherwise find for itself. A column named "" is not looked for."""

    reply_column: str | None = None
    context_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    parent_column: str | None = None
    speaker_column: str | None = None
    conversation_column: str | None = None
    time_column: str | None = None
    where: tuple[str, ...] = ()  # each `COLUMN=VALUE` or `COLUMN!=VALUE`
    sheet: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    skip_bad_lines: bool = False

    def column(self, role: str) -> str | None:
        """The column that was named for a role, such as `reply`."""
        name: str | None = getattr(self, f"{role}_column")
        return name


DEFAULT_OPTIONS = ReadOptions()
