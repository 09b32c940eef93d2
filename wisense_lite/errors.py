"""The one exception that the package raises on purpose."""

from collections.abc import Collection


class WisenseError(ValueError):
    """A problem with a file, setting or argument that the user can put right."""


def one_of(choices: Collection[str], name: str, what: str) -> str:
    if name not in choices:
        raise WisenseError(f"{name!r} is not a choice of {what}. Choose from {', '.join(choices)}.")
    return name
