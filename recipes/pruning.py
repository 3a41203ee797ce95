"""Removing the attention heads, feed-forward units and vocabulary that `accurate` needs least."""

import json
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from biisca.text.subwords import SubwordTokeniser
from biisca.text.tokens import EncodedPairs
from biisca.training.deberta import Layer
from biisca.training.loop import Examples, batch_tensors, best_device

_PROBED_BATCHES, _PROBE_SIZE = 200, 16
_FEWEST_HEADS = 2
_UNIT_GROUP = 64  # matrix kernels are quickest on multiples of this


def prune(network: Any, examples: Examples, *, heads: int, units: int) -> None:
    """Keep about this many heads and units over all layers, wherever they matter most."""
    layers = network.encoder.pretrained.layers
    head_worth, unit_worth = _worth(network.to(best_device()), layers, examples)
    head_cut = torch.cat(head_worth).topk(heads).values[-1]
    unit_cut = torch.cat(unit_worth).topk(units).values[-1]
    for layer, of_heads, of_units in zip(layers, head_worth, unit_worth, strict=True):
        head_count = max(_FEWEST_HEADS, int((of_heads >= head_cut).sum()))
        unit_count = max(1, round(int((of_units >= unit_cut).sum()) / _UNIT_GROUP)) * _UNIT_GROUP
        keep(layer, of_heads.topk(head_count).indices, of_units.topk(unit_count).indices)


def load_pruned(network: Any, weights: dict[str, Tensor]) -> None:
    """Cut a fresh network to the shapes of saved weights, and load them."""
    for index, layer in enumerate(network.encoder.pretrained.layers):
        columns, units = (
            weights[f"encoder.pretrained.layers.{index}.{name}.weight"].shape[1]
            for name in ("attention_out", "units_out")
        )
        keep(layer, torch.arange(columns // layer.head_size), torch.arange(units))
    network.load_state_dict(weights)


def keep(layer: Layer, heads: Tensor, units: Tensor) -> None:
    """Cut a layer down to these heads and units."""
    columns = (heads.unsqueeze(1) * layer.head_size + torch.arange(layer.head_size, device=heads.device)).flatten()
    queries_keys_values = torch.cat([columns + part * layer.attention_out.in_features for part in range(3)])
    for inlet, kept in ((layer.attention_in, queries_keys_values), (layer.units_in, units)):
        inlet.weight, inlet.bias = nn.Parameter(inlet.weight[kept]), nn.Parameter(inlet.bias[kept])
        inlet.out_features = len(kept)
    for outlet, kept in ((layer.attention_out, columns), (layer.units_out, units)):
        outlet.weight = nn.Parameter(outlet.weight[:, kept].contiguous())
        outlet.in_features = len(kept)


def prune_vocabulary(network: Any, tokeniser: SubwordTokeniser, seen: EncodedPairs, common: int) -> SubwordTokeniser:
    """Keep the commonest pieces, those seen and single characters. Other words are then spelt in shorter pieces."""
    description = json.loads(tokeniser.vocabulary.to_str())
    pieces = description["model"]["vocab"]  # commonest first, so the special tokens keep their ids
    is_kept = np.array([index < common or len(piece.lstrip("▁")) <= 1 for index, (piece, _) in enumerate(pieces)])
    is_kept[seen.contexts.ids] = is_kept[seen.replies.ids] = True
    rows = np.flatnonzero(is_kept)
    description["model"]["vocab"] = [pieces[row] for row in rows]
    description["added_tokens"] = [token for token in description["added_tokens"] if token["id"] < common]
    table = network.encoder.pretrained.words
    table.codes, table.scales = table.codes[rows], table.scales[rows]
    return SubwordTokeniser(Tokenizer.from_str(json.dumps(description)), **tokeniser.frames)


def _worth(network: Any, layers: Any, examples: Examples) -> tuple[list[Tensor], list[Tensor]]:
    """The squared change in loss, to first order, from silencing each head and unit (Michel and others, 2019)."""
    device = next(network.parameters()).device
    outlets = [layer.attention_out.weight for layer in layers] + [layer.units_out.weight for layer in layers]
    groups = [layer.head_size for layer in layers] + [1] * len(layers)
    worth = [
        torch.zeros(outlet.shape[1] // group, device=device) for outlet, group in zip(outlets, groups, strict=True)
    ]
    sample = np.random.default_rng(0).permutation(len(examples.pairs))[: _PROBED_BATCHES * _PROBE_SIZE]
    network.eval()
    for rows in examples.pairs.batches_by_total_length(sample, _PROBE_SIZE):
        logits = network(*batch_tensors(examples.pairs, rows, device)).logit
        loss = functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(examples.targets[rows]).to(device))
        for total, outlet, gradient in zip(worth, outlets, torch.autograd.grad(loss, outlets), strict=True):
            total += (outlet.detach() * gradient).sum(0).view(len(total), -1).sum(1).square()
    return worth[: len(layers)], worth[len(layers) :]
