"""Line ranges, found again by hashes of their content and of the lines around them."""

import io
import re
import zlib
from array import array
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

from stoat_client.fingerprints.parts import Part, Span
from stoat_common.anchors.digests import compare, fingerprint
from stoat_common.anchors.records import Baseline
from stoat_common.anchors.targets import line_selector

_BASE, _MODULUS = 1_000_003, 2**47 - 115  # a prime that JSON numbers hold exactly
_CONTEXT_LINES = 3  # lines either side that mark where an edited range is
_CHUNK_BYTES = 2**20
_STRIDE = 16  # lines between those whose offsets are kept


def chunks(data: bytes) -> Iterator[bytes]:
    """For going through a large file without a copy of it all."""
    return (data[start : start + _CHUNK_BYTES] for start in range(0, len(data), _CHUNK_BYTES))


class Lines:
    """It keeps numbers in arrays, and no object for each line: a file may have millions."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._count = content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
        offsets = accumulate(map(len, io.BytesIO(content)), initial=0)
        self._offsets = array("Q", islice(offsets, 0, None, _STRIDE))

    def __len__(self) -> int:
        return self._count

    def view(self, first: int, last: int) -> memoryview:
        """Without the last line's ending."""
        start, end = self._offset(first), self._offset(last + 1)
        return memoryview(self._content)[start : end - self._content.endswith(b"\n", start, end)]

    def is_blank(self, first: int, last: int) -> bool:
        return not re.search(rb"\S", self.view(first, last))

    def _offset(self, line: int) -> int:
        if line > len(self):
            return len(self._content)
        stride, further = divmod(line - 1, _STRIDE)
        offset = self._offsets[stride]
        for _ in range(further):
            offset = self._content.index(b"\n", offset) + 1
        return offset

    def part(self, first: int, last: int) -> Part:
        content = (b"lines ", self.view(first, last))
        return Part(line_selector(first, last), fingerprint("lines.1", content), ((first, last),))

    def landmarks(self, first: int, last: int) -> dict[str, int]:
        """Rolling hashes ("probes") of a range and of its context, stored to find it again."""
        copies = self._find_runs(self._hash(first, last), last - first + 1)
        above, below = min(_CONTEXT_LINES, first - 1), min(_CONTEXT_LINES, len(self) - last)
        marks = {
            "probe": self._hash(first, last),
            "copies": len(copies),
            "above": above,
            "above_probe": self._hash(first - above, first - 1),
            "below": below,
            "below_probe": self._hash(last + 1, last + below),
        }
        return marks | self._unique_window(first, last, copies) if len(copies) > 1 else marks

    def copies(self, baseline: Baseline) -> list[int]:
        """The first line of each run of lines with the baseline's content."""
        length = _length(baseline)
        starts = self._find_runs(baseline.landmarks["probe"], length)
        # Equal probes nearly always mean equal text, and `intact` checks the one that is chosen.
        return starts if starts and self._matches_at(baseline, starts[0]) else []

    def intact(self, baseline: Baseline) -> Part | None:
        """The baseline's own lines, unedited: not a copy that the file had, or gained as they were edited."""
        marks, starts, length = baseline.landmarks, self.copies(baseline), _length(baseline)
        firsts, lasts = self._edges(baseline)
        if marks["copies"] > 1:
            surrounded = {start + marks["lead"] for start in self._find_runs(marks["window"], marks["size"])}
            unaltered = starts[marks["index"] :][:1] if len(starts) == marks["copies"] else []
            starts = [start for start in starts if start in surrounded] or unaltered
        if in_context := [start for start in starts if start in firsts or start + length - 1 in lasts]:
            starts = in_context
        elif firsts and lasts and (place := self._place(baseline)):
            starts = [start for start in starts if place[0] <= start <= place[1]]
        start = min(starts, key=lambda start: abs(start - _span(baseline)[0]), default=None)
        return self.part(start, start + length - 1) if start and self._matches_at(baseline, start) else None

    def edited(self, baseline: Baseline) -> Part | None:
        """The lines now at the baseline's position, or None if its lines were deleted."""
        place = self._place(baseline)
        part = self.part(*place) if place else None
        # The same text there can only be a copy that slid into their place.
        return None if part and part.fingerprint == baseline.fingerprint else part

    def _place(self, baseline: Baseline) -> Span | None:
        (first, last), length, (firsts, lasts) = _span(baseline), _length(baseline), self._edges(baseline)
        if firsts:
            first = min(firsts, key=lambda line: (abs(line - first), line))
        elif lasts:
            first = max(1, min(lasts, key=lambda line: (abs(line - last), line)) - length + 1)
        last = min((line for line in lasts if line >= first - 1), default=min(first + length - 1, len(self)))
        return (first, last) if first <= last else None

    def _edges(self, baseline: Baseline) -> tuple[set[int], set[int]]:
        """The lines that follow what was above the range, and those that precede what was below it."""
        marks = baseline.landmarks
        above, below = marks["above"], marks["below"]
        return (
            {start + above for start in self._find_runs(marks["above_probe"], above)} if above else {1},
            {start - 1 for start in self._find_runs(marks["below_probe"], below)} if below else {len(self)},
        )

    def _matches_at(self, baseline: Baseline, first: int) -> bool:
        found = self.part(first, first + _length(baseline) - 1)
        return compare(found.fingerprint, baseline.fingerprint) == "same"

    def _unique_window(self, first: int, last: int, copies: list[int]) -> dict[str, int]:
        """A window around the range that is wide enough to occur only once."""
        margin = 1
        while True:
            top, bottom = max(1, first - margin), min(len(self), last + margin)
            window, size = self._hash(top, bottom), bottom - top + 1
            if len(self._find_runs(window, size)) == 1:
                return {"index": copies.index(first), "window": window, "size": size, "lead": first - top}
            margin *= 2

    @cached_property
    def _prefix_hashes(self) -> "array[int]":
        """Rolling hashes, with which a search takes one pass however long the range is."""
        checksums = (zlib.crc32(line.removesuffix(b"\n")) + 1 for line in io.BytesIO(self._content))
        totals = accumulate(checksums, lambda total, line: (total * _BASE + line) % _MODULUS, initial=0)
        return array("Q", totals)

    def _hash(self, first: int, last: int) -> int:
        shift = pow(_BASE, last - first + 1, _MODULUS)
        return (self._prefix_hashes[last] - self._prefix_hashes[first - 1] * shift) % _MODULUS

    def _find_runs(self, probe: int, length: int) -> list[int]:
        shift = pow(_BASE, length, _MODULUS)
        hashes = self._prefix_hashes
        windows = enumerate(zip(hashes, islice(hashes, length, None), strict=False), 1)
        return [line for line, (start, end) in windows if (end - start * shift) % _MODULUS == probe]


def _span(baseline: Baseline) -> Span:
    span = baseline.target.lines
    assert span, "only the baseline of a line range has landmarks"
    return span


def _length(baseline: Baseline) -> int:
    first, last = _span(baseline)
    return last - first + 1
