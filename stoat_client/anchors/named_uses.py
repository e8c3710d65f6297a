"""The constants and functions that an anchored symbol uses and its memory mentions, by name or by value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import PurePosixPath

from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.mentions import Mentions
from stoat_client.anchors.neighbours import MAX_BYTES
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import Baseline, Part, Source, Target, Unanchorable, could_hold
from stoat_client.fingerprints.outlines import decoded

MAX_FOLLOWED = 10
_MAX_READ, _MAX_PARSED = 200, 15
_IMPORT_LINE = re.compile(
    r"""^.*\b(?:import|from|use|using|mod|require|require_relative|include)\b.*|^\s*(?:\w+ )?"[\w./-]+"$""",
    re.MULTILINE,
)
_NAME_LIST = re.compile(r"\b(?:import|use|const)\b[^\n({]*[({][^)}]*")  # which may run over several lines
# One string, or one line that works out a number. Lists and patterns share words with a memory by chance.
_SIMPLE_VALUE = re.compile(r"""(?:[^=\n]*= *)?(?:"[^"]*"|'[^']*'|(?=.*\b\d)[\w .:=*/+<()-]+)[;,]?""")
# Where files of one folder, or of an imported package, see each other's names without naming them.
_SHARED_SCOPE = (".go", ".java", ".kt", ".cs", ".swift", ".c", ".cc", ".cpp", ".rb", ".tf")


def named_uses(tree: Tree, source: Source, baseline: Baseline, text: str) -> list[tuple[Source, Part]]:
    if not (text and baseline.selector) or baseline.landmarks:
        return []
    mentions = Mentions(text)
    outline = source.outline
    direct = outline.uses(baseline.name)
    # A constant may only pass on the value of another.
    behind = [other for part in direct if outline.value_of(part.name) for other in outline.uses(part.name)]
    local = ((source, part) for part in dict.fromkeys([*direct, *behind]) if part.name != baseline.name)
    used = chain(local, _imported(tree, source, baseline.name, mentions))
    mentioned = (use for use in used if _is_mentioned(*use, mentions, baseline))
    return list(islice(mentioned, MAX_FOLLOWED))


def _is_mentioned(source: Source, part: Part, mentions: Mentions, user: Baseline) -> bool:
    """An author who quotes has said what matters, so only what is plainly meant adds to it."""
    name, condition = part.name.rpartition(".")[2], user.condition
    is_namesake = name == user.name.rpartition(".")[2]  # the memory then means the anchored one
    if mentions.found_in(f" {name}", source.path, strictly=bool(condition)) and not (
        condition and is_namesake
    ):
        return True
    values = source.outline.value_of(part.name)
    if condition and name not in re.findall(r"\w+", condition.text):
        values = [code for code in values if _SIMPLE_VALUE.fullmatch(code.strip())]
    return any(mentions.found_in(code, source.path, strictly=True) for code in values)


def _imported(tree: Tree, source: Source, user: str, mentions: Mentions) -> Iterator[tuple[Source, Part]]:
    """Each name that the file does not define, in the likeliest of the files that its imports name."""
    code = decoded(source.content)
    imports = "\n".join(_IMPORT_LINE.findall(code) + _NAME_LIST.findall(code))
    imported = set(re.findall(r"\w+", imports))
    original = {alias: name for name, alias in re.findall(r"(\w+)\s+as\s+(\w+)", imports)}
    shares_scope = source.path.endswith(_SHARED_SCOPE)
    wanted = {
        (original.get(receiver, receiver), word if receiver else original.get(word, word))
        for receiver, word in source.outline.foreign_names(user)
        if shares_scope or (receiver or word) in imported
    }
    # Parsing is slow, so of the names that the memory lacks, only those that could be a constant's.
    wanted = {pair for pair in wanted if not "".join(pair).islower() or mentions.found_in(pair[1], "")}
    named = {word.lower() for word in imported | {receiver for receiver, _ in wanted}}
    parsed = 0
    for path in _likely_paths(tree, source.path, named, shares_scope) if wanted else []:
        with suppress(FileUnavailable, Unanchorable):
            other = tree.read(path, MAX_BYTES)
            if not (other and any(word.encode() in other.content for _, word in wanted)):
                continue
            parsed += 1
            for receiver, word in sorted(wanted):
                is_module = not receiver or receiver in _segments(path)[-2:] or f"* as {receiver}" in imports
                part = other.outline.find(f"{receiver}.{word}") if receiver else None
                if part := part or (other.outline.find(word) if is_module else None):
                    wanted.remove((receiver, word))
                    if other.outline.is_usable(part.name):
                        yield other, part
        if not wanted or parsed == _MAX_PARSED:
            return


def _likely_paths(tree: Tree, origin: str, named: set[str], shares_scope: bool) -> list[str]:
    folder = PurePosixPath(origin).parent
    ranked = []
    for path in tree.paths():
        if path != origin and could_hold(Target(origin, "symbol"), path):
            is_named = [set(re.findall(r"\w+", part.lower())) <= named for part in _segments(path)[::-1]]
            is_beside = PurePosixPath(path).parent == folder
            if any(is_named[:2]) or (shares_scope and is_beside):
                named_ending = [*is_named, False].index(False)
                ranked.append((-named_ending, not is_beside, -sum(is_named), len(path), path))
    return [entry[-1] for entry in sorted(ranked)[:_MAX_READ]]


def _segments(path: str) -> list[str]:
    """As an import names them: without the suffix, or the name of a package's own file."""
    return re.sub(r"(/(__init__|index|mod))?\.\w+$", "", path).split("/")
