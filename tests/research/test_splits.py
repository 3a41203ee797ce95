import codecs
import shutil

import numpy as np
import pytest

from biisca.errors import BiiscaError
from biisca.research.corpora import Conversation, Corpus, read_corpus
from biisca.research.splits import SETTINGS, PairedCorpus, labels_of, make_split, sample_of, with_long_pairs


def corpus_of(data, setting):
    return PairedCorpus(read_corpus(data, SETTINGS[setting].corpus))


def identities(pairs):
    return {(pair.source, pair.turn) for pair in pairs}


def texts(pairs):
    return {" ".join(words) for pair in pairs for words in (pair.context, pair.reply)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("setting", SETTINGS)
def test_only_the_split_by_pair_shares_texts(tiny_data, setting, seed):
    parts = list(vars(make_split(setting, corpus_of(tiny_data, setting), seed)).values())
    assert len(set().union(*map(identities, parts))) == sum(map(len, parts))
    is_disjoint = len(set().union(*map(texts, parts))) == sum(len(texts(part)) for part in parts)
    assert is_disjoint == (setting != "twitter-by-pair")


def test_both_twitter_splits_have_table_1s_counts_of_the_same_pairs():
    conversations = [Conversation(f"t:{n}", (f"a{n}", f"b{n}"), f"c{n}", n < 4000) for n in range(6500)]
    corpus = PairedCorpus(Corpus(conversations, []))
    by_pair, by_conversation = (make_split(name, corpus, 0) for name in ("twitter-by-pair", "twitter-by-conversation"))
    for split in (by_pair, by_conversation):
        assert np.bincount(labels_of(split.train + split.validation)).tolist() == [3496, 3496]
        assert np.bincount(labels_of(split.test)).tolist() == [874, 874]
    assert set().union(*map(identities, vars(by_pair).values())) == set().union(
        *map(identities, vars(by_conversation).values())
    )


def test_replies_to_one_turn_are_one_conversation():
    conversations = [
        Conversation(f"t:{n}", (f"Topic {n // 4}{'!' * (n % 2)}",), f"c{n}", n % 2 == 0) for n in range(200)
    ]
    split = make_split("twitter-by-conversation", PairedCorpus(Corpus(conversations, [])), 0)
    topics = [{pair.context[1].rstrip("!") for pair in part} for part in (split.train, split.test)]
    assert not topics[0] & topics[1]


def test_sarc_keeps_pairs_under_twenty_words_with_punctuation_counted():
    replies = ["a " * 19, "a " * 20, "a, " * 10, "imo " * 19]
    conversations = [Conversation(f"s:{n}", (f"c{n}",), replies[n // 2 % 4], n % 2 == 0) for n in range(80)]
    split = make_split("sarc-balanced", PairedCorpus(Corpus(conversations, conversations)), 0)
    assert {" ".join(pair.reply) for pair in split.test} == {replies[0].strip(), replies[3].strip()}


def test_imbalanced_sarc_has_one_sarcastic_pair_to_five(tiny_data):
    split = make_split("sarc-imbalanced", corpus_of(tiny_data, "sarc-imbalanced"), 0)
    assert np.bincount(labels_of(split.train + split.validation)).tolist() == [27, 5]


def test_a_learning_curves_points_are_nested_and_share_their_test(tiny_data):
    corpus = corpus_of(tiny_data, "sarc-balanced")
    split = make_split("sarc-balanced", corpus, 0)
    longer = with_long_pairs(split, corpus)
    quarter, half = (identities(sample_of(split.train, share, 0)) for share in (0.25, 0.5))
    assert quarter < half < identities(split.train) < identities(longer.train)
    assert (len(half), len(longer.train)) == (24, 54)
    assert (longer.validation, longer.test) == (split.validation, split.test)


def test_a_corpus_of_one_class_is_refused():
    conversations = [Conversation(f"s:{n}", (f"c{n}",), f"r{n}", True) for n in range(30)]
    for setting in SETTINGS:
        with pytest.raises(BiiscaError, match="not of both classes"):
            make_split(setting, PairedCorpus(Corpus(conversations, conversations)), 0)


@pytest.mark.parametrize("line", ["{", "[]", '{"context": [], "reply": 3, "label": 1}', '{"reply": "a", "label": 2}'])
def test_a_bad_line_is_named(tiny_data, tmp_path, line):
    shutil.copytree(tiny_data / "sarc", tmp_path / "sarc")
    with (tmp_path / "sarc/test.jsonl").open("a") as file:
        file.write(line)
    with pytest.raises(BiiscaError, match=r"test\.jsonl, line 25"):
        read_corpus(tmp_path, "sarc")


def test_a_file_saved_on_windows_reads_the_same(tiny_data, tmp_path):
    shutil.copytree(tiny_data / "sarc", tmp_path / "sarc")
    path = tmp_path / "sarc/train.jsonl"
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert read_corpus(tmp_path, "sarc") == read_corpus(tiny_data, "sarc")
