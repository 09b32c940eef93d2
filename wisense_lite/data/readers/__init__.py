"""Reading the files that WiFi cards write (chapter 2).

The parsers are NumPy code, tested against csiread and the vendors' MATLAB output. csiread itself
trusts a record's length field, so a damaged file can crash the interpreter.
"""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np

from wisense_lite.data.readers import atheros, esp32, intel, nexmon
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.containers import Capture

FORMATS = {"nexmon": nexmon, "atheros": atheros, "intel": intel, "esp32": esp32}
LARGEST_FILE = 2**34  # bytes: an hour at 1 kHz from four Nexmon cores at 80 MHz just fits

_NOT_CAPTURES = {
    b"version https://git-lfs": "it is a Git LFS pointer. Run `git lfs pull` to get the data",
    b"<!doctype html": "it is a web page. Download the raw file instead",
    b"<html": "it is a web page. Download the raw file instead",
    b"pk\x03\x04": "it is a zip or an Excel workbook. Unzip it, or save it as CSV UTF-8",
}


class CaptureError(WisenseError):
    def __init__(self, name: object, cause: str):
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return f"Cannot read {self.name}: {self.cause}."


def read_capture(path: str | Path, transmitter: str | None = None) -> Capture:
    """Read an Intel 5300, Atheros, Nexmon or ESP32 capture, recognised from its content.

    A Nexmon or ESP32 file may hold several transmitters; name one by its MAC address, or take the
    "commonest".
    """
    if not (path := Path(path).expanduser()).is_file():
        cause = "it is a folder" if path.is_dir() else "there is no such file"
        raise CaptureError(path, f"{cause}. Check the path")
    return read_opened(lambda: path.open("rb"), path.stat().st_size, str(path), transmitter)


def read_opened(
    open_file: Callable[[], IO[bytes]], size: int, name: str, transmitter: str | None
) -> Capture:
    """`read_capture` for any file, such as one inside a zip."""
    try:
        if size > LARGEST_FILE:
            raise WisenseError(f"it is {size / 2**30:.1f} GiB, over the limit of 16. Split it")
        with open_file() as file:
            content = file.read(2**20)  # enough to refuse a wrong file without reading it all
        card = _recognise(content)
        if size > len(content):
            with open_file() as file:
                content = file.read(size)
        packets = FORMATS[card].parse(content, transmitter)
    except (OSError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error) as error:
        raise CaptureError(name, f"{error}. Copy it again") from error
    except WisenseError as error:
        raise CaptureError(name, str(error)) from None
    return Capture(
        csi=np.moveaxis(packets.csi, 0, -1),
        subcarriers=packets.subcarriers.copy(),
        times=packets.times,
        format=card,
        dropped=packets.dropped,
        source=Source("measured", Path(name).name),
        transmitter=packets.transmitter,
    )


def _recognise(content: bytes) -> str:
    if not content:
        raise WisenseError("the file is empty. Record or copy it again")
    if content[257:262] == b"ustar":  # or its files would be read as one capture
        raise WisenseError("it is a tar archive. Unpack it")
    for start, cause in _NOT_CAPTURES.items():
        if content[:256].lstrip().lower().startswith(start):
            raise WisenseError(cause)
    for name, reader in FORMATS.items():
        if reader.recognises(content):
            return name
    raise WisenseError(
        "it is not an Intel 5300 or Atheros .dat, a Nexmon .pcap, or an ESP32 .csv in UTF-8. "
        "Use the file that the capture tool wrote, or save a log as UTF-8"
    )
