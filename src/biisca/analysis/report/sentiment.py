"""Each row's sentiment, from the user's own column or from VADER, and what sarcasm does to the totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from biisca.analysis.lottery import Lottery
from biisca.analysis.report.options import ReportOptions
from biisca.analysis.report.shares import Categories
from biisca.analysis.scored import MISSING, ScoredBatch, as_number
from biisca.errors import BiiscaError
from biisca.tables.columns import listed, simplified
from biisca.tables.reading import Table
from biisca.text.cleaning import without_quotes

Codes = NDArray[np.int8]
NAMES = ("positive", "neutral", "negative")
POSITIVE, NEUTRAL, NEGATIVE, UNKNOWN = range(4)

_USUAL_COLUMNS = ("sentiment", "sentimentlabel", "sentimentscore", "polarity")
_USUAL_LABELS = {
    **dict.fromkeys(("positive", "pos", "verypositive", "somewhatpositive", "slightlypositive"), POSITIVE),
    **dict.fromkeys(("neutral", "neu", "mixed"), NEUTRAL),
    **dict.fromkeys(("negative", "neg", "verynegative", "somewhatnegative", "slightlynegative"), NEGATIVE),
}
_NEUTRAL_BAND = 0.05  # on a scale from -1 to 1, as VADER's authors advise
# VADER reads some 10,000 short comments a second, and its time grows with the square of a comment's length.
VADER_ROWS = 50_000
_VADER_CHARACTERS = 4_000_000
_VADER_TEXT = 1_500


@dataclass(frozen=True)
class Totals:
    """Rows by sentiment, and how many of each are flagged, in the order of `NAMES`."""

    rows: tuple[int, ...]
    flagged: tuple[int, ...]

    @property
    def without(self) -> tuple[int, ...]:
        """The rows that remain when the flagged positives are set aside. None changes side."""
        return (self.rows[POSITIVE] - self.flagged[POSITIVE], *self.rows[1:])


@dataclass(frozen=True)
class Sentiments:
    """Every row's sentiment."""

    codes: Codes
    source: str  # a sentence on where it came from
    scale_up: float = 1.0  # above 1 where only a sample of the rows was read

    def totals(self, flagged: NDArray[np.bool_], among: NDArray[np.bool_] | None = None) -> Totals:
        def count(codes: Codes) -> tuple[int, ...]:
            return tuple(round(rows * self.scale_up) for rows in np.bincount(codes, minlength=4)[:UNKNOWN].tolist())

        codes, flagged = (self.codes, flagged) if among is None else (self.codes[among], flagged[among])
        return Totals(count(codes), count(codes[flagged]))


class OwnSentiment:
    """The user's column of labels or numbers."""

    def __init__(self, column: str, options: ReportOptions) -> None:
        self._column, self._options, self._cells = column, options, Categories()

    def add(self, batch: ScoredBatch) -> None:
        self._cells.add(batch.cells(self._column))

    def finish(self) -> Sentiments:
        named = {label.strip().casefold() for label in (*self._options.positive, *self._options.negative)}
        missing, rows = MISSING - named, self._cells.codes
        values = ["" if value.casefold() in missing else value for value in self._cells.values]
        numbers = np.array([as_number(value.casefold().removesuffix("stars").removesuffix("star")) for value in values])
        is_number = np.isfinite(numbers)
        source = f"Sentiment is from the column “{self._column}”"
        filled = int(np.array(list(map(bool, values)))[rows].sum())
        if not named and 2 * is_number[rows].sum() > filled:
            low, high = self._options.sentiment_scale or self._evident_scale(numbers[is_number])
            self._check_scale(low, high, numbers[is_number])
            codes = _from_numbers((2 * numbers - low - high) / (high - low))
            middle, band = (low + high) / 2, _NEUTRAL_BAND * (high - low) / 2
            source += f", on a scale from {low:g} to {high:g}: neutral is within {abs(band):g} of {middle:g}."
        else:
            codes = self._from_labels(values)
            source += "."
        return Sentiments(codes[rows], source + self._left_out(values, codes, filled))

    def _from_labels(self, values: Sequence[str]) -> Codes:
        own = {value.strip().casefold(): NEGATIVE for value in self._options.negative}
        own |= {value.strip().casefold(): POSITIVE for value in self._options.positive}
        if absent := own.keys() - {value.casefold() for value in values}:
            raise BiiscaError(f"The column {self._column!r} has no {min(absent)!r}. It holds {listed(values)}.")
        other = NEUTRAL if own else UNKNOWN
        return np.array(
            [
                own.get(value.casefold(), _USUAL_LABELS.get(simplified(value), other)) if value else UNKNOWN
                for value in values
            ],
            np.int8,
        )

    def _evident_scale(self, numbers: NDArray[np.float64]) -> tuple[float, float]:
        least, most = float(numbers.min()), float(numbers.max())
        if least < 0 <= most and max(-least, most) <= 1:
            return -1, 1
        if least == -most != 0:
            return least, most
        if 0 <= least < 0.25 and 0.75 < most <= 1:  # a classifier's confidence never falls so low
            return 0, 1
        if least >= 1 and most == 5:
            return 1, 5
        raise BiiscaError(
            f"The numbers in {self._column!r} run from {least:g} to {most:g}, which does not show their scale. "
            "Give its negative and positive ends, such as --sentiment-scale 0 10."
        )

    def _check_scale(self, low: float, high: float, numbers: NDArray[np.float64]) -> None:
        if not (
            np.isfinite(high - low)
            and low != high
            and min(low, high) <= numbers.min() <= numbers.max() <= max(low, high)
        ):
            raise BiiscaError(
                f"The numbers in {self._column!r} run from {numbers.min():g} to {numbers.max():g}. "
                f"Give a --sentiment-scale that holds them, not {low:g} {high:g}."
            )

    def _left_out(self, values: Sequence[str], codes: Codes, filled: int) -> str:
        unknown = [value for value, code in zip(values, codes.tolist(), strict=True) if value and code == UNKNOWN]
        rows = codes[self._cells.codes]
        if 2 * (rows != UNKNOWN).sum() <= filled:
            raise BiiscaError(
                f"The column {self._column!r} holds {listed(unknown[:8]) or 'nothing'}, not positive, neutral and "
                "negative. Name its labels with --positive and --negative, or pass --sentiment-column '' for VADER."
            )
        missing = int((rows == UNKNOWN).sum())
        such_as = f" (such as {listed(unknown[:3])})" if unknown else ""
        return f" Rows with no sentiment{such_as} are left out: {missing:,}." if missing else ""


