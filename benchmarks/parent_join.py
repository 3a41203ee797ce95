"""Time and memory to find the parents in a zstd Reddit dump, at one size and at ten times that.

python -m benchmarks.parent_join [--comments 5000000]

The dump is generated. A parent may stand anywhere in it, before or after its reply, and every context is checked.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from benchmarks.measuring_files import run_python
from biisca.tables.compression import create
from biisca.tables.reading import open_table

WORDS = "the a train late again really great thanks never why people think would game time good just about".split()


def write_dump(path: Path, comments: int) -> None:
    """Two comments in three answer a comment, and the rest a post that is not in the file."""
    chance = random.Random(0)
    bodies = [" ".join(chance.choices(WORDS, k=chance.randint(3, 60))) for _ in range(10_000)]
    with create(path) as file:
        for number in range(comments):
            parent = f"t{1 if number % 3 else 3}_c{chance.randrange(comments):x}"
            comment = {
                "id": f"c{number:x}",
                "parent_id": parent,
                "link_id": f"t3_{number // 50:x}",
                "author": f"user{chance.randrange(100_000)}",
                "subreddit": chance.choice(WORDS),
                "created_utc": 1_700_000_000 + number,
                "score": chance.randrange(50),
                "edited": False,
                "body": f"c{number:x} {chance.choice(bodies)}",
            }
            file.write(f"{json.dumps(comment)}\n".encode())


def join(path: Path) -> int:
    """Read every row with its context, as `biisca score` does, and count the contexts."""
    found = 0
    with open_table(path, scratch=path.parent) as table:
        for record in table.records():
            expected = None if record.parent.startswith("t3_") or record.parent == record.id else record.parent
            if (record.context and record.context.partition(" ")[0]) != expected:
                raise SystemExit(f"{record.id} has the wrong context.")
            found += expected is not None
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=5_000_000)
    parser.add_argument("--join", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.join:
        print(join(arguments.join))
        return
    print("| Comments | Parents found | Seconds | Peak memory (MB) |\n|---:|---:|---:|---:|")
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        dump = Path(folder, "comments.zst")
        for comments in (arguments.comments // 10, arguments.comments):
            write_dump(dump, comments)
            runs.append(run := run_python("-m", "benchmarks.parent_join", "--join", dump))
            print(f"| {comments:,} | {int(run.output):,} | {run.seconds:.1f} | {run.megabytes:.0f} |", flush=True)
    small, large = runs
    print(
        f"\nTen times the rows took {large.seconds / small.seconds:.1f} times as long "
        f"({large.cpu_seconds / small.cpu_seconds:.1f} times the CPU time)."
    )


if __name__ == "__main__":
    main()
