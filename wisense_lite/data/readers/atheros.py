"""The Atheros CSI Tool's log.

A record is a length, a header, the CSI and the packet's payload, in the byte order of the machine
that wrote it. Each CSI value is two signed 10-bit numbers, imaginary part first.
"""

import re
from itertools import chain

import numpy as np

from wisense_lite.data.readers import clock, records
from wisense_lite.data.readers.framing import Framing, find_records
from wisense_lite.signal.subcarriers import OCCUPIED

_HEADER = np.dtype(
    [
        ("record_length", "u2"),
        ("clock", "u8"),
        ("csi_length", "u2"),
        ("channel_and_rate", "V6"),
        ("tones", "u1"),
        ("receivers", "u1"),
        ("streams", "u1"),
        ("rssi", "u1", 4),
        ("payload_length", "u2"),
    ]
)
_SUBCARRIERS = {56: OCCUPIED[20], 114: OCCUPIED[40]}
_MARK = rb"[\x00\x01][\x38\x72][\x01-\x04]{2}"  # the bandwidth, 56 or 114 tones, and the antennas
_MARK_AT = 17
_ORDERS: tuple[records.ByteOrder, ...] = ("<", ">")


def recognises(content: bytes) -> bool:
    return _opening(content) is not None


def parse(content: bytes, transmitter: str | None) -> records.Packets:
    records.refuse_transmitter(transmitter)
    opening = _opening(content)
    assert opening is not None
    order, position = opening
    framing = Framing(
        order + "H", uncounted=2, smallest=_HEADER.itemsize, mark=_MARK, mark_at=_MARK_AT
    )
    starts, lost = find_records(content, position, framing)
    header = records.gather_fields(content, starts, _HEADER.newbyteorder(order))
    values = header["tones"].astype(int) * header["receivers"] * header["streams"]
    valid = (
        _adds_up(header)
        & np.isin(header["tones"], list(_SUBCARRIERS))
        & (values > 0)
        & (8 * header["csi_length"].astype(int) >= 20 * values)
    )
    keep = records.usual(valid, header["tones"], header["receivers"], header["streams"])

    tones, count = int(header["tones"][keep][0]), int(values[keep][0])
    whole = records.at(content, starts[keep], _HEADER.itemsize + 20 * count // 8)
    keep[keep] = clock.in_sequence(header["clock"][keep], whole)
    bodies = starts[keep] + _HEADER.itemsize

    def unpack(some: slice) -> np.ndarray:
        body = records.gather(content, bodies[some], 20 * count // 8)
        return records.as_complex(_unpack(body, count // tones, tones))

    return records.Packets(
        records.in_blocks(unpack, len(bodies)),
        _SUBCARRIERS[tones],
        clock.elapsed(header["clock"][keep]),
        dropped=int((~keep).sum()) + lost + (position > 1),
    )


def _opening(content: bytes) -> tuple[records.ByteOrder, int] | None:
    """The byte order, and where the first whole record starts. Some versions add a marker byte."""
    marked = (mark.start() - _MARK_AT for mark in re.finditer(_MARK, content[: 2**16]))
    # Lazily, since most files start at once and need no search.
    for position, order in ((p, o) for p in chain([0, 1], marked) for o in _ORDERS):
        if 0 <= position <= len(content) - _HEADER.itemsize:
            header = np.frombuffer(content, _HEADER.newbyteorder(order), 1, position)
            if _adds_up(header)[0] and header["receivers"][0] <= 4 and header["streams"][0] <= 4:
                return order, position
    return None


def _adds_up(header: np.ndarray) -> np.ndarray:
    rest = header["csi_length"].astype(int) + header["payload_length"]
    return header["record_length"] == _HEADER.itemsize - 2 + rest


def _unpack(body: np.ndarray, links: int, tones: int) -> np.ndarray:
    link, tone, part = np.indices((links, tones, 2))
    byte, bit = np.divmod(20 * (tone * links + link) + 10 * (1 - part), 8)
    words = (body[:, :-1] | body[:, 1:].astype(np.uint16) << 8).take(byte, axis=1)
    # Push the ten bits to the top and back down, which extends their sign.
    return (words << (6 - bit).astype(np.uint16)).view(np.int16) >> 6
