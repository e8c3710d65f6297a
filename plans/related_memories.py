"""The memories that go with a node."""

from memories.anchors.schemas import CheckoutName
from memories.models import Memory
from memories.pending.holding import in_force
from memories.search.places import current_memories, searched_places
from memories.search.ranking import search
from plans.board import Board, NodeState
from streams.tenancy.principal import Principal

_MATCHES = 5
_OF_THE_PLAN = 3


def relevant_memories(
    principal: Principal, board: Board, node: NodeState, checkout: CheckoutName | None = None
) -> list[Memory]:
    """Those that match the node's wording, then the latest that were filed under its plan."""
    spec = node.spec
    # Without words of its own, a node such as `core#41` is about whatever its plan is about.
    wording = [spec.label(), spec.description if spec.title or spec.description else board.plan.title]
    places = searched_places(principal, spec.repository, board.plan.slug, everywhere=not spec.repository)
    matches = [
        memory
        for _, memory in search(principal, "\n".join(wording), places, limit=_MATCHES).memories(0, None)
    ]
    filed = current_memories(principal, places).filter(plan=board.plan.slug)
    latest = filed.exclude(id__in=[memory.id for memory in matches]).order_by("-updated_at")[:_OF_THE_PLAN]
    return in_force(principal, [*matches, *latest], checkout, places)
