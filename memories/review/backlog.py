"""The memories that are stale on the default branch or reported wrong, for callers with no checkout."""

from django.db.models import Case, OuterRef, Q, Subquery, TextField, Value, When
from django.db.models.functions import Cast, Collate, Concat

from accounts.queries import access_repository
from memories.anchors.queries import drifted, team_views
from memories.models import Memory
from memories.presentation import cards
from memories.queries import id_array, live_memories
from memories.review.schemas import Review, ReviewArguments, ReviewedMemory
from memories.supersession import replaced_ids
from memories.usage.queries import reported_wrong
from stoat_common.anchors.doubt import REVIEW_PAGE_CHARACTERS
from streams.refusals import Invalid
from streams.tenancy.principal import Principal

_PAGE_SIZE = 30
_NO_CHECKOUT = (
    "These are stale on the default branch, or reported wrong. Diffs and confirming anchored ones take a "
    "checkout of their repository, with `stoat mcp` or `stoat review`."
)


def backlog(principal: Principal, arguments: ReviewArguments) -> Review:
    if arguments.mine:
        raise Invalid("needs `stoat mcp` in a checkout of a repository that the team knows.", field="mine")
    places = ~Q(scope="session") | Q(session=principal.session_key)
    in_use = live_memories(principal, places).exclude(id__in=id_array(replaced_ids(principal)))
    views, wrong = team_views(principal), reported_wrong(in_use).values("id")
    if arguments.repository:
        repository = access_repository(principal, arguments.repository)
        views, wrong = views.filter(repository=repository), wrong.filter(repository__in=["", repository])
    stale = drifted(in_use).filter(view__in=views.values("id"), provisional=False).order_by()
    rank = Case(
        When(id__in=wrong, then=0), default=Subquery(stale.filter(id=OuterRef("id")).values("doubt_rank"))
    )
    position = Collate(Concat(Cast(rank, TextField()), Value("-"), "slug", output_field=TextField()), "C")
    due = (
        Memory.objects.filter(id__in=stale.values("id").union(wrong))
        .annotate(position=position)
        .filter(position__gt=arguments.after or "")
        .order_by("position")
    )
    rows = list(due[:_PAGE_SIZE])
    page: list[ReviewedMemory] = []
    room, taken = REVIEW_PAGE_CHARACTERS, 0
    for memory, card in zip(rows, cards(principal, rows), strict=True):
        if card.trust == "stale" or card.reported_wrong:  # the worker may not have caught up
            entry = ReviewedMemory(**card.model_dump(), body=memory.body, immutable=memory.immutable)
            room -= len(entry.model_dump_json())
            if page and room < 0:
                break
            page.append(entry)
        taken += 1
    remaining = max(due.count() - taken, 0) if rows else 0
    cursor = rows[taken - 1].position if remaining else None
    return Review(memories=page, remaining=remaining, next=cursor, notice=_NO_CHECKOUT)
