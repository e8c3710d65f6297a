"""What a session should know as it starts: the memories that weigh most, and the work that is ready."""

from collections.abc import Mapping
from itertools import cycle, islice
from typing import Annotated, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import Case, ExpressionWrapper, F, FloatField, Q, QuerySet, Value, When
from django.db.models.functions import Extract, Greatest
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.queries import find_repository
from memories.anchors.queries import anchored_at
from memories.applicability import about_other_ecosystems, whose_patterns
from memories.imported_text import imported_text
from memories.models import Memory
from memories.pending.holding import stand_ins
from memories.presentation import cards
from memories.queries import id_array
from memories.schemas import CallersCheckout, Counted, MemoryCard, RepositorySpelling
from memories.search.places import current_memories, searched_places
from memories.usage.counting import count
from memories.usage.queries import keeps_unanswered
from memories.usage.votes import ONE_VOTE, weight_by_votes
from plans.presentation import ready_work
from plans.schemas import NodeCard
from stoat_common.ecosystems import ECOSYSTEMS
from stoat_common.limits import MAX_LOADED_FILES
from stoat_common.patterns import may_match_in, names_folder
from streams.operations.arguments import Arguments
from streams.refusals import NotFound
from streams.tenancy.principal import Principal

_MEMORIES, _NODES = 30, 5
_FIRST_CANDIDATES, _CANDIDATES = 120, 1000
# Rules and traps bear on any task. The rest is found by recall when a task calls for it.
_KIND_WEIGHTS = {
    "convention": 1.0,
    "gotcha": 1.0,
    "decision": 0.9,
    "todo": 0.8,
    "how-to": 0.7,
    "reference": 0.5,
}
_GLOBAL_WEIGHT = 0.7
_STALE_WEIGHT = 0.7
_IMPORTED_TEXT_WEIGHT = 0.2  # an import is large, and all of it is new at once
_THIS_FOLDER_WEIGHT = 4.0
_SOME_FILES_WEIGHT = 0.5  # the file hook brings these when they apply
_HALF_WEIGHT_SECONDS = 60 * 24 * 3600

_Key = TypeVar("_Key")


class _Weight(NamedTuple):
    voted: float
    plain: float  # without votes, unless several people found it irrelevant


class BriefingArguments(Arguments):
    repository: RepositorySpelling
    checkout: CallersCheckout = None
    counted: Counted = True
    folder: str = Field(".", max_length=4096, description="Where the agent works, from the repository's top.")
    ecosystems: Annotated[list[str], Field(max_length=50)] | None = Field(
        None, description=f"Those that the repository has, if known: {', '.join(ECOSYSTEMS)}."
    )
    loaded: Annotated[list[Annotated[str, Field(max_length=4096)]], Field(max_length=MAX_LOADED_FILES)] = (
        Field(
            [],
            description="Files and folders that the agent has read. What was imported from them is left out.",
        )
    )


class Briefing(BaseModel):
    repository: str
    memories: list[MemoryCard] = Field(description="The weightiest first.")
    total_memories: int
    ready: list[NodeCard]
    total_ready: int
    keeps_unanswered: bool = Field(description="Whether the team keeps the queries that find nothing.")


def brief(principal: Principal, arguments: BriefingArguments) -> Briefing:
    repository = find_repository(principal, arguments.repository)
    if repository is None:
        raise NotFound("is not registered. Run `stoat setup` in it.", field="repository")
    places = searched_places(principal, repository, None)
    memories = current_memories(principal, places).filter(provisional=False)
    if arguments.loaded:
        memories = memories.exclude(id__in=id_array(_imported_from(principal, arguments.loaded, repository)))
    by_folder = _folder_weight(principal, memories, repository, arguments)
    elsewhere = whose_patterns(memories, lambda patterns: not may_match_in(patterns, arguments.folder))
    candidates = _weightiest(memories.exclude(id__in=id_array(elsewhere)), by_folder)
    weights = _leading(candidates, arguments.ecosystems)
    stored = list(Memory.objects.filter(id__in=weights))
    given = zip(stored, stand_ins(principal, stored, arguments.checkout, places), strict=True)
    weight_of = {one: weights.get(one.id, weights[memory.id]) for memory, group in given for one in group}
    chosen = list(weight_of)
    card_of = dict(zip(chosen, cards(principal, chosen, arguments.checkout), strict=True))
    for memory, (voted, plain) in weight_of.items():
        if card_of[memory].trust == "stale":
            weight_of[memory] = _Weight(voted * _STALE_WEIGHT, plain * _STALE_WEIGHT)
    if arguments.counted:
        count(principal, "briefing", [memory.slug for memory in chosen], repository)
    ready = ready_work(principal, repository=repository)
    return Briefing(
        repository=repository,
        memories=[card_of[memory] for memory in _in_turns(weight_of)],
        total_memories=memories.count() - len(stored) + len(chosen),
        ready=ready.nodes[:_NODES],
        total_ready=ready.total,
        keeps_unanswered=keeps_unanswered(),
    )


