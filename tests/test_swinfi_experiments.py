"""SwinFi's tables on tiny data, its rivals, and the rule for narrow channels."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy.io import savemat

from wisense_lite import WisenseError, load_dataset
from wisense_lite.data.registry import import_dataset
from wisense_lite.display.report import write_report
from wisense_lite.experiments import swinfi, swinfi_protocols
from wisense_lite.experiments.reproduce import reproduce
from wisense_lite.experiments.results import Result, recorded
from wisense_lite.experiments.scales import SCALES
from wisense_lite.experiments.swinfi_protocols import Recordings, fitted
from wisense_lite.signal.subcarriers import LEGACY
from wisense_lite.swinfi.autoencoder import SwinFi
from wisense_lite.swinfi.baselines import pca_by_tile
from wisense_lite.swinfi.identifiers import gait_tree, shapelets
from wisense_lite.swinfi.metrics import nmse
from wisense_lite.swinfi.rivals import CsiNet, EfficientFi, _pool, _unpool

TINY = replace(SCALES["quick"], name="tiny", walks=(1, 10, 1), swinfi_steps=2)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    gait = load_dataset("sim-gait", people=1, walks=10, clips=1)
    narrow = replace(gait, csi=gait.csi[:, :, :52], subcarriers=LEGACY)
    return tmp_path_factory.mktemp("cache"), narrow


@pytest.mark.parametrize("experiment", swinfi.EXPERIMENTS)
def test_each_experiment_runs_and_is_reported(experiment, shared, tmp_path, monkeypatch):
    monkeypatch.setenv("WISENSE_DATA", str(shared[0]))
    monkeypatch.setattr(swinfi_protocols, "load_dataset", lambda *_, **__: shared[1])
    monkeypatch.setattr(swinfi, "RATIOS", (64,))
    result = reproduce(experiment, scale=TINY)
    write_report(result, tmp_path)
    saved = Result.load(tmp_path / f"{result.name}.json")
    assert (saved.scale, saved.rows.shape) == (TINY, result.rows.shape)
    if experiment == "swinfi-table1":
        assert (result.rows["γ"] == result.rows[["equation 6", "measured"]].T).all(axis=None)
    if "share" in result.rows:
        rows = result.rows[result.rows["input"] == "amplitude"].groupby("method")
        assert rows["moving NMSE (dB)"].mean()["time average"] == pytest.approx(0, abs=1e-3)
        assert rows["ratio"].min()["SwinFi"] == rows["ratio"].min()["PCA"]
        assert rows["NMSE (dB)"].min()["PCA"] < rows["NMSE (dB)"].min()["time average"]


@pytest.mark.parametrize(("links", "bins"), [(4, 256), (1, 256), (1, 64), (3, 128)])
@pytest.mark.parametrize("ratio", swinfi.RATIOS)
def test_a_narrow_channel_keeps_the_ratio(ratio, links, bins):
    image = torch.zeros(1, links, bins, 256)
    latent = SwinFi(links, fitted(ratio, links, bins)).encode(image)
    assert image.numel() / latent.numel() == ratio * (0.75 if links == 3 else 1)


@pytest.mark.parametrize("name", ["sim-gait", "wi-per81", "esp-fi-har"])
def test_a_recording_is_on_one_side_and_every_class_on_both(name, needs):
    needs(name)
    images = Recordings(name, replace(TINY, walks=(1, 3, 2))).amplitude
    train, test = images.train.load(), images.test.load()
    every = images.train.data.recordings
    assert not set(every[images.train.chosen]) & set(every[images.test.chosen])
    assert set(train.labels) == set(test.labels) == set(range(len(train.classes)))


def test_csinet_keeps_one_number_in_gamma():
    image, network = torch.randn(2, 4, 64, 96), CsiNet(4, 16)
    assert image.numel() / (latent := network.encode(image)).numel() == 16
    assert network.decode(latent, 64, 96).shape == image.shape


def test_efficientfis_pooling_is_pytorchs():
    x = torch.randn(2, 3, 4, 8, generator=torch.Generator().manual_seed(0))
    pooled, places = F.max_pool2d(x, (1, 2), return_indices=True)
    assert torch.equal(_unpool(*_pool(x)), F.max_unpool2d(pooled, places, (1, 2)))


def test_efficientfis_bits_count_everything_that_its_decoder_gets():
    network = EfficientFi(1, (2, 2))
    tokens = network.encode(torch.randn(1, 1, 8, 32)).flatten(0, 2)
    vectors, choices = tokens[:, : network.SIZE], tokens[:, network.SIZE :]
    assert (vectors @ F.normalize(network.codebook).T).amax(1).min() > 0.9999
    assert set(choices.unique().tolist()) == {0, 1}
    assert np.log2(len(network.codebook)) + choices.shape[1] == network.BITS


@pytest.mark.parametrize("identify", [gait_tree, shapelets])
def test_identifiers_tell_a_slow_walk_from_a_fast_one(identify):
    rng, labels = np.random.default_rng(0), np.arange(24) % 2
    turns = np.outer(0.03 + 0.1 * labels, np.arange(128)) + rng.random((24, 1))
    clips = 5 + np.sin(2 * np.pi * turns)[:, None, None] + rng.normal(0, 0.05, (24, 1, 4, 128))
    clips = torch.tensor(clips, dtype=torch.float32)
    assert (identify(clips[:16], labels[:16], clips[16:]) == labels[16:]).mean() > 0.8


def test_ntu_fi_is_imported_in_the_books_order(tmp_path, empty_cache):
    numbered = 10_000.0 * np.arange(342)[:, None] + np.arange(2000)
    for name in ("test_amp/001/a0.mat", "test_amp/002/b0.mat", "train_amp/002/b1.mat"):
        (path := tmp_path / "NTU-Fi-HumanID" / name).parent.mkdir(parents=True)
        savemat(path, {"CSIamp": numbered})
    import_dataset("ntu-fi-humanid", tmp_path / "NTU-Fi-HumanID")
    train, test = load_dataset("ntu-fi-humanid").split(part="train")
    assert (train.csi.shape, test.labels.tolist()) == ((2, 3, 114, 500), [1])
    assert train.csi[0, 2, 5, 11] == 10_000 * (2 * 114 + 5) + 44
    savemat(path, {"CSIamp": numbered.T})
    with pytest.raises(WisenseError, match=r"b1\.mat.*shape"):
        import_dataset("ntu-fi-humanid", tmp_path / "NTU-Fi-HumanID")
    assert len(load_dataset("ntu-fi-humanid")) == 3


def test_a_pca_for_each_quarter_of_fitions_band_trails_swinfi(needs):
    needs("fition")
    images = Recordings("fition", SCALES["book"]).amplitude
    train, test = (part.load().clips(256) for part in (images.train, images.test))
    known, unseen = (torch.as_tensor(part.csi, dtype=torch.float32) for part in (train, test))
    rebuilt = pca_by_tile(known, unseen, train.subcarriers, (64, 32), 32)
    shared_evenly = float(nmse(unseen, rebuilt))
    assert shared_evenly == pytest.approx(-21.7, abs=0.1)  # as the page of choices says
    table = recorded("swinfi-table4", "fition").summary()["NMSE (dB)"]
    assert table["PCA", "amplitude", 64] < table["SwinFi", "amplitude", 64] < shared_evenly


def test_the_quick_scale_has_enough_clips_for_the_squares_pca():
    trials = swinfi.table_4(Recordings("sim-gait", SCALES["quick"]))
    (widest,) = (t for t in trials if (t.contender.method, t.contender.ratio) == ("PCA", 288))
    assert widest.to_measure()()["NMSE (dB)"].max() < -20
