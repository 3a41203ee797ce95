"""Making a network small and quick enough to ship."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn


class RoundedEmbedding(nn.Module):
    """A frozen embedding table in 8 or 4 bits a number. Only the rows that are read get unpacked."""

    codes: Tensor
    scales: Tensor

    def __init__(self, table: Tensor, *, bits: int) -> None:
        super().__init__()
        rows, self.size = table.shape
        self.bits = bits
        # Sixteen levels are too few for a whole row, so each run of 64 numbers gets its own scale.
        self.block = 64 if bits == 4 and self.size % 64 == 0 else self.size
        self.middle = (2**bits - 1) / 2
        blocks = table.detach().float().reshape(rows, -1, self.block)
        scales = (blocks.abs().amax(2, keepdim=True) / self.middle).clamp(min=1e-6).half()
        codes = (blocks / scales + self.middle).round().clamp(0, 2**bits - 1).reshape(rows, self.size)
        if bits == 4:
            codes = codes[:, : self.size // 2] * 16 + codes[:, self.size // 2 :]
        self.register_buffer("codes", codes.to(torch.uint8))
        self.register_buffer("scales", scales)

    def forward(self, ids: Tensor) -> Tensor:
        codes = self.codes[ids].float()  # (B, n, bytes a row)
        if self.bits == 4:
            high = (codes / 16).floor()
            codes = torch.cat([high, codes - 16 * high], dim=2)
        blocks = (codes - self.middle).reshape(ids.shape[0], ids.shape[1], -1, self.block)
        vectors: Tensor = blocks * self.scales[ids].float()
        return vectors.flatten(2)


def stored_embeddings(graph: bytes) -> Tensor:
    """The table of an exported 8-bit `RoundedEmbedding`."""
    stored = {tensor.name.rpartition(".")[2]: tensor for tensor in onnx.load_from_string(graph).graph.initializer}
    codes, scales = (torch.tensor(numpy_helper.to_array(stored[name])).float() for name in ("codes", "scales"))
    return (codes - 255 / 2) * scales[:, 0]


def quantise_transformer(graph: bytes) -> bytes:
    """Run the transformer's matrix products in 8-bit integers.

    Activations are scaled anew in each call, so the graph must get one pair a call for a score to be its own.
    """
    from onnxruntime.quantization import QuantType, quantize_dynamic

    model: Any = onnx.load_from_string(graph)
    products = [node for node in model.graph.node if node.op_type == "MatMul" and "/pretrained/" in node.name]
    # The tracer gives a weight's second use an alias, in which the quantiser would not know it.
    aliases = {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "Identity"}
    for node in products:
        node.input[1] = aliases.get(node.input[1], node.input[1])
    used = {name for node in model.graph.node for name in node.input} | {value.name for value in model.graph.output}
    for node in [node for node in model.graph.node if node.op_type == "Identity" and node.output[0] not in used]:
        model.graph.node.remove(node)
    logging.disable(logging.WARNING)  # it advises, on the root logger, a preprocessing step that changes nothing here
    try:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "model.onnx")
            quantize_dynamic(
                model,
                path,
                op_types_to_quantize=["MatMul"],
                nodes_to_quantize=[node.name for node in products],
                weight_type=QuantType.QInt8,
                per_channel=True,
                reduce_range=True,  # 7-bit weights cannot saturate on processors without VNNI
            )
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)
