"""The three sizes at which every experiment runs, along one code path."""

from dataclasses import dataclass

ADJUSTABLE = ("seeds", "draws", "batch_size")


@dataclass(frozen=True)
class Scale:
    name: str
    signs: int  # classes of sim-signs
    repetitions: int  # of each activity by each person, in sim-activities
    steps: int | None  # of pre-training, for tables; None is the paper's 300 epochs
    ablation_steps: int | None
    seeds: int  # of pre-training, for tables; ablations have one
    draws: int  # of labels
    batch_size: int = 128
    walks: tuple[int, ...] = (20, 8, 4)  # sim-gait's people, walks by each, and clips in each
    swinfi_steps: int = 3000
    swinfi_batch_size: int = 8

    @property
    def changes(self) -> dict[str, int]:
        """Where this differs from the scale of its name, in the settings that a command can set."""
        named = SCALES.get(self.name, self)
        return {
            key: own for key in ADJUSTABLE if (own := getattr(self, key)) != getattr(named, key)
        }


SCALES = {
    "quick": Scale(
        "quick",
        signs=4,
        repetitions=6,
        steps=20,
        ablation_steps=10,
        seeds=1,
        draws=1,
        batch_size=32,
        walks=(3, 8, 2),  # any fewer, and PCA would have more components than examples
        swinfi_steps=10,
        swinfi_batch_size=2,
    ),
    "book": Scale("book", 60, 20, steps=1500, ablation_steps=600, seeds=3, draws=5),
    "paper": Scale(
        "paper",
        signs=276,
        repetitions=118,
        steps=None,
        ablation_steps=None,
        seeds=1,
        draws=5,
        walks=(20, 13, 9),
        swinfi_steps=20_000,  # the SwinFi paper does not say how long it trained
    ),
}