class VaderSentiment:
    """VADER's reading of every row that has a verdict, or of a random sample of very many."""

    def __init__(self) -> None:
        self._lottery: Lottery[tuple[int, str]] = Lottery(VADER_ROWS)
        self._rows = 0

    def add(self, batch: ScoredBatch) -> None:
        self._lottery.enter(~np.isnan(batch.probabilities), partial(self._entry, batch))
        self._rows += len(batch.rows)

    def _entry(self, batch: ScoredBatch, index: int) -> tuple[int, str]:
        return self._rows + index, without_quotes(batch.replies[index])[:_VADER_TEXT]

    def finish(self) -> Sentiments:
        drawn = self._lottery.winners()
        drawn = drawn[: np.searchsorted(np.cumsum([len(text) for _, text in drawn]), _VADER_CHARACTERS)]
        analyser = SentimentIntensityAnalyzer()
        compounds = np.full(self._rows, np.nan)
        for row, text in drawn:
            compounds[row] = analyser.polarity_scores(_few_emoji(text, analyser))["compound"]
        source = "Sentiment is from VADER, a word-list method that takes words at face value."
        if self._lottery.entered < self._rows:
            source += f" Rows with no verdict are left out: {self._rows - self._lottery.entered:,}."
        if len(drawn) == self._lottery.entered:
            return Sentiments(_from_numbers(compounds), source)
        source += f" It read a random sample of {len(drawn):,} comments, so these counts are estimates."
        return Sentiments(_from_numbers(compounds), source, self._lottery.entered / len(drawn))


def sentiment_reader(table: Table, options: ReportOptions) -> OwnSentiment | VaderSentiment:
    """The column that was named, or else one with a usual name, or else VADER."""
    name = options.sentiment_column
    if name is None:
        by_simple_name = {simplified(column): column for column in table.columns}
        name = next((by_simple_name[usual] for usual in _USUAL_COLUMNS if usual in by_simple_name), "")
    if not name and (options.sentiment_scale or options.positive or options.negative):
        raise BiiscaError(
            "--sentiment-scale, --positive and --negative describe a column. Name it with --sentiment-column."
        )
    return OwnSentiment(table.column(name), options) if name else VaderSentiment()


def _from_numbers(numbers: NDArray[np.float64]) -> Codes:
    """From a scale of -1 to 1."""
    numbers = numbers.round(9)
    kinds = [~np.isfinite(numbers), numbers >= _NEUTRAL_BAND, numbers <= -_NEUTRAL_BAND]
    return np.select(kinds, [UNKNOWN, POSITIVE, NEGATIVE], NEUTRAL).astype(np.int8)


def _few_emoji(text: str, analyser: SentimentIntensityAnalyzer) -> str:
    """VADER spells each emoji out in several words, so a flood of them is cut short."""
    if text.isascii():
        return text
    emoji = [index for index, letter in enumerate(text) if letter in analyser.emojis]
    return text[: emoji[20]] if len(emoji) > 20 else text
