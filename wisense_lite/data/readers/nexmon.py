"""Nexmon CSI's pcap files, from Broadcom chips such as the Raspberry Pi's.

The firmware sends one UDP datagram for each receive core and spatial stream of each packet:
an 18-byte header, then four bytes for every FFT bin, whether it is in use or not.
"""

import struct
from collections import Counter

import numpy as np

from wisense_lite.data.readers import clock, records
from wisense_lite.data.readers.framing import Framing, find_records
from wisense_lite.errors import WisenseError
from wisense_lite.signal.subcarriers import OCCUPIED

# A pcap's first four bytes give its byte order and its clock's ticks in a microsecond.
_PCAP: dict[bytes, tuple[records.ByteOrder, int]] = {
    b"\xd4\xc3\xb2\xa1": ("<", 1),
    b"\xa1\xb2\xc3\xd4": (">", 1),
    b"\x4d\x3c\xb2\xa1": ("<", 1000),
    b"\xa1\xb2\x3c\x4d": (">", 1000),
}
_CLOCK_BITS = 62  # the times are the computer's, which never wrap but can be set back
_PCAPNG = b"\x0a\x0d\x0d\x0a"
_ETHERNET = 1  # a pcap's link type
_STAMP = np.dtype([("seconds", "u4"), ("ticks", "u4"), ("length", "u4"), ("sent_length", "u4")])
_HEADER = np.dtype(
    [
        ("ethernet_ip_udp", "V42"),
        ("magic", "<u2"),
        ("rssi_and_type", "V2"),
        ("transmitter", "V6"),
        ("sequence", "<u2"),
        ("core_and_stream", "u1", 2),
        ("channel", "<u2"),
        ("chip", "<u2"),
    ]
)
# The empty upper halves of a stamp's two lengths, and then Nexmon's magic number.
_FRAMINGS = {
    "<": Framing("<8xI", uncounted=16, smallest=30, mark=rb"\0\0..\0\0.{42}\x11\x11", mark_at=10),
    ">": Framing(">8xI", uncounted=16, smallest=30, mark=rb"\0\0..\0\0.{44}\x11\x11", mark_at=8),
}
_BANDWIDTHS = {2: 20, 3: 40, 4: 80}  # bits 11 to 13 of the channel field
# Bits of (mantissa, exponent) for chips that pack floats; None for plain 16-bit integers.
_CHIPS = {
    **dict.fromkeys([0x0001, 0x0065, 0xA6DC]),  # BCM4339, BCM43455c0
    **dict.fromkeys([0x0003, 0xDEAD], (9, 5)),  # BCM4358
    **dict.fromkeys([0x006A, 0xE834], (12, 6)),  # BCM4366c0
}


def recognises(content: bytes) -> bool:
    return content[:4] in (*_PCAP, _PCAPNG)


def parse(content: bytes, transmitter: str | None) -> records.Packets:
    if content[:4] == _PCAPNG:
        raise WisenseError("it is pcapng. Convert it with `editcap -F pcap IN OUT`")
    order, ticks_per_microsecond = _PCAP[content[:4]]
    if len(content) >= 24 and struct.unpack_from(order + "20xI", content)[0] & 0xFFFF != _ETHERNET:
        raise WisenseError(
            "it does not hold Ethernet frames. Capture with `-i wlan0`, not `-i any`"
        )
    starts, stamp, header, lost = _datagrams(content, order)
    if lost and any(_opening(magic) in content for magic in _PCAP if magic != content[:4]):
        raise WisenseError(
            "it joins pcaps that write their times differently. Join them with `mergecap -F pcap`"
        )
    readings = stamp["seconds"].astype(np.int64) * 10**6 + stamp["ticks"] // ticks_per_microsecond
    chosen = records.from_transmitter(header["transmitter"].tolist(), transmitter)

    width = (header["channel"] >> 11 & 7).astype(int)
    if not np.isin(width, list(_BANDWIDTHS)).any():
        raise WisenseError("its channel is not 20, 40 or 80 MHz wide. Record at one of those")
    whole = np.isin(width, list(_BANDWIDTHS)) & (
        stamp["length"] >= _HEADER.itemsize + (64 << width)
    )
    layout = (*divmod(header["channel"], 256), *divmod(header["chip"], 256))
    keep = np.flatnonzero(records.usual(chosen & whole, *layout))
    bins = 16 << int(width[keep[0]])
    length = _STAMP.itemsize + _HEADER.itemsize + 4 * bins
    record = records.at(content, starts[keep], length)
    keep = keep[clock.in_sequence(readings[keep], record, _CLOCK_BITS)]
    rows = keep[_group_links(header[keep])]  # (time, link)

    subcarriers, chip = OCCUPIED[_BANDWIDTHS[width[keep[0]]]], int(header["chip"][keep[0]])

    def unpack(some: slice) -> np.ndarray:
        body = records.gather(content, starts[rows[some].ravel()] + 16 + _HEADER.itemsize, 4 * bins)
        return _unpack(body, chip, subcarriers).reshape(*rows[some].shape, -1)

    return records.Packets(
        records.in_blocks(unpack, len(rows)),
        subcarriers,
        clock.elapsed(readings[rows[:, 0]], _CLOCK_BITS),
        dropped=int(chosen.sum()) - rows.size + lost,
        transmitter=header["transmitter"][keep[0]].tobytes().hex(":"),
    )


