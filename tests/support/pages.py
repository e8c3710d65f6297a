"""Every page of a team that has something on it."""

from urllib.parse import urlencode

import pytest

from accounts.models import Team
from plans.sessions import SessionsArguments, list_sessions
from stoat_server.hosting.sample import fill_sample_team
from streams.tenancy import in_team

LISTS = ["", "memories/", "review/", "plans/", "inbox/", "sessions/", "insights/"]


def team_pages(team, memory, plan, nodes):
    with in_team(team.id):
        session = list_sessions(team.operator, SessionsArguments()).sessions[0]
    return [
        *LISTS,
        "memories/?q=payment",
        "memories/?archived=1",
        "memories/-/new/",
        *(
            f"memories/{memory}/{page}"
            for page in ("", "history/", "edit/", "refile/", "link/", "archive/", "rate/")
        ),
        f"memories/{memory}/supersede/",
        *(
            f"review/?show={name}"
            for name in ("wrong", "unmerged", "unverifiable", "contradictions", "duplicates")
        ),
        f"plans/{plan}/edit/",
        *(f"plans/{plan}/?node={node}" for node in nodes),
        f"plans/{plan}/nodes/go/answer/",
        f"sessions/{session.token}/?{urlencode({'session': session.session})}",
    ]


@pytest.fixture
def sample(team):
    """Fills the team with the sample, and lists its pages."""
    fill_sample_team(Team.objects.get(pk=team.id))
    return team_pages(team, "retry-ceiling", "partial-refunds", ["go", "form", "tests"])
