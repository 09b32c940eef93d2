"""CAPC's parts against the authors' numbers, stock PyTorch layers and the paper's equations."""

import math
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

from wisense_lite import WisenseError
from wisense_lite.capc import augment, losses
from wisense_lite.capc.activation import NormPReLU, PReLU
from wisense_lite.capc.convolution import BandedConv
from wisense_lite.capc.diagnostics import effective_rank
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.lars import LARS
from wisense_lite.capc.memory import empty, reusing_memory
from wisense_lite.capc.windows import segment
from wisense_lite.training import warmup_cosine

# Computed in float64 by the CAPC authors' code (github.com/bornabr/CAPC, commit 8927b29).
with np.load(Path(__file__).parent / "reference" / "capc_reference_values.npz") as stored:
    REFERENCE = {name: torch.tensor(stored[name], dtype=torch.float32) for name in stored}


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def reference_encoder():
    encoder = Encoder(3, 30)
    chain = {f"chain{number}": unit for number, unit in enumerate(encoder.chain)}
    units = {"stem": encoder.stem, "side": encoder.side, "merge": encoder.merge, **chain}
    for name, (convolution, norm) in units.items():
        convolution.weight.data = REFERENCE[f"{name}.conv_weight"]
        norm.weight.data = REFERENCE[f"{name}.norm_weight"]
        norm.bias.data = REFERENCE[f"{name}.norm_bias"]
        norm.slope.data = REFERENCE[f"{name}.slope"]
    encoder.joined.weight.data = REFERENCE["joined.slope"]
    encoder.residual.weight.data = REFERENCE["residual.slope"]
    encoder.embed.load_state_dict({key: REFERENCE[f"embed.{key}"] for key in ("weight", "bias")})
    return encoder


def test_encoder_and_its_gradient_match_the_authors():
    encoder = reference_encoder()
    output = encoder(segment(REFERENCE["encoder.input"]))
    output.square().mean().backward()
    assert_close(output, REFERENCE["encoder.output"], atol=1e-5, rtol=0)
    assert_close(encoder.stem[0].weight.grad, REFERENCE["encoder.stem_grad"], atol=1e-5, rtol=0)
    # Theirs has 27 more: a bias for each convolution's channels, which batch norm cancels.
    assert sum(p.numel() for p in encoder.parameters()) == 115_931 - 27


def test_barlow_twins_matches_the_authors():
    loss = losses.barlow_twins(REFERENCE["view_a"], REFERENCE["view_b"])
    assert_close(loss, REFERENCE["barlow_twins"], atol=0, rtol=1e-5)


def assert_same_layer(ours, stock, x):
    """Outputs and gradients agree. `x` is (time, link, subcarrier, window)."""
    x.requires_grad_()
    outputs = ours(x), stock(x.permute(3, 1, 0, 2)).permute(2, 1, 3, 0)
    assert_close(*outputs)
    upstream = torch.randn(outputs[0].shape, dtype=x.dtype)
    assert_close(*(torch.autograd.grad(y, [x, *ours.parameters()], upstream) for y in outputs))


@pytest.mark.parametrize("kernel", [(5, 5), (3, 1), (1, 3), (3, 3), (1, 1)])
@pytest.mark.parametrize("dilation", [1, 3])
@pytest.mark.parametrize("shape", [(10, 3, 30, 4), (2, 1, 2, 1), (7, 4, 5, 3), (53, 2, 4, 2)])
def test_banded_convolution_is_a_convolution(kernel, dilation, shape):
    ours = BandedConv(shape[1], 2, kernel, dilation).double()
    stock = nn.Conv2d(shape[1], 2, kernel, padding="same", dilation=dilation, bias=False)
    stock.weight = ours.weight
    assert_same_layer(ours, stock, torch.randn(shape).double())


def test_prelu_is_a_prelu():
    ours, stock = PReLU(3), nn.PReLU(3)
    stock.weight = ours.weight = nn.Parameter(torch.tensor([0.3, -0.5, 2.0]).double())
    assert_same_layer(ours, stock, torch.randn(4, 3, 5, 6).double())


@pytest.mark.parametrize("momentum", [0.1, None])
def test_joined_norm_and_prelu_are_the_stock_pair(momentum):
    ours = NormPReLU(3, init=0.3).double()
    norm, prelu = stock = nn.Sequential(nn.BatchNorm2d(3), nn.PReLU(3)).double()
    norm.weight, norm.bias, prelu.weight = map(nn.init.normal_, ours.parameters())
    ours.momentum = norm.momentum = momentum
    for training in (True, True, False):
        x = 2 + 3 * torch.randn(4, 3, 5, 6).double()
        assert_same_layer(ours.train(training), stock.train(training), x)
        assert_close(list(ours.buffers()), list(norm.buffers()))


