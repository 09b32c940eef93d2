"""From a capture or an array to a compressed file (chapter 13)."""

import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wisense_lite.codec import transform
from wisense_lite.codec.container import write_blocks
from wisense_lite.codec.layout import Chunk, Header, pack_times
from wisense_lite.data.readers import read_capture
from wisense_lite.errors import WisenseError
from wisense_lite.signal.amplitude import amplitude_of
from wisense_lite.signal.containers import Capture
from wisense_lite.storage import atomically, refuse_existing

if TYPE_CHECKING:  # it brings in PyTorch, which the default codec does without
    from wisense_lite.codec.latent import LatentCodec

_RANGE = (1e-15, 1e15)  # of a chunk's largest value, so that float32 can hold the squares


class Report(NamedTuple):
    size: int  # of the file, in bytes
    ratio: float  # against the same array in float32 or complex64
    nmse: float | None  # measured by decoding, in decibels; None if the model has no decoder


def compress(
    source: str | Path | Capture | ArrayLike,
    target: str | Path,
    nmse: float | None = None,
    amplitude: bool = False,
    model: "LatentCodec | None" = None,
    overwrite: bool = False,
) -> Report:
    """Compress a capture or an array, or a file that holds one.

    The error is at most `nmse` decibels. By default it is set well below the movement instead.
    With `amplitude`, phase is left out. With a `model`, SwinFi does the work.
    """
    _check_settings(nmse, model)
    refuse_existing(target := Path(target).expanduser(), overwrite, source)
    array, capture = _open(source)
    if capture is not None and capture.dropped > 1:  # one is usual: the last, cut short
        note = f"{capture.dropped} records were damaged or unlike the rest, and are left out."
        warnings.warn(note, stacklevel=2)
    totals = np.zeros(2)  # the energy of the error, and of the signal

    def blocks(header: Header) -> Iterator[bytes]:
        yield header.to_bytes()
        for chunk in header.chunks():
            values = _values(array(), chunk, header, amplitude)
            content, error, energy = _encode(values, chunk, nmse, model)
            totals[:] += error, energy
            if capture is not None:
                yield pack_times(capture.times[chunk.packets])
            yield content

    try:
        header = _header(array(), capture, amplitude, model)
        with atomically(target) as unfinished:
            write_blocks(unfinished, blocks(header))
    except WisenseError as error:
        name = source if isinstance(source, str | Path) else "this array"
        raise WisenseError(f"Cannot compress {name}: {str(error).rstrip('.')}.") from None
    size = target.stat().st_size
    with np.errstate(divide="ignore"):  # any error in pure silence is infinitely large
        measured = float(10 * np.log10(totals[0] / totals[1])) if totals[0] else -np.inf
    ratio = array().size * header.dtype.itemsize / size
    return Report(size, ratio, None if np.isnan(measured) else measured)


def _encode(
    values: np.ndarray, chunk: Chunk, nmse: float | None, model: "LatentCodec | None"
) -> tuple[bytes, float, float]:
    """One chunk's bytes, the energy of the error found on decoding it, and its own energy."""
    frames, energy = chunk.to_frames(values), _energy(values)
    if model is not None:
        content = model.encode(frames)
        if not model.can_decode:
            return content, np.nan, energy
        rebuilt = model.decode(content, frames.shape)
        return content, _energy(values - chunk.from_frames(rebuilt)), energy
    allowed = None if nmse is None else energy * 10 ** (nmse / 10)
    for share in (1, 0.9, 0.5):  # the first nearly always does; only a measurement can be sure
        coded = transform.encode(frames, allowed and share * allowed)
        error = _energy(values - chunk.from_frames(transform.decode(coded, frames.shape)))
        if allowed is None or error <= 0.9995 * allowed:  # another machine may round differently
            return transform.to_bytes(coded), error, energy
    raise WisenseError(f"float32 is too coarse for an NMSE of {nmse} dB here. Ask for less")


def _open(
    source: str | Path | Capture | ArrayLike,
) -> tuple[Callable[[], np.ndarray], Capture | None]:
    """A way to get the array. A .npy file is mapped afresh each time, so it never fills memory."""
    if not isinstance(source, str | os.PathLike | Capture):
        array = np.asarray(source)
        return lambda: array, None
    if not isinstance(source, Capture) and _is_npy(path := Path(source).expanduser()):
        return lambda: _map(path), None
    capture = source if isinstance(source, Capture) else read_capture(source)
    return lambda: capture.csi, capture


def _is_npy(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(6) == b"\x93NUMPY"


def _map(path: Path) -> np.ndarray:
    try:
        return np.load(path, mmap_mode="r")
    except (ValueError, OverflowError, EOFError) as error:
        raise WisenseError(
            "it is cut short, or holds Python objects. Save a plain array with numpy.save"
        ) from error


def _header(
    array: np.ndarray, capture: Capture | None, amplitude: bool, model: "LatentCodec | None"
) -> Header:
    if array.dtype.kind not in "iufc":
        raise WisenseError(f"it holds {array.dtype}, not numbers")
    is_complex = array.dtype.kind == "c" and not amplitude
    if model is not None and is_complex:
        raise WisenseError("a SwinFi model cannot keep complex values. Ask for amplitude alone")
    steps = None if capture is None else np.diff(capture.subcarriers, prepend=0).tolist()
    return Header(
        array.shape, is_complex, capture is not None, steps, model.name if model else None
    )


def _values(array: np.ndarray, chunk: Chunk, header: Header, amplitude: bool) -> np.ndarray:
    values = (array if array.ndim == 4 else array[None])[chunk.recordings, ..., chunk.packets]
    if bad := values.size - np.count_nonzero(np.isfinite(values)):
        raise WisenseError(f"at least {bad} of its values are NaN or infinite. Fill them in first")
    largest = float(np.abs(values, dtype=float if values.dtype.kind in "iu" else None).max())
    if largest and not _RANGE[0] < largest < _RANGE[1]:
        raise WisenseError(f"its values reach {largest:g}. Scale them to lie within {_RANGE}")
    return np.ascontiguousarray(amplitude_of(values) if amplitude else values, header.dtype)


def _check_settings(nmse: float | None, model: "LatentCodec | None") -> None:
    if nmse is not None and model is not None:
        raise WisenseError("A SwinFi model has one quality, so choose either a model or an NMSE.")
    if nmse is not None and not transform.FINEST_NMSE <= nmse < 0:
        raise WisenseError(
            f"The NMSE is in decibels, from {transform.FINEST_NMSE} up to 0, such as -35; "
            f"got {nmse}."
        )


def _energy(values: np.ndarray) -> float:
    return float(np.square(np.abs(values)).sum(dtype=float))
