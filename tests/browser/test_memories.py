import re

from playwright.sync_api import expect

from tests.support.teams import API, WEB


def titles(page):
    return page.locator("#results .title")


def test_an_agents_memory_appears_without_a_reload(visit, owner):
    page = visit("memories/")
    page.evaluate("window.sameDocument = true")
    owner.record("Restore needs a clean cache")
    expect(titles(page)).to_have_text(["Restore needs a clean cache"])
    assert page.evaluate("window.sameDocument")


def test_a_page_catches_up_after_losing_its_connection(open_browser, sign_in, owner):
    page = open_browser()
    page.context.add_cookies([sign_in().cookie])
    page.add_init_script(
        "window.WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this } }"
    )
    page.goto("./memories/")
    expect(page.locator("#connection")).to_have_text("Live")
    page.context.set_offline(True)
    page.evaluate("socket.close()")
    expect(page.locator("#connection")).to_have_text("Reconnecting…")
    owner.record("Recorded while the page was away")
    page.context.set_offline(False)
    expect(titles(page)).to_have_text(["Recorded while the page was away"])
    expect(page.locator("#connection")).to_have_text("Live")


def test_search_follows_typing_and_facets_are_kept_in_the_address(visit, owner):
    owner.record("Restore needs a clean cache", repository=API, tags=["ci"])
    owner.record("Restore the database from a dump", repository=WEB, kind="how-to")
    owner.record("Invoices have no gaps", repository=API)
    page = visit()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(page.locator("#connection")).to_have_text("Live")
    page.keyboard.type("restor")
    expect(titles(page)).to_have_count(2)
    expect(page).to_have_url(re.compile(r"\?q=restor$"))
    expect(page.locator("#facet-repository a")).to_have_text([re.compile(r"api\s+1"), re.compile(r"web\s+1")])

    owner.record("Restore is slow on Mondays", repository=API)
    expect(titles(page)).to_have_count(3)
    expect(page.get_by_role("searchbox")).to_be_focused()

    page.keyboard.press("ArrowDown")
    page.keyboard.press("j")
    expect(titles(page).nth(1)).to_be_focused()

    page.get_by_role("link", name="acme/api").click()
    expect(titles(page)).to_have_count(2)
    page.get_by_role("link", name="ci 1").click()
    expect(titles(page)).to_have_text(["Restore needs a clean cache"])
    page.reload()
    expect(titles(page)).to_have_text(["Restore needs a clean cache"])
    expect(page.get_by_role("searchbox")).to_have_value("restor")
    page.get_by_role("searchbox").fill("invoices")
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()


def test_a_person_writes_edits_and_reads_the_history_by_keyboard(visit, team, owner):
    page = visit("memories/")
    page.keyboard.press("c")
    page.get_by_label("Filed under").select_option(label="The whole team")
    page.get_by_label("Title").fill("The port")
    page.get_by_label("Body").fill("Postgres listens on **5432**.")
    expect(page.locator("#preview strong")).to_have_text("5432")
    page.keyboard.press("Control+Enter")
    page.wait_for_url("**/memories/the-port/")
    page.keyboard.press("e")
    page.get_by_label("Body").fill("Postgres listens on **5433**.")
    page.get_by_role("button", name="Save memory").click()
    page.get_by_role("link", name="History").click()
    expect(page.locator("#version-2 h2")).to_contain_text(f"{team.email('owner')} revised it")
    expect(page.locator("#version-2 .removed mark")).to_have_text("5432")
    expect(page.locator("#version-2 .added mark")).to_have_text("5433")
    assert owner.get("the-port")["body"] == "Postgres listens on **5433**."


def test_an_edit_conflict_keeps_the_persons_text(visit, owner):
    slug = owner.record(body="First")
    page = visit(f"memories/{slug}/edit/")
    page.get_by_label("Body").fill("Mine")
    owner.call("revise_memory", slug=slug, expected_version=1, body="Theirs")
    page.get_by_role("button", name="Save memory").click()
    expect(page.get_by_role("alert")).to_contain_text("changed the same lines while you were editing")
    expect(page.locator(".diff .removed")).to_contain_text("Theirs")
    expect(page.get_by_label("Body")).to_have_value("Mine")
    assert owner.get(slug)["body"] == "Theirs"
    page.get_by_role("button", name="Save memory").click()
    expect(page.get_by_role("article")).to_have_text("Mine")


