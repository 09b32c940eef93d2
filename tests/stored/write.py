"""Write one small file of each stored format into a new folder: `python write.py v3`.

Run it when a format's version rises. Earlier folders are never rewritten, since they stand for
what users already have. Everything here is simulated.
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from wisense_lite import load_dataset, load_folder
from wisense_lite.capc.checkpoints import Checkpoint
from wisense_lite.capc.config import METHODS
from wisense_lite.capc.evaluation import embed
from wisense_lite.capc.pretraining import pretrain
from wisense_lite.codec import compress, decompress
from wisense_lite.codec.latent import LatentCodec
from wisense_lite.experiments.classifier import Classifier
from wisense_lite.experiments.reproduce import reproduce
from wisense_lite.experiments.scales import Scale
from wisense_lite.simulate.logs import esp32_log, write_folder
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.training import train_swinfi


def write_sensing(out, scratch):
    write_folder(scratch / "logs", people=2, repetitions=2)
    data = load_folder(scratch / "logs", seconds=0.6)
    config = replace(METHODS["CAPC*"], size=4, horizon=2)
    done = pretrain(data, config, steps=2, dtype=torch.float32)
    about = (done.history, done.source, 0.1, "torch.float32")
    Checkpoint(done.encoder, config, *about).save(out / "checkpoint.safetensors")
    (model := Classifier.fit(done, data)).save(out / "classifier.safetensors")
    scale = Scale("tiny", 2, 5, steps=2, ablation_steps=1, seeds=1, draws=1, batch_size=4)
    result = reproduce("capc-sharing", scale=scale)
    result.save(out).rename(out / "result.json")
    return {
        "embeddings": embed(done.encoder, torch.linspace(0, 1, 510).reshape(1, 1, 51, 10)).numpy(),
        "chances": model.chances(out / "capture.csv").to_numpy(),
        "accuracy": result.rows["accuracy"].to_numpy(),
    }


def write_compressed(out):
    data = load_dataset("sim-gait", people=1, walks=1, clips=1).map(lambda x: x[:, :1, :, :8])
    model = LatentCodec.fit(train_swinfi(data, SwinFiConfig(dim=4, depths=(2, 2)), steps=2), data)
    model.save(out / "swinfi.safetensors")
    compress(data.amplitude[0], out / "latent.wcsi", model=model)
    compress(data.amplitude[:2], out / "real.wcsi", nmse=-45)
    compress(out / "capture.csv", out / "complex.wcsi", nmse=-30)
    return {
        name: decompress(out / f"{name}.wcsi", model).csi for name in ("latent", "real", "complex")
    }


if __name__ == "__main__":
    (out := Path(__file__).parent / sys.argv[1]).mkdir()
    rows = esp32_log("walk", person=1, repetition=3).splitlines(keepends=True)
    opening = [row for row in rows if float(row.split(",")[23]) < 0.7]
    (out / "capture.csv").write_text("".join(opening), "utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WISENSE_DATA"] = scratch
        expected = write_sensing(out, Path(scratch)) | write_compressed(out)
    np.savez_compressed(out / "expected.npz", **expected)
