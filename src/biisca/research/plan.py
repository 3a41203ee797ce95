"""Which runs a reproduction consists of."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from hashlib import sha256

from biisca.errors import BiiscaError
from biisca.research.splits import HONEST, LEAKY, SETTINGS
from biisca.research.systems import SARC_READINGS, SYSTEMS, System
from biisca.training.paper import VARIANTS, PaperSettings

QUICK_PAIRS = 1000  # of each of training, validation and test
_QUICK_EPOCHS, _QUICK_BATCH_DIVISOR, _QUICK_BUCKETS = 3, 10, 10_000
_DEFAULT_GROUPS = ("main", "ablations", "readings", "curve")
_ABLATED = ("sarc-balanced", LEAKY, HONEST)
# Hundreds of thousands of training tokens: only to start the longest work first.
_SIZES = {"sarc-balanced": 14, "sarc-imbalanced": 8}
_LONG_PAIRS_SIZE, _OTHER_SIZE = 49, 3


@dataclass(frozen=True)
class Run:
    """One system, trained and tested once in one setting."""

    setting: str
    system_name: str
    seed: int
    quick: bool = False

    @property
    def name(self) -> str:
        """What its files are called."""
        return f"{self.setting}.{self.system_name}.seed{self.seed}"

    @property
    def system(self) -> System:
        """What is trained."""
        return SYSTEMS[self.system_name]

    @property
    def corpus(self) -> str:
        """What it is trained on."""
        return SETTINGS[self.setting].corpus

    @property
    def paper_settings(self) -> PaperSettings:
        """The paper's variant for the corpus, as the system changes it."""
        settings = VARIANTS["twitter" if self.corpus == "twitter" else "reddit"]
        if self.corpus == "reddit":
            # The paper tunes the batch size to the corpus, and this one is of the size of its Twitter.
            settings = replace(settings, schedule=VARIANTS["twitter"].schedule)
        for change in self.system.changes:
            settings = change(settings)
        if not self.quick:
            return settings
        batch_size = settings.schedule.batch_size // _QUICK_BATCH_DIVISOR
        return replace(
            settings,
            vectors=replace(settings.vectors, epochs=_QUICK_EPOCHS, buckets=_QUICK_BUCKETS),
            schedule=replace(settings.schedule, epochs=_QUICK_EPOCHS, batch_size=batch_size),
        )

    @property
    def vectors_name(self) -> str | None:
        """The same for all runs that can share their FastText vectors."""
        if not self.system.is_network:
            return None
        deciding = (astuple(self.paper_settings.vectors), self.system.share, self.system.long_pairs, self.quick)
        return f"{self.setting}.seed{self.seed}.{sha256(repr(deciding).encode()).hexdigest()[:8]}"

    @property
    def size(self) -> float:
        """Roughly how much training text it has."""
        return _LONG_PAIRS_SIZE if self.system.long_pairs else _SIZES.get(self.setting, _OTHER_SIZE) * self.system.share


def plan_runs(
    *,
    settings: Sequence[str] = (),
    systems: Sequence[str] = (),
    seeds: int | None = None,
    quick: bool = False,
    batch_search: bool = False,
) -> list[Run]:
    """The runs of the chosen settings and systems, or of all. A system may be named by its group."""
    groups = list(dict.fromkeys(system.group for system in SYSTEMS.values()))
    _check_names("setting", settings, list(SETTINGS))
    _check_names("system", systems, [*groups, *SYSTEMS])
    chosen_settings = set(settings or SETTINGS)
    if LEAKY in chosen_settings:
        chosen_settings.add(HONEST)  # the leaky figure never stands alone
    wanted = {*(systems or _DEFAULT_GROUPS), *(["batch-sizes"] if batch_search else [])}
    runs = [
        Run(setting, name, seed, quick)
        for setting in SETTINGS
        for name, system in SYSTEMS.items()
        if setting in chosen_settings
        and (name in wanted or (system.group in wanted and _is_usual(name, setting)))
        and (system.group != "curve" or setting == "sarc-balanced")
        for seed in range(seeds or _usual_seeds(Run(setting, name, 0, quick)))
    ]
    if not runs:
        raise BiiscaError("Those systems do not run in those settings. Leave out --setting or --system.")
    return runs


def _is_usual(system: str, setting: str) -> bool:
    return SYSTEMS[system].group == "main" or setting in (["sarc-balanced"] if system in SARC_READINGS else _ABLATED)


def _usual_seeds(run: Run) -> int:
    """Three, but one for the learning curve and wherever a seed would cost FastText on SARC again."""
    shared = (None, replace(run, system_name="bi-isca").vectors_name)
    is_costly = run.system.group == "curve" or (run.corpus == "sarc" and run.vectors_name not in shared)
    return 1 if run.quick or is_costly else 3


def _check_names(kind: str, names: Sequence[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise BiiscaError(f"There is no {kind} {name!r}. Choose from {', '.join(known)}.")
