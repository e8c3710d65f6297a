"""From a first sign-in to a first memory."""

from playwright.sync_api import expect

from accounts.actions.links import sign_in_link
from tests.support.teams import Agent

PASSWORD = "a long and unusual passphrase"


def test_the_first_owner_names_the_team_makes_a_token_and_sees_each_step_ticked(
    open_browser, starter_team, team, http
):
    page = open_browser()
    page.goto(sign_in_link("owner@localhost"))
    page.get_by_label("Your e-mail address").fill(team.email("first"))
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_label("Team name").fill("Acme Labs")
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url("**/t/acme-labs/")
    ticks = page.get_by_role("img", name="Done")
    expect(page.get_by_role("heading", name="Connect your first agent")).to_be_visible()
    expect(ticks).to_have_count(0)

    page.get_by_role("link", name="Create a token").click()
    page.get_by_label("Name").fill("laptop")
    page.get_by_role("button", name="Create token").click()
    token = page.locator(".command code").first.inner_text()
    expect(page.get_by_text(f"stoat login {http.base_url}")).to_be_visible()
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_role("link", name="Manage laptop")).to_be_visible()
    assert token not in page.content()

    page.get_by_role("link", name="Overview").click()
    expect(ticks).to_have_count(1)
    agent = Agent(http, "laptop", team.email("first"), token, None)
    agent.call("status")
    expect(ticks).to_have_count(2)
    agent.record("The tests run with make test")
    expect(ticks).to_have_count(3)
    expect(page.get_by_role("link", name="The tests run with make test")).to_be_visible()
    note = {"title": "Deploys need the VPN", "body": "Always.", "kind": "gotcha", "scope": "global"}
    agent.call("import_memories", steps=[{"type": "MemoryRecorded", "arguments": note}])
    expect(ticks).to_have_count(4)


def test_an_invitation_link_lets_one_person_in_once(visit, open_browser, team):
    page = visit("settings/members/")
    page.get_by_label("E-mail address").fill(team.email("invited"))
    page.get_by_role("button", name="Make an invitation link").click()
    link = page.locator(".command code").inner_text()

    invited = open_browser()
    invited.goto(link)
    invited.get_by_label("Choose a password").fill(PASSWORD)
    invited.get_by_role("button", name="Join the team").click()
    expect(invited.get_by_role("heading", name="Overview")).to_be_visible()

    latecomer = open_browser()
    latecomer.goto(link)
    expect(latecomer.get_by_role("heading", name="Not Found")).to_be_visible()


def test_signing_out_in_one_tab_takes_the_team_off_the_other(visit, owner):
    page = visit()
    other = page.context.new_page()
    other.goto("./memories/")
    other.locator(".menu summary").click()
    other.get_by_role("button", name="Sign out").click()
    other.wait_for_url("**/account/login/**")
    owner.record("Recorded after signing out")
    page.wait_for_url("**/account/login/**")
