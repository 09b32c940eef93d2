"""Every experiment of both papers, and the data that suits each."""

from wisense_lite.errors import one_of
from wisense_lite.experiments import capc, swinfi
from wisense_lite.experiments.experiment import Kind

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


def data_for(experiment: str) -> tuple[str, ...]:
    return _DATA[EXPERIMENTS[one_of(EXPERIMENTS, experiment, "experiment")].kind]
