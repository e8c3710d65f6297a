import re
from datetime import timedelta

import pytest
from django.utils import timezone
from websockets.exceptions import ConnectionClosed

from accounts.actions import tokens
from accounts.actions.teams import change_role
from accounts.authentication import person_principal, token_principal
from accounts.models import Role, Token, TokenAccess
from streams.refusals import Forbidden, Invalid, Unauthenticated
from streams.tenancy.principal import Access
from tests.support.sockets import events_socket, next_event
from tests.support.teams import API, WEB, Agent


def shown_token(team, page):
    return Agent(team.http, "", "", re.search(r"stoat_[0-9a-f]{48}", page.text)[0], None)


def page_of(team, agent):
    return f"/t/{team.slug}/settings/tokens/{Token.objects.get(team_id=team.id, name=agent.name).id}/"


def test_a_new_token_is_shown_once_beside_the_login_line(team, sign_in, server_url):
    teammate, url = sign_in("member"), f"/t/{team.slug}/settings/tokens/"

    page = teammate.post(url, {"name": "laptop", "access": "write", "expires": "30"})

    assert f"stoat login {server_url}" in page.text
    assert "no-store" in page.headers["Cache-Control"]
    assert "Never used" in teammate.get(url).text
    agent = shown_token(team, page)
    assert agent.get(agent.record())["author"]["agent"] == "laptop"
    listed = teammate.get(url).text
    assert (agent.token in listed, "Never used" in listed, "in 29d" in listed) == (False, False, True)


def test_a_viewer_can_hold_a_token_for_one_repository(team, sign_in):
    team.owner.record(repository=API)
    given = {"name": "reader", "access": "read", "repositories": [API]}

    page = sign_in("viewer").post(f"/t/{team.slug}/settings/tokens/", given)

    assert shown_token(team, page).call("status")["limited_to"] == [API]


def test_limiting_a_token_takes_effect_at_once_and_keeps_its_expiry(team, sign_in):
    hidden, expiry = team.owner.record(repository=WEB), timezone.now() + timedelta(days=3)
    team.owner.record("Seen", repository=API)
    agent = team.agent(expires_at=expiry)

    sign_in("admin").post(page_of(team, agent), {"access": "read", "repositories": [API], "expires": "kept"})

    assert agent.refusal("get_memory", slug=hidden)["status"] == 404
    assert (agent.principal.access, agent.principal.expires_at) == (Access.READ, expiry)


@pytest.mark.parametrize("ending", ["rotate", "revoke", "remove"])
def test_an_ended_secret_stops_working_and_its_socket_closes(team, sign_in, teammate, ending):
    person = sign_in("member")
    with events_socket(teammate) as socket:
        if ending == "remove":
            sign_in("admin").post(f"/t/{team.slug}/settings/members/remove/", {"email": teammate.email})
        else:
            page = person.post(f"{page_of(team, teammate)}{ending}/")
        with pytest.raises(ConnectionClosed):
            next_event(socket)

    assert teammate.refusal("status")["status"] == 401
    if ending == "rotate":
        assert shown_token(team, page).call("status")["caller"]["agent"] == teammate.name


def test_only_its_holder_or_an_owner_learns_a_tokens_new_secret(team, sign_in, owner, teammate):
    assert sign_in("member").get(page_of(team, owner)).status_code == 404
    assert sign_in("admin").post(page_of(team, owner) + "rotate/").status_code == 403
    assert sign_in("owner").post(page_of(team, teammate) + "rotate/").status_code == 200


def test_admin_tokens_and_agents_tokens_never_stand_in_for_each_other(team, owner):
    script = team.agent("owner", access="admin")

    assert "only under /api/admin/" in script.refusal("status")["detail"]
    assert script.request("POST", "/mcp", json={}).status_code == 401
    with pytest.raises(Unauthenticated):
        token_principal(owner.token, admin=True)
    for name, access in (script.name, TokenAccess.WRITE), (owner.name, TokenAccess.ADMIN):
        with pytest.raises(Invalid):
            tokens.limit_token(team.operator, name, tokens.Grant(access))


def test_an_admin_token_is_no_person_and_follows_its_holders_role(team):
    script = team.agent("admin", access="admin")
    principal = token_principal(script.token, admin=True)

    assert (principal.access, principal.signed_in) == (Access.ADMIN, False)
    with pytest.raises(Forbidden):
        tokens.create_token(principal, team.member("admin"), "heir", TokenAccess.ADMIN)
    change_role(team.operator, team.email("admin"), Role.VIEWER)
    assert token_principal(script.token, admin=True).access == Access.READ


def test_a_member_cannot_hold_an_admin_token(team):
    member = team.member("member")

    with pytest.raises(Forbidden):
        tokens.create_token(person_principal(member.person, team.slug), member, "script", TokenAccess.ADMIN)


def test_an_old_form_keeps_a_limit_set_since_and_asks_before_replacing_one(team, owner, sign_in):
    owner.record(repository=API)
    owner.record("Other", repository=WEB)
    client, url = sign_in(), page_of(team, owner)
    token = Token.objects.filter(team_id=team.id, name=owner.name).values_list("access", "repositories")

    def position(page):
        return re.search(r'name="position" value="(\d+)"', page.text)[1]

    old = position(client.get(url))
    sign_in("admin").post(url, {"access": "write", "repositories": API, "expires": "30"})

    assert client.post(f"{url}?page=2", {"access": "read", "position": old}).url.endswith("/tokens/?page=2")
    assert token.filter(expires_at__isnull=False).get() == ("read", [API])

    asked = client.post(url, {"access": "write", "repositories": WEB, "position": old})
    assert f"set this to {API} meanwhile" in asked.text
    assert token.get() == ("read", [API])
    client.post(url, {"access": "read", "repositories": WEB, "expires": "kept", "position": position(asked)})
    assert token.get() == ("read", [WEB])


def test_an_old_page_does_not_rotate_away_a_secret_that_was_just_made(team, owner, sign_in):
    person, page = sign_in(), page_of(team, owner)
    seen = {"position": person.get(page).wsgi_request.position}
    secret = person.post(f"{page}rotate/", seen).context["secret"]

    assert "changed this meanwhile" in person.post(f"{page}rotate/", seen, follow=True).text
    assert token_principal(secret)
