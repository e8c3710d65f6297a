"""Resolves the anchors that a user typed and hashes them into a baseline. It needs no server."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from stoat_client.anchors.blobs import with_blobs
from stoat_client.anchors.cache import keep_content
from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import MAX_FILE_BYTES, FileUnavailable, History
from stoat_client.anchors.mentions import Mentions
from stoat_client.anchors.named_uses import named_uses
from stoat_client.anchors.neighbours import Neighbours
from stoat_client.anchors.origins import holds
from stoat_client.anchors.permalinks import linked_place
from stoat_client.anchors.trees import Tree, WorkingTree
from stoat_client.anchors.versions import Versions, is_about_version, quoted_place
from stoat_client.connection import Json
from stoat_client.errors import InvalidArgument
from stoat_client.fingerprints import (
    Baseline,
    InvalidTarget,
    Source,
    Target,
    Unanchorable,
    parse_target,
    quotations,
    search_word,
    take_baseline,
)
from stoat_client.fingerprints.baselines import absent_file
from stoat_client.fingerprints.formats import has_symbols
from stoat_client.git import NAME_IT, Checkout, as_utf8
from stoat_common.anchors.conditions import NO_FILE, Claim, split_condition
from stoat_common.anchors.spellings import respelt
from stoat_common.anchors.targets import FOR_A_FOLDER

MAX_ANCHORS = 50
# One line that gives a password a literal value: not a variable, a call or a template.
_PASSWORD_LINE = re.compile(
    r""".{0,100}(?:password|passwd|passphrase|secret)["']?[ ]*[:=][ ]*["']?(?!(?:true|false|null|none)\b)"""
    r"""[^\s"'$<{(\[|>][^\s"'(\[]{0,100}["']?[,;]?""",
    re.IGNORECASE,
)


def hash_anchors(
    checkout: Checkout,
    anchors: Sequence[str],
    workdir: Path | None = None,
    outdated: Collection[str] = (),
    text: str = "",
) -> Json:
    """The `anchors` and `baselines` arguments of record_memory.

    Those of `anchors` that are in `outdated` are files that are known to have changed, and arrive stale.
    `text` is the memory's. An anchor follows the constants and functions that it mentions.
    """
    if not checkout.repository:
        raise InvalidArgument(
            "anchors", f"need a repository that has a name, and this one has none. {NAME_IT}"
        )
    if len(anchors) > MAX_ANCHORS:
        raise InvalidArgument("anchors", f"a memory can have at most {MAX_ANCHORS}.")
    try:
        with History(checkout.root, checkout.remote) as history:
            tree = WorkingTree(history)
            find = partial(_place, checkout, tree, workdir or checkout.root)
            claims = {_in_full(tree, read_claim(tree, typed, find)): typed in outdated for typed in anchors}
            wanted = [claim for claim, old in claims.items() if not old]
            current = hash_claims(tree, wanted, default_tip(history), text)
            taken = [current.get(claim) or _outdated_anchor(claim.place) for claim in claims]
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


def read_claim(tree: Tree, typed: str, find: Callable[[str], Target]) -> Claim:
    """A heading such as `What it contains now`, if the file has it, is a place and no condition."""
    place, condition = split_condition(typed)
    if condition:
        with suppress(FileUnavailable, InvalidTarget, Unanchorable):
            whole = find(typed)
            source = tree.read(whole.path)
            if source and source.part(whole.selector):
                return Claim(whole)
    return Claim.of(find(place), condition)


def _place(checkout: Checkout, tree: WorkingTree, workdir: Path, typed: str) -> Target:
    """A file that is really called `*.py` or `a.py:3` means itself."""
    path = typed.strip().partition("#")[0]
    if not any(os.path.lexists(folder / path) for folder in (checkout.root, workdir)):
        typed = linked_place(typed, checkout, tree) or respelt(typed)
    return locate(checkout, typed, workdir)


def _in_full(tree: Tree, claim: Claim) -> Claim:
    """With a symbol's one full name, so that two spellings of it are one anchor."""
    path, selector = claim.place
    if not selector:
        return claim
    return claim._replace(place=Target(path, _read_for_anchoring(tree, path).full_name(selector)))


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


