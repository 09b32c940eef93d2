"""The readers, on files whose contents we know. csiread vouches for how those were written."""

import struct
import tarfile

import numpy as np
import pytest
from capture_files import (
    ADDRESS,
    atheros_record,
    esp32_row,
    esp_csi_row,
    example,
    intel_record,
    nexmon_datagram,
    pcap,
    random_csi,
)
from numpy.testing import assert_allclose, assert_array_equal

from wisense_lite import WisenseError, read_capture
from wisense_lite.data.readers import read_opened

FORMATS = ["intel", "atheros", "nexmon", "esp32"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "café capture.dat"


@pytest.fixture
def read(path):
    def write_and_read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_capture(path, **options)

    return write_and_read


def links_first(csi):
    """From (time, subcarrier, receiver, stream), as files and csiread have it."""
    return csi.reshape(*csi.shape[:2], -1).transpose(2, 1, 0)


@pytest.mark.parametrize("name", FORMATS)
def test_format_is_recognised_from_content(read, name):
    capture = read(example(name))
    assert (capture.format, capture.dropped) == (name, 0)
    assert_allclose(capture.times, np.arange(12) / 100)
    assert capture.csi.shape[1:] == (len(capture.subcarriers), 12)
    assert (np.diff(capture.subcarriers) > 0).all()


@pytest.mark.parametrize("name", FORMATS)
def test_a_cut_capture_keeps_every_whole_packet(read, name):
    whole, cut = read(example(name)), read(example(name)[:-30])
    assert cut.dropped == 1
    assert_array_equal(cut.csi, whole.csi[..., :-1])


def split_up(name, packets=12):
    """A file's opening bytes, and its records."""
    content = example(name, packets)
    if name == "esp32":
        header, *rows = content.splitlines(keepends=True)
        return header, rows
    first = 24 if name == "nexmon" else 0
    size = (len(content) - first) // packets
    return content[:first], [content[at : at + size] for at in range(first, len(content), size)]


@pytest.mark.parametrize("name", ["intel", "atheros", "nexmon"])
@pytest.mark.parametrize("damage", ["length", "removed", "inserted", "zeroed"])
def test_damage_costs_only_the_records_that_it_touches(read, name, damage):
    rng, (opening, records) = np.random.default_rng(0), split_up(name, 20)
    whole, size = read(opening + b"".join(records)), len(records[0])
    for _ in range(25):
        content, victim = bytearray(b"".join(records)), rng.integers(2, 14)
        at, count = victim * size + rng.integers(80, size), rng.integers(1, size - 80)
        if damage == "length":
            length_byte = victim * size + 8 * (name == "nexmon") + rng.integers(2)
            content[length_byte] ^= 1 << rng.integers(8)
        elif damage == "zeroed":
            content[at : at + 2 * size] = bytes(2 * size)
        elif damage == "removed":
            del content[at : at + count]
        else:
            content[at:at] = rng.bytes(count)
        capture = read(opening + content)
        kept = np.rint(capture.times * 100).astype(int)
        assert {*range(20)} - {*kept} <= {victim, victim + 1, victim + 2}
        assert_array_equal(capture.csi, whole.csi[..., kept])
        assert capture.dropped >= 1
        assert abs(len(kept) + capture.dropped - 20) <= 1


def test_intel_passes_over_other_kinds_of_record_between_its_own(read):
    _, records = split_up("intel")
    payload = bytes([0, 41, 0xC1]) + np.random.default_rng(0).bytes(40)
    capture = read(payload + payload.join(records) + payload)
    assert capture.dropped == 0
    assert_array_equal(capture.csi, read(example("intel")).csi)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "order", [[*range(6), *range(5, 12)], [*range(8), *range(3, 12)], sorted(2 * [*range(12)])]
)
def test_records_logged_twice_are_kept_once(read, name, order):
    opening, records = split_up(name)
    capture, clean = read(opening + b"".join(records[row] for row in order)), read(example(name))
    assert capture.dropped == len(order) - 12
    assert_array_equal(capture.csi, clean.csi)
    assert_array_equal(capture.times, clean.times)


