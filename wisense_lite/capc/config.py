"""The settings of CAPC, and of the methods that the paper compares it with (chapter 7)."""

from dataclasses import dataclass
from typing import Literal, get_args

from wisense_lite.errors import WisenseError

Consistency = Literal["Barlow Twins", "SimCLR", "AutoFi"]
Context = Literal["GRU", "LSTM", "RNN"]


@dataclass(frozen=True)
class CAPCConfig:
    """The defaults are the paper's (section 4.5). Each baseline is CAPC with one half left out."""

    augmentations: tuple[str, ...] = ("dual_view", "noise")
    window: int = 10  # N_f, packets in a window
    horizon: int = 9  # T, future windows to predict; 0 leaves out prediction
    size: int = 128  # D and H, the width of embeddings and contexts
    redundancy_weight: float = 0.002  # λ
    beta: float = 50.0  # β
    consistency: Consistency | None = "Barlow Twins"  # None leaves out the second branch
    context: Context = "GRU"
    shared: bool = False  # whether the two branches are one network
    as_released: bool = False  # follow the authors' code where it departs from their paper

    def __post_init__(self) -> None:
        choices = {"consistency": (*get_args(Consistency), None), "context": get_args(Context)}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise WisenseError(f"{name} must be one of {allowed}, not {getattr(self, name)!r}.")
        if self.horizon < 0 or (self.horizon == 0 and self.consistency is None):
            raise WisenseError("A method needs a horizon above 0, a consistency loss, or both.")
        if self.as_released and not (self.horizon and self.consistency):
            raise WisenseError("as_released applies to CAPC itself, and not to its baselines.")


# Each with the augmentations that the paper gives it.
METHODS = {
    "SimCLR": CAPCConfig(("time_mask",), horizon=0, consistency="SimCLR"),
    "CPC": CAPCConfig((), horizon=2, consistency=None),
    "Barlow Twins": CAPCConfig(("time_mask", "noise"), horizon=0),
    "AutoFi": CAPCConfig(("time_flip", "noise"), horizon=0, consistency="AutoFi"),
    "CAPC*": CAPCConfig(("noise", "subcarrier_mask")),
    "CAPC": CAPCConfig(),
}
