"""Keeps the bulky parts of an import in a temporary file until they are sent."""

import json
import os
from typing import IO, Any, NamedTuple

from stoat_client.transfer.drafts import Draft, Item

_BULKY_ARGUMENTS = ("body", "baselines", "baseline")


class Spooled(NamedTuple):
    file: IO[bytes]
    offset: int

    def load(self) -> Any:
        self.file.seek(self.offset)
        return json.loads(self.file.readline())


def spooled(item: Item, file: IO[bytes]) -> Item:
    if isinstance(item, Draft):
        for step in (item.first, *item.later):
            arguments = step["arguments"]
            for name in arguments.keys() & _BULKY_ARGUMENTS:
                offset = file.seek(0, os.SEEK_END)
                file.write(json.dumps(arguments[name]).encode() + b"\n")
                arguments[name] = Spooled(file, offset)
    return item


def loaded(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value.load() if isinstance(value, Spooled) else value for name, value in arguments.items()}
