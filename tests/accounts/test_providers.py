"""GitHub, GitLab and OpenID Connect, against a provider on this machine."""

import pytest

from accounts.actions.invitations import invite
from accounts.authentication import person_principal
from accounts.models import Person, Role
from stoat_server.sign_in_providers import providers_from
from tests.support.visitors import PASSWORD, Visitor, code_from, with_password


def test_a_member_signs_in_by_a_verified_address_and_later_by_the_same_account(team, provider):
    email, first, later = with_password(team.member("member")), Visitor(), Visitor()
    assert "Continue with" in first.get("/account/login/").text

    provider.sign_in(first, email.upper())
    provider.sign_in(later, team.email("renamed"))

    assert (first.email, later.email) == (email, email)
    assert Visitor().sign_in(email).status_code == 302


@pytest.mark.parametrize(("who", "verified"), [("owner", False), ("stranger", True)])
def test_an_unverified_or_unknown_address_opens_no_account(team, provider, who, verified):
    visitor = Visitor()

    answer = provider.sign_in(visitor, team.email(who), verified)

    assert ("need an invitation" in answer.text, visitor.email) == (True, None)
    assert not Person.objects.filter(email=team.email("stranger")).exists()


def test_an_invitee_joins_through_a_provider_with_no_password(team, provider):
    owner, newcomer = person_principal(team.member("owner").person, team.slug), Visitor()
    page = newcomer.open_link(invite(owner, team.email("new"), Role.MEMBER)[1]).url

    assert provider.sign_in(newcomer, team.email("new"), next=page).url == page
    newcomer.post(page)

    assert newcomer.opens(team)
    assert newcomer.get("/account/two-factor/totp/activate/").status_code == 200


def test_proving_an_address_at_a_provider_ends_a_password_that_another_may_have_set(team, provider):
    owner, taker, holder = person_principal(team.member("owner").person, team.slug), Visitor(), Visitor()
    taker.join(invite(owner, team.email("new"), Role.MEMBER)[1], password=PASSWORD)

    provider.sign_in(holder, team.email("new"))

    assert (holder.email, taker.email) == (team.email("new"), None)


def test_a_provider_does_not_stand_in_for_a_second_factor(team, provider):
    email, owner, visitor = with_password(team.member("owner")), Visitor(), Visitor()
    owner.sign_in(email)
    key = owner.turn_on_two_factor()

    asked = provider.sign_in(visitor, email)

    assert visitor.email is None
    visitor.post(asked.url, {"code": code_from(key, 1)})
    assert visitor.email == email


def test_a_person_connects_an_account_under_another_address(team, provider):
    email, owner, later = with_password(team.member("owner")), Visitor(), Visitor()
    owner.sign_in(email)
    owner.post("/account/reauthenticate/", {"password": PASSWORD})

    provider.sign_in(owner, team.email("private"), process="connect")
    provider.sign_in(later, team.email("private"))

    assert later.email == email
    assert "Disconnect" in owner.get("/account/providers/").text


@pytest.mark.parametrize("provider", ["gitlab"], indirect=True)
def test_the_user_with_the_same_number_at_another_gitlab_is_a_stranger(team, provider, settings):
    member, stranger = Visitor(), Visitor()
    assert "Continue with GitLab" in member.get("/account/login/").text
    provider.sign_in(member, team.email("owner"))
    provider.url = provider.url.replace("127.0.0.1", "localhost")
    variables = {"STOAT_GITLAB_CLIENT_ID": "stoat", "STOAT_GITLAB_CLIENT_SECRET": "hush"}
    settings.SOCIALACCOUNT_PROVIDERS = providers_from(variables, f"{provider.url}/gitlab")

    answer = provider.sign_in(stranger, team.email("stranger"))

    assert (member.email, stranger.email) == (team.email("owner"), None)
    assert "need an invitation" in answer.text
    assert member.get("/account/providers/").status_code == 200


def test_a_provider_that_is_down_gets_a_page_that_says_so(team, provider):
    provider.down, visitor = True, Visitor()

    answer = provider.sign_in(visitor, team.email("owner"))

    assert ("did not answer" in answer.text, visitor.email) == (True, None)
