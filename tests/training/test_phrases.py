import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score

from biisca.training.loop import Examples, predict_logits
from biisca.training.phrases import Phrases, with_phrases
from biisca.training.presets import fast_blueprint

WORDS = ["right", "sure", "yeah", "not", "great", "so"]  # each is one token, with or without a capital


@pytest.fixture(scope="module")
def blueprint():
    torch.manual_seed(0)
    return fast_blueprint()


def replies_of(count, seed):
    chance = random.Random(seed)
    return [chance.choices(WORDS, k=chance.randint(1, 9)) for _ in range(count)]


def encoded(blueprint, replies):
    return blueprint.tokeniser.encode([[] for _ in replies], replies)


def test_two_replies_share_the_phrases_that_a_plain_count_finds(blueprint):
    def phrases_in(words):
        first = ["<start>", *(word.lower() for word in words), "<end>", "<end>"]
        runs = list(zip(first, first[1:], first[2:], strict=False))
        return ["<start>", *words, *(text for a, b, c in runs for text in (f"{a} {b}", f"{a} {b} {c}", f"{a} _ {c}"))]

    replies = [[words[0].title(), *words[1:]] for words in replies_of(30, 0)] + replies_of(30, 1)
    plain = CountVectorizer(analyzer=phrases_in).fit_transform(replies).toarray()
    plain = plain / np.sqrt([[len(words) + 5] for words in replies])
    ours = Phrases(blueprint.tokeniser.vocabulary).counts(encoded(blueprint, replies).replies)
    np.testing.assert_allclose((ours @ ours.T).toarray(), plain @ plain.T, rtol=1e-5)


def test_the_network_scores_what_the_regression_was_fitted_on_whatever_the_padding(blueprint):
    phrases, replies = Phrases(blueprint.tokeniser.vocabulary), encoded(blueprint, replies_of(40, 2)).replies
    phrases.weights.normal_(generator=torch.Generator().manual_seed(0))
    together = phrases(torch.from_numpy(replies.padded(np.arange(40))))
    alone = torch.cat([phrases(torch.from_numpy(replies.padded(np.array([row])))) for row in range(40)])
    np.testing.assert_allclose(together, phrases.counts(replies) @ phrases.weights.float().numpy(), atol=1e-5)
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_phrases_learn_an_order_of_words_that_an_untrained_network_misses(blueprint):
    def examples(seed):
        replies = replies_of(600, seed)
        labels = ["yeah right" in " ".join(words) for words in replies]
        return Examples(encoded(blueprint, replies), np.array(labels, np.float32))

    unseen = examples(5)

    def roc_auc(share):
        fitted = with_phrases(replace(blueprint, phrase_share=share), examples(3), examples(4))
        return roc_auc_score(unseen.targets, predict_logits(fitted.network, unseen.pairs))

    assert roc_auc(0.4) > 0.95 > 0.8 > roc_auc(0)
