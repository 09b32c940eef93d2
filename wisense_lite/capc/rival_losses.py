"""The losses of SimCLR and AutoFi, which the paper compares with (chapter 7).

Each takes two views of one batch, both `(example, feature)`.
"""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor


def nt_xent(a: Tensor, b: Tensor, temperature: float = 0.5) -> Tensor:
    """SimCLR's loss: each row must pick its twin from all the other rows of both views."""
    rows = F.normalize(torch.cat([a, b]), dim=1)
    scaled = rows / temperature
    with_twin = (scaled * rows.roll(len(a), 0)).sum(1)
    with_itself = (scaled * rows).sum(1).exp()
    # A block of rows at a time: the whole table of scores would not fit in the processor's cache.
    with_all = torch.cat([(block @ rows.T).exp_().sum(1) for block in scaled.split(128)])
    return ((with_all - with_itself).log() - with_twin).mean()


def autofi_consistency(a: Tensor, b: Tensor) -> Tensor:
    """Read each row as the chances of some unnamed classes. The two views should agree on them."""
    p, q = a.softmax(1), b.softmax(1)
    return ((p - q) * (_log(p) - _log(q))).sum(1).mean() / 2  # KL, averaged over both directions


def autofi_information(a: Tensor, b: Tensor) -> Tensor:
    """Each row should be sure of its class, while the batch as a whole uses every class."""
    chances = torch.stack([a, b]).softmax(-1)
    return _entropy(chances).mean() - _entropy(chances.mean(1)).mean()


def autofi_geometry(a: Tensor, b: Tensor) -> Tensor:
    """Each row should have the same neighbours in both views."""
    total = a.new_zeros(())
    for from_a, from_b in zip(_neighbours(a), _neighbours(b), strict=True):
        total = total + torch.dot(from_b, from_b.log() - from_a.log())
    return 1000 * total / len(a) ** 2


def _neighbours(x: Tensor) -> Iterator[Tensor]:
    """(cosine + 1) / 2 between rows, scaled so that each row sums to 1, a block at a time."""
    rows = F.pad(F.normalize(x, dim=1), (0, 1), value=1)  # the extra column adds the 1
    scaled = rows / (rows @ rows.sum(0))[:, None]
    return ((block @ rows.T).add_(1e-7).flatten() for block in scaled.split(128))


def _entropy(chances: Tensor) -> Tensor:
    return -(chances * _log(chances)).sum(-1)


def _log(chances: Tensor) -> Tensor:
    return (chances + 1e-4).log()
