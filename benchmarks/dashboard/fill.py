"""The sample team, and under it any number of made-up memories, written through the log."""

import random
import uuid
from dataclasses import replace
from itertools import accumulate
from typing import get_args

from django.db import connection
from tqdm import trange

from accounts.actions.repositories import register_repository
from accounts.actions.teams import create_team
from accounts.models import Team
from memories.actions.archiving import archive
from memories.actions.links import link
from memories.anchors import team_view
from memories.anchors.models import Anchor
from memories.anchors.schemas import TeamViewReport
from memories.baselines import Anchoring, Baseline, TakenAnchor
from memories.events import Kind, MemoryRecorded, Place
from memories.tasks import check_reports
from stoat_client.fingerprints import Source, parse_target, take_baseline
from stoat_server.hosting.sample import fill_sample_team
from streams import log
from streams.tenancy import writing
from streams.tenancy.principal import Actor, Principal

BATCH = 500
A_SESSION = 10  # memories
PEOPLE, REPOSITORIES, TAGS = 20, 30, 300
ANCHORED_ONE_IN, STALE_ONE_IN, LINKED_ONE_IN, ARCHIVED_ONE_IN = 3, 10, 50, 20
COMMIT = "c" * 40

dice = random.Random(0)
WORDS = ["".join(dice.choices("bdfgklmnprstvaeiou", k=dice.randrange(4, 9))) for _ in range(20_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(dice.choices(WORDS, cum_weights=ZIPF, k=count))


def anchoring(repository: str, path: str) -> Anchoring:
    taken = take_baseline(parse_target(path), Source(path, path.encode()))
    anchor = TakenAnchor(target=path, fingerprints=taken.to_json(), committed=True)
    baseline = Baseline(repository=repository, commit=COMMIT, anchors=[anchor])
    return Anchoring(repository=repository, targets=[path], baselines=[baseline], wording=1)


def record(operator: Principal, repository: str, number: int) -> None:
    session = number // A_SESSION
    person = session % PEOPLE
    actor = Actor(
        person=f"member-{person}@example.com",
        agent=f"agent-{person}",
        session=f"session-{session}",
        token=uuid.UUID(int=person),
    )
    fact = MemoryRecorded(
        slug=f"made-{number}",
        title=words(8),
        body=words(90),
        tags=[f"tag-{tag}" for tag in dice.sample(range(TAGS), 2)],
        kind=dice.choice(get_args(Kind)),
        place=Place(scope="repository", repository=repository),
        anchoring=None if number % ANCHORED_ONE_IN else anchoring(repository, f"src/part_{number % 500}.py"),
    )
    stream = uuid.uuid4()
    log.append(
        replace(operator, actor=actor), stream, fact, version=1, repository=repository, subjects=[stream]
    )
    if number % LINKED_ONE_IN == 1:
        relation = dice.choice(["contradicts", "supersedes", "explains"])
        link(operator, fact.slug, relation, f"made-{number - 1}")
    if number % ARCHIVED_ONE_IN == 2:
        archive(operator, fact.slug)


def report_default_branch(operator: Principal, repository: str) -> None:
    anchors = Anchor.objects.filter(repository=repository).values_list("id", flat=True)
    findings = {
        anchor: {"state": "valid" if dice.randrange(STALE_ONE_IN) else "changed"} for anchor in anchors
    }
    while findings:
        sent = TeamViewReport(repository=repository, branch="main", commit=COMMIT, findings=findings)
        findings = {key: findings[key] for key in team_view.report(operator, repository, sent).deferred}


def fill(count: int) -> Team:
    team = create_team(f"of-{count}", "owner@example.com")
    fill_sample_team(team)
    operator = Principal.server(team.pk)
    repositories = [f"example.com/shop/part-{number}" for number in range(REPOSITORIES)]
    for start in trange(0, count, BATCH, desc=team.slug):
        with writing(team.pk):
            repository = register_repository(operator, repositories[start // BATCH % REPOSITORIES])
            for number in range(start, min(start + BATCH, count)):
                record(operator, repository, number)
        if start // BATCH in (1, 20):
            tidy()
    tidy()
    for repository in repositories:
        with writing(team.pk):
            report_default_branch(operator, register_repository(operator, repository))
    tidy()
    while check_reports(team.pk):
        pass
    tidy()
    return team


def tidy() -> None:
    """As autovacuum would, within a minute or two."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM (ANALYZE)")
