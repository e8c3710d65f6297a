"""The symbols of one source file, in any language of the table."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from importlib.metadata import version

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, TooDeep, is_comment, text_of, token
from stoat_client.fingerprints.code.languages import Language
from stoat_client.fingerprints.code.quotable import readings
from stoat_client.fingerprints.code.syntax import Hashes, Site, Syntax, syntax_of
from stoat_client.fingerprints.outlines import Outline, merge_spans
from stoat_client.fingerprints.parts import Part, Span, Unreadable
from stoat_common.anchors.digests import compare, digest, fingerprint, method_of

MAX_NODES = 200_000  # in one definition
MAX_PIECES = 5000  # definitions of one symbol, and the conditions around them

_UP_TO_LINE_END = re.compile(rb"[ \t]*(\S[^\n]*)")
_ONLY_RETURNS = re.compile(r"[^\n]*\n?\s*(?:return|=>)\s([^\n]*)[\s}]*")
_SELF = ("self", "cls", "this", "Self")
_ACCESSORS = (".", "::", "?.", "&.")
_LABELS = ("property_identifier", "field_identifier")
_grammar_version = cache(version)


class Symbols(Outline):
    noun = "symbol"

    def __init__(self, language: Language, text: bytes) -> None:
        self._language, self._text = language, text
        self._parts: dict[str, Part] = {}
        self._written: dict[str, Part] = {}  # with a fingerprint of the text alone
        self.method = f"{language.scheme}@{'+'.join(map(_grammar_version, language.packages))}"
        self.damaged = self._syntax.root.has_error
        self._roles: dict[str, str] = {}
        for name, sites in self._syntax.sites.items():
            for site in sites:
                if site.definition.role != "amendment":
                    self._roles.setdefault(name, site.definition.role)

    @property
    def _syntax(self) -> Syntax:
        """It may be dropped and parsed again. Names and parts are small, and stay."""
        return syntax_of(self, self._language, self._text)

    def names(self) -> Iterable[str]:
        return self._roles

    def find(self, selector: str) -> Part | None:
        name = selector if selector in self._roles else _dotted(selector)
        if name in self._roles and name not in self._parts:
            self._parts[name] = self._part(name, self._hashed)
        return self._parts.get(name)

    def unchanged(self, name: str, was: str) -> Part | None:
        if name not in self._roles or method_of(was) != self.method:
            return None
        part = self._parts.get(name) or self._written.get(name)
        if not part:
            part = self._written[name] = self._part(name, _hashed_as_text)
        return Part(name, was, part.spans) if compare(was, part.fingerprint) == "same" else None

    def extents(self) -> Iterator[tuple[str, Span]]:
        """Each definition's name and lines. Much quicker than `find`, which hashes it."""
        for name in self._roles:
            for site in self._syntax.sites[name]:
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

    def identifiers(self, name: str) -> set[str]:
        forms = filter(None, (self._form(site.node) for site in self._syntax.sites[name]))
        leaves = (leaf for form in forms for leaf in self._respell(form).walk())
        words = {leaf.text for leaf in leaves if leaf.kind.endswith("identifier")}
        return {word for word in words if word.isidentifier() and word.encode() in self._text}

    def is_usable(self, name: str) -> bool:
        return self._roles.get(name) in ("function", "constant")

    def value_of(self, name: str) -> list[str]:
        code = readings(
            self._text, [site.node for site in self._syntax.sites[name]], self._language.normaliser
        )[0]
        if self._roles[name] == "constant":
            return [code]
        returns = _ONLY_RETURNS.fullmatch(re.sub(r"\s*\n\s*", "\n", code)) if len(code) < 1000 else None
        return [returns[1]] if returns else []

    def quotable(self, part: Part) -> list[str]:
        nodes = [node for site in self._syntax.sites.get(part.name, []) for node in self._nodes(site)]
        return readings(self._text, nodes if part.name else [self._syntax.root], self._language.normaliser)

    def _find_all(self, names: Iterable[str]) -> list[Part]:
        return [part for name in names if (part := self.find(name))]

    def _part(self, name: str, hashed: Callable[[Node | str], Hashes]) -> Part:
        if sum(1 + len(site.context) for site in self._syntax.sites[name]) > MAX_PIECES:
            raise Unreadable(f"{name} is defined in too many places. Anchor the file, or a line range.")
        hashes: list[Hashes] = []
        spans: list[Span] = []
        for site in self._syntax.sites[name]:
            nodes = self._nodes(site)
            hashes += map(hashed, (*site.context, *nodes))
            rest = self._lines_after_error(nodes[0], nodes[-1])
            if unparsed := self._errors_beside(nodes[0], nodes[-1]) + rest:
                hashes.append(Hashes(digest(unparsed), None))
            first, _ = nodes[0].start_point
            whole = self._text[nodes[0].start_byte : nodes[-1].end_byte] + rest
            spans.append((first + 1, first + 1 + whole.rstrip().count(b"\n")))
        meanings = [each.meaning for each in hashes if each.meaning is not None]
        meaning = "".join(meanings) if len(meanings) == len(hashes) else None
        respelt = meaning and "".join(each.respelt for each in hashes)
        text = "".join(each.text for each in hashes)
        return Part(name, fingerprint(self.method, text, meaning, respelt), merge_spans(spans))

    def _nodes(self, site: Site) -> list[Node]:
        return [*site.prefixes, site.node, *self._language.suffixes(site.node)]

    def _hashed(self, code: Node | str) -> Hashes:
        known = self._syntax.hashes
        if code not in known:
            form = token(code) if isinstance(code, str) else self._form(code)
            hashes = _hashed_as_text(code)
            if form:
                meaning, respelt = digest(form.serialised()), self._respell(form)
                other = meaning if respelt == form else digest(respelt.serialised())
                hashes = Hashes(hashes.text, meaning, other)
            known[code] = hashes
        return known[code]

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
        leaf = self._syntax.root.descendant_for_byte_range(offset, offset + 1)
        if leaf is None or is_comment(leaf):
            return False
        return leaf.is_error or bool(leaf.parent and leaf.parent.is_error)

    def _mentions(self, name: str) -> Iterator[tuple[str, str]]:
        """Each word in a symbol, with the word before its dot if it has one."""
        for site in self._syntax.sites[name]:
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


def _hashed_as_text(code: Node | str) -> Hashes:
    return Hashes(digest(text_of(code)), None)


def _dotted(selector: str) -> str:
    """`Client::get`, `Client#get`, `(*Client).get` and `Client<T>.get()` are all `Client.get`."""
    return re.sub(r"::|(?<=\w)#", ".", re.sub(r"^\(\*?|\(?\)|(?<=\w)<[\w, ]+>", "", selector))
