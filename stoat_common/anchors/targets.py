"""The anchor syntax, `path` or `path#selector`, and its one normal spelling. The server shares it."""

import posixpath
import re
import unicodedata
from typing import NamedTuple

MAX_LENGTH = 1000
FOR_A_FOLDER = "For a folder or a pattern, use applies_to."

_LINE_RANGE = re.compile(r"L([0-9]+)(?:\s*-\s*L?([0-9]+))?")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:(/|$)")
_FILE_NAME_END = re.compile(r"(\.\w+|[Mm]akefile|Gemfile)\s*$")


class InvalidTarget(ValueError):
    """The text is no anchor. The message says why."""


class Target(NamedTuple):
    path: str
    selector: str = ""

    def __str__(self) -> str:
        return f"{self.path}#{self.selector}" if self.selector else self.path

    @property
    def lines(self) -> tuple[int, int] | None:
        """The first and last line, if the selector is a line range."""
        match = _LINE_RANGE.fullmatch(self.selector)
        return (int(match[1]), int(match[2] or match[1])) if match else None


def line_selector(first: int, last: int) -> str:
    return f"L{first}" if first == last else f"L{first}-L{last}"


def parse_target(text: str, root: str | None = None) -> Target:
    """Normalise an anchor as it was typed. An absolute path needs `root`, the checkout's top folder."""
    text = text.strip()
    if len(text) > MAX_LENGTH:
        raise InvalidTarget(f"An anchor can have at most {MAX_LENGTH:,} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in set(text)):
        raise InvalidTarget(f"The anchor {text!a} holds a control character.")
    if root is not None:
        text = _without_root(text, root)
    path, selector = _split(text)
    target = Target(_normal_path(path), selector)
    if lines := target.lines:
        if not 1 <= lines[0] <= lines[1]:
            raise InvalidTarget(f"{text!r} is no line range: count from 1, and put the first line first.")
        target = Target(target.path, line_selector(*lines))
    if _split(str(target).strip()) != target:
        raise InvalidTarget(f"It is not clear where the path ends in the anchor {text!r}.")
    return target


def _without_root(text: str, root: str) -> str:
    prefix = root.replace("\\", "/").rstrip("/") + "/"
    start = text[: len(prefix)].replace("\\", "/")
    on_windows = not prefix.startswith("/")
    if start == prefix or (on_windows and start.lower() == prefix.lower()):
        return "./" + text[len(prefix) :]
    return text


def _split(text: str) -> tuple[str, str]:
    """Paths hold `#` too, as in `docs/C#/intro.md`, and so do selectors, as in `README.md#C# client`."""
    for mark in re.finditer(r"#(?![/\\])", text):
        path, selector = text[: mark.start()], text[mark.end() :].strip()
        path_goes_on = re.search(r"[/\\]|\.\w+(#|$)", selector)
        if _FILE_NAME_END.search(path) or not path_goes_on:
            return path.rstrip(), selector
    return text, ""


def _normal_path(typed: str) -> str:
    slashed = typed.replace("\\", "/")
    path = posixpath.normpath(slashed)
    if "://" in slashed:
        raise InvalidTarget("An anchor is a path in the repository, such as src/app.py#main, not a URL.")
    if _ABSOLUTE.match(path) or path.partition("/")[0] == "..":
        raise InvalidTarget(f"{typed!r} is outside the repository. Give a path from its top folder.")
    if path == "." or slashed.endswith("/"):
        raise InvalidTarget(f"{typed!r} names no file, as src/app.py or src/app.py#main does. {FOR_A_FOLDER}")
    if ".git" in path.lower().split("/"):
        raise InvalidTarget(f"{typed!r} is one of git's own files, which cannot be anchored.")
    return path
