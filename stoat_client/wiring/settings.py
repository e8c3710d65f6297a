"""Stoat's entries in an agent's JSON settings. An entry that the user has changed is left as it is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from stoat_client import jsonc
from stoat_client.jsonc import Dialect, Node
from stoat_client.wiring import json_edits
from stoat_client.wiring.edits import UnusableFile, is_blank, line_ending


@dataclass(frozen=True)
class Member:
    """An object member: `value` under the keys in `path`."""

    path: tuple[str, ...]
    value: Any

    @property
    def identity(self) -> object:
        """What stays the same when an entry's value is upgraded."""
        return self.path

    def our_nodes(self, found: Node) -> Iterator[Node]:
        """A server with this name but another command was added by the user, and is kept."""
        if isinstance(found.value, dict) and found.value.get("command") == self.value["command"]:
            yield found


@dataclass(frozen=True)
class Item:
    """A list item: `value` in the list at `path`."""

    path: tuple[str, ...]
    value: Any

    @property
    def identity(self) -> object:
        return self.path, self.value

    def missing_from(self, found: Node) -> bool:
        return self.value not in found.value

    def our_nodes(self, found: Node) -> Iterator[Node]:
        return (child for child in found.children if child.value == self.value)


@dataclass(frozen=True)
class Hook(Item):
    """A handler that runs `command`, by itself or in a group with a matcher."""

    command: str

    @property
    def identity(self) -> object:
        return self.path, self.command

    def missing_from(self, found: Node) -> bool:
        return not any(self.command in command for command, _ in _handlers(found))

    def our_nodes(self, found: Node) -> Iterator[Node]:
        return (node for command, node in _handlers(found) if command == self.command)


def _handlers(event: Node) -> Iterator[tuple[str, Node]]:
    """Each command, and the node that goes with it: its whole group, unless it shares that with others."""
    for entry in event.children:
        handlers = group.children if (group := entry.child("hooks")) else [entry]
        for handler in handlers:
            if command := handler.child("command"):
                yield str(command.value), entry if len(handlers) == 1 else handler


Entry = Member | Item


@dataclass(frozen=True)
class Settings:
    entries: tuple[Entry, ...]
    dialect: Dialect = Dialect.STRICT
    version: int | None = None  # of the format, for a file that has to state it
    former: tuple[Entry, ...] = ()  # what earlier releases wrote

    def added(self, text: str) -> str:
        if is_blank(text):
            text += "{}" + line_ending(text)
        if self.version:
            text = self._with_entry(text, Member(("version",), self.version))
        for entry in self.entries:
            text = self._with_entry(text, entry)
        for former in self.former:
            text = self._upgraded(text, former)
        return text

    def removed(self, text: str) -> str:
        original = text
        while not is_blank(text) and (node := next(self._our_nodes(text, self.entries + self.former), None)):
            text = _pruned(text, node)
        if text == original:
            return text
        root = self._root(text)
        return "" if root.value in ({}, {"version": self.version}) and not root.has_comments else text

    def _root(self, text: str) -> Node:
        try:
            root = jsonc.parse(text, self.dialect)
        except jsonc.InvalidJson as problem:
            raise UnusableFile(str(problem)) from None
        if not isinstance(root.value, dict):
            raise UnusableFile("does not hold a JSON object")
        return root

    def _upgraded(self, text: str, former: Entry) -> str:
        """In place, since Codex ties its trust in each hook, the user's too, to the hook's position."""
        unchanged = (node for node in self._our_nodes(text, [former]) if node.value == former.value)
        if former in self.entries or not (node := next(unchanged, None)):
            return text
        for entry in self.entries:
            if entry.identity == former.identity:
                return json_edits.replaced(text, node, entry.value)
        return _pruned(text, node)

    def _our_nodes(self, text: str, entries: Iterable[Entry]) -> Iterator[Node]:
        root = self._root(text)
        for entry in entries:
            found, rest = _descend(root, entry.path)
            if not rest:
                yield from entry.our_nodes(found)

    def _with_entry(self, text: str, entry: Entry) -> str:
        found, rest = _descend(self._root(text), entry.path)
        if rest:
            _require_type(found, dict, "an object")
            value = [entry.value] if isinstance(entry, Item) else entry.value
            for key in reversed(rest[1:]):
                value = {key: value}
            return json_edits.appended(text, found, rest[0], value)
        if isinstance(entry, Member):
            return text
        _require_type(found, list, "a list")
        return json_edits.appended(text, found, None, entry.value) if entry.missing_from(found) else text


def _descend(node: Node, path: tuple[str, ...]) -> tuple[Node, tuple[str, ...]]:
    """The last node that exists along `path`, and the keys beyond it."""
    while path and (child := node.child(path[0])):
        node, path = child, path[1:]
    return node, path


def _require_type(node: Node, kind: type, name: str) -> None:
    if not isinstance(node.value, kind):
        raise UnusableFile(f'has a "{node.key}" that is not {name}')


def _pruned(text: str, node: Node) -> str:
    """`text` less the node, and the containers that held nothing else."""
    while node.parent and node.parent.parent and _has_one_child_only(node.parent):
        node = node.parent
    return json_edits.without(text, node)


def _has_one_child_only(container: Node) -> bool:
    return len(container.children) == 1 and not container.has_comments
