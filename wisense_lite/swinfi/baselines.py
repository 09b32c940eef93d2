"""The two simple compressors that every NMSE is held against (chapter 12)."""

import numpy as np
import torch
from einops import rearrange
from torch import Tensor, nn

from wisense_lite.errors import WisenseError
from wisense_lite.signal.subcarriers import bins_of
from wisense_lite.training import seeded


def time_average(clips: Tensor) -> Tensor:
    """Send each subcarrier's mean and nothing else. A codec that cannot beat this is no use."""
    return clips.mean(-1, keepdim=True).expand_as(clips)


class PCA(nn.Module):
    """Describes each `block` packets by that many principal components of the training clips."""

    def __init__(self, training: Tensor, block: int, components: int):
        super().__init__()
        known, self.block, self.channels = _blocks(training, block), block, training.shape[1]
        if components > min(known.shape):
            raise WisenseError(
                f"{components} components cannot be fitted to {len(known)} blocks of "
                f"{known.shape[1]} values."
            )
        self.mean = nn.Parameter(known.mean(0), requires_grad=False)
        with seeded(0):
            rank = min(components + 16, *known.shape)
            _, _, basis = torch.svd_lowrank(known - self.mean, rank, niter=4)
        self.basis = nn.Parameter(basis[:, :components], requires_grad=False)

    def encode(self, clips: Tensor) -> Tensor:
        """Laid out like SwinFi's latent, with a single row."""
        codes = (_blocks(clips, self.block) - self.mean) @ self.basis
        return codes.view(len(clips), 1, -1, codes.shape[-1])

    def forward(self, clips: Tensor) -> Tensor:
        blocks = self.encode(clips) @ self.basis.T + self.mean
        sizes = {"c": self.channels, "t": self.block}
        return rearrange(blocks, "r 1 n (c s t) -> r c s (n t)", **sizes)[..., : clips.shape[-1]]


def pca(training: Tensor, clips: Tensor, block: int, components: int) -> Tensor:
    """The clips, rebuilt from their principal components."""
    return PCA(training, block, components)(clips)


def pca_by_tile(
    training: Tensor, clips: Tensor, subcarriers: np.ndarray, tile: tuple[int, int], components: int
) -> Tensor:
    """The same, but laid out like SwinFi: each row of tiles gets its own, equal share."""
    height, packets = tile
    row = torch.tensor(bins_of(subcarriers) // height)
    bands = [row == number for number in row.unique()]
    rebuilt = [pca(training[:, :, band], clips[:, :, band], packets, components) for band in bands]
    return torch.cat(rebuilt, dim=2)


def _blocks(clips: Tensor, block: int) -> Tensor:
    if missing := -clips.shape[-1] % block:
        clips = torch.cat([clips, clips[..., -1:].expand(-1, -1, -1, missing)], dim=-1)
    return rearrange(clips, "r c s (n t) -> (r n) (c s t)", t=block)
