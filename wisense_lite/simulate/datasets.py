"""The three simulated datasets. The same seed gives the same recording, whatever the size."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tqdm.auto import tqdm

from wisense_lite.errors import WisenseError
from wisense_lite.evidence import simulated
from wisense_lite.signal.containers import Dataset
from wisense_lite.signal.subcarriers import DATA_80MHZ, INTEL
from wisense_lite.simulate import people as bodies
from wisense_lite.simulate import signs
from wisense_lite.simulate.channel import Radio
from wisense_lite.simulate.electronics import TYPICAL, Electronics
from wisense_lite.simulate.room import Body, Room, antenna_row

NARROW = Radio(5.32e9, INTEL[20], rate=100.0)
WIDE = Radio(5.21e9, DATA_80MHZ, rate=100.0)

ROOMS = {
    "lab": Room((9, 7, 3), antenna_row((3.3, 3, 1)), antenna_row((5.6, 3, 1), 3), seed=1),
    "home": Room((4.1, 3.9, 2.5), antenna_row((1.3, 2, 1)), antenna_row((2.6, 2, 1), 3), seed=2),
    "office": Room((6, 7, 2.8), antenna_row((1.5, 3, 1)), antenna_row((4.5, 3, 1), 3), seed=3),
    "meeting": Room((7, 6, 3), antenna_row((1, 2, 1.2)), antenna_row((6, 2, 1.2), 4), seed=4),
}
CHESTS = {"lab": np.array([4.3, 2.3, 1.0]), "home": np.array([1.9, 1.3, 1.0])}
_SIGN, _PERSON, _RECORDING = range(3)  # separate streams of random numbers


def sim_signs(
    classes: int = 20,
    lab: int = 20,
    home: int = 10,
    seed: int = 0,
    electronics: Electronics = TYPICAL,
) -> Dataset:
    """Signs repeated `lab` times by five people and `home` times by a sixth, in both directions.

    SignFi's size is `classes=276`.
    """
    _check_counts(classes=classes, recordings=lab + home if min(lab, home) >= 0 else min(lab, home))
    label, turn = np.indices((classes, lab + home)).reshape(2, -1)
    at_home = turn >= lab
    room, repetition = np.where(at_home, "home", "lab"), np.where(at_home, turn - lab, turn)
    person = np.where(at_home, 6, 1 + repetition % 5)

    def record(row: int) -> list[np.ndarray]:
        sign = signs.draw_sign(_rng(seed, _SIGN, label[row]))
        signer = signs.draw_signer(_rng(seed, _PERSON, person[row]))
        rng = _rng(seed, _RECORDING, label[row], person[row], repetition[row])
        body = signs.perform(sign, signer, CHESTS[room[row]], NARROW.times(200), rng)
        air = ROOMS[room[row]].channel(body, NARROW)
        return [electronics.measure(air, NARROW, way, rng) for way in ("downlink", "uplink")]

    downlink, uplink = _record_all(record, len(label), "sim-signs")
    groups = {"room": room, "person": person, "repetition": repetition}
    names = tuple(f"sign {number}" for number in range(classes))
    source = simulated("sim-signs")
    return Dataset(downlink, label, names, NARROW.subcarriers, NARROW.rate, source, groups, uplink)


def sim_activities(
    repetitions: int = 10, seed: int = 0, electronics: Electronics = TYPICAL
) -> Dataset:
    """Seven activities by six people in an office. The last two people are the test `part`.

    UT-HAR's size is `repetitions=118`.
    """
    _check_counts(repetitions=repetitions)
    names = tuple(bodies.ACTIVITIES)
    label, person, repetition = np.indices((len(names), 6, repetitions)).reshape(3, -1)
    person += 1

    def record(row: int) -> list[np.ndarray]:
        actor = bodies.draw_person(_rng(seed, _PERSON, person[row]))
        rng = _rng(seed, _RECORDING, label[row], person[row], repetition[row])
        body = bodies.act(names[label[row]], actor, np.array([3.0, 3.8]), NARROW.times(250), rng)
        return [electronics.measure(ROOMS["office"].channel(body, NARROW), NARROW, seed=rng)]

    (csi,) = _record_all(record, len(label), "sim-activities")
    groups = {"person": person, "part": np.where(person > 4, "test", "train")}
    source = simulated("sim-activities")
    return Dataset(csi, label, names, NARROW.subcarriers, NARROW.rate, source, groups)


def sim_gait(
    people: int = 20,
    walks: int = 4,
    clips: int = 2,
    seed: int = 0,
    electronics: Electronics = TYPICAL,
) -> Dataset:
    """An empty room, and people who each take `walks` walks of `clips` × 256 packets.

    The SwinFi paper's size is `walks=13, clips=9`.
    """
    _check_counts(people=people, walks=walks, clips=clips)
    label, walk, clip = np.indices((people + 1, walks, clips)).reshape(3, -1)

    def record(row: int) -> list[np.ndarray]:
        times = WIDE.times(256) + clip[row] * 256 / WIDE.rate
        walker = bodies.draw_person(_rng(seed, _PERSON, label[row]))
        route = _rng(seed, _RECORDING, label[row], walk[row])
        body = bodies.walk_loop(walker, np.array([3.5, 3.6]), times, route)
        if label[row] == 0:
            body = Body(body.positions, 0 * body.areas)
        rng = _rng(seed, _RECORDING, label[row], walk[row], clip[row] + 1)
        return [electronics.measure(ROOMS["meeting"].channel(body, WIDE), WIDE, seed=rng)]

    (csi,) = _record_all(record, len(label), "sim-gait")
    names = ("empty room", *(f"person {number + 1}" for number in range(people)))
    source = simulated("sim-gait")
    return Dataset(csi, label, names, WIDE.subcarriers, WIDE.rate, source, {"walk": walk})


def _rng(*keys: int | np.integer) -> np.random.Generator:
    return np.random.default_rng([int(key) for key in keys])


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        if count < 1:
            raise WisenseError(f"The number of {name} must be at least 1, not {count}.")


def _record_all(record: Callable[[int], list[np.ndarray]], count: int, title: str) -> np.ndarray:
    """`(direction, recording, link, subcarrier, time)`, filled in place to spare memory."""
    first = record(0)
    csi = np.empty((len(first), count, *first[0].shape), np.complex64)

    def fill(row: int) -> None:
        csi[:, row] = record(row)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:  # NumPy lets go of the GIL
        list(tqdm(pool.map(fill, range(count)), title, count, leave=False, delay=1))
    return csi
