"""SwinFi's encoder and decoder (chapters 11 and 12)."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from wisense_lite.swinfi.blocks import SwinBlock, merge, split
from wisense_lite.swinfi.config import SwinFiConfig


def padded(images: Tensor, tile: tuple[int, int]) -> Tensor:
    rows, columns = (-n % size for n, size in zip(images.shape[2:], tile, strict=True))
    return F.pad(images, (0, columns, 0, rows)) if rows or columns else images


class SwinFi(nn.Module):
    """Images `(batch, channel, subcarrier, time)` to latents `(batch, row, column, C)`, and back.

    An image that the tiles do not divide is padded with zeros, so its latent is a little larger
    than equation 6 says.
    """

    def __init__(self, channels: int, config: SwinFiConfig):
        super().__init__()
        self.config = config
        self.encoder, self.decoder = nn.Sequential(), nn.Sequential()
        for stage, depth in enumerate(config.depths):
            group, width = ((2, 2), config.dim) if stage else (config.patch, channels)
            self.encoder.append(
                nn.Sequential(merge(group, width, config.dim), *self._blocks(depth))
            )
            self.decoder.insert(
                0, nn.Sequential(*self._blocks(depth), split(group, config.dim, width))
            )

    def to_tokens(self, images: Tensor) -> Tensor:
        """Pad to whole tiles, and put channels last."""
        return padded(images, self.config.tile).permute(0, 2, 3, 1)

    def encode(self, images: Tensor) -> Tensor:
        return self.encoder(self.to_tokens(images))

    def decode(self, latents: Tensor, subcarriers: int, packets: int) -> Tensor:
        return self.decoder(latents).permute(0, 3, 1, 2)[..., :subcarriers, :packets]

    def forward(self, images: Tensor) -> Tensor:
        return self.decode(self.encode(images), *images.shape[2:])

    def merges_and_splits(self) -> list[tuple[Any, Any]]:
        """Each stage's merge, with the split that mirrors it."""
        stages: Any = zip(self.encoder, list(self.decoder)[::-1], strict=True)
        return [(down[0], up[-1]) for down, up in stages]

    def _blocks(self, depth: int) -> list[SwinBlock]:
        return [SwinBlock(self.config, shifted=index % 2 == 1) for index in range(depth)]
