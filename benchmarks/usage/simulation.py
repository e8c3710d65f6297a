"""A seeded team whose sessions are briefed by the real ranking, and rate what they were given."""

import random
import uuid
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import time_machine
from django.utils import timezone

from accounts.actions.teams import add_member, create_team
from accounts.actions.tokens import create_token
from accounts.authentication import token_principal
from accounts.models import Role
from streams.operations.registry import OPERATIONS
from streams.tenancy.principal import Principal

REPOSITORY = "github.com/acme/api"
SHOWN = 10  # about as many as fit in the hook's briefing
# What a memory is really worth, which the ranking never sees, and a session's chance of each verdict on it.
VERDICTS = {
    "useful": {"helped": 0.30, "irrelevant": 0.03},
    "middling": {"helped": 0.05, "irrelevant": 0.05},
    "junk": {"helped": 0.01, "irrelevant": 0.30},
}


@dataclass(frozen=True)
class Scenario:
    seed: int = 1
    memories: int = 120  # from the half year before; one more is recorded each day
    days: int = 45
    people: int = 6  # each has a session a day
    rates: bool = True
    repeats: int = 0  # how often one more person praises each junk memory and buries each useful one


class Outcome(NamedTuple):
    """Shares of what was briefed in the last third, and of new memories briefed on their first two days."""

    useful: float
    junk: float
    new_briefed: float


class Simulation:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        # Apart, so that every scenario of one seed has the same memories.
        self.writing, self.judging = random.Random(scenario.seed), random.Random(-scenario.seed)
        self.worth: dict[str, str] = {}
        slug = f"simulation-{uuid.uuid4().hex[:8]}"
        operator = Principal.server(create_team(slug, f"owner@{slug}.example.com").pk)
        self.people = []
        for number in range(scenario.people + 1):
            member = add_member(operator, f"member{number}@{slug}.example.com", Role.MEMBER)
            self.people.append(token_principal(create_token(operator, member, f"agent-{number}")[1], None))
        self.repeater = self.people.pop()

    def run(self) -> Outcome:
        start, days = timezone.now(), self.scenario.days
        for age in sorted(
            (self.writing.uniform(1, 180) for _ in range(self.scenario.memories)), reverse=True
        ):
            self._record(start - timedelta(days=age))
        new, briefed = [], []
        for day in range(days):
            new.append(self._record(start + timedelta(days=day)))
            with time_machine.travel(start + timedelta(days=day, hours=1), tick=False):
                self._repeat(new[-1:] if day else list(self.worth))
                briefed.append(
                    [slug for person in self.people for slug in self._session(person, f"day {day}")]
                )
        late = [self.worth[slug] for slugs in briefed[-(days // 3) :] for slug in slugs]
        had_a_turn = [any(slug in slugs for slugs in briefed[day : day + 2]) for day, slug in enumerate(new)]
        return Outcome(
            late.count("useful") / len(late), late.count("junk") / len(late), sum(had_a_turn) / days
        )

    def _record(self, when: datetime) -> str:
        slug = f"note-{len(self.worth)}"
        self.worth[slug] = self.writing.choice(list(VERDICTS))
        kind = self.writing.choice(["gotcha", "convention", "decision"])
        with time_machine.travel(when, tick=False):
            _call(self.people[0], "record_memory", title=slug, body=slug, kind=kind, repository=REPOSITORY)
        return slug

    def _session(self, person: Principal, session: str) -> list[str]:
        briefing = _call(person, "briefing", session, repository=REPOSITORY, counted=False)
        slugs = [memory.slug for memory in briefing.memories[:SHOWN]]
        for slug in slugs if self.scenario.rates else []:
            chances = VERDICTS[self.worth[slug]]
            [verdict] = self.judging.choices([*chances, None], [*chances.values(), 1 - sum(chances.values())])
            if verdict:
                _call(person, "rate_memory", session, slug=slug, verdict=verdict)
        return slugs

    def _repeat(self, slugs: list[str]) -> None:
        for slug in slugs:
            if verdict := {"useful": "irrelevant", "junk": "helped"}.get(self.worth[slug]):
                for number in range(self.scenario.repeats):
                    _call(self.repeater, "rate_memory", f"made up {number}", slug=slug, verdict=verdict)


def _call(person: Principal, operation: str, session: str | None = None, **arguments: object) -> Any:
    in_session = replace(person, actor=person.actor.model_copy(update={"session": session}))
    return OPERATIONS[operation].call(in_session, arguments)
