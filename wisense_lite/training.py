"""What every training loop shares: device, seed, batches, schedule and progress."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd
import torch
from torch import Tensor, nn
from tqdm.auto import trange

from wisense_lite.errors import WisenseError
from wisense_lite.snapshots import Snapshots


def best_device() -> torch.device:
    """A CUDA GPU when there is one, otherwise the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make the enclosed PyTorch code repeatable, and leave the caller's random state alone."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def batches(count: int, batch_size: int, device: torch.device) -> Iterator[Tensor]:
    """Endless shuffled batches of indices. A short last batch would upset batch statistics."""
    batch_size = min(batch_size, count)
    while True:
        yield from torch.randperm(count, device=device).split(batch_size)[: count // batch_size]


def describe_run(steps: int, quick_steps: int, batch_size: int) -> str:
    """For the evidence stamp. `quick` runs take seconds, and stop long before a plateau."""
    scale = "quick scale, " if steps <= quick_steps else ""
    return f"{scale}{steps} steps in batches of {batch_size}, 1 seed"


def warmup_cosine(step: int, steps: int, warmup: int) -> float:
    """The learning rate as a share of its peak: a straight climb, then half a cosine down."""
    if step < warmup:
        return (step + 1) / warmup
    return 0.5 * (1 + math.cos(math.pi * (step - warmup) / max(steps - warmup, 1)))


def optimise(
    next_losses: Callable[[], dict[str, Tensor]],
    optimiser: torch.optim.Optimizer,
    steps: int,
    warmup: int = 0,
    clip: float | None = None,
    title: str = "Training",
    snapshots: Snapshots | None = None,
) -> pd.DataFrame:
    """Minimise `next_losses()["loss"]`, and return every entry of it at every step."""
    parameters = [p for group in optimiser.param_groups for p in group["params"]]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: warmup_cosine(step, steps, warmup)
    )
    done, history = snapshots.restore(optimiser, schedule) if snapshots else (0, None)
    for step in (bar := trange(done, steps, desc=title, leave=False, delay=1)):
        losses = next_losses()
        optimiser.zero_grad()
        losses["loss"].backward()
        if clip is not None:
            nn.utils.clip_grad_norm_(parameters, clip, foreach=True)
        optimiser.step()
        schedule.step()
        row = torch.stack(list(losses.values())).detach()
        if history is None:  # one block: a small tensor for each step would fragment the heap
            history = row.new_empty(steps, len(row))
        history[step] = row
        # Reading a value makes the CPU wait for a GPU, so look only now and then.
        if step % 25 == 0 or step == steps - 1:
            loss = losses["loss"].item()
            if not math.isfinite(loss):
                raise WisenseError(f"The loss is {loss} at step {step}. Lower the learning rate.")
            bar.set_postfix(loss=f"{loss:.3g}", refresh=False)
        if snapshots and step + 1 < steps:
            snapshots.save_if_due(step + 1, history, optimiser, schedule)
    if history is None:
        raise WisenseError(f"Training needs at least one step, not {steps}.")
    return pd.DataFrame(history.cpu().numpy(), columns=list(losses)).rename_axis("step")


@torch.no_grad()
def apply_frozen(
    model: nn.Module,
    inputs: Tensor,
    method: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    """Run a model, or one of its methods, in evaluation mode and a batch at a time."""
    was_training = model.training
    model.eval()
    device, run = next(model.parameters()).device, method or model
    batch_size = max(2**21 // inputs[0].numel(), 1)  # two million values: they stay in the cache
    outputs = torch.cat([run(batch.to(device)).cpu() for batch in inputs.split(batch_size)])
    model.train(was_training)
    return outputs
