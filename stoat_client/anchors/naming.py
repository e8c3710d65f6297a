"""Finds the files and symbols that a text names. A name counts only if it stands for one place."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from stoat_client.anchors.baselines import refuse_lone_password
from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.trees import WorkingTree
from stoat_client.fingerprints import InvalidTarget, Target, Unanchorable, parse_target
from stoat_client.fingerprints.formats import format_of
from stoat_common.anchors.spellings import respelt

MAX_NAMED = 5
# Counts and not seconds, so that one text in one checkout always gives the same anchors.
_MAX_SYMBOLS_SOUGHT, _MAX_FILES_PARSED = 12, 200
_MAX_PARSED_BYTES = 500_000

# Pasted logs and examples name much that the text is not about.
_QUOTED_MATERIAL = re.compile(r"^ {0,8}(```|~~~).*?(?:^ {0,8}\1|\Z)|://\S+", re.MULTILINE | re.DOTALL)
_NAME = re.compile(r"(`?)([\w./\\-]+(?:(?:#|::)[\w.]+)*)(\(|`)?")
_CALLED_CODE = re.compile(r"\b(?:the (\w+) (?:function|method|class)|(?:function|method|class) (\w+))\b")
_FILE_NAME = re.compile(r".*[./].*|[A-Z]\w*file")
_SYMBOL = re.compile(r"(?:[^\W\d]\w*\.)*[^\W\d]\w{2,}")
_SPELT_AS_CODE = re.compile(r"[^\W_]_+[^\W_]|^_[^\W_]+$|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\.")
# Words that look like code, or are often written as code, and seldom mean a symbol.
_EVERYDAY = """main master develop test tests build dev prod production staging default latest true false null
    none self this GitHub GitLab JavaScript TypeScript PostgreSQL MySQL SQLite MongoDB GraphQL NuGet PyPI
    OAuth OpenAI OpenAPI WebSocket PowerShell macOS iOS"""
_EVERYDAY_WORDS = frozenset(_EVERYDAY.split())


class _SymbolName(NamedTuple):
    dotted: str
    is_plain_word: bool  # only its backticks say that it is code

    @property
    def word(self) -> str:
        return self.dotted.rpartition(".")[2]

    @property
    def owner(self) -> str:
        """The class or module before the last dot, or the word itself if there is none."""
        return self.dotted.split(".")[-2:][0]

    def stands_for(self, target: Target) -> bool:
        """A name may start with its module, as `billing.charge` does for `charge` in billing.py."""
        module = posixpath.splitext(target.path)[0].replace("/", ".")
        return f".{module}.{target.selector}".endswith(f".{self.dotted}")


def named_targets(tree: WorkingTree, text: str) -> list[Target]:
    """The first few that can be anchored: symbols, and then the named files that hold none of them."""
    mentions = list(dict.fromkeys(_NAME.findall(_QUOTED_MATERIAL.sub(" ", text))))
    places, others = _named_files(tree, mentions)
    names = list(dict.fromkeys(filter(None, (_symbol_name(*mention) for mention in others))))
    files = list(dict.fromkeys(place.path for place in places))[:MAX_NAMED]
    symbols = _named_symbols(tree, names[:_MAX_SYMBOLS_SOUGHT], files)
    narrow = [place for place in places if place.selector][:MAX_NAMED] + list(symbols)
    parts = [target for target in dict.fromkeys(narrow) if _can_anchor(tree, target)]
    whole = [Target(path) for path in files if not any(part.path == path for part in parts)]
    return [*parts, *(target for target in whole if _can_anchor(tree, target))][:MAX_NAMED]


def named_among(targets: list[Target], text: str) -> list[Target]:
    """Those that the text names, without reading any file: by their symbols, and then by their files."""
    prose = _CALLED_CODE.sub(lambda match: f"`{match[1] or match[2]}`", _QUOTED_MATERIAL.sub(" ", text))
    by_ending: dict[str, list[Target]] = defaultdict(list)
    for target in targets:
        by_ending[posixpath.basename(target.path)].append(target)
        by_ending[target.selector.rpartition(".")[2]].append(target)
    symbols, files = [], []
    for before, typed, after in dict.fromkeys(_NAME.findall(prose)):
        path, *selector = re.split("#|::", typed.rstrip(".").replace("\\", "/").removeprefix("./"))
        candidates = by_ending.get(posixpath.basename(path), []) if _FILE_NAME.fullmatch(path) else []
        in_file = [one for one in candidates if _is_same_file(one.path, path)]
        if len({one.path for one in in_file}) == 1:
            symbols += [one for one in in_file if selector and one.selector == ".".join(selector)]
            files += in_file
        elif name := _symbol_name(before, typed, after):
            found = [one for one in by_ending.get(name.word, []) if name.stands_for(one)]
            symbols += found if len(found) == 1 else []
    return list(dict.fromkeys([*symbols, *files]))


def _is_same_file(path: str, typed: str) -> bool:
    """A typed path may lack its first folders, or be absolute."""
    return f"/{path}".endswith(f"/{typed}") or (typed.startswith("/") and typed.endswith(f"/{path}"))


def _named_files(
    tree: WorkingTree, mentions: list[tuple[str, str, str]]
) -> tuple[list[Target], list[tuple[str, str, str]]]:
    """The places that are named by a path or its end, and the mentions that name no file."""
    by_name: dict[str, list[str]] = defaultdict(list)
    if any(_FILE_NAME.fullmatch(name.rstrip(".")) for _, name, _ in mentions):
        for path in tree.paths():
            by_name[posixpath.basename(path)].append(path)
    places, others = [], []
    for mention in mentions:
        typed, *selector = re.split("#|::", mention[1].rstrip(".").replace("\\", "/"))
        ending = typed.removeprefix(f"{tree.history.root.as_posix()}/").removeprefix("./")
        paths = by_name.get(posixpath.basename(ending), []) if _FILE_NAME.fullmatch(typed) else []
        if "/" in typed and ending in paths:
            paths = [ending]
        paths = [path for path in paths if f"/{path}".endswith(f"/{ending}")]
        if len(paths) == 1:
            places.append(Target(paths[0], ".".join(selector)))
        elif not paths:
            others.append(mention)
    return places, others


def _symbol_name(before: str, typed: str, after: str) -> _SymbolName | None:
    dotted = re.sub(r"^(self|this|cls)\.", "", re.sub("#|::", ".", typed.rstrip(".")))
    is_call = after == "("
    if not _SYMBOL.fullmatch(dotted) or (dotted in _EVERYDAY_WORDS and not is_call):
        return None
    if is_call or _SPELT_AS_CODE.search(dotted):
        return _SymbolName(dotted, is_plain_word=False)
    return _SymbolName(dotted, is_plain_word=True) if before and after else None


def _named_symbols(tree: WorkingTree, names: list[_SymbolName], named_files: list[str]) -> Iterator[Target]:
    """A file that the text names settles which of several namesakes it means."""
    holders = _files_with_words(tree, {word for name in names for word in (name.word, name.owner)})
    parsed: set[str] = set()
    for name in names:
        paths = {path for path in holders[name.word] if name.owner in path or path in holders[name.owner]}
        found = _definitions(tree, name, paths.intersection(named_files))
        if not found and len(parsed | paths) <= _MAX_FILES_PARSED:
            parsed |= paths
            found = _definitions(tree, name, paths)
        # `timeout` is more likely an option than the one field that has that name.
        if len(found) == 1 and not (name.is_plain_word and "." in found[0].selector):
            yield found[0]


def _files_with_words(tree: WorkingTree, words: set[str]) -> dict[str, set[str]]:
    """For each word, the source files that have it. One pass over the checkout finds them all."""
    output = ("--no-color", "--no-line-number", "--no-column", "--only-matching", "-z")
    search = ("--untracked", "--no-recurse-submodules", "-I", "--word-regexp", "--fixed-strings")
    patterns = [argument for word in words for argument in ("-e", word)]
    holders = defaultdict(set)
    for line in set(tree.history.lines("grep", *output, *search, *patterns) if words else ()):
        path, _, word = line.partition("\0")
        format_ = format_of(path)
        if format_ and format_.parts == "symbols":
            holders[word].add(path)
    return holders


def _definitions(tree: WorkingTree, name: _SymbolName, paths: Iterable[str]) -> list[Target]:
    found = []
    for path in paths:
        with suppress(FileUnavailable, Unanchorable):
            source = tree.read(path, _MAX_PARSED_BYTES)
            for symbol in source.outline.names() if source else ():
                if name.stands_for(Target(path, symbol)):
                    found.append(Target(path, symbol))
    return found


def _can_anchor(tree: WorkingTree, target: Target) -> bool:
    with suppress(FileUnavailable, InvalidTarget, Unanchorable):
        source = tree.read(target.path)
        if source and parse_target(respelt(str(target))) == target:
            refuse_lone_password(target, source)
            return bool(source.part(target.selector))
    return False
