"""The team that a first start makes, so that there is something to connect to."""

from accounts.actions.teams import create_team
from accounts.models import Team
from accounts.starter import OWNER, SLUG
from streams import log

_EVENTS_OF_CREATION = 2  # the team, and its owner


def ensure_starter_team() -> None:
    if not Team.objects.exists():
        create_team(SLUG, OWNER)


def is_untouched_starter(team: Team) -> bool:
    return team.slug == SLUG and log.head(team.pk) <= _EVENTS_OF_CREATION
