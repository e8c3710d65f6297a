"""The sidebar and the settings tabs."""

from typing import Any, NamedTuple

from django import template

from accounts.queries import memberships_of
from plans.observers.catalog import CODE_HOSTS
from plans.queries import waiting_decisions
from streams.tenancy import in_team
from streams.tenancy.principal import Access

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
    Section("Insights", "insights", "insights/", "n"),
    Section("Plans", "plan", "plans/", "p"),
    Section("Inbox", "inbox", "inbox/", "i"),
    Section("Sessions", "session", "sessions/", "s"),
    Section("Settings", "settings", "settings/"),
]
_SETTINGS_TABS = [
    ("Team", "team", Access.OWNER),
    ("Members", "members", Access.READ),
    ("Tokens", "tokens", Access.READ),
    ("Repositories", "repositories", Access.READ),
    *((host.label, host.name, Access.ADMIN) for host in CODE_HOSTS),
    ("Queries", "queries", Access.ADMIN),
    ("Notifications", "notifications", Access.ADMIN),
    ("Recovery", "recovery", Access.ADMIN),
    ("Redaction", "redact", Access.ADMIN),
    ("Jobs", "jobs", Access.ADMIN),
    ("Audit log", "audit", Access.ADMIN),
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


@register.simple_tag(takes_context=True)
def settings_tabs(context: template.RequestContext) -> list[tuple[str, str]]:
    request = context["request"]
    return [
        (label, f"/t/{request.team}/settings/{path}/")
        for label, path, needed in _SETTINGS_TABS
        if request.principal.access >= needed
    ]
