"""The rate and memory of `biisca score` on each format, beside the library's rate on the same pairs.

python -m benchmarks.score_formats --data DIR [--rows 1000000]

DIR holds sarc/train.jsonl, whose pairs are repeated to fill the rows. The command is timed from its start to its exit.
CSV is run with ten rows, a tenth of --rows and all of them; the other formats with a tenth.
"""

import tempfile
import time
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import biisca
from benchmarks.measuring_files import run_python
from benchmarks.options import parser_for
from benchmarks.pages import markdown_table, write_table
from biisca.tables.labelled import read_labelled
from biisca.tables.writing import write_rows

OTHER_FORMATS = ("tsv", "csv.gz", "jsonl", "parquet", "xlsx")


def library_rate(model: str, pairs: list[tuple[str, str]]) -> float:
    """Pairs a second from lists in memory, with the model already loaded."""
    detector = biisca.load(model)
    replies, contexts = map(list, zip(*pairs, strict=True))
    start = time.perf_counter()
    detector.probabilities(replies, contexts)
    return len(pairs) / (time.perf_counter() - start)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="*", default=OTHER_FORMATS, help="to run besides CSV")
    arguments = parser.parse_args()
    corpus = read_labelled(arguments.data / "sarc" / "train.jsonl")
    distinct = [(reply, context[-1]) for reply, context in zip(corpus.replies, corpus.contexts, strict=True)]
    pairs, tenth = list(islice(cycle(distinct), arguments.rows)), arguments.rows // 10
    cases = [("fast", "csv", count) for count in (10, tenth, arguments.rows)]
    cases += [("fast", suffix, tenth) for suffix in arguments.formats]
    cases += [("accurate", "csv", arguments.rows // 200)]
    library, table = cache(lambda model, count: library_rate(model, pairs[:count])), []
    for model, suffix, count in cases:
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, f"in.{suffix}"), Path(folder, f"out.{suffix}")
            rows = ({"id": key, "context": context, "reply": reply} for key, (reply, context) in enumerate(pairs))
            write_rows(source, ["id", "context", "reply"], islice(rows, count))
            run = run_python("-m", "biisca", "score", source, "-o", output, "--model", model)
        rate = count / run.seconds
        figures = f"{count:,}", f"{run.seconds:.1f}", f"{rate:,.0f}", f"{rate / library(model, count):.0%}"
        table.append([f"`{model}`, {suffix}", *figures, f"{run.megabytes:.0f}"])
    header = ["", "Rows", "Seconds", "Rows a second", "Of the library's rate", "Peak memory, MB"]
    write_table("speed.md", "files", markdown_table(header, table))


if __name__ == "__main__":
    main()
