"""The commits, pull requests and issues that agents report, and the links to them.

A link is always built from a repository and a number or a commit. No address that an agent gave becomes one.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

from memories.review.code_hosts import pages_of
from plans.events import NumberAttached
from plans.models import Node
from plans.observers.catalog import host_of
from stoat_common.remotes import repository_name, without_host
from streams.log.feed import ShownEvent

PULL_REQUEST = re.compile(
    r"[#!]?(?P<bare>[1-9]\d{0,8})"
    r"|(?P<repository>.+?)(?:[#!]|/(?:pulls?|pull-requests|pullrequest|(?:-/)?merge_requests)/)"
    r"(?P<number>[1-9]\d{0,8})(?:[/?#].*)?",
    re.ASCII,
)


class References(BaseModel):
    commits: list[str] = []
    pull_requests: list[str] = Field([], description="A bare number is given its node's repository.")
    issues: list[str] = []
    links: dict[str, str] = Field({}, description="The addresses of those whose code host is known.")


def references(
    repository: str, commits: Sequence[str] = (), pull_requests: Sequence[str] = (), issue: int | None = None
) -> References:
    """Of a node in `repository`."""
    found, pages = References(commits=list(commits)), pages_of(repository)
    if pages:
        found.links = {commit: pages.commit(commit) for commit in commits}
    for name, link in (_pull_request(repository, reported) for reported in pull_requests):
        found.pull_requests.append(name)
        if link:
            found.links[name] = link
    if issue:
        found.issues = [f"{repository}#{issue}"]
        if pages:
            found.links[found.issues[0]] = pages.issue(issue)
    return found


def _pull_request(repository: str, reported: str) -> tuple[str, str | None]:
    """Its name and its link."""
    match = PULL_REQUEST.fullmatch(reported)
    if not match or (match["bare"] and not repository):
        return reported, None
    if match["bare"]:
        reported = f"{repository}{host_of(repository).pull_request_sign}{match['bare']}"
    else:
        repository = _with_host(match["repository"], near=repository)
    pages = pages_of(repository)
    return reported, pages.pull_request(int(match["bare"] or match["number"])) if pages else None


def _with_host(spelling: str, near: str) -> str:
    """A plain `org/name` is on the host of the repository `near`."""
    name = repository_name(spelling) or ""
    if name == spelling.lower() and "." not in name.partition("/")[0]:
        return near.removesuffix(without_host(near)) + name
    return name


def issue_nodes(streams: Iterable[Any]) -> set[UUID]:
    """Those whose number is an issue's, which the event that attaches it does not say."""
    return set(Node.objects.filter(id__in=streams, spec__kind="issue").values_list("id", flat=True))


def references_in(event: ShownEvent, issues: Collection[UUID]) -> References:
    repository, data = event.repository or "", event.data
    if event.type != NumberAttached.stored_type:
        return references(repository, data.get("commits", []), data.get("pull_requests", []))
    if event.stream in issues:
        return references(repository, issue=data["number"])
    return references(repository, pull_requests=[str(data["number"])])


def merged(parts: Sequence[References]) -> References:
    """Each once, however it was spelled."""
    links = {name: link for part in parts for name, link in part.links.items()}

    def distinct(names: Iterable[str]) -> list[str]:
        return list({links.get(name, name): name for name in names}.values())

    return References(
        commits=distinct(name for part in parts for name in part.commits),
        pull_requests=distinct(name for part in parts for name in part.pull_requests),
        issues=distinct(name for part in parts for name in part.issues),
        links=links,
    )
