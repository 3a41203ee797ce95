"""Which columns of a data frame hold the reply and its context."""

import re
from collections.abc import Sequence

from biisca.errors import BiiscaError
from biisca.tables.columns import FOUND_CONTEXT, RoleFinder, simplified
from biisca.tables.options import ReadOptions

# Beside a column of ids, these may hold text or ids. Only rows could tell, and a lazy frame has none to show.
_TEXT_OR_ID = {simplified(name) for name in ("parent", "reply_to", "in_reply_to")}


def pair_columns(
    columns: Sequence[str], reply_column: str | None, context_column: str | None
) -> tuple[str, str | None]:
    """The reply's column and the context's: those named, or else the ones that `biisca score` would choose."""
    options = ReadOptions(reply_column=reply_column, context_column=context_column)
    finder = RoleFinder("the frame", columns, [], options)
    try:
        reply = finder.find("reply", required=True)
        context = FOUND_CONTEXT if context_column is None and FOUND_CONTEXT in columns else finder.find("context")
    except BiiscaError as error:
        message = re.sub(r"--(\w+)-column", r"\1_column", str(error))
        raise BiiscaError(message[0].upper() + message[1:]) from None
    if context and context_column is None and simplified(context) in _TEXT_OR_ID and finder.candidates("id"):
        raise BiiscaError(
            f"{context!r} may hold text or ids. Pass context_column={context!r} for text, or '' for none."
        )
    assert reply is not None
    return reply, context
