"""The attention maps of docs/paper.md: `python -m benchmarks.paper_maps --data DIR --model FOLDER`.

Trains the `paper` preset on the short pairs of balanced SARC, unless the model's folder exists.
"""

from pathlib import Path
from types import SimpleNamespace

import biisca
from benchmarks.options import parser_for
from biisca.detection.explanation_heat_map import save_heat_map
from biisca.research.corpora import read_corpus
from biisca.research.splits import PairedCorpus, labels_of, make_split
from biisca.training.loop import Watcher
from biisca.training.pipeline import TrainingOptions, train

# Model-written, and fixed before the model was trained: three sarcastic replies and a sincere one.
EXAMPLES = [
    ("They raised the ticket prices again.", "Yeah, because the trains were obviously too cheap."),
    ("The update deleted all my saved games.", "Wow, what a wonderful feature!"),
    ("He parked across three spaces.", "Well, a car that important needs room to think."),
    ("The update deleted all my saved games.", "Check the backup folder, mine were still in there."),
]


def as_labelled(pairs):
    return SimpleNamespace(
        replies=[" ".join(pair.reply) for pair in pairs],
        contexts=[" ".join(pair.context) for pair in pairs],
        labels=labels_of(pairs),
    )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--output", type=Path, default=Path("docs/images/paper-attention.svg"))
    arguments = parser.parse_args()
    if not arguments.model.exists():
        split = make_split("sarc-balanced", PairedCorpus(read_corpus(arguments.data, "sarc")), seed=0)
        options = {"dev": as_labelled(split.validation), "resume": True, "watcher": Watcher(on_epoch=print)}
        train(as_labelled(split.train), arguments.model, TrainingOptions("paper"), **options)
    detector = biisca.load(arguments.model)
    save_heat_map([detector.explain(reply, context) for context, reply in EXAMPLES], arguments.output, overwrite=True)


if __name__ == "__main__":
    main()
