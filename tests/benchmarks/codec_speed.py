"""Each codec on one core, on the SwinFi paper's stream: 4 × 256 complex values at 100 Hz."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from timing import own_process, peak_gigabytes, seconds

from wisense_lite import load_dataset
from wisense_lite.codec import compress, decompress_to

CLIPS = 8  # of 2.56 s


def write_stream(path, repeats):
    walk = load_dataset("sim-gait", people=1, walks=1, clips=CLIPS).csi[CLIPS:]
    full_width = np.pad(np.concatenate(walk, axis=-1), [(0, 0), (0, 22), (0, 0)], "reflect")
    np.save(path, np.tile(full_width, repeats))


def round_trip(folder, nmse):
    with threadpool_limits(1):
        there = seconds(lambda: compress(folder / "in.npy", folder / "file", nmse, overwrite=True))
        back = seconds(lambda: decompress_to(folder / "file", folder / "out.npy", overwrite=True))
    resident = peak_gigabytes()  # this counts the system's cache of the input file too
    tracemalloc.start()
    compress(folder / "in.npy", folder / "file", nmse, overwrite=True)
    decompress_to(folder / "file", folder / "out.npy", overwrite=True)
    return there, back, tracemalloc.get_traced_memory()[1] / 1e9, resident


if __name__ == "__main__":
    for repeats in (2, 20):
        length = repeats * CLIPS * 2.56
        with tempfile.TemporaryDirectory() as name:
            with own_process() as process:
                process.submit(write_stream, Path(name) / "in.npy", repeats).result()
            for nmse in (None, -35):
                with own_process() as process:
                    there, back, own, peak = process.submit(round_trip, Path(name), nmse).result()
                print(
                    f"{length:.0f} s, NMSE {nmse or 'default'}: encodes at {length / there:.0f}× "
                    f"real time, decodes at {length / back:.0f}×, allocates {own:.2f} GB, "
                    f"{peak:.2f} GB resident"
                )
