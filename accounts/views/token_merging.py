"""A token's form must not undo the limits that someone else set while it was open."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages

from accounts.events import ADMINISTRATION, TokenCreated, TokenLimited
from accounts.forms import GrantForm
from accounts.models import Token
from accounts.views.access import TeamRequest
from accounts.views.old_pages import seen_position
from streams.log.payloads import payload_of
from streams.models import Event
from streams.tenancy.principal import Actor

_ATTRIBUTES = {"access": "access", "repositories": "repositories", "expires": "expires_at"}  # by form field


def merged_form(request: TeamRequest, token: Token, form_for: Callable[[Any, Token], GrantForm]) -> GrantForm:
    """The posted form, with their value where the person changed nothing, and an error where both did."""
    types = [TokenCreated.stored_type, TokenLimited.stored_type]
    history = Event.objects.filter(stream=ADMINISTRATION, type__in=types, data__token=str(token.id))
    position = seen_position(request) or 0
    seen = history.filter(position__lte=position).order_by("position").last()
    actors = history.filter(position__gt=position).order_by("position").values_list("actor", flat=True)
    if not (seen and actors):
        return form_for(request.POST, token)
    base = Token(**payload_of(seen).model_dump(include=set(_ATTRIBUTES.values())))
    ours, current = form_for(request.POST, base).changed_data, form_for(None, token).initial
    form = form_for({name: current.get(name) for name in _ATTRIBUTES} | _values(request, ours), token)
    author = " and ".join(dict.fromkeys(str(Actor.model_validate(actor)) for actor in actors))
    for name in form.changed_data:
        theirs = getattr(token, _ATTRIBUTES[name])
        if theirs != getattr(base, _ATTRIBUTES[name]):
            shown = ", ".join(theirs) if isinstance(theirs, list) else theirs or "no limit"
            form.add_error(name, f"{author} set this to {shown} meanwhile. Save to replace that, or cancel.")
    messages.info(request, f"Your edit was merged with what {author} changed meanwhile.")
    return form


def _values(request: TeamRequest, names: list[str]) -> dict[str, Any]:
    return {
        name: request.POST.getlist(name) if name == "repositories" else request.POST.get(name)
        for name in names
    }