def _in_turns(weights: Mapping[_Key, _Weight], limit: int = _CANDIDATES) -> list[_Key]:
    """Every other place ignores what has helped, so that new memories, which have not yet, get a turn."""
    by_votes = iter(sorted(weights, key=lambda key: -weights[key].voted))
    by_plain = iter(sorted(weights, key=lambda key: -weights[key].plain))
    placed: dict[_Key, None] = {}
    for queue in islice(cycle([by_votes, by_plain]), min(limit, len(weights))):
        placed[next(key for key in queue if key not in placed)] = None
    return list(placed)


def _imported_from(principal: Principal, paths: list[str], repository: str) -> set[UUID]:
    anchored = {one for path in set(paths) for one in anchored_at(principal, path, repository, None)}
    if not anchored:
        return set()
    return set(imported_text().filter(id__in=id_array(anchored)).values_list("id", flat=True))


def _leading(candidates: dict[UUID, _Weight], ecosystems: list[str] | None) -> dict[UUID, _Weight]:
    """Searching for names of ecosystems is slow, so the rest are searched only if the first fall short."""
    first = {one: candidates[one] for one in _in_turns(candidates, _FIRST_CANDIDATES)}
    kept = _within_ecosystems(first, ecosystems)
    if len(first) - len(kept) > _FIRST_CANDIDATES // 2 - _MEMORIES:  # half of them come from each ranking
        kept = _within_ecosystems(candidates, ecosystems)
    return {one: kept[one] for one in _in_turns(kept, _MEMORIES)}


def _within_ecosystems(weights: dict[UUID, _Weight], present: list[str] | None) -> dict[UUID, _Weight]:
    if present is None:
        return weights
    candidates = Memory.objects.filter(id__in=weights)  # as a list, it is tested before the words
    others = set(candidates.filter(about_other_ecosystems(present)).values_list("id", flat=True))
    return {memory_id: weight for memory_id, weight in weights.items() if memory_id not in others}


def _folder_weight(
    principal: Principal, memories: QuerySet[Memory], repository: str, arguments: BriefingArguments
) -> Case:
    folder = arguments.folder.strip("/")
    here = Q(id__in=id_array(whose_patterns(memories, lambda patterns: names_folder(patterns, folder))))
    if folder not in ("", "."):
        here |= Q(id__in=id_array(anchored_at(principal, folder, repository, arguments.checkout)))
    return Case(
        When(here, then=_THIS_FOLDER_WEIGHT), When(applies_to=[], then=1.0), default=_SOME_FILES_WEIGHT
    )


def _weightiest(memories: QuerySet[Memory], by_folder: Case) -> dict[UUID, _Weight]:
    by_kind = Case(*(When(kind=kind, then=weight) for kind, weight in _KIND_WEIGHTS.items()))
    by_scope = Case(When(scope="global", then=_GLOBAL_WEIGHT), default=1.0)
    by_origin = Case(When(id__in=imported_text().values("id"), then=_IMPORTED_TEXT_WEIGHT), default=1.0)
    # An import may bring a date to come.
    age = Greatest(Extract(Value(timezone.now()) - F("updated_at"), "epoch"), 0)
    weight = ExpressionWrapper(
        by_kind * by_scope * by_origin * by_folder / (1.0 + age / float(_HALF_WEIGHT_SECONDS)), FloatField()
    )
    weighed = memories.annotate(
        weight=weight,
        rest=weight_by_votes("irrelevant_votes", against="helped_votes"),
        favour=weight_by_votes("helped_votes", against="irrelevant_votes"),
    )
    ranked = weighed.annotate(voted=F("weight") * F("favour") / F("rest")).order_by("-voted")[:_CANDIDATES]
    return {
        memory_id: _Weight(voted, voted if rest > ONE_VOTE else plain)
        for memory_id, voted, plain, rest in ranked.values_list("id", "voted", "weight", "rest")
    }
