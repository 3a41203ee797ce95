from time import process_time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biisca.text.cleaning import normalise_word
from biisca.text.marks import is_marked, strip_marks
from biisca.text.pairs import context_words, prepare_pairs

PIECES = [
    *"/\\s#>@&;()[]<.: \n\r\u200b\ud800’ツ😂",
    "sarcasm",
    "http://",
    "&gt;",
    "&#",
    "9" * 50,
    "On 1 ",
    "wrote:",
    "](h",
]
awkward_text = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


def status_and_words(reply, **options):
    pairs = prepare_pairs([reply], [None], **options)
    return pairs.statuses[0], " ".join(pairs.replies[0])


@pytest.mark.parametrize(
    "reply",
    [
        "Great job /s",
        "Great job /S.",
        "Great job./s",
        "Great job (/s)",
        "Great job \\s",
        "Great job </s>",
        "Great job /sarcasm",
        "Great job /s 🙄",
        "Great job /s\r\n\r\nEdit: typo",
        "Great job /s #mondays",
        "Great job #Sarcasm #mondays",
        "Great job!#sarcasm",
        "/s",
        "Great 👍/s",
        "Great👍#sarcasm",
        "Great job \\/s",
        "Great job /s Edit: typo",
    ],
)
def test_an_authors_mark_is_found_and_stripped(reply):
    assert status_and_words(reply)[0] == "marked"
    assert not is_marked(strip_marks(reply))
    assert "sarcasm" not in status_and_words(reply, trust_marks=False)[1].lower()


@pytest.mark.parametrize(
    "reply",
    [
        "It fell at 9.8 m/s",
        "I get 40 MB/s.",
        "It does 5 km /s",
        "See https://example.org/s",
        "See https://example.org/a./s",
        "See example.org/page#sarcasm",
        "See https://example.org/?#sarcasm",
        "You forgot the /s at the end",
        "Which one/s?",
        "We get 300 requests /s",
        "It costs 2$/s",
        "Try /r/sarcasm",
        "It costs <s>ten</s>",
        "#sarcasmfree zone",
        "> Great job /s\nThey meant it.",
    ],
)
def test_what_only_looks_like_a_mark_is_not_one(reply):
    assert status_and_words(reply)[0] == "ok"


@pytest.mark.parametrize(
    "reply",
    [
        None,
        float("nan"),
        "",
        " \n\t",
        "\u200b",
        "[deleted]",
        " [removed] ",
        "> theirs",
        "[ Removed by Reddit ]",
        "[Deleted]",
        "&amp;#x200B;",
        "&nbsp;",
    ],
)
def test_a_reply_with_no_words_of_its_own_is_empty(reply):
    assert status_and_words(reply) == ("empty", "")


@pytest.mark.parametrize(
    ("reply", "own"),
    [
        ("> It is fixed\n\nIt is not.", "It is not."),
        ("&gt;It is fixed\r\nIt is not.", "It is not."),
        ("Thanks.\n\nOn Tue, 3 Mar 2026, Sam <s@example.org> wrote:\n> Sorry\n> again", "Thanks."),
        ("On 3 March, Sam wrote:\r\n> Sorry\r\nNo need.", "No need."),
        ("Thanks.\n-----Original Message-----\nFrom: Sam\nSorry", "Thanks."),
        ("Thanks.\r\n\r\nFrom: Sam\r\nSent: Monday\r\nTo: Kim\r\n\r\nSorry", "Thanks."),
        (">_< oh no", ">_< oh no"),
        (">5 hours of waiting", ">5 hours of waiting"),
        ("cats > dogs", "cats > dogs"),
        ("@air @rail thanks @sam", "thanks @sam"),
        ("@air", "@air"),
        ("@ home at last", "@ home at last"),
        ("@bob,great job", "@bob,great job"),
        ("From: Leeds\nDate: Monday\nLate again", "From: Leeds Date: Monday Late again"),
        ("On 3 May my bank\nwrote:\nno", "On 3 May my bank wrote: no"),
        ("Fine.\nOn 3 May at 9:15, Sam <\ns@example.org> wrote:\nSorry", "Fine."),
        ("I don ’ t mind", "I don’t mind"),
    ],
)
def test_only_the_authors_own_words_are_read(reply, own):
    assert status_and_words(reply) == ("ok", own)


