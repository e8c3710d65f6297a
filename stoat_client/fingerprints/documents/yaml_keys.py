"""YAML, built from the parser's events, so that nothing is constructed and no alias is expanded."""

import re
from collections.abc import Iterator
from dataclasses import replace

import yaml

from stoat_client.fingerprints.documents.values import Keys, Value, mapping, scalar, sequence
from stoat_client.fingerprints.outlines import Outline, limit_depth
from stoat_client.fingerprints.parts import Unreadable

# Unquoted, these are not strings to some version of YAML, so their quotes and their spelling count.
_NOT_A_STRING = re.compile(r"[-+]?\.?\d[\w.:+ -]*|[-+]?\.(inf|nan)|y|n|yes|no|on|off|<<|=", re.IGNORECASE)
_DOTTED_VERSION = re.compile(r"\d+\.\d+\.\d[\w.+-]*")
_CONSTANTS = {"": "null", "~": "null"} | {
    spell(word): word for word in ("null", "true", "false") for spell in (str.lower, str.title, str.upper)
}


def read(path: str, text: bytes) -> Outline:
    events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        documents = [
            _Document(events).value(next(events), 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.YAMLError as problem:
        mark, cause = getattr(problem, "problem_mark", None), f" ({getattr(problem, 'problem', '')})"
        raise Unreadable(
            "it is not valid YAML" + (f" at line {mark.line + 1}{cause}" if mark else "")
        ) from None
    return Keys("yaml.1", documents)


class _Document:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str | None, Value] = {}
        self._last_line = 0

    def value(self, event: yaml.Event, depth: int) -> Value:
        limit_depth(depth)
        assert isinstance(event, yaml.NodeEvent)
        first_line = self._note_lines(event)
        if isinstance(event, yaml.AliasEvent):
            if not (original := self._anchors.get(event.anchor)):
                raise Unreadable(f"the alias at line {first_line} refers to nothing that came before it")
            return replace(original, spans=[(first_line, first_line), original.spans[-1]])
        value = _scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event, depth)
        value.spans.append((first_line, max(first_line, self._last_line)))
        self._anchors[event.anchor] = value
        return value

    def _collection(self, start: yaml.Event, depth: int) -> Value:
        assert isinstance(start, yaml.CollectionStartEvent)
        items, keys = [], []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self.value(event, depth + 1))
            keys.append(event.value if isinstance(event, yaml.ScalarEvent) else items[-1].text or "")
        if start.flow_style:
            self._note_lines(event)
        if isinstance(start, yaml.SequenceStartEvent):
            return sequence(items, start.tag or "")
        pairs = list(zip(keys[::2], items[::2], items[1::2], strict=True))
        for _, key, item in pairs:
            item.spans.insert(0, key.spans[0])
        # A key's type counts too: `on` and `"on"` are different keys to YAML 1.1.
        value = mapping([(key.digest, item) for _, key, item in pairs], start.tag or "")
        value.entries = [(name, item) for name, _, item in pairs]
        for merged in (item for name, key, item in pairs if name == "<<" and key.text is None):
            is_list = merged.entries and merged.entries[0][0] == "0"
            value.merged += [item for _, item in merged.entries] if is_list else [merged]
        return value

    def _note_lines(self, event: yaml.Event) -> int:
        assert event.start_mark
        assert event.end_mark
        self._last_line = event.end_mark.line + (event.end_mark.column > 0)
        return event.start_mark.line + 1


def _scalar(event: yaml.ScalarEvent) -> Value:
    text = event.value
    if event.tag:
        return scalar(f"tagged {event.tag}", text)
    if not event.style and text in _CONSTANTS:
        return scalar("plain", _CONSTANTS[text])
    is_string = event.style or not _NOT_A_STRING.fullmatch(text) or _DOTTED_VERSION.fullmatch(text)
    return scalar("string" if is_string else "plain", text)
