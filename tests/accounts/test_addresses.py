import re
import time

import pytest
from django.core.management import CommandError

from accounts.actions.invitations import invite
from accounts.actions.teams import add_member
from accounts.authentication import person_principal
from accounts.models import Role
from tests.support.commands import printed
from tests.support.plans import plan_text
from tests.support.teams import API
from tests.support.visitors import PASSWORD, Visitor, with_password

PAGE, ACCOUNT = "/account/address/", "/api/admin/account/"


@pytest.fixture
def member(team):
    visitor = Visitor()
    visitor.sign_in(with_password(team.member("member")))
    return visitor


def change(visitor, email, password=PASSWORD):
    return visitor.post(PAGE, {"email": email, "password": password})


def code_in(mail):
    return re.search(r"[A-Z]{4}-[A-Z]{4}", mail.get_content())[0]


def invitation(team, email):
    return invite(person_principal(team.member("owner").person, team.slug), email, Role.ADMIN, by_mail=False)[
        1
    ]


def test_tokens_and_all_that_a_person_wrote_follow_them_in_every_team(team, make_team, member, teammate):
    other, old, new = make_team(), teammate.email, team.email("new")
    add_member(other.operator, old, Role.VIEWER)
    slug, personal = teammate.record(repository=API), teammate.record("Mine alone", scope="personal")
    teammate.call("revise_memory", slug=slug, expected_version=1, body="Reworded.")
    member.post(f"/t/{team.slug}/memories/{slug}/vouch/", {"version": 2})
    teammate.call("save_plan", yaml=plan_text("id: a, kind: task"))

    change(member, new.upper())

    memory = teammate.get(slug)
    assert [memory["author"]["person"], memory["revised_by"]["person"], *memory["vouched_by"]] == [new] * 3
    assert teammate.events()[0]["actor"]["person"] == old
    assert slug in member.get(f"/t/{team.slug}/memories/", {"author": new}).text
    assert teammate.get(personal)["title"] == "Mine alone"
    assert teammate.call("get_plan", plan="ship")["author"]["person"] == new
    teammate.call("save_plan", yaml=plan_text("id: b, kind: task"))  # their own, so it needs no version
    teammate.call("refile_memory", slug=slug, scope="personal")
    assert (member.email, member.opens(team), member.opens(other)) == (new, True, True)
    assert [Visitor().sign_in(email).status_code for email in (old, new)] == [200, 302]


def test_with_mail_only_the_code_in_the_login_that_asked_changes_it(team, member, inbox, sign_in):
    old, new = member.email, team.email("new")
    page = change(member, new).url
    code = code_in(inbox[0])

    sign_in().post(page, {"code": code})
    assert "not the code" in member.post(page, {"code": "BBBB-BBBB"}).text
    assert member.email == old
    member.post(page, {"code": code.lower().replace("-", " ")})

    assert (member.email, [mail["To"] for mail in inbox]) == (new, [new, old])
    assert member.post(page, {"code": code}).url == "/account/"


def test_the_api_changes_it_for_a_login_and_never_for_a_token(team, member, inbox):
    new = team.email("new")
    body = {"email": new, "password": PASSWORD}
    assert team.agent("owner", access="admin").request("PATCH", ACCOUNT, json=body).status_code == 403
    assert member.patch(ACCOUNT, {"email": new}, "application/json").json()["field"] == "password"

    assert member.patch(ACCOUNT, body, "application/json").json()["pending_email"] == new
    done = member.post(ACCOUNT, {"code": code_in(inbox[0])}, "application/json")

    assert done.json() == {"email": new, "pending_email": None}


def test_an_address_that_is_or_was_anothers_or_is_invited_cannot_be_claimed(team, make_team, member):
    old, other = member.email, make_team()
    invitation(other, other.email("invited"))
    printed("setemail", team.member("viewer").person.email, team.email("renamed"))

    for email in other.email("owner"), other.email("invited"), team.email("viewer"):
        assert "ask whoever runs the server" in change(member, email).text
    assert "another address" in change(member, "owner@localhost").text
    assert "not your password" in change(member, team.email("free"), "a wrong guess").text
    assert [change(member, email).status_code for email in (team.email("free"), old)] == [302, 302]
    with pytest.raises(CommandError, match="has an account"):
        printed("setemail", old, other.email("owner"))


@pytest.mark.parametrize("provider", ["oidc"], indirect=True)
def test_a_claimed_address_gets_none_of_what_is_meant_for_its_holder(team, make_team, member, provider):
    other, holder = make_team(), Visitor()
    claimed = other.email("holder")
    change(member, claimed)
    invitation(other, claimed)

    provider.sign_in(holder, claimed)
    with pytest.raises(CommandError, match="never proved"):
        printed("adduser", other.slug, claimed)

    assert (holder.email, member.opens(other), "Join " in member.get("/account/").text) == (
        None,
        False,
        False,
    )
    printed("setemail", claimed, claimed)
    assert f"Join {other.slug}" in member.get("/").text


def test_an_account_from_a_copied_link_cannot_unlock_a_team_by_proving_another_address(
    team, make_team, inbox
):
    taken, taker = team.email("taken"), Visitor()
    taker.join(invitation(team, taken), password=PASSWORD)
    add_member(make_team().operator, taken, Role.OWNER)

    assert "Prove it first" in change(taker, team.email("own")).text
    assert inbox == []


@pytest.mark.parametrize("provider", ["oidc"], indirect=True)
def test_someone_with_no_password_must_have_just_signed_in(team, provider):
    visitor = Visitor()
    provider.sign_in(visitor, team.member("member").person.email)
    assert change(visitor, team.email("new")).status_code == 302

    with pytest.MonkeyPatch.context() as patch:
        later = time.time() + 600
        patch.setattr(time, "time", lambda: later)
        assert "Sign out and in again" in change(visitor, team.email("newer")).text
        # Nor may they make themselves something to enter instead.
        for page in "password/set", "two-factor/totp/activate":
            refused = visitor.post(f"/account/{page}/", {"password1": PASSWORD, "password2": PASSWORD})
            assert "Sign out and in again" in refused.text
    visitor.post("/account/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    assert Visitor().sign_in(team.email("new")).status_code == 302


def test_once_there_is_mail_a_claimed_address_gets_no_reset_link_until_it_is_confirmed(team, member, request):
    claimed = team.email("claimed")
    change(member, claimed)
    assert "unconfirmed" in member.get(f"/t/{team.slug}/settings/members/").text
    inbox = request.getfixturevalue("inbox")

    Visitor().post("/account/password/reset/", {"email": claimed})
    member.post(change(member, claimed).url, {"code": code_in(inbox[1])})
    Visitor().post("/account/password/reset/", {"email": claimed})

    assert ["#stoat_" in mail.get_content() for mail in inbox] == [False, False, True]
