"""A model, and the folder that stores it."""

import json
import os
import warnings
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
from math import isfinite
from pathlib import Path
from typing import Any

from biisca.bundled import BUNDLED_FOLDER, BUNDLED_NAMES
from biisca.detection.calibration import Calibration, check_base_rate
from biisca.errors import BiiscaError
from biisca.outputs import check_output, replacing

FORMAT_VERSION = 1

_CARD, _GRAPH, _TOKENISER = "model.json", "model.onnx", "tokeniser.json"


@dataclass(frozen=True)
class Settings:
    """How a model's graph is to be fed."""

    preset: str
    turns: int = 1  # how many turns of the context it reads
    english_only: bool = True  # false for a model that was trained on other languages
    batch_size: int = 128  # 1 where the graph scales its activations over the whole batch

    def __post_init__(self) -> None:
        if not all(isinstance(count, int) and count > 0 for count in (self.turns, self.batch_size)):
            raise ValueError("turns and batch_size must be positive whole numbers")


@dataclass(frozen=True)
class Model:
    """All that a model folder holds."""

    graph: bytes = field(repr=False)  # ONNX
    tokeniser: bytes = field(repr=False)  # JSON
    settings: Settings
    calibration: Calibration
    base_rate: float
    provenance: dict[str, Any]
    # A user's own head: its product with the features is added to the logit, before calibration.
    head: tuple[float, ...] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_base_rate(self.base_rate)
        if self.head is not None and not all(map(isfinite, self.head)):
            raise ValueError("the head is not finite")

    @cached_property
    def checksums(self) -> dict[str, str]:
        """SHA-256 of the two large files."""
        return {_GRAPH: sha256(self.graph).hexdigest(), _TOKENISER: sha256(self.tokeniser).hexdigest()}

    @cached_property
    def fingerprint(self) -> str:
        """Eight characters that change whenever the scores would."""
        deciding = [
            self.checksums,
            asdict(self.calibration),
            self.head,
            self.settings.turns,
            self.settings.english_only,
        ]
        return sha256(json.dumps(deciding).encode()).hexdigest()[:8]


def read_model(name_or_folder: str | os.PathLike[str]) -> Model:
    """Read a bundled model or a model folder. A bundled name wins over a folder: write ./fast for that."""
    is_bundled = isinstance(name_or_folder, str) and name_or_folder in BUNDLED_NAMES
    folder = BUNDLED_FOLDER / name_or_folder if is_bundled else Path(name_or_folder).expanduser()
    if is_bundled and Path(name_or_folder, _CARD).is_file():
        warnings.warn(f"Using the bundled {folder.name}. For the folder here, write ./{folder.name}", stacklevel=3)
    if not folder.is_dir():
        raise BiiscaError(f"There is no model '{name_or_folder}'. Give {', '.join(BUNDLED_NAMES)} or a model's folder.")
    try:
        return _parse(folder)
    except OSError as error:
        raise BiiscaError(f"{folder} is not a whole model folder: {error.strerror}: {error.filename}.") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise BiiscaError(f"{folder / _CARD} is damaged ({cause}). Copy or train the model again.") from error


def _parse(folder: Path) -> Model:
    card = json.loads((folder / _CARD).read_bytes())
    if card["format_version"] != FORMAT_VERSION:
        raise BiiscaError(
            f"{folder} has format version {card['format_version']!r}, and this biisca reads version "
            f"{FORMAT_VERSION}. Upgrade biisca."
        )
    model = Model(
        graph=(folder / _GRAPH).read_bytes(),
        tokeniser=(folder / _TOKENISER).read_bytes(),
        settings=Settings(**card["settings"]),
        calibration=Calibration(card["calibration"]["slope"], card["calibration"]["intercept"]),
        base_rate=card["base_rate"],
        provenance=dict(card["provenance"]),
        head=None if card["head"] is None else tuple(card["head"]),
    )
    for name, checksum in model.checksums.items():
        if card["sha256"][name] != checksum:
            raise BiiscaError(f"{folder / name} is damaged: its checksum is wrong. Copy or train the model again.")
    return model


def check_model_output(folder: Path, *, overwrite: bool) -> None:
    """Refuse an output folder before the work starts. Only a model, and nothing beside it, is ever replaced."""
    if folder.is_file() or (folder.is_dir() and set(os.listdir(folder)) - {_CARD, _GRAPH, _TOKENISER}):
        raise BiiscaError(f"{folder} exists and holds something other than a model. Choose another output.")
    check_output(folder, overwrite=overwrite or (folder.is_dir() and not os.listdir(folder)))


def write_model(model: Model, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a model folder, whole or not at all."""
    folder = Path(folder)
    check_model_output(folder, overwrite=overwrite)
    card = {
        "format_version": FORMAT_VERSION,
        "settings": asdict(model.settings),
        "calibration": asdict(model.calibration),
        "base_rate": model.base_rate,
        "provenance": model.provenance,
        "sha256": model.checksums,
        "head": model.head,
    }
    with replacing(folder) as draft:
        draft.mkdir()
        (draft / _GRAPH).write_bytes(model.graph)
        (draft / _TOKENISER).write_bytes(model.tokeniser)
        (draft / _CARD).write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")
