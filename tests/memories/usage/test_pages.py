"""Usage, ratings and reports on the dashboard, and in the review of a caller with no checkout."""

import re

from tests.support.teams import API, WEB


def test_a_vouch_from_an_old_page_settles_no_later_report(team, owner, sign_in):
    slug, me = owner.record(repository=API), sign_in("member")
    url = f"/t/{team.slug}/memories/{slug}/"

    def vouch_from(page):
        latest = re.search(r'/vouch/">.*?name="latest" value="(.*?)"', page, re.DOTALL)[1]
        me.post(url + "vouch/", {"version": 1, "latest": latest})
        return bool(owner.get(slug)["vouched_by"]), bool(owner.get(slug).get("reported_wrong"))

    for note in ("First", "Second"):
        old_page = me.get(url).text
        owner.call("rate_memory", slug=slug, verdict="wrong", note=note)
        assert vouch_from(old_page) == (False, True)
    assert vouch_from(me.get(url).text) == (True, False)


def test_a_person_rates_from_the_page_which_shows_usage_and_counts_as_opened(team, owner, sign_in):
    slug, me = owner.record(repository=API), sign_in("member")
    url = f"/t/{team.slug}/memories/{slug}/"
    owner.call("recall", query="clean cache", repository=API)
    owner.call("report_usage", repository=API, route="fixed", slugs=[slug])
    me.get(url)
    me.get(url, headers={"HX-Request": "true"})  # a live page, which refreshes itself
    for _ in range(2):
        me.post(url + "rate/", {"verdict": "helped", "version": 1})
    team.work()

    page = sign_in("viewer").get(url).text

    for shown in ("recall 1", "<dd>1 time</dd>", "1 helped, 0 irrelevant", "1 failed command that then"):
        assert shown in page
    assert 'name="verdict"' not in page
    owner.call("revise_memory", slug=slug, expected_version=1, body="Mended")
    assert me.post(url + "rate/", {"verdict": "wrong", "version": 1}).status_code == 409
    assert owner.get(slug)["usage"]["wrong"] == 0


def test_a_report_is_in_review_with_its_note_until_a_person_dismisses_what_they_saw(team, owner, sign_in):
    slug, me = owner.record(repository=API), sign_in("member")
    url, review = f"/t/{team.slug}/memories/{slug}/", f"/t/{team.slug}/review/"
    me.post(url + "rate/", {"verdict": "wrong", "note": "<b>Not since May</b>", "version": 1})

    for page in (url, review):
        assert "&lt;b&gt;Not since May" in me.get(page).text
    [seen] = owner.get(slug)["reported_wrong"]
    owner.call("rate_memory", slug=slug, verdict="wrong", note="Later")
    me.post(url + "dismiss-reports/", {"latest": seen["at"], "version": 1})

    assert [report["note"] for report in owner.get(slug)["reported_wrong"]] == ["Later"]
    assert me.get(review).context["counts"]["wrong"] == 1


def test_review_memories_lists_reports_for_the_repository_until_they_are_settled(owner, teammate):
    slugs = [
        owner.record("Api", repository=API),
        owner.record("For all"),
        owner.record("Web", repository=WEB),
    ]
    for slug in slugs:
        teammate.call("rate_memory", slug=slug, verdict="wrong", note=f"About {slug}")

    def listed(**arguments):
        memories = owner.call("review_memories", **arguments)["memories"]
        return [memory["reported_wrong"][0]["note"] for memory in memories]

    assert listed(repository=API) == ["About api", "About for-all"]
    assert listed(after="0-api") == ["About for-all", "About web"]
    actions = [{"action": "confirm"}, {"action": "revise", "body": "New"}, {"action": "archive"}]
    items = [
        {"slug": slug, "expected_version": 1, **action} for slug, action in zip(slugs, actions, strict=True)
    ]
    owner.call("settle_memories", items=items)
    assert listed() == []
