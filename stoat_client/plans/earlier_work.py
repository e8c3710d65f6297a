"""Whether the commit that a gate runs on holds the work of the nodes before it."""

from collections.abc import Collection, Mapping, Sequence

from stoat_client.errors import StoatError
from stoat_client.git import Checkout, git, git_text
from stoat_client.output import warn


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
    if git(root, "merge-base", "--is-ancestor", commit, "HEAD") is not None:
        return True
    # A commit that was rebased or squashed is in HEAD if merging it would change nothing.
    merged_tree = git_text(root, "merge-tree", "--write-tree", "HEAD", commit)
    return None if merged_tree is None else merged_tree == git_text(root, "rev-parse", "HEAD^{tree}")
