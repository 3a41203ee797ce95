"""Equations 1 to 21, worked out again with plain loops over Python floats."""

from math import exp, tanh

import pytest
import torch
from torch import nn

from biisca.training.network import BiIsca, LstmEncoder, NetworkSettings, attention_scores

WIDTH, FILTERS, LENGTH = 2, 3, 4
CONTEXT, REPLY = [1, 4, 2, 0], [3, 3, 5, 1]


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def sigmoid(value):
    return 1 / (1 + exp(-value))


def lstm(words, weights, prefix, suffix):
    w, u, b, c = (weights[f"{prefix}.{name}_l0{suffix}"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"))
    state, cell, states = [0.0] * WIDTH, [0.0] * WIDTH, []
    for word in words:
        gates = [dot(w[row], word) + dot(u[row], state) + b[row] + c[row] for row in range(4 * WIDTH)]
        let_in, keep, news, let_out = (gates[part * WIDTH : (part + 1) * WIDTH] for part in range(4))
        cell = [sigmoid(keep[j]) * cell[j] + sigmoid(let_in[j]) * tanh(news[j]) for j in range(WIDTH)]
        state = [sigmoid(let_out[j]) * tanh(cell[j]) for j in range(WIDTH)]
        states.append(state)
    return states, cell


def bilstm(ids, weights, name):
    words = [weights["encoder.embedding.weight"][word] for word in ids]
    forward, forward_cell = lstm(words, weights, f"encoder.{name}_lstm.lstm", "")
    backward, backward_cell = lstm(words[::-1], weights, f"encoder.{name}_lstm.lstm", "_reverse")
    summed = [[a + b for a, b in zip(*both, strict=True)] for both in zip(forward, backward[::-1], strict=True)]
    return summed, forward_cell, backward_cell  # equations 2 to 4


def convolve(words, kernels, biases):
    sums = [
        [dot(kernel, words[i] + words[i + 1]) + bias for kernel, bias in zip(kernels, biases, strict=True)]
        for i in range(len(words) - 1)
    ]  # equation 13
    return [[value if value >= 0 else 0.3 * value for value in window] for window in sums]  # equations 14, 15


def by_hand(weights, context, reply, pooled):
    h_u, forward_u, backward_u = bilstm(context, weights, "context")
    h_v, forward_v, backward_v = bilstm(reply, weights, "reply")
    attention, joined = [], []
    for block, (states, cell) in enumerate([(h_u, forward_v), (h_u, backward_v), (h_v, forward_u), (h_v, backward_u)]):
        scores = [dot(cell, state) for state in states]  # equations 5 to 8
        words = [[score * value for value in state] for score, state in zip(scores, states, strict=True)]  # 9 to 12
        words += [[0.0] * WIDTH] * (2 if pooled else 0)
        for layer in ("first", "second"):
            words = convolve(words, weights[f"blocks.{block}.{layer}.weight"], weights[f"blocks.{block}.{layer}.bias"])
        flat = [value for window in words for value in window]
        joined += [max(column) for column in zip(*words, strict=True)] if pooled else flat  # equations 16 to 20
        attention.append(scores)
    return sigmoid(dot(weights["head.weight"][0], joined) + weights["head.bias"][0]), joined, attention  # 21


class Table(nn.Embedding):
    def forward(self, ids):
        return super().forward(ids.clamp(min=0))


def tiny_network(*, masked, attention="both"):
    torch.manual_seed(3)
    settings = NetworkSettings(WIDTH, FILTERS, fixed_length=None if masked else LENGTH, attention=attention)
    network = BiIsca(LstmEncoder(Table(6, 3), 3, WIDTH, masked=masked), settings).double().eval()
    for parameter in network.parameters():
        nn.init.normal_(parameter)  # large enough that a swapped summary or block shows
    return network, {name: value.tolist() for name, value in network.state_dict().items()}


def assert_same(output, row, expected):
    probability, features, attention = expected
    assert output.logit[row].sigmoid().item() == pytest.approx(probability, abs=1e-12)
    assert output.features[row].tolist() == pytest.approx(features, abs=1e-12)
    for actual, scores in zip(output[2:], attention, strict=True):
        assert actual[row, : len(scores)].tolist() == pytest.approx(scores, abs=1e-12)


def test_the_papers_network_follows_its_equations():
    network, weights = tiny_network(masked=False)
    output = network(torch.tensor([CONTEXT]), torch.tensor([REPLY]))
    assert_same(output, 0, by_hand(weights, CONTEXT, REPLY, pooled=False))


def test_the_masked_network_reads_each_pair_as_if_it_had_no_padding():
    network, weights = tiny_network(masked=True)
    output = network(torch.tensor([[2, -1, -1, -1], CONTEXT]), torch.tensor([REPLY, [5, 1, -1, -1]]))
    assert_same(output, 0, by_hand(weights, [2], REPLY, pooled=True))
    assert_same(output, 1, by_hand(weights, CONTEXT, [5, 1], pooled=True))


def test_attention_is_a_bare_dot_product():
    states, summary = torch.tensor([[[1.0, 2.0], [3.0, -4.0]]]), torch.tensor([[10.0, 1.0]])
    assert attention_scores(states, summary).tolist() == [[12.0, 26.0]]


@pytest.mark.parametrize(
    ("attention", "constant"), [("none", [1, 1, 1, 1]), ("on_reply", [1, 1, 0, 0]), ("on_context", [0, 0, 1, 1])]
)
def test_an_ablation_switches_off_just_its_attention(attention, constant):
    output = tiny_network(masked=False, attention=attention)[0](torch.tensor([CONTEXT]), torch.tensor([REPLY]))
    assert [bool((scores == 1).all()) for scores in output[2:]] == constant