def hash_claims(tree: Tree, claims: list[Claim], tip: str, text: str = "") -> dict[Claim, Json]:
    taken = {claim: _no_file(tree, claim, tip) for claim in claims if claim.condition == NO_FILE}
    targets = [claim.place for claim in claims if claim not in taken]
    sources = {target: _read_for_anchoring(tree, target.path) for target in targets}
    search_texts = {target: _search_text(target, source) for target, source in sources.items()}
    matching_paths = tree.containing([text for text in search_texts.values() if text])
    for claim in (claim for claim in claims if claim not in taken):
        target, source = claim.place, sources[claim.place]
        paths = matching_paths if search_texts[target] else tree.paths()
        if not target.selector:
            paths = [*paths, *_same_file_name(tree, target.path)]
        part, others = source.part(target.selector), Neighbours(tree, target, dict.fromkeys(paths, False))
        is_own = quoted_place(tree, source, part, claim.condition) == (source, part)
        baseline = take_baseline(target, source, others, claim.condition if is_own else None)
        baseline = replace(baseline, condition=claim.condition)
        refuse_lone_password(target, source)
        follows = [_placed(tree, *use, tip) for use in _followed(tree, source, baseline, text, targets)]
        baseline = replace(baseline, follows=[used for used, _ in follows])
        baseline, committed = _placed(tree, source, _with_mentioned(baseline, text), tip)
        taken[claim] = {
            "target": str(claim),
            "fingerprints": baseline.to_json(),
            "committed": committed and all(is_committed for _, is_committed in follows),
        }
    return taken


def _placed(tree: Tree, source: Source, baseline: Baseline, tip: str) -> tuple[Baseline, bool]:
    """With what git knows of its file, and whether the tree's commit holds the code."""
    committed = holds(tree.history.source(tree.commit, baseline.path), baseline)
    if not committed and not source.is_binary:
        keep_content(baseline.file, source.content)
    return with_blobs(replace(baseline, default_tip=tip), tree.history, tree.commit), committed


def _with_mentioned(baseline: Baseline, text: str) -> Baseline:
    if not (baseline.condition and has_symbols(baseline.path)):
        return baseline
    mentions = Mentions(text)
    return replace(
        baseline, mentioned=[name for name in baseline.name.split(".") if mentions.found_in(name, "")]
    )


def _followed(
    tree: Tree, source: Source, baseline: Baseline, text: str, anchored: list[Target]
) -> Iterator[tuple[Source, Baseline]]:
    quotation = baseline.condition if baseline.condition and baseline.condition.verb == "contains" else None
    versions = Versions(tree).places(source, source.part(baseline.selector), required=not quotation)
    # A use that has an anchor of its own is judged by that, which may say what in it matters.
    named = named_uses(tree, source, baseline, text)
    uses = [(file, part) for file, part in named if Target(file.path, part.name) not in anchored]
    quoted = [place for place in versions if quotation and quotations.holds(quotation, *place)]
    for file, part in [*(versions if is_about_version(quotation) else quoted), *uses]:
        target, condition = Target(file.path, part.name), quotation if (file, part) in quoted else None
        with suppress(Unanchorable):
            refuse_lone_password(target, file)
            used = take_baseline(target, file, condition=condition)
            # The quotation is stored once, where redaction finds it.
            yield file, replace(used, uses={}, condition=None, is_quoted=bool(condition))


def _no_file(tree: Tree, claim: Claim, tip: str) -> Json:
    path = claim.place.path
    if tree.stamp(path) or tree.stamp(f"{path}/"):
        raise Unanchorable(f"{claim} does not hold: it is there.")
    baseline = replace(absent_file(path), default_tip=tip)
    committed = not any(f"{other}/".startswith(f"{path}/") for other in tree.committed)
    return {"target": str(claim), "fingerprints": baseline.to_json(), "committed": committed}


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
        raise Unanchorable(f"{path} is a folder, and an anchor names one file. {FOR_A_FOLDER}")
    alike = _same_file_name(tree, path)
    hint = f" Nearest: {', '.join(alike[:5])}." if alike else ""
    raise Unanchorable(f"There is no file {path} in {tree.history.root}.{hint}")


def _outdated_anchor(target: Target) -> Json:
    """The old content is unknown, so this hashes a placeholder that no file will match."""
    baseline = take_baseline(Target(target.path), Source(target.path, b"\0outdated"))
    return {"target": target.path, "fingerprints": baseline.to_json(), "outdated": True}
