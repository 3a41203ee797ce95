"""What a preset hands to the training pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from biisca.detection.folder import Settings
from biisca.text.tokens import Tokeniser
from biisca.training.loop import Schedule
from biisca.training.network import BiIsca


@dataclass(frozen=True)
class Blueprint:
    """An untrained network with all that is needed to train and ship it."""

    tokeniser: Tokeniser
    network: BiIsca
    schedule: Schedule
    settings: Settings
    provenance: dict[str, Any] = field(default_factory=dict)
    before_export: Callable[[], None] = lambda: None  # may change the trained network
    after_export: Callable[[bytes], bytes] = lambda graph: graph  # may round the checked graph
