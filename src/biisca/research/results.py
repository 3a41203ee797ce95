"""Finished runs, gathered over their seeds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from biisca.analysis.metrics import TITLES
from biisca.research.records import Record
from biisca.research.splits import HONEST, LEAKY, SETTINGS
from biisca.research.systems import SYSTEMS

Part = Literal["validation", "test"]


@dataclass(frozen=True)
class Spread:
    """A figure over seeds, in percent."""

    mean: float
    deviation: float | None  # the sample standard deviation; None for one seed

    @classmethod
    def of(cls, shares: Iterable[float]) -> Spread:
        """From shares between 0 and 1."""
        values = 100 * np.array(list(shares))
        return cls(float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None)

    def __str__(self) -> str:
        return f"{self.mean:.1f}" if self.deviation is None else f"{self.mean:.1f} ± {self.deviation:.1f}"


class Results:
    """Each system's runs in each setting. A leaky run counts only once its honest twin has finished."""

    def __init__(self, records: list[Record]) -> None:
        honest = {(record.system, record.seed) for record in records if record.setting == HONEST}
        self.quick = any(record.quick for record in records)
        self._runs: dict[tuple[str, str], list[Record]] = {}
        for record in sorted(records, key=lambda record: record.seed):
            if record.setting != LEAKY or (record.system, record.seed) in honest:
                self._runs.setdefault((record.setting, record.system), []).append(record)

    def runs(self, setting: str, system: str) -> list[Record]:
        """By seed; empty if none has finished."""
        return self._runs.get((setting, system), [])

    def systems(self, setting: str, *groups: str) -> list[str]:
        """The systems that have run in a setting, of these groups or of any."""
        return [
            name
            for name, system in SYSTEMS.items()
            if self.runs(setting, name) and system.group in (groups or [system.group])
        ]

    def settings(self, *groups: str) -> list[str]:
        """The settings in which a system of these groups, or any system, has run."""
        return [setting for setting in SETTINGS if self.systems(setting, *groups)]

    def figure(self, setting: str, system: str, metric: str, part: Part = "test") -> Spread:
        """One metric of a system that has run."""
        return Spread.of(getattr(record, part)[metric] for record in self.runs(setting, system))

    def chosen(self, setting: str, systems: list[str]) -> str:
        """The system with the best validation macro F1, over the seeds that all share. No test figure has a say."""
        shared = set.intersection(*({record.seed for record in self.runs(setting, name)} for name in systems))
        return max(
            systems,
            key=lambda name: sum(run.validation["f1_macro"] for run in self.runs(setting, name) if run.seed in shared),
        )

    def curve(self, system: str) -> list[tuple[int, str]]:
        """A learning curve on balanced SARC: each point's training pairs and its system, the fewest first."""
        names = [name for name in self.systems("sarc-balanced") if system in (name, SYSTEMS[name].curve)]
        return sorted((self.runs("sarc-balanced", name)[0].training_pairs, name) for name in names)

    def rows(self) -> Iterator[list[Any]]:
        """A header, then every run's figures."""
        parts: tuple[Part, ...] = ("validation", "test")
        columns = [(part, metric) for part in parts for metric in TITLES]
        yield ["setting", "system", "seed", "training_pairs", "test_replies_in_train", *map("_".join, columns)]
        for setting in self.settings():
            for run in (run for system in self.systems(setting) for run in self.runs(setting, system)):
                figures = [run.test_replies_in_train, *(getattr(run, part)[metric] for part, metric in columns)]
                yield [setting, run.system, run.seed, run.training_pairs, *(round(value, 5) for value in figures)]
