"""People at the dashboard."""

import pytest
from django.conf import settings
from django.test import Client

from accounts import starter
from accounts.actions.team_removal import remove_team
from accounts.actions.teams import create_team


def signed_in(person):
    """Django's test client, with this person's login. `.cookie` is that login, for a browser or a socket."""
    client = Client(HTTP_HOST="localhost")
    client.force_login(person)
    name = settings.SESSION_COOKIE_NAME
    client.person = person
    client.cookie = {"name": name, "value": client.cookies[name].value, "url": settings.PUBLIC_URL}
    return client


@pytest.fixture
def sign_in(team):
    """`sign_in(role)` is the team's member in that role; `sign_in(role, other_team)` another team's."""
    return lambda role="owner", of=team: signed_in(of.member(role).person)


@pytest.fixture
def starter_team(server_url):
    """As a first start makes it."""
    team = create_team(starter.SLUG, starter.OWNER)
    yield team
    remove_team(team)
