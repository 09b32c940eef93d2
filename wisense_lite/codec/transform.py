"""The transform codec: rotate, round, and count. It needs no training (chapter 13).

It works on frames `(frame, link, subcarrier, time)`, real or complex. Every transform in it is a
rotation, so the error made in rounding is exactly the error in the result.
"""

import struct
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from wisense_lite.codec import entropy
from wisense_lite.codec.rotation import MOST_MIRRORS, find_mirrors, reflect
from wisense_lite.signal.amplitude import amplitude_of, remove_static

FINEST_NMSE = -80  # decibels; this keeps every number within the entropy coder's range
_NOTCHES = 256  # a step is stored as a whole number of these to each doubling
_SIZES = struct.Struct("<BII")


class Coded(NamedTuple):
    """All that the decoder is told, in whole numbers."""

    notches: np.ndarray  # (frame,): each frame's step
    mirrors: np.ndarray  # (mirror, channel): the rotation across links and subcarriers
    numbers: np.ndarray  # (frame, channel, frequency): the rounded coefficients


def encode(frames: np.ndarray, allowed_error: float | None = None) -> Coded:
    """With no limit on the sum of squared errors, each frame's step is set by its own movement."""
    if allowed_error is None:
        steps = np.maximum(motion(frames) / 16, 10 ** (FINEST_NMSE / 20) * _rms(frames))
    else:  # a first guess, since rounding to a step makes an error of about step² / 12
        steps = np.full(len(frames), np.sqrt(8 * allowed_error / frames.size))
    notches = np.round(_NOTCHES * np.log2(np.maximum(steps, 1e-22))).astype(np.int32)
    coefficients = cosines(frames / _steps(notches))
    mirrors = find_mirrors(coefficients)
    coefficients = _as_real(reflect(mirrors, coefficients))
    sizes, wider = np.abs(coefficients), 0
    lean = lean_to_zero(sizes)
    if allowed_error is not None:
        wider = _widest_step(sizes, lean, allowed_error / float(_steps(notches).flat[0]) ** 2)
    numbers = np.copysign(quantise(sizes, lean, 2 ** (wider / _NOTCHES)), coefficients)
    return Coded(notches + wider, mirrors, numbers.astype(np.int32))


def decode(coded: Coded, shape: tuple[int, ...]) -> np.ndarray:
    """The frames, given their shape."""
    coefficients = _from_real(coded.numbers, np.iscomplexobj(coded.mirrors))
    coefficients = reflect(coded.mirrors, coefficients, back=True).reshape(shape)
    return fft.idctn(coefficients, axes=(-2, -1), norm="ortho") * _steps(coded.notches)


def cosines(frames: np.ndarray) -> np.ndarray:
    """A cosine transform along subcarriers and along time, as `(frame, channel, frequency)`."""
    return fft.dctn(frames, axes=(-2, -1), norm="ortho").reshape(len(frames), -1, frames.shape[-1])


def lean_to_zero(sizes: np.ndarray) -> np.ndarray:
    """Among zeros, one more zero is almost free and a 1 is dear. So lean most where it is quiet."""
    return 0.1 / ndimage.uniform_filter1d(sizes, 31).clip(1e-6, np.inf)


def quantise(sizes: np.ndarray, lean: np.ndarray, step: float) -> np.ndarray:
    """Whole numbers of steps. With no lean, this is ordinary rounding."""
    steps = (0.5 - lean * step).clip(0, 0.5)
    steps += sizes / step
    return np.floor(steps, out=steps)


def motion(frames: np.ndarray) -> np.ndarray:
    """How far each frame's amplitudes stray from their time average, not counting gain control."""
    amplitude = amplitude_of(frames)
    gain = np.sqrt(np.square(amplitude).mean((1, 2), keepdims=True))
    steady = amplitude * (gain.mean(-1, keepdims=True) / np.where(gain > 0, gain, 1))
    return np.minimum(*(_rms(remove_static(x)) for x in (amplitude, steady)))


def to_bytes(coded: Coded) -> bytes:
    notches = entropy.pack(np.diff(coded.notches, prepend=0)[None, :, None])
    mirrors = entropy.pack(_as_real(coded.mirrors.T[None]))
    sizes = _SIZES.pack(len(coded.mirrors), len(notches), len(mirrors))
    return sizes + notches + mirrors + entropy.pack(coded.numbers)


def from_bytes(content: bytes, shape: tuple[int, ...], is_complex: bool) -> Coded:
    frames, links, subcarriers, packets = shape
    rows = links * subcarriers * (2 if is_complex else 1)
    count, *lengths = _SIZES.unpack_from(content)
    if count > MOST_MIRRORS:
        raise ValueError(f"{count} mirrors")
    first, second, third = np.cumsum([_SIZES.size, *lengths])
    notches = entropy.unpack(content[first:second], (1, frames, 1)).cumsum()
    mirrors = _from_real(entropy.unpack(content[second:third], (1, rows, count)), is_complex)
    return Coded(notches, mirrors[0].T, entropy.unpack(content[third:], (frames, rows, packets)))


def _widest_step(sizes: np.ndarray, lean: np.ndarray, allowed_error: float) -> int:
    """By how many notches the step can grow, with its error still within what is allowed."""
    low, high = -2 * _NOTCHES, 14 * _NOTCHES
    sizes, lean, settled = sizes.ravel(), lean.ravel(), 0.0
    while high - low > 1:
        middle = (low + high) // 2 if high - low < 4 * _NOTCHES else low + 2 * _NOTCHES
        step = 2 ** (middle / _NOTCHES)
        error = sizes - quantise(sizes, lean, step) * step
        if settled + float(error @ error) > 0.998 * allowed_error:  # room for float32's rounding
            high = middle
            continue
        low, zero = middle, sizes < step / 2
        if zero.sum() > zero.size / 2:  # they round to zero at every wider step too: set them aside
            settled += float(np.square(sizes) @ zero)
            sizes, lean = sizes.compress(~zero), lean.compress(~zero)
    return low


def _steps(notches: np.ndarray) -> np.ndarray:
    return np.exp2(notches / _NOTCHES).astype(np.float32).reshape(-1, 1, 1, 1)


def _as_real(values: np.ndarray) -> np.ndarray:
    """Each complex channel becomes two real ones, side by side."""
    if not np.iscomplexobj(values):
        return values
    frames, channels, columns = values.shape
    return np.stack([values.real, values.imag], axis=2).reshape(frames, 2 * channels, columns)


def _from_real(numbers: np.ndarray, is_complex: bool) -> np.ndarray:
    values = numbers.astype(np.float32, order="C")
    return values[:, 0::2] + 1j * values[:, 1::2] if is_complex else values


def _rms(frames: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(np.abs(frames)).mean((1, 2, 3)))
