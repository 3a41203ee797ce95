import json

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st

from biisca.text.paper import LONGEST_TOKEN, PaperTokeniser, ngram_buckets, split_tokens
from biisca.text.slang import SLANG


def tokeniser(**options):
    return PaperTokeniser(["good", "!", "you"], **{"buckets": 50, "length": 4, "slang": {"u": "you"}, **options})


def test_text_is_lowered_split_and_expanded():
    words = ["IMO,", "it’s", "GREAT!!", "lmk", "😒", "@Ann", "the"]
    expected = "in my opinion , it ' s great ! ! let me know 😒 @ user the"
    assert split_tokens([words], SLANG) == [expected.split()]
    assert split_tokens([["IMO,"]], {}) == [["imo", ","]]


def test_every_slang_entry_can_match():
    assert len(SLANG) > 300
    assert split_tokens([list(SLANG), " ".join(SLANG.values()).split()], {}) == [
        list(SLANG),
        " ".join(SLANG.values()).split(),
    ]


@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=LONGEST_TOKEN), st.integers(1, 2_000_000))
def test_ngrams_fall_in_gensims_buckets(token, buckets):
    assert sorted(ngram_buckets(token, buckets)) == sorted(ft_ngram_hashes(token, 3, 6, buckets))


@pytest.mark.parametrize(("pad_left", "rows"), [(False, [2, 0, 1, -1]), (True, [-1, 2, 0, 1])])
def test_texts_are_padded_to_one_length(pad_left, rows):
    context, reply = tokeniser(pad_left=pad_left).encode([[]], [["U", "good!"]]).batch(np.array([0]))
    assert context.tolist() == [[[-1]] * 4]
    assert reply.tolist() == [[[row] for row in rows]]


def test_an_unseen_word_is_spelled_by_the_rows_after_the_words():
    _, reply = tokeniser().encode([[]], [["good", "ab"]]).batch(np.array([0]))
    assert reply[0, 0].tolist() == [0, -1, -1]
    assert sorted(reply[0, 1]) == sorted(3 + bucket for bucket in ft_ngram_hashes("ab", 3, 6, 50))


def test_only_a_reply_that_is_cut_counts_as_truncated():
    pairs = tokeniser().encode([["a"] * 9, []], [["a"] * 4, ["a", "b!!!"]])
    assert pairs.truncated.tolist() == [False, True]


def test_an_endless_word_does_not_blow_up_its_batch():
    _, reply = tokeniser().encode([[]], [["ab" * 5000]]).batch(np.array([0]))
    assert reply.shape[2] < 4 * LONGEST_TOKEN


def test_tokens_point_back_at_their_words():
    assert tokeniser().word_positions(["so", "good!"], "reply") == [0, 1, 1, None]
    assert tokeniser(pad_left=True).word_positions(["so", "good!"], "reply") == [None, 0, 1, 1]
    assert tokeniser().word_positions(["a.b.c", "unread"], "context") == [0, 0, 0, 0]


@given(st.lists(st.text(st.characters(codec="utf-8")).map(str.split), max_size=9))
def test_a_stored_tokeniser_batches_every_pair_alike(texts):
    original = tokeniser(pad_left=True)
    restored = PaperTokeniser.from_description(json.loads(original.to_json()))
    first, second = original.encode(texts[::-1], texts), restored.encode(texts[::-1], texts)
    batches = first.batches_by_length(np.arange(len(texts)), 4)
    assert sorted(row for rows in batches for row in rows) == list(range(len(texts)))
    for rows in batches:
        assert all(map(np.array_equal, first.batch(rows), second.batch(rows), strict=True))
