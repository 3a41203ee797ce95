"""Contexts that are looked up, against plain loops over the same rows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biisca import BiiscaError
from biisca.tables.scoring import score_files

SENTENCES = ["Oh great, rain.", "The bus is late.", "Thanks!", "Sure, that will work", "What a 😀 day", "a\tb\nc"]


@st.composite
def shuffled_threads(draw):
    ids = draw(st.lists(st.text("ab\t\n\"'\\é😀", min_size=1).map(lambda key: f"#{key}#"), min_size=2, unique=True))
    thread = [
        {
            "id": key,
            "parent_id": draw(st.sampled_from([None, "#missing", *ids[:number]])),
            "text": f"{draw(st.sampled_from(SENTENCES))} {number}",
        }
        for number, key in enumerate(ids)
    ]
    return draw(st.permutations(thread))


@settings(max_examples=20)
@given(shuffled_threads())
def test_a_shuffled_thread_scores_as_its_explicit_pairs(save, rows, detector, thread):
    texts = {message["id"]: message["text"] for message in thread}
    contexts = [texts.get(message["parent_id"]) for message in thread]
    output = save("scored.jsonl")
    score_files(save("thread.jsonl", thread), output, detector)
    scored = rows(output)
    assert [(row["id"], row["sarcasm_context"]) for row in scored] == list(zip(texts, contexts, strict=True))
    expected = detector.probabilities(list(texts.values()), contexts)
    assert [row["sarcasm_probability"] for row in scored] == pytest.approx(expected, abs=1e-3)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from("xy"), st.sampled_from("abc"), st.integers(0, 12)), min_size=1))
def test_a_turn_answers_the_other_speakers_last(save, pairs, turns):
    chat = [
        {"ticket": ticket, "speaker": speaker, "time": time, "text": f"turn {number}"}
        for number, (ticket, speaker, time) in enumerate(turns)
    ]
    in_order = sorted(chat, key=lambda turn: turn["time"])

    def answered(turn):
        earlier = [other for other in in_order[: in_order.index(turn)] if other["ticket"] == turn["ticket"]]
        return next((other["text"] for other in reversed(earlier) if other["speaker"] != turn["speaker"]), None)

    assert pairs(save("chat.jsonl", chat)) == [(turn["text"], answered(turn)) for turn in chat]


def test_broken_parents_lose_and_double_no_row(save, pairs):
    lines = ["1,1,itself", "2,3,round", "3,2,about", "4,,[deleted]", "4,,first", "4,,second", "5,4,twice", "6,99,lost"]
    path = save("a.csv", "\n".join(["id,parent_id,text", *lines, ",5.0,no id"]))
    assert [context for _, context in pairs(path)] == [None, "about", "round", None, None, None, "first", None, "twice"]


def test_a_repeated_id_is_sought_in_the_replys_own_file_and_conversation(save, pairs):
    first = save("a.csv", "thread,id,parent_id,text\nx,1,,x1\ny,1,,y1\ny,2,1,y2\nx,2,1,x2\n")
    second = save("b.csv", "id,parent_id,text\n2,1,b2\n1,,b1\n3,7,b3\n")
    posts = save("posts.csv", "id,body\n7,post\n")
    found = {reply: context for reply, context in pairs([first, second, posts]) if context}
    assert found == {"y2": "y1", "x2": "x1", "b2": "b1", "b3": "post"}


def test_long_ids_are_exact_and_rounded_ones_refused(save, pairs):
    table = "id,in_reply_to,text\n1440716895355764743,,a\n1440716895355764744,,b\n3,%s,c\n"
    assert pairs(save("a.csv", table % "1440716895355764744"))[2] == ("c", "b")
    with pytest.raises(BiiscaError, match=r"line 4: the parent's id 1.44072E.18 has lost digits"):
        pairs(save("a.csv", table % "1.44072E+18"))


def test_a_column_called_parent_may_hold_ids_or_text(save, pairs):
    assert pairs(save("a.csv", "id,parent,text\na,,first\nb,a,second\n"))[1] == ("second", "first")
    assert pairs(save("a.csv", "id,parent,text\na,Gate 4 is shut,fine\n")) == [("fine", "Gate 4 is shut")]


def test_authors_alone_make_no_chat(save, pairs):
    path = save("reviews.csv", "author,text\nann,good\nbob,bad\n")
    assert pairs(path)[1] == ("bad", None)
    assert pairs(path, speaker_column="author")[1] == ("bad", "good")


def test_filtered_rows_still_give_context(save, pairs):
    path = save("a.csv", "ticket,speaker,text\n1,Agent,sorry\n2,agent,hello\n1,Customer,great\n1,bot,rate us\n")
    assert pairs(path, where=("Speaker=customer",)) == [("great", "sorry")]
    assert pairs(path, where=("speaker!=agent", "speaker!=bot")) == [("great", "sorry")]
    assert len(pairs(path, where=("speaker=bot", "speaker=agent", "ticket=1"))) == 2
    with pytest.raises(BiiscaError, match="COLUMN=VALUE"):
        pairs(path, where=("customer",))


def later_first(save, later, earlier):
    return save("a.tsv", f"speaker\ttime\ttext\na\t{later}\tanswer\nb\t{earlier}\tquestion\n")


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("10", "9"),
        ("10:00", "9:30"),
        ("2024-03-01T09:30:00Z", "2024-03-01T10:00:00+01:00"),
        ("2024-03-01 1:05 PM", "2024-03-01 12:55 PM"),
        ("Fri Mar 01 10:00:00 +0000 2024", "Thu Feb 29 10:00:00 +0000 2024"),
        ("01/04/2024 08:00", "31/03/2024 09:00"),
        ("4/1/24 8:00 AM", "3/31/24 9:00 PM"),
        ("01.02.2024 10:00", "01.02.2024 09:00"),
        ("Mar 3, 2024 1:05 PM EST", "Mar 3, 2024 9:05 AM EST"),
        ("March 3, 2024 at 1:05 p.m.", "March 3, 2024 at 12:05 a.m."),
        ("2024-03-01T01:05 PM", "2024-03-01T11:05 AM"),
        ("1 Apr 2024", "31 Mar 2024"),
        ("01-Apr-2024 10:00", "31-Mar-2024 11:00"),
        ("2024-03-01 10:00:00 AM +01:00", "2024-03-01 9:00:00 AM +01:00"),
    ],
)
def test_turns_follow_their_times(save, pairs, later, earlier):
    assert pairs(later_first(save, later, earlier)) == [("answer", "question"), ("question", None)]


def test_dates_that_could_give_either_order_are_refused(save, pairs):
    path = later_first(save, "01/02/2024", "02/01/2024")
    with pytest.raises(BiiscaError, match="day or the month first"):
        pairs(path)
    assert pairs(path, time_column="") == [("answer", None), ("question", "answer")]


def test_a_date_and_a_time_of_day_are_read_together(save, pairs):
    path = save("a.csv", "date,time,speaker,text\n14/03/2024,8:00 AM,a,answer\n13/03/2024,23:00,b,question\n")
    assert pairs(path) == pairs(path, time_column="time") == [("answer", "question"), ("question", None)]


def test_times_that_cannot_be_read_are_refused_and_not_passed_over(save, pairs):
    with pytest.raises(BiiscaError, match=r"line 2: the time '5 min ago'.*--time-column ''"):
        pairs(later_first(save, "5 min ago", "2 hours ago"))


@pytest.mark.parametrize("gap", ["NA", "nan", "NULL", "None", "#N/A"])
def test_gaps_never_match_each_other(save, pairs, gap):
    thread = save("a.csv", f"id,parent_id,text\n{gap},{gap},a\n2,{gap},b\n3,2,{gap}\n")
    assert pairs(thread) == [("a", None), ("b", None), (gap, "b")]
    chat = save("a.csv", f"ticket,speaker,time,text\n{gap},x,1,a\n{gap},y,2,b\n7,x,3,c\n7,y,{gap},d\n")
    assert [context for _, context in pairs(chat)] == [None, None, None, "c"]


def test_rounded_ids_merge_no_conversations(save, pairs):
    with pytest.raises(BiiscaError, match=r"conversation's id 1.44E.18 has lost digits"):
        pairs(save("a.csv", "conversation_id,speaker,text\n1.44E+18,a,x\n1.44E+18,b,y\n"))


def test_the_id_is_the_column_that_the_parents_name(save, pairs):
    assert pairs(save("a.csv", "id,tweet_id,parent_id,text\n1,901,,a\n2,902,901,b\n"))[1] == ("b", "a")


@pytest.mark.parametrize(("column", "cell"), [("parent", "17"), ("reply_to", "17"), ("reply_to", "ann@example.org")])
def test_an_id_or_an_address_is_no_context(save, pairs, column, cell):
    assert pairs(save("a.csv", f"number,{column},text\n18,{cell},b\n")) == [("b", None)]


@pytest.mark.parametrize(
    ("first", "last"),
    [({}, {"parent_id": 7}), ({}, {"context": "post 7"}), ({"parent": None}, {"parent": "post 7"})],
)
def test_a_context_is_found_though_no_early_row_has_one(save, pairs, first, last):
    posts = [{"id": number, "text": f"post {number}", **first} for number in range(300)]
    assert pairs(save("a.jsonl", [*posts, {"id": 300, "text": "reply", **last}]))[299:] == [
        ("post 299", None),
        ("reply", "post 7"),
    ]


@pytest.mark.parametrize(("key", "written"), [("100000", "1e+05"), ("1001", "1.001E+03")])
def test_an_exponent_that_hides_no_digit_is_read(save, pairs, key, written):
    assert pairs(save("a.csv", f"id,parent_id,text\n{key},,a\n2,{written},b\n"))[1] == ("b", "a")
