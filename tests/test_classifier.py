"""From simulated logs to a saved model, and the encoder beside scikit-learn and PyTorch."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from capture_files import example
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch.utils.data import DataLoader

from wisense_lite import WisenseError, load_folder
from wisense_lite.capc.config import METHODS
from wisense_lite.capc.pretraining import pretrain
from wisense_lite.capc.transformer import CAPCFeatures
from wisense_lite.cli import main
from wisense_lite.data.splits import draw_recordings, hold_out
from wisense_lite.display import panels
from wisense_lite.display.plots import plot_confusion
from wisense_lite.display.stamp import render
from wisense_lite.experiments import classifier
from wisense_lite.experiments.classifier import Classifier
from wisense_lite.simulate.logs import write_folder

ODD_NAME = r"=<b>$\walk$ à pied"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_folder(folder := tmp_path_factory.mktemp("logs"), people=3, repetitions=2)
    table = (folder / "labels.csv").read_text("utf-8")
    (folder / "labels.csv").write_text(table.replace(",walk,", f",{ODD_NAME},"), "utf-8")
    return folder


@pytest.fixture(scope="module")
def parts(folder):
    return hold_out(load_folder(folder), "person")


@pytest.fixture(scope="module")
def pretrained(parts):
    return pretrain(parts[0], METHODS["CAPC*"], steps=2)


@pytest.fixture(scope="module")
def model(pretrained, parts):
    return Classifier.fit(pretrained, parts[0], "person")


def test_it_labels_a_new_person_better_than_chance(model, parts):
    confusion = model.confusion(parts[1])
    assert confusion.sum(axis=1).tolist() == [2] * 4
    assert np.trace(confusion) >= 5
    figure, ax = panels()
    plot_confusion(ax, confusion)
    render(figure)  # \walk would be an error if it were read as mathematics
    assert ax.get_xticklabels()[0].get_text() == ODD_NAME


@pytest.mark.parametrize("features", classifier.FEATURES)
def test_a_saved_model_cleans_a_file_as_its_training_data_was(
    pretrained, parts, folder, tmp_path, monkeypatch, features
):
    monkeypatch.setattr(classifier, "FEATURES", {features: classifier.FEATURES[features]})
    (model := Classifier.fit(pretrained, parts[0])).save(tmp_path / "model")
    one, _ = parts[1].split(file=(name := parts[1].groups["file"][0]))
    chances = Classifier.load(tmp_path / "model").chances(folder / name)
    assert np.allclose(chances, model._chances(one.csi), atol=1e-6)
    assert chances.index.tolist() == one.groups["start"].tolist()


def test_a_new_process_gives_class_names_and_names_a_bad_file(model, folder, tmp_path):
    model.save(tmp_path / "model")
    (tmp_path / "other.dat").write_bytes(example("intel"))
    files = [folder / "walk/person1-1.csv", tmp_path / "other.dat", folder / "fall/person1-1.csv"]
    command = [sys.executable, "-X", "utf8", "-m", "wisense_lite", "label", tmp_path / "model"]
    done = subprocess.run([*command, *files], capture_output=True, encoding="utf-8", check=False)
    assert done.stdout.splitlines() == [f"{files[0]}: {ODD_NAME}", f"{files[2]}: fall"]
    assert done.returncode == 1
    assert done.stderr.startswith(f"wisense: This model cannot label {files[1]}: it is intel")


def test_one_recording_of_each_class_has_no_validation_score(pretrained, parts):
    one_each = parts[0].take(draw_recordings(parts[0], 1))
    model = Classifier.fit(pretrained, one_each)
    assert np.isnan(list(model.validation.values())).all()
    assert model.features == "speeds and order"


def test_mistakes_are_refused(model, pretrained, parts, folder, tmp_path):
    model.save(tmp_path / "model")
    with pytest.raises(WisenseError, match="already exists"):
        model.save(tmp_path / "model")
    with pytest.raises(WisenseError, match="repeat its data's cleaning"):
        Classifier.fit(pretrained, parts[0].map(np.sqrt))
    with pytest.raises(WisenseError, match="cut differently"):
        model.confusion(load_folder(folder, seconds=1))
    with pytest.raises(WisenseError, match="empty"):
        model.confusion(parts[1].take(slice(0)))
    with pytest.raises(SystemExit, match="not a saved classifier"):
        main(["label", str(folder / "labels.csv"), "any.csv"])


def test_the_encoder_is_a_scikit_learn_transformer(parts):
    train, encoder = parts[0], CAPCFeatures(steps=2, pooled=True)
    features = clone(encoder).fit_transform(train.csi)
    assert features.shape == (len(train), 128)
    assert np.allclose(encoder.fit(train.csi).transform(train.csi[:3]), features[:3], atol=1e-4)
    pipeline = make_pipeline(encoder, StandardScaler(), LogisticRegression())
    folds = {"groups": train.groups["person"], "cv": GroupKFold(2), "error_score": "raise"}
    assert np.isfinite(cross_val_score(pipeline, train.csi, train.labels, **folds)).all()


def test_a_dataset_feeds_a_data_loader(parts):
    clips, labels = map(torch.cat, zip(*DataLoader(parts[0], batch_size=5), strict=True))
    assert clips.dtype == torch.float32
    assert np.array_equal(clips, parts[0].csi)
    assert np.array_equal(labels, parts[0].labels)
