"""A settings form carries the log's `position`, so that it never undoes a change that it did not show."""

from typing import Any

from django import forms
from django.http import HttpRequest

from accounts.audit import audit_entry
from accounts.events import ADMINISTRATION, AuditEvent
from accounts.views.access import validated_data
from streams.models import Event
from streams.refusals import Conflict


class _SeenForm(forms.Form):
    position = forms.IntegerField(required=False, min_value=0, max_value=2**53)


def seen_position(request: HttpRequest) -> int | None:
    position: int | None = validated_data(_SeenForm(request.POST))["position"]
    return position


def require_unchanged(request: HttpRequest, change: type[AuditEvent], **data: Any) -> None:
    """Refuses if such a change, with this data, came after the page. The view keeps other writers out."""
    position = seen_position(request)
    if position is None:
        return
    changes = Event.objects.filter(stream=ADMINISTRATION, type=change.stored_type, data__contains=data)
    if latest := changes.filter(position__gt=position).order_by("position").last():
        entry = audit_entry(latest)
        theirs = "; ".join(f"{one.field}: {one.after}" for one in entry.changes) or entry.summary
        raise Conflict(
            f"{entry.actor} changed this meanwhile ({theirs}), so nothing was saved. "
            "Send it again to replace that."
        )
