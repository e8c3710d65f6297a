"""Built-in tags and filters: templates need not load them."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import dateformat, timezone
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import mark_safe

from accounts.submissions.returning import form_page
from accounts.submissions.stamps import PAGE_FIELD, STAMP_FIELD, new_stamp
from accounts.views.access import TeamRequest
from stoat_common.remotes import without_host
from streams.tenancy.principal import Access, Actor

register = template.Library()

_UNITS = {"d": timedelta(days=1), "h": timedelta(hours=1), "m": timedelta(minutes=1)}
_RECENT = timedelta(days=30)
_STATES_BY_TONE = {
    "good": ("trusted", "valid", "done"),
    "info": ("moved", "ready", "duplicates"),
    "violet": ("claimed",),
    "warn": (
        "unverified",
        "waiting",
        "unknown",
        "contradicted",
        "contradictions",
        "unmerged",
        "unverifiable",
    ),
    "bad": ("stale", "changed", "missing", "failed", "drifted", "wrong"),
}
_TONES = {state: tone for tone, states in _STATES_BY_TONE.items() for state in states}


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Replaces Django's tag, so that no form can go without what `accounts.submissions` gives it."""
    request = context["request"]
    hidden = {"csrfmiddlewaretoken": context["csrf_token"], STAMP_FIELD: new_stamp(request)}
    if hasattr(request, "draft"):
        request.draft.restore_into(context.flatten().values())
        hidden[PAGE_FIELD] = request.draft.form_page
    elif request.method == "POST":
        hidden[PAGE_FIELD] = form_page(request)
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', hidden.items())


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("stoat/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.inclusion_tag("parts/command.html")
def command(*words: str) -> dict[str, str]:
    """Text to copy, with a button that does."""
    return {"text": " ".join(words)}


@register.filter
def number(value: int) -> str:
    return f"{value:,}"


@register.filter
def ago(moment: datetime) -> str:
    """`3h ago`, `in 20m` or a date, with the exact time on hover."""
    exact = dateformat.format(moment, "j M Y, H:i:s e")
    return format_html(
        '<time class="nowrap" datetime="{}" title="{}">{}</time>',
        moment.isoformat(),
        exact,
        _relative_time(moment),
    )


@register.filter
def exact(moment: datetime) -> str:
    """In UTC, which the page must say, with the age on hover."""
    return format_html(
        '<time class="exact" datetime="{}" title="{}"><span>{}</span> {}</time>',
        moment.isoformat(),
        _relative_time(moment),
        dateformat.format(moment, "j M Y"),
        dateformat.format(moment, "H:i:s"),
    )


def _relative_time(moment: datetime) -> str:
    passed = timezone.now() - moment
    if abs(passed) > _RECENT:
        return dateformat.format(moment, "j M Y")
    for unit, length in _UNITS.items():
        if count := abs(passed) // length:
            return f"{count}{unit} ago" if passed > timedelta() else f"in {count}{unit}"
    return "just now" if passed >= timedelta() else "in a moment"


@register.filter
def actor(who: Actor | Mapping[str, Any]) -> str:
    return str(Actor.model_validate(who))


@register.filter
def short_actor(who: Actor | Mapping[str, Any]) -> str:
    named = Actor.model_validate(who)
    name = named.agent or named.person or "Stoat"
    return name if named.imported is None else f"{name} (imported)"


@register.simple_tag(takes_context=True)
def session_url(context: template.Context, who: Actor | Mapping[str, Any]) -> str:
    named = Actor.model_validate(who)
    return reverse("session", args=[context["request"].team, named.token], query={"session": named.session})


@register.filter
def short_repository(name: str) -> str:
    return without_host(name)


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


@register.filter
def code_spans(text: str) -> str:
    """Plain text, but for what is between backticks."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def tone(state: str) -> str:
    """The class that colours a memory's trust, an anchor's state or a node's status."""
    return _TONES.get(state, "plain")


@register.filter
def badge(state: str) -> str:
    return format_html('<span class="badge {}">{}</span>', tone(state), state)


@register.filter
def may(request: TeamRequest, access: str) -> bool:
    """Only for hiding controls. The pages behind them do the refusing."""
    return request.principal.access >= Access[access.upper()]
