"""A form carries the version of each memory that the person saw, and does not act on a newer one.

`version` is that of the memory in the address, and `version-SLUG` that of another.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from http import HTTPStatus
from typing import Any, NamedTuple

from django.http.response import HttpResponseBase
from django.shortcuts import render

from accounts.submissions.stamps import posted_fields
from accounts.views.access import TeamRequest, View, team_page, validated_data
from memories.models import Memory
from memories.queries import access_memory_to_change
from memories.views.forms import VersionForm
from memories.views.reading import versions_between
from memories.views.returning import back_url
from streams.refusals import Conflict, Invalid
from streams.tenancy import writing
from streams.tenancy.principal import Access, Principal


class _ChangedMemory(NamedTuple):
    memory: Memory
    field: str
    version_seen: int


class _OutdatedForm(Exception):
    def __init__(self, newer: list[_ChangedMemory]) -> None:
        self.newer = newer


def _changed_memories(request: TeamRequest, slug: str, others: tuple[str, ...]) -> list[_ChangedMemory]:
    """Locks the memories, in one order for everyone, so that the answer holds until the action is done."""
    fields = {other: f"version-{other}" for other in others} | {slug: "version"}
    newer = []
    for name, field in sorted(fields.items()):
        if field in request.POST:
            seen = validated_data(VersionForm({"version": request.POST[field]}))["version"]
            memory = access_memory_to_change(request.principal, name)
            if memory.version > seen:
                newer.append(_ChangedMemory(memory, field, seen))
    return newer


def check_versions(request: TeamRequest, slug: str, *others: str) -> None:
    if newer := _changed_memories(request, slug, others):
        raise _OutdatedForm(newer)


@contextmanager
def checking_versions(request: TeamRequest, slug: str, *others: str) -> Iterator[None]:
    """`check_versions` around an action, except that one which appends no event is a repeat, and passes."""
    newer = _changed_memories(request, slug, others)
    try:
        with writing(request.principal.team_id) as transaction:
            appended = len(transaction.unsaved_events)
            yield
            if newer and len(transaction.unsaved_events) > appended:
                raise _OutdatedForm(newer)
    except (Conflict, Invalid):
        if newer:
            raise _OutdatedForm(newer) from None
        raise


def versioned_page(view: View) -> Callable[..., HttpResponseBase]:
    """A page for writers. An outdated form gets the changes since, and itself with the current versions."""

    @wraps(view)
    def page(request: TeamRequest, principal: Principal, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, principal, **arguments)
        except _OutdatedForm as outdated:
            changed = [
                (memory, versions_between(principal, memory, seen, memory.version), seen + 1)
                for memory, _, seen in outdated.newer
            ]
            fields = {name: values[-1] for name, values in posted_fields(request).items()}
            fields |= {field: str(memory.version) for memory, field, _ in outdated.newer}
            context = {
                "changed": changed,
                "fields": fields.items(),
                "back": back_url(request, arguments["slug"]),
            }
            return render(request, "memories/outdated.html", context, status=HTTPStatus.CONFLICT)

    return team_page(Access.WRITE)(page)
