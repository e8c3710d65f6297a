"""Making a pending change final. It becomes an ordinary event, in the name of whoever proposed it."""

from dataclasses import replace

from memories.actions import archiving, links
from memories.actions.anchoring import append_anchoring, append_without_anchors, reanchoring_for
from memories.actions.proposing import drop
from memories.actions.stream import append_to
from memories.baselines import Anchoring
from memories.events import MemoryChangeLanded, MemoryRevised
from memories.fields import changes_wording
from memories.models import Memory
from memories.pending.holding import holdings
from memories.pending.models import PendingChange
from memories.queries import access_memory_to_change
from streams.refusals import Refusal
from streams.tenancy import writing
from streams.tenancy.principal import Actor, Principal


def lock_changed_memories(repository: str) -> list[Memory]:
    """Those with a change that awaits a merge there. Lock them before a checkout's rows, as writers do."""
    changes = PendingChange.objects.filter(repository=repository)
    memories = Memory.objects.filter(id__in=changes.values("memory_id"))
    return list(memories.order_by("slug").select_for_update(no_key=True))


def land_merged(team_id: int, memories: list[Memory]) -> bool:
    """Lands the changes of these locked memories that apply in the team view. Returns whether any did."""
    server = Principal.server(team_id)
    merged = [change for holding in holdings(server, memories, None) for change in holding.applied]
    for change in merged:
        try:
            with writing(team_id):
                _land(server, change)
        except Refusal as refusal:  # such as a successor that was redacted meanwhile
            drop(server, change.memory.slug, f"It could not be applied: {refusal}", version=change.version)
    return bool(merged)


def land_now(principal: Principal, slug: str, version: int) -> Memory:
    """For a person who knows that the code was merged, where no clone could tell."""
    memory = access_memory_to_change(principal, slug)
    for change in PendingChange.objects.filter(memory=memory, version=version):
        _land(principal, change)
    return memory


def _land(principal: Principal, change: PendingChange) -> None:
    change.refresh_from_db(fields=["edits"])  # a change that landed just before may have added to them
    memory = Memory.objects.get(id=change.memory_id)
    memory = append_to(principal, memory, MemoryChangeLanded(change=change.version))
    author = replace(principal, actor=Actor.model_validate(change.actor))
    if change.successor_id:
        successor = Memory.objects.get(id=change.successor_id)
        links.link(author, successor.slug, "supersedes", memory.slug)
    elif change.action == "archive":
        archiving.archive(author, memory.slug, change.reason or None)
    else:
        _revise(author, memory, change)


def _revise(author: Principal, memory: Memory, change: PendingChange) -> None:
    edits = {name: value for name, value in change.edits.items() if value != getattr(memory, name)}
    revision = MemoryRevised(**edits, reworded=changes_wording(edits), reason=change.reason or None)
    if change.anchoring:
        given = Anchoring.model_validate(change.anchoring)
        anchoring = reanchoring_for(
            author, memory, given.targets, given.baselines, reworded=revision.reworded
        )
        append_anchoring(author, memory, revision.model_copy(update={"anchoring": anchoring}))
    elif edits:
        append_without_anchors(author, memory, revision)
