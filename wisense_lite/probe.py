"""The linear classifier that judges a set of features (chapters 8 and 12)."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wisense_lite.training import apply_frozen, batches, best_device, optimise, seeded

BATCH_SIZE = 512


def classifier(features: int, classes: int, hidden: bool = False) -> nn.Sequential:
    """One linear layer, or with `hidden` the half-width layer that the CAPC paper mentions."""
    last = nn.Linear(features // 2 if hidden else features, classes)
    nn.init.zeros_(last.weight)  # random weights would be noise that a few shots cannot remove
    nn.init.zeros_(last.bias)
    return nn.Sequential(*([nn.Linear(features, features // 2), nn.ReLU()] if hidden else []), last)


def fit_classifier(
    model: nn.Module, optimiser: torch.optim.Optimizer, inputs: Tensor, labels: Tensor, epochs: int
) -> None:
    """Minimise cross-entropy, with the learning rate falling along a cosine."""
    indices = batches(len(inputs), BATCH_SIZE, inputs.device)

    def next_losses() -> dict[str, Tensor]:
        rows = next(indices) if len(inputs) > BATCH_SIZE else slice(None)
        return {"loss": F.cross_entropy(model(inputs[rows]), labels[rows])}

    optimise(next_losses, optimiser, steps=epochs * max(len(inputs) // BATCH_SIZE, 1))


class Probe(nn.Module):
    """Standardising keeps the classifier linear, and gives every method an equally easy start."""

    mean: Tensor
    scale: Tensor

    def __init__(self, features: int, classes: int, hidden: bool = False):
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.classify = classifier(features, classes, hidden)

    def forward(self, features: Tensor) -> Tensor:
        return self.classify((features - self.mean) * self.scale)


def fit_probe(
    features: Tensor, labels: np.ndarray, hidden: bool = False, epochs: int = 100, seed: int = 0
) -> Probe:
    """Train a classifier on fixed features."""
    device = best_device()
    features, targets = features.flatten(1).to(device), torch.tensor(labels, device=device)
    with seeded(seed):
        probe = Probe(features.shape[1], int(labels.max()) + 1, hidden).to(device)
        probe.mean = features.mean(0)  # standardise with the shots alone
        probe.scale = ((features - probe.mean).square().mean(0) + 1e-12).rsqrt()
        optimiser = torch.optim.Adam(probe.parameters(), lr=1e-2, weight_decay=5e-4, fused=True)
        standardised = (features - probe.mean) * probe.scale
        fit_classifier(probe.classify, optimiser, standardised, targets, epochs)
    return probe


def linear_probe(
    features: Tensor,
    labels: np.ndarray,
    test_features: Tensor,
    hidden: bool = False,
    epochs: int = 100,
    seed: int = 0,
) -> np.ndarray:
    """Train a probe, and return its labels for the test features."""
    probe = fit_probe(features, labels, hidden, epochs, seed)
    return apply_frozen(probe, test_features.flatten(1)).argmax(1).numpy()


def accuracy(predicted: np.ndarray, labels: np.ndarray) -> float:
    """In per cent."""
    return 100 * float(np.mean(predicted == labels))