def _opening(magic: bytes) -> bytes:
    """How a pcap of this kind begins: its version is 2.4, and two unused fields follow."""
    return magic + struct.pack(_PCAP[magic][0] + "HH8x", 2, 4)


def _datagrams(
    content: bytes, order: records.ByteOrder
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Each datagram's start, stamp and header, and the number lost. Other traffic is skipped."""
    starts, lost = find_records(content, 24, _FRAMINGS[order])
    starts = starts[starts + _STAMP.itemsize + _HEADER.itemsize <= len(content)]
    stamp = records.gather_fields(content, starts, _STAMP.newbyteorder(order))
    header = records.gather_fields(content, starts + _STAMP.itemsize, _HEADER)
    ours = (stamp["length"] >= _HEADER.itemsize) & (header["magic"] == 0x1111)
    if not ours.any():
        raise WisenseError(records.NO_PACKETS)
    return starts[ours], stamp[ours], header[ours], lost


def _group_links(header: np.ndarray) -> np.ndarray:
    """Record numbers as `(time, link)`, for the packets that have every one of the usual links."""
    code = header["core_and_stream"].max(axis=1)  # firmware versions differ in which byte they use
    link = (code & 7) * 8 + (code >> 3 & 7)
    if (link == link[0]).all():
        return np.arange(len(link))[:, None]
    packets: list[dict[int, int]] = []
    last_sequence = None
    for row, (sequence, key) in enumerate(
        zip(header["sequence"].tolist(), link.tolist(), strict=True)
    ):
        if sequence != last_sequence or key in packets[-1]:
            packets.append({})
        packets[-1][key] = row
        last_sequence = sequence
    links = sorted(Counter(map(frozenset, packets)).most_common(1)[0][0])
    return np.array([[p[key] for key in links] for p in packets if p.keys() >= set(links)])


def _unpack(body: np.ndarray, chip: int, subcarriers: np.ndarray) -> np.ndarray:
    """Bins are in FFT order, so a negative subcarrier is simply a negative index."""
    if chip not in _CHIPS:
        raise WisenseError(
            f"chip 0x{chip:04x} is not a BCM4339, 43455c0, 4358 or 4366c0. Use one of those"
        )
    words = body.view("<i4")
    if (packing := _CHIPS[chip]) is None:
        pairs = words.take(subcarriers, axis=1).view("<i2").reshape(len(body), -1, 2)
        return records.as_complex(pairs)
    return _unpack_floats(words, *packing).take(subcarriers, axis=1)


def _unpack_floats(words: np.ndarray, mantissa_bits: int, exponent_bits: int) -> np.ndarray:
    """Sign and size of the real part, the same for the imaginary part, and a shared exponent."""
    exponent = words << (32 - exponent_bits) >> (32 - exponent_bits)
    fields = (words >> (exponent_bits + mantissa_bits), words >> exponent_bits)
    sizes = [(field & (2 ** (mantissa_bits - 1) - 1)).astype(np.float32) for field in fields]
    # As Nexmon's own reader does, scale each record so that its largest value fills 11 bits.
    power = ((exponent + 127) << 23).view(np.float32)  # 2 ** exponent, built from its bits
    _, top = np.frexp((np.maximum(*sizes) * power).max(axis=1, keepdims=True))
    power *= np.ldexp(np.float32(1), 11 - top)
    csi = np.empty(words.shape, np.complex64)
    csi.real, csi.imag = (
        np.floor(size * power) * (1 - (field >> (mantissa_bits - 2) & 2)).astype(np.float32)
        for field, size in zip(fields, sizes, strict=True)
    )
    return csi
