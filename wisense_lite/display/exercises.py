"""Each checked exercise: the function that gives the right answer, its inputs, and a hint."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.random import Generator
from scipy import stats

from wisense_lite.capc import augment, losses
from wisense_lite.capc.diagnostics import effective_rank
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.lars import LARS
from wisense_lite.capc.rival_losses import nt_xent
from wisense_lite.capc.windows import segment
from wisense_lite.data.splits import leaked_share
from wisense_lite.experiments.intervals import margin
from wisense_lite.signal import amplitude, phase
from wisense_lite.signal.spectra import motion_spectrum
from wisense_lite.signal.subcarriers import INTEL
from wisense_lite.simulate.channel import LIGHT_SPEED, sum_paths
from wisense_lite.simulate.datasets import NARROW
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.metrics import moving_nmse, nmse
from wisense_lite.swinfi.windows import Windows


class Exercise(NamedTuple):
    reference: Callable[..., Any]
    make_inputs: Callable[[Generator], tuple]
    hint: str


def _tensor(rng: Generator, *shape: int) -> torch.Tensor:
    return torch.tensor(rng.normal(1, 1, shape), dtype=torch.float32)


def _csi(rng: Generator) -> np.ndarray:
    return rng.normal(size=(3, 30, 20)) + 1j * rng.normal(size=(3, 30, 20))


def _near_pair(rng: Generator, *shape: int) -> tuple[torch.Tensor, torch.Tensor]:
    first = _tensor(rng, *shape)
    return first, first + 0.5 * _tensor(rng, *shape)


def _one_packet(gains: np.ndarray, lengths: np.ndarray, _frequencies: np.ndarray) -> np.ndarray:
    return sum_paths(gains[:, None, None], lengths[:, None, None], NARROW)[0, :, 0]


def _parameters(links: int, subcarriers: int, window: int) -> int:
    return sum(p.numel() for p in Encoder(links, subcarriers, window).embed.parameters())


def _paired_error(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.std(first - second, ddof=1) / np.sqrt(len(first)))


def _lars_step(weights: torch.Tensor, gradient: torch.Tensor, rate: float) -> torch.Tensor:
    moved = weights.clone()
    moved.grad = gradient
    LARS([moved], weight_rate=rate, weight_decay=0).step()
    return moved - weights


def _shifted_mask(length: int, window: int) -> torch.Tensor:
    return Windows.over((1, length), (1, window), shifted=True).allowed()[-1]


EXERCISES = {
    "amplitude in dB": Exercise(
        lambda csi: amplitude.to_db(np.abs(csi)),
        lambda rng: (_csi(rng),),
        "take np.abs first, and remember that amplitude has a 20 where power has a 10.",
    ),
    "time average": Exercise(
        lambda values: values.mean(axis=-1),
        lambda rng: (np.abs(_csi(rng)),),
        "time is the last axis.",
    ),
    "sum of paths": Exercise(
        _one_packet,
        lambda rng: (rng.uniform(0.2, 1, 3), rng.uniform(2, 9, 3), NARROW.frequencies),
        "the exponent is −2πj f d / c. np.outer(frequencies, lengths) gives every f d at once.",
    ),
    "Doppler shift": Exercise(
        lambda speed, carrier: 2 * speed * carrier / LIGHT_SPEED,
        lambda rng: (rng.uniform(0.2, 2), rng.uniform(2.4e9, 5.8e9)),
        "the wave goes there and back, so the path shortens twice as fast as the hand moves.",
    ),
    "remove the line": Exercise(
        lambda unwrapped, k: phase.remove_line(unwrapped[:, None], k)[:, 0],
        lambda rng: (rng.normal(size=30).cumsum(), INTEL[20]),
        "divide by k[-1] − k[0], not by 29, and make sure that your result has a mean of zero.",
    ),
    "remove the gain": Exercise(
        amplitude.remove_gain,
        lambda rng: (np.abs(_csi(rng)),),
        "take the root mean square over links and subcarriers together, with keepdims=True.",
    ),
    "leaked share": Exercise(
        leaked_share,
        lambda rng: (rng.integers(30, size=40), rng.permutation(40) < 15),
        "count examples, not groups. np.isin says which of one array's values are in another.",
    ),
    "count windows": Exercise(
        lambda packets, length, hop: len(range(0, packets - length + 1, hop)),
        lambda rng: (int(rng.integers(100, 300)), 60, int(rng.integers(2, 40))),
        "the last start is at most packets − length, and the window that starts at 0 counts too.",
    ),
    "electronics gap": Exercise(
        lambda down, up: amplitude.to_db(np.abs(down) / np.abs(up)).mean(axis=-1),
        lambda rng: (_csi(rng), _csi(rng)),
        "convert each amplitude to decibels, take uplink from downlink, then average over time.",
    ),
    "time flip": Exercise(
        augment.reverse_time,
        lambda rng: (_tensor(rng, 2, 4, 3, 5, 6),),
        "time is spread over two axes: the order of the windows, and the packets inside each.",
    ),
    "segment": Exercise(
        segment,
        lambda rng: (_tensor(rng, 2, 3, 5, 24), int(rng.choice([4, 6, 8]))),
        "split the last axis into (window, time) first, and only then move the window axis.",
    ),
    "embedding parameters": Exercise(
        _parameters,
        lambda rng: tuple(int(size) for size in rng.integers(1, 5, 3)),
        "every value in the window has a weight to each of 128 outputs, and each output a bias.",
    ),
    "InfoNCE": Exercise(
        lambda predictions, futures: losses.info_nce(predictions[:, None], futures[:, None]),
        lambda rng: _near_pair(rng, 8, 5),
        "row i of the scores belongs to prediction i, and its right answer is column i.",
    ),
    "Barlow Twins": Exercise(
        losses.barlow_twins,
        lambda rng: (*_near_pair(rng, 16, 6), 0.5),
        "the weight applies to the squares off the diagonal only.",
    ),
    "effective rank": Exercise(
        effective_rank,
        lambda rng: (_tensor(rng, 50, 6) * torch.arange(1, 7),),
        "torch.cov wants features in rows. Make the eigenvalues sum to 1 before the entropy.",
    ),
    "NT-Xent": Exercise(
        nt_xent,
        lambda rng: _near_pair(rng, 6, 5),
        "set the diagonal to minus infinity. Row i's twin is row i + n, counted round the end.",
    ),
    "LARS step": Exercise(
        _lars_step,
        lambda rng: (_tensor(rng, 3, 4), 100 * _tensor(rng, 3, 4), 0.2),
        "the step points against the gradient, and its length is rate × 0.001 × the weights' norm.",
    ),
    "standardise": Exercise(
        lambda train, test: (test - train.mean(0)) / train.std(0),
        lambda rng: (rng.normal(2, 3, (12, 4)), rng.normal(5, 1, (7, 4))),
        "the mean and the deviation both come from the training rows, one for each feature.",
    ),
    "paired error": Exercise(
        _paired_error,
        lambda rng: (rng.normal(50, 5, 5), rng.normal(45, 5, 5)),
        "subtract draw by draw, take the deviation with ddof=1, and divide by the count's root.",
    ),
    "speeds": Exercise(
        lambda power: np.quantile(np.log(power), np.linspace(0, 1, 8), axis=1),
        lambda rng: (rng.uniform(0.1, 9, (6, 22)),),
        "take the logarithm first, then np.quantile along the frames, at np.linspace(0, 1, 8).",
    ),
    "interval": Exercise(
        lambda leads: margin(pd.DataFrame({"person": range(len(leads)), "lead": leads}), "lead"),
        lambda rng: (rng.normal(10, 5, int(rng.integers(4, 9))),),
        "multiply the standard error (ddof=1) by stats.t.ppf(0.975, n − 1), not by 1.96.",
    ),
    "binomial error": Exercise(
        lambda percent, count: np.sqrt(percent * (100 - percent) / count),
        lambda rng: (rng.uniform(20, 80), int(rng.integers(100, 1000))),
        "the formula takes a share between 0 and 1, and the answer is in percentage points.",
    ),
    "pool over windows": Exercise(
        lambda z: torch.cat([z.mean(1), z.std(1)], dim=1),
        lambda rng: (_tensor(rng, 4, 9, 6),),
        "reduce over dim 1, the windows, and put the means before the deviations.",
    ),
    "motion spectrum": Exercise(
        lambda values: motion_spectrum(values, 1)[1],
        lambda rng: (np.abs(_csi(rng)),),
        "remove the time average, apply the window, transform, square, and only then average.",
    ),
    "compression ratio": Exercise(
        lambda patch, channels, dim, stages: SwinFiConfig(
            patch, dim=dim, depths=(2,) * stages
        ).ratio(channels),
        lambda rng: ((8, int(rng.integers(1, 4))), 4, 16, int(rng.integers(2, 7))),
        "there is one merge fewer than there are stages, and each quarters the tokens.",
    ),
    "shifted mask": Exercise(
        lambda window: _shifted_mask(4 * window, window),
        lambda rng: (int(rng.choice([4, 8, 16])),),
        "the window's first half is the end of the clip, and its second half is the start.",
    ),
    "NMSE": Exercise(
        nmse,
        lambda rng: _near_pair(rng, 2, 3, 4, 5),
        "it is a ratio of two sums of squares, so the factor is 10.",
    ),
    "moving NMSE": Exercise(
        moving_nmse,
        lambda rng: _near_pair(rng, 2, 3, 4, 5),
        "take each tensor's own time average away from it, then apply the NMSE.",
    ),
    "entropy": Exercise(
        lambda numbers: stats.entropy(np.bincount(numbers.ravel()), base=2),
        lambda rng: (rng.poisson(2, (9, 20)),),
        "np.unique can count each number. Use log2, and remember the minus sign.",
    ),
    "rounding NMSE": Exercise(
        lambda values, step: 10 * np.log10(step**2 / 12 / np.square(values).mean()),
        lambda rng: (np.abs(_csi(rng)), rng.uniform(0.01, 0.1)),
        "the error's mean square is step² / 12. Divide it by the values' mean square.",
    ),
    "verdicts": Exercise(
        lambda leads, margins: 1 * (leads - margins > 0) - (leads + margins < 0),
        lambda rng: (rng.normal(0, 3, 20), rng.uniform(1, 3, 20)),
        "the whole interval, from lead − margin to lead + margin, must be on one side of zero.",
    ),
    "cost of zeros": Exercise(
        lambda scores: np.nanmean(scores) * np.isnan(scores).mean(),
        lambda rng: (np.r_[[np.nan] * rng.integers(1, 3), rng.uniform(50, 90, 5)],),
        "np.nanmean leaves NaN out, and np.nan_to_num turns it into zero. The cost is positive.",
    ),
    "vote": Exercise(
        lambda chances: chances.mean(0).argmax(),
        lambda rng: (rng.dirichlet(np.ones(9), 5),),
        "average over the clips, which are axis 0, and only then take the argmax.",
    ),
    "balanced accuracy": Exercise(
        lambda counts: np.mean(counts.diagonal() / counts.sum(1)),
        lambda rng: (rng.integers(1, 30, (4, 4)),),
        "divide each diagonal count by its row's total, not its column's, then average.",
    ),
}
