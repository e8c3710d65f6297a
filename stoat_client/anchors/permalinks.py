"""Turns a code host's link to a file of this repository into an anchor. The host is never contacted."""

import re
from contextlib import suppress
from urllib.parse import unquote

from stoat_client.anchors.history import FileUnavailable, as_commit
from stoat_client.anchors.trees import WorkingTree
from stoat_client.fingerprints import InvalidTarget, Target, judge, parse_target, take_baseline
from stoat_client.git import Checkout
from stoat_common.anchors.states import INTACT
from stoat_common.remotes import repository_name

_LINK = re.compile(r"(?P<address>https?://[^?#\s]{1,2000})(?:\?[^#\s]*)?(?:#(?P<fragment>\S*))?")
# What stands between the repository and the revision at GitHub, GitLab, Gitea and Bitbucket.
_VIEW = re.compile(r"/(?=((?:-/)?(?:blob|blame|tree|raw)/|src/(?:commit/|branch/|tag/)?))")
_LINES = re.compile(r"(?:L|lines-)(\d+)(?:C\d+)?(?:[-:]L?(\d+)(?:C\d+)?)?")
_INSTEAD = "Give a path in the repository, such as src/app.py#main."


def linked_place(typed: str, checkout: Checkout, tree: WorkingTree) -> str | None:
    """The place in this checkout, with an absolute path. None if the text is no link."""
    link = _LINK.fullmatch(typed.strip())
    if not link:
        return None
    commit, path = _commit_and_path(_after_repository(link["address"], checkout, tree), checkout, tree)
    selector = unquote(link["fragment"] or "")
    if lines := _LINES.fullmatch(selector):
        selector = _lines_today(parse_target(f"{path}#L{lines[1]}-L{lines[2] or lines[1]}"), commit, tree)
    return f"{checkout.root}/{Target(path, selector)}"


def _after_repository(address: str, checkout: Checkout, tree: WorkingTree) -> str:
    for view in _VIEW.finditer(address):
        name = repository_name(address[: view.start()])
        place = unquote(address[view.end(1) :])
        if name and name in (checkout.repository, checkout.source):
            return place
        # A GitLab's path prefix is in links and not in SSH remotes. Only the commit tells it from a group.
        commit = as_commit(place.partition("/")[0])
        if name and _adds_prefix(name, checkout.source or "") and tree.history.has(commit):
            return place
    raise InvalidTarget(f"That URL is no link to a file of {checkout.repository}. {_INSTEAD}")


def _adds_prefix(name: str, repository: str) -> bool:
    host, _, path = repository.partition("/")
    return name.startswith(f"{host}/") and name.endswith(f"/{path}")


def _commit_and_path(place: str, checkout: Checkout, tree: WorkingTree) -> tuple[str, str]:
    """A branch's name may hold slashes. The commit is empty if this clone lacks it."""
    for slash in re.finditer("/", place):
        revision = place[: slash.start()]
        for name in (f"{checkout.remote}/{revision}", revision):
            if re.fullmatch(r"[\w./+-]+", name) and (commit := tree.history.object_id(f"{name}^{{commit}}")):
                return commit, place[slash.end() :]
    return "", place.partition("/")[2]


def _lines_today(target: Target, commit: str, tree: WorkingTree) -> str:
    """The link counts lines in its own commit, and they may have shifted since."""
    linked = tree.history.source(commit, target.path)
    if linked is None:
        raise InvalidTarget(f"This clone lacks the linked version of {target.path}. Fetch it. {_INSTEAD}")
    with suppress(FileUnavailable):
        result = judge(take_baseline(target, linked), tree.read(target.path))
        if result.part and result.state in INTACT:
            return result.part.name
    raise InvalidTarget(f"{target} has changed since the linked commit. {_INSTEAD}")
