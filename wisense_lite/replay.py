"""Replaying a training step on a GPU.

Our networks are thousands of tiny operations, and a GPU finishes each long before Python can ask
for the next. So we record the whole step once, as a CUDA graph, and then ask for all of it at once.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

Losses = Callable[..., dict[str, Tensor]]


class _Outcome(NamedTuple):
    losses: dict[str, Tensor]
    gradients: list[Tensor | None]


def replayed(losses_of: Losses, model: nn.Module) -> Losses:
    """`losses_of`, faster on a GPU. It must take tensors only, and make no random choice."""
    return _Replay(losses_of, model) if next(model.parameters()).is_cuda else losses_of


class _Replay:
    def __init__(self, losses_of: Losses, model: nn.Module):
        self.losses_of, self.parameters = losses_of, list(model.parameters())
        self.seen: set[tuple] = set()
        self.recorded: dict[tuple, tuple[torch.cuda.CUDAGraph, list[Tensor], _Outcome]] = {}
        self.memory = torch.cuda.graph_pool_handle()

    def __call__(self, *inputs: Tensor) -> dict[str, Tensor]:
        shapes = tuple(x.shape for x in inputs)
        outcome = self._replay(shapes, inputs) if shapes in self.seen else self._warm_up(inputs)
        self.seen.add(shapes)
        # The gradients are ready. They are handed over when the caller asks for them.
        loss = outcome.losses["loss"].detach().requires_grad_()
        loss.register_hook(lambda _: self._hand_over(outcome.gradients))
        return outcome.losses | {"loss": loss}

    def _warm_up(self, inputs: tuple[Tensor, ...]) -> _Outcome:
        """Libraries set themselves up when they first meet a shape, and that cannot be recorded."""
        _recording_stream().wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(_recording_stream()):
            outcome = self._step(*inputs)
        torch.cuda.current_stream().wait_stream(_recording_stream())
        return outcome

    def _replay(self, shapes: tuple, inputs: tuple[Tensor, ...]) -> _Outcome:
        if shapes not in self.recorded:
            graph, slots = torch.cuda.CUDAGraph(), [x.clone() for x in inputs]
            with torch.cuda.graph(graph, self.memory, _recording_stream()):
                self.recorded[shapes] = graph, slots, self._step(*slots)
        graph, slots, outcome = self.recorded[shapes]
        for slot, values in zip(slots, inputs, strict=True):
            slot.copy_(values)
        graph.replay()
        return outcome

    def _step(self, *inputs: Tensor) -> _Outcome:
        self._hand_over([None] * len(self.parameters))
        losses = self.losses_of(*inputs)
        losses["loss"].backward()
        values = {name: value.detach() for name, value in losses.items()}
        return _Outcome(values, [parameter.grad for parameter in self.parameters])

    def _hand_over(self, gradients: list[Tensor | None]) -> None:
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient


@cache
def _recording_stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()
