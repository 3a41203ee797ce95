"""What a preset hands to the training pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from torch import nn

from biisca.detection.folder import Settings
from biisca.text.tokens import Tokeniser
from biisca.training.loop import Schedule


@dataclass(frozen=True)
class Blueprint:
    """An untrained network with all that is needed to train and ship it."""

    tokeniser: Tokeniser
    network: nn.Module  # gives an `Output`
    schedule: Schedule
    settings: Settings
    provenance: dict[str, Any] = field(default_factory=dict)
    phrase_share: float = 0.0  # how much of the verdict goes to the phrases, which are fitted after the network
    before_export: Callable[[], None] = lambda: None  # may change the trained network
    after_export: Callable[[bytes], bytes] = lambda graph: graph  # may round the checked graph
