"""Setting dev rows aside so that no reply or parent stands on both sides."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from biisca.analysis.audit import context_key, text_key
from biisca.text.tokens import Indices

DEV_SHARE = 0.1
_FEWEST_DEV_ROWS, _MOST_DEV_ROWS = 5, 5_000  # of each class
# Shorter replies ("thanks", "yeah right") recur by chance, and would chain most conversations into one.
_STOCK_PHRASE_LETTERS = 12


def split_rows(
    replies: Sequence[str], contexts: Sequence[Any], labels: NDArray[np.bool_], seed: int
) -> tuple[Indices, Indices]:
    """Training and dev rows. A dev row whose stock phrase also stands in training goes to neither."""
    reply_keys = [text_key(reply) for reply in replies]
    links = [
        key if len(key) > _STOCK_PHRASE_LETTERS or not parent else ""
        for key, parent in zip(reply_keys, contexts, strict=True)
    ]
    groups = linked_groups(links, [context_key(context) for context in contexts])
    sizes = np.stack([np.bincount(groups[labels == label], minlength=groups.max() + 1) for label in (False, True)], 1)
    wanted = np.clip(DEV_SHARE * sizes.sum(0), _FEWEST_DEV_ROWS, _MOST_DEV_ROWS)
    taken, chosen = np.zeros(2), []
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        helps = ((taken < wanted) & (sizes[group] > 0)).any()
        if helps and (taken + sizes[group] <= 2 * wanted).all():
            taken += sizes[group]
            chosen.append(group)
    is_dev = np.isin(groups, chosen)
    in_training = {key for key, held_out in zip(reply_keys, is_dev, strict=True) if not held_out}
    return np.flatnonzero(~is_dev), np.flatnonzero(is_dev & [key not in in_training for key in reply_keys])


def linked_groups(*key_columns: list[str]) -> NDArray[np.int32]:
    """A number for each row, the same for rows that share a key, directly or through other rows."""
    count = len(key_columns[0])
    first_rows: dict[str, int] = {}
    targets = [first_rows.setdefault(key, row) if key else row for keys in key_columns for row, key in enumerate(keys)]
    edges = coo_array((np.ones(len(targets)), (np.tile(np.arange(count), len(key_columns)), targets)), (count, count))
    return np.asarray(connected_components(edges, directed=False)[1])
