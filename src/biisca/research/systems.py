"""Every system that is compared: the paper's, the baselines, the ablations and the other readings of the paper."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from biisca.training.paper import PaperSettings

Change = Callable[[PaperSettings], PaperSettings]
Group = Literal["main", "ablations", "readings", "curve", "batch-sizes"]

HIDDEN_UNITS = 128
BATCH_SIZES = (100, 500, 1000, 2000, 3000, 4000)  # section 4.3
CURVE_SHARES = (0.125, 0.25, 0.5)


@dataclass(frozen=True)
class System:
    """A model, and how its settings and its data differ from the paper's."""

    title: str
    group: Group
    changes: tuple[Change, ...] = ()
    model: Literal["bi-isca", "rival", "tfidf", "majority"] = "bi-isca"
    context: Literal["true", "none", "shuffled"] = "true"
    share: float = 1.0  # of the training pairs
    long_pairs: bool = False  # also train on the pairs over the length limit
    curve: str | None = None  # the system whose learning curve this is a point of

    @property
    def is_network(self) -> bool:
        """Whether it needs FastText vectors."""
        return self.model in ("bi-isca", "rival")


def _set(**values: Any) -> Change:
    return lambda settings: replace(settings, **values)


def _set_in(part: str, **values: Any) -> Change:
    return lambda settings: replace(settings, **{part: replace(getattr(settings, part), **values)})


_FROZEN = _set(trained_from_count=None)
_RARE_FROZEN = _set(trained_from_count=5)
_PAD_LEFT = _set(pad_left=True)
_GENTLE = _set_in("schedule", learning_rate=0.002, batch_size=500)
_UNIT_VECTORS = _set(unit_vectors=True)
_COMBINED = (_RARE_FROZEN, _PAD_LEFT, _UNIT_VECTORS, _GENTLE)
# An epoch of these two costs up to four times as much, and FastText is the slowest step of a run.
_SKIP_GRAM = _set_in("vectors", skip_gram=True, epochs=10)
_FEWER_VECTOR_EPOCHS = _set_in("vectors", epochs=8)

SYSTEMS = {
    "bi-isca": System("Bi-ISCA", "main"),
    "rival": System("Two LSTMs with attention", "main", model="rival"),
    "tfidf": System("TF-IDF of the reply", "main", model="tfidf"),
    "majority": System("Majority class", "main", model="majority"),
    "no-attention": System("No attention", "ablations", (_set_in("network", attention="none"),)),
    "on-reply": System("Attention on the reply only", "ablations", (_set_in("network", attention="on_reply"),)),
    "on-context": System("Attention on the context only", "ablations", (_set_in("network", attention="on_context"),)),
    "no-context": System("No context", "ablations", context="none"),
    "shuffled-context": System("Shuffled context", "ablations", context="shuffled"),
    "frozen": System("Embeddings frozen", "readings", (_FROZEN,)),
    "hidden-layer": System(
        f"Hidden layer of {HIDDEN_UNITS} units", "readings", (_set_in("network", hidden_units=HIDDEN_UNITS),)
    ),
    "no-slang": System("No slang expansion", "readings", (_set_in("vectors", expand_slang=False),)),
    "stop-on-loss": System("Early stopping on the loss", "readings", (_set_in("schedule", stop_on="loss"),)),
    "pytorch-weights": System("PyTorch's initial weights", "readings", (_set(keras_weights=False),)),
    "unit-vectors": System("Vectors of length 1", "readings", (_UNIT_VECTORS,)),
}
# More that were tried to close the gap on SARC.
SARC_READINGS = {
    "rare-frozen": System("Rare words' embeddings frozen", "readings", (_RARE_FROZEN,)),
    "pad-left": System("Padding on the left", "readings", (_PAD_LEFT,)),
    "skip-gram": System("Skip-gram vectors, 10 epochs", "readings", (_SKIP_GRAM,)),
    "gentle": System("Learning rate 0.002, batches of 500", "readings", (_GENTLE,)),
    "combined": System("Combined", "readings", _COMBINED),
    "combined-skip-gram": System("Combined, on skip-gram vectors", "readings", (*_COMBINED, _SKIP_GRAM)),
}
SYSTEMS |= SARC_READINGS


def _curve(name: str) -> dict[str, System]:
    base = replace(SYSTEMS[name], group="curve", curve=name)
    longer = replace(base, long_pairs=True, changes=(*base.changes, _FEWER_VECTOR_EPOCHS))
    return {f"{name}-{share}": replace(base, share=share) for share in CURVE_SHARES} | {f"{name}-long": longer}


CURVES = ("bi-isca", "combined", "tfidf")
SYSTEMS |= {name: system for base in CURVES for name, system in _curve(base).items()}
SYSTEMS |= {
    f"batch-{size}": System(f"Batches of {size:,}", "batch-sizes", (_set_in("schedule", batch_size=size),))
    for size in BATCH_SIZES
}
