from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from accounts import starter
from accounts.models import Token
from accounts.views.access import TeamRequest, team_page
from dashboard.views.chart import Series, bar_chart
from memories.anchors.queries import team_views, trust_by_day
from memories.facets.queries import totals
from memories.queries import visible_memories
from memories.review.queries import review_lists
from plans.events import ClaimRenewed
from plans.queries import waiting_decisions
from streams.log.feed import shown_events, visible_events
from streams.tenancy.principal import Access, Principal

_RECENT_EVENTS = 20
_BREAKDOWNS = ("kind", "repository")
_MAX_LISTED = 8
_CHART_DAYS = 30
_TRUSTS = [
    Series("trusted", "trusted", "good"),
    Series("unverified", "unverified", "warn faint"),
    Series("stale", "stale", "bad striped"),
]
# The first steps stay until all are done and a few memories have followed, or the team has clearly begun.
_HIDE_DONE_STEPS_AT, _HIDE_STEPS_AT, _MAX_READ = 3, 10, 300


class FirstSteps(NamedTuple):
    token_made: bool
    token_used: bool
    memory_recorded: bool
    imported: bool


@team_page(Access.READ)
def overview(request: TeamRequest, principal: Principal) -> HttpResponse:
    counts = totals(principal)
    today = timezone.localdate()
    trust = {**trust_by_day(_CHART_DAYS), today: counts["trust"]}
    recent = visible_events(principal).filter(administrative=False).exclude(type=ClaimRenewed.stored_type)
    context = {
        "steps": _first_steps(principal),
        "is_starter": principal.actor.person == starter.OWNER,
        "server": settings.PUBLIC_URL,
        "decisions": waiting_decisions(principal),
        "to_review": {name: found.count() for name, found in review_lists(principal).items()},
        "events": list(shown_events(recent.order_by("-position")[:_RECENT_EVENTS], principal)),
        "total": counts["kind"].total(),
        "unanchored": counts["trust"]["unanchored"],
        "breakdowns": {facet: counts[facet].most_common(_MAX_LISTED) for facet in _BREAKDOWNS},
        "disputed_views": team_views(principal).exclude(disputed_by=""),
        "chart": bar_chart(_TRUSTS, trust, today - timedelta(days=_CHART_DAYS - 1), today),
    }
    return render(request, "dashboard/overview.html", context)


def _first_steps(principal: Principal) -> FirstSteps | None:
    authors = list(visible_memories(principal).values_list("author", flat=True)[:_MAX_READ])
    imported = any("imported" in author for author in authors)
    recorded = sum("token" in author and "imported" not in author for author in authors)
    if recorded >= (_HIDE_DONE_STEPS_AT if imported else _HIDE_STEPS_AT) or len(authors) == _MAX_READ:
        return None
    tokens = Token.objects.filter(team_id=principal.team_id)
    return FirstSteps(tokens.exists(), tokens.exclude(last_used_at=None).exists(), recorded > 0, imported)
