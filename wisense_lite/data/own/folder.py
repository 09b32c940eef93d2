"""`load_folder`: read, clean, resample and cut every capture in a folder."""

import hashlib
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from wisense_lite.data.listing import File, files_in
from wisense_lite.data.own import labels as labelling
from wisense_lite.data.readers import CaptureError, read_opened
from wisense_lite.errors import WisenseError
from wisense_lite.evidence import Source
from wisense_lite.signal.containers import Capture, Dataset
from wisense_lite.signal.recipe import (
    FEWEST_PACKETS,
    Recipe,
    clean,
    describe_holes,
    layout,
    longest_stretch,
)
from wisense_lite.signal.timing import packet_rate

_PAPER_RATE, _PAPER_PACKETS = 100, 200


def load_folder(
    place: str | Path,
    table: str | Path | None = None,
    rate: float | None = None,
    seconds: float | None = None,
    transmitter: str | None = None,
    recipe: Recipe | None = None,
    source: Source | None = None,
) -> Dataset:
    """Clips of equal shape, from a folder or zip of captures.

    Labels come from `table`, or from a `labels.csv` in the folder, or else from its sub-folders.
    The rate and the clips' length suit the captures unless you give them, or a model's `recipe`.
    """
    if recipe and (rate or seconds):
        raise WisenseError("A recipe sets the rate and the seconds, so give one or the other.")
    if not all(value is None or 0 < value < np.inf for value in (rate, seconds)):
        raise WisenseError(f"rate and seconds must be above zero; got {rate} and {seconds}.")
    place = Path(place).expanduser()
    transmitter = transmitter or (recipe.transmitter if recipe else None)
    cleaned, beginnings, faults = {}, {}, {}
    with files_in(place) as files:
        rows = _rows(place, files, table)
        for name in tqdm(rows, "Reading", leave=False, delay=1):
            try:
                capture = read_opened(files[name].open, files[name].size, name, transmitter)
            except CaptureError as error:
                faults[name] = error.cause
                continue
            beginnings[name] = _beginnings(capture)
            cleaned[name] = clean(capture)
    _refuse(place, faults)
    recordings = _recordings(rows, beginnings)
    _check_transmitters(rows, cleaned)
    recipe = recipe or _suitable_recipe(cleaned, rate, seconds, transmitter)

    clips, starts, losses = {}, {}, {}
    for name in rows:
        capture = cleaned.pop(name)  # let go of each as it is cut
        try:
            clips[name], starts[name] = recipe.clips(capture)
        except WisenseError as error:
            faults[name] = str(error)
        if loss := describe_holes(capture):
            losses[name] = loss
    _refuse(place, faults)
    if losses:
        warnings.warn(f"Some captures have holes.{_listed(losses)}", stacklevel=2)

    def for_each_clip(values: Iterable[str]) -> np.ndarray:
        return np.repeat(list(values), [len(part) for part in starts.values()])

    columns = {key: [row[key] for row in rows.values()] for key in next(iter(rows.values()))}
    classes, labels = np.unique(for_each_clip(columns.pop("label")), return_inverse=True)
    named = columns | {"recording": recordings, "file": list(rows)}
    groups = {key: for_each_clip(values) for key, values in named.items()}
    return Dataset(
        csi=np.concatenate(list(clips.values())),
        labels=labels,
        classes=tuple(classes.tolist()),
        subcarriers=np.array(recipe.subcarriers),
        rate=recipe.rate,
        source=source or Source("measured", place.resolve().name),
        groups=groups | {"start": np.concatenate(list(starts.values()))},
        recipe=recipe,
    )


def _rows(place: Path, files: dict[str, File], table: str | Path | None) -> labelling.Rows:
    tables = [name for name in files if name.lower().rpartition("/")[2] == "labels.csv"]
    # A lone table may lie deeper, since a stray file can keep a wrapping folder in place.
    own = next((name for name in tables if "/" not in name or len(tables) == 1), None)
    if table is not None:
        if not (path := Path(table).expanduser()).is_file():
            raise WisenseError(f"There is no label table at {path}. Check the path.")
        file, own = File(path.stat().st_size, lambda: path.open("rb")), path.name
    elif own is not None:
        file = files[own]
    try:
        if own is not None and file.size > labelling.LARGEST_TABLE:
            raise WisenseError("it is over 64 MB, so it can hardly be a label table")
        if own is None:
            rows = labelling.from_folders(files)
        else:
            with file.open() as opened:
                rows = labelling.from_table(opened.read(), files)
    except WisenseError as error:
        raise WisenseError(
            f"Cannot use {own or 'the folders'} to label {place}: {error}."
        ) from None
    if not rows:
        raise WisenseError(
            f"{place} has no labelled captures. Give it two sub-folders or more, one for each "
            "class, or a labels.csv with the columns `file` and `label`."
        )
    labelling.check_spelling(rows)
    if left := [name for name in files if name not in rows and name != own]:
        reason = f"not in {own}" if own else "in no class's folder"
        warnings.warn(
            f"Some files were left out.{_listed(dict.fromkeys(left, reason))}", stacklevel=3
        )
    return rows


