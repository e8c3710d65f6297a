"""Ratings, and the votes that they add up to. A person has one vote on a memory, however many ratings."""

from collections import Counter, defaultdict
from collections.abc import Collection
from uuid import UUID

from django.db.models import Case, F, FloatField, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Least
from django.utils import timezone

from memories.models import Memory
from memories.usage.counting import LOCK, add_to_day, digest, save_totals, totals_of
from memories.usage.models import MemoryUsage, Rating
from streams.tenancy import lock
from streams.tenancy.principal import Principal

_KEPT_FOR_A_VOTER = 20  # ratings of one memory
_MOST_VOTES = 4.0
ONE_VOTE = 1.25  # the weight of a margin of one


def own_rating(principal: Principal, memory: Memory) -> QuerySet[Rating]:
    """A caller with no session has one rating, like a session that never ends."""
    session = digest(principal.actor.session or "")
    return Rating.objects.filter(memory=memory, rater=principal.key, session=session)


def add_rating(principal: Principal, memory: Memory, verdict: str) -> None:
    """It replaces the session's earlier one."""
    lock(LOCK)
    remove_ratings(own_rating(principal, memory))
    rating = Rating.objects.create(
        team_id=principal.team_id,
        memory=memory,
        voter=principal.owner_id,
        rater=principal.key,
        session=digest(principal.actor.session or ""),
        verdict=verdict,
        at=timezone.now(),
    )
    own = Rating.objects.filter(memory=memory, voter=rating.voter)
    own.filter(id__in=own.order_by("-id").values("id")[_KEPT_FOR_A_VOTER:]).delete()
    _count(rating, 1)
    if verdict == "helped" and principal.actor.person != memory.author.get("person"):
        not_yet = MemoryUsage.objects.filter(memory=memory, first_helped_other_at=None)
        if not_yet.update(first_helped_other_at=rating.at) and not memory.owner:
            add_to_day(timezone.localdate(), Counter([(memory.repository, "first_helped_other")]))
    tally_votes([memory.id])


def remove_ratings(ratings: QuerySet[Rating]) -> None:
    """Takes them out of the totals too."""
    lock(LOCK)
    if removed := list(ratings.select_related("memory")):
        for rating in removed:
            _count(rating, -1)
        ratings.delete()
        tally_votes({rating.memory_id for rating in removed})


def _count(rating: Rating, amount: int) -> None:
    memory = rating.memory
    totals = totals_of([memory.id])[memory.id]
    setattr(totals, rating.verdict, getattr(totals, rating.verdict) + amount)
    daily = Counter({(memory.repository, rating.verdict): amount})
    if totals.first_helped_other_at == rating.at:  # which is being taken back
        totals.first_helped_other_at = None
        daily[memory.repository, "first_helped_other"] = -1
    save_totals([totals])
    if not memory.owner:
        add_to_day(timezone.localdate(rating.at), daily)


def tally_votes(memory_ids: Collection[UUID]) -> None:
    verdicts: dict[UUID, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    ratings = Rating.objects.filter(memory_id__in=memory_ids)
    for memory_id, voter, verdict in ratings.values_list("memory_id", "voter", "verdict"):
        verdicts[memory_id][voter].append(verdict)
    totals = totals_of(memory_ids)
    for memory_id, row in totals.items():
        voters = verdicts[memory_id].values()
        row.helped_votes = sum(own.count("helped") / len(own) for own in voters)
        row.irrelevant_votes = sum(own.count("irrelevant") / len(own) for own in voters)
    save_totals(totals.values())


def weight_by_votes(votes: str, against: str) -> Case:
    """1 unless `votes` outnumber those `against`. One more makes it 1.25, two 2, and four or more 5."""
    ahead = MemoryUsage.objects.filter(**{f"{votes}__gt": 0}).filter(**{f"{votes}__gt": F(against)})
    margin = Least(F(votes) - F(against), _MOST_VOTES)
    weight = ahead.filter(memory=OuterRef("id")).values(weight=1.0 + margin * margin * (ONE_VOTE - 1))
    # Most memories have no votes, and are spared the look-up.
    return Case(
        When(id__in=ahead.values("memory_id"), then=Subquery(weight)), default=1.0, output_field=FloatField()
    )
