"""CsiNet and EfficientFi, the networks that the paper compares SwinFi with (chapter 12).

Both were designed for other shapes of CSI. The book's page of choices lists what we changed.
"""

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn

from wisense_lite.swinfi.autoencoder import padded


def _unit(inputs: int, outputs: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.LeakyReLU(0.3))


class CsiNet(nn.Module):
    """A dense layer squeezes each 32×32 tile. Another expands it, and convolutions refine that."""

    tile = (32, 32)

    def __init__(self, channels: int, ratio: int):
        super().__init__()
        values = channels * 32 * 32
        self.encoder = nn.Sequential(
            _unit(channels, channels), nn.Flatten(), nn.Linear(values, values // ratio)
        )
        self.expand = nn.Sequential(
            nn.Linear(values // ratio, values), nn.Unflatten(1, (channels, 32, 32))
        )
        self.refine = nn.ModuleList(
            nn.Sequential(_unit(channels, 8), _unit(8, 16), _unit(16, channels)[:2])
            for _ in range(2)
        )
        self.finish = nn.Conv2d(channels, channels, 3, padding=1)

    def encode(self, images: Tensor) -> Tensor:
        tiles = rearrange(padded(images, self.tile), "b c (m h) (n w) -> b m n c h w", h=32, w=32)
        return self.encoder(tiles.flatten(0, 2)).unflatten(0, tiles.shape[:3])

    def decode(self, latents: Tensor, subcarriers: int, packets: int) -> Tensor:
        x = self.expand(latents.flatten(0, 2))
        for block in self.refine:
            x = F.leaky_relu(x + block(x), 0.3)
        tiles = self.finish(x).unflatten(0, latents.shape[:3])
        return rearrange(tiles, "b m n c h w -> b c (m h) (n w)")[..., :subcarriers, :packets]


class EfficientFi(nn.Module):
    """Convolutions and two poolings, then each vector is replaced by the nearest in a codebook.

    The decoder also needs to know which of each pair won in the poolings. So a latent token is the
    codebook's vector, followed by those choices.
    """

    SIZE = 32  # of a vector in the codebook
    BITS = 8 + 96 + 2 * 32  # to send a token: its number in the codebook, and the choices

    def __init__(self, channels: int, stride: tuple[int, int]):
        super().__init__()
        self.tile = (stride[0], 4 * stride[1])
        self.first = nn.Sequential(nn.Conv2d(channels, 32, stride, stride), *_wide(32, 32))
        self.second = nn.Sequential(*_wide(32, 64), *_wide(64, 96))
        self.narrow, self.widen = nn.Conv2d(96, self.SIZE, 1), nn.Conv2d(self.SIZE, 96, 1)
        self.codebook = nn.Parameter(F.normalize(torch.randn(256, self.SIZE), dim=1))
        self.undo_second = nn.Sequential(*_wide(96, 64), *_wide(64, 32))
        self.undo_first = nn.Sequential(
            *_wide(32, 32), nn.ReLU(), nn.ConvTranspose2d(32, channels, stride, stride)
        )

    def encode_and_distance(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The latent, and a loss that draws the vectors and their codebook entries together."""
        x, first_choices = _pool(self.first(padded(images, self.tile)))
        x, second_choices = _pool(self.second(x))
        # At equal length, no entry can drift so far away that it is never picked again.
        vectors = F.normalize(self.narrow(x).float().movedim(1, -1), dim=-1)
        entries = F.normalize(self.codebook, dim=-1)
        nearest = F.embedding((vectors @ entries.T).argmax(-1), entries)
        sent = vectors + (nearest - vectors).detach()  # gradients pass as if nothing was replaced
        first_choices = rearrange(first_choices, "b c s (t two) -> b s t (two c)", two=2)
        latents = torch.cat([sent, second_choices.movedim(1, -1), first_choices], dim=-1)
        return latents, (vectors - nearest).square().sum(-1).mean()

    def encode(self, images: Tensor) -> Tensor:
        return self.encode_and_distance(images)[0]

    def decode(self, latents: Tensor, subcarriers: int, packets: int) -> Tensor:
        vectors, second_choices, first_choices = latents.movedim(-1, 1).split((32, 96, 64), dim=1)
        first_choices = rearrange(first_choices, "b (two c) s t -> b c s (t two)", two=2)
        x = self.undo_second(_unpool(self.widen(vectors), second_choices))
        return self.undo_first(_unpool(x, first_choices))[..., :subcarriers, :packets]


def _wide(inputs: int, outputs: int) -> tuple[nn.Module, nn.Module]:
    return nn.LeakyReLU(0.3), nn.Conv2d(inputs, outputs, (3, 7), padding=(1, 3))


def _pool(x: Tensor) -> tuple[Tensor, Tensor]:
    """The larger of each pair along time, and 1 wherever that was the later one."""
    early, late = x[..., ::2], x[..., 1::2]
    return torch.maximum(early, late), (late > early).float()


def _unpool(x: Tensor, choices: Tensor) -> Tensor:
    return torch.stack([x * (1 - choices), x * choices], dim=-1).flatten(-2)
