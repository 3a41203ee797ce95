"""Which part of a long reply to read: `python -m benchmarks.long_replies --data DIR`.

Few dev replies pass the real limit of 128 tokens, so the limit is scaled down to 24, on the replies that pass 32.
"""

from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

import biisca
from benchmarks.options import parser_for
from benchmarks.pages import markdown_table, write_table
from recipes.mix import make_mix
from recipes.workshop import Workshop, encoded, labels_of, shipped_logits

_SOURCES = ("sarc", "figlang-reddit", "figlang-twitter", "isarcasm")
_LONG = 32
_READINGS = {"Start": (24, 0), "¾ start, ¼ end": (18, 6), "Half each": (12, 12), "End": (0, 24), "Whole": (64, 64)}


def main():
    options = parser_for(__doc__, model=True, work=True).parse_args()
    workshop, detector = Workshop(options.work), biisca.load(options.model)
    make_mix(workshop, options.data)
    dev = [row for row in workshop.rows("dev") if row.source in _SOURCES]
    rows = [dev[index] for index in np.flatnonzero(encoded(detector.tokeniser, dev).replies.lengths > _LONG)]
    frames, cells = detector.tokeniser.frames, []
    for head, tail in _READINGS.values():
        frames["reply"] = replace(frames["reply"], head=head, tail=tail)
        cells.append(f"{roc_auc_score(labels_of(rows), shipped_logits(detector, rows)):.3f}")
    table = markdown_table(["", *_READINGS], [[f"ROC AUC, {len(rows)} replies", *cells]])
    write_table("model-card.md", "long", table)


if __name__ == "__main__":
    main()
