"""Logging a fault without the text that caused it."""

import logging
import traceback

log = logging.getLogger("biisca.service")


def without_message(error: BaseException) -> str:
    """A fault's type and place. Its message is left out, since it may quote a user's text."""
    return f"{type(error).__name__} in:\n{''.join(traceback.format_tb(error.__traceback__))}"
