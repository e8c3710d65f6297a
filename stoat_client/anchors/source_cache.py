"""The files that were read lately, by content. A working tree and the commits that hold a file share it."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterable
from weakref import WeakValueDictionary

from stoat_client.fingerprints import Source

_BYTES_KEPT = 48_000_000

Key = tuple[str, str]  # a path, and git's id for the content


def blob_id(pieces: Iterable[bytes], size: int, id_length: int) -> str:
    """As git names the content. The length of a repository's ids tells which hash it uses."""
    hashed = hashlib.new("sha256" if id_length == 64 else "sha1", b"blob %d\0" % size, usedforsecurity=False)
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()


class SourceCache:
    def __init__(self) -> None:
        self._in_use: WeakValueDictionary[Key, Source] = WeakValueDictionary()
        self._kept: OrderedDict[Key, Source] = OrderedDict()  # the least recently used first
        self._size = 0

    def get(self, key: Key) -> Source | None:
        if key in self._kept:
            self._kept.move_to_end(key)
        return self._in_use.get(key)

    def make_room(self, size: int) -> None:
        """Called before a file is read, so that a large one does not come on top of the rest."""
        while self._kept and self._size + size > _BYTES_KEPT:
            self._size -= len(self._kept.popitem(last=False)[1].content)

    def add(self, key: Key, data: bytes) -> Source:
        if source := self.get(key):
            return source
        source = self._in_use[key] = self._kept[key] = Source(key[0], data)
        self._size += len(source.content)
        return source
