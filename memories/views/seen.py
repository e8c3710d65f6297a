"""A form carries the version of each memory that the person saw, and does not act on a newer one.

`version` is that of the memory in the address, and `version-SLUG` that of another.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from http import HTTPStatus
from typing import Any, NamedTuple

from django.http.response import HttpResponseBase
from django.shortcuts import render

from accounts.views.access import TeamRequest, View, cleaned
from memories.models import Memory
from memories.queries import access_memory_to_change
from memories.views.forms import SeenForm
from memories.views.reading import versions_between
from streams.refusals import Conflict, Invalid
from streams.tenancy import writing
from streams.tenancy.principal import Principal


class _Newer(NamedTuple):
    memory: Memory
    field: str
    version_seen: int


class _Outdated(Exception):
    def __init__(self, newer: list[_Newer]) -> None:
        self.newer = newer


def _newer(request: TeamRequest, slug: str, others: tuple[str, ...]) -> list[_Newer]:
    """Locks the memories, in one order for everyone, so that the answer holds until the action is done."""
    fields = {other: f"version-{other}" for other in others} | {slug: "version"}
    newer = []
    for name, field in sorted(fields.items()):
        if field in request.POST:
            seen = cleaned(SeenForm({"version": request.POST[field]}))["version"]
            memory = access_memory_to_change(request.principal, name)
            if memory.version > seen:
                newer.append(_Newer(memory, field, seen))
    return newer


def require_as_seen(request: TeamRequest, slug: str, *others: str) -> None:
    if newer := _newer(request, slug, others):
        raise _Outdated(newer)


@contextmanager
def as_seen(request: TeamRequest, slug: str, *others: str) -> Iterator[None]:
    """`require_as_seen` around an action on the log. One that appends none was sent twice, and passes."""
    newer = _newer(request, slug, others)
    try:
        with writing(request.principal.team_id) as transaction:
            appended = len(transaction.unsaved_events)
            yield
            if newer and len(transaction.unsaved_events) > appended:
                raise _Outdated(newer)
    except (Conflict, Invalid):
        if newer:
            raise _Outdated(newer) from None
        raise


def shows_what_changed(view: View) -> View:
    """Answers an outdated form with the changes since, and the same form for the present versions."""

    @wraps(view)
    def page(request: TeamRequest, principal: Principal, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, principal, **arguments)
        except _Outdated as outdated:
            changed = [
                (memory, versions_between(principal, memory, seen, memory.version), seen + 1)
                for memory, _, seen in outdated.newer
            ]
            fields = request.POST.dict() | {field: memory.version for memory, field, _ in outdated.newer}
            context = {"changed": changed, "fields": fields.items(), "slug": arguments["slug"]}
            return render(request, "memories/outdated.html", context, status=HTTPStatus.CONFLICT)

    return page
