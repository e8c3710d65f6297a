"""Resolves the anchors that a user typed and hashes them into a baseline. It needs no server."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from stoat_client.anchors.blobs import with_blobs
from stoat_client.anchors.cache import keep_content
from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import MAX_FILE_BYTES, FileUnavailable, History
from stoat_client.anchors.neighbours import Neighbours
from stoat_client.anchors.origins import holds
from stoat_client.anchors.trees import Tree, WorkingTree
from stoat_client.connection import Json
from stoat_client.errors import InvalidArgument
from stoat_client.fingerprints import (
    InvalidTarget,
    Source,
    Target,
    Unanchorable,
    parse_target,
    search_word,
    take_baseline,
)
from stoat_client.git import NAME_IT, Checkout, as_utf8

MAX_ANCHORS = 50
# One line that gives a password a literal value: not a variable, a call or a template.
_PASSWORD_LINE = re.compile(
    r""".{0,100}(?:password|passwd|passphrase|secret)["']?[ ]*[:=][ ]*["']?(?!(?:true|false|null|none)\b)"""
    r"""[^\s"'$<{(\[|>][^\s"'(\[]{0,100}["']?[,;]?""",
    re.IGNORECASE,
)


def hash_anchors(
    checkout: Checkout, anchors: Sequence[str], workdir: Path | None = None, outdated: Collection[str] = ()
) -> Json:
    """The `anchors` and `baselines` arguments of record_memory.

    Those of `anchors` that are in `outdated` are files that are known to have changed, and arrive stale.
    """
    if not checkout.repository:
        raise InvalidArgument(
            "anchors", f"need a repository that has a name, and this one has none. {NAME_IT}"
        )
    if len(anchors) > MAX_ANCHORS:
        raise InvalidArgument("anchors", f"a memory can have at most {MAX_ANCHORS}.")
    try:
        targets = {locate(checkout, typed, workdir or checkout.root): typed in outdated for typed in anchors}
        with History(checkout.root, checkout.remote) as history:
            tree = WorkingTree(history)
            wanted = [target for target, old in targets.items() if not old]
            current = hash_targets(tree, wanted, default_tip(history))
            taken = [current.get(target) or _outdated_anchor(target) for target in targets]
    except (InvalidTarget, Unanchorable) as problem:
        raise InvalidArgument("anchors", str(problem)) from None
    return as_arguments(checkout, tree, taken)


def as_arguments(checkout: Checkout, tree: Tree, taken: list[Json]) -> Json:
    baseline = {
        "repository": checkout.repository,
        "commit": tree.commit,
        "branch": as_utf8(tree.branch),
        "checkout": tree.key,
        "anchors": taken,
    }
    return {"anchors": [anchor["target"] for anchor in taken], "baselines": [baseline] if taken else []}


def locate(checkout: Checkout, typed: str, workdir: Path) -> Target:
    """A path is from the top folder or from `workdir`, whichever has the file. A link stands for its file."""
    root, folder = Path(os.path.realpath(checkout.root)), Path(os.path.realpath(workdir))
    typed = typed.strip()
    if Path(typed).is_absolute():
        candidates = [_with_real_root(typed, root)]
    elif folder == root or not folder.is_relative_to(root):
        candidates = [typed]
    else:
        nearby = f"{folder.relative_to(root).as_posix()}/{typed}"
        candidates = [nearby] if typed.startswith("..") else [typed, nearby]
    targets = [parse_target(candidate, str(root)) for candidate in candidates]
    present = [target for target in targets if os.path.lexists(root / target.path)] or targets[:1]
    if len(present) > 1 and not typed.startswith(("./", ".\\")):
        raise InvalidTarget(f"{typed!r} could be {present[0].path} or {present[1].path}. Give its full path.")
    path, selector = present[-1]
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        raise InvalidTarget(f"{path} is a link that leads out of the repository.")
    return parse_target(str(Target(real.relative_to(root).as_posix(), selector)))


def _with_real_root(typed: str, root: Path) -> str:
    """The checkout may have been reached through a link, as /tmp is on macOS."""
    for folder in Path(typed).parents:
        if typed.startswith(str(folder)) and os.path.realpath(folder) == str(root):
            return str(root) + typed.removeprefix(str(folder))
    return typed


def hash_targets(tree: Tree, targets: list[Target], tip: str) -> dict[Target, Json]:
    sources = {target: _read_for_anchoring(tree, target.path) for target in targets}
    search_texts = {target: _search_text(target, source) for target, source in sources.items()}
    matching_paths = tree.containing([text for text in search_texts.values() if text])
    taken = {}
    for target, source in sources.items():
        paths = matching_paths if search_texts[target] else tree.paths()
        if not target.selector:
            paths = [*paths, *_same_file_name(tree, target.path)]
        baseline = take_baseline(target, source, Neighbours(tree, target, dict.fromkeys(paths, False)))
        refuse_lone_password(target, source)
        baseline = with_blobs(replace(baseline, default_tip=tip), tree.history, tree.commit)
        committed = holds(tree.history.source(tree.commit, target.path), baseline)
        if not committed and not source.is_binary:
            keep_content(baseline.file, source.content)
        taken[target] = {"target": str(target), "fingerprints": baseline.to_json(), "committed": committed}
    return taken


def refuse_lone_password(target: Target, source: Source) -> None:
    """Anyone who has the hash of one short line can test guesses against it."""
    text = source.excerpt(source.part(target.selector)).strip() if target.selector else ""
    if _PASSWORD_LINE.fullmatch(text):
        raise Unanchorable(
            f"{target} sets a password, which could be guessed from its hash. "
            "Anchor the code that reads the setting instead."
        )


def _search_text(target: Target, source: Source) -> str:
    """Text that any copy of the code contains, if there is some, for `git grep` to narrow the search."""
    if target.selector and not target.lines:
        return search_word(target) or ""
    text = "" if source.is_binary else source.excerpt(source.part(target.selector))
    runs: list[str] = re.findall(r"[!-~][ -~]{0,99}", text)
    return max(runs, key=len, default="")


def _same_file_name(tree: Tree, path: str) -> list[str]:
    name = path.rpartition("/")[2].lower()
    return sorted(
        other for other in tree.paths() if other.rpartition("/")[2].lower() == name and other != path
    )


def _read_for_anchoring(tree: Tree, path: str) -> Source:
    try:
        source = tree.read(path)
    except FileUnavailable as problem:
        if problem.reason != "unreadable":
            raise Unanchorable(f"{path} is not checked out here.") from None
        raise Unanchorable(f"{path} cannot be read, or is over {MAX_FILE_BYTES // 10**6} MB.") from None
    if source:
        return source
    if os.path.isdir(tree.history.root / path):  # noqa: PTH112  Path.is_dir raises on a name that is too long
        raise Unanchorable(f"{path} is a folder. Anchor the files in it that matter.")
    alike = _same_file_name(tree, path)
    hint = f" Nearest: {', '.join(alike[:5])}." if alike else ""
    raise Unanchorable(f"There is no file {path} in {tree.history.root}.{hint}")


def _outdated_anchor(target: Target) -> Json:
    """The old content is unknown, so this hashes a placeholder that no file will match."""
    baseline = take_baseline(Target(target.path), Source(target.path, b"\0outdated"))
    return {"target": target.path, "fingerprints": baseline.to_json(), "outdated": True}
