"""Each platform's shape, and that damage to it never gives a traceback."""

import copy
import json
import random
from compression import zstd

import pytest

from biisca import BiiscaError
from biisca.tables.scoring import score_files
from biisca.tables.writing import write_rows


def listing(*children):
    return {"kind": "Listing", "data": {"children": list(children)}}


def reddit_comment(key, parent, body, replies=""):
    return {"kind": "t1", "data": {"id": key, "parent_id": parent, "body": body, "replies": replies}}


def youtube_comment(key, **snippet):
    return {"kind": "youtube#comment", "id": key, "snippet": snippet}


REDDIT_POST = {"id": "aa", "title": "Fares rise", "selftext": "Again."}
REDDIT_COMMENTS = [
    {"id": "bb", "parent_id": "t1_aa", "body": "To the comment", "created_utc": "1", "edited": False},
    {"id": "aa", "parent_id": "t3_aa", "body": "To the post", "created_utc": 2, "edited": 3.5},
]
REDDIT_API = [
    listing({"kind": "t3", "data": REDDIT_POST}),
    listing(
        reddit_comment("b", "t3_aa", "Lovely", listing(reddit_comment("c", "t1_b", "Quite"))),
        {"kind": "more", "data": {"id": "d", "children": ["d"]}},
    ),
]
X_PAGES = [
    {
        "data": [
            {
                "id": "1500000000000000003",
                "author_id": "9",
                "text": "Cut…",
                "note_tweet": {"text": "The whole post"},
                "conversation_id": "1500000000000000001",
                "referenced_tweets": [
                    {"type": "quoted", "id": "1500000000000000001"},
                    {"type": "replied_to", "id": "1500000000000000002"},
                ],
            },
            {"id": "1500000000000000004", "text": "Alone"},
        ],
        "includes": {
            "users": [{"id": "9", "username": "nine"}],
            "tweets": [{"id": "1500000000000000001", "text": "Root"}, {"id": "1500000000000000002", "text": "Parent"}],
        },
    },
    {"meta": {"result_count": 0}},
]
X_FLATTENED = [
    {"id": "1", "text": "Alone"},
    {"id": "2", "text": "Reply", "referenced_tweets": [{"type": "replied_to", "id": "7", "text": "Inline"}]},
]
YOUTUBE = {
    "kind": "youtube#commentThreadListResponse",
    "items": [
        {
            "kind": "youtube#commentThread",
            "snippet": {
                "topLevelComment": youtube_comment("t", textDisplay='<b>It&#39;s</b><br><a href="x">1:02</a> &lt;b&gt;')
            },
            "replies": {"comments": [youtube_comment("t.1", textDisplay="x", textOriginal="a <b> c", parentId="t")]},
        }
    ],
}
DISCORD = {
    "guild": {"name": "Club"},
    "channel": {"name": "general"},
    "messages": [
        {"id": "1", "content": "Server is down", "author": {"name": "ann"}},
        {"id": "2", "content": "", "author": None, "reference": {"type": "Forward", "messageId": "1"}},
        {"id": "3", "content": "Perfect", "author": {"name": "bo"}, "reference": {"messageId": "1"}},
    ],
}
EXPORTS = {
    "dump.jsonl": (
        [*REDDIT_COMMENTS, REDDIT_POST],
        [("To the comment", "To the post"), ("To the post", "Fares rise\n\nAgain."), ("Fares rise\n\nAgain.", None)],
    ),
    "api.json": (REDDIT_API, [("Fares rise\n\nAgain.", None), ("Lovely", "Fares rise\n\nAgain."), ("Quite", "Lovely")]),
    "x.jsonl": (X_PAGES, [("The whole post", "Parent"), ("Alone", None)]),
    "flattened.jsonl": (X_FLATTENED, [("Alone", None), ("Reply", "Inline")]),
    "youtube.json": (YOUTUBE, [("It's\n1:02 <b>", None), ("a <b> c", "It's\n1:02 <b>")]),
    "discord.json": (DISCORD, [("Server is down", None), ("", None), ("Perfect", "Server is down")]),
    "convokit.jsonl": (
        [
            {"id": "b", "conversation_id": "a", "text": "Yes", "speaker": "s", "reply-to": "a", "meta": {"score": 1}},
            {"id": "a", "conversation_id": "a", "text": "Well?", "speaker": "s", "reply-to": None, "meta": {}},
        ],
        [("Yes", "Well?"), ("Well?", None)],
    ),
    "figlang.jsonl": ([{"label": "SARCASM", "response": "r", "context": ["a", "b"], "id": "t_1"}], [("r", ["a", "b"])]),
    "pages.jsonl": (
        [{"comments": [{"text": "a"}], "page": 1}, {"comments": [{"text": "b"}]}],
        [("a", None), ("b", None)],
    ),
    "kaggle.csv": ("label,comment,author,date,created_utc,parent_comment\n0,c,a,2016-10,2016-10-16,p\n", [("c", "p")]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_and_its_scored_file_give_the_same_pairs(save, pairs, detector, name):
    content, expected = EXPORTS[name]
    path, output = save(name, content), save("scored.csv")
    assert pairs(path) == expected
    score_files(path, output, detector)
    assert pairs(output) == expected


def test_a_dump_has_a_wide_window_and_its_posts_in_a_second_file(save, records):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    packed = compressor.compress(save("a.jsonl", REDDIT_COMMENTS).read_bytes()) + compressor.flush()
    with pytest.raises(zstd.ZstdError):
        zstd.decompress(packed)
    found = records([save("RC_2024-01.zst", packed), save("RS_2024-01.jsonl", [REDDIT_POST])])
    assert [(record.reply, record.context) for record in found] == EXPORTS["dump.jsonl"][1]
    assert [record.row for record in found[:2]] == REDDIT_COMMENTS


def test_a_comment_beside_its_post_is_not_taken_for_the_post(save, pairs):
    assert pairs(save("a.jsonl", [{**REDDIT_POST, "comment": "Lovely"}])) == [("Lovely", None)]


def test_sarc_takes_its_texts_from_the_file_beside_it(save, rows):
    index = save("train.csv", "p q|a b|1 0\n")
    with pytest.raises(BiiscaError, match=r"Put its comments.json beside it"):
        rows(index)
    texts = index.with_name("comments.json")
    texts.write_text(json.dumps({key: {"text": key.upper(), "score": 1} for key in "pqabz"}))
    expected = [
        {"id": "a", "context": ["P", "Q"], "reply": "A", "label": 1},
        {"id": "b", "context": ["P", "Q"], "reply": "B", "label": 0},
    ]
    assert rows(index) == rows([index, texts]) == expected


def damaged(value, chance):
    """A copy in which one part, at any depth, is missing or of another kind."""
    value = node = copy.deepcopy(value)
    while True:
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and chance.random() < 0.8:
            node = node[key]
        elif chance.random() < 0.3:
            del node[key]
            return value
        else:
            node[key] = chance.choice([None, 7, -1.5, True, "", "\ud83d", "\0\t", [], [[]], {}, {"id": {}}, 10**30])
            return value


def with_changed_bytes(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content))
        content[start : start + chance.randint(0, 9)] = chance.choice([b'"', b"\n", b",", b"\xff", b"\0", b"[", b"\r"])
    return bytes(content[: chance.choice([None, chance.randrange(len(content))])])


def read_or_refuse(records, path, **options):
    try:
        return all(isinstance(record.reply, str) for record in records(path, **options))
    except BiiscaError as error:
        return "\n" not in str(error)


@pytest.mark.parametrize("name", [name for name in EXPORTS if "json" in name])
def test_a_damaged_export_is_read_or_refused_in_one_line(save, records, name, rounds=40):
    chance = random.Random(name)
    for number in range(rounds):
        path = save(name, damaged(EXPORTS[name][0], chance))
        # The join is the slow part, and is the same for every export.
        assert read_or_refuse(records, path, skip_bad_lines=number % 3 == 0, parent_column="" if number % 8 else None)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "csv.gz", "jsonl.zst", "parquet", "xlsx"])
def test_damaged_bytes_are_read_or_refused_in_one_line(save, records, suffix, rounds=20):
    chance, whole = random.Random(suffix), save(f"a.{suffix}")
    write_rows(whole, ["reply", "context"], [{"reply": 'é, "so"\nwhat', "context": ["a"]}] * 3)
    for number in range(rounds):
        path = save(whole.name, with_changed_bytes(whole.read_bytes(), chance))
        assert read_or_refuse(records, path, skip_bad_lines=number % 2 == 0)


def test_a_damaged_sarc_index_or_its_texts_are_read_or_refused_in_one_line(save, records, rounds=60):
    chance = random.Random("sarc")
    whole = {
        "train.csv": b"p q|a b|1 0\nq|b|0\n",
        "comments.json": json.dumps({key: {"text": key} for key in "pqab"}).encode(),
    }
    for number in range(rounds):
        index, broken = save("train.csv"), chance.choice(list(whole))
        for name, content in whole.items():
            index.with_name(name).write_bytes(with_changed_bytes(content, chance) if name == broken else content)
        assert read_or_refuse(records, index, skip_bad_lines=number % 2 == 0)
