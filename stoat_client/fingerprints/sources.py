"""One version of one file."""

import codecs
import difflib
import re
from collections import deque
from functools import cached_property

from stoat_client.fingerprints.formats import format_of, has_symbols, read_outline
from stoat_client.fingerprints.lines import Lines, chunks
from stoat_client.fingerprints.outlines import Outline
from stoat_client.fingerprints.parts import Part, Unanchorable, Unreadable
from stoat_common.anchors.digests import fingerprint
from stoat_common.anchors.targets import Target

MAX_PARSED_BYTES = 5_000_000

_NEVER_IN_TEXT = bytes([*range(7), *range(14, 27), *range(28, 32)])
_WORDS_ONLY = re.sub(rb"\W", b" ", bytes(range(256)))


class Source:
    """A file's path and bytes. It caches its hashes and its parse, so reuse it."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        text = _plain_text(data)
        self.is_binary = text is None
        self.content = data if text is None else text

    @cached_property
    def fingerprint(self) -> str:
        """The whole file's. Two files that differ only in line endings or a BOM share it."""
        return fingerprint("file.1", (b"binary " if self.is_binary else b"text ", self.content))

    @cached_property
    def lines(self) -> Lines:
        self._require_text()
        return Lines(self.content)

    @property
    def outline(self) -> Outline:
        if isinstance(self._outline, str):
            raise Unreadable(self._outline)
        return self._outline

    def part(self, selector: str = "") -> Part:
        """The part that a selector names. Raises Unanchorable, with the nearest names, if there is none."""
        if not selector:
            count = self.content.count(b"\n") + (not self.content.endswith(b"\n"))
            return Part("", self.fingerprint, () if self.is_binary else ((1, count),))
        if span := Target(self.path, selector).lines:
            if span[1] > len(self.lines):
                raise Unanchorable(f"{self.path} has no line {span[1]}: it ends at line {len(self.lines)}.")
            return self.lines.part(*span)
        if part := self.outline.find(selector) or self._loosely_named(selector):
            return part
        message = f"{self.path} has no {self.outline.noun} {selector!r}."
        if nearest := _nearest(selector, list(self.outline.names())):
            message += f" Nearest: {', '.join(nearest)}."
        outer, _, inner = selector.rpartition(".")
        around = self.outline.find(outer) if outer and has_symbols(self.path) else None
        if around and inner in re.findall(r"\w+", self.excerpt(around)):
            message += f" What is local to {outer} needs a quotation: #{outer} contains <a few words>."
        if self.outline.damaged:
            message += " Some of the file does not parse; a line range such as #L10-L24 works anywhere."
        raise Unanchorable(message)

    @cached_property
    def words(self) -> bytes:
        """Each ASCII word once, between spaces. That is about a tenth as much to search."""
        return b" %b " % b" ".join(set(self.content.translate(_WORDS_ONLY).split()))

    def has_word(self, word: str) -> bool:
        """False only if it is not there, or only inside a longer one. Every file has the empty word."""
        if not (word and word.isascii()) or len(self.content) > MAX_PARSED_BYTES:
            return word.encode() in self.content
        is_possible = "words" in vars(self) or word.encode() in self.content
        return is_possible and b" %b " % word.encode() in self.words

    def full_name(self, selector: str) -> str:
        """The one spelling of a symbol's name. Other selectors stay as they are."""
        is_symbol = selector and not Target(self.path, selector).lines and has_symbols(self.path)
        return self.part(selector).name if is_symbol else selector

    def excerpt(self, part: Part) -> str:
        """The lines of a part, for showing on this machine. Each span is cut at MAX_PARSED_BYTES."""
        spans = (self.lines.view(*span)[:MAX_PARSED_BYTES] for span in part.spans)
        return "".join(str(span, errors="replace") + "\n" for span in spans)

    def _loosely_named(self, selector: str) -> Part | None:
        """A symbol named with its parameters, or without its class. Judging never looks this loosely."""
        if not has_symbols(self.path):
            return None
        name = re.sub(r"::|(?<=\w)#", ".", re.sub(r"(?<=\w)\(.*\)$", "", selector))
        if part := self.outline.find(name):
            return part
        matches = [other for other in self.outline.names() if other.endswith(f".{name}")]
        if len(matches) > 1:
            raise Unanchorable(f"{selector!r} in {self.path} could be {' or '.join(matches[:5])}. Say which.")
        return self.outline.find(matches[0]) if matches else None

    @cached_property
    def _outline(self) -> Outline | str:
        """The outline or an error message, so that a failed parse is cached too."""
        try:
            self._require_text()
            if not (format_ := format_of(self.path)):
                raise Unreadable("Stoat knows no named parts in this kind of file")
            if len(self.content) > MAX_PARSED_BYTES:
                raise Unreadable(f"it is larger than {MAX_PARSED_BYTES // 1_000_000} MB")
            return read_outline(format_, self.path, self.content)
        except Unreadable as problem:
            if self.is_binary:
                return str(problem)
            return f"Cannot look inside {self.path}: {problem}. Anchor the file, or lines such as #L10-L24."

    def _require_text(self) -> None:
        if self.is_binary:
            raise Unreadable(f"{self.path} is a binary file. Anchor the whole file.")


def _plain_text(data: bytes) -> bytes | None:
    """The text with LF line endings and no BOM, or None for a binary file.

    It stays bytes, so that files in a legacy encoding keep every difference between them.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            data = data.decode("utf-16").encode()
        except UnicodeError:
            return None
    if _is_binary(data):
        return None
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n" if b"\n" in data else b"\r", b"\n")


def _is_binary(data: bytes) -> bool:
    """UTF-8 may have a stray control character, as git allows. Other text has none, and is mostly ASCII."""
    controls = _count(data, _NEVER_IN_TEXT)
    if b"\0" in data or data.startswith(b"%PDF-") or controls > len(data) // 128:
        return True
    try:
        deque(codecs.iterdecode(chunks(data), "utf-8"), maxlen=0)
    except UnicodeError:
        return controls > 0 or _count(data, bytes(range(32, 127))) * 2 <= len(data)
    return False


def _count(data: bytes, wanted: bytes) -> int:
    return len(data) - sum(len(chunk.translate(None, wanted)) for chunk in chunks(data))


def _nearest(selector: str, names: list[str]) -> list[str]:
    def last(name: str) -> str:
        return re.split(r"[.:#>]", name)[-1].strip().lower()

    def similarity(name: str) -> float:
        pairs = ((selector.lower(), name.lower()), (last(selector), last(name)))
        return sum(difflib.SequenceMatcher(None, a[:100], b[:100]).ratio() for a, b in pairs)

    def shared_pairs(name: str) -> float:
        return sum(pair in name.lower() for pair in letter_pairs) - abs(len(name) - len(selector)) / 100

    # Exact similarity is slow, so a rough count picks what is worth measuring in a large file.
    letter_pairs = set(re.findall("(?=(..))", selector[-40:].lower()))
    return sorted(sorted(names, key=shared_pairs, reverse=True)[:300], key=similarity, reverse=True)[:5]
