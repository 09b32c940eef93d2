"""Reading a capture: ours, csiread and CSIKit, each up to an array of scaled CSI."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import csiread
from CSIKit.reader import get_reader
from CSIKit.util.csitools import get_CSI
from timing import side_by_side

from wisense_lite import read_capture

sys.path.append(str(Path(__file__).parents[1]))
from capture_files import example


def with_csiread(name, path):
    reader = {
        "intel": lambda: csiread.Intel(path, 3, 2, if_report=False),
        "atheros": lambda: csiread.Atheros(path, 3, 2, if_report=False),
        "nexmon": lambda: csiread.Nexmon(path, "43455c0", 80, if_report=False),
        "esp32": lambda: csiread.ESP32(path + ".bare", if_report=False, csi_only=False),
    }[name]()
    reader.read()
    return reader.get_scaled_csi() if name == "intel" else reader.csi


def with_csikit(name, path):
    with contextlib.redirect_stdout(io.StringIO()):
        return get_CSI(get_reader(path).read_file(path, scaled=name == "intel"))


def compare(name, packets, folder):
    path = str(Path(folder) / {"nexmon": "a.pcap", "esp32": "a.csv"}.get(name, "a.dat"))
    Path(path).write_bytes(content := example(name, packets))
    Path(path + ".bare").write_bytes(content.partition(b"\n")[2])  # csiread takes no header
    jobs = {"ours": lambda: read_capture(path), "csiread": lambda: with_csiread(name, path)}
    times = side_by_side(jobs, rounds=9)
    if packets <= 1000:  # it would take minutes on the larger files
        times |= side_by_side({"CSIKit": lambda: with_csikit(name, path)}, rounds=1)
    ours = times.pop("ours")
    ratios = "".join(f"  {rival} takes {taken / ours:5.2f}×" for rival, taken in times.items())
    print(f"{name:8}{packets:7} packets{1000 * ours:7.1f} ms{ratios}")


with tempfile.TemporaryDirectory() as folder:
    for name in ("intel", "atheros", "nexmon", "esp32"):
        for packets in (1000, 50_000):
            compare(name, packets, folder)
