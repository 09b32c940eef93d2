"""Cleaning amplitudes of shape `(..., link, subcarrier, time)` (chapter 2)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def amplitude_of(csi: np.ndarray) -> np.ndarray:
    """Real CSI is already amplitude, and may be negative if it was published in decibels."""
    return np.abs(csi) if np.iscomplexobj(csi) else csi


def to_db(amplitude: np.ndarray) -> np.ndarray:
    """Decibels. Exact zeros are shown 80 dB below the peak, not at minus infinity."""
    floor = 1e-4 * amplitude.max()
    return 20 * np.log10(np.maximum(amplitude, floor))


def remove_gain(amplitude: np.ndarray) -> np.ndarray:
    """Give every packet the same total power, which undoes automatic gain control."""
    level = np.sqrt(np.square(amplitude).mean(axis=(-3, -2), keepdims=True))
    return amplitude / np.where(level > 0, level, 1)


def remove_static(values: np.ndarray) -> np.ndarray:
    """What is left once each subcarrier's time average is taken away: the moving part."""
    return values - values.mean(axis=-1, keepdims=True)


def hampel(amplitude: np.ndarray, reach: int = 5, threshold: float = 3.0) -> np.ndarray:
    """Replace outliers by the median of the packets within `reach` of them."""
    padding = [(0, 0)] * (amplitude.ndim - 1) + [(reach, reach)]
    neighbours = sliding_window_view(np.pad(amplitude, padding, "reflect"), 2 * reach + 1, axis=-1)
    middle = np.median(neighbours, axis=-1, keepdims=True)
    median, distances = middle.squeeze(-1), np.abs(neighbours - middle)
    # For Gaussian noise, 1.4826 times the median absolute deviation is the standard deviation.
    deviation = 1.4826 * np.median(distances, axis=-1)
    is_outlier = np.abs(amplitude - median) > threshold * deviation
    return np.where(is_outlier, median, amplitude)


def lone_packets(amplitude: np.ndarray) -> np.ndarray:
    """Which packets are far from both neighbours, while those two are close to each other."""
    lone = np.zeros(amplitude.shape[-1], bool)
    if len(lone) >= 3:
        near, across = (_distances(amplitude, lag) for lag in (1, 2))
        usual, nearest = np.median(near), np.minimum(near[:-1], near[1:])
        gap = np.maximum(across, usual)
        lone[1:-1] = nearest > 3 * gap
    return lone


def _distances(amplitude: np.ndarray, lag: int) -> np.ndarray:
    later, earlier = amplitude[..., lag:], amplitude[..., :-lag]
    squares = np.square(later - earlier)
    return np.sqrt(squares.sum(axis=(0, 1)))


def lit_subcarriers(amplitude: np.ndarray, within_db: float = 22.0) -> np.ndarray:
    """Which subcarriers of a capture usually carry signal. A packet may not fill its channel."""
    typical = to_db(np.median(amplitude, axis=-1).max(axis=0))
    return typical > np.percentile(typical, 90) - within_db
