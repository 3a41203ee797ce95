"""The paper's nearest rival: an LSTM for the context and one for the reply, each with ordinary attention.

After Ghosh, Fabbri and Muresan 2017 (arXiv 1707.06226), with attention over words since the texts are short.
Neither text sees the other before the last layer, which is the difference from Bi-ISCA.
"""

import torch
from torch import Tensor, nn

WIDTH = 100
DROPOUT = 0.5


class AttentiveLstm(nn.Module):
    """A text as the mean of its states, weighted by a softmax over their likeness to one learned vector."""

    def __init__(self, embedding_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(embedding_size, WIDTH, batch_first=True)
        self.score = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1, bias=False))

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states, _ = self.lstm(words)  # (B, n, WIDTH)
        weights = self.score(states).masked_fill(~mask.unsqueeze(2), -1e4).softmax(1)
        summary: Tensor = (weights * states).sum(1)
        return summary


class Rival(nn.Module):
    """Reads the `paper` preset's inputs through its embedding."""

    def __init__(self, embedding: nn.Module, embedding_size: int) -> None:
        super().__init__()
        self.embedding = embedding
        self.context_reader = AttentiveLstm(embedding_size)
        self.reply_reader = AttentiveLstm(embedding_size)
        self.dropout = nn.Dropout(DROPOUT)
        self.head = nn.Linear(2 * WIDTH, 1)

    def forward(self, context: Tensor, reply: Tensor) -> tuple[Tensor]:
        summaries = [
            reader(self.embedding(rows), rows[..., 0] >= 0)
            for reader, rows in ((self.context_reader, context), (self.reply_reader, reply))
        ]
        return (self.head(self.dropout(torch.cat(summaries, dim=1))).squeeze(1),)
