"""A replayed step on a GPU must give what the same step gives when Python runs it."""

import copy

import pytest
import torch

from wisense_lite.capc.config import METHODS
from wisense_lite.capc.model import CAPC
from wisense_lite.replay import replayed

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def test_on_a_cpu_the_step_is_left_alone():
    model = torch.nn.Linear(2, 2)
    assert replayed(model, model) is model


@needs_gpu
def test_replayed_losses_gradients_and_statistics_match_plain_ones():
    torch.manual_seed(0)
    plain = CAPC(3, 30, METHODS["CAPC"]).cuda()
    fast = copy.deepcopy(plain)
    steps = {plain: plain, fast: replayed(fast, fast)}
    for windows in (10, 12, 10, 12, 10, 10, 12):  # each shape is met, recorded, and replayed
        views = torch.rand(2, 16, windows, 3, 30, 10, device="cuda")
        losses = []
        for model, step in steps.items():
            loss = step(*views)["loss"]
            model.zero_grad()
            loss.backward()
            losses.append(loss.item())
        assert losses[0] == pytest.approx(losses[1], rel=1e-4)
        gradients = [torch.cat([p.grad.flatten() for p in m.parameters()]) for m in steps]
        assert torch.dist(*gradients) < 1e-2 * gradients[0].norm()
    torch.testing.assert_close(fast.state_dict(), plain.state_dict(), rtol=1e-3, atol=1e-4)
