"""Bi-ISCA (Mishra, Kaushik and Dey, arXiv 2011.11465), to read beside section 3 of the paper.

The paper's comment U is the `context` here, and its V the `reply`.
Shapes: B pairs in a batch, n tokens in a text, d numbers in a state, k filters.
Inputs are token ids, filled up on the right with -1.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

Attention = Literal["both", "on_reply", "on_context", "none"]


@dataclass(frozen=True)
class NetworkSettings:
    """The part after the encoder. The defaults are the paper's (section 4.3)."""

    width: int = 30  # d
    filters: int = 64  # k
    negative_slope: float = 0.3
    # The paper pads every text to this length and flattens. None reads any length, masked and max-pooled.
    fixed_length: int | None = 20
    hidden_units: int = 0  # section 3.3 speaks of a dense layer that equation 21 does not have
    dropout: float = 0.0
    attention: Attention = "both"  # the other values are ablations


class Encoding(NamedTuple):
    """One text as an encoder gives it: the left side of equation 3 or 4."""

    states: Tensor  # h, (B, n, d)
    forward_summary: Tensor  # the forward C, (B, d)
    backward_summary: Tensor  # the backward C, (B, d)
    mask: Tensor | None  # (B, n), false at padding; None where padding counts as text


class Output(NamedTuple):
    """All that the exported graph gives."""

    logit: Tensor  # (B,)
    features: Tensor  # what the last layer reads, (B, features)
    context_forward: Tensor  # equation 7, (B, n)
    context_backward: Tensor  # equation 8
    reply_forward: Tensor  # equation 5
    reply_backward: Tensor  # equation 6


class BiLstm(nn.Module):
    """Equations 1 and 2: a word's state is the sum of both directions' states."""

    def __init__(self, embedding_size: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(embedding_size, width, bidirectional=True, batch_first=True)
        self.padding_gates: Tensor  # input, forget, cell and output gate
        gates = torch.tensor([-50.0, 50.0, 0.0, 0.0]).repeat_interleave(width).unsqueeze(1)
        self.register_buffer("padding_gates", gates, persistent=False)

    def forward(self, words: Tensor, mask: Tensor | None) -> Encoding:
        width = self.lstm.hidden_size
        weights: dict[str, Tensor] = dict(self.lstm.named_parameters())
        if mask is not None:
            # One more input, 1 at padding, shuts the input gate and holds the forget gate open, so the cell passes
            # padding unchanged. This equals a packed sequence, and trains several times as fast on a CPU.
            words = torch.cat([words, (~mask).unsqueeze(2).to(words.dtype)], dim=2)
            for name in ("weight_ih_l0", "weight_ih_l0_reverse"):
                weights[name] = torch.cat([weights[name], self.padding_gates], dim=1)
        start = words.new_zeros(2, words.shape[0], width)
        # The flags: biases, one layer, no dropout, training, both directions, batch first.
        both, _, cells = torch.lstm(words, (start, start), [*weights.values()], True, 1, 0.0, self.training, True, True)
        return Encoding(both[..., :width] + both[..., width:], cells[0], cells[1], mask)  # from (B, n, 2d), (2, B, d)


class LstmEncoder(nn.Module):
    """Equations 3 and 4: one BiLSTM for the context and another for the reply, over shared embeddings."""

    def __init__(self, embedding: nn.Module, embedding_size: int, width: int, *, masked: bool) -> None:
        super().__init__()
        self.embedding = embedding  # ids to (B, n, embedding_size)
        self.context_lstm = BiLstm(embedding_size, width)
        self.reply_lstm = BiLstm(embedding_size, width)
        self.masked = masked

    def forward(self, context: Tensor, reply: Tensor) -> tuple[Encoding, Encoding]:
        return (
            self.context_lstm(self.embedding(context), context >= 0 if self.masked else None),
            self.reply_lstm(self.embedding(reply), reply >= 0 if self.masked else None),
        )


def attention_scores(states: Tensor, summary: Tensor) -> Tensor:
    """Equations 5 to 8: each state dotted with the other text's summary. No softmax, no scaling."""
    return (states @ summary.unsqueeze(2)).squeeze(2)  # (B, n)


class ConvolutionBlock(nn.Module):
    """Equations 13 to 19: two convolutions of height 2 over the words, each followed by a LeakyReLU.

    The paper prints the two branches of the LeakyReLU swapped; this is the usual one.
    A convolution is written as a linear layer over neighbouring words: one matrix product for a whole batch.
    """

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.first = nn.Linear(2 * settings.width, settings.filters)
        self.second = nn.Linear(2 * settings.filters, settings.filters)
        self.negative_slope = settings.negative_slope

    def forward(self, words: Tensor, mask: Tensor | None) -> Tensor:
        if mask is None:
            return self._convolve(words).flatten(1)  # (B, (n - 2) k)
        # Zeros after the text let a window start at every word, however short the text or long the batch.
        words = functional.pad(words * mask.unsqueeze(2), (0, 0, 0, 2))
        return (self._convolve(words) + (~mask).unsqueeze(2) * -1e4).amax(1)  # (B, k)

    def _convolve(self, words: Tensor) -> Tensor:
        for layer in (self.first, self.second):
            neighbours = torch.cat([words[:, :-1], words[:, 1:]], dim=2)
            words = functional.leaky_relu(layer(neighbours), self.negative_slope)
        return words  # (B, n - 2, k)


class BiIsca(nn.Module):
    """Equations 5 to 21, over any encoder that turns (context, reply) ids into two `Encoding`s."""

    def __init__(self, encoder: nn.Module, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder
        self.blocks = nn.ModuleList(ConvolutionBlock(settings) for _ in range(4))
        self.dropout = nn.Dropout(settings.dropout)
        windows = 1 if settings.fixed_length is None else settings.fixed_length - 2
        joined_size = 4 * windows * settings.filters
        self.hidden: nn.Module = nn.Identity()
        if settings.hidden_units:
            self.hidden = nn.Sequential(
                nn.Linear(joined_size, settings.hidden_units), nn.LeakyReLU(settings.negative_slope)
            )
        self.head = nn.Linear(settings.hidden_units or joined_size, 1)

    def forward(self, context_ids: Tensor, reply_ids: Tensor) -> Output:
        context, reply = self.encoder(context_ids, reply_ids)
        scores = (
            *self._attend(context, reply, self.settings.attention in ("both", "on_context")),  # equations 7, 8
            *self._attend(reply, context, self.settings.attention in ("both", "on_reply")),  # equations 5, 6
        )
        block_outputs = [
            block(text.states * score.unsqueeze(2), text.mask)  # equations 9 to 12, then 16 to 19
            for block, text, score in zip(self.blocks, (context, context, reply, reply), scores, strict=True)
        ]
        features = self.hidden(torch.cat(block_outputs, dim=1))  # equation 20
        # Equation 21; its sigmoid is in the loss and in the calibration.
        return Output(self.head(self.dropout(features)).squeeze(1), features, *scores)

    @staticmethod
    def _attend(text: Encoding, other: Encoding, enabled: bool) -> tuple[Tensor, Tensor]:
        if not enabled:
            ones = torch.ones_like(text.states[..., 0])
            return ones, ones
        return (
            attention_scores(text.states, other.forward_summary),
            attention_scores(text.states, other.backward_summary),
        )
