"""Which subcarriers each kind of packet and card uses (chapters 1 and 2)."""

import numpy as np

SPACING = 312_500.0  # hertz between neighbouring subcarriers in 802.11a/g/n/ac


def _both_sides(first: int, last: int) -> np.ndarray:
    return np.r_[-last : -first + 1, first : last + 1]


LEGACY = _both_sides(1, 26)  # 802.11a/g, and the preamble of every later packet

# 802.11n/ac, by bandwidth in MHz. The centre and the band's edges are left empty.
OCCUPIED = {20: _both_sides(1, 28), 40: _both_sides(2, 58), 80: _both_sides(2, 122)}

# The Intel 5300 reports 30 of them.
INTEL = {20: np.r_[-28:-1:2, -1, 1:28:2, 28], 40: np.r_[-58:0:4, 2:59:4]}

# The 234 that carry data at 80 MHz; the other eight are pilots.
DATA_80MHZ = OCCUPIED[80][~np.isin(np.abs(OCCUPIED[80]), [11, 39, 75, 103])]


def fft_size(subcarriers: np.ndarray) -> int:
    """The number of bins, used or not, in the channel that holds these subcarriers."""
    return 2 ** int(2 * np.abs(subcarriers).max()).bit_length()


def bins_of(subcarriers: np.ndarray) -> np.ndarray:
    """Each subcarrier's place in that channel, counted from its lowest frequency."""
    return subcarriers + fft_size(subcarriers) // 2