@pytest.mark.parametrize(
    ("seconds", "times"),
    [
        ([50, 50.01, 50.02, 0.5, 0.51], [0, 0.01, 0.02, 1.02, 1.03]),
        ([3000, 3000.01, 3000.02, 0.5, 0.51], [0, 0.01, 0.02, 1.02, 1.03]),
        ([50, 50.01, 5.002, 50.03, 50.04], [0, 0.01, 0.03, 0.04]),
        ([50, 50.01, 950.02, 50.03, 50.04], [0, 0.01, 0.03, 0.04]),
        ([50, 50.01, 50.03, 50.02, 50.04], [0, 0.01, 0.04]),
        ([50, 50.01, 3050, 3050.01], [0, 0.01, 3000, 3000.01]),
        ([4290, 4290.01, 4300, 4300.01], [0, 0.01, 10, 10.01]),
    ],
    ids=["restart", "late restart", "too early", "too late", "swapped", "pause", "wrap"],
)
@pytest.mark.parametrize(
    ("write", "shape"),
    [
        (intel_record, (30, 1, 1)),
        (atheros_record, (56, 1, 1)),
        (lambda bins, clock: f"{esp32_row(bins, clock)}\n".encode(), (64,)),
    ],
    ids=["intel", "atheros", "esp32"],
)
def test_a_clock_that_jumps_invents_no_time(read, write, shape, seconds, times):
    clocks = [round(second * 1e6) % 2**32 for second in seconds]
    capture = read(b"".join(map(write, random_csi((len(clocks), *shape)), clocks)))
    assert_allclose(capture.times, times)
    assert capture.dropped == len(seconds) - len(times)


@pytest.mark.parametrize(
    ("seconds", "times"),
    [
        ([9000, 9001, 9002, 50, 51], [0, 1, 2, 12, 13]),
        ([50, 51, 9052, 53, 54], [0, 1, 3, 4]),
        ([50, 51, 9050, 9051], [0, 1, 9000, 9001]),
    ],
    ids=["set back", "garbled", "a pause longer than a card's wrap"],
)
def test_nexmon_times_rise_whatever_the_computers_clock_does(read, seconds, times):
    opening, records = split_up("nexmon", len(seconds))
    stamps = [struct.pack("<2I", 1_600_000_000 + second, 0) for second in seconds]
    capture = read(opening + b"".join(s + r[8:] for s, r in zip(stamps, records, strict=True)))
    assert_allclose(capture.times, times)
    assert capture.dropped == len(seconds) - len(times)


@pytest.mark.parametrize(("receivers", "streams"), [(3, 1), (3, 2), (3, 3), (2, 2), (1, 1)])
def test_intel_agrees_with_csiread(read, tmp_path, receivers, streams, csiread):
    rng = np.random.default_rng(0)
    records = [
        intel_record(csi, antennas=rng.permutation(receivers))
        for csi in random_csi((6, 30, receivers, streams))
    ]
    (plain := tmp_path / "plain.dat").write_bytes(b"".join(records))
    theirs = csiread.Intel(str(plain), receivers, streams, if_report=False)
    theirs.read()
    assert_allclose(read(b"".join(records)).csi, links_first(theirs.get_scaled_csi()), rtol=1e-5)


def test_intel_keeps_the_usual_layout_and_a_rising_clock(read):
    clocks = (2**32 - 1500 + 1000 * np.arange(4)) % 2**32
    records = list(map(intel_record, random_csi((4, 30, 2, 2)), clocks))
    records.insert(0, intel_record(random_csi((30, 3, 2))))
    capture = read(b"".join(records))
    assert (capture.csi.shape, capture.dropped) == ((4, 30, 4), 1)
    assert_allclose(capture.times, [0, 0.001, 0.002, 0.003])


@pytest.mark.parametrize(
    ("milliseconds", "kept"),
    [
        ([900, 910, 100, 110, 920, 930], [0, 1, 4, 5]),
        ([30, 40, 0, 10, 20, 30, 40, 50], range(8)),
        ([900, 910, *range(100, 500, 10), 920, 930], range(44)),
    ],
    ids=["replayed", "restarted", "joined"],
)
def test_intel_drops_old_packets_that_were_logged_again(read, milliseconds, kept):
    csi, clocks = random_csi((len(milliseconds), 30, 1, 1)), 1000 * np.array(milliseconds)
    records = list(map(intel_record, csi, clocks))
    capture = read(b"".join(records))
    assert capture.dropped == len(records) - len(kept)
    assert_array_equal(capture.csi, read(b"".join(records[row] for row in kept)).csi)
    assert np.median(np.diff(capture.times)) == pytest.approx(0.01)


