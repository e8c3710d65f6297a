"""The frame around a team's pages."""

from typing import Any, NamedTuple

from django import template

from accounts.queries import memberships_of
from plans.queries import waiting_decisions
from streams.tenancy import in_team

register = template.Library()


class Section(NamedTuple):
    label: str
    icon: str
    url: str
    key: str = ""  # pressed after g


_SECTIONS = [
    Section("Overview", "overview", "", "o"),
    Section("Memories", "memory", "memories/", "m"),
    Section("Review", "review", "review/", "r"),
    Section("Plans", "plan", "plans/", "p"),
    Section("Inbox", "inbox", "inbox/", "i"),
    Section("Sessions", "session", "sessions/", "s"),
    Section("Settings", "settings", "settings/"),
]


@register.inclusion_tag("parts/sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    request = context["request"]
    sections = [section._replace(url=f"/t/{request.team}/{section.url}") for section in _SECTIONS]
    with in_team(request.principal.team_id):
        waiting = len(waiting_decisions(request.principal))
    return {
        "waiting": waiting,
        "request": request,
        "teams": [membership.team.slug for membership in memberships_of(request.user)],
        "sections": sections,
        "current": [section for section in sections if request.path.startswith(section.url)][-1],
    }
