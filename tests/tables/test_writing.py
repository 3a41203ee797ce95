"""Nothing is altered on the way out, as other libraries read it."""

import csv
import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from biisca import BiiscaError
from biisca.tables import workbooks
from biisca.tables.scoring import score_files
from biisca.tables.writing import write_rows

FRAGILE = ["007", "NA", "null", "1.10", "1e5", "01/02/2024", "1440716895355764743", "TRUE", " padded ", "-5"]
AWKWARD = [
    "=1+1",
    "'=1+1",
    "''-x",
    "\r",
    "a\r\nb",
    '"',
    "\0",
    "_x000D_",
    "<r>&</r>",
    "\ufeffa",
    "{=A1}",
    "http://a.b",
    " ",
]
TEXTS = st.text() | st.text("'=+-@ \t\r\n\",;1x_(")


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


READ_BY_OTHERS = {
    "csv": read_csv,
    "jsonl": lambda path: list(map(json.loads, path.read_bytes().splitlines())),
    "parquet": lambda path: pq.read_table(path).to_pylist(),
    "xlsx": lambda path: [{"reply": cells[0]} for cells in list(openpyxl.load_workbook(path).active.values)[1:]],
}


@pytest.mark.parametrize(
    ("suffix", "guard"),
    [("csv", False), *((suffix, True) for suffix in ("csv", "tsv", "jsonl", "parquet", "xlsx", "csv.zst"))],
)
@settings(max_examples=15)
@given(texts=st.lists(TEXTS, min_size=10))
@example(texts=FRAGILE + AWKWARD)
def test_any_text_makes_the_round_trip(save, records, suffix, guard, texts):
    path = save(f"a.{suffix}")
    written = [{"reply": text, "sarcasm_status": "ok"} for text in texts]
    write_rows(path, ["reply", "sarcasm_status"], written, guard_formulas=guard)
    assert [record.reply for record in records(path)] == texts


@pytest.mark.parametrize("suffix", READ_BY_OTHERS)
def test_text_that_looks_like_something_else_stays_text(save, detector, suffix):
    output = save(f"scored.{suffix}")
    score_files(save("a.csv", "\n".join(["reply", *FRAGILE])), output, detector)
    assert [row["reply"] for row in READ_BY_OTHERS[suffix](output)] == FRAGILE


def test_formulas_are_guarded_but_not_numbers_or_mentions(save):
    formulas = ["=A1", "+A1", "-2+3", " =A1", "\tx", "@SUM(A1)", "@SUM (A1)", "@a +cmd|' /c x'!A0", "@a x,LEN(1)"]
    harmless = ["-5", "+1.5", "-1,000.25", "-1e-5", "-3%", "@ann", "@ann thanks (really)", "@ann, no", "a=b", "'tis"]
    harmless += ["@ann's idea", "@ann.lee-b hi", "@ann😀"]
    path = save("a.csv")
    write_rows(path, ["=name"], [{"=name": text} for text in formulas + harmless])
    assert [row["'=name"] for row in read_csv(path)] == [f"'{text}" for text in formulas] + harmless
    write_rows(path, ["reply"], [{"reply": text} for text in formulas], overwrite=True, guard_formulas=False)
    assert [row["reply"] for row in read_csv(path)] == formulas


def test_a_sheet_gets_text_for_formulas_and_long_ids(save):
    path, row = save("a.xlsx"), {"a": "=1+1", "b": 1440716895355764743, "c": 7, "d": True, "e": datetime(2024, 1, 2, 3)}
    write_rows(path, list(row), [row])
    cells = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(path).active[2]]
    assert cells == [("=1+1", "s"), ("1440716895355764743", "s"), (7, "n"), (True, "b"), (row["e"], "d")]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["x" * 32_768], "32,768 characters in 'reply'"),
        (["😀" * 16_384], "32,768 characters"),
        ("abcd", "holds 3 rows"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(save, monkeypatch, texts, message):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 3)
    path = save("a.xlsx")
    with pytest.raises(BiiscaError, match=message):
        write_rows(path, ["reply"], [{"reply": text} for text in texts])
    assert not list(path.parent.iterdir())


