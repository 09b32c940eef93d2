"""A claim, and the three ways in which a result can bear on one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from wisense_lite.experiments.intervals import CHANCES


@dataclass(frozen=True)
class Lead:
    """One value of a column scores better than each of its rivals, or within `allowance` of it."""

    column: str
    winner: Any
    rivals: Sequence[Any]
    among: dict[str, Any] = field(default_factory=dict)
    score: str = "accuracy"
    allowance: float = 0

    def compared(self, rows: pd.DataFrame) -> pd.DataFrame:
        return _only(rows, self.among | {self.column: [self.winner, *self.rivals]})

    def values(self, rows: pd.DataFrame) -> pd.DataFrame | None:
        """The paired lead over the strongest rival, for each seed, draw and person."""
        sides = {name: _by_chance(own, self.score) for name, own in rows.groupby(self.column)}
        if self.winner not in sides or len(sides) == 1:
            return None
        ours, sign = sides.pop(self.winner), -1 if "NMSE" in self.score else 1
        pairs = [ours.merge(rival.rename(columns={"value": "rival"})) for rival in sides.values()]
        leads = [pair.assign(value=sign * (pair["value"] - pair["rival"])) for pair in pairs]
        return min(leads, key=lambda lead: lead["value"].mean())


@dataclass(frozen=True)
class Level:
    """A score is as high as printed. Only the paper's own data can say."""

    among: dict[str, Any]
    score: str = "accuracy"

    def compared(self, rows: pd.DataFrame) -> pd.DataFrame:
        return _only(rows, self.among)

    def values(self, rows: pd.DataFrame) -> pd.DataFrame | None:
        return _by_chance(rows, self.score) if len(rows) else None


class Fact(NamedTuple):
    """A quantity that involves no draw of labels is above a threshold."""

    measure: Callable[[pd.DataFrame], float]
    above: float
    meaning: str


class Arithmetic(NamedTuple):
    """A number worked out again from the paper's own tables."""

    how: str
    value: float


class Claim(NamedTuple):
    where: str
    words: str
    experiment: str
    chapter: int
    test: Lead | Level | Fact | None  # None for a picture of the paper's own data
    printed: float | None = None
    arithmetic: Arithmetic | None = None
    also: Sequence[str] = ()  # smaller experiments that make the same comparison

    @property
    def follows(self) -> bool | None:
        """Whether the printed number is what the paper's tables give, to the digits printed."""
        if self.printed is None or self.arithmetic is None:
            return None
        digits = len(f"{self.printed:g}".partition(".")[2])
        return bool(abs(self.arithmetic.value - self.printed) <= 0.51 * 10**-digits)


def _only(rows: pd.DataFrame, among: dict[str, Any]) -> pd.DataFrame:
    return rows[rows[list(among)].isin(among).all(axis=1)]


def _by_chance(rows: pd.DataFrame, score: str) -> pd.DataFrame:
    chances = [name for name in CHANCES if name in rows and rows[name].notna().any()]
    return rows.groupby(chances)[score].mean().rename("value").reset_index()
