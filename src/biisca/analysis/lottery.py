"""A uniform random sample of a stream, in bounded memory."""

from collections.abc import Callable
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray


class Lottery[Item]:
    """Every row gets a random ticket and the lowest win. With one seed, a small sample starts every larger one."""

    def __init__(self, size: int, seed: int = 0) -> None:
        self._size, self._generator = size, np.random.default_rng(seed)
        self._held: list[tuple[float, Item]] = []
        self._bar = 1.0  # a ticket above this can no longer win
        self.entered = 0

    def enter(self, eligible: NDArray[np.bool_], item_at: Callable[[int], Item]) -> None:
        """Enter a batch's eligible rows. An item is only made for a row that may still win."""
        indices = np.flatnonzero(eligible)
        tickets = self._generator.random(len(indices))
        may_win = tickets < self._bar
        self._held += zip(tickets[may_win].tolist(), map(item_at, indices[may_win].tolist()), strict=True)
        self.entered += len(indices)
        if len(self._held) > 2 * self._size:
            self._drop_losers()
            self._bar = self._held[-1][0]

    def winners(self) -> list[Item]:
        """The sample, in random order."""
        self._drop_losers()
        return [item for _, item in self._held]

    def _drop_losers(self) -> None:
        self._held = sorted(self._held, key=itemgetter(0))[: self._size]
