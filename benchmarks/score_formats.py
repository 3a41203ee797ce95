"""The rate and memory of `biisca score --model fast` on each format, beside the library's rate on the same pairs.

python -m benchmarks.score_formats --data DIR [--rows 1000000]

DIR holds sarc/test.jsonl, whose pairs are repeated to fill the rows. The command is timed from its start to its exit.
CSV is run with ten rows, a tenth of --rows and all of them; the other formats with a tenth.
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import biisca
from benchmarks.measuring_files import run_python
from biisca.tables.labelled import read_labelled
from biisca.tables.writing import write_rows

OTHER_FORMATS = ("tsv", "csv.gz", "jsonl", "parquet", "xlsx")


def library_rate(pairs: list[tuple[str, str]]) -> float:
    """Pairs a second from lists in memory, with the model already loaded."""
    detector = biisca.load("fast")
    replies, contexts = map(list, zip(*pairs, strict=True))
    start = time.perf_counter()
    detector.probabilities(replies, contexts)
    return len(pairs) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="*", default=OTHER_FORMATS, help="to run besides CSV")
    arguments = parser.parse_args()
    corpus = read_labelled(arguments.data / "sarc" / "test.jsonl")
    distinct = [(reply, context[-1]) for reply, context in zip(corpus.replies, corpus.contexts, strict=True)]
    pairs = list(islice(cycle(distinct), arguments.rows))
    library = library_rate(pairs)
    print(f"The library scores {library:,.0f} pairs a second.\n")
    print("| In and out | Rows | Seconds | Rows a second | Of the library's rate | Peak memory (MB) |")
    print("|---|---:|---:|---:|---:|---:|")
    tenth = arguments.rows // 10
    cases = [("csv", 10), ("csv", tenth), ("csv", arguments.rows), *((name, tenth) for name in arguments.formats)]
    for suffix, count in cases:
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, f"in.{suffix}"), Path(folder, f"out.{suffix}")
            rows = ({"id": key, "context": context, "reply": reply} for key, (reply, context) in enumerate(pairs))
            write_rows(source, ["id", "context", "reply"], islice(rows, count))
            run = run_python("-m", "biisca", "score", source, "-o", output, "--model", "fast")
        rate = count / run.seconds
        cells = (suffix, f"{count:,}", f"{run.seconds:.2f}", f"{rate:,.0f}", f"{rate / library:.0%}")
        print(f"| {' | '.join(cells)} | {run.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
