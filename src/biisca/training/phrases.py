"""A weight for each short phrase of the reply, added to the network's logit.

The weights are a ridge regression, fitted apart from the network, so the two err in different ways. Looking them up
costs next to nothing, and leaves the network only what a list of phrases cannot say.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import Ridge
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from biisca.analysis.calibrating import fit_calibration
from biisca.text.subwords import SubwordTokeniser
from biisca.text.tokens import PADDING, TokenRows
from biisca.training.blueprint import Blueprint
from biisca.training.loop import Examples, predict_logits
from biisca.training.network import Output

_BUCKETS = 2_097_143  # a prime; with half as many, ROC AUC falls by 0.002
_RIDGE_PENALTY = 7.0
_ROWS_AT_ONCE = 4096


class Phrases(nn.Module):
    """Scores a reply by its tokens and, whatever their case, by their pairs, triples and pairs with one between."""

    lower_case: Tensor
    weights: Tensor

    def __init__(self, vocabulary: Tokenizer) -> None:
        super().__init__()
        pieces = sorted(vocabulary.get_vocab().items(), key=lambda entry: entry[1])
        first_spelling: dict[str, int] = {}
        lower_case = np.arange(pieces[-1][1] + 2, dtype=np.int32)  # padding, as -1, reads the extra last row
        for piece, index in pieces:
            lower_case[index] = first_spelling.setdefault(piece.lower(), index)
        self.register_buffer("lower_case", torch.from_numpy(lower_case))
        self.register_buffer("weights", torch.zeros(_BUCKETS, dtype=torch.float16))

    def forward(self, reply: Tensor) -> Tensor:
        buckets, shares = self._found(reply)
        return (self.weights[buckets].float().sum(1) * shares).sum(1)

    def counts(self, replies: TokenRows) -> sparse.csr_matrix:
        """The matrix whose product with the weights is `forward`."""
        rows, parts = np.arange(len(replies.lengths)), []
        for batch in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            buckets, shares = self._found(torch.from_numpy(replies.padded(batch)))
            shares = shares.unsqueeze(1).expand_as(buckets)
            found = shares.nonzero(as_tuple=True)
            entries = shares[found].numpy(), (found[0].numpy(), buckets[found].numpy())
            parts.append(sparse.csr_matrix(entries, shape=(len(batch), _BUCKETS)))
        return sparse.vstack(parts, format="csr")

    def _found(self, reply: Tensor) -> tuple[Tensor, Tensor]:
        """The buckets of the phrases that start at each token, (B, 4, n), and how much each counts, (B, n)."""
        plain = self.lower_case[functional.pad(reply, (0, 2), value=PADDING)].long() + 1
        first, second, third = plain[:, :-2], plain[:, 1:-1], plain[:, 2:]
        pairs = first * 1_000_003 + second
        keys = torch.stack([reply, pairs, pairs * 611_953 + third, first * 15_485_863 + third], dim=1)
        present = (reply != PADDING).float()
        return keys % _BUCKETS, present / (present.sum(1, keepdim=True) + 4).sqrt()


class WithPhrases(nn.Module):
    """A trained network and the phrases' score, which is also its last feature, so that adapting can reweigh it."""

    def __init__(self, network: nn.Module, phrases: Phrases, network_weight: float) -> None:
        super().__init__()
        self.network, self.phrases, self.network_weight = network, phrases, network_weight

    def forward(self, context: Tensor, reply: Tensor) -> Output:
        output: Output = self.network(context, reply)
        score = self.phrases(reply)
        features = torch.cat([output.features, score.unsqueeze(1)], dim=1)
        return output._replace(logit=self.network_weight * output.logit + score, features=features)


def with_phrases(blueprint: Blueprint, train: Examples, dev: Examples) -> Blueprint:
    """Fit the phrases. The logit becomes a weighted mean of both parts' log odds, each calibrated on the dev pairs."""
    network, share = blueprint.network, blueprint.phrase_share
    assert isinstance(blueprint.tokeniser, SubwordTokeniser)
    phrases, labels = Phrases(blueprint.tokeniser.vocabulary), dev.targets >= 0.5
    ridge = Ridge(_RIDGE_PENALTY, solver="sparse_cg", tol=1e-3)
    weights = ridge.fit(phrases.counts(train.pairs.replies), 4 * train.targets - 2).coef_  # near log odds in scale
    phrase_slope, network_slope = (
        fit_calibration(logits, labels).slope
        for logits in (phrases.counts(dev.pairs.replies) @ weights, predict_logits(network, dev.pairs))
    )
    phrases.weights.copy_(torch.from_numpy(share * phrase_slope * weights))
    return replace(blueprint, network=WithPhrases(network, phrases, (1 - share) * network_slope))
