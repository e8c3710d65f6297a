"""A team's repositories, with what other apps know of them."""

from typing import NamedTuple

from accounts import queries
from accounts.actions.repositories import fold_names, reserve_name, swap_names
from memories.actions.scope import place_of
from memories.actions.stream import append_to
from memories.anchors.checkouts import team_view_id
from memories.anchors.models import AnchorFinding, CachedTrust, Checkout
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
        _watch_plans_anew(kept)
    return len(memories)


def rename_repository(principal: Principal, repository: str, name: str) -> str:
    """Returns the new name. Unlike a fold, it keeps the team view, and gives no memory a new version."""
    with writing(principal.team_id, alone=True):
        old, new = reserve_name(principal, repository, name)
        if old != new:
            _move_team_view(old, new)
            swap_names(principal, old, new)
            _watch_plans_anew(new)
    return new


def _move_team_view(old: str, new: str) -> None:
    """To a new row, since its id comes from the name. Clients report their own checkouts again."""
    old_id, new_id = team_view_id(old), team_view_id(new)
    if view := Checkout.objects.filter(id=old_id).first():
        view.id, view.repository = new_id, new
        if view.chosen_source in ("", new):
            view.chosen_source = old  # so that clones which still have the old remote may move it
        view.save()
        for model in (AnchorFinding, CachedTrust):
            model.objects.filter(checkout_id=old_id).update(checkout_id=new_id)


def _watch_plans_anew(repository: str) -> None:
    for plan in Plan.objects.filter(repositories__contains=[repository]).values_list("slug", flat=True):
        advance_plan(plan)
