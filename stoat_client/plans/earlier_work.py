"""Whether the commit that a gate runs on holds the work of the nodes before it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from stoat_client.errors import StoatError
from stoat_client.git import Checkout, git, git_text
from stoat_client.output import warn

_MAX_PATHS = 50
_MAX_CANDIDATES = 20


def require_earlier_work(
    checkout: Checkout, builds_on: Mapping[str, Sequence[str]], without: Collection[str]
) -> list[str]:
    """`builds_on` has each earlier node's commits. Returns the nodes whose work was not found in HEAD."""
    unconfirmed = []
    for node, commits in builds_on.items():
        found = {commit: _is_in_head(checkout, commit) for commit in commits}
        missing = [commit[:7] for commit, is_there in found.items() if is_there is False]
        if missing and node not in without:
            raise StoatError(
                f"HEAD lacks the work of '{node}' ({', '.join(missing)}), so a run here says nothing of it. "
                f"Merge or pull that first. If it was dropped on purpose, give --without {node}."
            )
        if not all(found.values()):
            warn(f"stoat: the work of '{node}' was not found in HEAD, and the evidence will say so.")
            unconfirmed.append(node)
    return unconfirmed


def _is_in_head(checkout: Checkout, commit: str) -> bool | None:
    """None if git cannot tell: the commit is not to be had, or merging it conflicts."""
    root = checkout.root
    is_known = git(root, "cat-file", "-e", f"{commit}^{{commit}}") is not None
    is_shallow = git_text(root, "rev-parse", "--is-shallow-repository") == "true"
    if checkout.remote and not (is_known or is_shallow):
        git(root, "fetch", "--quiet", "--no-write-fetch-head", "--", checkout.remote, commit)
    return holds_work(root, "HEAD", commit)


def holds_work(root: Path, revision: str, commit: str) -> bool | None:
    """Whether `revision` has the commit, or its changes. None if git cannot tell."""
    if git(root, "merge-base", "--is-ancestor", commit, revision) is not None:
        return True
    is_there = _has_changes_of(root, revision, commit)
    # Later commits may have rewritten the work, so look too at where it would have arrived.
    if not is_there and any(_has_changes_of(root, one, commit) for one in _touching(root, revision, commit)):
        return True
    return is_there


def _has_changes_of(root: Path, revision: str, commit: str) -> bool | None:
    """A commit that was rebased or squashed is there if merging it would change nothing."""
    merged_tree = git_text(root, "merge-tree", "--write-tree", revision, commit)
    return None if merged_tree is None else merged_tree == git_text(root, "rev-parse", f"{revision}^{{tree}}")


def _touching(root: Path, revision: str, commit: str) -> list[str]:
    """The revision's first commits, since it parted from `commit`, that change the same files."""
    changed = git_text(root, "diff", "--name-only", "--no-renames", "-z", f"{revision}...{commit}", "--")
    paths = list(filter(None, (changed or "").split("\0")))[:_MAX_PATHS]
    listed = paths and git_text(
        root, "--literal-pathspecs", "rev-list", "--reverse", f"{commit}..{revision}", "--", *paths
    )
    return listed.split()[:_MAX_CANDIDATES] if listed else []
