import numpy as np
import onnx
import pytest
import torch

from biisca import BiiscaError
from biisca.detection.graph import OUTPUTS, Graph
from biisca.training.compression import RoundedEmbedding, stored_embeddings
from biisca.training.export import check_graph, export_graph, graph_logits
from biisca.training.loop import Examples, batch_tensors, predict_logits
from biisca.training.phrases import with_phrases
from biisca.training.presets import accurate_blueprint, fast_blueprint

CONTEXTS = [["Order", "7", "was", "lost"], [], ["word"] * 300, ["a"]]
REPLIES = [["Great", "news"], ["Lovely"] * 40, ["x"], ["🙃"] * 300]


@pytest.mark.parametrize("make", [fast_blueprint, accurate_blueprint])
def test_every_output_of_the_export_agrees_with_pytorch(make, encoder):
    blueprint = make(encoder)
    pairs = blueprint.tokeniser.encode(CONTEXTS, REPLIES)
    examples = Examples(pairs, np.array([1, 0, 0, 1], np.float32))
    blueprint = with_phrases(blueprint, examples, examples)
    blueprint.before_export()
    graph = Graph(export_graph(blueprint.network, pairs))
    for rows in map(np.array, ([0], [1], [2], [3], [3, 1, 0, 2])):
        expected = blueprint.network(*batch_tensors(pairs, rows, torch.device("cpu")))
        for name, actual in zip(OUTPUTS, graph.run(pairs.batch(rows), OUTPUTS), strict=True):
            np.testing.assert_allclose(actual, getattr(expected, name).detach(), atol=1e-4, err_msg=name)


def test_padding_between_the_texts_changes_nothing_for_a_transformer(encoder):
    blueprint = accurate_blueprint(encoder)
    pairs = blueprint.tokeniser.encode(CONTEXTS, REPLIES)
    alone, together = (predict_logits(blueprint.network, pairs, batch_size=size) for size in (1, 4))
    np.testing.assert_allclose(alone, together, atol=1e-5)


def test_quantising_reaches_every_layer_and_keeps_the_logits_near(encoder):
    blueprint = accurate_blueprint(encoder)
    pairs = blueprint.tokeniser.encode(CONTEXTS, REPLIES)
    blueprint.before_export()
    graph = export_graph(blueprint.network, pairs)
    quantised = blueprint.after_export(graph)
    stored = onnx.load_from_string(quantised).graph.initializer
    sizes = [(tensor.data_type, np.prod(tensor.dims)) for tensor in stored if len(tensor.dims) == 2]
    assert sum(size for kind, size in sizes if kind == onnx.TensorProto.INT8) == 2 * 12 * 64 * 64
    assert (onnx.TensorProto.FLOAT, 4 * 64 * 64) not in sizes
    np.testing.assert_allclose(graph_logits(quantised, pairs, 1), graph_logits(graph, pairs, 1), atol=0.02)


def test_an_export_that_disagrees_is_refused(encoder):
    blueprint = fast_blueprint(encoder)
    pairs = blueprint.tokeniser.encode(CONTEXTS, REPLIES)
    graph = export_graph(blueprint.network, pairs)
    blueprint.network.head.bias.data += 0.01
    with pytest.raises(BiiscaError, match="differs from PyTorch"):
        check_graph(graph, blueprint.network, pairs, 4)


def test_a_rounded_table_is_within_half_a_step():
    table = torch.randn(30, 128, generator=torch.Generator().manual_seed(0))
    error = RoundedEmbedding(table)(torch.arange(30).view(5, 6)).view(30, 128) - table
    assert (error.abs().amax(1) <= 1.3 * table.abs().amax(1) / 15).all()


def test_the_embeddings_of_a_shipped_graph_can_be_read_back(encoder):
    blueprint = fast_blueprint(encoder)
    table = blueprint.network.encoder.embedding.pretrained.weight.detach()
    blueprint.before_export()
    graph = export_graph(blueprint.network, blueprint.tokeniser.encode(CONTEXTS, REPLIES))
    torch.testing.assert_close(stored_embeddings(graph), table, atol=0.002, rtol=0)
