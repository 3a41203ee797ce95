"""Which column plays which role."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import asdict, dataclass

from biisca.errors import BiiscaError
from biisca.tables.cells import Row, parse_id
from biisca.tables.options import ReadOptions
from biisca.tables.times import is_clock

PROBABILITY, IS_SARCASTIC, STATUS, MODEL = "sarcasm_probability", "is_sarcastic", "sarcasm_status", "sarcasm_model"
RESULT_COLUMNS = (PROBABILITY, IS_SARCASTIC, STATUS, MODEL)
FOUND_CONTEXT = "sarcasm_context"
OWN_IS_SARCASTIC = "is_sarcastic_original"  # where an input's own `is_sarcastic` goes, to make way for the verdict

_NOT_LETTERS = re.compile(r"[\W_]+")
_DIGIT = re.compile(r"\d")
_COUNT = re.compile(r"[\d.,]+[kKM]?")


def simplified(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return _NOT_LETTERS.sub("", name).casefold() or name.strip()


def _ranks(*ranks: str) -> list[set[str]]:
    return [set(map(simplified, rank.split())) for rank in ranks]


# The names of a later rank count only where none of an earlier one is present.
_USUAL_NAMES = {
    "reply": _ranks(
        "reply response comment body text message tweet content utterance reply_text response_text comment_text "
        "comment_body message_text message_body tweet_text full_text",
        "replies responses comments messages tweets review review_text feedback answer post sentence headline",
    ),
    "context": _ranks(
        "context parent parent_comment parent_text parent_body parent_message previous_message context_text",
        "contexts reply_to in_reply_to",
    ),
    "label": _ranks("label", f"sarcastic is_sarcastic {OWN_IS_SARCASTIC} sarcasm is_sarcasm sarcasm_label labels"),
    "id": _ranks("id", "comment_id message_id tweet_id reply_id utterance_id status_id id_str", "post_id"),
    "parent": _ranks(
        "parent_id reply_to_id in_reply_to_id parent_comment_id parent_message_id in_reply_to_status_id "
        "in_reply_to_tweet_id in_response_to_tweet_id in_response_to",
        "parent reply_to in_reply_to",
    ),
    "speaker": _ranks("speaker speaker_id", "author sender from", "author_id sender_id user username user_id", "role"),
    "conversation": _ranks(
        "conversation conversation_id conv_id dialogue_id dialog_id chat chat_id ticket ticket_id ticket_number",
        "thread thread_id case_id session_id",
    ),
    "time": _ranks("timestamp datetime created_at created_utc created sent_at sent", "time date"),
}
_TEXT_OR_ID = set(map(simplified, ("parent", "reply_to", "in_reply_to")))


@dataclass(frozen=True)
class Roles:
    """The column of each role that is in use."""

    reply: str | None = None
    context: str | None = None
    id: str | None = None
    parent: str | None = None
    speaker: str | None = None
    conversation: str | None = None
    date: str | None = None  # only where `time` has no more than the time of day
    time: str | None = None
    label: str | None = None

    def __str__(self) -> str:
        return ", ".join(f"{role} = {column!r}" for role, column in asdict(self).items() if column is not None)


ROLES = tuple(_USUAL_NAMES)  # those that an option can name


def roles_named(cells: Iterable[str], options: ReadOptions) -> set[str]:
    """The roles that a row would fill if it were the header."""
    names = {simplified(cell) for cell in cells if len(cell) < 1000}
    return {
        role
        for role, ranks in _USUAL_NAMES.items()
        if not names.isdisjoint([simplified(named)] if (named := options.column(role)) else set().union(*ranks))
    }


def is_scored(columns: Container[str]) -> bool:
    """Whether a table or a row has results already."""
    return PROBABILITY in columns or STATUS in columns


def find_column(name: str, columns: Sequence[str], source: str) -> str:
    """The column that a user means, whatever its case and spacing."""
    matches = [name] if name in columns else [column for column in columns if simplified(column) == simplified(name)]
    if len(matches) != 1:
        raise BiiscaError(f"{source} has no column {name!r}. Its columns are {listed(columns)}.")
    return matches[0]


def listed(names: Sequence[str]) -> str:
    """Names for a message, short enough for one line."""
    shown = ", ".join(repr(name[:40]) for name in names[:30])
    return f"{shown} and {len(names) - 30} more" if len(names) > 30 else shown


@dataclass
class RoleFinder:
    """Chooses the columns of one input, from their names and the first rows."""

    source: str
    columns: Sequence[str]
    sample: Sequence[Row]
    options: ReadOptions

    def named(self, role: str) -> str | None:
        """The column that an option names."""
        name = self.options.column(role)
        return find_column(name, self.columns, self.source) if name else None

    def find(self, role: str, *, required: bool = False) -> str | None:
        """The column that an option names, or else the only one with a usual name."""
        candidates = self.candidates(role)
        if len(candidates) > 1:
            raise BiiscaError(
                f"In {self.source}, the {role} could be any of {listed(candidates)}. Choose with --{role}-column."
            )
        if required and not candidates:
            may_be_text = role == "reply" and any(" " in column.strip() for column in self.columns[:1])
            raise BiiscaError(
                f"{self.source} has no {role} column among {listed(self.columns)}. Name it with --{role}-column"
                + (", or pass --input-format txt for a reply a line." if may_be_text else ".")
            )
        return candidates[0] if candidates else None

    def candidates(self, role: str) -> list[str]:
        if self.options.column(role) is not None:
            return [named] if (named := self.named(role)) is not None else []
        taken = {self.named(other) for other in ROLES}
        if is_scored(self.columns):
            taken.add(IS_SARCASTIC)  # a model's verdict is nobody's label
        for rank in _USUAL_NAMES[role]:
            usual = [column for column in self.columns if simplified(column) in rank and column not in taken]
            if found := [column for column in usual if self._suits(role, column)]:
                return found
        return []

    def context_roles(self) -> dict[str, str | None]:
        """Where the context comes from: a column, a parent's id or a chat. What was named goes first."""
        asked = {role for role in ROLES if self.options.column(role)}
        wants_chat = bool(asked & {"speaker", "conversation", "time"}) and "parent" not in asked
        if "context" in asked or not (wants_chat or asked & {"id", "parent"}):
            was_found = FOUND_CONTEXT in self.columns and self.options.context_column is None
            if (context := FOUND_CONTEXT if was_found else self.find("context")) is not None:
                return {"context": context}
        if not wants_chat and self.candidates("parent") and (self.candidates("id") or "parent" in asked):
            parent, conversation = self.find("parent"), next(iter(self.candidates("conversation")), None)
            return {"id": self._id_named_by(parent), "parent": parent, "conversation": conversation}
        if wants_chat or self._is_chat():
            speaker = self.find("speaker", required=True)
            return {"speaker": speaker, "conversation": self.find("conversation"), **self._time_roles()}
        # Its rows may still be the parents of another input's.
        return {"context": self.find("context"), "id": next(iter(self.candidates("id")), None)}

    def _is_chat(self) -> bool:
        # An author alone makes no chat: the rows may be unrelated reviews.
        speakers = self.candidates("speaker")
        return bool(speakers and (self.candidates("conversation") or simplified(speakers[0]) == "speaker"))

    def _id_named_by(self, parent: str | None) -> str | None:
        """Beside a `tweet_id` that the parents name, `id` may only number the rows."""
        usual = self.find("id", required=True)
        parents = self._values(parent)
        if self.options.id_column or parents & self._values(usual):
            return usual
        others = (column for column in self.columns if "id" in roles_named([column], self.options))
        return next((column for column in others if column != parent and parents & self._values(column)), usual)

    def _time_roles(self) -> dict[str, str | None]:
        dates = [column for column in self.columns if simplified(column) == "date" and self._suits("time", column)]
        clocks = [column for column in self.candidates("time") if all(map(is_clock, self._values(column)))]
        if len(dates) == len(clocks) == 1 and dates != clocks:
            return {"date": dates[0], "time": clocks[0]}
        return {"time": self.find("time")}

    def _suits(self, role: str, column: str) -> bool:
        name, values = simplified(column), self._values(column)
        if role == "reply" and name not in _USUAL_NAMES[role][0]:  # `comments` may be how many there are
            return not values or not all(map(_COUNT.fullmatch, values))
        if role == "parent" and name in _TEXT_OR_ID:
            return self._holds_ids(values)
        if role == "context" and name in _TEXT_OR_ID:  # `reply_to` may also be a user's name or address
            is_text = name == "parent" or not values or any(" " in value for value in values)
            return is_text and not self._holds_ids(values)
        # A time that cannot be read is refused later. Going by the rows instead could turn a chat upside down.
        return role != "time" or any(map(_DIGIT.search, values))

    def _holds_ids(self, keys: set[str]) -> bool:
        ids = set().union(*map(self._values, self.candidates("id")))
        if any(" " in key for key in keys - ids):
            return False
        if not ids:
            return bool(keys) and all(map(_DIGIT.search, keys))
        return not keys or bool(keys & ids) or any(map(_DIGIT.search, keys))

    def _values(self, column: str | None) -> set[str]:
        """What the first rows hold in a column, but for gaps."""
        return set() if column is None else {parse_id(row.get(column)) for row in self.sample} - {""}
