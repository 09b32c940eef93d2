"""Each capture's label and groups: from its folder, or from a label table."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from wisense_lite.data.listing import plain, plain_path, unwrapped
from wisense_lite.errors import WisenseError

LARGEST_TABLE = 2**26  # bytes
GROUPS = ("person", "room", "session", "recording")
_NOTHING = ("", "#N/A", "#REF!", "#VALUE!", "#NAME?")  # or what a failed formula leaves
Rows = dict[str, dict[str, str]]  # for each file: its label, and any groups


def from_folders(names: Iterable[str]) -> Rows:
    """A file's label is the name of its folder. A file outside every folder has none."""
    inside = unwrapped([name for name in names if "/" in name])
    if nested := [name for name, short in inside.items() if short.count("/") > 1]:
        raise WisenseError(
            f"{nested[0]} is in nested folders, and either could be its class. Add a labels.csv "
            "with the columns `file` and `label`, or keep one sub-folder for each class"
        )
    return {name: {"label": plain(s.split("/")[0])} for name, s in inside.items() if "/" in s}


def from_table(content: bytes, names: Collection[str]) -> Rows:
    """A CSV with the columns `file` and `label`, and optionally those in `GROUPS`."""
    header, lines = _read(content)
    wanted = [column for column in ("file", "label", *GROUPS) if column in header]
    if repeated := [column for column in wanted if header.count(column) > 1]:
        raise WisenseError(f"it has two columns called {repeated[0]}. Delete one")
    by_ending = defaultdict(list)
    for name in names:
        by_ending[name.rpartition("/")[2].casefold()].append(name)
    rows: Rows = {}
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise WisenseError(f"line {number} has more cells than the header. Put text in quotes")
        row = {key: cell for key, cell in zip(header, cells, strict=False) if key in wanted}
        if empty := [column for column in wanted if row.get(column, "") in _NOTHING]:
            raise WisenseError(f"line {number} has no {empty[0]}. Fill it in, or delete the line")
        name = _match(plain_path(row.pop("file")), by_ending, number)
        if rows.setdefault(name, row) != row:
            raise WisenseError(f"line {number} lists {name} again, differently. Keep one line")
    return dict(sorted(rows.items()))


def check_spelling(rows: Rows) -> None:
    """`Ana` and `ana` as two people would put one person on both sides of a split."""
    spellings: dict[tuple[str, str], str] = {}
    for column, value in (pair for row in rows.values() for pair in row.items()):
        if (other := spellings.setdefault((column, _loosely(value)), value)) != value:
            raise WisenseError(
                f"The {column} is written both {other!r} and {value!r}. Write it one way, or if "
                "they are two, give them clearly different names."
            )


def _loosely(value: str) -> str:
    """Without capitals, invisible characters, or idle zeros: a spreadsheet turns 007 into 7.0."""
    visible = "".join(letter for letter in value.casefold() if letter.isprintable())
    whole = re.sub(r"^(\d+)[.,]0+$", r"\1", visible)
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", whole)


def _read(content: bytes) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, and the numbered lines below it that are not blank."""
    try:
        text = content.decode("utf-8-sig")
        for separator in ",;\t":
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
            for cells in reader:  # a title may come before the header
                if {"file", "label"} <= {*(header := [plain(cell).lower() for cell in cells])}:
                    lines = [(reader.line_num, [*map(plain, line)]) for line in reader]
                    return header, [(number, line) for number, line in lines if any(line)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise WisenseError('it is not a CSV file in UTF-8. Save it as "CSV UTF-8"') from error
    raise WisenseError("it has no header with the columns `file` and `label`. Add one")


def _match(written: str, by_ending: dict[str, list[str]], number: int) -> str:
    """The one file that a cell means, whether it gives a bare name or another computer's path."""
    candidates = by_ending.get(written.rpartition("/")[2].casefold(), [])
    if written in candidates:
        return written
    ending = f"/{written.casefold()}"
    found = [
        name
        for name in candidates
        if ending.endswith(f"/{name.casefold()}") or f"/{name.casefold()}".endswith(ending)
    ]
    if len(found) != 1:
        problem = f"could be {' or '.join(found[:3])}" if found else "is not in the folder"
        raise WisenseError(f"line {number} names {written}, which {problem}. Correct its path")
    return found[0]
