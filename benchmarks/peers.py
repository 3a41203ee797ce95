"""What biisca's speed is compared with. Each peer offers several settings, and the benchmark takes its quickest."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import torch
from transformers import pipeline

from benchmarks.plain import ROBERTA, plain_roberta
from benchmarks.rivals import fitted_tfidf
from biisca.detection.graph import INPUTS, SLOW_FUSIONS, onnxruntime  # with its telemetry switched off
from biisca.training.compression import quantise_transformer
from biisca.training.export import trace
from recipes.corpora import Row
from recipes.workshop import Workshop, encoded

Scorer = Callable[[list[Row]], object]

_tfidf: Any = None  # forked workers inherit it, and so need no copy sent to them


def pipeline_settings(threads: int) -> dict[str, Scorer]:
    """RoBERTa-base as users run it today. Its head is untrained, which costs the same."""
    torch.set_num_threads(threads)
    classifier = pipeline("text-classification", ROBERTA, device="cpu")

    def score(rows: list[Row], batch_size: int) -> object:
        pairs = [{"text": row.context, "text_pair": row.reply} for row in rows]
        if batch_size > 1:
            pairs.sort(key=lambda pair: len(pair["text"]) + len(pair["text_pair"]))
        return classifier(pairs, batch_size=batch_size, truncation=True)

    return {"one pair a call": partial(score, batch_size=1), "sorted batches of 16": partial(score, batch_size=16)}


def int8_settings(threads: int, sample: list[Row]) -> dict[str, Scorer]:
    """RoBERTa-base in ONNX Runtime, with the tokeniser, length limits, quantisation and tuning that we use."""
    network, tokeniser = plain_roberta()
    graph = quantise_transformer(trace(network, encoded(tokeniser, sample), {"logit": {0: "pairs"}}))

    def session(inner_threads: int) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = inner_threads
        return onnxruntime.InferenceSession(graph, options, disabled_optimizers=SLOW_FUSIONS)

    def score(rows: list[Row], runner: Any, workers: int, batch_size: int) -> object:
        pairs = encoded(tokeniser, rows)
        batches = pairs.batches_by_total_length(np.arange(len(rows)), batch_size)
        with ThreadPoolExecutor(workers) as pool:
            return list(
                pool.map(lambda batch: runner.run(None, dict(zip(INPUTS, pairs.batch(batch), strict=True))), batches)
            )

    own_thread, all_threads = session(1), session(threads)
    return {
        "one pair a thread": partial(score, runner=own_thread, workers=threads, batch_size=1),
        "sorted batches of 4, one a thread": partial(score, runner=own_thread, workers=threads, batch_size=4),
        "sorted batches of 8 on all threads": partial(score, runner=all_threads, workers=1, batch_size=8),
        "one pair on all threads": partial(score, runner=all_threads, workers=1, batch_size=1),
    }


def tfidf_settings(threads: int, workshop: Workshop) -> dict[str, Scorer]:
    """scikit-learn's TF-IDF, which reads only the reply. It holds the interpreter's lock, so cores need processes."""
    global _tfidf
    _tfidf = fitted_tfidf(workshop)
    pool = ProcessPoolExecutor(threads, get_context("fork"))

    def in_processes(rows: list[Row]) -> object:
        return list(pool.map(_tfidf_scores, [rows[start::threads] for start in range(min(threads, len(rows)))]))

    in_processes(workshop.rows("dev")[:100])
    return {"one process": _tfidf_scores, "a process a core": in_processes}


def _tfidf_scores(rows: list[Row]) -> object:
    return _tfidf.predict_proba([row.reply for row in rows])
