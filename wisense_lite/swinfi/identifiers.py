"""Three ways to identify people with no compression (chapter 12).

Each is in the manner of a method in the paper's Table II, going by that method's abstract.
"""

import numpy as np
import torch
import torch.nn.functional as F
from einops.layers.torch import Rearrange
from torch import Tensor, nn

from wisense_lite.probe import linear_probe
from wisense_lite.signal.amplitude import remove_static
from wisense_lite.signal.spectra import motion_spectrum
from wisense_lite.swinfi.compressor import OnGrid


class SmallViT(OnGrid):
    """As in SimpleViTFi: a shallow transformer, whose tokens are strips of the whole band."""

    def __init__(self, training: Tensor, subcarriers: np.ndarray, classes: int, dtype: torch.dtype):
        super().__init__(training, subcarriers, dtype)
        layer = nn.TransformerEncoderLayer(64, 4, 256, 0.0, batch_first=True, norm_first=True)
        self.embed = nn.Sequential(
            Rearrange("b c s (n t) -> b n (c s t)", t=4),
            nn.Linear(4 * training.shape[1] * len(self.nearest), 64),
        )
        self.position = nn.Parameter(0.02 * torch.randn(64, 64))  # enough for 256 packets
        self.mix = nn.TransformerEncoder(layer, 2, nn.LayerNorm(64), enable_nested_tensor=False)
        self.classify = nn.Linear(64, classes)

    def forward(self, clips: Tensor) -> Tensor:
        tokens = self.embed(self.to_grid(clips))
        return self.classify(self.mix(tokens + self.position[: tokens.shape[1]]).mean(1))

    def losses(self, clips: Tensor, labels: Tensor) -> dict[str, Tensor]:
        return {"loss": F.cross_entropy(self(clips), labels)}


def gait_tree(clips: Tensor, labels: np.ndarray, test: Tensor) -> np.ndarray:
    """As in WiWho: statistics of the movement and of its spectrum, and a decision tree."""
    from scipy.stats import kurtosis, skew  # slow to import
    from sklearn.tree import DecisionTreeClassifier

    def describe(clip: np.ndarray) -> np.ndarray:
        moving = remove_static(clip)
        frequencies, power = motion_spectrum(clip, rate=1)
        share = power / (power.sum() + 1e-12)
        effort = np.square(np.diff(clip)).mean(axis=(0, 1))  # it rises and falls with each step
        pace = np.abs(np.fft.rfft(effort - effort.mean())).argmax()
        shape = [moving.std(), skew(moving, None), kurtosis(moving, None), effort.std(), pace]
        spectrum = [share @ frequencies, -share @ np.log(share + 1e-12)]
        return np.r_[shape, spectrum, np.add.reduceat(share, range(0, len(share) - 1, 8))]

    known, unseen = (np.stack([describe(clip) for clip in x.numpy()]) for x in (clips, test))
    tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=0)
    return tree.fit(known, labels).predict(unseen)


def shapelets(clips: Tensor, labels: np.ndarray, test: Tensor) -> np.ndarray:
    """As in AutoID: a clip is described by how closely it matches each of many short snippets."""
    known, unseen = (x[:, :, :: max(x.shape[2] // 16, 1)].flatten(1, 2) for x in (clips, test))
    rng, length = np.random.default_rng(0), 16
    starts = rng.integers(known.shape[-1] - length, size=512)
    rows = rng.integers(len(known), size=512)
    snippets = torch.stack([known[r, :, t : t + length] for r, t in zip(rows, starts, strict=True)])

    def closest(clip: Tensor) -> Tensor:
        stretches = clip.unfold(-1, length, 1).transpose(0, 1).flatten(1)
        return torch.cdist(stretches, snippets.flatten(1)).amin(0)

    distances, test_distances = (torch.stack(list(map(closest, x))) for x in (known, unseen))
    return linear_probe(distances, labels, test_distances)
