"""Putting unevenly timed packets on a regular clock, and filtering along it (chapter 2)."""

from itertools import accumulate

import numpy as np

from wisense_lite.errors import WisenseError

_FURTHEST_AHEAD = 10  # packets


def stretches(times: np.ndarray) -> list[slice]:
    """Runs of packets with no long gap. A clock that jumps back also ends a run."""
    ends = [*(np.flatnonzero(_is_gap(np.diff(times))) + 1).tolist(), len(times)]
    return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False) if end]


def packet_rate(times: np.ndarray) -> float:
    """Packets a second, not counting long gaps. It is 0 if the clock stands still."""
    usual = _waits_without_gaps(times)
    return float(len(usual) / usual.sum()) if usual.sum() else 0.0


def long_gaps(times: np.ndarray) -> list[tuple[float, float]]:
    """When each began and how long it lasted, in seconds."""
    waits = np.diff(times)
    return [(float(times[at]), float(waits[at])) for at in np.flatnonzero(_is_gap(waits))]


def describe_gaps(times: np.ndarray) -> str:
    if not (gaps := long_gaps(times)):
        return ""
    start, length = max(gaps, key=lambda gap: abs(gap[1]))
    count = "1 gap," if len(gaps) == 1 else f"{len(gaps)} gaps, the longest"
    return f"{count} of {length:.2f} s at {start:.2f} s"


def resample(
    values: np.ndarray, times: np.ndarray, rate: float, longest_gap: float = 1.0
) -> np.ndarray:
    """Interpolate amplitude or cleaned phase to `rate` samples a second, from the first packet.

    Nothing is filtered out, so choose a rate near the packets' own.
    """
    gaps = np.diff(times)
    if len(gaps) == 0 or gaps.min() < 0:
        raise WisenseError("Resampling needs two packets or more, in order of time.")
    if gaps.max() > longest_gap:
        raise WisenseError(
            f"No packet arrived for {gaps.max():.2f} s after {times[gaps.argmax()]:.2f} s. "
            f"Cut the capture there, or raise longest_gap from {longest_gap} s to bridge it."
        )
    position = _positions(times, rate)
    before = np.minimum(position.astype(int), len(times) - 2)
    share = position - before
    return values[..., before] * (1 - share) + values[..., before + 1] * share


def one_packet_a_tick(times: np.ndarray, rate: float) -> np.ndarray:
    """Which packet to use at each tick of a regular clock. None is blended, so noise stays white.

    It is the nearest, or if that is taken, the next. Only where packets are so scarce that this
    would run too far ahead, or past the end, is one used twice.
    """
    nearest = _positions(times, rate).round().astype(int).tolist()
    picks = accumulate(nearest, lambda last, near: min(max(near, last + 1), near + _FURTHEST_AHEAD))
    return np.fromiter(picks, int).clip(max=len(times) - 1)


def lost_share(times: np.ndarray) -> float:
    """The share of the time spent in holes: far longer than the mean wait, but not long gaps."""
    usual = _waits_without_gaps(times)
    return float(usual[usual > 8 * usual.mean()].sum() / usual.sum()) if usual.sum() else 0.0


def band_pass(values: np.ndarray, rate: float, low: float, high: float) -> np.ndarray:
    """Keep changes between `low` and `high` hertz. Filtering both ways adds no delay."""
    from scipy.signal import butter, sosfiltfilt  # slow to import

    return sosfiltfilt(butter(2, [low, high], "bandpass", fs=rate, output="sos"), values, axis=-1)


def _positions(times: np.ndarray, rate: float) -> np.ndarray:
    """Where each tick of a regular clock falls, counted in packets."""
    clock = times[0] + np.arange(int((times[-1] - times[0]) * rate) + 1) / rate
    return np.interp(clock, times, np.arange(len(times)))


def _waits_without_gaps(times: np.ndarray) -> np.ndarray:
    waits = np.diff(times)
    return waits[~_is_gap(waits)]


def _is_gap(waits: np.ndarray) -> np.ndarray:
    """Over 0.3 s, which could hide a gesture, and over five times the usual wait."""
    usual = np.median(waits) if len(waits) else 0
    return (waits < 0) | (waits > max(0.3, 5 * usual))
