"""What `fast` and `accurate` put under Bi-ISCA's attention in place of the paper's word vectors."""

from typing import Any

import torch
from torch import Tensor, nn

from biisca.training.deberta import Deberta
from biisca.training.network import Encoding


class SubwordEmbedding(nn.Module):
    """A table of subword vectors. Padding reads row 0, and is masked later."""

    def __init__(self, table: Tensor, dropout: float) -> None:
        super().__init__()
        self.pretrained = nn.Embedding(table.shape[0], table.shape[1], _weight=table)
        self.dropout = nn.Dropout(dropout)

    def forward(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self.dropout(self.pretrained(ids.clamp(min=0)).float())
        return vectors

    def round(self) -> None:
        """Freeze the table in 16 bits."""
        self.pretrained.half()


def read_together(transformer: Any, context: Tensor, reply: Tensor) -> tuple[Tensor, Tensor]:
    """A pretrained encoder's states for the context, (B, n, hidden), and for the reply that follows it."""
    # Each reply moves up against its context, so that padding neither parts the texts nor costs twice.
    context_lengths, reply_lengths = ((ids >= 0).sum(1, keepdim=True) for ids in (context, reply))
    places = torch.arange((context_lengths + reply_lengths).max())[None].to(context.device)  # type: ignore[call-overload]
    in_reply = places >= context_lengths
    sources = torch.where(in_reply, places - context_lengths + context.shape[1], places)
    both = torch.cat([context, reply, torch.full_like(places, -1).expand(context.shape[0], -1)], dim=1)
    states = _states(transformer, both.gather(1, sources), in_reply)
    reply_places = torch.minimum(context_lengths + places[:, : reply.shape[1]], places[:, -1:])
    row_starts = torch.arange(context.shape[0], device=context.device)[:, None] * places.shape[1]
    return states[:, : context.shape[1]], states.flatten(0, 1)[row_starts + reply_places]


def _states(transformer: Any, ids: Tensor, in_reply: Tensor) -> Any:
    if isinstance(transformer, Deberta):
        return transformer(ids)
    sides = {"token_type_ids": in_reply.long()} if getattr(transformer.config, "type_vocab_size", 0) > 1 else {}
    return transformer(input_ids=ids.clamp(min=0), attention_mask=ids >= 0, **sides).last_hidden_state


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
        # The tanh bounds the states, as an LSTM's are.
        of_context, of_reply = (self.projection(part).tanh() for part in read_together(self.pretrained, context, reply))
        return (
            _summarised(of_context, context >= 0, self.context_weights),
            _summarised(of_reply, reply >= 0, self.reply_weights),
        )


def _summarised(states: Tensor, mask: Tensor, weigh: nn.Linear) -> Encoding:
    weights = (weigh(states) + (~mask).unsqueeze(2) * -1e4).softmax(1)  # (B, n, 2)
    # Bi-ISCA's attention is unscaled, so the scale that keeps its scores near 1 goes here.
    summaries = weights.transpose(1, 2) @ states * weigh.in_features**-0.5  # (B, 2, d)
    return Encoding(states, summaries[:, 0], summaries[:, 1], mask)
