"""The serial logs of the ESP32 CSI Tool and of Espressif's esp-csi examples.

A row is `CSI_DATA`, some columns, and a bracketed list of (imaginary, real) pairs. We read the
first 64 pairs, the legacy training field, because every kind of packet has it.
"""

import io
import re
from typing import NamedTuple

import numpy as np

from wisense_lite.data.readers import clock, records
from wisense_lite.errors import WisenseError
from wisense_lite.signal.subcarriers import LEGACY

# A row has an address, with its colons, somewhere after this. A header does not.
_ROW_START = re.compile(r"CSI_DATA[^,;\t]*([,;\t])(?=[^:]*:)", re.IGNORECASE)
_LENGTHS = {128, 256, 376, 380, 384, 612}  # every length in Espressif's table of layouts


class _Row(NamedTuple):
    transmitter: bytes
    has_secondary_channel: bool
    time: int
    first_word_valid: bool
    values: bytes  # 16-bit; far smaller than an array for each row


def recognises(content: bytes) -> bool:
    return re.search(b"csi_data", content[: 2**20], re.IGNORECASE) is not None


def parse(content: bytes, transmitter: str | None) -> records.Packets:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", errors="replace")
    found = [_parse_row(line[m.end() :], m[1]) for line in lines if (m := _ROW_START.search(line))]
    rows = [row for row in found if row is not None]
    if not rows or len(rows) < len(found) / 2:  # more than a noisy serial line would spoil
        raise WisenseError(
            f"only {len(rows)} of its {len(found)} CSI_DATA rows can be read. A row needs the 25 "
            "or 26 columns of the ESP32 CSI Tool or esp-csi in their original order, plain whole "
            "numbers (no 1,000 or 1.0), and a bracketed list of 128, 256 or 384 values"
        )
    chosen = records.from_transmitter([row.transmitter for row in rows], transmitter)
    keep = records.usual(chosen, np.array([row.has_secondary_channel for row in rows]))
    readings, numbers = np.array([row.time for row in rows]), np.flatnonzero(keep)
    keep[keep] = clock.in_sequence(readings[keep], lambda kept: rows[numbers[kept]])
    dropped = len(found) - len(rows) + int((chosen & ~keep).sum())
    rows = [row for row, kept in zip(rows, keep, strict=True) if kept]

    subcarriers = LEGACY
    if rows[0].has_secondary_channel:
        bins = subcarriers + 32  # one half of a 40 MHz channel, already in ascending order
    else:
        if not all(row.first_word_valid for row in rows):
            subcarriers = subcarriers[subcarriers != 1]  # the first four bytes cover bins 0 and 1
        bins = subcarriers  # FFT order

    def unpack(some: slice) -> np.ndarray:
        values = np.frombuffer(b"".join(row.values for row in rows[some]), np.int16)
        return to_complex(values.reshape(-1, 128))[:, None, bins]

    times = clock.elapsed(readings[keep])
    csi = records.in_blocks(unpack, len(rows))
    return records.Packets(csi, subcarriers, times, dropped, rows[0].transmitter.hex(":"))


def to_complex(values: np.ndarray) -> np.ndarray:
    """An ESP32 lists the imaginary part of each bin first."""
    csi = np.empty((len(values), values.shape[1] // 2), np.complex64)
    csi.imag, csi.real = values[:, 0::2], values[:, 1::2]
    return csi


def _parse_row(text: str, separator: str) -> _Row | None:
    """None for a row that the serial line cut short or garbled."""
    head, _, tail = text.partition("[")
    listed, closed, _ = tail.partition("]")
    columns = head.replace('"', "").split(separator)
    is_esp_csi = len(columns) == 24  # it has a first_word column, which the CSI Tool lacks
    if not closed or len(columns) not in (24, 25):
        return None
    try:
        transmitter = bytes.fromhex(columns[1].replace(":", ""))
        secondary_channel, time = int(columns[16]), int(columns[17]) % 2**32
        first_word_valid = is_esp_csi and int(columns[22]) == 0
        values = np.fromstring(listed.replace(",", " ").replace(separator, " "), np.int16, sep=" ")
    except ValueError:
        return None
    if len(transmitter) != 6 or len(values) not in _LENGTHS:
        return None
    return _Row(transmitter, secondary_channel != 0, time, first_word_valid, values[:128].tobytes())