def test_a_person_links_a_memory_that_they_search_for(visit, owner):
    slug, other = owner.record("Retries back off"), owner.record("Webhooks arrive twice")
    page = visit(f"memories/{slug}/link/")
    page.get_by_label("This memory").select_option("explains")
    with page.expect_response(re.compile("q=webhooks")):
        page.get_by_role("searchbox").fill("webhooks")
    expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    page.get_by_label("Webhooks arrive twice").check()
    page.get_by_role("button", name="Link").click()
    expect(page.get_by_role("complementary")).to_contain_text("Explains Webhooks arrive twice")
    assert [link["target"] for link in owner.get(slug)["links"]] == [other]


def test_review_is_worked_down_to_nothing(visit, sample, owner):
    page = visit("review/")
    expect(page.locator("#review-retry-ceiling")).to_contain_text("billing/retries.py#backoff")
    page.get_by_role("link", name="Supersede").click()
    page.get_by_label("Title").fill("Retries have no ceiling")
    page.get_by_role("button", name="Save memory").click()

    page.get_by_role("link", name="Contradictions").click()
    page.locator(".pair > *", has_text="Every merge").get_by_role("button", name="Keep this one").click()
    page.get_by_role("link", name="Duplicates").click()
    page.get_by_role("button", name="They differ").click()
    expect(page.get_by_text("Nothing to review here")).to_be_visible()
    assert set(page.locator(".tabs .count").all_inner_texts()) == {"0"}
    assert owner.get("retry-ceiling")["superseded_by"] == ["retries-have-no-ceiling"]
    assert owner.get("deploy-on-weekdays")["superseded_by"] == ["deploy-on-merge"]


def test_a_viewer_is_offered_no_change_and_is_refused_one(visit, team, owner):
    slug = owner.record()
    page = visit(f"memories/{slug}/", role="viewer")
    expect(page.get_by_role("article")).to_be_visible()
    expect(page.locator("main form, main .button")).to_have_count(0)
    assert page.goto(f"./memories/{slug}/edit/").status == 403
    expect(page.get_by_text("This needs write access")).to_be_visible()
    [csrf] = [cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "stoat_csrf"]
    refused = page.request.post(f"./memories/{slug}/archive/", headers={"X-CSRFToken": csrf})
    assert (refused.status, "This needs write access" in refused.text()) == (403, True)
    assert owner.get(slug)["version"] == 1


def test_typing_that_back_restores_does_not_overwrite_a_revision_made_meanwhile(visit, owner):
    slug = owner.record(body="First")
    page = visit(f"memories/{slug}/edit/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Body").fill("Mine")
    page.get_by_role("link", name="Cancel").click()
    expect(page.get_by_role("article")).to_have_text("First")
    owner.call("revise_memory", slug=slug, expected_version=1, body="Theirs")
    page.go_back()
    expect(page.get_by_label("Body")).to_have_value("Mine")
    page.get_by_role("button", name="Save memory").click()
    expect(page.locator(".diff .removed")).to_contain_text("Theirs")
    assert owner.get(slug)["body"] == "Theirs"

    page.get_by_role("button", name="Save memory").click()
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Restore version 2").click()
    expect(page.get_by_role("article")).to_have_text("Theirs")


def test_archiving_is_refused_with_a_revision_made_since_the_memory_was_read(visit, owner):
    slug = owner.record(body="Wrong")
    page = visit(f"memories/{slug}/")
    page.get_by_role("link", name="Archive").click()
    page.get_by_label("Reason").fill("It is wrong")
    owner.call("revise_memory", slug=slug, expected_version=1, body="Mended")
    page.reload()
    page.get_by_role("button", name="Archive").click()
    expect(page.locator(".diff .added")).to_contain_text("Mended")
    assert not owner.get(slug)["archived"]


def test_an_admin_unticks_a_row_of_a_recovery(visit, owner, teammate):
    for title in ("Spoiled", "Improved"):
        teammate.call("revise_memory", slug=owner.record(title), expected_version=1, body="Theirs")
    teammate.record("Planted")
    page = visit(f"settings/recovery/?token={teammate.name}&since=2020-01-01")
    page.get_by_role("checkbox", name="Improved").uncheck()
    page.get_by_role("button", name="Undo the ticked changes").click()
    expect(page.get_by_text("Archived 1 memory, and restored 1.")).to_be_visible()
    assert [owner.get(slug)["body"] for slug in ("spoiled", "improved")] == ["Spoiled", "Theirs"]
