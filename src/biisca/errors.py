"""Errors that a user can cause."""

from importlib.util import find_spec


class BiiscaError(Exception):
    """A mistake in what was asked. The message is one line that names the cause and the fix."""


def require_extra(extra: str, *modules: str) -> None:
    """Say what to install when an optional part's libraries are missing."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise BiiscaError(
            f"This needs {', '.join(missing)}. Install biisca with its '{extra}' extra: "
            f'in a clone, pip install ".[{extra}]".'
        )


def require_gensim() -> None:
    """No extra can bring it, since none of its releases installs on Python 3.14."""
    if find_spec("gensim") is None:
        raise BiiscaError("The paper's word vectors need gensim. In a clone, run: python scripts/install_gensim.py")
