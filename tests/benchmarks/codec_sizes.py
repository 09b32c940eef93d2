"""Every codec's size, error and accuracy on measured data. With --record, chapter 13 gets them."""

import json
import sys
from functools import partial

import numpy as np
import pandas as pd
import torch
from rival_codecs import nmse, ours, sz3, zfp

from wisense_lite import load_dataset
from wisense_lite.codec.latent import LatentCodec
from wisense_lite.experiments.codecs import RESULTS
from wisense_lite.experiments.tempo import speeds_and_order
from wisense_lite.probe import accuracy, fit_probe
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.training import train_swinfi
from wisense_lite.training import apply_frozen

# The codec's constants were chosen on other captures, and on esp-fi-har's training trials.
UNSEEN = ["intel-walk", "intel-breaths", "intel-1khz", "nexmon-walk", "nexmon-43455c0"]
SWINFI = [SwinFiConfig(dim=32), SwinFiConfig(dim=8), SwinFiConfig(dim=2)]


def row(codec, values, size, decoded):
    return {"codec": codec, "ratio": values.nbytes / size, "NMSE": nmse(values, decoded)}


def against_ours(values, rival):
    return rival | {"our ratio": values.nbytes / ours(values, rival["NMSE"])[0]}


def activities():
    har = load_dataset("esp-fi-har").map(lambda amplitude: amplitude[..., :768])
    train, test = har.split(trial=range(1, 8))
    known, blocks = train.clips(256), test.clips(256).csi

    def features(some_blocks):  # each recording's three blocks, joined and averaged in fours
        joined = np.concatenate([some_blocks[third::3] for third in range(3)], axis=-1)
        return speeds_and_order(torch.tensor(joined).unflatten(-1, (-1, 4)).mean(-1))

    on_originals = fit_probe(features(known.csi), train.labels)

    def scored(codec, through, *settings):
        """`through` gives the size and the decoded values. One probe learns from those too."""
        size, decoded = through(blocks, *settings)
        scores, shown = row(codec, blocks, size, decoded), features(decoded)
        on_decoded = fit_probe(features(through(known.csi, *settings)[1]), train.labels)
        for name, probe in {"accuracy": on_originals, "retrained": on_decoded}.items():
            predicted = apply_frozen(probe, shown).argmax(1).numpy()
            scores[name] = accuracy(predicted, test.labels)
        return scores

    with np.errstate(divide="ignore"):
        yield scored("none", lambda values: (values.nbytes, values)) | {"NMSE": None}
    yield scored("transform, default", ours)
    for target in (-44, -40, -37, -35, -32, -28, -24):
        yield scored("transform", ours, target)
        yield against_ours(blocks, scored("SZ3", sz3, target))
    for tolerance in 2.0 ** np.arange(2, 7):
        yield against_ours(blocks, scored("zfp", zfp, tolerance))
    for config in SWINFI:
        codec = LatentCodec.fit(train_swinfi(known, config, steps=600), known)
        yield scored("SwinFi, floats", as_floats, codec.model)
        yield scored("SwinFi", partial(ours, model=codec))


def as_floats(values, model):
    latent = apply_frozen(model, torch.tensor(values), model.encode)
    return 4 * latent.numel(), apply_frozen(model, torch.tensor(values)).numpy()


def captures():
    every = load_dataset("captures")
    for name in UNSEEN:
        amplitude = np.abs(every[name].csi)
        for target in (-37, -32):
            rival = row("SZ3", amplitude, *sz3(amplitude, target))
            yield {"capture": name} | against_ours(amplitude, rival)


if __name__ == "__main__":
    tables = {"esp-fi-har": pd.DataFrame(activities()), "captures": pd.DataFrame(captures())}
    for table in tables.values():
        print(table.assign(gain=table["our ratio"] / table["ratio"]).round(2).to_string())
    if "--record" in sys.argv:
        stored = {
            name: json.loads(t.round(3).to_json(orient="records")) for name, t in tables.items()
        }
        RESULTS.write_text(json.dumps({"format_version": 1} | stored) + "\n", "utf-8")
