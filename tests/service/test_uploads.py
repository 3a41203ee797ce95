"""`/v1/score-file`."""

import csv
import errno
import gzip
import io
import json
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import biisca
from biisca.service import upload_process
from biisca.service.settings import Limits

THREAD = "id,parent_id,text\n007,,The lift is broken again.\n008,007,Marvellous news.\n009,007,Sure /s\n010,009,\n"


@pytest.fixture(autouse=True)
def nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield
    assert list(tmp_path.iterdir()) == []


def workbook(cells):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for place, text in cells.items():
            sheet.write(place, text)
    return file.getvalue()


def test_a_compressed_thread_comes_back_scored_with_its_parents(client, detector):
    response = client.post("/v1/score-file?format=csv.gz", content=gzip.compress(THREAD.encode()))
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [row["id"] for row in rows] == ["007", "008", "009", "010"]
    expected = detector.predict("Marvellous news.", "The lift is broken again.").probability
    assert float(rows[1]["sarcasm_probability"]) == pytest.approx(expected, abs=0.001)
    flagged = sum(row["is_sarcastic"].lower() == "true" for row in rows)
    summary = {"rows": 4, "scored": 3, "flagged": flagged, "with_context": 3}
    assert json.loads(response.headers["biisca-summary"]) == summary
    assert 'filename="scored.csv"' in response.headers["content-disposition"]


def test_a_workbook_comes_back_as_one_and_its_column_can_be_named(client):
    response = client.post(
        "/v1/score-file?format=xlsx&reply_column=Said", content=workbook({"A1": "Said", "A2": "Ha /s"})
    )
    sheet = zipfile.ZipFile(io.BytesIO(response.content)).read("xl/worksheets/sheet1.xml").decode()
    assert all(f"<t>{text}</t>" in sheet for text in ("Said", "Ha /s", "sarcasm_status", "marked"))


@pytest.mark.parametrize(
    ("query", "content", "cause"),
    [
        ("", b"SECRET,it's SECRET\na,b\n", "The file has no reply column among […]. Name it with reply_column."),
        ("", b'{"reply": "a"}\nSECRET\n', "The file, line 2"),
        ("", b'{"reply": "a"}\n{"reply": ["%s"]}\n' % (b"SECRET " * 9), "but it has […]. Mend it"),
        ("", b"id,parent_id,text\n1,1.23457E+18,a\n", "the parent's id […] has lost digits"),
        ("?format=csv.gz", gzip.compress(THREAD.encode())[:-20], "cut short"),
        ("", b"", "empty"),
        ("?format=../SECRET", b"a", "format: String should match"),
        ("?SECRET=1", b"a", "unknown field"),
    ],
    ids=["no column", "bad line", "long cell", "id", "cut short", "empty", "path", "option"],
)
def test_an_unreadable_file_gets_its_cause_without_its_text_or_a_path(client, query, content, cause):
    response = client.post(f"/v1/score-file{query}", content=content)
    assert response.status_code == 422
    assert cause in response.json()["error"]
    assert "SECRET" not in response.text
    assert "biisca-upload" not in response.text


def test_a_form_is_refused_and_not_scored_as_text(client):
    assert client.post("/v1/score-file?format=txt", files={"file": b"Lovely."}).status_code == 415


def test_a_file_that_unpacks_past_the_limit_gets_413(client_with):
    bomb = gzip.compress(b"reply\n" + b"a\n" * 600_000)
    response = client_with(max_upload_bytes=100_000).post("/v1/score-file", content=bomb)
    assert response.status_code == 413
    assert "unpacks to more than 1 MB" in response.json()["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
def test_a_small_file_that_stands_for_a_huge_one_gets_413(client_with):
    client = client_with(detector=biisca.load("fast", threads=1), max_upload_bytes=100_000)
    corners = workbook({"A1": "reply", "A2": "Lovely.", "ALL100000": "far away"})  # 100 million cells
    assert client.post("/v1/score-file?format=xlsx", content=corners).status_code == 413

    answers = "".join(f"{number},0,/s\n" for number in range(1, 200))  # each row gets a copy of the parent
    assert client.post("/v1/score-file", content=f"id,parent_id,text\n0,,{'a' * 50_000}\n{answers}").status_code == 413


def test_a_file_that_runs_out_of_time_gets_413(client_with):
    response = client_with(upload_seconds=0.2).post("/v1/score-file?format=txt", content="Lovely.\n" * 500_000)
    assert response.status_code == 413
    assert "more than 0.2 seconds" in response.json()["error"]


def test_a_hopeless_file_is_refused_before_its_time_is_up(monkeypatch):
    now = 0
    monkeypatch.setattr(upload_process.time, "monotonic", lambda: now)
    progress = upload_process._forecasting(Limits(upload_seconds=100))
    now = 50
    progress("Scoring", 0, 0.0)
    now = 60
    progress("Scoring", 1000, 0.2)
    with pytest.raises(Exception, match="more than 100 seconds"):
        progress("Scoring", 1000, 0.02)


def test_a_full_disk_gets_507(client, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "open", fail)
    assert client.post("/v1/score-file", content=THREAD).status_code == 507
