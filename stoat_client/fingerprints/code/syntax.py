"""One file's syntax tree, and where each of its symbols is defined."""

import threading
import time
from typing import NamedTuple
from weakref import WeakKeyDictionary

import tree_sitter
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import is_comment
from stoat_client.fingerprints.code.languages import Context, Definition, Language, container
from stoat_client.fingerprints.outlines import limit_depth
from stoat_client.fingerprints.parts import Unreadable
from stoat_common.anchors.targets import Target

MAX_PARSE_SECONDS = 4.0  # of processor time
_BYTES_KEPT_PARSED = 1_000_000  # a tree takes about 30 times the memory of its text


class Site(NamedTuple):
    """One of the places where a symbol is defined: overloads have several."""

    definition: Definition
    prefixes: tuple[Node, ...]
    node: Node
    context: Context


class Hashes(NamedTuple):
    text: str
    meaning: str | None
    respelt: str = ""


class Syntax:
    def __init__(self, language: Language, text: bytes) -> None:
        self._language, self.size = language, len(text)
        self.root = parse(language, text)
        self.sites: dict[str, list[Site]] = {}
        self.hashes: dict[Node | str, Hashes] = {}  # one node can be part of many symbols
        self._collect(self.root, "", (), 0)

    def _collect(self, body: Node, scope: str, inherited: Context, depth: int) -> None:
        limit_depth(depth)
        nodes, language = body.named_children, self._language
        prefixes: list[Node] = []
        for node, context in zip(nodes, language.contexts(nodes), strict=False):
            if node.type in language.prefixes or (
                is_comment(node) and language.normaliser.is_directive(node)
            ):
                prefixes.append(node)
            elif not is_comment(node):
                define = container if node.is_error else language.definitions.get(node.type)
                for definition in define(node) if define else ():
                    site = Site(definition, tuple(prefixes), node, inherited + context + definition.context)
                    self._add(scope, site, depth)
                prefixes = []

    def _add(self, scope: str, site: Site, depth: int) -> None:
        definition, name = site.definition, scope + site.definition.name
        if definition.name and definition.role != "scope":
            reads_as_lines = Target("", name).lines
            self.sites.setdefault(f'"{name}"' if reads_as_lines else name, []).append(site)
        if definition.body:
            inherited = site.context + site.prefixes if definition.role == "scope" else ()
            self._collect(definition.body, f"{name}." if definition.name else scope, inherited, depth + 1)


_recent: WeakKeyDictionary[object, Syntax] = WeakKeyDictionary()  # the oldest first
_recent_lock = threading.Lock()


def syntax_of(owner: object, language: Language, text: bytes) -> Syntax:
    """Only the latest trees are kept, and none outlives its owner. Any other is parsed again."""
    if syntax := _recent.get(owner):
        return syntax
    with _recent_lock:
        excess = len(text) + sum(kept.size for kept in _recent.values()) - _BYTES_KEPT_PARSED
        for oldest in list(_recent):
            if excess > 0:
                excess -= _recent.pop(oldest).size
        syntax = _recent[owner] = Syntax(language, text)
    return syntax


def parse(language: Language, text: bytes) -> Node:
    """Grammars take quadratic time on some input, and only a parse that reads by callback can be stopped."""
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammar()))
    deadline = time.thread_time() + MAX_PARSE_SECONDS
    try:
        tree = parser.parse(
            lambda offset, _: text[offset : offset + 4096],
            progress_callback=lambda *_: time.thread_time() > deadline,
        )
    except ValueError:
        raise Unreadable("it takes too long to parse") from None
    return parser.parse(text, tree).root_node  # reuses that tree, and gives its nodes their text cheaply
