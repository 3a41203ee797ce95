"""Removing the attention heads and feed-forward units that a BERT-like student needs least."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from biisca.training.loop import Examples, batch_tensors

_PROBED_BATCHES, _PROBE_SIZE = 200, 64
_FEWEST_HEADS = 2
_UNIT_GROUP = 64  # matrix kernels are quickest on multiples of this


def prune(network: Any, examples: Examples, *, heads: int, units: int) -> None:
    """Keep about this many heads and units over all layers, wherever they matter most."""
    layers = network.encoder.pretrained.encoder.layer
    head_worth, unit_worth = _worth(network, layers, examples)
    head_cut = torch.cat(head_worth).topk(heads).values[-1]
    unit_cut = torch.cat(unit_worth).topk(units).values[-1]
    for layer, of_heads, of_units in zip(layers, head_worth, unit_worth, strict=True):
        head_count = max(_FEWEST_HEADS, int((of_heads >= head_cut).sum()))
        unit_count = max(1, round(int((of_units >= unit_cut).sum()) / _UNIT_GROUP)) * _UNIT_GROUP
        size = layer.attention.self.attention_head_size
        columns = of_heads.topk(head_count).indices.unsqueeze(1) * size + torch.arange(size, device=of_heads.device)
        _keep(layer, columns.flatten(), of_units.topk(unit_count).indices)


def load_pruned(network: Any, weights: dict[str, Tensor]) -> None:
    """Cut a fresh network to the shapes of saved weights, and load them."""
    for index, layer in enumerate(network.encoder.pretrained.encoder.layer):
        prefix = f"encoder.pretrained.encoder.layer.{index}"
        columns, units = (
            len(weights[f"{prefix}.{name}.bias"]) for name in ("attention.self.key", "intermediate.dense")
        )
        _keep(layer, torch.arange(columns), torch.arange(units))
    network.load_state_dict(weights)


def _worth(network: Any, layers: Any, examples: Examples) -> tuple[list[Tensor], list[Tensor]]:
    """The squared change in loss, to first order, from silencing each head and unit (Michel and others, 2019)."""
    device = next(network.parameters()).device
    outlets = [layer.attention.output.dense.weight for layer in layers] + [
        layer.output.dense.weight for layer in layers
    ]
    groups = [layer.attention.self.attention_head_size for layer in layers] + [1] * len(layers)
    worth = [
        torch.zeros(outlet.shape[1] // group, device=device) for outlet, group in zip(outlets, groups, strict=True)
    ]
    sample = np.random.default_rng(0).permutation(len(examples.pairs))[: _PROBED_BATCHES * _PROBE_SIZE]
    network.eval()
    for rows in examples.pairs.batches_by_length(sample, _PROBE_SIZE):
        logits = network(*batch_tensors(examples.pairs, rows, device)).logit
        loss = functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(examples.targets[rows]).to(device))
        for total, outlet, gradient in zip(worth, outlets, torch.autograd.grad(loss, outlets), strict=True):
            total += (outlet.detach() * gradient).sum(0).view(len(total), -1).sum(1).square()
    return worth[: len(layers)], worth[len(layers) :]


def _keep(layer: Any, attention_columns: Tensor, units: Tensor) -> None:
    attention = layer.attention.self
    for inlets, outlet, kept in (
        ((attention.query, attention.key, attention.value), layer.attention.output.dense, attention_columns),
        ((layer.intermediate.dense,), layer.output.dense, units),
    ):
        for inlet in inlets:
            inlet.weight, inlet.bias = nn.Parameter(inlet.weight[kept]), nn.Parameter(inlet.bias[kept])
            inlet.out_features = len(kept)
        outlet.weight = nn.Parameter(outlet.weight[:, kept].contiguous())
        outlet.in_features = len(kept)
