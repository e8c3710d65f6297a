"""The symbols of one source file, in any language of the table."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from importlib.metadata import version
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, TooDeep, is_comment, text_of, token
from stoat_client.fingerprints.code.languages import Context, Definition, Language, container
from stoat_client.fingerprints.code.quotable import readings
from stoat_client.fingerprints.outlines import Outline, limit_depth, merge_spans
from stoat_client.fingerprints.parts import Part, Span, Unreadable
from stoat_common.anchors.digests import digest, fingerprint
from stoat_common.anchors.targets import Target

MAX_PARSE_SECONDS = 4.0  # of processor time
MAX_NODES = 200_000  # in one definition
MAX_PIECES = 5000  # definitions of one symbol, and the conditions around them

_UP_TO_LINE_END = re.compile(rb"[ \t]*(\S[^\n]*)")
_ONLY_RETURNS = re.compile(r"[^\n]*\n?\s*(?:return|=>)\s([^\n]*)[\s}]*")
_SELF = ("self", "cls", "this", "Self")
_ACCESSORS = (".", "::", "?.", "&.")
_LABELS = ("property_identifier", "field_identifier")
_grammar_version = cache(version)


class _Site(NamedTuple):
    """One of the places where a symbol is defined: overloads have several."""

    definition: Definition
    prefixes: tuple[Node, ...]
    node: Node
    context: Context


class _Hashes(NamedTuple):
    text: str
    meaning: str | None
    respelt: str = ""


class Symbols(Outline):
    noun = "symbol"

    def __init__(self, language: Language, text: bytes) -> None:
        self._language, self._text = language, text
        self._sites: dict[str, list[_Site]] = {}
        self._parts: dict[str, Part] = {}
        self._hashes: dict[Node | str, _Hashes] = {}  # one node can be part of many symbols
        root = parse(language, text)
        self.method = f"{language.scheme}@{'+'.join(map(_grammar_version, language.packages))}"
        self._root, self.damaged = root, root.has_error
        self._collect(root, "", (), 0)
        self._roles: dict[str, str] = {}
        for name, sites in self._sites.items():
            for site in sites:
                if site.definition.role != "amendment":
                    self._roles.setdefault(name, site.definition.role)

    def names(self) -> Iterable[str]:
        return self._roles

    def find(self, selector: str) -> Part | None:
        name = selector if selector in self._roles else _dotted(selector)
        if name in self._roles and name not in self._parts:
            self._parts[name] = self._part(name)
        return self._parts.get(name)

    def extents(self) -> Iterator[tuple[str, Span]]:
        """Each definition's name and lines. Much quicker than `find`, which hashes it."""
        for name in self._roles:
            for site in self._sites[name]:
                nodes = self._nodes(site)
                (first, _), (last, _) = nodes[0].start_point, nodes[-1].end_point
                yield name, (first + 1, last + 1)

    def namesakes(self, name: str) -> list[Part]:
        last = name.rpartition(".")[2]
        return self._find_all(other for other in self._roles if other.rpartition(".")[2] == last)

    def uses(self, name: str) -> list[Part]:
        used = dict.fromkeys(self._resolve(name, receiver, word) for receiver, word in self._mentions(name))
        outside = (other for other in used if other and not f"{other}.".startswith(f"{name}."))
        return self._find_all(other for other in outside if self.is_usable(other))

    def foreign_names(self, name: str) -> list[tuple[str, str]]:
        mentions = dict.fromkeys(self._mentions(name))
        return [pair for pair in mentions if pair[0] not in _SELF and not self._resolve(name, *pair)]

    def is_usable(self, name: str) -> bool:
        return self._roles.get(name) in ("function", "constant")

    def value_of(self, name: str) -> list[str]:
        code = readings(self._text, [site.node for site in self._sites[name]], self._language.normaliser)[0]
        if self._roles[name] == "constant":
            return [code]
        returns = _ONLY_RETURNS.fullmatch(re.sub(r"\s*\n\s*", "\n", code)) if len(code) < 1000 else None
        return [returns[1]] if returns else []

    def quotable(self, part: Part) -> list[str]:
        nodes = [node for site in self._sites.get(part.name, []) for node in self._nodes(site)]
        return readings(self._text, nodes if part.name else [self._root], self._language.normaliser)

    def _find_all(self, names: Iterable[str]) -> list[Part]:
        return [part for name in names if (part := self.find(name))]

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
                    site = _Site(definition, tuple(prefixes), node, inherited + context + definition.context)
                    self._add(scope, site, depth)
                prefixes = []

    def _add(self, scope: str, site: _Site, depth: int) -> None:
        definition, name = site.definition, scope + site.definition.name
        if definition.name and definition.role != "scope":
            reads_as_lines = Target("", name).lines
            self._sites.setdefault(f'"{name}"' if reads_as_lines else name, []).append(site)
        if definition.body:
            inherited = site.context + site.prefixes if definition.role == "scope" else ()
            self._collect(definition.body, f"{name}." if definition.name else scope, inherited, depth + 1)

    def _part(self, name: str) -> Part:
        if sum(1 + len(site.context) for site in self._sites[name]) > MAX_PIECES:
            raise Unreadable(f"{name} is defined in too many places. Anchor the file, or a line range.")
        hashes: list[_Hashes] = []
        spans: list[Span] = []
        for site in self._sites[name]:
            nodes = self._nodes(site)
            hashes += map(self._hashed, (*site.context, *nodes))
            rest = self._lines_after_error(nodes[0], nodes[-1])
            if unparsed := self._errors_beside(nodes[0], nodes[-1]) + rest:
                hashes.append(_Hashes(digest(unparsed), None))
            first, _ = nodes[0].start_point
            whole = self._text[nodes[0].start_byte : nodes[-1].end_byte] + rest
            spans.append((first + 1, first + 1 + whole.rstrip().count(b"\n")))
        meanings = [each.meaning for each in hashes if each.meaning is not None]
        meaning = "".join(meanings) if len(meanings) == len(hashes) else None
        respelt = meaning and "".join(each.respelt for each in hashes)
        text = "".join(each.text for each in hashes)
        return Part(name, fingerprint(self.method, text, meaning, respelt), merge_spans(spans))

    def _nodes(self, site: _Site) -> list[Node]:
        return [*site.prefixes, site.node, *self._language.suffixes(site.node)]

    def _hashed(self, code: Node | str) -> _Hashes:
        if code not in self._hashes:
            form = token(code) if isinstance(code, str) else self._form(code)
            hashes = _Hashes(digest(text_of(code)), None)
            if form:
                meaning, respelt = digest(form.serialised()), self._respell(form)
                other = meaning if respelt == form else digest(respelt.serialised())
                hashes = _Hashes(hashes.text, meaning, other)
            self._hashes[code] = hashes
        return self._hashes[code]

    @cached_property
    def _respell(self) -> Callable[[Form], Form]:
        return self._language.respelling(self._text)

    def _form(self, node: Node) -> Form | None:
        """None where the tree cannot be trusted or walked, so that only the text counts."""
        if node.has_error or node.descendant_count > MAX_NODES:
            return None
        try:
            return self._language.normaliser.form(node)
        except (TooDeep, ValueError, IndexError):  # a later grammar may give a rule a node of another shape
            return None

    def _lines_after_error(self, first: Node, last: Node) -> bytes:
        """A syntax error can end a node early. The more deeply indented lines after it are then its rest."""
        if not self.damaged:
            return b""
        _, column = first.start_point
        line = self._text[first.start_byte - column : first.start_byte]
        deeper = rb"[^\n]*+(?:\n(?:[ \t]*+\n)*+[ \t]{%d,}+\S[^\n]*+)++" % (len(line) - len(line.lstrip()) + 1)
        rest = re.compile(deeper).match(self._text, last.end_byte)
        return rest[0] if rest else b""

    def _errors_beside(self, first: Node, last: Node) -> bytes:
        """What does not parse on a symbol's first and last lines. The parser leaves it out of the nodes."""
        if not self.damaged:
            return b""
        _, column = first.start_point
        before = _UP_TO_LINE_END.search(self._text, first.start_byte - column, first.start_byte)
        after = _UP_TO_LINE_END.match(self._text, last.end_byte)
        return b"".join(side[1] for side in (before, after) if side and self._is_error_at(side.start(1)))

    def _is_error_at(self, offset: int) -> bool:
        leaf = self._root.descendant_for_byte_range(offset, offset + 1)
        if leaf is None or is_comment(leaf):
            return False
        return leaf.is_error or bool(leaf.parent and leaf.parent.is_error)

    def _mentions(self, name: str) -> Iterator[tuple[str, str]]:
        """Each word in a symbol, with the word before its dot if it has one."""
        for site in self._sites[name]:
            form = self._form(site.node)
            leaves = [leaf for leaf in form.walk() if not leaf.parts] if form else []
            for index, leaf in enumerate(leaves):
                is_member = index > 1 and leaves[index - 1].text in _ACCESSORS
                is_assigned = leaves[index + 1 : index + 2] == [token("=")] and leaves[index - 1].text != ":"
                is_label = leaf.kind in _LABELS or is_assigned
                if leaf.kind.endswith(("identifier", "constant")) and (is_member or not is_label):
                    receiver = (leaves[index - 2].text or "?") if is_member else ""
                    yield "self" if is_member and receiver == site.definition.this else receiver, leaf.text

    def _resolve(self, user: str, receiver: str, word: str) -> str | None:
        scopes = [user[: dot.end()] for dot in re.finditer(r"\.", user)][::-1]
        if receiver in _SELF:
            options = [scope + word for scope in scopes]
        elif receiver:
            options = [f"{scope}{receiver}.{word}" for scope in [*scopes, ""]]
        else:
            options = [scope + word for scope in [*filter(self._allows_bare_names, scopes), ""]]
        return next((option for option in options if option in self._roles), None)

    def _allows_bare_names(self, scope: str) -> bool:
        """Whether code inside a scope can name the scope's other members without `self`."""
        return self._language.implicit_self or self._roles.get(scope[:-1]) == "module"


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


def _dotted(selector: str) -> str:
    """`Client::get`, `Client#get`, `(*Client).get` and `Client<T>.get()` are all `Client.get`."""
    return re.sub(r"::|(?<=\w)#", ".", re.sub(r"^\(\*?|\(?\)|(?<=\w)<[\w, ]+>", "", selector))
