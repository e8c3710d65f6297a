"""The figures of a period, which the Insights page and the API both give."""

from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta
from typing import Any, get_args

from django.db.models import Aggregate, Case, Count, F, Min, Sum, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import TruncDate
from django.utils import timezone

from memories.anchors.queries import team_views
from memories.insights.lists import MemoryLists
from memories.insights.schemas import Counts, Insights, ListName, Staleness, Unanswered
from memories.review.queries import review_lists
from memories.unanswered import query_groups
from memories.usage.models import DailyUsage, StaleSpell
from memories.usage.queries import in_repository, keeps_unanswered
from stoat_common.actors import actor_name
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import Viewer

_MOST_SETTLERS = 10
MOST_UNANSWERED = 50


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"


def insights(principal: Principal, repository: str | None, days: int) -> Insights:
    lists = MemoryLists(principal, repository)
    today = timezone.localdate()
    first_day = today - timedelta(days=days - 1)
    by_day: dict[date, Counter[str]] = defaultdict(Counter)
    rows = DailyUsage.objects.filter(
        in_repository(principal, repository), day__gte=first_day, counter__in=Counts.model_fields
    )
    for day, counter, count in rows.values_list("day", "counter").annotate(Sum("count")):
        by_day[day][counter] = count
    return Insights(
        repository=repository,
        first_day=first_day,
        last_day=today,
        counted_since=lists.counted_since,
        totals=Counts(**sum(by_day.values(), Counter())),
        by_day={day: Counts(**by_day[day]) for day in sorted(by_day)},
        staleness=_staleness(principal, repository, first_day),
        lists={name: lists.length(name) for name in get_args(ListName)},
        unanswered=_unanswered(principal, repository),
    )


def _staleness(principal: Principal, repository: str | None, first_day: date) -> Staleness:
    spells = StaleSpell.objects.filter(
        in_repository(principal, repository), Viewer.of(principal).places("memory__")
    )
    start = timezone.make_aware(datetime.combine(first_day, time.min))
    ended = spells.filter(ended_at__gte=start).alias(took=F("ended_at") - F("began_at"))
    band = Case(
        When(took__lte=timedelta(days=1), then=Value("day")),
        When(took__lte=timedelta(weeks=1), then=Value("week")),
        default=Value("longer"),
    )
    by_day: dict[date, dict[str, int]] = defaultdict(dict)
    for day, took, count in ended.values_list(TruncDate("ended_at"), band).annotate(number=Count("*")):
        by_day[day][took] = count
    outcomes: Counter[str] = Counter()
    settlers: Counter[str] = Counter()
    settlements = ended.values_list("outcome", KT("settled_by__person"), KT("settled_by__agent"))
    for outcome, person, agent, count in settlements.annotate(number=Count("*")):
        outcomes[outcome] += count
        if outcome != "recovered":
            settlers[actor_name({"person": person, "agent": agent})] += count
    median = ended.aggregate(median=Median(F("ended_at") - F("began_at")))["median"]
    return Staleness(
        settled=outcomes.total(),
        median_seconds=None if median is None else round(median.total_seconds()),
        by_day=dict(sorted(by_day.items())),
        outcomes=dict(outcomes.most_common()),
        settled_by=dict(settlers.most_common(_MOST_SETTLERS)),
        **_still_stale(principal, repository),
    )


def _still_stale(principal: Principal, repository: str | None) -> dict[str, Any]:
    """Review's list. A spell's end may not last, as when a memory is confirmed against old code."""
    views = team_views(principal).filter(in_repository(principal, repository)).values("id")
    stale = review_lists(principal)["drifted"].filter(owner=0, view__in=views)
    return stale.aggregate(still_stale=Count("*"), stale_since=Min("since"))


def _unanswered(principal: Principal, repository: str | None) -> list[Unanswered] | None:
    if not keeps_unanswered():
        return None
    return [Unanswered(**group._asdict()) for group in query_groups(principal, repository)[:MOST_UNANSWERED]]
