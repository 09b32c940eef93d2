"""The parts of the SwinFi paper that need no training. Each yields the rows of its result."""

import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from wisense_lite.experiments import printed
from wisense_lite.experiments.swinfi_protocols import CLIP, Recordings
from wisense_lite.signal.amplitude import to_db
from wisense_lite.signal.phase import clean_phase, unwrap
from wisense_lite.swinfi.attention import WindowAttention
from wisense_lite.swinfi.autoencoder import SwinFi

Rows = Iterator[dict[str, Any]]


@torch.no_grad()
def table_1(_: Recordings) -> Rows:
    """γ as printed, by equation 6, and from the size of a real latent."""
    for channels, configs in printed.SWINFI_TABLE_1.items():
        for ratio, config in configs.items():
            network, image = SwinFi(channels, config), torch.zeros(1, channels, 256, 256)
            yield {
                "channels": channels,
                "γ": ratio,
                "equation 6": config.ratio(channels),
                "measured": image.numel() / network.encode(image).numel(),
                "encoder's weights": sum(p.numel() for p in network.encoder.parameters()),
            }


@torch.no_grad()
def equation_1(_: Recordings) -> Rows:
    """Multiply-adds of one attention layer on a square grid: by formula, counted, and timed."""
    width = 32
    for side in (16, 24, 32, 48, 64):
        tokens, grid = side**2, torch.zeros(1, side, side, width).normal_()
        for name, window in {"global": (side, side), "windows of 16": (4, 4)}.items():
            layer = WindowAttention(width, 1, window, shifted=False)
            with FlopCounterMode(display=False) as counter:
                layer(grid)
            yield {
                "attention": name,
                "tokens": tokens,
                "equation 1": 4 * tokens * width**2 + 2 * window[0] ** 2 * tokens * width,
                "counted": counter.get_total_flops() // 2,
                "milliseconds": 1000 * min(timeit.repeat(partial(layer, grid), number=1, repeat=3)),
            }


def figure_3(plan: Recordings) -> Rows:
    """Ten packets of one link, at each stage."""
    csi, subcarriers = plan.data.csi[-1, 0, :, :10], plan.data.subcarriers
    stages = {
        "raw": np.angle(csi),
        "unwrapped": unwrap(csi),
        "fitted": clean_phase(csi, subcarriers),
    }
    for row, packet in np.ndindex(csi.shape):
        phases = {name: float(phase[row, packet]) for name, phase in stages.items()}
        yield {"packet": packet, "subcarrier": int(subcarriers[row]), **phases}


def figure_4(plan: Recordings) -> Rows:
    """One link of the last two people's first clips."""
    data = plan.data
    for label in np.unique(data.labels)[-2:]:
        csi = data.csi[np.argmax(data.labels == label), 0, :, :CLIP]
        amplitude, phase = to_db(np.abs(csi)), clean_phase(csi, data.subcarriers)
        for row, packet in np.ndindex(csi.shape):
            yield {
                "class": data.classes[label],
                "subcarrier": int(data.subcarriers[row]),
                "packet": packet,
                "amplitude (dB)": round(float(amplitude[row, packet]), 2),
                "phase": round(float(phase[row, packet]), 3),
            }
