"""Tell whether a reply is sarcastic, given what it answers, and show why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from biisca.errors import BiiscaError

if TYPE_CHECKING:
    from biisca.detection.detector import Detector, load
    from biisca.detection.explanation import Explanation
    from biisca.detection.results import Verdict

__version__ = "0.3.0"
__all__ = ["BiiscaError", "Detector", "Explanation", "Verdict", "load"]

# Imported on first use, so that `biisca --help` loads neither NumPy nor ONNX Runtime.
_HOMES = {"Detector": "detector", "load": "detector", "Explanation": "explanation", "Verdict": "results"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'biisca' has no attribute {name!r}")
    return getattr(import_module(f"biisca.detection.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
