"""SwinFi against brute force, the paper's tables and scikit-learn's PCA."""

from itertools import product

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from torch.testing import assert_close

from wisense_lite import WisenseError, load_dataset
from wisense_lite.evidence import simulated
from wisense_lite.experiments import printed
from wisense_lite.experiments.compression import identification, reconstruction
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import LEGACY
from wisense_lite.swinfi.attention import WindowAttention
from wisense_lite.swinfi.autoencoder import SwinFi
from wisense_lite.swinfi.baselines import pca, pca_by_tile, time_average
from wisense_lite.swinfi.blocks import LinearGELU
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.inputs import as_images
from wisense_lite.swinfi.metrics import moving_nmse, nmse
from wisense_lite.swinfi.training import train_swinfi

SMALL = SwinFiConfig(dim=8, depths=(2, 2))


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def brute_force(layer, x):
    """Every token against every token, with no cutting, rolling or padding."""
    grid, window = x.shape[1:3], layer.window

    def region(token):
        return [
            (place + size // 2 * layer.shifted + size % 2 * layer.shifted) // size * (size < length)
            for place, size, length in zip(token, window, grid, strict=True)
        ]

    tokens = list(product(*map(range, grid)))
    bias = x.new_full((layer.heads, len(tokens), len(tokens)), -torch.inf)
    for (i, a), (j, b) in product(enumerate(tokens), repeat=2):
        if region(a) == region(b):
            bias[:, i, j] = layer.bias[:, a[0] - b[0] + window[0] - 1, a[1] - b[1] + window[1] - 1]
    q, k, v = (
        project(x.flatten(1, 2)).unflatten(-1, (layer.heads, -1)).transpose(1, 2)
        for project in (layer.query, layer.key, layer.value)
    )
    mixed = (q @ k.mT / q.shape[-1] ** 0.5 + bias).softmax(-1) @ v
    return layer.out(mixed.transpose(1, 2).flatten(2)).view_as(x)


@pytest.mark.parametrize("shifted", [False, True])
@pytest.mark.parametrize(
    ("grid", "window"),
    [
        ((2, 32), (1, 16)),
        ((1, 8), (1, 16)),
        ((2, 21), (1, 8)),
        ((8, 8), (4, 4)),
        ((5, 7), (4, 4)),
        ((7, 6), (3, 2)),
    ],
)
def test_window_attention_equals_brute_force(grid, window, shifted):
    layer = WindowAttention(8, 2, window, shifted).double()
    torch.nn.init.normal_(layer.bias)
    x = torch.randn(2, *grid, 8).double().requires_grad_()
    outputs = layer(x), brute_force(layer, x)
    assert_close(*outputs)
    assert_close(
        *(torch.autograd.grad(y.square().sum(), [x, *layer.parameters()]) for y in outputs)
    )


ROWS = [(d, *row, 256) for d, rows in printed.SWINFI_TABLE_1.items() for row in rows.items()]
ROWS += [(4, *row, 96) for row in printed.SWINFI_TABLE_4_SQUARE.items()]


@pytest.mark.parametrize(("channels", "ratio", "config", "side"), ROWS)
def test_equation_6_and_the_latent_agree_with_the_printed_ratio(channels, ratio, config, side):
    image = torch.zeros(1, channels, side, side)
    with torch.no_grad():
        latent = SwinFi(channels, config).encode(image)
    assert config.ratio(channels) == image.numel() / latent.numel() == ratio


def test_the_network_gives_the_same_with_and_without_gradients():
    network, image = SwinFi(3, SMALL), torch.randn(2, 3, 16, 40)
    with torch.no_grad():
        frozen = network(image)
    assert_close(network(image), frozen)


def test_an_image_that_tiles_do_not_divide_comes_back_in_its_own_shape():
    assert SwinFi(3, SMALL)(torch.randn(2, 3, 21, 13)).shape == (2, 3, 21, 13)


def test_nmse_closed_forms():
    x = 10 + torch.randn(2, 3, 4, 50)
    assert nmse(x, 0.9 * x) == pytest.approx(-20, abs=1e-3)
    assert moving_nmse(x, time_average(x)) == pytest.approx(0, abs=1e-3)


def test_pca_agrees_with_scikit_learn():
    training, clips = (torch.randn(80, 2, 3, 4) * torch.arange(1, 5) for _ in range(2))
    theirs = PCA(8).fit(training.flatten(1))
    expected = theirs.inverse_transform(theirs.transform(clips.flatten(1)))
    assert np.allclose(pca(training, clips, 4, 8).flatten(1), expected, atol=1e-3)


def test_pca_by_tile_agrees_with_scikit_learn_on_each_side_of_the_band():
    torch.manual_seed(0)
    training, clips = (torch.randn(80, 2, 5, 4) * torch.arange(1, 5) for _ in range(2))
    rebuilt = pca_by_tile(training, clips, np.array([-3, -2, -1, 1, 2]), (4, 4), 8)
    for band in (slice(0, 3), slice(3, 5)):
        theirs = PCA(8).fit(training[:, :, band].flatten(1))
        expected = theirs.inverse_transform(theirs.transform(clips[:, :, band].flatten(1)))
        assert np.allclose(rebuilt[:, :, band].flatten(1), expected, atol=1e-3)


def test_phase_and_mixed_inputs():
    data = load_dataset("sim-signs", classes=1, lab=1, home=0)
    amplitude, phase, mixed = (as_images(data, kind) for kind in ("amplitude", "phase", "mixed"))
    assert np.array_equal(mixed.csi, np.concatenate([amplitude.csi, phase.csi], axis=1))
    assert np.allclose(phase.csi.mean(axis=2), 0, atol=1e-4)
    with pytest.raises(WisenseError, match="amplitudes only"):
        as_images(amplitude, "phase")


def fingerprinted(seed):
    """Classes that differ only in their static part, under a wave that they all share."""
    rng, labels = np.random.default_rng(seed), np.arange(60) % 3
    static = 10 + np.cos(np.outer(labels + 1, LEGACY) / 9)[:, None, :, None]
    wave = np.sin(np.arange(32) / 3 + LEGACY[:, None] / 20 + rng.uniform(0, 7, (60, 1, 1, 1)))
    csi = static + wave + rng.normal(0, 0.01, wave.shape)
    return Dataset(csi, labels, tuple("abc"), LEGACY, 1, simulated("fingerprints"))


def test_training_is_repeatable_and_learns_from_a_random_start():
    first, again, other = (
        train_swinfi(fingerprinted(0), SMALL, 40, rate=1e-2, start="random", seed=seed).history
        for seed in (0, 0, 1)
    )
    assert first.equals(again)
    assert not first.equals(other)
    assert first["loss"].tail(5).mean() < first["loss"][0] - 6


def test_controls_expose_the_floor_and_a_static_fingerprint():
    train, test = fingerprinted(0), fingerprinted(1)
    trained = train_swinfi(train, SMALL, steps=10)
    errors, _ = reconstruction(trained, train, test)
    assert errors.loc["SwinFi", "ratio"] == errors.loc["PCA", "ratio"] == 4 * 52 / 64
    assert errors.loc["SwinFi", "NMSE (dB)"] < errors.loc["time average", "NMSE (dB)"] - 15
    scores, _ = identification(trained, train, test)
    assert scores["latent"] > 95
    assert scores["latent, static removed"] < 55


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-6), (torch.bfloat16, 0.03)])
def test_linear_gelu_is_the_same_without_gradients(dtype, tolerance):
    layer, x = LinearGELU(32, 128), torch.randn(2, 3, 16, 32).to(dtype)
    expected = torch.nn.functional.gelu(x.float() @ layer.weight.T + layer.bias)
    with torch.no_grad(), torch.autocast("cpu", enabled=dtype == torch.bfloat16):
        assert torch.allclose(layer(x).float(), expected, atol=tolerance)
