"""What the four parsers share. A capture file is a run of records, one for each packet."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wisense_lite.errors import WisenseError

ByteOrder = Literal["<", ">"]
COMMONEST = "commonest"  # in place of a transmitter's address
_BLOCK = 2048  # packets
NO_PACKETS = "it holds no complete packet with CSI. Check that packets were being sent"


class Packets(NamedTuple):
    csi: np.ndarray  # complex64, (time, link, subcarrier): the order in which files store it
    subcarriers: np.ndarray
    times: np.ndarray
    dropped: int
    transmitter: str | None = None  # only some cards record its address


def gather(content: bytes, starts: np.ndarray, length: int) -> np.ndarray:
    """`length` bytes from each of `starts`, one row each."""
    if len(starts) == 0:
        raise WisenseError(NO_PACKETS)
    return sliding_window_view(np.frombuffer(content, np.uint8), length)[starts]


def gather_fields(content: bytes, starts: np.ndarray, fields: np.dtype) -> np.ndarray:
    """The header at each of `starts`, with named fields."""
    return gather(content, starts, fields.itemsize).view(fields)[:, 0]


def at(content: bytes, starts: np.ndarray, length: int) -> Callable[[int], bytes]:
    """A way to get one row of `gather`, without copying them all."""
    return lambda row: content[starts[row] : starts[row] + length]


def in_blocks(unpack: Callable[[slice], np.ndarray], packets: int) -> np.ndarray:
    """Unpack a few packets at a time, so that working copies stay small however long the file."""
    first = unpack(slice(_BLOCK))
    if packets <= _BLOCK:
        return first
    csi = np.empty((packets, *first.shape[1:]), first.dtype)
    csi[:_BLOCK] = first
    for start in range(_BLOCK, packets, _BLOCK):
        csi[start : start + _BLOCK] = unpack(slice(start, start + _BLOCK))
    return csi


def usual(valid: np.ndarray, *layout: np.ndarray) -> np.ndarray:
    """Which records are valid and have the commonest layout. Each part of a layout is a byte."""
    if not valid.any():
        raise WisenseError(NO_PACKETS)
    key = sum(part.astype(np.int64) << 8 * place for place, part in enumerate(layout))
    keys, counts = np.unique(np.asarray(key)[valid], return_counts=True)
    return valid & (key == keys[counts.argmax()])


def from_transmitter(addresses: Sequence[bytes], wanted: str | None) -> np.ndarray:
    """Which records to keep. Each transmitter has its own channel, so they are never mixed."""
    counts = Counter({address.hex(":"): count for address, count in Counter(addresses).items()})
    if wanted == COMMONEST:
        wanted = max(counts, key=counts.__getitem__, default=None)
    if wanted is None and len(counts) <= 1:
        return np.ones(len(addresses), dtype=bool)
    if wanted is None or wanted.lower() not in counts:
        heard = ", ".join(f"{address} ({count})" for address, count in counts.most_common(8))
        raise WisenseError(f"choose a transmitter from those it holds: {heard}")
    return np.array([address.hex(":") == wanted.lower() for address in addresses])


def refuse_transmitter(transmitter: str | None) -> None:
    if transmitter is not None:
        raise WisenseError("a transmitter can be chosen only in Nexmon and ESP32 captures")


def as_complex(pairs: np.ndarray) -> np.ndarray:
    """Complex numbers from a last axis of (real, imaginary)."""
    return np.ascontiguousarray(pairs, dtype=np.float32).view(np.complex64)[..., 0]
