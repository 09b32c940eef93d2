"""Compressed files: what comes back, how small they are, and what damage does."""

import json
import tracemalloc
import zlib

import numpy as np
import pytest
import torch
from benchmarks import rival_codecs
from capture_files import example
from numpy.testing import assert_allclose, assert_array_equal

from wisense_lite import WisenseError, load_dataset, read_capture
from wisense_lite.cli import main
from wisense_lite.codec import compress, decompress, decompress_to, entropy, layout
from wisense_lite.codec.container import read_blocks, write_blocks
from wisense_lite.codec.latent import LatentCodec
from wisense_lite.codec.rotation import reflect
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.training import train_swinfi

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "café.wcsi"


def nmse(original, decoded):
    error, energy = (np.square(np.abs(x)).sum() for x in (original - decoded, original * 1.0))
    return 10 * np.log10(error / energy + 1e-30)


def wandering(shape, rng, is_complex=False):
    parts = 5 + rng.normal(size=(2, *shape)).cumsum(-1) / 10
    return parts[0] + 1j * parts[1] if is_complex else parts[0]


def test_a_tensor_or_a_list_is_compressed_as_its_array_is(tmp_path):
    array = wandering((1, 4, 40), np.random.default_rng(0))
    for name, source in {"a": array, "b": torch.tensor(array), "c": array.tolist()}.items():
        compress(source, tmp_path / name)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_records_left_out_of_a_compressed_capture_are_counted(tmp_path, file, capsys):
    (twice := tmp_path / "twice.dat").write_bytes(2 * example("intel"))
    main(["compress", str(twice), str(file)])
    assert "12 records were damaged" in capsys.readouterr().err


def test_the_entropy_coder_is_lossless_and_near_shannons_limit():
    rng = np.random.default_rng(0)
    extreme = rng.integers(-entropy.LARGEST, entropy.LARGEST, (3, 5, 9), endpoint=True)
    extreme >>= rng.integers(25, size=extreme.shape)
    assert_array_equal(entropy.unpack(entropy.pack(extreme), extreme.shape), extreme)
    chances = np.array([0.02, 0.08, 0.8, 0.08, 0.02])
    numbers = rng.choice(np.arange(-2, 3), (20, 50, 100), p=chances)
    limit = numbers.size * -(chances * np.log2(chances)).sum() / 8
    assert len(entropy.pack(numbers)) == pytest.approx(limit, rel=0.02)


def test_mirrors_equal_householder_matrices():
    rng = np.random.default_rng(0)
    mirrors, values = (wandering(shape, rng, True) - 5 for shape in ((3, 6), (6, 4)))
    expected = values
    for v in mirrors:
        expected = (np.eye(6) - 2 * np.outer(v, v.conj()) / np.vdot(v, v)) @ expected
    assert_allclose(reflect(mirrors, values), expected)
    assert_allclose(reflect(mirrors, expected, back=True), values)


@pytest.mark.parametrize("seed", range(24))
def test_any_shape_comes_back_within_the_error_asked_for(file, seed, monkeypatch):
    monkeypatch.setattr(layout, "CHUNK", 2**13)  # so that small arrays have several chunks
    rng = np.random.default_rng(seed)
    shape = (*rng.integers(1, [6, 4, 9]).tolist(), int(rng.choice([1, 2, 37, 257, 900])))
    values = wandering(shape[seed % 2 :], rng, seed % 3 == 0) * 10.0 ** rng.integers(-9, 9)
    report = compress(values, file, target := rng.uniform(-70, -5))
    restored = decompress(file).csi
    assert (restored.shape, restored.dtype.kind) == (values.shape, values.dtype.kind)
    assert nmse(values, restored) <= target
    assert report.nmse == pytest.approx(nmse(values, restored), abs=0.01)
    decompress_to(file, file.with_suffix(".npy"))
    assert_array_equal(np.load(file.with_suffix(".npy")), restored)


@pytest.mark.parametrize("target", [None, -30])
@pytest.mark.parametrize("level", [0, -7])
def test_a_constant_array_of_integers(file, level, target):
    compress(np.full((2, 3, 40), level, np.int8), file, target)
    assert_allclose(decompress(file).csi, level, rtol=0.04)


def test_the_default_keeps_a_movement_far_below_the_static_part(file):
    rng = np.random.default_rng(0)
    moving = 1e-2 * np.sin(np.arange(600) / 9 + rng.uniform(0, 7, (2, 30, 1)))
    static = rng.uniform(5, 15, (2, 30, 1))
    compress(static + moving, file)
    assert nmse(moving, decompress(file).csi - static) < -20


@pytest.mark.parametrize("card", ["intel", "atheros", "nexmon", "esp32"])
def test_the_commands_keep_a_captures_phase_times_and_subcarriers(file, tmp_path, card):
    (path := tmp_path / "capture").write_bytes(example(card))
    main(["compress", str(path), str(file), "--nmse", "-35"])
    main(["decompress", str(file), str(tmp_path / "out.npz")])
    capture = read_capture(path)
    with np.load(tmp_path / "out.npz") as restored:
        assert -36 < nmse(capture.csi, restored["csi"]) <= -35
        assert_allclose(restored["times"], capture.times, atol=1e-9)
        assert_array_equal(restored["subcarriers"], capture.subcarriers)
    main(["compress", str(path), str(file), "--nmse", "-35", "--amplitude", "--force"])
    assert nmse(np.abs(capture.csi), decompress(file).csi) <= -35


