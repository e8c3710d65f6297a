"""Whose default branch is the team's. A clone's source is the name of the remote that it fetches from.

An alias or `git config stoat.repository` lets a fork share the team's memories, but never move the view.
"""

import posixpath

from accounts.gitlab import is_same_project
from accounts.models import RepositoryName
from memories.anchors.models import Checkout
from stoat_common.remotes import repository_name, without_host


def may_move(view: Checkout, source: str) -> bool:
    """A repository that is named unlike any of its remotes follows the first one to report."""
    if _is_own(view, source):
        return True
    return view.source in ("", source) and not _looks_like_fork(view.repository, _name(source))


def takes_over(view: Checkout, source: str) -> bool:
    """Whether the view has so far followed another remote, for want of the repository itself."""
    return bool(view.source) and not _is_own(view, view.source) and _is_own(view, source)


def _is_own(view: Checkout, source: str) -> bool:
    """The repository's path on any host, a new name under the same owner, or an admin's choice."""
    name, repository = _name(source), view.repository
    path, own_paths = without_host(name), (repository, without_host(repository))
    if name in own_paths or path in own_paths or (view.chosen_source and name == view.chosen_source):
        return True
    if is_same_project(name, repository):
        return True
    same_owner = posixpath.dirname(path) == posixpath.dirname(without_host(repository))
    return same_owner and RepositoryName.objects.filter(name=name, repository=repository).exists()


def _looks_like_fork(repository: str, name: str) -> bool:
    same_host = without_host(repository) != repository and name.split("/")[0] == repository.split("/")[0]
    return same_host or posixpath.basename(name) == posixpath.basename(repository)


def _name(source: str) -> str:
    return repository_name(source) or source
