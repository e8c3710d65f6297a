"""The block of keys at the top of a Markdown note, as people and other tools write it."""

import json
import re
import tomllib
from typing import Any

import yaml

from stoat_client.errors import StoatError

_YAML = re.compile(
    r"\s*---[ \t]*\n(?:(\s*(?:#.*\n\s*)*[\"']?\w[\w -]*[\"']?:(?:.*\n)*?))?(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n((?:.*\n)*?)\+\+\+[ \t]*(?:\n|\Z)")
# Typed without quotes, `Fix: the cache` is no YAML, and `Issue #12` or `#db #ops` would lose their ends.
_PROSE_VALUE = re.compile(
    r"^((?:title|name|description|summary|status|tags):)[ \t]+([^\s\"'\[{|>].*?)[ \t]*$(?!\n[ \t]+\S)",
    re.MULTILINE | re.IGNORECASE,
)
_WHOLE_TITLE = re.compile(r"^(title:)[ \t]+([\[{].*?)[ \t]*$", re.MULTILINE | re.IGNORECASE)
_NEXT_KEY = re.compile(r"^(?=[\"']?\w[\w -]*[\"']?:)", re.MULTILINE)
_UNCLOSED_LIST = re.compile(r"\[[^\]]*")
_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,])++")
_MAX_LENGTH = 100_000


class FrontMatter:
    """Keys in any letter case, at the top or under `metadata`."""

    def __init__(self, values: dict[Any, Any]) -> None:
        self._values = _by_plain_key(values)
        if isinstance(nested := self._values.get("metadata"), dict):
            self._values = _by_plain_key(nested) | self._values

    def text(self, *keys: str) -> str:
        """The first of these keys that has a single value."""
        values = (self._values.get(key) for key in keys)
        return next(
            (str(value).strip() for value in values if value and not isinstance(value, dict | list)), ""
        )

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes")

    def items(self, *keys: str) -> list[str]:
        """A list, or one string with commas or semicolons."""
        for key in keys:
            if isinstance(listed := self._values.get(key), list):
                return [str(item).strip() for item in listed if item and not isinstance(item, dict | list)]
        return [item.strip() for item in re.split("[,;]", self.text(*keys)) if item.strip()]

    def patterns(self, *keys: str) -> list[str]:
        """A list, or one string with commas, in which `*.{ts,tsx}` is one item."""
        value: Any = next(filter(None, map(self._values.get, keys)), [])
        if isinstance(value, str):
            value = [value[1:-1] if value.startswith("[") and value.endswith("]") else value]
        found = (part for item in value if isinstance(item, str) for part in _PATTERN.findall(item))
        patterns = (part.strip("\"' \n").removeprefix("./") for part in found)
        return [pattern for pattern in dict.fromkeys(patterns) if pattern not in ("", "null", "~")]

    def section(self, key: str) -> "FrontMatter":
        nested = self._values.get(key)
        return FrontMatter(nested if isinstance(nested, dict) else {})


def _by_plain_key(values: dict[Any, Any]) -> dict[str, Any]:
    return {re.sub(r"[\s-]+", "_", str(key).strip().lower()): value for key, value in values.items()}


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """The keys, and the rest of the text."""
    block = _YAML.match(text) or _TOML.match(text)
    if block is None:
        return FrontMatter({}), text
    source = block[1] or ""
    if len(source) > _MAX_LENGTH:
        raise StoatError(f"its front matter is longer than {_MAX_LENGTH:,} characters.")
    try:
        values = _parse_yaml(source) if block.re is _YAML else tomllib.loads(source)
    except yaml.MarkedYAMLError as error:
        line = (
            text.count("\n", 0, block.start(1)) + (error.problem_mark.line if error.problem_mark else 0) + 1
        )
        raise StoatError(f"its front matter is not YAML at line {line}: {error.problem}.") from None
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise StoatError(f"its front matter cannot be read: {error}.") from None
    return FrontMatter(values if isinstance(values, dict) else {}), text[block.end() :]


def _parse_yaml(source: str) -> Any:
    """Cursor and others write what only looks like YAML, such as `globs: *.rs`. That is read key by key."""
    try:
        return _load(source)
    except yaml.YAMLError:
        values: dict[str, Any] = {}
        for entry in _NEXT_KEY.split(source)[1:]:
            key, _, value = entry.partition(":")
            if _UNCLOSED_LIST.fullmatch(value.strip()):
                raise
            try:
                values |= _load(entry)
            except (yaml.YAMLError, ValueError):
                values[key] = _as_written(value)
        return values


def _load(source: str) -> Any:
    for pattern in (_PROSE_VALUE, _WHOLE_TITLE):
        source = pattern.sub(lambda line: f"{line[1]} {json.dumps(line[2], ensure_ascii=False)}", source)
    # Every value stays a string: the title `1.10`, the tag `no`.
    return yaml.load(source.expandtabs(2), Loader=yaml.BaseLoader)


def _as_written(value: str) -> str | list[str]:
    lines = [re.sub(r"(?:^|\s)#\s.*", "", line).strip() for line in value.split("\n")]
    lines = list(filter(None, lines))
    if all(line.startswith("- ") for line in lines):
        return [line[2:].strip() for line in lines]
    return " ".join(lines)


def with_front_matter(values: dict[str, Any], text: str) -> str:
    keys = yaml.safe_dump(values, allow_unicode=True, sort_keys=False, width=_MAX_LENGTH)
    return f"---\n{keys}---\n\n{text}\n"
