"""Three months of use, for Insights. Past counts are written as rows, since no action can be backdated."""

import random
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from memories import unanswered
from memories.facets.recounting import recount
from memories.models import Memory
from memories.usage import counting
from memories.usage.models import DailyUsage, MemoryUsage, StaleSpell
from memories.usage.votes import add_rating
from streams.tenancy import current, lock, writing
from streams.tenancy.principal import Principal

AGE = timedelta(days=91)
_OUTCOMES = {"confirmed": 5, "revised": 4, "recovered": 1}  # by weight
_SPELLS = 45


def add_history(content: dict[str, Any], repositories: Sequence[str], agents: Sequence[Principal]) -> None:
    operator, dice = Principal.server(agents[0].team_id), random.Random(1)
    with writing(operator.team_id):
        lock(counting.LOCK)
        DailyUsage.objects.bulk_create(past_days(dice, repositories, AGE.days))
        memories = {memory.slug: memory for memory in Memory.objects.filter(slug__in=content["usage"])}
        anchored = [memory for memory in memories.values() if memory.anchored]
        StaleSpell.objects.bulk_create(
            past_spell(dice, dice.choice(anchored), dice.choice(agents), AGE) for _ in range(_SPELLS)
        )
        for slug, usage in content["usage"].items():
            _use(dice, memories[slug], usage, agents)
    unanswered.choose(operator, keep=True)
    for query in content["unanswered"]:
        counting.count(agents[0], "recall", [], repositories[0], answered=False, query=query)
    counting.save_counts()  # the worker groups the queries, since that loads the model


def past_days(dice: random.Random, repositories: Sequence[str], days: int) -> list[DailyUsage]:
    """Up to yesterday, for a team that finds more as its memory grows."""
    past = [timezone.localdate() - timedelta(days=back) for back in range(days, 0, -1)]
    return [
        DailyUsage(team_id=current().team_id, day=day, repository=repository, counter=counter, count=count)
        for number, day in enumerate(past)
        for repository in repositories
        for counter, count in _day(dice, day, found=0.45 + 0.45 * number / days).items()
    ]


def _day(dice: random.Random, day: date, found: float) -> Counter[str]:
    def some(trials: int, chance: float) -> int:
        return sum(dice.random() < chance for _ in range(trials))

    sessions = some(12, 0.15 if day.weekday() > 4 else 0.7)
    given, recalls, failures = some(sessions, found), some(3 * sessions, 0.7), some(sessions, 0.6)
    matched = some(failures, found * 0.7)
    return +Counter(
        sessions=sessions,
        sessions_given=given,
        recalls=recalls,
        recalls_unanswered=some(recalls, 1 - found),
        failures=failures,
        failures_unanswered=failures - matched,
        fixed=some(matched, 0.4),
        helped=some(given, 0.2),
        irrelevant=some(given, 0.04),
    )


def past_spell(dice: random.Random, memory: Memory, agent: Principal, within: timedelta) -> StaleSpell:
    [outcome] = dice.choices(list(_OUTCOMES), list(_OUTCOMES.values()))
    ended_at = timezone.now() - within * dice.random()
    return StaleSpell(
        team_id=agent.team_id,
        memory=memory,
        repository=memory.repository,
        drifted=[],
        began_at=ended_at - timedelta(hours=dice.lognormvariate(3, 1.5)),
        ended_at=ended_at,
        outcome=outcome,
        settled_by=None if outcome == "recovered" else agent.actor.model_dump(mode="json"),
    )


def _use(dice: random.Random, memory: Memory, usage: dict[str, Any], agents: Sequence[Principal]) -> None:
    totals = counting.totals_of([memory.id])[memory.id]
    totals.routes, totals.fixed = usage["routes"], usage.get("fixed", 0)
    totals.delivered, totals.last_delivered_at = sum(totals.routes.values()), timezone.now()
    counting.save_totals([totals])
    recount(memory.id)
    for agent, verdict in zip(agents, usage.get("rated", []), strict=False):
        add_rating(agent, memory, verdict)
    if MemoryUsage.objects.filter(memory=memory).exclude(first_helped_other_at=None).exists():
        # Or the chart would have them all on one day.
        first = (memory.repository, "first_helped_other")
        counting.add_to_day(timezone.localdate(), Counter({first: -1}))
        counting.add_to_day(timezone.localdate() - timedelta(days=dice.randrange(30)), Counter([first]))
