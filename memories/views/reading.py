"""One memory, and its history."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.shortcuts import render

from accounts.views.access import TeamRequest, team_page
from memories import presentation, queries
from memories.anchors.queries import states_of
from memories.events import MemoryRedacted
from memories.fields import EDITABLE_FIELDS
from memories.history import fields_at, first_within, last_content_change, shown, supersessions_of
from memories.models import Memory
from memories.usage.counting import count
from memories.usage.votes import own_rating
from memories.views.forms import HistoryForm, LinksPageForm
from stoat_common.text import as_list
from streams.log.feed import ShownEvent
from streams.models import Event
from streams.tenancy.principal import Access, Principal

_VERSIONS_A_PAGE = 20
_PAGE_BYTES = 50_000


class Change(NamedTuple):
    field: str
    old: str
    new: str


class ShownVersion(NamedTuple):
    event: ShownEvent
    changes: list[Change]


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Change]:
    """The differences in those editable fields that `after` holds."""
    texts = [
        (name, as_text(before.get(name, "")), as_text(after[name]))
        for name in EDITABLE_FIELDS
        if name in after
    ]
    return [Change(name, old, new) for name, old, new in texts if old != new]


def as_text(value: str | list[str]) -> str:
    """A field's value as a person types it into the form. A list is JSON if commas would split an item."""
    if isinstance(value, str):
        return value
    typed = ", ".join(value)
    return typed if as_list(typed) == list(value) else json.dumps(value, ensure_ascii=False)


@team_page(Access.READ)
def memory(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    found = queries.access_memory(principal, slug)
    form = LinksPageForm(request.GET)
    links_after = form.cleaned_data["links_after"] if form.is_valid() else 0
    detail = presentation.detail(principal, found, links_after=links_after)
    if found.redacted:
        tombstones = shown(principal, Event.objects.filter(stream=found.id, type=MemoryRedacted.stored_type))
        return render(request, "memories/redacted.html", {"memory": detail, "tombstones": tombstones})
    if "HX-Request" not in request.headers:  # as when a live page refreshes itself
        count(principal, "opened", [found.slug])
    context = {
        "memory": detail,
        "states": states_of(principal, found),
        "own_verdict": own_rating(principal, found).values_list("verdict", flat=True).first(),
    }
    return render(request, "memories/memory.html", context)


@team_page(Access.READ)
def history(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    found = queries.access_memory(principal, slug)
    form = HistoryForm(request.GET)
    newest = form.cleaned_data["upto"] if form.is_valid() else found.version
    versions = versions_between(principal, found, 0, newest)
    context = {
        "memory": presentation.detail(principal, found),
        "versions": versions,
        "supersessions": supersessions_of(principal, found)[::-1] if newest >= found.version else [],
        "older": versions[-1].event.version - 1,
        "restorable": principal.access >= Access.WRITE and not (found.immutable or found.redacted),
        "last_content_change": last_content_change(found),
    }
    return render(request, "memories/history.html", context)


def versions_between(principal: Principal, memory: Memory, after: int, upto: int) -> list[ShownVersion]:
    """The newest first, and as many as one page can compare."""
    newest_first = Event.objects.filter(stream=memory.id, version__gt=after, version__lte=upto).order_by(
        "-version"
    )
    events = shown(principal, first_within(newest_first[:_VERSIONS_A_PAGE], _PAGE_BYTES))
    fields = fields_at(memory, events[-1].version - 1)
    versions = []
    for event in reversed(events):
        versions.append(ShownVersion(event, changes(fields, event.data.get("proposed", event.data))))
        fields |= event.data
    return versions[::-1]
