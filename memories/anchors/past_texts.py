"""What a memory said at an earlier version, read from its stream."""

from collections.abc import Mapping
from uuid import UUID

from django.db.models import Max, Q, QuerySet

from memories.anchors.schemas import Wording
from memories.fields import EXCERPT_LENGTH, WORDING_FIELDS
from stoat_common.text import shortened
from streams.models import Event


def _rewordings() -> QuerySet[Event]:
    return Event.objects.filter(Q(version=1) | Q(type="MemoryRevised", data__reworded=True))


def current_wording(memory_id: UUID) -> int:
    """The version at which the memory got its present title and body."""
    version: int = _rewordings().filter(stream=memory_id).aggregate(last=Max("version"))["last"] or 1
    return version


def wordings_at(versions: Mapping[UUID, int]) -> dict[UUID, Wording]:
    words: dict[UUID, dict[str, str]] = {
        memory_id: dict.fromkeys(WORDING_FIELDS, "") for memory_id in versions
    }
    events = _rewordings().filter(stream__in=list(versions)).order_by("version")
    for memory_id, version, text in events.values_list("stream", "version", "text"):
        if text and version <= versions[memory_id]:
            words[memory_id] |= {name: text[name] for name in WORDING_FIELDS if text.get(name)}
    return {
        memory_id: Wording(
            version=versions[memory_id], title=text["title"], excerpt=shortened(text["body"], EXCERPT_LENGTH)
        )
        for memory_id, text in words.items()
    }
