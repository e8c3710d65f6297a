"""Markdown that anyone may have written, as HTML that is safe to show."""

import re
from collections.abc import Sequence
from typing import Any

import nh3
from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_all_lexers, get_lexer_by_name

register = template.Library()

# Lexers are regular expressions that can be slow on odd text, so only widely used ones run, on short code.
_LANGUAGES = {
    *("Bash", "Bash Session", "C", "C#", "C++", "CSS", "Diff", "Docker", "Go", "HTML", "INI", "Java"),
    *("JavaScript", "JSON", "Kotlin", "Makefile", "PHP", "PowerShell", "Python", "Python Traceback", "Ruby"),
    *("Rust", "SQL", "Swift", "TOML", "TSX", "TypeScript", "XML", "YAML"),
}
_ALIASES = {alias for name, aliases, _, _ in get_all_lexers(False) if name in _LANGUAGES for alias in aliases}
_MAX_HIGHLIGHTED = 4000
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="code-")

_HEADINGS = {"h1": "h2", "h2": "h2", "h3": "h3", "h4": "h4", "h5": "h4", "h6": "h4"}  # the page has the h1
_SANITISER = nh3.Cleaner(
    tags={
        *("a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "span", "strong"),
        *("table", "tbody", "td", "th", "thead", "tr", "ul", *_HEADINGS.values()),
    },
    attributes={"*": set(), "a": {"href"}, "ol": {"start"}, "span": {"class"}},
    set_tag_attribute_values={"table": {"tabindex": "0"}},  # a wide one scrolls, by keyboard too
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)


def _highlighted(code: str, language: str, attributes: str) -> str:
    if language.lower() not in _ALIASES or len(code) > _MAX_HIGHLIGHTED:
        return ""  # shown plain
    return highlight(code, get_lexer_by_name(language), _FORMATTER)


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Loading an image would tell its host who is reading."""
    image = tokens[index]
    return f'<a href="{escape(image.attrs["src"])}">{escape(image.content or "image")}</a>'


def _strong_unless_dunder(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """In notes about code, `__init__.py` is a name."""
    return "__" if tokens[index].markup == "__" else str(renderer.renderToken(tokens, index, options, env))


_PARSER = MarkdownIt("commonmark", {"html": False, "highlight": _highlighted})
_PARSER.enable(["table", "strikethrough"])
# A link's definition renders as nothing, so it could hold words that agents read and people never see.
_PARSER.disable("reference")
_PARSER.add_render_rule("image", _image_as_link)
_PARSER.add_render_rule("strong_open", _strong_unless_dunder)
_PARSER.add_render_rule("strong_close", _strong_unless_dunder)

# In an excerpt, what is dropped leaves no trace, so `*.py`, `_private_` and `\.` must stay as written.
_EXCERPT_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_EXCERPT_PARSER.disable(["reference", "emphasis", "escape", "entity"])
_STARRED_WORDS = re.compile(r"(?<![^\s(])(\*{1,3})(\w[^*]*?(?<![\s/]))\1(?![^\s).,:;!?]|\.\w)")


@register.filter
def markdown(text: str) -> SafeString:
    tokens = _PARSER.parse(text)
    for token in tokens:
        token.tag = _HEADINGS.get(token.tag, token.tag)
    return mark_safe(_SANITISER.clean(_PARSER.renderer.render(tokens, _PARSER.options, {})))


@register.filter
def plain_text(text: str) -> str:
    """The words without their markup, for an excerpt on one line."""
    parts = [part for token in _EXCERPT_PARSER.parse(text) for part in (*(token.children or [token]), None)]
    words = "".join(part.content if part and "break" not in part.type else " " for part in parts)
    return _STARRED_WORDS.sub(r"\2", words)
