"""What `fast` and `accurate` put under Bi-ISCA's attention in place of the paper's word vectors."""

from typing import Any

import torch
from torch import Tensor, nn

from biisca.training.compression import RoundedEmbedding
from biisca.training.network import Encoding


class SubwordEmbedding(nn.Module):
    """A table of subword vectors. Padding reads row 0, and is masked later."""

    def __init__(self, table: Tensor, dropout: float) -> None:
        super().__init__()
        self.pretrained: Any = nn.Embedding(table.shape[0], table.shape[1], _weight=table)
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.dropout(self.pretrained(ids.clamp(min=0)))
        return vectors

    def round(self) -> None:
        """Freeze the table in 8 bits."""
        self.pretrained = RoundedEmbedding(self.pretrained.weight, bits=8)


def read_together(transformer: Any, context: Tensor, reply: Tensor) -> Tensor:
    """A Hugging Face encoder's states for the context followed by the reply, (B, n + m, hidden)."""
    ids = torch.cat([context, reply], dim=1)
    config = transformer.config
    inputs = {"attention_mask": ids >= 0}
    if getattr(config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = torch.cat([torch.zeros_like(context), torch.ones_like(reply)], dim=1)
    # Positions skip the padding between the texts. RoBERTa's family counts from after its padding index.
    padding_index = getattr(transformer.embeddings, "padding_idx", None)
    first_position = 0 if padding_index is None else padding_index + 1
    inputs["position_ids"] = (ids >= 0).long().cumsum(1) + (first_position - 1)
    states: Tensor = transformer(input_ids=ids.clamp(min=0), **inputs).last_hidden_state
    return states


class TransformerEncoder(nn.Module):
    """A pretrained transformer that reads both texts together.

    It has no final cell states, so each text gets two learnt summaries: weighted means of its states.
    """

    def __init__(self, transformer: Any, width: int) -> None:
        super().__init__()
        self.pretrained = transformer
        self.projection = nn.Linear(transformer.config.hidden_size, width)
        self.context_weights = nn.Linear(width, 2, bias=False)
        self.reply_weights = nn.Linear(width, 2, bias=False)

    def forward(self, context: Tensor, reply: Tensor) -> tuple[Encoding, Encoding]:
        states = self.projection(read_together(self.pretrained, context, reply)).tanh()  # bounded, as an LSTM's are
        boundary = context.shape[1]
        return (
            _summarised(states[:, :boundary], context >= 0, self.context_weights),
            _summarised(states[:, boundary:], reply >= 0, self.reply_weights),
        )


def _summarised(states: Tensor, mask: Tensor, weigh: nn.Linear) -> Encoding:
    weights = (weigh(states) + (~mask).unsqueeze(2) * -1e4).softmax(1)  # (B, n, 2)
    # Bi-ISCA's attention is unscaled, so the scale that keeps its scores near 1 goes here.
    summaries = weights.transpose(1, 2) @ states * weigh.in_features**-0.5  # (B, 2, d)
    return Encoding(states, summaries[:, 0], summaries[:, 1], mask)
