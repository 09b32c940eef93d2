"""The open datasets, against other parsers. These tests are skipped without the data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat
from scipy.stats import pearsonr
from test_readers import links_first

from wisense_lite import WisenseError, load_dataset, read_capture
from wisense_lite.data.download import download, manifest
from wisense_lite.experiments.reciprocity import reciprocity, recorded_reciprocity


@pytest.fixture
def files(needs):
    needs("captures")
    return {path.name: path for path in download(manifest("captures"), "captures")}


def test_intel_equals_the_matlab_parser(files):
    packets = loadmat(files["example.mat"])["csi_scaled"].ravel()
    theirs = links_first(np.stack([packet.T for packet in packets]))
    assert_allclose(read_capture(files["example.dat"]).csi, theirs, rtol=1e-5)


@pytest.mark.parametrize("chip", ["43455c0", "4366c0"])
def test_nexmon_equals_csiread_and_the_matlab_parser(files, chip, csiread):
    capture = read_capture(files[f"example_{chip}.pcap"])
    theirs = csiread.Nexmon(str(files[f"example_{chip}.pcap"]), chip, 80, if_report=False)
    theirs.read()
    assert_array_equal(capture.csi[0].T, theirs.csi[:, capture.subcarriers])
    # The MATLAB parser skips records with four spare bytes at the end. Their CSI is whole.
    ours = capture.csi[0].T[theirs.caplen == 1084]
    matlab = loadmat(files[f"example_{chip}.mat"])["csi_buff"]
    assert_array_equal(ours, matlab[matlab.any(axis=1)][:, capture.subcarriers])


@pytest.mark.parametrize(("name", "streams"), [("3breaths.dat", 2), ("sample_0x5_64_3000.dat", 1)])
def test_intel_equals_csiread(files, name, streams, csiread):
    theirs = csiread.Intel(str(files[name]), 3, streams, if_report=False)
    theirs.read()
    assert_allclose(read_capture(files[name]).csi, links_first(theirs.get_scaled_csi()), rtol=1e-5)


def test_atheros_equals_csiread(files, csiread):
    theirs = csiread.Atheros(str(files["ath_csi_1.dat"]), 3, 2, if_report=False)
    theirs.read()
    assert_array_equal(read_capture(files["ath_csi_1.dat"]).csi, links_first(theirs.csi))


def test_every_capture_has_signal_on_every_subcarrier(files):
    captures = load_dataset("captures")
    raw = {name for name in files if name.endswith((".dat", ".pcap", ".csv"))}
    assert raw - {capture.source.name for capture in captures.values()} == {"92bpm.dat"}
    for name, capture in captures.items():
        assert (np.abs(capture.csi).mean(axis=-1) > 0).all(), name
        assert (np.diff(capture.times) >= 0).all(), name
    cut_short = captures["intel-walk-cut-short"]
    assert (cut_short.csi.shape, cut_short.dropped) == ((4, 30, 400), 2)
    with pytest.raises(WisenseError, match="empty"):
        read_capture(files["92bpm.dat"])


def test_esp_fi_har_has_every_trial_once(needs):
    needs("esp-fi-har")
    data = load_dataset("esp-fi-har")
    assert data.csi.shape == (560, 1, 52, 950)
    assert len(set(zip(data.labels, *data.groups.values(), strict=True))) == 7 * 8 * 10


def test_wi_per81_has_two_recordings_of_each_person(needs):
    needs("wi-per81")
    first, second = load_dataset("wi-per81").split(session="A")
    assert first.csi.shape == (81, 1, 52, 1000)
    assert sorted(first.labels) == sorted(second.labels) == list(range(81))
    assert first.amplitude.mean(axis=(0, 1, 3)).min() > 1  # no empty bin slipped in


def test_two_room_har_has_the_published_counts_and_no_duplicate(needs):
    needs("two-room-har")
    data = load_dataset("two-room-har")
    assert data.csi.shape == (2100, 3, 30, 200)
    assert np.bincount(data.labels).tolist() == [200] * 4 + [201] + [200] * 4 + [199, 100]
    assert len({recording.tobytes() for recording in data.csi}) == 2100


def test_fition_keeps_the_experiments_own_transmitter_as_csiread_reads_it(needs, csiread):
    needs("fition")
    data, path = load_dataset("fition"), download(manifest("fition"), "fition")[0]
    assert len({recording.tobytes() for recording in data.csi}) == 815
    assert (path.name, data.classes[data.labels[0]]) == ("falling_user1_rm1_1.pcap", "fall")
    assert (data.groups["person"][0], data.groups["trial"][0]) == (1, 1)
    theirs = csiread.Nexmon(str(path), "43455c0", 80, if_report=False)
    theirs.read()
    _, sender, counts = np.unique(theirs.src_addr, axis=0, return_inverse=True, return_counts=True)
    assert len(counts) == 2
    own = theirs.csi[sender == counts.argmax()][:400, data.subcarriers]
    assert_array_equal(data.csi[0, 0].T, own)


def test_two_way_pairs_packets_that_crossed_the_same_air(needs):
    needs("two-way")
    data = load_dataset("two-way")
    there, back = np.abs(data.csi[0, 0]), np.abs(data.uplink[0, 0])
    assert there.shape == (30, 299)
    paired, one_off = (pearsonr(there, np.roll(back, n, 1)).statistic.mean() for n in (0, 1))
    assert paired > max(0.95, one_off)
    assert_allclose(recorded_reciprocity()[0], reciprocity(data), atol=1e-3)
