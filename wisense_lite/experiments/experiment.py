"""What an experiment is."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

# Of CAPC's, a table has several seeds and every split, and an ablation has one of each and fewer
# steps. A look examines the table's first encoders, and "people" holds each person out in turn.
# SwinFi's differ in the data that they need, and a formula needs none.
Kind = Literal["table", "transfer", "ablation", "look", "people", "amplitude", "complex", "formula"]


class Experiment(NamedTuple):
    title: str
    trials: Callable[[Any], Iterator[Any]]  # from a plan to the jobs that it needs
    kind: Kind
    by: tuple[str, ...] = ("shots",)  # what a summary's rows differ in, besides the method