@pytest.mark.parametrize(("order", "endian"), [("<", "little"), (">", "big")])
def test_atheros_in_both_byte_orders(read, tmp_path, order, endian, csiread):
    csi = random_csi((5, 56, 3, 2), 512)
    records = [atheros_record(packet, order=order) for packet in csi]
    (plain := tmp_path / "plain.dat").write_bytes(b"".join(records))
    theirs = csiread.Atheros(str(plain), 3, 2, if_report=False)
    theirs.read(endian=endian)
    assert_array_equal(theirs.csi, csi)

    odd = [atheros_record(random_csi((tones, 3, 2)), order=order) for tones in (0, 114)]
    capture = read(b"".join(odd + records))
    assert capture.dropped == 2
    assert_array_equal(capture.csi, links_first(csi))


@pytest.mark.parametrize(("bins", "occupied"), [(64, 56), (128, 114), (256, 242)])
@pytest.mark.parametrize("framing", [{}, {"order": ">"}, {"nanoseconds": True}])
def test_nexmon_gives_occupied_bins_in_ascending_order(read, bins, occupied, framing):
    numbered = np.fft.fftfreq(bins, 1 / bins) + 7j
    capture = read(pcap([nexmon_datagram(numbered, n) for n in range(2)], **framing))
    assert len(capture.subcarriers) == occupied
    assert_array_equal(capture.csi[0, :, 1], capture.subcarriers + 7j)
    assert_allclose(capture.times, [0, 0.01])


def test_nexmon_cores_become_links(read):
    csi = random_csi((3, 2, 64))
    datagrams = [nexmon_datagram(csi[n, core], n, core) for n in range(3) for core in (1, 0)]
    capture = read(pcap([*datagrams, b"other traffic" * 9, nexmon_datagram(csi[0, 0], 9)]))
    assert capture.dropped == 1
    assert_array_equal(capture.csi, csi[..., capture.subcarriers].transpose(1, 2, 0))


@pytest.mark.parametrize("name", ["nexmon", "esp32"])
def test_transmitters_are_never_mixed(read, name):
    sent = list(zip(random_csi((3, 64)), [ADDRESS, "02:00:00:00:00:01", ADDRESS], strict=True))
    if name == "nexmon":
        content = pcap([nexmon_datagram(bins, address=address) for bins, address in sent])
    else:
        content = "\n".join(esp32_row(bins, address=address) for bins, address in sent)
    with pytest.raises(WisenseError, match=rf"{ADDRESS} \(2\)"):
        read(content)
    capture = read(content, transmitter=ADDRESS.upper())
    assert (capture.csi.shape[-1], capture.transmitter) == (2, ADDRESS)
    assert read(content, transmitter="02:00:00:00:00:01").transmitter == "02:00:00:00:00:01"


@pytest.mark.parametrize("pairs", [64, 128, 192])
def test_esp32_takes_the_legacy_field_imaginary_part_first(read, pairs):
    bins = np.resize(np.fft.fftfreq(64, 1 / 64), pairs) + 7j
    for row, count in ((esp32_row(bins), 51), (esp_csi_row(bins), 52)):
        capture = read(row)
        assert len(capture.subcarriers) == count
        assert_array_equal(capture.csi[0, :, 0], capture.subcarriers + 7j)
    assert 1 not in read(esp_csi_row(bins, first_word_invalid=1)).subcarriers


