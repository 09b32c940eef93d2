import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from wisense_lite import WisenseError, load_dataset
from wisense_lite.data.splits import draw_shots
from wisense_lite.signal.amplitude import hampel, lit_subcarriers, remove_gain
from wisense_lite.signal.phase import clean_phase
from wisense_lite.signal.statistics import describe_amplitude
from wisense_lite.signal.subcarriers import DATA_80MHZ, INTEL, LEGACY, OCCUPIED, bins_of, fft_size
from wisense_lite.signal.timing import band_pass, resample


def test_subcarrier_counts_are_the_standards():
    plans = [LEGACY, *OCCUPIED.values(), DATA_80MHZ, *INTEL.values()]
    assert [len(plan) for plan in plans] == [52, 56, 114, 242, 234, 30, 30]
    assert [fft_size(plan) for plan in plans] == [64, 64, 128, 256, 256, 64, 128]


@pytest.mark.parametrize("k", [LEGACY, INTEL[40], DATA_80MHZ])
def test_bins_are_places_in_a_shifted_fft(k):
    size = fft_size(k)
    assert_array_equal(np.fft.fftshift(np.fft.fftfreq(size, 1 / size))[bins_of(k)], k)


@pytest.mark.parametrize("k", [INTEL[20], DATA_80MHZ, np.arange(-120, -70)])
def test_any_line_added_to_the_phase_is_removed(k):
    rng = np.random.default_rng(0)
    true_phase = 0.5 * np.sin(k / 9)[:, None]
    lines = np.outer(k, rng.uniform(-0.5, 0.5, 40)) + rng.uniform(-9, 9, 40)
    cleaned = clean_phase(np.exp(1j * (true_phase + lines)), k)
    assert_allclose(cleaned - clean_phase(np.exp(1j * true_phase), k), 0, atol=1e-9)
    assert cleaned.std() > 0.1


def test_any_gain_is_removed():
    rng = np.random.default_rng(0)
    amplitude = rng.uniform(1, 2, (3, 30, 20))
    assert_allclose(remove_gain(amplitude * rng.uniform(0.1, 9, 20)), remove_gain(amplitude))
    assert_array_equal(remove_gain(0 * amplitude), 0)


def test_hampel_replaces_the_outlier_only():
    ramp = np.arange(40.0)
    cleaned = hampel(np.where(ramp == 20, 500, ramp))
    assert np.flatnonzero(cleaned != ramp).tolist() == [20]
    assert abs(cleaned[20] - 20) <= 1


def test_lit_subcarriers_ignores_an_occasional_wide_packet():
    amplitude = np.ones((1, 10, 50))
    amplitude[:, :4, 5:] = 0.01
    assert lit_subcarriers(amplitude).tolist() == [False] * 4 + [True] * 6


def test_resampling_and_filtering_recover_a_slow_wave():
    times = np.r_[0, np.random.default_rng(0).uniform(0.005, 0.03, 4000).cumsum()]
    regular = resample(
        5 + np.sin(2 * np.pi * 0.25 * times) + np.sin(2 * np.pi * 4 * times), times, 50
    )
    expected = np.sin(2 * np.pi * 0.25 * np.arange(len(regular)) / 50)
    assert_allclose(band_pass(regular, 50, 0.1, 0.6)[900:-900], expected[900:-900], atol=0.03)
    with pytest.raises(WisenseError, match=r"4\.00 s after 1\.00 s"):
        resample(np.zeros(3), np.array([0, 1, 5.0]), 10)


def test_statistics_recover_known_noise_and_jitter():
    rng = np.random.default_rng(0)
    amplitude = rng.normal(1, 0.01, (3, 30, 2000)) * 10 ** (rng.normal(0, 0.5, 2000) / 20)
    statistics = describe_amplitude(amplitude)
    assert statistics["noise"] == pytest.approx(-40, abs=0.3)
    assert statistics["gain jitter"] == pytest.approx(0.5, rel=0.1)


def test_splits_and_clips_keep_twins_labels_and_groups_together():
    data = load_dataset("sim-signs", classes=2, lab=2, home=1)
    home, lab = data.split(room="home")
    assert (len(home), len(lab)) == (2, 4)
    assert_array_equal(home.uplink, data.uplink[[2, 5]])
    clips = home.clips(90)
    assert clips.labels.tolist() == [0, 0, 1, 1]
    assert_array_equal(clips.uplink[3], home.uplink[1, ..., 90:180])
    with pytest.raises(WisenseError, match="'home', 'lab'"):
        data.split(room="garden")
    with pytest.raises(WisenseError, match=r"No recording has {'room': \['lob'\]}"):
        data.split(room=["home", "lob"])
    assert len(data.split(repetition=range(99))[0]) == len(data)


def test_shots_are_balanced_nested_and_limited():
    labels = np.random.default_rng(0).permutation(np.arange(30) % 3)
    assert np.bincount(labels[draw_shots(labels, 4)]).tolist() == [4, 4, 4]
    assert set(draw_shots(labels, 2)) < set(draw_shots(labels, 4)) != set(draw_shots(labels, 4, 1))
    with pytest.raises(WisenseError, match=r"11 shots.*has 10"):
        draw_shots(labels, 11)
