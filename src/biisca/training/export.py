"""From a PyTorch network to an ONNX graph that is shown to agree with it."""

import io
import warnings

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn

from biisca.detection.graph import ATTENTION, INPUTS, OUTPUTS, Graph
from biisca.errors import BiiscaError
from biisca.text.tokens import EncodedPairs
from biisca.training.loop import batch_tensors, predict_logits


def export_graph(network: nn.Module, sample: EncodedPairs) -> bytes:
    """The graph of a model folder."""
    axes = {name: {0: "pairs", 1: f"{name}_scores"} if name in ATTENTION else {0: "pairs"} for name in OUTPUTS}
    graph = onnx.load_from_string(trace(network, sample, axes))
    # The tracer cannot tell the size of a flattened block, and a user's head must match it.
    features = network(*batch_tensors(sample, np.arange(1), torch.device("cpu"))).features
    graph.graph.output[OUTPUTS.index("features")].type.tensor_type.shape.dim[1].dim_value = features.shape[1]
    return bytes(graph.SerializeToString())


def trace(network: nn.Module, sample: EncodedPairs, output_axes: dict[str, dict[int, str]]) -> bytes:
    """Trace a network, which is left on the CPU, with any batch size and any lengths."""
    network.cpu().eval()
    inputs = batch_tensors(sample, np.arange(1), torch.device("cpu"))
    axes = {
        name: dict(enumerate(["pairs", f"{name}_tokens", f"{name}_pieces"][: ids.dim()]))
        for name, ids in zip(INPUTS, inputs, strict=True)
    }
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's doubts; `check_graph` settles them
        torch.onnx.export(
            network,
            tuple(inputs),
            file,  # type: ignore[arg-type]
            input_names=list(INPUTS),
            output_names=list(output_axes),
            dynamic_axes=axes | output_axes,
            opset_version=20,
            dynamo=False,  # the tracer keeps an LSTM as one operator, of any length
        )
    return file.getvalue()


def graph_logits(graph: bytes, pairs: EncodedPairs, batch_size: int) -> NDArray[np.float64]:
    """A graph's logit for every pair."""
    session, logits = Graph(graph), np.empty(len(pairs))
    for rows in pairs.batches_by_length(np.arange(len(pairs)), batch_size):
        (logits[rows],) = session.run(pairs.batch(rows), ["logit"])
    return logits


def check_graph(graph: bytes, network: nn.Module, sample: EncodedPairs, batch_size: int) -> float:
    """The largest difference between the graph's probabilities and PyTorch's. Refuses one over 0.001."""
    logits = np.array([graph_logits(graph, sample, batch_size), predict_logits(network, sample, batch_size=32)])
    difference = float(torch.from_numpy(logits).sigmoid().diff(dim=0).abs().max())
    if not difference <= 0.001:
        raise BiiscaError(f"The ONNX export differs from PyTorch by {difference:.3g}. Try another encoder.")
    return difference
