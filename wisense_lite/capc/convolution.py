"""Convolution computed in a way that suits thin images (end of chapter 5).

A stock convolution fills the processor's vector registers with channels, and CSI has only three.
This one takes `(time, link, subcarrier, window)` instead, so that windows fill the registers.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from wisense_lite.capc.memory import empty


class BandedConv(nn.Conv2d):
    """A same-padded convolution over (time, subcarrier), as a few banded matrix products."""

    def __init__(self, inputs: int, outputs: int, kernel: tuple[int, int], dilation: int = 1):
        # No bias: the batch norm that follows would subtract it again.
        super().__init__(inputs, outputs, kernel, padding="same", dilation=dilation, bias=False)

    def bands(self, packets: int) -> Tensor:
        """One matrix per kernel column, from (time, link) pairs to (time, link) pairs."""
        height, device = self.kernel_size[0], self.weight.device
        time = torch.arange(packets, device=device)
        lags = (torch.arange(height, device=device) - height // 2) * self.dilation[0]
        reaches = (time - time[:, None] == lags[:, None, None]).to(self.weight.dtype)
        bands = torch.einsum("oihw,htu->wtoui", self.weight, reaches)
        return bands.reshape(-1, packets * self.out_channels, packets * self.in_channels)

    def forward(self, x: Tensor) -> Tensor:
        if self.kernel_size[0] == 1 and x.dtype != torch.bfloat16:
            # Packets do not mix, so skip the zeros. In bfloat16 one large product is faster.
            bands = self.bands(1)[:, None].expand(-1, len(x), -1, -1)
        else:
            bands = self.bands(len(x))
        reach = self.kernel_size[0] // 2 * self.dilation[0]
        return _ShiftedProducts.apply(bands.to(x.dtype), x.contiguous(), reach, self.dilation[1])


def _overlaps(count: int, step: int, x: Tensor) -> Iterator[tuple[int, slice, slice]]:
    """For each off-centre band: its index, the output columns it feeds, the input it reads."""
    _, _, subcarriers, windows = x.shape
    for index in range(count):
        shift = (index - count // 2) * step
        if 0 < abs(shift) < subcarriers:
            # The next subcarrier is `windows` columns along, so a sideways step is only a slice.
            early, late = slice(-abs(shift) * windows), slice(abs(shift) * windows, None)
            yield (index, early, late) if shift > 0 else (index, late, early)


def _stretches(bands: Tensor, x: Tensor, y: Tensor, reach: int) -> Iterator[tuple[Tensor, ...]]:
    """Parts of the bands, each with the input it reads and the output it feeds, as matrices.

    This skips most of the zeros, since a packet reads only those within `reach` of it.
    """
    x, y = x.flatten(2), y.flatten(2)
    if bands.ndim == 4:  # already one small matrix for each packet
        yield bands, x, y
        return
    inputs, outputs = x.shape[1], y.shape[1]
    # A GPU, or bfloat16, is so quick at one product that fewer and larger ones are better.
    packets = 4 if x.is_cpu and x.dtype != torch.bfloat16 else 10
    for start in range(0, len(x), packets):
        stop = start + packets
        fed = slice(start * outputs, stop * outputs)
        read = slice(max(start - reach, 0) * inputs, (stop + reach) * inputs)
        yield bands[:, fed, read], x.flatten(0, 1)[read], y.flatten(0, 1)[fed]


def _sum_shifted(bands: Tensor, x: Tensor, reach: int, step: int) -> Tensor:
    links = x.shape[1] * bands.shape[-2] // bands.shape[-1]
    y = empty(x, (len(x), links, *x.shape[2:]))
    for part, source, target in _stretches(bands, x, y, reach):
        torch.matmul(part[len(part) // 2], source, out=target)
        add_product = Tensor.addmm_ if source.ndim == 2 else Tensor.baddbmm_
        for index, feeds, reads in _overlaps(len(part), step, x):
            add_product(target[..., feeds], part[index], source[..., reads])
    return y


class _ShiftedProducts(torch.autograd.Function):
    """`_sum_shifted` with its gradient written out: autograd would copy `y` for every slice."""

    @staticmethod
    def forward(ctx: Any, bands: Tensor, x: Tensor, reach: int, step: int) -> Tensor:
        ctx.save_for_backward(bands, x)
        ctx.reach, ctx.step = reach, step
        return _sum_shifted(bands, x, reach, step)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (bands, x), grad = ctx.saved_tensors, grad.contiguous()
        grad_bands, grad_x = torch.zeros_like(bands), None
        for part, source, target in _stretches(grad_bands, x, grad, ctx.reach):
            part[len(part) // 2] = target @ source.mT
            for index, feeds, reads in _overlaps(len(part), ctx.step, x):
                part[index] = target[..., feeds] @ source[..., reads].mT
        if ctx.needs_input_grad[1]:
            grad_x = _sum_shifted(bands.mT.contiguous(), grad, ctx.reach, -ctx.step)
        return grad_bands, grad_x, None, None
