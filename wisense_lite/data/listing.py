"""The files in a folder or a zip, under the same names on every system. Nothing is unpacked."""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

from wisense_lite.errors import WisenseError

_LEFT_BY_SYSTEMS = {"__macosx", "thumbs.db", "desktop.ini"}


class File(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


@contextmanager
def files_in(place: Path) -> Iterator[dict[str, File]]:
    """Each file by its path within `place`, in order, less any folders that wrap them all."""
    if place.is_dir():
        paths = (Path(top, n) for top, _, names in os.walk(place, followlinks=True) for n in names)
        found = {
            path.relative_to(place).as_posix(): File(_size(path), partial(open_bytes, path))
            for path in paths
            if not _is_hidden(path.relative_to(place).as_posix())
        }
        yield _tidy(found)
        return
    try:
        archive = zipfile.ZipFile(place, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise WisenseError(f"The names in {place} are not in UTF-8. Unzip it first.") from error
    except (OSError, zipfile.BadZipFile) as error:
        raise WisenseError(f"Cannot read {place} as a folder or a zip: {error}.") from error
    with archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not _is_hidden(m.filename)]
        if any(member.flag_bits & 1 for member in members):
            raise WisenseError(f"{place} has a password. Unzip it first.")
        yield _tidy({m.filename: File(m.file_size, partial(archive.open, m)) for m in members})


def open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def plain(text: str) -> str:
    """Text that looks the same is the same: macOS writes é as two characters, and spaces vary."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def plain_path(text: str) -> str:
    return "/".join(part for part in plain(text).replace("\\", "/").split("/") if part.strip("."))


def unwrapped(names: list[str]) -> dict[str, str]:
    """Each name, and what is left of it without the folders that all of them start with."""
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False)
    shared = sum(1 for _ in takewhile(lambda folders: len(set(folders)) == 1, levels))
    return {name: name.split("/", shared)[-1] for name in names}


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0  # a broken link fails when it is opened


def _is_hidden(name: str) -> bool:
    if name.endswith("Icon\r"):  # a folder's picture on macOS
        return True
    parts = plain_path(name).lower().split("/")
    return any(part.startswith((".", "~$")) or part in _LEFT_BY_SYSTEMS for part in parts)


def _tidy(found: dict[str, File]) -> dict[str, File]:
    named = {plain_path(name): file for name, file in found.items()}
    if len(named) < len(found):
        names = [plain_path(name) for name in found]
        raise WisenseError(f"Two files are called {max(names, key=names.count)}. Rename one.")
    return {short: named[name] for name, short in unwrapped(sorted(named)).items()}
