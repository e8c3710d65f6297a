"""Times each page in two teams, in turns, so that whatever else the machine does weighs on both alike."""

import re
import time
from statistics import median
from types import SimpleNamespace
from urllib.parse import quote
from uuid import UUID

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.actions.logins import request_login
from accounts.models import Team
from benchmarks.dashboard.fill import WORDS
from notifications.models import Destination
from streams import log
from streams.models import Event
from streams.tenancy import in_team
from streams.tenancy.principal import Principal
from tests.stoat_server.page_table import TEAM_PAGES
from tests.support.chat import unused_destination
from tests.support.people import signed_in

MOST_TIMES_SLOWER = 3
# A page skips a lookup that it has no use for, such as of links, so two teams may differ by a few.
MOST_QUERIES = 35
REPOSITORY = "example.com/shop/part-1"
# The queries that a page is timed with, if it is not timed only bare.
QUERIES = {
    "memories/": [
        "",
        "page={middle}",
        "page=999999",
        "trust=unanchored",
        "trust=unanchored&page=999999",
        "scope=repository",
        f"repository={REPOSITORY}",
        "tag=tag-1",
        "kind=gotcha&trust=stale",
        "archived=1",
        f"q={WORDS[0]}",
        f"q={WORDS[0]}+{WORDS[40]}+{WORDS[300][:3]}",
        f"q={WORDS[40]}&author=member-1@example.com",
        f"q={WORDS[40]}&archived=1",
    ],
    "review/": ["", "page=999999", "show=contradictions", "show=duplicates", "show=unmerged", "show=pending"],
    "insights/": [
        "",
        "days=364",
        "show=undelivered&page=999999",
        f"repository={REPOSITORY}",
        f"repository={REPOSITORY}&days=364&show=undelivered",
    ],
    "sessions/": [
        "",
        "before={halfway}",
        "person=member-1@example.com",
        "person=nobody@example.com",
        f"repository={REPOSITORY}",
        "repository=example.com/shop/web",
        "day={day}",
        "day=2020-01-01",
        f"person=member-1@example.com&repository={REPOSITORY}&day={{day}}",
    ],
    "sessions/<uuid:token>/": ["session=session-1"],
}


def addresses(team: Team) -> dict[str, str]:
    """Every page in the tests' table of who may open what, so that a new one is timed too."""
    with in_team(team.pk):
        destination = Destination.objects.first()
        halfway = Event.objects.get(position=log.head(team.pk) // 2).at
    times = {"halfway": quote(halfway.isoformat()), "day": halfway.date()}
    destination = destination or unused_destination(SimpleNamespace(operator=Principal.server(team.pk)))
    values = {
        "destination_id": destination.id,
        "token": UUID(int=1),
        "token_id": team.tokens.earliest("name").id,
        "code": request_login("laptop", "")[0].code,
        "name": REPOSITORY,
        "key": "go",
    }
    middle = int(team.slug.removeprefix("of-")) // 64
    found = {}
    for route in (route.removeprefix("t/<slug:team>/") for route, page in TEAM_PAGES.items() if page.get):
        values["slug"] = "partial-refunds" if route.startswith("plans/") else "retry-ceiling"
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(values[part[1]]), route)
        for query in QUERIES.get(route, [""]):
            found[f"/{route}?{query}".rstrip("?")] = (
                f"/t/{team.slug}/{path}?{query.format(**times, middle=middle)}"
            )
    return found


def milliseconds(client: Client, address: str) -> float:
    started = time.perf_counter()
    assert client.get(address, follow=True).status_code == 200, address
    return 1000 * (time.perf_counter() - started)


def count_queries(client: Client, address: str) -> int:
    with CaptureQueriesContext(connection) as captured:
        client.get(address)
    return len(captured)


def compare(small: Team, large: Team, rounds: int) -> bool:
    """Prints a table, and returns whether every page keeps to the limits on time and on queries."""
    client = signed_in(small.memberships.get(role="owner").person)
    print(f"| Page | Queries | ms, {small.slug} | ms, {large.slug} | Ratio |\n|---|---|---|---|---|")
    in_small, in_large, missed = addresses(small), addresses(large), []
    for name in in_small:
        pair = in_small[name], in_large[name]
        few, many = (count_queries(client, address) for address in pair)
        times = [[milliseconds(client, address) for address in pair] for _ in range(rounds)]
        quick, slow = map(median, zip(*times, strict=True))
        print(f"| `{name}` | {few}, {many} | {quick:.0f} | {slow:.0f} | {slow / quick:.1f} |", flush=True)
        if slow > MOST_TIMES_SLOWER * quick or max(few, many) > MOST_QUERIES:
            missed.append(name)
    print(f"Missed the target: {', '.join(missed) or 'none'}.")
    return not missed