def test_memory_is_reused_only_once_every_view_is_gone():
    like = torch.zeros(2, 3, 4, 5)
    with reusing_memory():
        first = empty(like)
        address, view = first.data_ptr(), first[1].detach()
        del first
        second = empty(like)
        assert second.data_ptr() != address
        del view
        assert empty(like).data_ptr() == address


def test_reused_memory_changes_no_gradient():
    encoder, batches = Encoder(3, 30), [torch.rand(count, 3, 30, 10) for count in (4, 9, 2, 9)]

    def gradients():
        losses = (encoder(batch).square().mean() for batch in batches)
        return [torch.autograd.grad(loss, list(encoder.parameters())) for loss in losses]

    with reusing_memory():
        reused = gradients()
    assert_close(reused, gradients())


def test_info_nce_is_equation_3():
    predictions, futures = torch.randn(2, 6, 3, 4)
    each_step = [
        F.cross_entropy(predictions[:, k] @ futures[:, k].T, torch.arange(6)) for k in range(3)
    ]
    assert_close(losses.info_nce(predictions, futures), sum(each_step) / 3)
    assert losses.info_nce(predictions, torch.ones(6, 3, 4)) == pytest.approx(math.log(6))


def test_effective_rank_counts_equal_directions():
    directions = torch.eye(8)[:3]
    assert effective_rank(torch.cat([directions, -directions])) == pytest.approx(3)


def test_lars_follows_its_update_rule():
    weight, bias = nn.Parameter(torch.randn(3, 4)), nn.Parameter(torch.randn(3))
    optimiser = LARS([weight, bias], 0.5, 0.1, weight_decay=0.2, trust=0.3)
    w, b, w_speed, b_speed = weight.detach().clone(), bias.detach().clone(), 0, 0
    for _ in range(3):
        weight.grad, bias.grad = torch.randn(3, 4), torch.randn(3)
        decayed = weight.grad + 0.2 * w
        w_speed = 0.9 * w_speed + 0.3 * w.norm() / decayed.norm() * decayed
        b_speed = 0.9 * b_speed + bias.grad
        w, b = w - 0.5 * w_speed, b - 0.1 * b_speed
        optimiser.step()
        assert_close((weight.detach(), bias.detach()), (w, b))


def test_schedule_climbs_then_falls_along_a_cosine():
    rates = [warmup_cosine(step, 110, 10) for step in (0, 4, 9, 10, 60, 110)]
    assert rates == pytest.approx([0.1, 0.5, 1, 1, 0.5, 0])


def test_segment_cuts_time_and_drops_the_remainder():
    recordings = torch.randn(2, 3, 5, 27)
    assert segment(recordings, 10).shape == (2, 2, 3, 5, 10)
    assert_close(segment(recordings, 10)[:, 1], recordings[..., 10:20])


def test_noise_has_the_papers_deviation_and_differs_between_views():
    a, b = augment.two_views(["noise"], torch.ones(40, 5, 3, 30, 10))
    assert (a.mean(), a.std()) == pytest.approx((1, 0.1), rel=0.01)
    assert (a - b).std() == pytest.approx(0.1 * 2**0.5, rel=0.01)


def test_time_flip_reverses_about_half_the_recordings():
    recordings = torch.arange(30.0).expand(400, 1, 1, 30)
    flipped = augment.time_flip(segment(recordings)).flatten(1)
    backwards = (flipped == torch.arange(29, -1, -1)).all(1)
    assert (backwards | (flipped == torch.arange(30)).all(1)).all()
    assert 160 < backwards.sum() < 240


@pytest.mark.parametrize(
    ("mask", "axis", "run"), [(augment.time_mask, 4, 2), (augment.subcarrier_mask, 3, 3)]
)
def test_masks_zero_one_run_placed_anew_in_each_window(mask, axis, run):
    zeros = (mask(torch.ones(50, 20, 3, 30, 20)) == 0).movedim(axis, -1).flatten(2, 3)
    assert (zeros == zeros[:, :, :1]).all()
    places = zeros[:, :, 0].nonzero()[:, 2].view(50, 20, run)
    assert (places.diff() == 1).all()
    assert places.unique().tolist() == list(range(zeros.shape[-1]))
    assert len(places[0, :, 0].unique()) > 5


def test_dual_view_deals_one_direction_to_each_branch():
    downlink = torch.ones(8, 2, 1, 1, 2)
    batches = [augment.two_views(["dual_view"], downlink, -downlink) for _ in range(400)]
    a, b = map(torch.stack, zip(*batches, strict=True))
    assert (a == -b).all()
    assert (a.flatten(1).std(1) == 0).all()  # a mixed batch would give InfoNCE a shortcut
    assert abs(a.mean()) < 0.2
    with pytest.raises(WisenseError, match="needs an uplink"):
        augment.two_views(["dual_view"], downlink)
