"""DeBERTa-v3's encoder (He, Gao and Chen, 2021), arranged for short texts on a CPU.

It takes the weights of the `transformers` model and gives the same states. That one scores every word against all 512
relative positions and projects them anew in each call, which on a short pair costs more than the rest of the network.
Shapes: B pairs, n tokens, h heads, s numbers in a head.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

REACH = 184  # the most tokens in a pair


def is_deberta_v3(config: Any) -> bool:
    """Whether a `transformers` configuration is of the layout that `Deberta` computes."""
    return bool(
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and getattr(config, "position_buckets", 0) > 0
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not (config.position_biased_input or config.type_vocab_size or getattr(config, "conv_kernel_size", 0))
    )


class Deberta(nn.Module):
    """The embeddings, a vector for each distance between two tokens, and the layers."""

    distances: Tensor

    def __init__(self, original: Any) -> None:
        super().__init__()
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        self.config = config = original.config
        self.words: nn.Module = original.embeddings.word_embeddings
        self.norm = original.embeddings.LayerNorm
        self.layers: Any = nn.ModuleList(Layer(layer, config.num_attention_heads) for layer in original.encoder.layer)
        buckets, farthest = config.position_buckets, original.encoder.max_relative_positions
        rows = make_log_bucket_position(torch.arange(REACH, -REACH - 1, -1), buckets, farthest).long() + buckets
        self.register_buffer("distances", original.encoder.get_rel_embedding().detach()[rows.clamp(0, 2 * buckets - 1)])

    def get_input_embeddings(self) -> nn.Module:
        return self.words

    def set_input_embeddings(self, words: nn.Module) -> None:
        self.words = words

    def forward(self, ids: Tensor) -> Tensor:
        states: Tensor = self.norm(self.words(ids.clamp(min=0)))
        padding = (ids < 0)[:, None, None] * -1e4
        batch, length = ids.shape
        near = slice(REACH - length, REACH + length + 1)  # the distances from n down to -n
        for layer in self.layers:
            stored = layer.stored_positions
            positions = layer.positions(self.distances[near]) if stored is None else stored[:, near].float()
            states = layer(states, positions, padding, batch, length)
        return states

    def store_positions(self) -> None:
        """Once training is over, project every distance, so that the exported graph has only to look them up."""
        for layer in self.layers:
            layer.stored_positions = layer.positions(self.distances).detach().half()


class Layer(nn.Module):
    """Attention over words and their distances, then a feed-forward step."""

    def __init__(self, original: Any, heads: int) -> None:
        super().__init__()
        attention = original.attention.self
        size = attention.query_proj.in_features
        self.head_size = size // heads
        parts = (attention.query_proj, attention.key_proj, attention.value_proj)
        self.attention_in = nn.Linear(size, 3 * size)  # queries, keys and values in one product
        self.attention_in.load_state_dict(
            {name: torch.cat([getattr(part, name) for part in parts]) for name in ("weight", "bias")}
        )
        self.attention_out = original.attention.output.dense
        self.attention_norm = original.attention.output.LayerNorm
        self.units_in = original.intermediate.dense
        self.units_out = original.output.dense
        self.units_norm = original.output.LayerNorm
        self.register_buffer("stored_positions", None)

    def positions(self, distances: Tensor) -> Tensor:
        """Each distance as a key, then in reverse order as a query: (2h, distances, s)."""
        projected = self.attention_in(distances).reshape(distances.shape[0], 3, -1, self.head_size)
        queries, keys, _ = projected.permute(1, 2, 0, 3)
        return torch.cat([keys, queries.flip(1)])

    def forward(self, states: Tensor, positions: Tensor, padding: Tensor, batch: int, length: int) -> Tensor:
        heads = self.attention_out.in_features // self.head_size
        projected = self.attention_in(states).reshape(batch, length, -1, self.head_size).transpose(1, 2)
        queries_and_keys, values = torch.split(projected, [2 * heads, heads], dim=1)
        queries, keys = torch.split(queries_and_keys, heads, dim=1)  # (B, h, n, s)
        by_word = _by_word(queries_and_keys @ positions.transpose(1, 2), batch, length)
        of_queries, of_keys = torch.split(by_word, heads, dim=1)
        scores = queries @ keys.transpose(2, 3) + of_queries + of_keys.transpose(2, 3)
        weights = (scores * (3 * self.head_size) ** -0.5 + padding).softmax(3)
        attended = (weights @ values).transpose(1, 2).reshape(batch, length, -1)
        states = self.attention_norm(states + self.attention_out(attended))
        result: Tensor = self.units_norm(states + self.units_out(functional.gelu(self.units_in(states))))
        return result


def _by_word(by_distance: Tensor, batch: int, length: int) -> Tensor:
    """From a column for each of the 2n + 1 distances to one for each of the n words.

    Rows read one place shorter than they were written shift by one each, which is far quicker than gathering.
    """
    shifted = by_distance.reshape(batch, -1, length * (2 * length + 1))[..., length:]
    return shifted.reshape(batch, -1, length, 2 * length)[..., :length]
