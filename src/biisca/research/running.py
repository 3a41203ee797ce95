"""The two kinds of work in a reproduction: making FastText vectors, and one run."""

import time
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np

from biisca.analysis.metrics import measure
from biisca.research.baselines import fit_majority, fit_tfidf
from biisca.research.corpora import read_corpus
from biisca.research.plan import QUICK_PAIRS, Run
from biisca.research.records import Record, Workspace
from biisca.research.splits import (
    Pair,
    PairedCorpus,
    Split,
    labels_of,
    make_split,
    prepared,
    sample_of,
    with_long_pairs,
)
from biisca.training.experiment import Trained, train_paper_network
from biisca.training.fasttext import WordVectors, train_fasttext

_QUICK_CONVERSATIONS = 10 * QUICK_PAIRS


def make_vectors(run: Run, workspace: Workspace) -> None:
    """Train and store FastText on the run's training pairs, with their true contexts."""
    train = prepared(_split_of(run, workspace.data).train)
    WordVectors.of(train_fasttext(train, run.paper_settings.vectors, run.seed)).save(workspace.vectors_path(run))


def perform(run: Run, workspace: Workspace) -> None:
    """Train, measure and record."""
    split = _split_of(run, workspace.data)
    started = time.monotonic()
    split = Split(*(_with_context(pairs, run) for pairs in vars(split).values()))
    trained: Trained | None = None
    if run.system.is_network:
        trained = train_paper_network(
            WordVectors.load(workspace.vectors_path(run)),
            run.paper_settings,
            *((prepared(pairs), labels_of(pairs)) for pairs in (split.train, split.validation)),
            seed=run.seed,
            rival=run.system.model == "rival",
        )
        validation, test = (trained.probabilities(prepared(pairs)) for pairs in (split.validation, split.test))
    else:
        predict = (fit_tfidf if run.system.model == "tfidf" else fit_majority)(split.train)
        validation, test = predict(split.validation), predict(split.test)
    test = test.round(6)  # as written, so that the predictions give the very figures again
    seen = {pair.reply_key for pair in split.train}
    record = Record(
        run.setting,
        run.system_name,
        run.seed,
        run.quick,
        workspace.checksums[run.corpus],
        validation=measure(labels_of(split.validation), validation),
        test=measure(labels_of(split.test), test),
        statistics={part: _statistics(pairs) for part, pairs in vars(split).items()},
        test_replies_in_train=float(np.mean([pair.reply_key in seen for pair in split.test])),
        parameters=trained.parameters() if trained else {},
        epochs=[asdict(report) for report in trained.reports] if trained else [],
        seconds=round(time.monotonic() - started, 1),
    )
    rows = [(pair.source, pair.turn, int(pair.label), score) for pair, score in zip(split.test, test, strict=True)]
    workspace.save(run, record, [("source", "turn", "label", "probability"), *rows])


@cache
def _corpus(data: Path, name: str, quick: bool) -> PairedCorpus:
    corpus = read_corpus(data, name)
    if quick:  # cleaning all of SARC would take longer than the runs
        corpus = replace(corpus, train=corpus.train[:: -(-len(corpus.train) // _QUICK_CONVERSATIONS) or 1])
    return PairedCorpus(corpus)


def _split_of(run: Run, data: Path) -> Split:
    corpus = _corpus(data, run.corpus, run.quick)
    split = make_split(run.setting, corpus, run.seed)
    kept = {part: QUICK_PAIRS / len(pairs) if run.quick else 1.0 for part, pairs in vars(split).items()}
    if run.system.long_pairs:
        split = with_long_pairs(split, corpus)
    kept["train"] = min(kept["train"], 1.0) * run.system.share
    return Split(*(sample_of(pairs, kept[part], run.seed) for part, pairs in vars(split).items()))


def _with_context(pairs: list[Pair], run: Run) -> list[Pair]:
    if run.system.context == "none":
        return [replace(pair, context=[]) for pair in pairs]
    if run.system.context == "shuffled":
        order = np.random.default_rng(run.seed).permutation(len(pairs))
        return [replace(pair, context=pairs[other].context) for pair, other in zip(pairs, order, strict=True)]
    return pairs


def _statistics(pairs: list[Pair]) -> list[list[float]]:
    """The sarcastic class first, as in the paper's Table 1."""
    lengths, labels = np.array([(pair.context_length, pair.reply_length) for pair in pairs]), labels_of(pairs)
    return [[int(rows.sum()), *lengths[rows].mean(0).round(2).tolist()] for rows in (labels, ~labels)]
