"""Time every interface, and rewrite the tables of docs/speed.md: `python -m benchmarks.speed --data DIR`.

Run it on an idle machine. `--only` names some of its parts; each is also a module with options of its own.
"""

import subprocess
import sys

from benchmarks.options import parser_for

PARTS = ("library_rates", "score_formats", "service_load", "spark_rate", "paper_training")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for part in options.only:  # each in a new process, so that none inherits another's caches or threads
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}", "--data", options.data], check=True)


if __name__ == "__main__":
    main()
