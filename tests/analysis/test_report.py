import re
import shutil
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import biisca
from biisca import BiiscaError
from biisca.analysis.report import sentiment
from biisca.analysis.report.findings import gather
from biisca.analysis.report.options import ReportOptions
from biisca.analysis.report.page import write_report
from biisca.analysis.report.shares import Share
from biisca.detection.calibration import Calibration
from biisca.detection.folder import write_model
from biisca.tables.options import ReadOptions
from biisca.tables.reading import silent
from biisca.tables.scoring import score_files

FEEDBACK = Path(__file__).parents[2] / "examples" / "feedback.csv"


@pytest.fixture
def findings_of(tmp_path):
    """The findings for a file of these columns, scored 0.9, 0.1, 0.9 and so on unless they say otherwise."""

    def find(columns, time_column=None, **options):
        table = pd.DataFrame(columns)
        usual = {"reply": "some text", "sarcasm_status": "ok", "sarcasm_probability": np.resize([0.9, 0.1], len(table))}
        table.assign(**{name: cells for name, cells in usual.items() if name not in table}).to_csv(
            tmp_path / "scored.csv", index=False
        )
        return gather([tmp_path / "scored.csv"], ReportOptions(**options), ReadOptions(time_column=time_column), silent)

    return find


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_the_figures_are_those_that_pandas_finds_in_any_format(tmp_path, suffix):
    detector = biisca.load("fast", base_rate=0.5)
    score_files(FEEDBACK, tmp_path / f"scored.{suffix}", detector)
    found = gather([tmp_path / f"scored.{suffix}"], ReportOptions(by=("Topic",)), ReadOptions(), silent)

    table = pd.read_csv(FEEDBACK, parse_dates=["date"])
    table["probability"] = detector.probabilities(table["comment"], table["context"])
    table["flagged"] = table["probability"] >= 0.5

    def shares(keys):
        return {key: Share(rows["flagged"].sum(), rows["probability"].count()) for key, rows in table.groupby(keys)}

    assert found.share == Share(table["flagged"].sum(), table["probability"].count())
    assert {group.name: group.share for group in found.groups["topic"]} == shares("topic")
    months = table["date"].dt.to_period("M").dt.start_time
    assert dict(zip(found.timeline.starts, found.timeline.shares, strict=True)) == shares(months)
    by_sentiment = table.groupby("sentiment")["flagged"].agg(["size", "sum"]).loc[list(sentiment.NAMES)]
    assert (found.sentiment.rows, found.sentiment.flagged) == (tuple(by_sentiment["size"]), tuple(by_sentiment["sum"]))
    surest = table[table["probability"] < 1].nlargest(10, "probability")
    assert [example.number for example in found.examples] == list(surest.index + 1)
    assert all(example.explanation for example in found.examples)
    assert found.unjudged_counts == {"empty": 3, "not_english": 2}
    assert sum(found.spread) == found.share.judged - found.statuses["marked"]


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_interval_is_wilsons(flagged, sincere):
    expected = binomtest(flagged, flagged + sincere).proportion_ci(method="wilson") if flagged + sincere else (0, 1)
    assert Share(flagged, flagged + sincere).interval == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["POSITIVE", "Very positive ", "neg", "Mixed", ""], {}),
        ([0.8, 0.05, -0.3, 0.04, None], {}),
        (["0,8", "０.２", "−0,3", "0", "n/a"], {}),
        ([5, 4, 1, 3, None], {}),
        (["5 Stars", "4 stars", "1 star", "3 stars", ""], {}),
        ([0.99, 0.6, 0.01, 0.5, None], {}),
        ([2, 1, -2, 0, None], {}),
        ([9, 7, 2, 5, None], {"sentiment_scale": (0, 10)}),
        ([1, 2, 5, 3, None], {"sentiment_scale": (5, 1)}),
        (["joy", "joy", "anger", "calm", "N/A"], {"positive": ("joy",), "negative": ("anger",)}),
        (["none", "none", "many", "few", "NA"], {"positive": ("None",), "negative": ("many",)}),
        ([5, 4, 1, 3, *["NA"] * 9], {}),
        (["joy", "Love", "anger", "surprise", ""], {"positive": ("joy", "love"), "negative": ("anger",)}),
    ],
)
def test_sentiment_is_read_however_it_is_written_and_never_flipped(findings_of, cells, options):
    totals = findings_of({"sentiment": cells}, **options).sentiment
    assert (totals.rows, totals.flagged, totals.without) == ((2, 1, 1), (1, 0, 1), (1, 1, 1))


