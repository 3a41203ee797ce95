"""What adapting gains on a corpus that no bundled model saw: `python -m benchmarks.adapting --data DIR`.

Each draw adapts on a random sample and measures on all the other rows, against the bundled model at base rate 0.5.
"""

from time import perf_counter

import numpy as np

import biisca
from benchmarks.options import parser_for
from biisca.analysis.adapting import adapt
from biisca.analysis.metrics import measure
from biisca.bundled import BUNDLED_NAMES, DEFAULT_MODEL
from biisca.tables.labelled import read_labelled


def probabilities(model, base_rate, readings):
    """As `evaluate` gives them, from one reading of the corpus by the bundled model, which has no head of its own."""
    logits = readings.logits + (readings.features @ np.array(model.head) if model.head else 0)
    return np.nan_to_num(model.calibration.probabilities(logits, base_rate), nan=base_rate)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--corpus", default="iac/test.jsonl")
    parser.add_argument("--model", default=DEFAULT_MODEL, choices=BUNDLED_NAMES)
    parser.add_argument("--labels", type=int, nargs="+", default=[500, 50])
    parser.add_argument("--draws", type=int, default=5)
    arguments = parser.parse_args()
    detector = biisca.load(arguments.model, base_rate=0.5)
    pairs = read_labelled(arguments.data / arguments.corpus)
    readings = detector.read(pairs.replies, pairs.contexts)
    bundled = probabilities(detector.model, 0.5, readings)

    print(f"{detector.label} on {arguments.corpus}, {len(pairs):,} rows")
    print("| Labels | Draw | New head | Log loss | Change | ROC AUC | Change | Seconds |")
    print("|---|---|---|---|---|---|---|---|")
    for size in arguments.labels:
        for draw in range(arguments.draws):
            seen, rest = np.split(np.random.default_rng(draw).permutation(len(pairs)), [size])
            started = perf_counter()
            texts = ([column[row] for row in seen] for column in (pairs.replies, pairs.contexts))
            adaptation = adapt(detector, *texts, pairs.labels[seen])
            seconds = perf_counter() - started
            adapted = probabilities(adaptation.model, adaptation.model.base_rate, readings)
            old, new = (measure(pairs.labels[rest], column[rest]) for column in (bundled, adapted))
            print(
                f"| {size} | {draw + 1} | {'yes' if adaptation.has_new_head else 'no'} "
                f"| {old['log_loss']:.3f} to {new['log_loss']:.3f} | {new['log_loss'] / old['log_loss'] - 1:+.1%} "
                f"| {old['roc_auc']:.3f} to {new['roc_auc']:.3f} | {new['roc_auc'] - old['roc_auc']:+.3f} "
                f"| {seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
