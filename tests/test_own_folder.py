"""`load_folder`, on folders as people really keep them."""

import shutil
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from capture_files import ADDRESS, esp32_row, example
from numpy.testing import assert_allclose, assert_array_equal

from wisense_lite import WisenseError, load_folder
from wisense_lite.data.splits import draw_recordings, hold_out

CLASSES = ("<b>$x$", "=café au lait")
FILES = [f"{folder}/take {take}.csv" for folder in ("a", "b") for take in (1, 2, 3)]
TABLE = "file,label,person\n" + "".join(
    f"{name},{CLASSES[row // 3]},{('Zoë', 'NA', '007')[row % 3]}\n"
    for row, name in enumerate(FILES)
)


def log(times, hertz=2.0, seed=0):
    """An ESP32 log whose lower subcarriers swing at `hertz`, while the gain jumps about."""
    rng = np.random.default_rng(seed)
    swing = 60 + 20 * np.sin(2 * np.pi * hertz * times)[:, None] * (np.arange(64) >= 32)
    bins = swing * rng.uniform(0.8, 1.2, (len(times), 1)) + rng.normal(size=swing.shape)
    return "\n".join(map(esp32_row, bins + 0j, np.round(times * 1e6).astype(int)))


def steady(seconds=1.5, rate=50):
    return np.arange(round(seconds * rate)) / rate


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(FILES):
        (path := tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(log(steady(), seed=seed))
    return tmp_path / "project"


def contents(data):
    groups = {name: values.tolist() for name, values in data.groups.items()}
    return data.csi.tobytes(), data.classes, data.labels.tolist(), groups


def test_captures_of_any_rate_and_length_end_on_one_clock(folder):
    uneven = np.random.default_rng(0).gamma(4, 1 / 600, 700).cumsum()
    (folder / FILES[0]).write_text(log(uneven, hertz=7))
    data = load_folder(folder, seconds=1)
    assert (data.rate, data.csi.shape[1:], data.classes) == (50, (1, 51, 50), ("a", "b"))
    moving = data.csi[:, 0, 0] - data.csi[:, 0, 0].mean(-1, keepdims=True)
    peaks = np.abs(np.fft.rfft(moving)).argmax(-1)
    assert_array_equal(peaks, np.where(data.groups["file"] == FILES[0], 7, 2))
    assert_allclose(np.square(data.csi).mean((1, 2)), 1, atol=0.02)  # no gain control is left


def test_fast_changes_do_not_turn_up_as_slow_ones(folder):
    for seed, name in enumerate(FILES):  # 48 Hz would alias to 2
        (folder / name).write_text(log(steady(rate=500), 2 if seed else 48, seed))
    data = load_folder(folder, rate=50, seconds=1)
    swing, is_fast = data.csi[:, 0, 0].std(-1), data.groups["file"] == FILES[0]
    assert swing[is_fast].max() < swing[~is_fast].min() / 5


@pytest.mark.filterwarnings("ignore:Most captures")
@pytest.mark.parametrize("evenness", [4, 1000])
@pytest.mark.parametrize("rate", [70, 125, 400])
def test_a_clips_noise_does_not_give_away_its_captures_rate(folder, rate, evenness):
    for seed, name in enumerate(FILES):
        own = 50 if name.startswith("a") else rate
        times = np.random.default_rng(seed).gamma(evenness, 1 / (evenness * own), 4 * own).cumsum()
        (folder / name).write_text(log(times, hertz=0, seed=seed))
    data = load_folder(folder, rate=48, seconds=2)
    for noise in (data.csi, np.diff(data.csi)):  # its size, and its fast part
        slow, fast = (noise[data.labels == label].var(-1).mean() for label in (0, 1))
        assert fast == pytest.approx(slow, rel=0.04)


def test_a_capture_whose_rate_changes_keeps_its_timing(folder):
    times = np.concatenate([steady(4, rate=85), 4 + steady(4, rate=20)])
    (folder / FILES[0]).write_text(log(times, hertz=3))
    clips = load_folder(folder, seconds=1).split(file=FILES[0])[0]
    moving = clips.csi[:, 0, 0] - clips.csi[:, 0, 0].mean(-1, keepdims=True)
    settled = abs(clips.groups["start"] - 3.7) > 0.7
    assert_array_equal(np.abs(np.fft.rfft(moving[settled])).argmax(-1), 3)
    assert clips.groups["start"].max() > 6


def test_a_recipe_refuses_a_capture_slower_than_those_that_set_it(folder):
    recipe = load_folder(folder, seconds=1).recipe
    (folder / FILES[0]).write_text(log(steady(rate=47)))
    (folder / FILES[1]).write_text(log(steady(rate=40), seed=1))
    with pytest.raises(WisenseError, match=r"\.\n  a/take 2\.csv: it has 40 .* needs 45\."):
        load_folder(folder, recipe=recipe)


def test_a_slow_file_that_thins_the_others_is_named(folder):
    for seed, name in enumerate(FILES):
        (folder / name).write_text(log(steady(rate=400 if seed else 85), seed=seed))
    with pytest.warns(UserWarning, match=r"about 400 .* thinned to 85.*\n  a/take 1\.csv: 85 a"):
        assert load_folder(folder).rate == 100


@pytest.mark.parametrize("rate", [80, 96, 100, 196, 310])
def test_a_capture_just_longer_than_a_clip_gives_one(folder, rate):
    for seed, name in enumerate(FILES):
        times = np.random.default_rng(seed).gamma(4, size=round(1.04 * rate)).cumsum()
        (folder / name).write_text(log(1.04 * (times - times[0]) / np.ptp(times), seed=seed))
    assert len(set(load_folder(folder, rate=100, seconds=1).groups["file"])) == len(FILES)


def test_many_short_holes_are_reported(folder):
    times = steady(3, rate=100)
    (folder / FILES[0]).write_text(log(times[np.arange(300) % 50 < 30]))
    with pytest.warns(UserWarning, match=r"take 1\.csv: short holes take up 38%"):
        load_folder(folder)


def test_a_long_gap_is_reported_and_no_clip_spans_it(folder):
    (folder / FILES[0]).write_text(log(np.concatenate([steady(), 5 + steady()])))
    with pytest.warns(UserWarning, match=r"take 1\.csv: 1 gap, of 3\.52 s at 1\.48 s"):
        data = load_folder(folder, seconds=1)
    starts = data.split(file=FILES[0])[0].groups["start"]
    assert ((starts < 0.51) | (starts >= 5)).all()
    assert starts.min() < 1 < 5 < starts.max()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_in_any_order_with_a_systems_litter_is_the_same(folder, tmp_path, separator):
    with zipfile.ZipFile(tmp_path / "upload.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in reversed(FILES):
            inside = f"upload/project/{name}".replace("/", separator)
            archive.writestr(inside, (folder / name).read_bytes())
        for litter in ("upload/.DS_Store", "__MACOSX/upload/._a", "upload/project/a/Thumbs.db"):
            archive.writestr(litter, b"\0")
    assert contents(load_folder(tmp_path / "upload.zip")) == contents(load_folder(folder))


def test_a_zip_writes_nothing_whatever_its_paths_say(folder, tmp_path):
    with zipfile.ZipFile(folder / "upload.zip", "w") as archive:
        for name in FILES:
            archive.writestr(f"../out/{name}", (folder / name).read_bytes())
    before = set(tmp_path.rglob("*"))
    assert load_folder(folder / "upload.zip").classes == ("a", "b")
    assert set(tmp_path.rglob("*")) == before


def test_accents_are_the_same_however_the_system_spells_them(folder):
    (folder / "a").rename(folder / unicodedata.normalize("NFD", "é a"))
    assert load_folder(folder).classes == ("b", "é a")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: "My labels,,\n\n" + text.replace("\n", ",\n,,,\n"),
        lambda text: text.replace("file,label,person", "File,LABEL,Person"),
        lambda text: text.replace("\na/", "\nC:\\Users\\me\\project\\a\\").replace("take", "TAKE"),
        lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("au lait", "au\xa0lait", 1),
    ],
)
def test_a_label_table_as_spreadsheets_save_it(folder, resave):
    (folder / "Labels.csv").write_bytes(resave(TABLE).encode())
    data = load_folder(folder, seconds=1)
    assert data.classes == CLASSES
    columns = (data.groups["file"], np.array(CLASSES)[data.labels], data.groups["person"])
    assert set(map(",".join, zip(*columns, strict=True))) == set(TABLE.splitlines()[1:])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.encode("cp1252"), "CSV UTF-8"),
        (TABLE.encode("utf-16"), "CSV UTF-8"),
        (TABLE.replace("label", "kind").encode(), "no header"),
        (TABLE.replace(",NA", ",", 1).encode(), "line 3 has no person"),
        (TABLE.replace("a/take 2", "a/take 9").encode(), "line 3.*not in the folder"),
        (TABLE.replace("a/take 2", "take 2").encode(), "could be a/take 2.csv or b/take 2.csv"),
        (TABLE.replace("Zoë", "zoë", 1).encode(), "both 'zoë' and 'Zoë'"),
        (TABLE.replace("007", "7", 1).encode(), "both '7' and '007'"),
        (TABLE.replace("NA", "P7").replace("007", "P007").encode(), "both 'P7' and 'P007'"),
        (TABLE.replace("Zoë", "Zoë\u200b", 1).encode(), r"both 'Zoë\\u200b' and 'Zoë'"),
        (TABLE.replace(",NA", ",#N/A", 1).encode(), "line 3 has no person"),
        (TABLE.replace("007", "7.00", 1).encode(), r"both '7\.00' and '007'"),
        (b"file,label\na/take 1.csv,1\na/take 2.csv,1.0", r"label is written both '1' and '1\.0'"),
        (TABLE.replace("person", "recording").encode(), "label differs. Make them two recordings"),
        ((TABLE + "a/take 1.csv,other,Zoë").encode(), "line 8 lists a/take 1.csv again"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_table_is_explained(folder, tmp_path, table, cause):
    (tmp_path / "mine.csv").write_bytes(table)
    with pytest.raises(WisenseError, match=cause):
        load_folder(folder, tmp_path / "mine.csv")


def test_a_file_with_no_label_is_named(folder):
    (folder / "labels.csv").write_text(TABLE.rpartition("b/take 3")[0], "utf-8")
    with pytest.warns(UserWarning, match=r"b/take 3\.csv: not in labels\.csv"):
        load_folder(folder)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"my notes", "not an Intel"),
        (example("intel", 80), "it is intel with 6 × 30"),
        (log(steady(0.3), seed=9).encode(), r"longest unbroken stretch is 0\.28 s"),
        (log(steady(9, rate=5), seed=9).encode(), "5 packets a second"),
        (log(np.zeros(60), seed=9).encode(), "0 packets a second"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_bad_file_is_named_with_its_cause(folder, content, cause):
    for name in ("a/bad.csv", "a/worse.csv"):
        (folder / name).write_bytes(content)
    with pytest.raises(WisenseError, match=rf"a/bad\.csv: .*{cause}.*\n  a/worse\.csv"):
        load_folder(folder)


def test_a_broken_link_is_named_like_any_bad_file(folder):
    (folder / "a" / "latest.csv").symlink_to(folder / "gone")
    with pytest.raises(WisenseError, match=r"a/latest\.csv: .*No such file"):
        load_folder(folder)


def test_clips_and_copies_of_a_recording_stay_on_one_side(folder):
    lines = (folder / FILES[0]).read_text().splitlines()
    (folder / "a" / "copy.csv").write_text("\r\n".join(lines[:-5]).replace(",", ";"), newline="")
    data = load_folder(folder, seconds=0.8)
    assert len(data) > 2 * len(FILES)
    for seed in range(20):
        train, test = (set(part.groups["file"]) for part in hold_out(data, seed=seed))
        assert not train & test
        assert ("a/copy.csv" in test) == (FILES[0] in test)
        assert {name[0] for name in test} == {name[0] for name in train} == {"a", "b"}


def test_a_copy_saved_by_pandas_joins_its_original(folder):
    pd.read_csv(folder / FILES[0]).to_csv(folder / "a" / "copy.csv", index=False)
    data = load_folder(folder, seconds=1)
    assert (len(set(data.groups["file"])), len(set(data.recordings))) == (7, 6)


def test_a_stray_file_beside_the_project_does_not_hide_its_table(folder, tmp_path):
    (folder / "labels.csv").write_text(TABLE, "utf-8")
    (folder / "a" / "Icon\r").touch()
    (tmp_path / "README.txt").touch()
    with pytest.warns(UserWarning, match=r"left out\.\n  README\.txt: [^\n]*$"):
        assert load_folder(tmp_path).classes == CLASSES


def test_a_copy_under_another_label_is_an_error(folder):
    shutil.copy(folder / FILES[0], folder / "b" / "copy.csv")
    with pytest.raises(WisenseError, match=r"a/take 1\.csv and b/copy\.csv .* label differs"):
        load_folder(folder)


def test_a_wider_group_is_held_out_whole_and_a_shot_is_a_recording(folder):
    (folder / "labels.csv").write_text(TABLE, "utf-8")
    data = load_folder(folder, seconds=0.8)
    train, test = hold_out(data, "person")
    assert [len(set(part.groups["person"])) for part in (train, test)] == [2, 1]
    assert not set(train.groups["person"]) & set(test.groups["person"])
    assert len(draw_recordings(data, 2)) == len(data) * 2 // 3
    with pytest.raises(WisenseError, match=r"Cannot draw 4 shots: class <b>\$x\$ has 3"):
        draw_recordings(data, 4)
    with pytest.raises(WisenseError, match="no group 'room'"):
        hold_out(data, "room")


@pytest.mark.filterwarnings("error")
def test_a_transmitter_that_gives_a_class_away_is_named(folder):
    def move(name):
        text = (folder / name).read_text()
        (folder / name).write_text(text.replace(ADDRESS.upper(), "02:00:00:00:00:01"))

    move("b/take 1.csv")
    with pytest.warns(UserWarning, match=f"a: {ADDRESS}.\n  b: 02:00:00:00:00:01, {ADDRESS}"):
        load_folder(folder)
    move("a/take 1.csv")
    assert len(load_folder(folder).classes) == 2
