"""Forms that are sent twice, after the sign-in has ended, or over someone else's edit."""

import re
from itertools import combinations

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from accounts.actions.links import sign_in_link
from accounts.actions.logins import request_login
from accounts.models import Token
from tests.support.plans import WorkedPlan, plan_text
from tests.support.teams import API, Agent
from tests.support.visitors import PASSWORD, with_password

ONCE = "sent more than once, and counted once"
TASK = "id: build, kind: task"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def press_twice(page, name):
    """As in a double click, the server acts on the first press and the browser never shows the answer."""

    def drop_answer(route):
        route.fetch(max_redirects=0)
        route.fulfill(status=204)

    page.route(
        lambda url: True,
        lambda route: drop_answer(route) if route.request.method == "POST" else route.fallback(),
    )
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_role("button", name=name, exact=True).first.click(no_wait_after=True)
    page.unroute_all()
    press(page, name)
    expect(page.get_by_text(ONCE)).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def end_sign_in(page):
    [key] = [cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "stoat_login"]
    Session.objects.filter(pk=key).delete()


def sign_in_with_password(page, team):
    page.get_by_label("Email").fill(team.email("owner"))
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def test_a_tag_and_an_agents_sentence_are_both_kept_and_an_overlap_is_a_choice(visit, owner):
    slug = owner.record("Imports", body="See __init__.py.")
    page = visit(f"memories/{slug}/edit/")
    page.get_by_label("Tags").fill("[wip], ops")
    owner.call("revise_memory", slug=slug, expected_version=1, body="See __init__.py. It is empty.")
    press(page, "Save memory")
    expect(page.get_by_text(f"{owner.email} via {owner.name} changed meanwhile")).to_be_visible()
    expect(page.get_by_role("article")).to_have_text("See __init__.py. It is empty.")
    assert owner.get(slug)["tags"] == ["[wip]", "ops"]

    page.goto("./memories/")
    expect(page.locator("#results")).to_contain_text("See __init__.py. It is empty.")

    page.goto(f"./memories/{slug}/edit/")
    page.get_by_label("Title").fill("Imports of the package")
    page.get_by_label("Body").fill("Mine")
    owner.call("revise_memory", slug=slug, expected_version=3, body="Theirs", kind="todo")
    press(page, "Save memory")
    expect(page.get_by_role("alert")).to_contain_text(f"{owner.name} changed the same lines")
    expect(page.get_by_label("Kind")).to_have_value("todo")
    press(page, "Keep their version")
    expect(page.get_by_role("article")).to_have_text("Theirs")
    assert [owner.get(slug)[name] for name in ("title", "kind")] == ["Imports of the package", "todo"]


def test_a_plan_keeps_what_both_editors_did_and_offers_their_side_of_an_overlap(visit, team, owner):
    plan = WorkedPlan(team, owner, TASK)
    page = visit("plans/ship/edit/")
    page.get_by_label("Plan, in YAML").fill(
        plan_text(f"{TASK}, title: Mine").replace("nodes:", "title: Ship\nnodes:")
    )
    plan.save(f"{TASK}, title: Theirs")
    press(page, "Save plan")
    expect(page.get_by_role("alert")).to_contain_text(owner.name)
    press(page, "Keep their version")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Ship")
    assert plan.node("build")["title"] == "Theirs"


@pytest.mark.parametrize("provider", ["oidc"], indirect=True)
def test_a_draft_is_back_after_each_way_of_signing_in(chromium, server_url, team, owner, provider):
    provider.email, provider.verified = with_password(team.member("owner")), True
    slug = owner.record()

    def by_link():
        page.goto(sign_in_link(provider.email))
        press(page, "Sign in")

    ways = {
        "password": lambda: sign_in_with_password(page, team),
        "link": by_link,
        "provider": lambda: page.get_by_role("button", name="Continue with").click(),
    }
    with chromium.new_page() as page:
        page.goto(f"{server_url}/t/{team.slug}/memories/{slug}/")
        sign_in_with_password(page, team)
        for way, sign_in in ways.items():
            page.get_by_role("link", name="Edit").click()
            page.get_by_label("Tags").fill(way)
            end_sign_in(page)
            page.get_by_label("Body").fill(f"Typed before the {way}")
            expect(page.locator("#toast")).to_contain_text("Your sign-in has ended")  # the preview found out
            press(page, "Save memory")
            expect(page.get_by_text("what you entered will be back")).to_be_visible()
            sign_in()
            expect(page.get_by_label("Body")).to_have_value(f"Typed before the {way}")
            press(page, "Save memory")
            expect(page.get_by_role("article")).to_have_text(f"Typed before the {way}")
            assert owner.get(slug)["tags"] == [way]


