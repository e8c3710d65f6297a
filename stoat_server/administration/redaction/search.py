"""Finding the rows that a redaction affects. Postgres pre-filters them with regular expressions."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.expressions import RawSQL

from accounts.models import Token
from plans.models import Credential
from stoat_server.administration.redaction.redactor import Redactor
from streams import sql
from streams.models import Event, JobCursor, MaintenanceJob, Snapshot, Subject, TeamRow
from streams.tenancy import current

_DISTINCTIVE_LENGTH = 12  # a shorter title or slug turns up by chance
_BATCH_SIZE = 100
_SKIPPED_MODELS = (Event, Snapshot, JobCursor, MaintenanceJob, Credential)
# Django writes parameters into the statement, which Postgres logs if it fails. These are sent apart.
_SET_PATTERNS = "SELECT set_config('stoat.sought', %(patterns)s::text[]::text, true)"
_MATCHES = "concat({columns}) ~ ANY(ARRAY(SELECT unnest(current_setting('stoat.sought')::text[])))"


class Target:
    """A memory to erase, a secret to cut, or both.

    It is cut from others' personal memories too, but nothing that the admin is told depends on those.
    """

    def __init__(self, memory_id: UUID | None, secret: str, owner_id: int) -> None:
        personal = Subject.objects.exclude(owner__in=(0, owner_id))
        self.unseen: set[UUID] = set(personal.values_list("id", flat=True))
        self.memory_id, self.secret = memory_id, secret
        self.own_positions: list[int] = []
        self.own_streams: set[UUID] = set()  # the memory's, and that of what Stoat observed of its anchors
        self.wordings: set[str] = set()  # every slug, title and body that the memory has had
        self.memory_holds_secret = False
        secret_redactor = Redactor(secret)
        own_events = Event.objects.filter(subjects__0=memory_id) if memory_id else Event.objects.none()
        for event in own_events.iterator(chunk_size=_BATCH_SIZE):
            self.own_positions.append(event.position)
            self.own_streams.add(event.stream)
            stored = event.text or {}
            words = stored["proposal"]["edits"] if stored.get("proposal") else stored
            texts = [(words.get(field) or "").strip() for field in ("slug", "title", "body")]
            self.wordings.update(text for text in texts if len(text) >= _DISTINCTIVE_LENGTH)
            self.memory_holds_secret = self.memory_holds_secret or secret_redactor.matches(event.text)
        self.redactor = Redactor(secret, self.wordings)

    def candidate_positions(self, *, with_unseen: bool = False) -> list[int]:
        """The positions of the memory's own events, and of all that may hold something to cut."""
        likely = _matching(Event.objects.all(), self.redactor)
        rows = likely.values_list("position", "subjects")
        found = [position for position, subjects in rows if with_unseen or self.unseen.isdisjoint(subjects)]
        return sorted({*self.own_positions, *found})

    def appears_after(self, position: int) -> bool:
        later = Event.objects.filter(position__gt=position)
        if self.memory_id and later.filter(subjects__0=self.memory_id).exists():
            return True
        return _matching(later, self.redactor).exists()

    def changes_to(self, event: Event, redactor: Redactor | None = None) -> dict[str, Any]:
        changes = (redactor or self.redactor).changes_to(event)
        if event.stream in self.own_streams:
            changes.pop("text", None)  # it is erased whole
        return changes


def events_at(positions: Sequence[int]) -> Iterator[Event]:
    for start in range(0, len(positions), _BATCH_SIZE):
        batch = positions[start : start + _BATCH_SIZE]
        yield from Event.objects.filter(position__in=batch).order_by("position")


def rows_outside_the_log(secret: str) -> Iterator[tuple[models.Model, dict[str, Any]]]:
    """Rows that no replay makes, such as tokens and checkouts' reports, each with its fields that hold it."""
    if not secret:
        return
    redactor = Redactor(secret)
    for model in apps.get_models():
        is_searched = issubclass(model, TeamRow) and not issubclass(model, _SKIPPED_MODELS)
        if not (is_searched or model is Token) or not _text_fields(model):
            continue
        rows = model._base_manager.filter(team_id=current().team_id)
        for row in _matching(rows, redactor).iterator(chunk_size=_BATCH_SIZE):
            before = {field.name: getattr(row, field.name) for field in _text_fields(model)}
            after = redactor.without_secret(before)
            if fields := [name for name in before if before[name] != after[name]]:
                yield row, {name: before[name] for name in fields}


def _text_fields(model: type[models.Model]) -> list["models.Field[Any, Any]"]:
    kinds = (models.TextField, models.JSONField, ArrayField)
    return [field for field in model._meta.concrete_fields if isinstance(field, kinds)]


def _matching(rows: models.QuerySet[Any], redactor: Redactor) -> models.QuerySet[Any]:
    if not (patterns := redactor.search_patterns()):
        return rows.none()
    # As JSON, so that one spelling of the escapes does for text, arrays and JSON alike.
    columns = ", ".join(f'to_jsonb("{field.column}")' for field in _text_fields(rows.model))
    sql.run(_SET_PATTERNS, patterns=patterns)
    return rows.filter(RawSQL(_MATCHES.format(columns=columns), [], models.BooleanField()))
