"""A box-shaped room, and the paths through it (chapter 1).

Positions are (x, y, z) in metres. Gains are relative to a direct path one metre long.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from wisense_lite.simulate.channel import Radio, sum_paths


class Body(NamedTuple):
    """Points that scatter the wave."""

    positions: np.ndarray  # (part, time, xyz)
    areas: np.ndarray  # radar cross-section of each part, in square metres


class Paths(NamedTuple):
    gains: np.ndarray  # (path, link, time)
    lengths: np.ndarray


@dataclass(frozen=True, eq=False)
class Room:
    """Walls, furniture, and two antennas for each link."""

    size: tuple[float, float, float]
    transmitters: np.ndarray  # (link, xyz), or one row for all links
    receivers: np.ndarray
    furniture: int = 12
    reflection: float = -0.4  # plaster and concrete return about 0.4 of the amplitude, inverted
    seed: int = 0

    def channel(self, body: Body, radio: Radio) -> np.ndarray:
        """The air between the antennas, `(link, subcarrier, time)`, before any electronics."""
        return sum_paths(*self.static_paths, radio) + sum_paths(*self.scattered_paths(body), radio)

    @cached_property
    def static_paths(self) -> Paths:
        """The direct path, up to two bounces off the six surfaces, and the furniture's echoes."""
        gains, lengths = [], []
        for bounces in product(range(-2, 3), repeat=3):
            if (count := np.abs(bounces).sum()) <= 2:
                length = _distance(self._mirrored(self.transmitters, bounces), self.receivers)
                gains.append(self.reflection**count / length)
                lengths.append(length)
        echoes = self.scattered_paths(self.furniture_points)
        return Paths(
            np.concatenate([np.array(gains)[..., None], echoes.gains]),
            np.concatenate([np.array(lengths)[..., None], echoes.lengths]),
        )

    @cached_property
    def furniture_points(self) -> Body:
        rng = np.random.default_rng(self.seed)
        positions = rng.uniform(0.05, (0.95, 0.95, 0.6), (self.furniture, 1, 3)) * self.size
        return Body(positions, areas=rng.uniform(0.2, 2.0, self.furniture))

    def scattered_paths(self, body: Body) -> Paths:
        """Antenna to part to antenna: directly, and with a bounce off the floor or the far wall."""
        sending, receiving = self.transmitters, self.receivers
        routes = [(sending, receiving, 1.0)]
        for surface in ((0, 0, -1), (0, 1, 0)):
            routes.append((self._mirrored(sending, surface), receiving, self.reflection))
            routes.append((sending, self._mirrored(receiving, surface), self.reflection))
        parts = body.positions[:, None]
        strength = np.sqrt(body.areas / (4 * np.pi))[:, None, None]  # the radar equation
        gains, lengths = [], []
        for start, end, loss in routes:
            there, back = _distance(start[:, None], parts), _distance(parts, end[:, None])
            gains.append(loss * strength / (there * back))
            lengths.append(there + back)
        return Paths(np.concatenate(gains), np.concatenate(lengths))

    def _mirrored(self, points: np.ndarray, bounces: tuple[int, ...]) -> np.ndarray:
        """A bounced path is as long as a straight one from the antenna's mirror image."""
        count, size = np.array(bounces), np.array(self.size)
        flipped = np.where(count % 2, size - points, points)
        return count * size + flipped


def antenna_row(centre: tuple[float, float, float], count: int = 1) -> np.ndarray:
    """Antennas side by side along y, 6 cm apart as on a laptop or router."""
    places = np.arange(count) - (count - 1) / 2
    offsets = np.outer(places, [0, 0.06, 0])
    return np.array(centre) + offsets


def _distance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # Not np.square: mypy takes many seconds to choose among its overloads here.
    x, y, z = ((a[..., axis] - b[..., axis]) ** 2 for axis in range(3))
    return np.sqrt(x + y + z)
