import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_every_page import PHONE, serious_faults
from tests.support.clones import RETRY
from tests.support.teams import API, WEB


@pytest.fixture(autouse=True)
def words_alone(settings):
    settings.EMBEDDING_MODEL = "none"


def test_a_facet_after_a_search_gives_as_many_results_as_it_says(visit, owner, monkeypatch):
    monkeypatch.setattr("memories.views.listing.MAX_MATCHES", 4)
    for number in range(3):
        owner.record(f"Restore the cache {number}", repository=API)
    for number in range(4):  # a search of this repository alone would reach these
        owner.record(f"Restore the feed {number}", repository=API)
    owner.record("Restore the cache", repository=WEB)
    page = visit("memories/")
    page.get_by_role("searchbox").fill("restore the cache")
    expect(page).to_have_url(re.compile("q=restore"))
    facet = page.get_by_role("link", name="acme/api")
    expect(facet).to_have_text(re.compile(r"api\s+3"))
    facet.click()
    expect(page.locator("#facet-repository [aria-current]")).to_be_visible()
    expect(page.locator("#results .title")).to_have_count(3)


def test_trust_changes_on_an_open_list_with_no_event_and_no_clock(open_browser, sign_in, team, mine, owner):
    page = open_browser()
    page.context.add_cookies([sign_in().cookie])
    page.add_init_script("window.setInterval = () => {}")  # the refresh of each minute
    page.goto("./memories/")
    expect(page.locator("#connection")).to_have_text("Live")
    mine.record(RETRY)
    expect(page.locator("#facet-trust")).to_contain_text("unverified")
    events = owner.events()

    mine.sync()
    expect(page.locator("#results .badge")).to_have_text("trusted")
    team.work()
    expect(page.locator("#facet-trust")).to_contain_text("trusted")
    assert owner.events() == events


def test_ticks_outlast_live_updates_and_the_bar_acts_on_what_was_seen(visit, owner, monkeypatch):
    monkeypatch.setattr("memories.views.listing.PAGE_SIZE", 3)
    oldest, revised, unticked = (owner.record(title) for title in ("Oldest", "Revised", "Unticked"))
    page = visit("memories/?kind=gotcha")
    bar = page.get_by_role("form", name="Act on the selected")
    expect(bar).to_be_hidden()
    page.get_by_label("Select Oldest").check()
    bar.get_by_role("button", name="All").click()
    page.get_by_label("Select Unticked").uncheck()
    bar.get_by_label("Tags").fill("ci")

    owner.call("revise_memory", slug=revised, expected_version=1, body="Newer words")
    owner.record("Newest")  # which takes the oldest's place on this page
    expect(page.locator("#results")).to_contain_text("Newest")
    expect(page.locator("#memory-revised")).to_contain_text("Newer words")
    expect(page.locator("#results :checked")).to_have_count(2)
    expect(bar).to_contain_text("2 selected")
    page.set_viewport_size(PHONE)
    assert serious_faults(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    bar.get_by_label("Tags").press("Enter")
    expect(page.get_by_text("Left alone: revised.")).to_be_visible()
    expect(page).to_have_url(re.compile(r"\?kind=gotcha$"))
    assert [owner.get(slug)["tags"] for slug in (oldest, revised, unticked)] == [["ci"], [], []]
