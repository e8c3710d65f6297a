"""A year of use for Insights to add up, in proportion to a team's memories and repositories."""

from datetime import timedelta

from django.utils import timezone

from accounts.models import Team
from benchmarks.dashboard.fill import PEOPLE, dice, words
from memories import unanswered
from memories.facets.recounting import recount
from memories.models import Memory
from memories.tasks import read_stale_spells
from memories.usage.models import DailyUsage, MemoryUsage, StaleSpell, UnansweredQuery
from stoat_server.hosting.sample.history import past_days, past_spell
from streams.tenancy import writing
from streams.tenancy.principal import Access, Actor, Principal

YEAR = timedelta(days=365)
DELIVERED, RATED = 0.6, 0.1  # of the memories, and of those delivered
SETTLED = 0.5  # of the anchored memories, in the year
MOST_UNANSWERED = 2000


def totals(memory: Memory) -> MemoryUsage:
    counts = {
        name: dice.randint(1, 5) * (dice.random() < RATED) for name in ("helped", "irrelevant", "fixed")
    }
    votes = {f"{name}_votes": counts[name] for name in ("helped", "irrelevant")}
    return MemoryUsage(team_id=memory.team_id, memory=memory, delivered=9, **counts, **votes)


def add_usage(team: Team) -> None:
    agents = [Actor(person=f"member-{one}@example.com", agent=f"agent-{one}") for one in range(PEOPLE)]
    unanswered.choose(Principal.server(team.pk), keep=True)
    while read_stale_spells(team.pk):
        pass
    with writing(team.pk):
        made = Memory.objects.filter(slug__startswith="made-")
        if MemoryUsage.objects.filter(memory__in=made).exists():
            return
        made.update(created_at=timezone.now() - YEAR)  # or all would be too new to be called never delivered
        memories = list(made.only("team", "repository", "anchored"))
        repositories = sorted({memory.repository for memory in memories})
        DailyUsage.objects.bulk_create(past_days(dice, repositories, YEAR.days))
        MemoryUsage.objects.bulk_create(totals(memory) for memory in memories if dice.random() < DELIVERED)
        StaleSpell.objects.bulk_create(
            past_spell(dice, memory, Principal(team.pk, Access.WRITE, dice.choice(agents)), YEAR)
            for memory in memories
            if memory.anchored and dice.random() < SETTLED
        )
        UnansweredQuery.objects.bulk_create(
            UnansweredQuery(
                team_id=team.pk,
                text=words(8),
                repository=dice.choice(repositories),
                day=timezone.localdate(),
                count=1,
                group=-dice.randint(1, 500),
            )
            for _ in range(min(len(memories) // 10, MOST_UNANSWERED))
        )
        recount(*(memory.id for memory in memories))
