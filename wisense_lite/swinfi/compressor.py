"""SwinFi between real CSI and its latent: scaling, and the empty bins (chapter 12)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from wisense_lite.errors import WisenseError
from wisense_lite.signal.subcarriers import bins_of, fft_size
from wisense_lite.swinfi.autoencoder import SwinFi
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.metrics import nmse


class OnGrid(nn.Module):
    """A model that sees the full FFT grid, as in the paper.

    Each empty bin is a copy of its nearest occupied one. The grid is centred and scaled with
    statistics of the training clips.
    """

    mean: Tensor
    scale: Tensor
    rows: Tensor
    nearest: Tensor

    def __init__(self, training: Tensor, subcarriers: np.ndarray, dtype: torch.dtype):
        super().__init__()
        self.dtype = dtype  # inside the network; weights, inputs and outputs are float32
        bins = fft_size(subcarriers)
        self.register_buffer("mean", training.mean((0, 3))[..., None])
        variances = torch.stack([(clip - self.mean).square().mean() for clip in training])
        self.register_buffer("scale", variances.mean().sqrt().clamp(min=1e-12))
        self.register_buffer("rows", torch.tensor(bins_of(subcarriers)))
        self.register_buffer("nearest", (torch.arange(bins)[:, None] - self.rows).abs().argmin(1))

    def to_grid(self, clips: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        if clips.shape[1:3] != self.mean.shape[:2]:
            raise WisenseError(
                f"This model takes (channel, subcarrier) = {tuple(self.mean.shape[:2])}, "
                f"not {tuple(clips.shape[1:3])}."
            )
        return (clips - self.mean).div_(self.scale).to(dtype).index_select(2, self.nearest)

    def losses(self, clips: Tensor, labels: Tensor) -> dict[str, Tensor]:
        raise NotImplementedError

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.mean.device.type, torch.bfloat16, self.dtype == torch.bfloat16)


class Compressor(OnGrid):
    """Takes and returns occupied subcarriers only, so empty bins never count towards a score.

    `config` is SwinFi's settings, or a rival network with the same `encode` and `decode`.
    """

    def __init__(
        self,
        training: Tensor,
        subcarriers: np.ndarray,
        config: SwinFiConfig | nn.Module,
        dtype: torch.dtype,
    ):
        super().__init__(training, subcarriers, dtype)
        self.network: Any = (
            SwinFi(training.shape[1], config) if isinstance(config, SwinFiConfig) else config
        )

    def encode(self, clips: Tensor) -> Tensor:
        with self._precision():
            return self.network.encode(self.to_grid(clips, self.dtype)).float()

    def decode(self, latents: Tensor, packets: int) -> Tensor:
        with self._precision():
            grid = self.network.decode(latents.to(self.dtype), len(self.nearest), packets)
        return torch.addcmul(self.mean, grid.index_select(2, self.rows), self.scale)

    def forward(self, clips: Tensor) -> Tensor:
        return self.decode(self.encode(clips), clips.shape[-1])

    def losses(self, clips: Tensor, labels: Tensor) -> dict[str, Tensor]:
        return {"loss": nmse(clips, self(clips))}
