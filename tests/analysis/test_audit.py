import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biisca.analysis.audit import MARKS, Giveaway, audit, text_key
from biisca.errors import BiiscaError


def labelled(*rows):
    contexts, replies, labels = zip(*rows, strict=True) if rows else ((), (), ())
    return SimpleNamespace(contexts=contexts, replies=replies, labels=labels)


def test_shares_and_conflicts_of_a_small_split():
    train = labelled(
        ("The bus is late.", "Oh, GREAT.", 1),
        (["Hi", "Lunch?"], "Yes please", 0),
        (None, "Fish & chips", 0),
        (None, "😒", 1),
    )
    test = labelled(
        ("the bus is late", "oh great /s", 0),
        ("lunch", "Not today", 0),
        (["Lunch?", "Or tea?"], "fish &amp; chips!", 1),
        (None, "🙂", 0),
        ("", "[deleted]", 0),
    )
    found = audit(train, test)
    assert (found.train_rows, found.test_rows) == (4, 5)
    assert (found.train_sarcastic_share, found.test_sarcastic_share) == (0.5, 0.2)
    assert found.test_replies_in_train == 2 / 4
    assert found.test_contexts_in_train == 2 / 3
    assert found.test_pairs_in_train == 1 / 4
    assert (found.conflicting_replies, found.conflicting_pairs) == (2, 1)
    assert found.giveaways == (Giveaway(MARKS, 0, 1),)
    assert found.warnings("dev")[0].startswith("50.0% of the dev replies")


def test_a_sound_split_has_no_warning():
    found = audit(labelled(("a", "It does 3 m/s", 1), ("b", "two", 0)), labelled(("c", "three", 1), ("d", "", 0)))
    assert found.warnings() == []
    assert "No leak found." in str(found)


def test_a_tag_gives_the_label_away_only_if_one_class_has_it_to_itself():
    rows = [(None, f"reply {n} #monday {'#Not' if n % 2 else ''}", n % 2) for n in range(100)]
    assert audit(labelled(*rows[:80]), labelled(*rows[80:])).giveaways == (Giveaway("#not", 50, 0),)


def test_a_tag_of_the_common_class_is_no_giveaway_where_the_other_is_too_rare_to_tell():
    rows = [(None, f"reply {n} {'#news' if n % 10 == 5 else ''}", n < 4) for n in range(400)]
    assert audit(labelled(*rows[::2]), labelled(*rows[1::2])).giveaways == ()


@given(st.lists(st.text("abcé日", min_size=1), min_size=1), st.text(" \n.,!?'-_", min_size=1))
def test_case_spacing_and_punctuation_make_no_other_text(words, separator):
    assert text_key(separator.join(words).upper()) == text_key(" ".join(words)) != text_key(" ".join([*words, "x"]))


def test_an_empty_set_is_refused():
    with pytest.raises(BiiscaError, match="test set has no labelled rows"):
        audit(labelled((None, "a", 1)), labelled())


def test_the_command_compares_files_of_different_formats(run_biisca, tmp_path):
    (tmp_path / "train.csv").write_text('reply,context,label\n"Oh, lovely",Rain,yes\nThanks,Here,no\n')
    rows = [{"response": text, "context": ["Snow"], "label": "SARCASM"} for text in ("oh lovely!", "Superb")]
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    printed = json.loads(run_biisca("audit", "train.csv", "test.jsonl", "--json", cwd=tmp_path).stdout)
    assert (printed["test_replies_in_train"], printed["test_contexts_in_train"]) == (0.5, 0)
    assert "50.0% of the test replies" in run_biisca("audit", "train.csv", "test.jsonl", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("shared", "count", "warns"),
    [("Thanks", 10, False), ("Thanks", 40, True), ("Nobody else would write this very sentence", 3, True)],
)
def test_a_few_shared_stock_phrases_are_no_leak(shared, count, warns):
    test = labelled(*((None, shared if n < count else f"reply {n}", n % 2) for n in range(100)))
    found = audit(labelled((None, shared, 1)), test)
    assert found.test_replies_in_train == count / 100
    assert bool(found.warnings()) == warns
