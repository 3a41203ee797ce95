"""Making a network small and quick enough to ship."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

_MIDDLE = 7.5  # of the codes 0 to 15


class RoundedEmbedding(nn.Module):
    """A frozen embedding table in 4 bits a number. Only the rows that are read get unpacked."""

    codes: Tensor
    scales: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        rows, size = table.shape
        # Sixteen levels are too few for a whole row, so each run of 64 numbers gets its own scale.
        self.block = 64 if size % 64 == 0 else size
        blocks = table.detach().float().reshape(rows, -1, self.block)
        scales = (blocks.abs().amax(2, keepdim=True) / _MIDDLE).clamp(min=1e-6).half()
        codes = (blocks / scales + _MIDDLE).round().clamp(0, 15).reshape(rows, size)
        self.register_buffer("codes", (codes[:, : size // 2] * 16 + codes[:, size // 2 :]).to(torch.uint8))
        self.register_buffer("scales", scales)

    def forward(self, ids: Tensor) -> Tensor:
        packed = self.codes[ids].float()  # (B, n, bytes a row)
        high = (packed / 16).floor()
        codes = torch.cat([high, packed - 16 * high], dim=2)
        blocks = (codes - _MIDDLE).reshape(ids.shape[0], ids.shape[1], -1, self.block)
        vectors: Tensor = blocks * self.scales[ids].float()
        return vectors.flatten(2)


def stored_embeddings(graph: bytes) -> Tensor:
    """The table of an exported `SubwordEmbedding`."""
    stored = onnx.load_from_string(graph).graph.initializer
    (table,) = (tensor for tensor in stored if tensor.name.endswith("embedding.pretrained.weight"))
    return torch.tensor(numpy_helper.to_array(table)).float()


def quantise_transformer(graph: bytes) -> bytes:
    """Run the transformer's matrix products in 8-bit integers.

    Activations are scaled anew in each call, so the graph must get one pair a call for a score to be its own.
    """
    from onnxruntime.quantization import QuantType, quantize_dynamic

    model: Any = onnx.load_from_string(graph)
    products = [node for node in model.graph.node if node.op_type == "MatMul" and "/pretrained/" in node.name]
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
