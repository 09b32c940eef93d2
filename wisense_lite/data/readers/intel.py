"""The Linux 802.11n CSI Tool's log for the Intel 5300.

A record is a big-endian length, a code and a body. A CSI body is a header, then for each of 30
subcarriers 3 unused bits and a signed byte each for the real and imaginary part of every link.
"""

import re

import numpy as np

from wisense_lite.data.readers import clock, records
from wisense_lite.data.readers.framing import Framing, find_records
from wisense_lite.signal.subcarriers import INTEL

_CSI_CODE = 0xBB
_HEADER = np.dtype(
    [
        ("record_length", ">u2"),
        ("code", "u1"),
        ("clock", "<u4"),
        ("count", "V2"),
        ("spare", "<u2"),
        ("receivers", "u1"),
        ("streams", "u1"),
        ("rssi", "u1", 3),
        ("noise", "i1"),
        ("agc", "u1"),
        ("antenna_order", "u1"),
        ("csi_length", "<u2"),
        ("rate", "<u2"),
    ]
)
_RATE_IS_40MHZ = 0x800
_LONGEST_REPLAY = 32  # packets; real ones have up to ten, and a longer run is a joined recording
# The code, one to three antennas at each end, and a length of CSI that some such pair gives.
_CSI_LENGTHS = (re.escape((60 * links + 12).to_bytes(2, "little")) for links in (1, 2, 3, 4, 6, 9))
_MARK = rb"\xbb.{8}[\x01-\x03]{2}.{6}(?:%b)" % b"|".join(_CSI_LENGTHS)
_FRAMING = Framing(">H", uncounted=2, smallest=3, mark=_MARK, mark_at=2)


def recognises(content: bytes) -> bool:
    starts, _ = find_records(opening := content[: 2**16], 0, _FRAMING)
    marks = [mark.start() - _FRAMING.mark_at for mark in re.finditer(_MARK, opening, re.S)]
    # A file that begins part-way through a record must show several whole ones.
    return bool(np.isin(marks, starts).sum() >= (1 if 0 in starts else 3))


def parse(content: bytes, transmitter: str | None) -> records.Packets:
    records.refuse_transmitter(transmitter)
    starts, header, dropped = _usual_records(content)
    return records.Packets(
        records.in_blocks(lambda some: _csi(content, starts[some], header[some]), len(header)),
        INTEL[40 if _is_wide(header)[0] else 20],
        clock.elapsed(header["clock"]),
        dropped,
    )


def spare_field(content: bytes) -> np.ndarray:
    """Two unused header bytes of each packet kept. Some drivers put a sequence number there."""
    return _usual_records(content)[1]["spare"]


def _csi(content: bytes, starts: np.ndarray, header: np.ndarray) -> np.ndarray:
    receivers, streams = int(header["receivers"][0]), int(header["streams"][0])
    body = records.gather(content, starts + _HEADER.itemsize, int(header["csi_length"][0]))
    pairs = _unpack(body, receivers * streams).reshape(len(body), receivers, streams, 30, 2)
    by_antenna = _antennas(header)[:, :receivers].argsort(axis=1)
    pairs = pairs[np.arange(len(body))[:, None], by_antenna]
    csi = records.as_complex(pairs).reshape(len(body), -1, 30)
    return csi * _scale(csi, header)[:, None, None]


def _usual_records(content: bytes) -> tuple[np.ndarray, np.ndarray, int]:
    """The starts and headers of the CSI records to keep, and how many were dropped."""
    starts, lost = find_records(content, 0, _FRAMING)
    starts = starts[starts + _HEADER.itemsize <= len(content)]
    header = records.gather_fields(content, starts, _HEADER)
    is_csi = header["code"] == _CSI_CODE
    in_use = ((1 << _antennas(header)) * (np.arange(3) < header["receivers"][:, None])).sum(axis=1)
    layout = (header["receivers"], header["streams"], in_use, _is_wide(header))
    keep = records.usual(is_csi & _is_valid(header), *layout)
    length = _HEADER.itemsize + int(header["csi_length"][keep][0])
    keep[keep] = clock.in_sequence(header["clock"][keep], records.at(content, starts[keep], length))
    keep[keep] = ~_replayed(header["clock"][keep])
    return starts[keep], header[keep], int((is_csi & ~keep).sum()) + lost


def _replayed(readings: np.ndarray) -> np.ndarray:
    """The driver sometimes logs a run of old packets again: the clock leaps back, then forward."""
    steps = np.concatenate([[0], clock.signed_steps(readings)])
    times = steps.cumsum()
    behind = times < np.maximum.accumulate(times)
    edges = np.flatnonzero(np.diff(behind)) + 1
    replayed = np.zeros(len(readings), bool)
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        leaps_forward = steps[end] > -steps[start] / 2  # a restarted clock only creeps up
        replayed[start:end] = leaps_forward and end - start <= _LONGEST_REPLAY
    return replayed


def _antennas(header: np.ndarray) -> np.ndarray:
    """The card lists its antennas strongest first, so their order changes from packet to packet."""
    return (header["antenna_order"][:, None] >> np.array([0, 2, 4])) & 3


def _is_wide(header: np.ndarray) -> np.ndarray:
    return (header["rate"] & _RATE_IS_40MHZ) > 0


def _is_valid(header: np.ndarray) -> np.ndarray:
    receivers, streams = header["receivers"].astype(int), header["streams"].astype(int)
    expected = 60 * receivers * streams + 12
    return (
        np.isin(receivers, [1, 2, 3])
        & np.isin(streams, [1, 2, 3])
        & (header["csi_length"] == expected)
        & (header["record_length"] >= expected + _HEADER.itemsize - 2)
    )


def _unpack(body: np.ndarray, links: int) -> np.ndarray:
    """Signed bytes that start at any bit, as `(time, link, subcarrier, part)`."""
    link, subcarrier, part = np.indices((links, 30, 2))
    byte, bit = np.divmod(3 + subcarrier * (3 + 16 * links) + 16 * link + 8 * part, 8)
    words = body[:, :-1] | body[:, 1:].astype(np.uint16) << 8
    return (words.take(byte, axis=1) >> bit.astype(np.uint16)).astype(np.int8)


def _scale(csi: np.ndarray, header: np.ndarray) -> np.ndarray:
    """Undo gain control with the signal strength, so that 1 means "as strong as the noise"."""
    rssi = header["rssi"].astype(float)
    milliwatts = (10 ** (rssi / 10) * (rssi > 0)).sum(axis=1) / 10 ** ((44.0 + header["agc"]) / 10)
    parts = csi.view(np.float32).reshape(len(csi), -1)
    per_unit = milliwatts / (np.maximum(np.einsum("ij,ij->i", parts, parts), 1) / 30)
    thermal = 10 ** (np.where(header["noise"] == -127, -92, header["noise"]) / 10)
    rounding = per_unit * csi.shape[1]
    power_split = {1: 1, 2: 2, 3: 10**0.45}[int(header["streams"][0])]
    return np.sqrt(per_unit * power_split / (thermal + rounding)).astype(np.float32)
