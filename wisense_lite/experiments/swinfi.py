"""One definition for each table and figure of the SwinFi paper, and for its equation 1."""

from collections.abc import Iterator

from wisense_lite.experiments import printed, swinfi_figures
from wisense_lite.experiments.experiment import Experiment
from wisense_lite.experiments.plan import UNTRAINED
from wisense_lite.experiments.swinfi_contenders import RATES, Contender
from wisense_lite.experiments.swinfi_protocols import Images, Recordings
from wisense_lite.experiments.swinfi_trials import SwinTrial

RATIOS = tuple(printed.SWINFI_TABLE_1[4])
Trials = Iterator[SwinTrial]


def _trial(plan: Recordings, images: Images, method: str, ratio: int | None = None) -> SwinTrial:
    config = plan.config(max(ratio, 64), images.kind == "mixed") if ratio else None
    training = (plan.scale.swinfi_steps, plan.scale.swinfi_batch_size, RATES.get(method, 0))
    return SwinTrial(
        images, Contender(method, ratio, config, *(training if method in RATES else ()))
    )


def _against_controls(plan: Recordings, images: Images, ratios: tuple[int, ...]) -> Trials:
    for method in ("SwinFi", "PCA"):
        yield from (_trial(plan, images, method, ratio) for ratio in ratios)
    yield _trial(plan, images, UNTRAINED, 64)
    yield from (_trial(plan, images, method) for method in ("time average", "original"))


def table_2(plan: Recordings) -> Trials:
    yield from _against_controls(plan, plan.amplitude, RATIOS)
    others: dict[str, tuple[int | None, ...]] = {
        "SwinFi, joint": (64,),
        "SwinFi, random start": (64,),
        "CsiNet": (4, 16, 32, 64),
        "EfficientFi": RATIOS,
        **dict.fromkeys(("SimpleViTFi", "WiWho", "AutoID"), (None,)),
    }
    for method, ratios in others.items():
        yield from (_trial(plan, plan.amplitude, method, ratio) for ratio in ratios)


def table_3(plan: Recordings) -> Trials:
    for images in (plan.amplitude, plan.phase, plan.mixed):
        yield from _against_controls(plan, images, RATIOS)


def table_4(plan: Recordings) -> Trials:
    yield from _against_controls(plan, plan.amplitude, (64, 72, 256, 288))


_SCORES = ("input", "γ")
EXPERIMENTS = {
    "swinfi-table1": Experiment(
        "each network's ratio and size", swinfi_figures.table_1, "formula", ("channels", "γ")
    ),
    "swinfi-table2": Experiment("SwinFi against its rivals", table_2, "amplitude", _SCORES),
    "swinfi-table3": Experiment("amplitude, phase and both", table_3, "complex", _SCORES),
    "swinfi-table4": Experiment("square against rectangular", table_4, "amplitude", _SCORES),
    "swinfi-fig3": Experiment(
        "cleaning the phase", swinfi_figures.figure_3, "complex", ("packet", "subcarrier")
    ),
    "swinfi-fig4": Experiment(
        "two people's amplitude and phase",
        swinfi_figures.figure_4,
        "complex",
        ("class", "subcarrier", "packet"),
    ),
    "swinfi-eq1": Experiment(
        "the cost of attention", swinfi_figures.equation_1, "formula", ("attention", "tokens")
    ),
}