def test_a_double_click_or_a_reload_acts_once_and_the_secret_still_works(visit, open_browser, team, http):
    page = visit("settings/tokens/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Name").fill("laptop")
    page.get_by_role("button", name="Create token").dblclick(delay=10)
    expect(page.get_by_role("heading", name="Copy the token laptop")).to_be_visible()
    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name="Manage laptop").click()
    press(page, "Rotate")
    secret = page.locator(".command code").first.inner_text()
    page.reload()
    expect(page.get_by_text(ONCE)).to_be_visible()
    expect(page.locator(".command code").first).to_have_text(secret)
    assert Agent(http, "laptop", team.email("owner"), secret, None).call("status")

    page.goto(f"./settings/tokens/approve/{request_login('desktop', '')[0].code}/")
    press_twice(page, "Approve")
    assert sorted(Token.objects.filter(team_id=team.id).values_list("name", flat=True)) == [
        "desktop",
        "laptop",
    ]

    page.goto("./settings/members/")
    page.get_by_label("E-mail address").fill(team.email("invited"))
    press_twice(page, "Make an invitation link")
    invited = open_browser()
    invited.goto(page.locator(".command code").inner_text())
    invited.get_by_label("Choose a password").fill(PASSWORD)
    press_twice(invited, "Join the team")
    expect(invited.get_by_role("heading", name="Overview")).to_be_visible()


def test_without_scripts_an_answer_counts_once_survives_a_sign_in_and_returns_to_its_page(
    open_browser, team, owner
):
    plan = WorkedPlan(
        team,
        owner,
        *(f"id: d{number}, kind: decision, question: Go, options: [yes, no]" for number in range(27)),
    )
    with_password(team.member("owner"))
    page = open_browser(java_script_enabled=False)
    page.goto("./inbox/?page=2")
    sign_in_with_password(page, team)
    press_twice(page, "yes")
    expect(page).to_have_url(re.compile(r"/inbox/\?page=2$"))
    assert len(plan.events("DecisionAnswered")) == 1

    page.get_by_label("Why").fill("The audit is over")
    end_sign_in(page)
    press(page, "yes")
    sign_in_with_password(page, team)
    expect(page.get_by_label("Why")).to_have_value("The audit is over")
    press(page, "yes")
    expect(page).to_have_url(re.compile(r"/inbox/\?page=2$"))


def test_acting_on_page_three_of_review_stays_there(visit, team, owner):
    for slug, target in combinations([owner.record(f"Claim {number}") for number in range(11)], 2):
        owner.call("link_memories", slug=slug, relation="contradicts", target=target)
    with_password(team.member("owner"))
    page = visit("review/?show=contradictions&page=3")
    press(page, "They agree: keep both")
    expect(page.locator(".pagination")).to_contain_text("41–54 of 54")

    end_sign_in(page)
    press(page, "Keep this one")
    sign_in_with_password(page, team)
    press(page, "Send it now")
    expect(page.locator(".pagination")).to_contain_text("41–4")


def test_enter_in_the_link_search_searches(visit, owner):
    slug = owner.record("Retries back off")
    owner.record("Retries are logged")
    page = visit(f"memories/{slug}/link/")
    page.get_by_label("Retries are logged").check()
    with page.expect_request(re.compile(r"\?q=")) as sent:
        page.get_by_role("searchbox").press("Enter")
    assert sent.value.method == "GET"
    assert owner.get(slug)["links"] == []


def test_a_sentence_is_refused_as_an_alias(visit, owner):
    owner.record(repository=API)
    page = visit(f"settings/repositories/{API}/")
    page.get_by_label("New alias").fill("not a repo")
    page.get_by_label("New alias").press("Enter")
    expect(page.locator(".errorlist")).to_contain_text("Must be a remote URL")