@pytest.mark.parametrize(
    ("cells", "options", "fix"),
    [
        ([0, 2, 4], {}, "--sentiment-scale"),
        ([0.99, 0.72, 0.55], {}, "--sentiment-scale"),  # a classifier's confidence
        ([1, 7], {"sentiment_scale": (1, 5)}, "holds them"),
        (["joy", "anger", "neutral"], {}, "--positive"),
        (["joy", "anger"], {"positive": ("jolly",)}, "no 'jolly'"),
    ],
)
def test_sentiment_that_could_be_misread_is_refused(findings_of, cells, options, fix):
    with pytest.raises(BiiscaError, match=fix):
        findings_of({"sentiment": cells}, **options)


def test_vader_reads_every_comment_or_says_that_it_estimates(findings_of, monkeypatch):
    replies = {"reply": ["I love it, great!", "Wonderful.", "A horrible disaster.", "It is Tuesday."] * 500}
    exact = findings_of(replies)
    assert (exact.sentiment.rows, exact.sentiment.flagged, exact.is_estimate) == (
        (1000, 500, 500),
        (500, 0, 500),
        False,
    )
    monkeypatch.setattr(sentiment, "VADER_ROWS", 600)
    sampled = findings_of(replies)
    assert sampled.is_estimate and "600 comments" in sampled.sentiment_source
    assert sampled.sentiment.rows == pytest.approx(exact.sentiment.rows, abs=100)


