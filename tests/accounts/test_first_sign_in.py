"""From owner@localhost in `starter` to a person and a team with names of their own."""

import uuid

from accounts import starter
from accounts.actions.links import sign_in_link
from accounts.actions.tokens import create_token
from accounts.models import Person
from stoat_server.hosting.up.starter import ensure_starter_team
from stoat_server.hosting.up.welcome import welcome
from streams.tenancy.principal import Principal
from tests.support.commands import printed
from tests.support.teams import Agent
from tests.support.visitors import PASSWORD, Visitor, link_in, with_password


def answers(**changes):
    name = f"acme-{uuid.uuid4().hex[:8]}"
    return {"email": f"owner@{name}.example.com", "password": PASSWORD, "slug": name, **changes}


def after_a_restart():
    ensure_starter_team()
    return "\n".join(welcome())


def test_a_refused_answer_changes_nothing_and_a_restart_after_good_ones_brings_no_starter_back(
    starter_team, team
):
    link, visitor, given = link_in(after_a_restart()), Visitor(), answers()
    for bad in {"slug": team.slug}, {"email": team.email("owner")}, {"password": "short"}, {"slug": "!!"}:
        assert set(visitor.open_link(link, **given | bad).context["form"].errors) == set(bad)
    assert (visitor.email, Person.objects.filter(email=starter.OWNER).exists()) == (None, True)

    visitor.open_link(link, **given)

    assert visitor.get("/").url == f"/t/{given['slug']}/"
    assert Visitor().sign_in(given["email"]).status_code == 302
    assert not any(word in after_a_restart() for word in ("starter", "localhost", "link", "createtoken"))
    assert not Person.objects.filter(email=starter.OWNER).exists()


def test_an_owner_who_is_still_the_starter_after_an_upgrade_is_asked_at_their_next_sign_in(
    starter_team, http
):
    member, visitor, given = starter_team.memberships.get(), Visitor(), answers()
    agent = Agent(
        http, "laptop", "", create_token(Principal.server(starter_team.pk), member, "laptop")[1], None
    )
    slug = agent.record()
    visitor.sign_in(with_password(member))
    page = visitor.get("/").url
    assert page in visitor.get("/t/starter/").text
    assert "not your password" in visitor.post(page, given | {"password": "a wrong guess"}).text

    visitor.post(page, given)

    assert (visitor.email, visitor.get(page).url) == (given["email"], "/")
    assert (agent.call("status")["team"], agent.get(slug)["author"]["person"]) == (
        given["slug"],
        given["email"],
    )


def test_the_operator_may_name_either_first_and_is_still_given_a_link_that_works(starter_team):
    given, visitor = answers(), Visitor()
    printed("renameteam", "starter", given["slug"])
    assert "starter" not in after_a_restart()
    assert "slug" not in visitor.open_link(sign_in_link(starter.OWNER)).context["form"].fields

    visitor.open_link(link_in(printed("setemail", starter.OWNER, given["email"])), password=PASSWORD)

    assert visitor.email == given["email"]
