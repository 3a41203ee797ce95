"""Training the `paper` preset, or its rival, only to measure it: no calibration and no export."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from torch import nn

from biisca.text.pairs import PreparedPairs
from biisca.text.tokens import Tokeniser
from biisca.training.fasttext import WordVectors
from biisca.training.loop import EpochReport, Examples, fit, predict_logits
from biisca.training.paper import PaperSettings, blueprint_on, start_as_keras
from biisca.training.rival import Rival

LabelledWords = tuple[PreparedPairs, NDArray[np.bool_]]


@dataclass(frozen=True)
class Trained:
    """A network with the weights of its best epoch."""

    tokeniser: Tokeniser
    network: nn.Module
    reports: list[EpochReport]

    def probabilities(self, pairs: PreparedPairs) -> NDArray[np.float64]:
        """The sigmoid of equation 21."""
        return np.asarray(expit(predict_logits(self.network, self.tokeniser.encode(pairs.contexts, pairs.replies))))

    def parameters(self) -> dict[str, int]:
        """How many numbers were trained, in the embeddings and in the rest."""
        counts = {"embeddings": 0, "rest": 0}
        for name, value in self.network.named_parameters():
            counts["embeddings" if "embedding" in name.split(".") else "rest"] += value.numel()
        return counts


def train_paper_network(
    vectors: WordVectors,
    settings: PaperSettings,
    train: LabelledWords,
    validation: LabelledWords,
    *,
    seed: int,
    rival: bool = False,
) -> Trained:
    """The rival gets the same vectors, inputs and schedule, so that only the architecture differs."""
    blueprint = blueprint_on(vectors, settings, seed)
    network: nn.Module = blueprint.network
    if rival:
        network = Rival(network.get_submodule("encoder.embedding"), settings.vectors.size).apply(start_as_keras)
    train_examples, validation_examples = (
        Examples(blueprint.tokeniser.encode(pairs.contexts, pairs.replies), labels.astype(np.float32))
        for pairs, labels in (train, validation)
    )
    return Trained(blueprint.tokeniser, network, fit(network, train_examples, validation_examples, blueprint.schedule))
