"""Training a compressor to rebuild and to identify at once (chapter 12)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from wisense_lite.probe import classifier
from wisense_lite.swinfi.compressor import Compressor
from wisense_lite.swinfi.identify import over_time
from wisense_lite.swinfi.metrics import nmse
from wisense_lite.swinfi.rivals import EfficientFi


class Joint(Compressor):
    """A compressor with a linear classifier on its latent, whose loss reaches the encoder too."""

    def add_classifier(self, clips: Tensor, classes: int) -> "Joint":
        with torch.no_grad():
            features = over_time(self.encode(clips[:1])).shape[1]
        standardise = nn.BatchNorm1d(features, affine=False)  # as the linear probe does
        self.classify = nn.Sequential(standardise, classifier(features, classes))
        return self

    def losses(self, clips: Tensor, labels: Tensor) -> dict[str, Tensor]:
        if isinstance(self.network, EfficientFi):
            with self._precision():
                latents, distance = self.network.encode_and_distance(self.to_grid(clips))
        else:
            latents, distance = self.encode(clips), clips.new_zeros(())
        error = nmse(clips, self.decode(latents, clips.shape[-1]))
        confusion = F.cross_entropy(self.classify(over_time(latents)), labels)
        return {"loss": error + confusion + distance, "NMSE": error, "cross-entropy": confusion}
