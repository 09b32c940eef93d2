"""Every experiment of both papers, and the data that suits each."""

from dataclasses import replace
from typing import Any

from wisense_lite.errors import WisenseError, one_of
from wisense_lite.experiments import capc, swinfi
from wisense_lite.experiments.experiment import Kind
from wisense_lite.experiments.scales import SCALES, Scale

EXPERIMENTS = capc.EXPERIMENTS | swinfi.EXPERIMENTS

_OWN_ROOM = ("sim-signs", "signfi", "esp-fi-har", "two-room-har")
# The first of each kind is the default.
_DATA: dict[Kind, tuple[str, ...]] = {
    "table": _OWN_ROOM,
    "ablation": _OWN_ROOM,
    "look": _OWN_ROOM,
    "transfer": ("sim-activities", "ut-har", "two-room-har"),
    "people": ("sim-activities", "esp-fi-har", "two-room-har"),
    "amplitude": ("sim-gait", "wi-per81", "esp-fi-har", "fition", "ntu-fi-humanid"),
    "complex": ("sim-gait", "wi-per81"),
    "formula": ("none",),
}
# The least that each may be, and the kinds that use it.
_SETTINGS: dict[str, tuple[int, tuple[Kind, ...]]] = {
    "seeds": (1, ("table", "transfer")),
    "draws": (1, ("table", "transfer", "ablation", "people")),
    "batch_size": (2, ("table", "transfer", "ablation", "people", "look")),
}


def data_for(experiment: str) -> tuple[str, ...]:
    return _DATA[EXPERIMENTS[one_of(EXPERIMENTS, experiment, "experiment")].kind]


def scale_for(experiment: str, name: str, **changes: Any) -> Scale:
    """A named scale with other seeds, draws or batch size, if this experiment has them."""
    kind = EXPERIMENTS[one_of(EXPERIMENTS, experiment, "experiment")].kind
    for key, value in changes.items():
        if kind not in _SETTINGS[key][1]:
            raise WisenseError(f"{experiment} has no {key.replace('_', ' ')} to set.")
        if value < (least := _SETTINGS[key][0]):
            raise WisenseError(f"The {key.replace('_', ' ')} must be {least} or more, not {value}.")
    return replace(SCALES[name], **changes)
