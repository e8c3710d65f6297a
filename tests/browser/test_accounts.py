"""Invitations, tokens and sign-ins, where a page once said what was not so."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from accounts.actions.invitations import invite
from accounts.actions.teams import change_role, remove_member
from accounts.authentication import person_principal
from accounts.models import Role, Token
from tests.support.visitors import OTHER_PASSWORD, Visitor, link_in, with_password


def invitation(team, email, sender="owner"):
    return invite(person_principal(team.member(sender).person, team.slug), email, Role.MEMBER)[1]


def test_each_of_two_invitations_open_in_two_tabs_joins_the_team_that_it_names(visit, team, make_team):
    first = visit()
    tabs = {make_team(): first, make_team(): first.context.new_page()}
    for inviting, tab in tabs.items():
        tab.goto(invitation(inviting, team.email("owner")))
        expect(tab.get_by_role("heading", name=f"Join {inviting.slug}")).to_be_visible()

    for inviting, tab in tabs.items():
        tab.get_by_role("button", name="Join the team").click()
        expect(tab.locator(".menu summary")).to_have_text(inviting.slug)


def test_a_newcomers_second_tab_joins_its_own_team_after_the_first_has_signed_them_in(
    open_browser, team, make_team
):
    first, other = open_browser(), make_team()
    second = first.context.new_page()
    for inviting, tab in (team, first), (other, second):
        tab.goto(invitation(inviting, team.email("new")))
        tab.get_by_label("Choose a password").fill(OTHER_PASSWORD)
    first.get_by_role("button", name="Join the team").click()
    expect(first.locator(".menu summary")).to_have_text(team.slug)

    second.get_by_role(
        "button", name="Join the team"
    ).click()  # from before the sign-in, so it is shown again
    expect(second.get_by_label("Choose a password")).to_have_count(0)
    second.get_by_role("button", name="Join the team").click()

    expect(second.locator(".menu summary")).to_have_text(other.slug)


@pytest.mark.parametrize("provider", ["oidc"], indirect=True)
def test_an_invitee_who_uses_single_sign_on_first_is_in_the_team(chromium, server_url, team, provider):
    provider.email, provider.verified = team.email("new"), True
    invitation(team, provider.email)
    with chromium.new_page() as page:
        page.goto(f"{server_url}/account/login/")
        page.get_by_role("button", name="Continue with").click()

        expect(page.locator(".menu summary")).to_have_text(team.slug)


def test_the_pages_say_which_tokens_and_invitations_do_not_work(visit, team):
    viewers, old = team.agent("viewer", access="read", name="reader"), team.agent(name="old")
    invitation(team, team.email("new"), sender="admin")
    change_role(team.operator, team.email("admin"), Role.MEMBER)

    page = visit(f"settings/tokens/{viewers.principal.actor.token}/")
    page.get_by_label("Access").select_option("write")
    page.get_by_role("button", name="Save limits").click()
    expect(page.get_by_text(f"It cannot write while {viewers.email} is a viewer")).to_be_visible()
    expect(page.get_by_text("only reads while its holder is a viewer")).to_be_visible()

    page.get_by_role("link", name="Manage old").click()
    Token.objects.filter(id=old.principal.actor.token).update(expires_at=timezone.now())
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Rotate").click()
    expect(page.get_by_text("old has expired")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.get_by_text("Save a later expiry first")).to_be_visible()
    expect(page.get_by_role("button", name="Rotate")).to_have_count(0)

    page.goto("./settings/members/")
    expect(page.get_by_role("listitem").filter(has_text=team.email("new"))).to_contain_text("no longer works")


def test_a_removed_member_loses_their_vouch_and_their_open_settings_tab(visit, team, owner):
    slug = owner.record()
    page = visit(f"memories/{slug}/", "admin")
    page.get_by_role("button", name="Vouch", exact=True).click()
    expect(page.get_by_text("Vouched by")).to_be_visible()
    page.goto("./settings/members/")
    expect(page.locator("#connection")).to_have_text("Live")
    page.get_by_label("E-mail address").fill("half@typed")

    remove_member(team.operator, team.email("admin"))

    expect(page.get_by_text("There is no such team")).to_be_visible()
    assert owner.get(slug)["vouched_by"] == []


def test_a_password_that_is_reset_after_too_many_attempts_works(open_browser, team, inbox):
    email, page = with_password(team.member("owner")), open_browser()
    for _ in range(5):
        Visitor().sign_in(email, "a wrong guess")
    assert "Too many failed" in Visitor().sign_in(email).text

    page.goto("/account/password/reset/")
    page.get_by_label("Email").fill(email)
    page.keyboard.press("Enter")
    page.wait_for_url("**/reset/done/")
    page.goto(link_in(inbox[0].get_content()))
    page.get_by_label("New password").fill(OTHER_PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()

    assert Visitor().sign_in(email, OTHER_PASSWORD).status_code == 302