def test_every_cut_and_every_flipped_bit_is_noticed(file, tmp_path):
    compress(wandering((1, 4, 20), rng := np.random.default_rng(0)), file, -30)
    whole = file.read_bytes()
    for place, byte in enumerate(whole):
        flipped = whole[:place] + bytes([byte ^ 1 << rng.integers(8)]) + whole[place + 1 :]
        for content in (whole[:place], flipped, whole + whole[: place + 1]):
            file.write_bytes(content)
            with pytest.raises(WisenseError, match=file.name):
                decompress_to(file, tmp_path / "out.npy")
    assert list(tmp_path.iterdir()) == [file]


def test_nonsense_behind_a_good_checksum_gives_an_array_or_a_message(file, tmp_path):
    (tmp_path / "capture").write_bytes(example("intel"))
    compress(tmp_path / "capture", file, -20)
    rng, original, refused = np.random.default_rng(0), list(read_blocks(file)), 0
    for _ in range(150):
        blocks = [bytearray(block) for block in original]
        block = blocks[rng.integers(len(blocks))]
        block[rng.integers(min(len(block), rng.choice([20, 9999])))] = rng.integers(256)
        write_blocks(file, map(bytes, blocks))
        try:
            assert decompress(file).csi.shape == (6, 30, 12)
        except WisenseError:
            refused += 1
    assert refused > 50


def test_memory_does_not_grow_with_the_length(file, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "CHUNK", 2**16)
    peaks, rng = [], np.random.default_rng(0)
    for packets in (512, 4096):
        np.save(source := tmp_path / "long.npy", wandering((4, 64, packets), rng))
        tracemalloc.start()
        compress(source, file, -35, overwrite=True)
        decompress_to(file, tmp_path / "back.npy", overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_declared_size_is_checked_before_memory_is_taken(file):
    compress(np.ones((1, 1, 9)), file)
    header, content = read_blocks(file)
    huge = json.loads(zlib.decompress(header)) | {"shape": [1, 1, 2**35]}
    write_blocks(file, [zlib.compress(json.dumps(huge).encode()), content])
    with pytest.raises(WisenseError, match="cut short or altered"):
        decompress(file)


@pytest.mark.parametrize(
    ("values", "target", "cause"),
    [
        (np.ones((3, 9)), None, r"shape is \(3, 9\)"),
        (np.ones((3, 0, 9)), None, "no axis empty"),
        (np.ones((9000, 3, 2)), None, "time is last"),
        (np.full((1, 2, 3), np.nan), None, "6 of its values are NaN"),
        (np.full((1, 2, 3), "x"), None, "not numbers"),
        (np.full((1, 2, 3), {}), None, "Python objects"),
        (np.ones((1, 2, 3)), 35, "such as -35"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(file, tmp_path, values, target, cause):
    np.save(tmp_path / "in.npy", values)
    with pytest.raises(WisenseError, match=cause):
        compress(tmp_path / "in.npy", file, target)
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]


def test_nothing_is_overwritten_silently_and_the_input_never(file, tmp_path):
    np.save(source := tmp_path / "in.npy", np.ones((1, 2, 3)))
    compress(source, file)
    for attempt in (lambda: compress(source, file), lambda: decompress_to(file, source)):
        with pytest.raises(WisenseError, match="already exists"):
            attempt()
    with pytest.raises(WisenseError, match="the input too"):
        compress(source, source, overwrite=True)


def test_swinfi_sends_with_its_encoder_alone_and_needs_its_own_decoder(file, tmp_path):
    data = load_dataset("sim-gait", people=1, walks=1, clips=1).map(lambda x: x[:, :1, :, :64])
    right, wrong = (
        LatentCodec.fit(train_swinfi(data, SwinFiConfig(dim=8), steps=2, seed=seed), data)
        for seed in (0, 1)
    )
    right.save(tmp_path / "edge", encoder_only=True)
    right.save(tmp_path / "server")
    edge, server = (LatentCodec.load(tmp_path / name) for name in ("edge", "server"))
    assert compress(data.amplitude, file, model=edge).nmse is None
    direct = compress(data.amplitude, tmp_path / "direct", model=right)
    assert nmse(data.amplitude, decompress(file, server).csi) == pytest.approx(direct.nmse, 1e-3)
    for model, cause in ((None, "no model"), (wrong, f"not {wrong.name}"), (edge, "encoder alone")):
        with pytest.raises(WisenseError, match=cause):
            decompress(file, model)


def test_measured_amplitudes_take_less_room_than_with_sz3(needs):
    needs("captures")
    amplitude = np.abs(load_dataset("captures")["intel-walk"].csi)
    size, decoded = rival_codecs.sz3(amplitude, -35)
    assert rival_codecs.ours(amplitude, nmse(amplitude, decoded))[0] < size / 1.5
