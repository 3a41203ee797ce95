"""Files as people save them, and files that are broken."""

import bz2
import gzip
import json
from compression import zstd
from datetime import date

import openpyxl
import pandas as pd
import pytest

from biisca import BiiscaError
from biisca.tables import json_files
from biisca.tables.limits import MAX_NESTING, MAX_ROW_CHARACTERS
from biisca.tables.options import ReadOptions
from biisca.tables.reading import open_table

CLEAN = 'reply,context\n"Only £40, a ""bargain""",Café prices\n"Two\nlines",\n'
PAIRS = [('Only £40, a "bargain"', "Café prices"), ("Two\nlines", None)]
OBJECTS = [{"reply": reply, "context": context} for reply, context in PAIRS]
SEMICOLONS = 'reply;context\n"Only £40, a ""bargain""";Café prices\n"Two\nlines";\n'
SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": SEMICOLONS,
    "sep.csv": f"sep=;\n{SEMICOLONS}",
    "tabs.tsv": SEMICOLONS.replace(";", "\t"),
    "unicode-text.txt": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "big-endian.csv": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "windows.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n").replace("Two\r\n", "Two\n"),
    "title.csv": f"Survey, spring\n\n{CLEAN}",
    "padded-title.csv": f"Comments,\n,\n{CLEAN}",
    "close-title.csv": f"Comments\n{CLEAN}",
    "blank-rows.csv": CLEAN.replace("prices\n", "prices\n\n,\n  \n") + "\n\n",
    "names.csv": CLEAN.replace("reply,context", " REPLY , Context"),
    "spaced.csv": 'reply, context\n"Only £40, a ""bargain""", Café prices\n"Two\nlines",\n',
    "no-extension": CLEAN,
    "a.csv.gz": gzip.compress(CLEAN.encode("cp1252")),
    "a.csv.bz2": bz2.compress(CLEAN.encode()),
    "frames.csv.zst": zstd.compress(CLEAN[:20].encode()) + zstd.compress(CLEAN[20:].encode()),
    "array.json": OBJECTS,
    "lines.jsonl": OBJECTS,
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "wrapped.json": {"source": "survey", "comments": OBJECTS},
    "pages.json": "\n".join(json.dumps({"comments": page}, indent=1) for page in ([], OBJECTS[:1], OBJECTS[1:])),
    "pages.jsonl": [{"comments": OBJECTS[:1], "next": "b"}, {"comments": OBJECTS[1:], "next": None}, {"comments": []}],
    "array-of-pages.json": [{"comments": [row]} for row in OBJECTS],
    "binary.parquet": pd.DataFrame(OBJECTS).map(str.encode, na_action="ignore").to_parquet(),
    "pandas.json": pd.DataFrame(OBJECTS).to_json(),
    "[1]*.parquet": pd.DataFrame(OBJECTS).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_clean_result(save, pairs, name):
    assert pairs(save(name, SAVED[name])) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "replies"),
    [
        ("a.txt", 'text\n\n007, "or so\n', ["text", '007, "or so']),
        ("one-column.csv", 'reply\nWell, fine\n""\ncomment\n', ["Well, fine", "", "comment"]),
        ("typed.csv", 'reply,n\n"Great" service,1\n#1 fan,2\n\'tis,3\n', ['"Great" service', "#1 fan", "'tis"]),
        ("unquoted.tsv", 'reply\tn\n"Sure\t1\nfine\t2\n', ['"Sure', "fine"]),
        ("foreign.csv", "reply,n\n'=1+1,1\n", ["'=1+1"]),
        ("late.csv", ("reply\n" + "a" * 70_000 + "\n£5\n").encode("cp1252"), ["a" * 70_000, "£5"]),
        ("emoji.csv", "reply\n" + "😀" * 40_000, ["😀" * 40_000]),
        ("numbers.jsonl", '{"reply": 42}\n{"reply": NaN}\n{}\n', ["42", "", ""]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_text_is_read_as_it_stands(save, pairs, name, content, replies):
    assert [reply for reply, _ in pairs(save(name, content))] == replies


def test_another_encoding_can_be_named(save, pairs):
    assert pairs(save("a.csv", "reply\nŁódź\n".encode("cp1250")), encoding="cp1250") == [("Łódź", None)]
    with pytest.raises(BiiscaError, match="no encoding 'klingon'"):
        pairs(save("a.csv", CLEAN), encoding="klingon")


def test_a_data_row_is_never_taken_for_the_header(save, pairs):
    with pytest.raises(BiiscaError, match=r"no reply column among 'kind', 'words'.*--reply-column"):
        pairs(save("a.csv", "kind,words\npost,hello\ncomment,there\n"))


def test_repeated_and_blank_names_lose_no_column(save, rows):
    assert rows(save("a.csv", ",reply,n,n,\n0,hi,1,2,3\n")) == [
        {"": "0", "reply": "hi", "n": "1", "n_4": "2", "column_5": "3"}
    ]


def test_an_ambiguous_column_lists_the_candidates(save, pairs):
    path = save("a.csv", "Comment,Reply\nfirst,second\n")
    with pytest.raises(BiiscaError, match=r"'Comment', 'Reply'. Choose with --reply-column"):
        pairs(path)
    assert pairs(path, reply_column="reply", context_column="comment") == [("second", "first")]
    assert pairs(path, context_column="comment") == [("second", "first")]
    with pytest.raises(BiiscaError, match=r"no column 'answer'. Its columns are 'Comment', 'Reply'"):
        pairs(path, reply_column="answer")


@pytest.mark.parametrize("cell", ['"[""a"", ""b""]"', "\"['a', 'b']\""])
def test_turns_survive_a_flat_file(save, pairs, cell):
    path = save("a.csv", f"reply,context\nx,{cell}\ny,[]\nz,[deleted]\n")
    assert pairs(path) == [("x", ["a", "b"]), ("y", None), ("z", "[deleted]")]


BROKEN = {
    "long.csv": ('reply,n\n"a\nb",1\nx,y,z\nc,2\n', "line 4: it has 3 cells where the header has 2"),
    "short.csv": ('reply,n\n"a\nb",1\nx\nc,2\n', "line 4: it has 1 cell where"),
    "open-quote.csv": ('Title\nreply,n\n"a\nb",1\n"x,1\nc,2\n', "line 5: a quotation mark is never closed"),
    "bytes.csv": (b'reply,n\n"a\nb",1\n\x81\xff,1\nc,2\n', "line 4: the text is not UTF-8"),
    "cut.jsonl": ('{"reply": "a\\nb"}\n\n{"reply": "x\n{"reply": "c"}', "line 3: it is not valid JSON"),
    "nested.jsonl": ('{"reply": "a\\nb"}\n{"reply": {"a": 1}}\n{"reply": "c"}', "line 2: a text was expected"),
    "scalar.json": ('[{"reply": "a\\nb"},\n7,\n{"reply": "c"}]', "line 2: it is not a JSON object"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_malformed_line_stops_the_run_unless_it_may_be_skipped(save, pairs, name):
    content, message = BROKEN[name]
    path, remarks = save(name, content), []
    with pytest.raises(BiiscaError, match=f"{message}.*--skip-bad-lines"):
        pairs(path)
    with open_table(path, ReadOptions(skip_bad_lines=True), remark=remarks.append) as table:
        assert [record.reply for record in table.records()] == ["a\nb", "c"]
    assert table.skipped == 1
    assert [message in remark for remark in remarks] == [False, True]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, zstd.compress])
def test_a_compressed_file_that_was_cut_short_is_refused(save, pairs, compress):
    whole = compress(("reply\n" + "".join(f"{number**3}\n" for number in range(20_000))).encode())
    with pytest.raises(BiiscaError, match="damaged or cut short"):
        pairs(save("a.csv.gz", whole[:-40]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "nothing in"),
        ("a.json", "[]", "no rows"),
        ("a.json", '[{"reply": "a"},\n{"reply": ', "line 2: it is not valid JSON"),
        ("a.xlsx", "reply\n", "as a workbook"),
        ("a.parquet", "PAR1 and no more", "as Parquet"),
        ("a.png", b"\x89PNG\0\0\0", "not a table"),
        ("missing.csv", None, "no file"),
    ],
)
def test_what_is_no_table_gets_one_line(save, pairs, name, content, message):
    with pytest.raises(BiiscaError, match=message) as raised:
        pairs(save(name, content))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "frame"), [("a.csv", "reply\n%s\n"), ("a.jsonl", '{"reply": "%s"}\n'), ("a.json", '[{"reply": "%s"}]')]
)
def test_a_row_past_the_limit_is_refused(save, pairs, name, frame):
    assert pairs(save(name, frame % ("x" * 1_000_000))) == [("x" * 1_000_000, None)]
    with pytest.raises(BiiscaError, match="longer than 10,000,000 characters"):
        pairs(save(name, frame % ("x" * (MAX_ROW_CHARACTERS + 1))))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_nesting_past_the_limit_is_refused(save, pairs, name):
    def nested(levels):
        return save(name, '{"reply": "a", "more": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}")

    assert pairs(nested(MAX_NESTING)) == [("a", None)]
    for levels in (MAX_NESTING + 1, 100_000):
        with pytest.raises(BiiscaError, match="nested more than 200 levels"):
            pairs(nested(levels))


@pytest.mark.parametrize("block", [1, 7, 64])
def test_a_json_array_reads_alike_wherever_its_blocks_end(save, rows, monkeypatch, block):
    monkeypatch.setattr(json_files, "_BLOCK", block)
    objects = [{"reply": f'é😀\\"]{n}', "n": -(1.5**n), "flags": [True, None, {}]} for n in range(30)]
    assert rows(save("a.json", objects)) == objects


def test_the_sheet_with_replies_is_found(save, rows):
    workbook, path = openpyxl.Workbook(), save("a.xlsx")
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Data")
    for cells in ([], [None, "Spring survey"], [None, "Text", "n", "day"], [], [None, "007", 7, date(2024, 1, 2)]):
        sheet.append(cells)
    sheet.append([None, "#NAME?", 0.5])
    workbook.save(path)
    assert rows(path) == [{"Text": "007", "n": 7, "day": date(2024, 1, 2)}, {"Text": "#NAME?", "n": 0.5, "day": None}]

    workbook.create_sheet("More").append(["reply"])
    workbook.save(path)
    with pytest.raises(BiiscaError, match=r"'Data', 'More'. Choose with --sheet"):
        rows(path)
    assert len(rows(path, sheet="data")) == 2


def test_columns_past_the_limit_are_refused(save, pairs):
    assert pairs(save("a.csv", "reply" + "," * 15_999 + "\n")) == []
    with pytest.raises(BiiscaError, match="more than 16,000 columns"):
        pairs(save("a.csv", "reply" + "," * 16_000 + "\n"))
    with pytest.raises(BiiscaError, match="more than 16,000 columns"):
        pairs(save("a.jsonl", [{"reply": "a", number: 1} for number in range(16_000)]))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Comments, March\n\nid,text\n1,hi\n", {"id": "1", "text": "hi"}),
        ("Report,Feedback\nid,n,text\n1,2,hi\n", {"id": "1", "n": "2", "text": "hi"}),
        ('On 5" screens\ntext,size\nhi,6"\n', {"text": "hi", "size": '6"'}),
        ("text;Price, net\nhi;3\n", {"text": "hi", "Price, net": "3"}),
        ("text\tA, B, C\nhi, you\t3\n", {"text": "hi, you", "A, B, C": "3"}),
        ("text,a;b\nhi,3\n", {"text": "hi", "a;b": "3"}),
        ('Survey\n"How\nold";"Which\ntown";text\n1;2;hi\n', {"How\nold": "1", "Which\ntown": "2", "text": "hi"}),
        ('"a, b",text\n"c, d",  hi\n', {"a, b": "c, d", "text": "  hi"}),
        ('text,a,b\n"Great" work,"Late, ""again""" ,\n', {"text": '"Great" work', "a": 'Late, "again"', "b": ""}),
    ],
)
def test_titles_and_punctuation_leave_names_and_cells_whole(save, rows, content, expected):
    assert rows(save("a.csv", content)) == [expected]


