"""The bundled models beside their peers, from raw text to probability: `python -m benchmarks.library_rates --data DIR`.

Run it on an idle machine. It rewrites its tables in docs/speed.md, and the plot of accuracy against speed.
"""

import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import biisca
from benchmarks import peers
from benchmarks.accuracy import at_base_rate, bundled_probabilities
from benchmarks.options import parser_for
from benchmarks.pages import DOCS, markdown_table, write_table
from benchmarks.rivals import measured_sets, rivals
from biisca.bundled import BUNDLED_NAMES
from recipes.corpora import TRAIN_FILES, Row, read_corpora
from recipes.mix import make_mix
from recipes.workshop import Workshop, labels_of

PIPELINE, INT8, TFIDF = "RoBERTa-base, `transformers` pipeline", "RoBERTa-base, ONNX Runtime int8", "TF-IDF"
_ROUNDS = 3
# A transformer gets the first rows of each workload; the quick systems get them all.
_TRANSFORMER_ROWS = {"ten": 10, "short": 128, "long": 32}
_MANY_ROWS = 50_000


@dataclass
class System:
    """Something that scores, in one or more settings. `start` gives them anew, so that no cache is warm."""

    name: str
    start: Callable[[], dict[str, peers.Scorer]]
    is_transformer: bool
    rates: dict[str, dict[str, list[float]]] = field(default_factory=dict)  # workload, setting, round

    def time(self, workload: str, rows: list[Row]) -> None:
        for setting, scorer in self.start().items():
            scorer([Row("", "Ready?", "Ready.", None)] * 2)
            seconds = _seconds(partial(scorer, rows))
            self.rates.setdefault(workload, {}).setdefault(setting, []).append(len(rows) / seconds)

    def best(self, workload: str) -> tuple[float, str]:
        """The median rate of its quickest setting, and that setting."""
        return max((statistics.median(rates), setting) for setting, rates in self.rates[workload].items())

    def latency(self, rows: list[Row]) -> float:
        """Median seconds for one pair, in the quickest setting for that."""
        return min(
            statistics.median(_seconds(partial(scorer, [row])) for row in rows) for scorer in self.start().values()
        )


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _ours(model: str | Path, threads: int) -> dict[str, peers.Scorer]:
    detector = biisca.load(model, threads=threads)
    return {"defaults": lambda rows: detector.probabilities([row.reply for row in rows], [row.context for row in rows])}


def _paper_model(data: Path, work: Path) -> Path:
    """The preset trained on the dev file alone: little is learnt, but it runs as quickly."""
    folder = work / "paper-for-timing"
    if not folder.exists():
        command = ["train", str(data / "sarc/dev.jsonl"), "-o", str(folder), "--preset", "paper", "--epochs", "1"]
        subprocess.run([sys.executable, "-m", "biisca", *command], check=True)
    return folder


def _systems(data: Path, work: Path, threads: int, train: list[Row]) -> list[System]:
    tfidf = peers.tfidf_settings(threads, Workshop(work))  # first, as it forks
    pipeline, int8 = peers.pipeline_settings(threads), peers.int8_settings(threads, train[:1])
    return [
        *(System(f"`{name}`", partial(_ours, name, threads), name != "fast") for name in BUNDLED_NAMES),
        System("preset `paper`", partial(_ours, _paper_model(data, work), threads), False),
        System(PIPELINE, lambda: pipeline, True),
        System(INT8, lambda: int8, True),
        System(TFIDF, lambda: tfidf, False),
    ]


def _cold_starts() -> list[list[str]]:
    today = f"from transformers import pipeline; pipeline('text-classification', '{peers.ROBERTA}')('Great.')"
    commands = {
        "`biisca --help`": ["-m", "biisca", "--help"],
        **{
            f"`biisca predict`, `{name}`": ["-m", "biisca", "predict", "Great.", "--model", name]
            for name in BUNDLED_NAMES
        },
        "The `transformers` pipeline, weights on disk": ["-c", today],
    }
    runs = {
        name: partial(subprocess.run, [sys.executable, *command], check=True, capture_output=True)
        for name, command in commands.items()
    }
    return [[name, f"{statistics.median(_seconds(run) for _ in range(_ROUNDS)):.2f}"] for name, run in runs.items()]


