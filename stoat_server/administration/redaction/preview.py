"""What a redaction would do, and the receipt that ties its confirmation to that."""

import json
import secrets
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from uuid import UUID

from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import Token
from memories.projections import erased_slug
from memories.queries import access_memory
from memories.usage.models import UnansweredQuery
from plans.models import Watch
from stoat_server.administration.redaction.search import Target, events_at, rows_outside_the_log
from streams.models import Event, Subject
from streams.refusals import Conflict, Invalid
from streams.tenancy import current
from streams.tenancy.principal import Access, Principal

MIN_SECRET_LENGTH = 6
MAX_SECRET_LENGTH = 8000
# A preview runs in the web process, so it reads this much and only counts the rest.
_MAX_EVENTS_READ = 300
_MAX_CHARACTERS_READ = 2_000_000


@dataclass
class Preview:
    tombstone: str | None  # the slug that the memory has afterwards
    events: int  # the memory's own
    cut_from: list[str] = field(default_factory=list)
    left_in: list[str] = field(default_factory=list)  # these share its wording, which is theirs to keep
    unlisted: int = 0  # further events that may hold the text
    renames: bool = False  # the secret is in a name, such as a plan's, a node's or a token's
    receipt: str = ""


def preview_redaction(principal: Principal, slug: str = "", secret: str = "") -> Preview:
    target = find_target(principal, slug, secret)
    positions = target.candidate_positions()
    preview = describe(target, positions)
    nonce = secrets.token_hex(8)
    preview.receipt = f"{nonce}.{_signature(nonce, target, positions)}"
    return preview


def find_target(principal: Principal, slug: str, secret: str) -> Target:
    principal.require(Access.ADMIN)
    slug, secret = slug.strip().lower(), secret.strip()
    if not slug and not secret:
        raise Invalid("give the leaked text, a memory's slug, or both.", field="secret")
    if secret and not MIN_SECRET_LENGTH <= len(secret) <= MAX_SECRET_LENGTH:
        raise Invalid(f"must be {MIN_SECRET_LENGTH} to {MAX_SECRET_LENGTH:,} characters.", field="secret")
    if not slug:
        return Target(None, secret, principal.owner_id)
    memory = access_memory(principal, slug)
    if memory.redacted:
        raise Conflict("this memory has been redacted already.", field="slug")
    target = Target(memory.id, secret, principal.owner_id)
    if secret and not target.memory_holds_secret:
        raise Invalid("is nowhere in this memory or its history. Copy it exactly.", field="secret")
    return target


def describe(target: Target, positions: list[int]) -> Preview:
    tombstone = erased_slug(target.memory_id) if target.memory_id else None
    preview = Preview(tombstone, events=len(target.own_positions), unlisted=len(positions))
    cut, left, characters = [], [], 0
    for event in events_at(positions[:_MAX_EVENTS_READ]):
        if changes := target.changes_to(event):
            cut.append(event)
            preview.renames |= changes.keys() != {"text"}
        elif (
            not target.secret
            and event.stream not in target.own_streams
            and target.redactor.matches(event.text)
        ):
            left.append(event)
        preview.unlisted -= 1
        characters += len(str(event.text))
        if characters > _MAX_CHARACTERS_READ:
            break
    outside = (row for row, _ in rows_outside_the_log(target.secret))
    rows = islice(
        (row for row in outside if getattr(row, "memory_id", None) not in target.unseen), _MAX_EVENTS_READ
    )
    preview.cut_from = sorted(_places_of(cut) | {_place_of_row(row) for row in rows})
    preview.left_in = sorted(_places_of(left))
    if not (tombstone or preview.cut_from or preview.unlisted):
        raise Invalid("is nowhere in this team. Copy it exactly.", field="secret")
    return preview


def _places_of(events: list[Event]) -> set[str]:
    subjects = Subject.objects.filter(id__in=[event.subjects[0] for event in events if event.subjects])
    plans = {
        f"plan {event.plan}" if event.plan else "the audit log" for event in events if not event.subjects
    }
    return plans | {f"memory {slug}" for slug in subjects.values_list("name", flat=True)}


def _place_of_row(row: Any) -> str:
    if isinstance(row, Token):
        return f"token {row.name}"
    if isinstance(row, UnansweredQuery):
        return "unanswered queries"
    return f"plan {row.plan}" if isinstance(row, Watch) else "checkouts' reports"


def matches_receipt(receipt: str, target: Target, positions: list[int]) -> bool:
    """Whether this is what was previewed, and it still reaches the same events."""
    nonce, _, signature = receipt.partition(".")
    return constant_time_compare(signature, _signature(nonce, target, positions))


def job_id_for(receipt: str, slug: str, secret: str) -> UUID:
    """The same for a confirmation that is sent twice. Without the receipt, it tells nothing of the secret."""
    return UUID(_keyed_hash(receipt, slug.strip().lower(), secret.strip()))


def _signature(nonce: str, target: Target, positions: list[int]) -> str:
    return _keyed_hash(nonce, str(target.memory_id), target.secret, positions)


def _keyed_hash(*parts: object) -> str:
    message = json.dumps([current().team_id, *parts])
    return salted_hmac("stoat redaction", message, algorithm="sha256").hexdigest()[:32]
