import numpy as np
import pytest
import torch
import transformers

from biisca.training.deberta import Deberta
from biisca.training.loop import Examples, predict_logits
from biisca.training.presets import accurate_blueprint
from biisca.training.pretrained import load_encoder
from recipes.pruning import load_pruned, prune, prune_vocabulary

CONTEXTS = [["Order", "7", "was", "lost"], [], ["news"] * 300, ["a"]]
REPLIES = [["Great", "news"], ["Lovely"] * 40, ["was"], ["Awful"] * 300]


@pytest.mark.parametrize(("stored", "tolerance"), [(False, 1e-4), (True, 3e-3)])
@pytest.mark.parametrize("length", [1, 7, 180])
def test_the_states_are_those_of_transformers(encoder, length, stored, tolerance):
    original, ours = transformers.AutoModel.from_pretrained(encoder).eval(), load_encoder(encoder)[0]
    assert isinstance(ours, Deberta)
    ids = torch.randint(5, 40, (2, length), generator=torch.Generator().manual_seed(length))
    ids[1, length // 2 + 1 :] = -1
    expected = original(ids.clamp(min=0), attention_mask=ids >= 0).last_hidden_state
    if stored:
        ours.store_positions()
    torch.testing.assert_close(ours(ids)[ids >= 0], expected[ids >= 0], atol=tolerance, rtol=0)


def test_pruning_removes_what_has_no_effect_and_reloads(encoder):
    blueprint = accurate_blueprint(encoder)
    network, pairs = blueprint.network, blueprint.tokeniser.encode(CONTEXTS, REPLIES)
    for layer in network.encoder.pretrained.layers:
        layer.attention_out.weight.data[:, 16:32] = 0
        layer.units_out.weight.data[:, ::2] = 0
    before = predict_logits(network, pairs)
    prune(network, Examples(pairs, np.array([0, 1, 1, 0], np.float32)), heads=6, units=256)
    reloaded = accurate_blueprint(encoder).network
    load_pruned(reloaded, network.state_dict())
    layer = reloaded.encoder.pretrained.layers[1]
    assert (layer.attention_in.weight.shape, layer.units_out.weight.shape) == ((3 * 48, 64), (64, 128))
    np.testing.assert_allclose(predict_logits(reloaded, pairs), before, atol=1e-5)


def test_a_pruned_vocabulary_reads_seen_text_as_before(encoder):
    blueprint = accurate_blueprint(encoder)
    pairs = blueprint.tokeniser.encode(CONTEXTS, REPLIES)
    before = predict_logits(blueprint.network, pairs)
    tokeniser = prune_vocabulary(blueprint.network, blueprint.tokeniser, pairs, common=8)
    assert tokeniser.vocabulary.get_vocab_size() < blueprint.tokeniser.vocabulary.get_vocab_size()
    np.testing.assert_allclose(predict_logits(blueprint.network, tokeniser.encode(CONTEXTS, REPLIES)), before)
