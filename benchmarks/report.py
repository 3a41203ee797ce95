"""The time and size of `biisca report`: `python -m benchmarks.report --data DIR [--rows 1000000]`.

Pairs of SARC's dev set are scored once and repeated, each row with a time, a group and a sentiment of its own.
The command is timed from its start to its exit, highlights included.
"""

import random
import tempfile
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import biisca
from benchmarks.measuring_files import run_python
from benchmarks.options import parser_for
from biisca.tables.columns import RESULT_COLUMNS
from biisca.tables.labelled import read_labelled
from biisca.tables.writing import write_rows

DISTINCT_PAIRS = 2000
COLUMNS = ("created_at", "product", "sentiment", "context", "reply", *RESULT_COLUMNS)


def scored_rows(corpus, detector):
    pairs = read_labelled(corpus)
    replies, contexts = pairs.replies[:DISTINCT_PAIRS], [turns[-1] for turns in pairs.contexts[:DISTINCT_PAIRS]]
    verdicts = detector.predict_many(replies, contexts)
    generator, label = random.Random(0), detector.label
    for reply, context, verdict in cycle(zip(replies, contexts, verdicts, strict=True)):
        moment = datetime(2025, 1, 1) + timedelta(seconds=generator.randrange(365 * 86400))
        own = str(moment), f"product {generator.randrange(200)}", generator.uniform(-1, 1), context, reply
        results = verdict.probability, verdict.is_sarcastic, verdict.status, label
        yield dict(zip(COLUMNS, own + results, strict=True))


def main():
    parser = parser_for(__doc__, model=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    rows = scored_rows(arguments.data / "sarc" / "dev.jsonl", biisca.load(arguments.model))
    print("| Rows | Sentiment | Seconds | CPU seconds | Peak memory (MB) | Page (kB) |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scored, page = Path(folder, "scored.csv"), Path(folder, "report.html")
        for count in (1000, arguments.rows):
            write_rows(scored, COLUMNS, islice(rows, count), overwrite=True)
            for name, column in (("own column", "sentiment"), ("VADER", "")):
                options = ("-o", page, "--overwrite", "--by", "product", "--sentiment-column", column)
                run = run_python("-m", "biisca", "report", scored, *options)
                figures = f"{run.seconds:.1f} | {run.cpu_seconds:.1f} | {run.megabytes:.0f}"
                print(f"| {count:,} | {name} | {figures} | {page.stat().st_size / 1000:.0f} |", flush=True)


if __name__ == "__main__":
    main()
