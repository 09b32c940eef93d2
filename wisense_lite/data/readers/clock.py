"""Packets' times, in microseconds. A card counts them in 32 bits, which wrap every 72 minutes."""

from collections.abc import Callable, Hashable

import numpy as np

_LONGEST_WAIT_AT_A_WRAP = 60_000_000
_PAUSE_AT_A_RESTART = 1_000_000


def elapsed(clock: np.ndarray, bits: int = 32) -> np.ndarray:
    """Seconds since the first packet.

    A clock that falls, far from its wrap, was restarted. Nothing says how long that took, so we
    leave a pause that is just long enough to count as a gap.
    """
    changes = np.diff(clock.astype(np.int64))
    steps = changes % 2**bits
    if (restarts := (changes < 0) & (steps > _LONGEST_WAIT_AT_A_WRAP)).any():
        steps[restarts] = 0
        steps[restarts] = max(_PAUSE_AT_A_RESTART, 10 * np.median(steps))
    return np.concatenate([[0], steps.cumsum()]) / 1e6


def signed_steps(clock: np.ndarray, bits: int = 32) -> np.ndarray:
    """From each reading to the next, by the shorter way round."""
    half = 2 ** (bits - 1)
    return (np.diff(clock.astype(np.int64)) + half) % 2**bits - half


def _first_copies(clock: np.ndarray, record: Callable[[int], Hashable]) -> np.ndarray:
    """Which records are not a repeat of an earlier one. Only those that share a time are read."""
    keep = np.ones(len(clock), bool)
    if (clock[1:] <= clock[:-1]).any():
        _, moment, counts = np.unique(clock, return_inverse=True, return_counts=True)
        firsts: dict[int, int] = {}
        for row in np.flatnonzero(counts[moment] > 1).tolist():
            keep[row] = firsts.setdefault(hash(record(row)), row) == row
    return keep


def in_sequence(clock: np.ndarray, record: Callable[[int], Hashable], bits: int = 32) -> np.ndarray:
    """The first copies, less any whose time is garbled: not between its neighbours' times."""
    keep = _first_copies(clock, record)
    steps = signed_steps(clock[keep], bits)
    before, after = steps[:-1], steps[1:]
    strays = (np.minimum(before, after) < 0) & (before + after >= 0)
    keep[np.flatnonzero(keep)[1:-1][strays]] = False
    return keep
