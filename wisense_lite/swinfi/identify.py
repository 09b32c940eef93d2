"""Identifying people from the latent with a linear classifier (chapter 12)."""

import numpy as np
import torch
from torch import Tensor

from wisense_lite.probe import linear_probe
from wisense_lite.swinfi.compressor import Compressor
from wisense_lite.training import apply_frozen


def over_time(latents: Tensor) -> Tensor:
    """Each latent feature's mean and deviation over time: a walk can begin at any moment."""
    deviation = (latents.var(2, correction=0) + 1e-12).sqrt()
    return torch.cat([latents.mean(2), deviation], dim=-1).flatten(1)


def pooled_latents(model: Compressor, clips: Tensor) -> Tensor:
    return apply_frozen(model, clips, method=lambda batch: over_time(model.encode(batch)))


def without_static(model: Compressor, clips: Tensor) -> Tensor:
    """Give every clip the same time average, the training set's, so that only motion differs."""
    return clips - clips.mean(-1, keepdim=True) + model.mean.cpu()


def identify(model: Compressor, clips: Tensor, labels: np.ndarray, test: Tensor) -> np.ndarray:
    """Train the classifier on the frozen encoder's latents, and label the test clips."""
    return linear_probe(pooled_latents(model, clips), labels, pooled_latents(model, test))
