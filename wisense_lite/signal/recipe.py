"""From a raw capture to clips that a network can take, the same way every time (chapter 15)."""

import math
from dataclasses import dataclass, replace

import numpy as np

from wisense_lite.errors import WisenseError
from wisense_lite.signal.amplitude import lone_packets, remove_gain
from wisense_lite.signal.containers import Capture
from wisense_lite.signal.timing import (
    describe_gaps,
    lost_share,
    one_packet_a_tick,
    packet_rate,
    resample,
    stretches,
)

FEWEST_PACKETS = 40  # in a clip; fewer would not make a spectrum
_SLOWEST_SHARE = 0.9  # of a recipe's `thinned_to`, for a capture that it will still take
_BLOCK = 2**14  # packets cleaned at a time, to spare memory


def clean(capture: Capture) -> Capture:
    """Amplitude with gain control undone, and without packets that are unlike both neighbours."""
    # Some ESP32 logs lack subcarrier 1, so none keeps it, and all have the same shape.
    rows = (capture.subcarriers != 1) | (capture.format != "esp32")
    parts, times = [], []
    for start in range(0, len(capture.times), _BLOCK):
        block = np.abs(capture.csi[..., start : start + _BLOCK])
        amplitude = remove_gain(block[:, rows])
        kept = ~lone_packets(amplitude) & amplitude.any(axis=(0, 1))
        parts.append(amplitude[..., kept])
        times.append(capture.times[start : start + _BLOCK][kept])
    csi, subcarriers = np.concatenate(parts, axis=-1), capture.subcarriers[rows]
    return replace(capture, csi=csi, subcarriers=subcarriers, times=np.concatenate(times))


@dataclass(frozen=True)
class Recipe:
    """What a capture must be like, and how it is cut. A saved model keeps its recipe."""

    format: str
    links: int
    subcarriers: tuple[int, ...]
    rate: float  # packets a second, after resampling
    packets: int  # in a clip
    transmitter: str | None = None
    thinned_to: float | None = None  # packets a second, before resampling; None keeps them all

    def __post_init__(self) -> None:
        if not (0 < self.rate < math.inf and self.packets >= FEWEST_PACKETS):
            raise WisenseError(
                f"A clip needs {FEWEST_PACKETS} packets or more, and these would have "
                f"{self.packets} at {self.rate:g} a second. Use longer captures or clips."
            )

    def clips(self, cleaned: Capture) -> tuple[np.ndarray, np.ndarray]:
        """`(clip, link, subcarrier, time)`, and the second at which each clip starts.

        Clips overlap by half or more. They cover each unbroken stretch, and never span a gap.
        """
        own_rate = self._check(cleaned)
        clips, starts = [], []
        for stretch in stretches(cleaned.times):
            values, times = cleaned.csi[..., stretch], cleaned.times[stretch]
            if (times[-1] - times[0]) * self.rate < self.packets - 1:
                continue
            if self.thinned_to:
                # Averaging and interpolation smooth the noise, by an amount that would give away
                # each capture's own rate. So all captures are first put on one beat.
                picks = one_packet_a_tick(times, self.thinned_to)
                one_clip = math.ceil(self.packets * self.thinned_to / self.rate) + 1
                values = values[..., picks[: max(picks.argmax() + 1, one_clip)]]  # no idle repeats
                times = times[0] + np.arange(values.shape[-1]) / self.thinned_to
            # Averaging keeps fast changes from turning up as slow ones.
            together = int((self.thinned_to or own_rate) / self.rate + 0.1)
            values, times = (_averaged(x, together) for x in (values, times))
            even = resample(values, times, self.rate, longest_gap=math.inf).astype(np.float32)
            if (spare := even.shape[-1] - self.packets) >= 0:
                count = 1 + math.ceil(2 * spare / self.packets)
                for first in np.linspace(0, spare, count).round().astype(int):
                    clips.append(even[..., first : first + self.packets])
                    starts.append(times[0] + first / self.rate)
        if not clips:
            longest = longest_stretch(cleaned.times)
            raise WisenseError(
                f"its longest unbroken stretch is {longest:.2f} s, and a clip needs just over "
                f"{self.packets / self.rate:.2f} s. Record for longer, or train on shorter clips"
            )
        return np.stack(clips), np.array(starts)

    def _check(self, cleaned: Capture) -> float:
        if layout(cleaned) != (self.format, self.links, self.subcarriers):
            raise WisenseError(
                f"it is {cleaned.format} with {len(cleaned.csi)} × {len(cleaned.subcarriers)} "
                f"links × subcarriers, and the others are {self.format} with {self.links} × "
                f"{len(self.subcarriers)}. Use the same card, antennas and bandwidth throughout"
            )
        needed = max(self.rate / 2, _SLOWEST_SHARE * (self.thinned_to or 0))
        if (own_rate := packet_rate(cleaned.times)) < needed:
            raise WisenseError(
                f"it has {round(own_rate, 1):g} packets a second, too few: it needs {needed:g}. "
                "Record it again, or train on captures as slow, with a rate to match"
            )
        return own_rate


def layout(capture: Capture) -> tuple[str, int, tuple[int, ...]]:
    return capture.format, len(capture.csi), tuple(capture.subcarriers.tolist())


def longest_stretch(times: np.ndarray) -> float:
    return max((float(np.ptp(times[stretch])) for stretch in stretches(times)), default=0.0)


def describe_holes(cleaned: Capture) -> str:
    many, lost = cleaned.dropped > max(1, len(cleaned.times) / 20), lost_share(cleaned.times)
    notes = [
        f"{gaps}, which no clip spans" if (gaps := describe_gaps(cleaned.times)) else "",
        f"{cleaned.dropped} packets were damaged or unlike the rest" if many else "",
        f"short holes take up {lost:.0%} of it, filled from nearby packets" if lost > 0.05 else "",
    ]
    return "; ".join(filter(None, notes))


def _averaged(values: np.ndarray, count: int) -> np.ndarray:
    if count < 2 or values.shape[-1] < 2 * count:
        return values
    whole = values[..., : values.shape[-1] // count * count]
    return whole.reshape(*values.shape[:-1], -1, count).mean(axis=-1)
