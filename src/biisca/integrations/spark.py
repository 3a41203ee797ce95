"""Scoring a Spark DataFrame."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from biisca.bundled import DEFAULT_MODEL
from biisca.detection.detector import Detector, load
from biisca.detection.folder import Model
from biisca.detection.results import THRESHOLD
from biisca.errors import BiiscaError, require_extra
from biisca.integrations.columns import pair_columns
from biisca.tables.columns import IS_SARCASTIC, MODEL, OWN_IS_SARCASTIC, PROBABILITY, STATUS, is_scored

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

_RESULT = "_biisca_result"

# Spark keeps its Python workers from task to task, and each keeps the last detector that it used.
_in_this_worker: dict[str, Detector] = {}


def score_dataframe(
    frame: "DataFrame",
    *,
    reply_column: str | None = None,
    context_column: str | None = None,
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    base_rate: float | None = None,
) -> "DataFrame":
    """The frame with `sarcasm_probability`, `is_sarcastic`, `sarcasm_status` and `sarcasm_model` added.

    Columns that are not named are found by their usual names; `context_column=""` uses no context.
    The model is read here and sent to the workers, which need biisca installed but not the model's folder.
    """
    require_extra("spark", "pyspark", "pandas", "pyarrow")
    from pyspark.sql import functions

    reply, context = pair_columns(frame.columns, reply_column, context_column)
    replies = _text(frame, reply, turns_allowed=False)
    contexts = functions.lit("") if context is None else _text(frame, context, turns_allowed=True)
    detector = load(model, base_rate=base_rate)  # a damaged model fails here, and not in every task
    result = functions.col(_RESULT)
    columns = {
        PROBABILITY: result["probability"],
        IS_SARCASTIC: result["probability"] >= THRESHOLD,
        STATUS: result["status"],
        MODEL: functions.lit(detector.label),
    }
    scored = frame.withColumn(_RESULT, _scored(detector, replies, contexts))
    if own := _own_verdicts(frame.columns):
        scored = scored.withColumnRenamed(own, OWN_IS_SARCASTIC)
    return scored.withColumns(columns).drop(_RESULT)


def _own_verdicts(columns: list[str]) -> str | None:
    """The column of the user's labels that the verdict would replace. Spark ignores the case of names."""
    names = {name.lower(): name for name in columns}
    if IS_SARCASTIC not in names or is_scored(names):
        return None
    if OWN_IS_SARCASTIC in names:
        raise BiiscaError(f"The frame has both {IS_SARCASTIC} and {OWN_IS_SARCASTIC}. Rename one of them.")
    return names[IS_SARCASTIC]


def _text(frame: "DataFrame", name: str, *, turns_allowed: bool) -> "Column":
    kind = frame.schema[name].dataType.simpleString()
    column = frame["`" + name.replace("`", "``") + "`"]  # a dot in the name must not be read as a field
    if kind.startswith(("string", "varchar", "char", "void")):
        return column.cast("string")
    if turns_allowed and kind == "array<string>":
        return column
    raise BiiscaError(f"The column {name!r} holds {kind}, not text. Cast it to string, or name another.")


def _scored(detector: Detector, replies: "Column", contexts: "Column") -> "Column":
    """Only these two columns go to Python, by Arrow batches. The others never leave Spark, so none can be altered."""
    import pyarrow as pa
    from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]

    # The model's bytes travel; a pickled detector would be loaded again by every task.
    model, label, base_rate = detector.model, detector.label, detector.base_rate

    def score(batches: Iterator[tuple[pa.Array, pa.Array]]) -> Iterator[pa.Array]:
        worker_detector = _detector_once(label, model, base_rate)
        for batch in batches:
            scores = worker_detector.score(*batch)
            probabilities = pa.array(scores.probabilities, from_pandas=True)  # which makes NaN null
            yield pa.StructArray.from_arrays([probabilities, pa.array(scores.statuses)], ["probability", "status"])

    scoring = arrow_udf(score, "probability double, status string")
    # Otherwise a filter on the result is pushed below this step, and every row that passes is scored twice.
    result: Column = scoring.asNondeterministic()(replies, contexts)
    return result


def _detector_once(label: str, model: Model, base_rate: float) -> Detector:
    from pyspark import TaskContext

    if label not in _in_this_worker:
        task = TaskContext.get()
        _in_this_worker.clear()
        _in_this_worker[label] = Detector(model, base_rate=base_rate, threads=task.cpus() if task else 1)
    return _in_this_worker[label]