@pytest.mark.parametrize("content", [",kind,words\n0,comment,hi\n", "kind,words,\ncomment,hi,seen\n"])
def test_a_header_with_a_blank_name_does_not_give_way_to_data(save, pairs, content):
    with pytest.raises(BiiscaError, match=r"no reply column among .*'kind', 'words'"):
        pairs(save("a.csv", content))


def test_a_stray_comma_is_not_mistaken_for_padding(save, pairs):
    assert pairs(save("a.csv", "reply,context\na,b,\nc,,\n")) == [("a", "b"), ("c", None)]
    with pytest.raises(BiiscaError, match="line 2: it has 3 cells"):
        pairs(save("a.csv", "reply,context\nWell, fine,\na,b\n"))


def test_stray_quotation_marks_swallow_no_row_of_tsv(save, pairs):
    path = save("a.tsv", 'n\ttext\n1\t"Sure\n2\tfine\n3\tall of 6"\n4\t"two\nlines"\n')
    assert [reply for reply, _ in pairs(path)] == ['"Sure', "fine", 'all of 6"', "two\nlines"]


def test_a_count_of_comments_is_no_reply(save, pairs):
    assert pairs(save("a.csv", "headline,comments\nGood news,3\nBad news,1.2k\n"))[0] == ("Good news", None)
    with pytest.raises(BiiscaError, match="no reply column"):
        pairs(save("a.csv", "caption,comments\nhello,3\n"))


