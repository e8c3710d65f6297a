"""A team's repositories, with what other apps know of them."""

from typing import NamedTuple

from accounts import queries
from accounts.actions.repositories import fold_names
from memories.actions.scope import place_of
from memories.actions.stream import append_to
from memories.anchors.models import Checkout
from memories.anchors.queries import team_views
from memories.events import MemoryRefiled
from memories.facets.queries import totals
from memories.models import Memory
from plans.actions.stream import advance_plan
from plans.models import Plan
from streams.tenancy import writing
from streams.tenancy.principal import Access, Principal


class Repository(NamedTuple):
    name: str
    aliases: list[str]
    memories: int
    team_view: Checkout | None


def list_repositories(principal: Principal) -> list[Repository]:
    counts = totals(Principal.server(principal.team_id))["repository"]
    views = {view.repository: view for view in team_views(principal)}
    return [
        Repository(name, aliases, counts[name], views.get(name))
        for name, aliases in queries.repositories(principal).items()
    ]


def fold_repository(principal: Principal, repository: str, into: str) -> int:
    """Makes `repository` an alias of `into`, and moves all that is filed there. Returns how many memories."""
    principal.require(Access.ADMIN)
    with writing(principal.team_id, alone=True):
        folded, kept = fold_names(principal, repository, into)
        memories = list(Memory.objects.filter(repository=folded).defer("body").order_by("created_at"))
        for memory in memories:
            place = place_of(memory).model_copy(update={"repository": kept})
            append_to(principal, memory, MemoryRefiled(place=place))
        for plan in Plan.objects.filter(repositories__contains=[kept]).values_list("slug", flat=True):
            advance_plan(plan)  # so that its nodes are watched under the right name
    return len(memories)
