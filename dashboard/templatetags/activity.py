"""The activity feed."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django import template

from accounts.views.access import TeamRequest
from memories.queries import visible_memories
from plans.events import NumberAttached
from plans.references import References, issue_nodes, references_in
from plans.sessions import journal_types
from streams.log.feed import ShownEvent

register = template.Library()

# An event's icon and verb. For any other, the verb is the last word of its type: MemoryRecorded, "recorded".
_ICONS_AND_VERBS = {
    "MemoryRevised": ("edit", "revised"),
    "MemoryLinked": ("link", "linked"),
    "MemoryUnlinked": ("link", "unlinked"),
    "MemoryArchived": ("archive", "archived"),
    "MemoryVouched": ("vouch", "vouched for"),
    "MemoryUnvouched": ("vouch", "withdrew a vouch for"),
    "MemoryConfirmed": ("check", "confirmed"),
    "MemoryConfirmationWithdrawn": ("check", "withdrew a confirmation of"),
    "MemoryChangeProposed": ("clock", "proposed a change to"),
    "MemoryChangeLanded": ("check", "saw the merge of a change to"),
    "MemoryChangeDropped": ("archive", "dropped a pending change to"),
    "MemoryReportedWrong": ("alert", "reported as wrong"),
    "WrongReportDismissed": ("check", "dismissed a report on"),
    "AnchorDrifted": ("alert", "saw the code change under"),
    "BaselineTaken": ("anchor", "took the baseline of"),
    "BaselineFailed": ("alert", "could take no baseline of"),
    "AnchorMoved": ("anchor", "saw the code move under"),
    "AnchorRecovered": ("check", "saw the code match"),
    "ClaimLapsed": ("clock", "ended a lapsed claim on"),
    "ResourceFreed": ("clock", "freed a shared resource"),
    "NodeReported": ("quote", "reported on"),
    "NumberAttached": ("link", "attached a number to"),
    "QuestionAsked": ("inbox", "asked"),
    "DecisionRequested": ("inbox", "asked for a decision on"),
    "DecisionAnswered": ("inbox", "answered"),
    "TaskCompleted": ("check", "completed"),
    "NodeObserved": ("review", "checked"),
    "GateObserved": ("session", "ran"),
    "GateAsserted": ("session", "ran"),
}


class ActivityItem(NamedTuple):
    event: ShownEvent
    icon: str
    title: str  # of the memory that it is about
    note: str
    references: References
    in_journal: bool


@register.filter
def verb(event: ShownEvent) -> str:
    return _icon_and_verb(event)[1]


def _icon_and_verb(event: ShownEvent) -> tuple[str, str]:
    *_, last_word = re.findall("[A-Z][a-z]*", event.type)
    return _ICONS_AND_VERBS.get(event.type, ("memory" if "slug" in event.data else "plan", last_word.lower()))


@register.inclusion_tag("parts/activity.html", takes_context=True)
def activity(
    context: Mapping[str, TeamRequest], events: Iterable[ShownEvent], *, full: bool = False
) -> dict[str, Any]:
    """`full` is for the history of one node: it leaves the node's name out and shortens nothing."""
    events = list(events)
    slugs = {event.data["slug"] for event in events if "slug" in event.data}
    named = visible_memories(context["request"].principal).filter(slug__in=slugs)
    titles = dict(named.values_list("slug", "title"))
    issues = issue_nodes([event.stream for event in events if event.type == NumberAttached.stored_type])
    journalled = journal_types()
    items = [
        ActivityItem(
            event,
            _icon_and_verb(event)[0],
            titles.get(event.data.get("slug", ""), ""),
            _note(event),
            references_in(event, issues),
            event.type in journalled,
        )
        for event in events
    ]
    return {"items": items, "request": context["request"], "full": full}


def _note(event: ShownEvent) -> str:
    return next(
        (event.data[name] for name in ("note", "question", "reason", "resource") if event.data.get(name)), ""
    )
