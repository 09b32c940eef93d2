"""The two shapes that CSI comes in: one capture, and a labelled set of recordings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from einops import rearrange

from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.amplitude import amplitude_of

if TYPE_CHECKING:
    from wisense_lite.signal.recipe import Recipe


@dataclass(frozen=True, repr=False, eq=False)
class Capture:
    """One file from one WiFi card."""

    csi: np.ndarray  # complex, (link, subcarrier, time)
    subcarriers: np.ndarray  # signed indices, ascending
    times: np.ndarray  # seconds from the first packet
    format: str
    dropped: int  # records that were damaged, or laid out unlike the rest
    source: Source
    transmitter: str | None = None  # its MAC address, if the file gives one

    def __repr__(self) -> str:
        return f"<Capture {self.source.name}: {self.format}, {self.csi.shape}>"


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """Recordings of equal shape, each with a label."""

    csi: np.ndarray  # (recording, link, subcarrier, time); real if only amplitude was published
    labels: np.ndarray  # an index into `classes` for each recording
    classes: tuple[str, ...]
    subcarriers: np.ndarray
    rate: float | None  # packets a second, if known and even
    source: Source
    groups: dict[str, np.ndarray] = field(default_factory=dict)  # person, room... per recording
    uplink: np.ndarray | None = None  # the same moments, measured in the other direction
    recipe: "Recipe | None" = None  # how it was made from raw captures, if that can be repeated

    def __post_init__(self) -> None:
        if self.csi.ndim != 4 or len(self.csi) != len(self.labels):
            raise WisenseError(
                f"{self.source.name}: CSI must be (recording, link, subcarrier, time) with one "
                f"label a recording; got shape {self.csi.shape} and {len(self.labels)} labels."
            )
        for csi in (self.csi, self.uplink):
            if csi is not None and (bad := csi.size - np.count_nonzero(np.isfinite(csi))):
                raise WisenseError(f"{self.source.name}: {bad} values are NaN or infinite.")

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, row: int) -> tuple[np.ndarray, int]:
        """One recording's amplitude and its label, as a PyTorch `DataLoader` expects."""
        return amplitude_of(self.csi[row]), int(self.labels[row])

    def __repr__(self) -> str:
        return f"<Dataset {self.source.name}: {self.csi.shape}, {len(self.classes)} classes>"

    @property
    def amplitude(self) -> np.ndarray:
        return amplitude_of(self.csi)

    @property
    def recordings(self) -> np.ndarray:
        """Which recording each row came from. Clips of one recording share it, and so do twins."""
        return self.groups.get("recording", np.arange(len(self)))

    def take(self, rows: np.ndarray | slice) -> "Dataset":
        """The chosen recordings. Each keeps its uplink twin, so a split never parts them."""
        return replace(
            self,
            csi=self.csi[rows],
            labels=self.labels[rows],
            groups={name: values[rows] for name, values in self.groups.items()},
            uplink=None if self.uplink is None else self.uplink[rows],
        )

    def split(self, **wanted: object) -> tuple["Dataset", "Dataset"]:
        """Recordings in the named groups, then all others: `data.split(person=[1, 2])`."""
        chosen, unknown = np.ones(len(self), dtype=bool), {}
        for name, values in wanted.items():
            if name not in self.groups:
                raise WisenseError(
                    f"{self.source.name} has no group {name!r}; it has {list(self.groups)}."
                )
            as_stored = str if self.groups[name].dtype.kind == "U" else None  # tables hold text
            chosen &= np.isin(self.groups[name], named := np.asarray(values, as_stored))
            # A mistyped person would stay in training. A range may overshoot, as a slice can.
            missing = np.setdiff1d(named, self.groups[name]).tolist()
            if missing and not isinstance(values, range):
                unknown[name] = missing
        if unknown or not chosen.any():
            present = {name: np.unique(self.groups[name]).tolist() for name in wanted}
            raise WisenseError(
                f"No recording has {unknown or wanted}. {self.source.name} has {present}."
            )
        return self.take(chosen), self.take(~chosen)

    def both_directions(self) -> "Dataset":
        """With each uplink counted as a recording of its own. Split first: twins go together."""
        if self.uplink is None:
            return self
        groups = {name: np.tile(values, 2) for name, values in self._traceable().items()}
        return replace(
            self,
            csi=np.concatenate([self.csi, self.uplink]),
            labels=np.tile(self.labels, 2),
            groups=groups | {"uplink": np.repeat([0, 1], len(self))},
            uplink=None,
        )

    def clips(self, packets: int) -> "Dataset":
        """Cut each recording into clips that do not overlap, and that remember their recording."""
        count = self.csi.shape[-1] // packets if packets > 0 else 0
        if count == 0:
            raise WisenseError(f"Clips of {packets} do not fit in {self.csi.shape[-1]} packets.")

        def cut(csi: np.ndarray) -> np.ndarray:
            return rearrange(csi[..., : count * packets], "r l s (n t) -> (r n) l s t", n=count)

        return replace(
            self,
            csi=cut(self.csi),
            labels=self.labels.repeat(count),
            groups={name: values.repeat(count) for name, values in self._traceable().items()},
            recipe=None,
            uplink=None if self.uplink is None else cut(self.uplink),
        )

    def map(self, transform: Callable[[np.ndarray], np.ndarray]) -> "Dataset":
        """The same recordings, with a function applied to the CSI in each direction."""
        uplink = None if self.uplink is None else transform(self.uplink)
        return replace(self, csi=transform(self.csi), uplink=uplink, recipe=None)

    def _traceable(self) -> dict[str, np.ndarray]:
        return self.groups | {"recording": self.recordings}