@pytest.mark.parametrize(
    "written",
    [
        *(
            "%Y-%m-%d",
            "%Y-%m-%dT%H:%M:%SZ",
            "%Y-%m-%d %H:%M:%S UTC",
            "%Y%m%d",
            "%Y%m%d%H%M",
            "%Y/%m/%d",
            "%d/%m/%Y %H:%M",
        ),
        *("%m/%d/%y %I:%M %p", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%a %b %d %H:%M:%S +0000 %Y", 1, 1000),
    ],
)
def test_dates_are_read_however_they_are_written(findings_of, written):
    days = [datetime(2025, 3, day) for day in (11, 12, 14)]
    moments = [day + timedelta(hours=15) for day in days for _ in range(2)]
    cells = [
        moment.strftime(written)
        if isinstance(written, str)
        else (moment - datetime(1970, 1, 1)).total_seconds() * written
        for moment in moments
    ]
    timeline = findings_of({"date": [*cells, "unknown"]}).timeline
    assert (timeline.starts, timeline.shares, timeline.undated) == (days, [Share(1, 2)] * 3, 1)


def test_the_column_of_dates_is_found_among_its_lookalikes(findings_of):
    columns = {"created_by": ["Ann", "Bo"], "response_time": [31, 5], "Review Date": ["2025-03-09", "2025-03-10"]}
    assert findings_of(columns).timeline.column == "Review Date"


def test_a_spreadsheets_day_numbers_are_dates(findings_of):
    assert findings_of({"date": ["45727", "45730.5"]}).timeline.starts == [datetime(2025, 3, 11), datetime(2025, 3, 14)]


def test_result_columns_may_be_renamed_in_case_and_spacing(tmp_path):
    (tmp_path / "in.csv").write_text("Reply;Sarcasm Probability;SARCASM_STATUS\na;0,7;ok\nb;0,2;ok\n")
    assert gather([tmp_path / "in.csv"], ReportOptions(), ReadOptions(), silent).share == Share(1, 2)


def test_weeks_start_on_monday(findings_of):
    timeline = findings_of({"date": ["2025-03-09", "2025-03-10", "2025-03-16", "2025-03-30"]}).timeline
    assert timeline.starts == [datetime(2025, 3, day) for day in (3, 10, 24)]


def test_dates_that_read_two_ways_are_never_guessed(findings_of):
    dates = {"date": ["01/02/2025", "02/02/2025"]}
    found = findings_of(dates)
    assert found.timeline is None and "--day-first" in found.timeline_note
    with pytest.raises(BiiscaError, match="--day-first"):
        findings_of(dates, time_column="date")
    assert findings_of(dates, day_first=True).timeline.starts == [datetime(2025, 2, 1), datetime(2025, 2, 2)]


def test_dates_from_a_day_first_and_a_month_first_source_are_not_read_as_one(findings_of):
    found = findings_of({"date": ["13/02/2025", "14/02/2025", "03/02/2025", "02/13/2025", "02/03/2025"]})
    assert found.timeline is None and "some rows" in found.timeline_note
    assert findings_of({"date": ["13/02/2025", "02/13/2025"]}).timeline.shares == [Share(1, 2)]
    one_slip = findings_of({"date": ["13/02/2025"] * 99 + ["12/02/2025", "02/13/2025"]}).timeline
    assert (one_slip.starts, one_slip.undated) == ([datetime(2025, 2, 12), datetime(2025, 2, 13)], 1)


def test_positive_comments_with_no_verdict_do_not_thin_the_share_flagged(tmp_path):
    rows = ["a,positive,0.9,ok", "b,positive,0.1,ok", *["c,positive,,not_english"] * 8]
    (tmp_path / "in.csv").write_text("\n".join(["reply,sentiment,sarcasm_probability,sarcasm_status", *rows]))
    assert write_report(tmp_path / "in.csv", tmp_path / "report.html").sentiment.rows == (10, 0, 0)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "of the 2 positive comments with a verdict is probably sarcastic (50.0%)" in page
    vader = gather([tmp_path / "in.csv"], ReportOptions(sentiment_column=""), ReadOptions(), silent)
    assert "no verdict are left out: 8" in vader.sentiment_source


def test_many_groups_are_cut_short_and_no_row_is_lost(findings_of):
    groups = findings_of({"user": [f"user {row % 100}" for row in range(330)]}, by=("user",)).groups["user"]
    assert [group.rows for group in groups] == [4] * 30 + [210]


def test_highlights_come_only_from_the_model_that_scored_the_file(detector, tmp_path):
    eager = replace(detector.model, calibration=Calibration(1.0, 4.0))
    write_model(eager, tmp_path / "mine")
    score_files(FEEDBACK, tmp_path / "scored.csv", biisca.load(tmp_path / "mine", base_rate=0.3))

    def highlights(reading=None, **options):
        found = gather([tmp_path / "scored.csv"], ReportOptions(**options), reading or ReadOptions(), silent)
        return sum(example.explanation is not None for example in found.examples), found.highlight_note

    assert highlights() == (10, "")
    assert "not the text" in highlights(ReadOptions(reply_column="topic", context_column=""))[1]
    shutil.move(tmp_path / "mine", tmp_path / "moved")
    write_model(replace(eager, calibration=Calibration(1.0, 4.001)), tmp_path / "mine")
    count, note = highlights()
    assert count == 0 and "'mine', was not found" in note
    assert highlights(model=str(tmp_path / "moved")) == (10, "")
    with pytest.raises(BiiscaError, match="scored by mine#"):
        highlights(model="fast")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("reply\nhello\n", "biisca score"),
        ("reply,sarcasm_probability,sarcasm_status\n", "no rows"),
        ("reply,sarcasm_probability,sarcasm_status\na,0.2,ok\nb,75,ok\n", "row 2: sarcasm_probability is '75'"),
    ],
)
def test_a_file_that_is_not_scored_gets_one_line_and_no_page(tmp_path, text, fault):
    (tmp_path / "in.csv").write_text(text)
    with pytest.raises(BiiscaError, match=fault):
        write_report(tmp_path / "in.csv", tmp_path / "report.html")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_file_with_no_verdict_at_all_still_gets_a_page(detector, tmp_path):
    (tmp_path / "in.csv").write_text("date,reply\n2025-01-01,[deleted]\n")
    score_files(tmp_path / "in.csv", tmp_path / "scored.csv", detector)
    write_report(tmp_path / "scored.csv", tmp_path / "report.html", ReportOptions(by=("date",)))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No comment has a verdict" in page and not re.search(r"\b(nan|None)\b", page)
    assert str(tmp_path) not in page
