import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from biisca.text import subwords
from biisca.text.subwords import Frame, SubwordTokeniser

words = st.lists(st.text("abcXYé'-🙃", min_size=1, max_size=4), min_size=1, max_size=12)


def tokeniser_like(detector, head, tail):
    frame = Frame(head, tail, before=[0], after=[2])
    return SubwordTokeniser(detector.tokeniser.vocabulary, context=frame, reply=frame)


def reply_ids(tokeniser, reply):
    return tokeniser.encode([[]], [reply]).batch(np.arange(1))[1][0].tolist()


@given(reply=words, head=st.integers(1, 30), tail=st.integers(0, 10))
def test_word_by_word_gives_what_the_library_gives_for_the_whole_text(detector, reply, head, tail):
    tokeniser = tokeniser_like(detector, head, tail)
    whole = tokeniser.vocabulary.encode(" " + " ".join(reply), add_special_tokens=False).ids
    too_long = len(whole) > head + tail
    kept = whole[:head] + whole[len(whole) - tail :] if too_long else whole
    assert reply_ids(tokeniser, reply) == [0, *kept, 2]
    assert tokeniser.encode([[]], [reply]).truncated[0] == too_long
    assert len(tokeniser.word_positions(reply, "reply")) == len(kept) + 2


def test_spacing_before_punctuation_and_special_tokens_in_text_change_nothing(detector):
    tokeniser = tokeniser_like(detector, 50, 0)
    assert reply_ids(tokeniser, ["Fine", ",", "then", "!"]) == reply_ids(tokeniser, ["Fine,", "then!"])
    assert reply_ids(tokeniser, ["a", "<s>", "b"]).count(0) == 1


def test_the_word_cache_is_bounded(detector, monkeypatch):
    monkeypatch.setattr(subwords, "_CACHE_CHARACTERS", 20)
    tokeniser = tokeniser_like(detector, 50, 0)
    first = reply_ids(tokeniser, ["word0"])
    for number in range(100):
        reply_ids(tokeniser, [f"word{number}"])
    assert len(tokeniser._cache) <= 5
    assert reply_ids(tokeniser, ["word0"]) == first


@given(texts=st.lists(st.tuples(words, words), max_size=40), size=st.integers(1, 9))
def test_batches_hold_every_row_once(detector, texts, size):
    pairs = detector.tokeniser.encode([context for context, _ in texts], [reply for _, reply in texts])
    batches = pairs.batches_by_length(np.arange(len(texts)), size)
    assert sorted(row for batch in batches for row in batch) == list(range(len(texts)))
    assert len(batches) == -(-len(texts) // size)
