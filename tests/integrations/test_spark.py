"""Spark, with two executors in processes of their own."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import astuple, replace
from importlib.util import find_spec
from unittest.mock import patch

import pyarrow as pa
import pytest

import biisca
from benchmarks.spark_rate import local_cluster
from biisca.detection.calibration import Calibration
from biisca.detection.folder import write_model
from biisca.integrations.spark import _own_verdicts, score_dataframe
from tests.browser import require

RESULT = ["sarcasm_probability", "is_sarcastic", "sarcasm_status"]
CONTEXT = "The heating is off until Monday."
REPLIES = [
    "How cosy.",
    "Thanks for telling me.",
    "Lovely /s",
    "",
    None,
    "Это совсем не английский текст, и он длинный.",
]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    require(shutil.which("java") or os.environ.get("JAVA_HOME"), "Java")
    require(find_spec("pyspark"), "PySpark")
    # Short jobs end before Java's optimising compiler has paid for itself.
    quick_start = patch.dict(os.environ, JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1")
    with quick_start, local_cluster(tmp_path_factory.mktemp("spark")) as session:
        yield session


def assert_scored_as(detector, rows, reply, context):
    for row in rows:
        expected = astuple(detector.predict(row[reply], row[context] if context else None))
        assert tuple(row[name] for name in RESULT) == pytest.approx(expected, abs=0.001)
        assert row["sarcasm_model"] == detector.label


def test_two_executors_give_the_local_scores_of_a_folder_that_they_cannot_see(spark, detector, tmp_path):
    from pyspark.sql import functions

    write_model(replace(detector.model, calibration=Calibration(0.5, 1.0)), tmp_path / "mine")
    own = biisca.load(tmp_path / "mine", base_rate=0.4)
    rows = [(2**62 + number, REPLIES[number % 6], [CONTEXT] if number % 4 else None) for number in range(240)]
    frame = spark.createDataFrame(rows, "id long, reply string, context array<string>").repartition(8)
    scored = score_dataframe(frame, model=tmp_path / "mine", base_rate=0.4)
    shutil.rmtree(tmp_path / "mine")

    process = functions.expr("reflect('java.lang.System', 'getProperty', 'user.dir')")  # each executor has its own
    found = scored.withColumn("executor", process).collect()
    assert len({row["executor"] for row in found} - {os.getcwd()}) == 2
    assert sorted(tuple(row[:3]) for row in found) == rows
    assert_scored_as(own, found, "reply", "context")

    @functions.arrow_udf("string")
    def loaded(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        from biisca.integrations.spark import _in_this_worker

        return (pa.array([" ".join(_in_this_worker)] * len(batch)) for batch in batches)

    assert (own.label,) in frame.select(loaded("id")).collect()  # the workers kept it for later tasks


def test_scoring_again_replaces_the_columns_and_a_filter_does_not_score_twice(spark, detector, capsys):
    frame = spark.createDataFrame([(reply, CONTEXT) for reply in REPLIES], "`said.it` string, context string")
    first = score_dataframe(frame, reply_column="said.it", model="fast", base_rate=0.9)
    again = score_dataframe(first, reply_column="said.it", context_column="", model="fast")
    assert again.columns == ["said.it", "context", *RESULT, "sarcasm_model"]
    assert_scored_as(detector, again.collect(), "said.it", None)

    first.filter("is_sarcastic").explain()
    assert capsys.readouterr().out.count("ArrowEvalPython") == 1


def test_a_frames_own_labels_survive_scoring_twice(spark):
    frame = spark.createDataFrame([("Lovely /s", 0)], "reply string, is_sarcastic long")
    (row,) = score_dataframe(score_dataframe(frame, model="fast"), model="fast").collect()
    assert (row["is_sarcastic_original"], row["is_sarcastic"]) == (0, True)


def test_own_labels_are_told_from_earlier_verdicts():
    assert _own_verdicts(["reply", "Is_Sarcastic"]) == "Is_Sarcastic"
    assert _own_verdicts(["reply"]) is _own_verdicts(["reply", "is_sarcastic_original", *RESULT]) is None
    with pytest.raises(biisca.BiiscaError, match="Rename one"):
        _own_verdicts(["reply", "is_sarcastic", "is_sarcastic_original"])


def test_the_manuals_parent_join_neither_loses_nor_doubles_a_row(spark, detector, example, tmp_path):
    posts = [{"id": "a", "title": CONTEXT, "selftext": "[removed]"}] * 2
    comments = [
        {"id": "a", "parent_id": "t3_a", "body": "How cosy."},
        {"id": "b", "parent_id": "t1_a", "body": "I have a spare blanket."},
        {"id": "c", "parent_id": "t1_gone", "body": "Same here."},
    ]
    join = example("spark.read.json")
    for name, rows in {"posts": posts, "comments": comments}.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        join = join.replace(f'"{name}"', repr(str(tmp_path / name)))
    names = {"spark": spark}
    exec(join + example("score_dataframe(").replace('"scored"', repr(str(tmp_path / "scored"))), names)

    rows = spark.read.parquet(str(tmp_path / "scored")).sort("id").collect()
    assert [row["context"] for row in rows] == [CONTEXT, "How cosy.", None]
    assert_scored_as(detector, rows, "body", "context")


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ("said string", "no reply column among 'said'. Name it with reply_column"),
        ("reply array<string>", "holds array<string>, not text"),
        ("reply string, context long", "holds bigint, not text"),
        ("id string, parent string, body string", "may hold text or ids"),
    ],
)
def test_a_wrong_column_is_refused_before_any_job(spark, schema, cause):
    with pytest.raises(biisca.BiiscaError, match=cause):
        score_dataframe(spark.createDataFrame([], schema), model="fast")


def test_a_worker_loads_a_model_once_and_another_when_it_changes(detector):
    require(find_spec("pyspark"), "PySpark")
    from biisca.integrations.spark import _detector_once

    first = _detector_once("one", detector.model, 0.2)
    assert _detector_once("one", detector.model, 0.2) is first
    assert _detector_once("two", detector.model, 0.5).base_rate == 0.5