@pytest.mark.parametrize(
    "reply",
    [
        "Das ist doch nicht dein Ernst",
        "Muchas gracias por el retraso, otra vez",
        "Merci beaucoup",
        "Спасибо, очень помогли",
        "本当にありがとう",
        "谢谢",
        "شكرا جزيلا",
    ],
)
def test_another_language_gets_no_verdict(reply):
    assert status_and_words(reply)[0] == "not_english"
    assert status_and_words(reply, english_only=False)[0] == "ok"


@pytest.mark.parametrize(
    "reply",
    [
        "De La Soul",
        "Los Angeles, Las Vegas, El Paso",
        "c'est la vie, I guess",
        "¯\\_(ツ)_/¯",
        "ಠ_ಠ",
        "( ͡° ͜ʖ ͡°)",
        "😂😂",
        "ｗｏｗ",
        "I love 寿司",
        "café",
        "42",
    ],
)
def test_english_with_borrowings_is_still_english(reply):
    assert status_and_words(reply)[0] == "ok"


@pytest.mark.parametrize(
    ("word", "normal"),
    [
        ("GREAT", "GREAT"),
        ("🙃", "🙃"),
        ("it’s", "it's"),
        ("R&amp;D", "R&D"),
        ("(@Sam_1)", "(@user)"),
        ("sam@example.org", "sam@example.org"),
        ("https://example.org/a?b", "http"),
        ("<URL>", "http"),
        ("this](https://example.org).", "this]."),
        ("sooooooooo", "soooo"),
        ("1000000", "1000000"),
    ],
)
def test_words_are_spelt_alike_on_every_platform(word, normal):
    assert normalise_word(word) == normal


def test_a_context_is_its_last_turns():
    turns = ["one", "two 2", None, "three", ""]
    assert context_words([*turns, "[deleted]"], 1) == []
    assert context_words(turns, 1) == ["three"]
    assert context_words(turns, 2) == ["two", "2", "three"]


@given(awkward_text, awkward_text)
def test_any_text_becomes_words_that_a_tokeniser_can_take(reply, context):
    pairs = prepare_pairs([reply], [context])
    for word in pairs.replies[0] + pairs.contexts[0]:
        assert word.split() == [word]
        assert normalise_word(word).encode().decode() == normalise_word(word)
    assert pairs.replies[0] or pairs.statuses[0] in ("empty", "marked")


@given(st.lists(st.sampled_from([*PIECES, " /s", " #sarcasm", " /s" * 9]), max_size=12).map("".join))
def test_no_mark_outlasts_stripping(text):
    assert not is_marked(strip_marks(text))


def test_a_flood_of_marks_does_not_give_the_label_away():
    assert status_and_words("Great job" + " /s" * 100, trust_marks=False) == ("ok", "Great job")


FLOODS = [
    *("😂", "😂 ", "👨‍👩‍👧", "\u0301\u0323", "\u200b", "\ud83d"),
    *("[", "]", "[]", "(", "](", "](http://", "<", "<s>", "{"),
    *("@", "@a", "@a ", " ", "\n>", "&", "&#9", "/s ", "/s #a ", "#", "\\", "On 1 \n", "\nFrom: a", "www."),
]


@pytest.mark.parametrize("piece", FLOODS, ids=ascii)
def test_a_flood_is_cleaned_in_linear_time(piece):
    flood = piece * (200_000 // len(piece)) + "x"
    start = process_time()
    pairs = prepare_pairs([flood], [flood])
    list(map(normalise_word, pairs.replies[0] + pairs.contexts[0]))
    assert process_time() - start < 1  # it takes a few hundredths, and a quadratic step would take minutes