def test_a_hidden_sheet_is_read_only_by_name(save, pairs):
    workbook, path = openpyxl.Workbook(), save("a.xlsx")
    old = workbook.create_sheet("Old")
    old.sheet_state = "hidden"
    for sheet, text in ((workbook.active, "new"), (old, "old")):
        sheet.append(["text"])
        sheet.append([text])
    workbook.save(path)
    assert (pairs(path), pairs(path, sheet="Old")) == ([("new", None)], [("old", None)])


def test_a_page_without_its_rows_is_not_passed_over_in_silence(save, pairs):
    path = save("a.jsonl", [{"comments": OBJECTS[:1]}, {"error": "rate limit"}, {"comments": OBJECTS[1:]}])
    with pytest.raises(BiiscaError, match="line 2: the page has no list of rows under 'comments'"):
        pairs(path)
    assert pairs(path, skip_bad_lines=True) == PAIRS


def test_parents_are_found_across_pages(save, pairs):
    pages = [{"comments": [{"id": 2, "parent_id": 1, "text": "b"}]}, {"comments": [{"id": 1, "text": "a"}]}]
    assert pairs(save("a.jsonl", pages)) == [("b", "a"), ("a", None)]


def test_rows_that_hold_lists_are_not_taken_for_pages(save, pairs):
    assert pairs(save("a.jsonl", [{"reply": "a", "files": [{"text": "b"}]}] * 2)) == [("a", None)] * 2


def test_lists_of_turns_are_not_run_into_one_conversation(save, pairs):
    path = save("a.jsonl", [{"turns": [{"speaker": name, "text": "Hello"}]} for name in "ab"])
    with pytest.raises(BiiscaError, match="separate ones"):
        pairs(path)
    assert pairs(path, speaker_column="") == [("Hello", None)] * 2


def test_a_binary_reply_that_is_not_utf8_is_a_bad_row(save, pairs):
    path = save("a.parquet", pd.DataFrame({"reply": ["é".encode(), "é".encode("cp1252")]}).to_parquet())
    with pytest.raises(BiiscaError, match="row 2: the text in 'reply' is not UTF-8"):
        pairs(path)
    assert pairs(path, skip_bad_lines=True) == [("é", None)]
