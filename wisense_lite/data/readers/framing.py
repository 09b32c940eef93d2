"""Finding the records in a binary file, where each one's length leads to the next."""

import re
import struct
from typing import NamedTuple

import numpy as np


class Framing(NamedTuple):
    length: str  # the `struct` format that reads a record's length, from its start
    uncounted: int  # bytes of a record that its length leaves out
    smallest: int  # bytes, for a record of any kind
    mark: bytes  # a pattern that every sound CSI record has, and other bytes hardly ever do
    mark_at: int


def find_records(content: bytes, position: int, framing: Framing) -> tuple[np.ndarray, int]:
    """Where each whole record starts, of any kind, and about how many were lost to damage.

    One wrong length would lose the rest of the file. So a record is believed only if the lengths
    lead from it to the next mark, and after damage we carry on from that mark.
    """
    _, uncounted, smallest, _, mark_at = framing
    read_length, mark = struct.Struct(framing.length).unpack_from, re.compile(framing.mark, re.S)
    starts, holes, size = [], [], len(content)
    at_mark = bool(mark.match(content, position + mark_at))  # a file may begin within a record
    while position + smallest <= size:
        end = position + uncounted + read_length(content, position)[0]
        if at_mark and mark.match(content, end + mark_at):
            starts.append(position)
            position = end
            continue
        found = mark.search(content, position + mark_at + 1)
        stop, run, end = found.start() - mark_at if found else size, [], position
        while end + smallest <= stop:
            if not smallest <= (length := uncounted + read_length(content, end)[0]) <= stop - end:
                break
            run.append(end)
            end += length
        if found and end != stop:  # we cannot tell which of the run is at fault
            run, end = [], position
        elif run and end < stop and not any(content[end - 8 : end + 8]):
            end = run.pop()  # a power cut leaves zeros in place of all that was not yet written
        starts += run
        if end < stop:
            holes.append(stop - end)
        position, at_mark = stop, True
    usual = np.median(np.diff(starts)) if holes and len(starts) > 1 else np.inf
    lost = sum(max(round(hole / usual), 1) for hole in holes) + (position < size)
    return np.array(starts, dtype=np.int64), lost