def _explanation_times(workloads: dict[str, list[Row]]) -> list[list[str]]:
    def milliseconds(detector: biisca.Detector, rows: list[Row]) -> str:
        seconds = statistics.median(_seconds(partial(detector.explain, row.reply, row.context)) for row in rows)
        return f"{1000 * seconds:,.0f}"

    return [
        [f"`{name}`", *(milliseconds(biisca.load(name), workloads[kind][:15]) for kind in ("short", "long"))]
        for name in BUNDLED_NAMES
    ]


def _plot(systems: list[System], data: Path, work: Path) -> None:
    sets = measured_sets(data)
    scored = {f"`{name}`": bundled_probabilities(name, sets, work) for name in BUNDLED_NAMES}
    scored |= rivals(data, Workshop(work))
    if "RoBERTa-base" in scored:
        scored |= dict.fromkeys((PIPELINE, INT8), scored["RoBERTa-base"])
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for system in (system for system in systems if system.name in scored):
        accuracy = 100 * np.mean((at_base_rate(scored[system.name]["sarc"], 0.5) >= 0.5) == labels_of(sets["sarc"]))
        point, colour = (system.best("short")[0], accuracy), "#b5442e" if system.name[0] == "`" else "#555"
        label = system.name.replace("`", "").replace(", ", "\n")
        axes.scatter(*point, color=colour)
        side = 1 if system.name in (PIPELINE, "`fast`") else -1  # clear of their neighbours
        axes.annotate(label, point, (0, 18 * side), textcoords="offset points", ha="center", va="center", color=colour)
    axes.set(xscale="log", xlabel="pairs a second", ylabel="accuracy on SARC, %")
    axes.margins(0.18, 0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images/speed.png", dpi=110)


def main() -> None:
    parser = parser_for(__doc__, work=True)
    parser.add_argument("--threads", type=int, default=biisca.load("fast").threads)
    options = parser.parse_args()
    make_mix(Workshop(options.work), options.data)
    sets, train = measured_sets(options.data), read_corpora(options.data, {"sarc": TRAIN_FILES["sarc"]})
    short, long = (random.Random(0).sample(sets[name], len(sets[name])) for name in ("sarc", "iac"))
    workloads = {"ten": short[-10:], "short": short, "long": long, "many": train[-_MANY_ROWS:]}
    systems = _systems(options.data, options.work, options.threads, train)
    for _ in range(_ROUNDS):  # in turn, so that a change in the machine's mood touches all alike
        for system in systems:
            for workload, rows in workloads.items():
                if not system.is_transformer or workload in _TRANSFORMER_ROWS:
                    system.time(workload, rows[: _TRANSFORMER_ROWS[workload]] if system.is_transformer else rows)
    header = ["", "Ten rows", "Short text", "Long text", "Many rows", "One pair, ms", "Quickest setting, short text"]
    rows = [
        [
            system.name,
            *(f"{system.best(workload)[0]:,.0f}" if workload in system.rates else "" for workload in workloads),
            f"{1000 * system.latency(workloads['short'][:40]):.2f}",
            system.best("short")[1],
        ]
        for system in systems
    ]
    write_table("speed.md", "rates", markdown_table(header, rows))
    write_table("speed.md", "starts", markdown_table(["", "Seconds"], _cold_starts()))
    write_table(
        "speed.md", "explaining", markdown_table(["", "Short text, ms", "Long text, ms"], _explanation_times(workloads))
    )
    _plot(systems, options.data, options.work)
    for system in systems:
        print(system.name, system.rates)


if __name__ == "__main__":
    main()
