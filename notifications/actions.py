"""Adding, changing and testing destinations. An address or a secret is never shown again."""

import re
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack
from uuid import UUID

from django.dispatch import Signal
from django.utils import timezone

from accounts.encryption import encrypt
from accounts.events import append_audit_event
from accounts.queries import access_repository
from notifications import events
from notifications.hosts import allowed_url
from notifications.models import Destination, Topic
from notifications.queries import access_destination, destinations
from notifications.services import SERVICES
from stoat_common.text import one_line
from streams import log
from streams.refusals import Conflict, Invalid
from streams.tenancy import lock, writing
from streams.tenancy.principal import Access, Principal

MAX_DESTINATIONS = 20
MAX_NAME_LENGTH = 60
SECRET_HELP = "Make one with: echo whsec_$(openssl rand -base64 32)"
# The base64 of 24 to 64 bytes, as Standard Webhooks has it.
_SECRET = r"whsec_(?:[A-Za-z0-9+/]{4}){8,21}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_LOCK = "destinations"

test_requested = Signal()  # with `team_id`


class Fields(TypedDict, total=False):
    """What is left out stays as it is, and so does an empty `url` or `secret`."""

    name: str
    url: str
    secret: str
    topics: Sequence[str]
    repositories: Sequence[str]


def add_destination(principal: Principal, service: str, **fields: Unpack[Fields]) -> Destination:
    """It hears of what happens from now on: by default every topic, in every repository."""
    principal.require(Access.ADMIN)
    with writing(principal.team_id):
        lock(_LOCK)
        if destinations(principal).count() >= MAX_DESTINATIONS:
            raise Conflict(f"A team has at most {MAX_DESTINATIONS} destinations. Remove one first.")
        destination = Destination(team_id=principal.team_id, service=service, repositories=[])
        destination.topics, destination.position = Topic.values, log.head(principal.team_id)
        _set_fields(principal, destination, fields)
        destination.save(force_insert=True)
        append_audit_event(principal, events.DestinationAdded(**_audited(destination)))
    return destination


def change_destination(principal: Principal, destination_id: UUID, **fields: Unpack[Fields]) -> Destination:
    """One that was failing or had stopped is tried again at once."""
    with writing(principal.team_id):
        lock(_LOCK)
        destination = access_destination(principal, destination_id, lock=True)
        before = _audited(destination)
        _set_fields(principal, destination, fields)
        destination.due_at = timezone.now()
        after = _audited(destination)
        changed = [name for name in after if after[name] != before[name]]
        if replaced := [name for name in ("url", "secret") if fields.get(name)]:
            destination.failures, destination.delivered_at = 0, None
        destination.save()
        if changed or replaced:
            change = events.DestinationChanged(**after, changed=changed + replaced, previous=before)
            append_audit_event(principal, change)
    return destination


def remove_destination(principal: Principal, destination_id: UUID) -> Destination:
    with writing(principal.team_id):
        destination = access_destination(principal, destination_id, lock=True)
        append_audit_event(principal, events.DestinationRemoved(**_audited(destination)))
        destination.delete()
    return destination


def request_test(principal: Principal, destination_id: UUID) -> Destination:
    """A worker sends it, as it does the real ones. If it arrives, a stopped destination starts again."""
    with writing(principal.team_id):
        destination = access_destination(principal, destination_id, lock=True)
        destination.testing = True
        destination.save(update_fields=["testing"])
        test_requested.send(Destination, team_id=principal.team_id)
    return destination


def _set_fields(principal: Principal, destination: Destination, fields: Fields) -> None:
    destination.name = _checked_name(destination, fields.get("name", destination.name))
    url, secret = fields.get("url", ""), fields.get("secret", "")
    if url or not destination.encrypted_url:
        allowed_url(url)
        destination.encrypted_url = encrypt(url).encode()
    if not SERVICES[destination.service].signed:
        if secret:
            raise Invalid("is only for a signed JSON webhook. Leave it empty.", field="secret")
    elif secret or not destination.encrypted_secret:
        if not re.fullmatch(_SECRET, secret):
            raise Invalid(f"must be whsec_ and 24 to 64 bytes in base64. {SECRET_HELP}", field="secret")
        destination.encrypted_secret = encrypt(secret).encode()
    destination.topics = [
        topic for topic in Topic.values if topic in fields.get("topics", destination.topics)
    ]
    if not destination.topics:
        raise Invalid("choose at least one.", field="topics")
    if "repositories" in fields:
        names = {access_repository(principal, name, "repositories") for name in set(fields["repositories"])}
        destination.repositories, destination.repositories_as_of = sorted(names), timezone.now()


def _checked_name(destination: Destination, given: str) -> str:
    name = one_line(given)
    if not 0 < len(name) <= MAX_NAME_LENGTH or "://" in name:
        raise Invalid(f"must be 1 to {MAX_NAME_LENGTH} characters, and not the address.", field="name")
    if Destination.objects.filter(name__iexact=name).exclude(id=destination.id).exists():
        raise Conflict("another destination has this name.", field="name")
    return name


def _audited(destination: Destination) -> dict[str, Any]:
    shown = {name: getattr(destination, name) for name in ("name", "service", "topics", "repositories")}
    return {"destination": destination.id, **shown}
