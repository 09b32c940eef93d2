"""A training step of each model on a CUDA GPU, replayed as a graph and run plainly from Python."""

import sys
import time
from functools import partial

import torch

from wisense_lite import load_dataset
from wisense_lite.capc import pretraining
from wisense_lite.replay import replayed
from wisense_lite.swinfi import training

if not torch.cuda.is_available():
    sys.exit("This needs a CUDA GPU.")


def seconds(train, steps):
    start = time.perf_counter()
    train(steps=steps)  # it ends by fetching the losses, so the GPU has finished
    return time.perf_counter() - start


signs = load_dataset("sim-signs", classes=8, lab=16, home=0)
gait = load_dataset("sim-gait", people=1, walks=4, clips=1)
jobs = {
    "CAPC, 128 × 3 × 30 × 200": (pretraining, partial(pretraining.pretrain, signs)),
    "SwinFi, 8 × 4 × 256 × 256": (
        training,
        partial(training.train_swinfi, gait, batch_size=8, crop=256, start="random"),
    ),
}
print(torch.cuda.get_device_name(), torch.__version__)
for title, (module, train) in jobs.items():
    seconds(train, 30)
    for name, wrap in {"replayed": replayed, "plain": lambda step, _: step}.items():
        module.replayed = wrap
        long, short = (140, 40) if name == "replayed" else (50, 10)
        each = (seconds(train, long) - seconds(train, short)) / (long - short)
        print(f"{title}, {name}: {1000 * each:.1f} ms a step")