def _beginnings(capture: Capture) -> list[bytes]:
    """Marks that a copy would share, even if its first line was mistaken for a header."""
    runs = (capture.csi[..., first : first + 16] for first in (0, 1))
    return [hashlib.sha256(run.tobytes()).digest() for run in runs if run.size]


def _recordings(rows: labelling.Rows, beginnings: dict[str, list[bytes]]) -> list[str]:
    """Which recording each file is part of. A copy, even a shortened one, joins its original."""
    originals: dict[bytes, str] = {}
    firsts: dict[str, str] = {}
    recordings = []
    for name, row in rows.items():
        original = next((originals[mark] for mark in beginnings[name] if mark in originals), name)
        originals |= dict.fromkeys(beginnings[name], original)
        recordings.append(row.get("recording", original))
        for other in (original, firsts.setdefault(recordings[-1], name)):
            if differing := [key for key in row if row[key] != rows[other][key]]:
                cure = "Remove the copy" if other == original else "Make them two recordings"
                raise WisenseError(
                    f"{other} and {name} are the same recording, but their {differing[0]} differs. "
                    f"{cure}, or correct it."
                )
    return recordings


def _check_transmitters(rows: labelling.Rows, captures: dict[str, Capture]) -> None:
    """Each transmitter has its own channel, so one that only some classes have gives them away."""
    heard = defaultdict(set)
    for name, row in rows.items():
        if address := captures[name].transmitter:
            heard[row["label"]].add(address)
    if len({*map(frozenset, heard.values())}) > 1:
        notes = {label: ", ".join(sorted(addresses)) for label, addresses in heard.items()}
        warnings.warn(
            "The classes were recorded from different transmitters, so a classifier can learn the "
            f"transmitter in place of the class. Record every class from each.{_listed(notes)}",
            stacklevel=3,
        )


def _suitable_recipe(
    captures: dict[str, Capture],
    rate: float | None,
    seconds: float | None,
    transmitter: str | None,
) -> Recipe:
    """It suits the usual capture. One that is far slower or shorter sets no rate or length."""
    ((usual_layout, _),) = Counter(map(layout, captures.values())).most_common(1)
    times = {name: c.times for name, c in captures.items() if layout(c) == usual_layout}
    rates = {name: packet_rate(own) for name, own in times.items()}
    rate = rate or min(max(round(_lowest_usual([*rates.values()])), 1), _PAPER_RATE)
    room = _lowest_usual([*map(longest_stretch, times.values())]) * rate - 2
    fitting = int(np.clip(room // 10 * 10, FEWEST_PACKETS, _PAPER_PACKETS))
    packets = round(seconds * rate) if seconds else fitting
    return Recipe(*usual_layout, float(rate), packets, transmitter, _beat(rates, rate))


def _beat(rates: dict[str, float], rate: float) -> float:
    """What the slowest usable capture can fill. A multiple of `rate` needs no interpolation."""
    usable = {name: own for name, own in rates.items() if own >= rate / 2}
    slowest, usual = min(usable.values(), default=rate), np.median([*rates.values()])
    beat = int(slowest / rate + 0.05) * rate or round(slowest, 1)
    if slow := {name: f"{own:.0f} a second" for name, own in usable.items() if own < usual / 2}:
        warnings.warn(
            f"Most captures have about {usual:.0f} packets a second, but all are thinned to "
            f"{beat:g}, to match these. Move them out to use more packets.{_listed(slow)}",
            stacklevel=4,
        )
    return float(beat)


def _lowest_usual(values: list[float]) -> float:
    half = np.median(values) / 2
    return min(value for value in values if value >= half)


def _refuse(place: Path, faults: dict[str, str]) -> None:
    if faults:
        raise WisenseError(f"Mend these files, or move them out of {place}.{_listed(faults)}")


def _listed(notes: dict[str, str], most: int = 20) -> str:
    lines = [f"\n  {name}: {note}." for name, note in list(notes.items())[:most]]
    return "".join(lines) + (f"\n  And {len(notes) - most} more." if len(notes) > most else "")
