"""Is scoring linear in the length of any text? `python -m benchmarks.cleaning`.

Each flood is scored at one length and at ten times that, on both sides of the length at which text is cut.
"""

import timeit
from functools import partial

import biisca

FLOODS = (
    *"😂([@#>&/\\. \n_-",
    *("@a ", "](http://", "&#1", "&gt;", "<s>", "/s ", "/s #a", " #sarcasm", "> a\n", "On 1 \n", "On 1", "From: a\n"),
    *("é\u0301", "\u0301\u0323", "ツ", "que ", " ’ ", "1 m /s", "http://", "word "),
)


def main() -> None:
    detector = biisca.load("fast", threads=1)
    for length in (1_500, 100_000):
        results = []
        for flood in FLOODS:
            texts = [f"a/\n{flood * (size // len(flood))}" for size in (length, 10 * length)]
            times = [
                min(
                    timeit.repeat(
                        partial(detector.predict, text, text), detector.tokeniser._cache.clear, number=1, repeat=3
                    )
                )
                for text in texts
            ]
            results.append((times[1] / times[0], times[1], flood))
        (ratio, _, steepest), (_, seconds, slowest) = max(results), max(results, key=lambda result: result[1])
        print(
            f"From {length:,} to {10 * length:,} characters: at most {ratio:.1f} times the time ({steepest!r}), "
            f"and at most {seconds:.3f} s ({slowest!r})"
        )


if __name__ == "__main__":
    main()