def test_esp32_counts_broken_rows_and_ignores_boot_messages(read):
    rows = example("esp32").decode().splitlines()
    noisy = ["rst:0x1 (POWERON_RESET)", *rows[:4], rows[4][:200], "I (512) wifi: up", *rows[4:]]
    capture = read("\n".join(noisy))
    assert capture.dropped == 1
    assert_array_equal(capture.csi, read(example("esp32")).csi)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", ";").replace("1.5", "1,5"),
        lambda text: "My capture\n\n" + text.replace("\n", "\n,,,\n").lower(),
        lambda text: text.replace(",", '","').replace("\n", '"\n"'),
    ],
)
def test_esp32_as_spreadsheets_save_it(read, resave):
    clean, saved = read(example("esp32")), read(resave(example("esp32").decode()))
    assert saved.dropped == 0
    assert_array_equal(saved.csi, clean.csi)
    assert_array_equal(saved.times, clean.times)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        (b"\n<!DOCTYPE html><p>404", "web page"),
        (b"just some notes", "not an Intel"),
        (example("esp32").decode().encode("utf-16"), "UTF-8"),
        (b"\x0a\x0d\x0d\x0a" + bytes(40), "editcap"),
        (example("esp32").replace(b"0000,0,100", b"0.000,0,100"), "only 1 of its 12"),
        (pcap([]), "no complete packet"),
        (pcap([nexmon_datagram(random_csi((64,)), chip=0x1234)]), "chip 0x1234"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(WisenseError, match=f"café capture.dat.*{cause}"):
        read(content)


def test_a_file_past_the_limit_is_refused_unread():
    with pytest.raises(WisenseError, match=r"big\.dat: it is 17\.0 GiB"):
        read_opened(lambda: pytest.fail("it was opened"), 17 * 2**30, "big.dat", None)


@pytest.mark.parametrize("name", FORMATS)
def test_reading_in_blocks_changes_nothing(read, name, monkeypatch):
    whole = read(example(name))
    monkeypatch.setattr("wisense_lite.data.readers.records._BLOCK", 5)
    assert_array_equal(read(example(name)).csi, whole.csi)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMATS)
def test_damage_gives_a_capture_or_a_clear_error(read, name):
    rng, original, survived = np.random.default_rng(0), example(name, packets=3), 0
    for _ in range(300):
        content = np.frombuffer(original, np.uint8).copy()
        reach = rng.choice([120, len(content)])  # headers are where damage does most harm
        content[rng.integers(reach, size=4)] = rng.integers(256, size=4)
        try:
            capture = read(content[: rng.integers(len(content) * 2)].tobytes())
        except WisenseError:
            continue
        assert np.isfinite(capture.csi).all()
        assert capture.csi.shape[1:] == (len(capture.subcarriers), len(capture.times))
        survived += 1
    assert survived > 30


@pytest.mark.parametrize("name", ["intel", "atheros"])
def test_a_file_may_begin_part_way_through_a_record(read, name):
    content = example(name)
    whole, length = read(content), len(content) // 12
    for cut in range(1, length - 1, 7):
        capture = read(content[cut:])
        assert_array_equal(capture.csi, whole.csi[..., 1:])
        assert capture.dropped == 1


@pytest.mark.parametrize("name", ["intel", "atheros", "nexmon"])
def test_a_record_that_ends_in_a_power_cuts_zeros_is_dropped(read, name):
    content = example(name)
    assert_array_equal(read(content[:-100] + bytes(4096)).csi, read(content).csi[..., :-1])


def test_pcaps_are_joined_only_if_their_clocks_count_alike(read):
    first, second = (list(map(nexmon_datagram, random_csi((4, 64), seed=s))) for s in (0, 1))
    assert read(pcap(first) + pcap(second)).csi.shape[-1] >= 7
    with pytest.raises(WisenseError, match="mergecap"):
        read(pcap(first) + pcap(second, nanoseconds=True))


def test_stray_opening_bytes_are_not_believed_as_a_length(read):
    content = example("intel")
    to_the_sixth = (5 * len(content) // 12 + 8).to_bytes(2)
    capture = read(to_the_sixth + b"leftover" + content)
    assert (capture.csi.shape[-1], capture.dropped) == (12, 1)


def test_a_tar_of_captures_is_not_read_as_one(path, tmp_path):
    (inside := tmp_path / "walk.dat").write_bytes(example("intel"))
    with tarfile.open(path, "w") as archive:
        archive.add(inside, inside.name)
    with pytest.raises(WisenseError, match="Unpack it"):
        read_capture(path)