def test_parquet_keeps_its_types(save, detector):
    columns = {
        "reply": pa.array(["fine", None]),
        "key": pa.array([2**63 + 1, None], pa.uint64()),
        "small": pa.array([1, 2], pa.int8()),
        "single": pa.array([0.1, float("inf")], pa.float32()),
        "price": pa.array([Decimal("1.10"), None], pa.decimal128(10, 2)),
        "prices": pa.array([[Decimal("12345678901234567890.123")], None]),
        "day": pa.array([date(2024, 1, 2), None]),
        "zoned": pa.array([datetime(2024, 1, 2, 3, tzinfo=UTC), None]),
        "nanoseconds": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns")),
        "bytes": pa.array([b"\0\xff\\", b""]),
        "tags": pa.array([["a, 'b'", None], []]),
        'odd "name"': pa.array([{"a": 1, "b": [date(2024, 1, 2)]}, None]),
        "map": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int64())),
    }
    source, output = save("a.parquet"), save("scored.parquet")
    pq.write_table(pa.table(columns), source)
    score_files(source, output, detector)
    scored = pq.read_table(output)
    assert [name for name, column in columns.items() if not scored[name].combine_chunks().equals(column)] == []
    assert (scored["sarcasm_probability"].type, scored["is_sarcastic"].type) == (pa.float64(), pa.bool_())


def test_json_values_keep_their_kinds(save, detector):
    objects = [
        {"reply": "half \ud83d", "id": 1440716895355764743, "edited": False, "meta": {"a": [1]}},
        *[{"reply": "b", "id": 2}] * 300,
        {"reply": "c", "edited": 1.5, "late": None},
    ]
    source, lines, typed = save("a.jsonl", objects), save("scored.jsonl"), save("scored.parquet")
    score_files(source, lines, detector)
    scored = READ_BY_OTHERS["jsonl"](lines)
    assert [{name: cell for name, cell in row.items() if "sarcas" not in name} for row in scored] == objects
    score_files(source, typed, detector)
    first = pq.read_table(typed).to_pylist()[0]
    assert (first["id"], first["edited"], first["late"]) == (1440716895355764743, "false", None)


def test_json_lines_hold_no_nan(save):
    path = save("a.jsonl")
    write_rows(path, ["a", "b"], [{"a": float("nan"), "b": [float("inf"), 1.5]}])
    assert path.read_text() == '{"a": null, "b": ["Infinity", 1.5]}\n'


@pytest.mark.parametrize(
    ("header", "suffix", "message"),
    [("is_sarcastic,is_sarcastic_original", "csv", "has both"), ("n,Is_Sarcastic", "parquet", "clash")],
)
def test_no_column_is_overwritten_or_renamed_in_silence(save, detector, header, suffix, message):
    with pytest.raises(BiiscaError, match=message):
        score_files(save("a.csv", f"text,{header}\nhi,1,0\n"), save(f"scored.{suffix}"), detector)


def test_a_sheets_duration_stays_one(save):
    path = save("a.xlsx")
    write_rows(path, ["waited"], [{"waited": timedelta(hours=30)}])
    assert openpyxl.load_workbook(path).active["A2"].value == timedelta(hours=30)


def test_text_stored_as_binary_is_read_as_text_and_stays_binary(save, rows, detector):
    columns = {
        "reply": pa.array(["It’s \\x41 🙄\n".encode(), None]),
        "context": pa.array([["Café".encode(), None], None]),
        "city": pa.array(["Zürich".encode(), b""]),
        "hashes": pa.array([[b"\xff"], []]),
    }
    source, output = save("a.parquet"), save("scored.parquet")
    pq.write_table(pa.table(columns), source)
    assert rows(source)[0] == {
        "reply": "It’s \\x41 🙄\n",
        "context": ["Café", None],
        "city": "Zürich",
        "hashes": ["\\xFF"],
    }
    score_files(source, output, detector)
    assert pq.read_table(output).select(list(columns)).equals(pa.table(columns))


def test_half_an_emoji_in_a_name_does_not_stop_parquet(save):
    path = save("a.parquet")
    write_rows(path, ["a\ud83d"], [{"a\ud83d": 1}])
    assert pq.read_table(path).to_pylist() == [{"a?": 1}]
