from django import template

from streams.tenancy.principal import Access

register = template.Library()

_TABS = [
    ("Members", "members", Access.READ),
    ("Tokens", "tokens", Access.READ),
    ("Repositories", "repositories", Access.READ),
    ("GitHub", "github", Access.ADMIN),
    ("Recovery", "recovery", Access.ADMIN),
    ("Redaction", "redact", Access.ADMIN),
    ("Jobs", "jobs", Access.ADMIN),
    ("Audit log", "audit", Access.ADMIN),
]


@register.simple_tag(takes_context=True)
def settings_tabs(context: template.RequestContext) -> list[tuple[str, str]]:
    request = context["request"]
    return [
        (label, f"/t/{request.team}/settings/{path}/")
        for label, path, needed in _TABS
        if request.principal.access >= needed
    ]
