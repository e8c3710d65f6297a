"""What an event says. Each kind of event is a subclass of `EventPayload`, declared with `stored_as`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, TypeVar, get_args, get_type_hints

from pydantic import BaseModel

from streams.models import Event, Subject
from streams.refusals import Unavailable
from streams.tenancy.viewer import Viewer

Origin = Literal["asserted", "observed"]

EVENT_TYPES: dict[str, type["EventPayload"]] = {}


class EventPayload(BaseModel, frozen=True):
    stored_type: ClassVar[str]
    schema_version: ClassVar[int]
    origin: ClassVar[Origin] = "asserted"
    # For the audit log, never the feed. One of these also makes subscribers prove their access again.
    administrative: ClassVar[bool] = False
    # Fields that redaction erases. Each needs a default, which is what an erased event replays with.
    erasable: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def upcast(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Converts the fields stored under `version` to the next version. Erased fields are absent."""
        raise NotImplementedError(f"{cls.stored_type} has no upcast from version {version}.")

    def new_names(self) -> dict[str, str]:
        """For an administrative event that renames repositories, so that open subscriptions follow them."""
        return {}

    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any] | None:
        """The event's `data` for a viewer who sees its subjects. None hides the event."""
        return self.model_dump(mode="json", exclude_none=True)


_Payload = TypeVar("_Payload", bound=type[EventPayload])


def stored_as(name: str, *, version: int) -> Callable[[_Payload], _Payload]:
    """Gives a class its type in the log. The name is permanent; a new version needs an `upcast`."""

    def register(payload_class: _Payload) -> _Payload:
        if name in EVENT_TYPES:
            raise TypeError(f"Two classes are stored as {name}.")
        payload_class.stored_type, payload_class.schema_version = name, version
        EVENT_TYPES[name] = payload_class
        return payload_class

    return register


class UnknownPayload(EventPayload, frozen=True):
    """Stands in for an event that a newer Stoat wrote, as happens during a rolling upgrade."""

    def shown(self, viewer: Viewer, subjects: Sequence[Subject]) -> dict[str, Any]:
        return {"slug": subjects[0].name} if subjects else {}


def is_known(event: Event) -> bool:
    return event.type in EVENT_TYPES and event.schema_version <= EVENT_TYPES[event.type].schema_version


def payload_of(event: Event) -> EventPayload:
    """The event's payload in the current version. Refuses a newer one, rather than lose what it says."""
    if not is_known(event):
        raise Unavailable(f"A later version of Stoat wrote event {event.position}. Upgrade this process.")
    payload_class = EVENT_TYPES[event.type]
    fields = {**event.data, **(event.text or {})}
    for version in range(event.schema_version, payload_class.schema_version):
        fields = payload_class.upcast(fields, version)
    return payload_class.model_validate(fields)


def payload_to_show(event: Event) -> EventPayload:
    """For feeds and lists, which go on past an event that they cannot read."""
    return payload_of(event) if is_known(event) else UnknownPayload()


_Projection = TypeVar("_Projection", bound=Callable[[Event, Any], None])
_projections: defaultdict[type[EventPayload], list[Callable[[Event, Any], None]]] = defaultdict(list)


def projection(function: _Projection) -> _Projection:
    """Registers `function(event, payload)` to apply the payloads in its annotation, and their subclasses.

    It runs on writes and on replays, so it may use only the event and the snapshots: no clock, no random
    value, and not `event.position`.
    """
    annotation = get_type_hints(function)["payload"]
    for payload_class in get_args(annotation) or [annotation]:
        _projections[payload_class].append(function)
    return function


def project(event: Event, payload: EventPayload) -> None:
    for payload_class in type(payload).__mro__:
        for apply in _projections.get(payload_class, ()):
            apply(event, payload)
