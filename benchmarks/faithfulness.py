"""Do the highlighted words matter? `python -m benchmarks.faithfulness --data DIR [--model NAME] [--pairs N]`.

Deletes three words of each pair in SARC's dev set, chosen by the highlight, by attention or at random, and measures
how far the probability falls. Every method chooses among the same words: those that the model read, in both texts.
"""

from time import perf_counter

import numpy as np

import biisca
from benchmarks.options import parser_for
from biisca.detection.explanation_layout import cells
from biisca.detection.results import THRESHOLD
from biisca.tables.labelled import read_labelled
from biisca.text.pairs import PreparedPairs

DELETED = 3
RANDOM_DRAWS = 3


def attention(words):
    """Each word's larger score in its text's two maps, as they are drawn."""
    read = [word for word in words if word.effect is not None]
    maps = zip(cells(read, "forward"), cells(read, "backward"), strict=True)
    return [max(abs(forward.weight), abs(backward.weight)) for forward, backward in maps]


def falls(detector, explanation, generator):
    """How far each method's deletion lowers the probability."""
    context, reply = explanation.context, explanation.reply
    words = context + reply
    read = np.flatnonzero([word.effect is not None for word in words])
    highlights = np.array([words[index].highlight for index in read])
    attended = np.array(attention(context) + attention(reply))
    in_reply = read >= len(context)
    at_random = [generator.random(len(read)) for _ in range(RANDOM_DRAWS)]
    scores = {
        "highlight": [highlights],
        "attention": [attended],
        "random": at_random,
        # The reply matters more than the context, which flatters any method that prefers it.
        "highlight, reply first": [highlights + 10 * in_reply],
        "attention, reply first": [attended + 10 * in_reply],
        "random, reply first": [draw + 10 * in_reply for draw in at_random],
    }

    def fall(score):
        gone = set(read[np.argsort(-score)[:DELETED]].tolist())
        kept = [
            [word.text for index, word in enumerate(text, start) if index not in gone]
            for text, start in ((context, 0), (reply, len(context)))
        ]
        logits = detector.read_prepared(PreparedPairs([kept[0]], [kept[1]], ["ok"])).logits
        return explanation.verdict.probability - detector.model.calibration.probabilities(logits, detector.base_rate)[0]

    return {name: np.mean(list(map(fall, draws))) for name, draws in scores.items()}


def main():
    parser = parser_for(__doc__, model=True)
    parser.add_argument("--pairs", type=int, default=400)
    arguments = parser.parse_args()
    detector = biisca.load(arguments.model, base_rate=0.5)
    pairs = read_labelled(arguments.data / "sarc" / "dev.jsonl")
    generator = np.random.default_rng(0)

    results, flagged, seconds = [], [], []
    for row in generator.permutation(len(pairs))[: arguments.pairs]:
        started = perf_counter()
        explanation = detector.explain(pairs.replies[row], pairs.contexts[row])
        seconds.append(perf_counter() - started)
        if len(explanation.reply) > DELETED and explanation.reply[0].effect is not None:
            results.append(falls(detector, explanation, generator))
            flagged.append(explanation.verdict.probability >= THRESHOLD)

    print(f"{detector.label}: {len(results)} pairs with a reply of over {DELETED} words, {sum(flagged)} flagged")
    print("| Deleted by | Mean fall, all pairs | Times random | Mean fall, flagged pairs | Times random |")
    print("|---|---|---|---|---|")
    for name in results[0]:
        baseline = "random, reply first" if "," in name else "random"
        both = np.array([[result[name], result[baseline]] for result in results])
        means = (both.mean(0), both[flagged].mean(0))
        print(f"| {name} | " + " | ".join(f"{own:.3f} | {own / random:.1f}" for own, random in means) + " |")
    started = perf_counter()
    detector.explain("what a great day " * 6000, "it rained again " * 6000)
    longest = perf_counter() - started
    print(f"One explanation: median {1000 * np.median(seconds):.0f} ms, {1000 * longest:.0f} ms for 100,000 characters")


if __name__ == "__main__":
    main()
