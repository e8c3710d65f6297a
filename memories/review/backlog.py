"""The memories that are stale on the default branch, for callers with no checkout."""

from django.db.models import Q, TextField, Value
from django.db.models.functions import Cast, Collate, Concat

from accounts.queries import access_repository
from memories.anchors.queries import drifted, team_views
from memories.presentation import cards
from memories.queries import id_array, live_memories
from memories.review.schemas import Review, ReviewArguments, ReviewedMemory
from memories.supersession import replaced_ids
from stoat_common.anchors.doubt import REVIEW_PAGE_CHARACTERS
from streams.refusals import Invalid
from streams.tenancy.principal import Principal

_PAGE_SIZE = 30
_NO_CHECKOUT = (
    "These are stale on the default branch. Diffs and confirming take a checkout of their repository, "
    "with `stoat mcp` or `stoat review`."
)


def backlog(principal: Principal, arguments: ReviewArguments) -> Review:
    if arguments.mine:
        raise Invalid("needs `stoat mcp` in a checkout of a repository that the team knows.", field="mine")
    views = team_views(principal)
    if arguments.repository:
        views = views.filter(repository=access_repository(principal, arguments.repository))
    places = ~Q(scope="session") | Q(session=principal.session_key)
    position = Collate(
        Concat(Cast("doubt_rank", TextField()), Value("-"), "slug", output_field=TextField()), "C"
    )
    due = (
        drifted(live_memories(principal, places).exclude(id__in=id_array(replaced_ids(principal))))
        .filter(view__in=views.values("id"), provisional=False)
        .annotate(position=position)
        .filter(position__gt=arguments.after or "")
        .order_by("position")
    )
    rows = list(due[:_PAGE_SIZE])
    page: list[ReviewedMemory] = []
    room, taken = REVIEW_PAGE_CHARACTERS, 0
    for memory, card in zip(rows, cards(principal, rows), strict=True):
        if card.trust == "stale":  # the worker may not have caught up
            entry = ReviewedMemory(**card.model_dump(), body=memory.body, immutable=memory.immutable)
            room -= len(entry.model_dump_json())
            if page and room < 0:
                break
            page.append(entry)
        taken += 1
    remaining = max(due.count() - taken, 0) if rows else 0
    cursor = rows[taken - 1].position if remaining else None
    return Review(memories=page, remaining=remaining, next=cursor, notice=_NO_CHECKOUT)
