"""Markdown sections: a heading and everything up to the next one of its level or above."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import markdown_it
from markdown_it.token import Token

from stoat_client.fingerprints.outlines import Outline, decoded, merge_spans
from stoat_client.fingerprints.parts import Part, Span, Unanchorable, Unreadable
from stoat_common.anchors.digests import fingerprint

POLICY_BLOCK = re.compile(r"^<!-- stoat:begin\b.*\n(?:(?!<!-- stoat:).*\n)*+<!-- stoat:end\b.*", re.MULTILINE)

_MAX_NESTING = 40
_MAX_NORMALISED = 100_000  # characters; a longer section is compared as text
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=\S).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_SPACES = re.compile(r"[ \t]+")
_COMMENT = re.compile(r"<!--.*?(?:-->|(\Z))", re.DOTALL)
# Blocks only: the text inside them is parsed for the sections that are asked for.
_PARSER = markdown_it.MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable("table").disable("inline")


@dataclass
class _Section:
    titles: tuple[str, ...]  # from the outermost heading to its own
    level: int
    start: int  # in tokens
    end: int

    @property
    def name(self) -> str:
        return " > ".join(self.titles)


def read(path: str, text: bytes) -> Outline:
    return _Sections(decoded(text))


class _Sections(Outline):
    noun = "section"
    method = f"markdown.1@{markdown_it.__version__}"

    def __init__(self, text: str) -> None:
        text = text.replace("\r", " ")  # the parser would count it as a line
        if front_matter := _FRONT_MATTER.match(text):
            text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
        self._lines = text.split("\n")
        self._has_policy = bool(POLICY_BLOCK.search(text))
        self._definitions: dict[str, Any] = {}
        self._tokens = _PARSER.parse(text, self._definitions)
        if any(token.level >= _MAX_NESTING - 1 for token in self._tokens):
            raise Unreadable("its lists or quotes are nested too deeply")  # the parser skips what is deeper
        self._sections: dict[str, list[_Section]] = {}
        for section in list(self._headings()):
            self._sections.setdefault(section.name, []).append(section)

    def names(self) -> Iterable[str]:
        return self._sections

    def find(self, selector: str) -> Part | None:
        names = [selector] if selector in self._sections else self._matching(selector)
        if len(names) > 1:
            raise Unanchorable(
                f"Several sections are called {selector!r}. Choose one: {', '.join(names[:5])}."
            )
        return self._part(names[0]) if names else None

    def namesakes(self, name: str) -> list[Part]:
        titled = (
            other for other, (first, *_) in self._sections.items() if _ends_with(name, first.titles[-1])
        )
        return [self._part(other) for other in titled]

    def _matching(self, selector: str) -> list[str]:
        """By the end of the name as written or, failing that, as in a link: `#getting-started`."""
        if exact := [name for name in self._sections if _ends_with(name, selector)]:
            return exact
        wanted = _slug(selector)
        return [name for name in self._sections if wanted.strip(" >") and _ends_with(_slug(name), wanted)]

    def _headings(self) -> Iterator[_Section]:
        enclosing: list[_Section] = []
        for index, token in enumerate(self._tokens):
            if token.type == "heading_open" and token.level == 0:
                level = int(token.tag[1])
                while enclosing and enclosing[-1].level >= level:
                    enclosing.pop().end = index
                pieces = self._inline(self._tokens[index + 1].content[:1000])
                title = "".join(text for kind, text in pieces if kind in ("text", "code_inline"))
                titles = (*(enclosing[-1].titles if enclosing else ()), " ".join(title.split())[:150])
                enclosing.append(_Section(titles, level, index, len(self._tokens)))
                yield enclosing[-1]

    def _part(self, name: str) -> Part:
        sections = self._sections[name]
        spans = merge_spans(map(self._span, sections))
        lines = [line for first, last in spans for line in self._lines[first - 1 : last]]
        if sum(map(len, lines)) > _MAX_NORMALISED:
            addresses = [each["href"] for each in self._definitions.get("references", {}).values()]
            return Part(name, fingerprint(self.method, "\n".join(lines + addresses)), spans)
        meaning = [piece for section in sections for piece in self._meaning(section)]
        # A link's address may be defined anywhere in the file, so the lines alone are not all of the text.
        links = "".join(text for kind, text in meaning if kind in ("link_open", "image"))
        meaning += [("address", href) for href in self._addresses(spans) if repr(href) not in links]
        text = "\n".join([*lines, links])
        return Part(name, fingerprint(self.method, text, ascii(meaning)), spans)

    def _addresses(self, spans: tuple[Span, ...]) -> Iterator[str]:
        """The URLs of link reference definitions in these lines, for which the parser gives no token."""
        for definition in self._definitions.get("references", {}).values():
            if any(first <= definition["map"][0] + 1 <= last for first, last in spans):
                yield definition["href"]

    def _span(self, section: _Section) -> Span:
        last = len(self._lines)
        if section.end < len(self._tokens):
            last = _first_line(self._tokens[section.end]) - 1
        while not self._lines[last - 1].strip():
            last -= 1
        return _first_line(self._tokens[section.start]), last

    def _own_tokens(self, section: _Section) -> Iterator[Token]:
        """Without the policy that `stoat setup` adds to a file's end, and so to its last section."""
        is_policy = False
        for token in self._tokens[section.start : section.end]:
            mark = token.content if token.type == "html_block" else ""
            if mark.startswith("<!-- stoat:begin") and self._has_policy:
                is_policy = True
            if not is_policy:
                yield token
            if mark.startswith("<!-- stoat:end"):
                is_policy = False

    def _meaning(self, section: _Section) -> Iterator[tuple[str, str]]:
        for token in self._own_tokens(section):
            if token.type == "inline":
                yield from self._inline(token.content)
            elif token.type in ("fence", "code_block"):
                yield "code", f"{token.info.strip()}\n{token.content}"
            elif token.type == "html_block":
                if html := _without_comments(token.content):
                    yield "html", html
            elif token.type.startswith("heading"):
                yield token.type, str(int(token.tag[1]) - section.level)
            elif token.type == "tr_open":  # the parser drops cells that have no column
                yield token.type, "".join(filter(str.isalnum, self._lines[_first_line(token) - 1]))
            else:
                yield token.type, repr(token.attrs)

    def _inline(self, content: str) -> list[tuple[str, str]]:
        pieces = []
        for token in _PARSER.inline.parse(content, _PARSER, self._definitions, []):
            if token.type in ("text", "text_special", "softbreak"):
                pieces.append(("text", " " if token.type == "softbreak" else token.content))
            elif token.type != "html_inline" or _without_comments(token.content):
                pieces.append((token.type, token.content + (repr(token.attrs) if token.attrs else "")))
        merged: list[tuple[str, str]] = []
        for kind, run in groupby(pieces, lambda piece: piece[0]):
            texts = [text for _, text in run]
            if kind == "text":
                texts = [_SPACES.sub(" ", "".join(texts))]
            merged += [(kind, text) for text in texts]
        if merged and merged[-1][0] == "text":
            merged[-1] = ("text", merged[-1][1].rstrip(" "))
        return [piece for piece in merged if piece != ("text", "")]


def _first_line(token: Token) -> int:
    assert token.map, "every opening block has lines"
    return token.map[0] + 1


def _without_comments(html: str) -> str:
    return _COMMENT.sub(lambda comment: "" if comment[1] is None else comment[0], html).strip()


def _ends_with(name: str, ending: str) -> bool:
    return f" > {name}".endswith(f" > {ending}")


def _slug(name: str) -> str:
    return " > ".join(re.sub(r"[\W_]+", "", title).casefold() for title in name.split(">"))
