"""One memory, and its history."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from accounts.views.access import TeamRequest, team_page
from memories import presentation, queries
from memories.anchors.queries import states_of
from streams.feed import ShownEvent
from streams.principal import Access, Principal

WORDING = ("title", "body", "kind", "tags")
_VERSIONS_A_PAGE = 20


class Change(NamedTuple):
    field: str
    old: str
    new: str


def changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Change]:
    """To the parts of the wording that `after` holds."""
    texts = [(name, _text(before.get(name, "")), _text(after[name])) for name in WORDING if name in after]
    return [Change(name, old, new) for name, old, new in texts if old != new]


def _text(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


@team_page(Access.READ)
def memory(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    found = queries.access_memory(principal, slug)
    detail = presentation.detail(principal, found, with_history=found.redacted)
    if found.redacted:
        tombstones = [event for event in detail.history if event.type == "MemoryRedacted"]
        return render(request, "memories/redacted.html", {"memory": detail, "tombstones": tombstones})
    return render(request, "memories/memory.html", {"memory": detail, "states": states_of(principal, found)})


@team_page(Access.READ)
def history(request: TeamRequest, principal: Principal, slug: str) -> HttpResponse:
    detail = presentation.detail(principal, queries.access_memory(principal, slug), with_history=True)
    page = Paginator(list(_versions(detail.history))[::-1], _VERSIONS_A_PAGE).get_page(
        request.GET.get("page")
    )
    return render(request, "memories/history.html", {"memory": detail, "page": page})


def _versions(events: Sequence[ShownEvent]) -> Iterator[tuple[ShownEvent, list[Change]]]:
    wording: dict[str, Any] = {}
    for event in events:
        yield event, changes(wording, event.data)
        wording |= event.data
