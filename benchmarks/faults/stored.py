"""Reading what the server stored, once it is at rest."""

from benchmarks.faults.evidence import Stored, StoredEvent, Wording
from memories.anchors.models import CachedTrust
from memories.models import Memory
from memories.search.models import IndexedMemory, SectionEmbedding
from streams.log.replay import rebuild
from streams.models import Event
from streams.tenancy import in_team
from tests.support.teams import snapshots_of


def last_public_position(team_id: int) -> int:
    with in_team(team_id):
        return Event.objects.filter(administrative=False).latest("position").position


def embedded_count(team_id: int) -> int:
    with in_team(team_id):
        return SectionEmbedding.objects.count()


def read_stored(team_id: int) -> Stored:
    with in_team(team_id):
        memories = {
            memory.id: Wording(memory.slug, memory.version, memory.body) for memory in Memory.objects.all()
        }
        vectors = set(SectionEmbedding.objects.values_list("memory_id", "wording"))
        current = vectors & set(IndexedMemory.objects.values_list("memory_id", "wording"))
        stored = Stored(
            events=[_plain(event) for event in Event.objects.order_by("position")],
            memories=list(memories.values()),
            embedded=[memories[memory_id].slug for memory_id, _ in current],
            trust=dict(CachedTrust.objects.filter(pending=False).values_list("memory__slug", "trust")),
            changed_by_replay=[],
        )
    before = snapshots_of(team_id)
    rebuild(team_id)
    stored.changed_by_replay = [
        table for table, rows in snapshots_of(team_id).items() if rows != before[table]
    ]
    return stored


def _plain(event: Event) -> StoredEvent:
    return StoredEvent(
        position=event.position,
        stream=str(event.stream),
        version=event.version,
        type=event.type,
        at=event.at,
        administrative=event.administrative,
        data=event.data | event.text,
    )
