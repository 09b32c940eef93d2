"""Files of weights: safetensors, with settings as JSON. Opening one never runs its code."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from wisense_lite.errors import WisenseError
from wisense_lite.storage import atomically, check_version, refuse_existing
from wisense_lite.training import seeded


def save_weights(
    path: str | Path,
    tensors: dict[str, Tensor],
    about: dict[str, Any],
    version: int,
    overwrite: bool,
) -> None:
    refuse_existing(path := Path(path).expanduser(), overwrite)
    packed = {name: value.cpu().contiguous() for name, value in tensors.items()}
    settings = json.dumps({"format_version": version} | about)
    with atomically(path) as unfinished:
        unfinished.write_bytes(save(packed, {"wisense": settings}))


@contextmanager
def opened(
    path: str | Path, what: str, newest: int
) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """A file's tensors and settings. If the caller cannot make sense of them, the file is named."""
    if not (path := Path(path).expanduser()).is_file():
        raise WisenseError(f"There is no file {path}. It should be {what}.")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["wisense"])
            check_version(path, about["format_version"], newest)
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        yield tensors, about
    except (SafetensorError, LookupError, TypeError, ValueError, RuntimeError) as error:
        if str(path) in str(error):
            raise
        raise WisenseError(f"{path} is damaged, or is not {what}. Copy it again.") from error


def restore[Network: nn.Module](
    build: Callable[[], Network], tensors: dict[str, Tensor]
) -> Network:
    """Build a network and fill it, once a weightless copy has shown that the sizes agree."""
    with torch.device("meta"):
        expected = {name: value.shape for name, value in build().state_dict().items()}
    if expected != {name: value.shape for name, value in tensors.items()}:
        raise ValueError("the settings do not match the weights")
    with seeded(0):  # making a layer draws random numbers, and loading should not
        network = build()
    network.load_state_dict(tensors)
    return network.eval()
