from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from streams.log.wakeups import parked_count
from tests.support.plans import CONSOLE, CORE, WorkedPlan, plan_text
from tests.support.waiting import wait_until

BUILD = "id: build, kind: task"
GO = "id: go, kind: decision, question: 'Ship it?', options: [yes, no], proceed_on: [yes], needs: [build]"
SHIP = "id: ship, kind: task, needs: [go]"

# Headless Chromium shows no notification, so the page's calls are recorded instead.
RECORD_NOTIFICATIONS = """
window.notified = [];
window.Notification = class {
  static permission = "granted";
  constructor(title, { body }) { notified.push([title, body]) }
  close() {}
};
"""


def test_a_decision_notifies_a_person_whose_answer_wakes_a_parked_agent(visit, team, owner):
    plan = WorkedPlan(team, owner, BUILD, GO, SHIP)
    page = visit("inbox/")
    page.add_init_script(RECORD_NOTIFICATIONS)
    page.reload()
    plan.complete("build")
    expect(page.get_by_role("link", name="Inbox")).to_have_text("Inbox 1")
    assert page.evaluate("notified") == [["ship: a decision is waiting", "Ship it?"]]

    with ThreadPoolExecutor() as pool:
        pages_parked = parked_count()
        parked = pool.submit(plan.call, "await_node", "ship", timeout=50)
        wait_until(lambda: parked_count() > pages_parked or parked.done())
        page.get_by_label("Why").fill("The tests are green")
        assert not parked.done()
        page.get_by_role("button", name="yes").click()
        woken = parked.result()
    assert woken["ready"]
    assert [(one["answer"], one["reason"]) for one in woken["answers"]] == [("yes", "The tests are green")]
    expect(page.get_by_role("heading", name="Nothing waits on a person")).to_be_visible()


def test_typing_outlasts_every_live_update(visit, team, owner):
    first = WorkedPlan(team, owner, "id: go, kind: decision, question: 'Which name?'", slug="first")
    page = visit("inbox/")
    answer = page.locator("section", has_text="Which name?").get_by_label("Your answer")
    answer.press_sequentially("Half a tho")
    WorkedPlan(team, owner, "id: go, kind: decision, question: 'Which colour?'", slug="second")
    expect(page.get_by_role("heading", name="Which colour?")).to_be_visible()
    first.answer("go", "Stoat", proceeds=True)
    expect(page.get_by_role("link", name="Inbox")).to_have_text("Inbox 1")
    page.keyboard.type("ught")
    expect(answer).to_have_value("Half a thought")

    page.locator("section", has_text="Which name?").get_by_role("button", name="Proceed").click()
    expect(page.get_by_role("alert")).to_contain_text("has already answered")
    expect(page.get_by_role("definition")).to_have_text("Half a thought")


def test_an_answer_goes_to_the_question_that_was_read_though_another_arrives(visit, team, owner):
    plan = WorkedPlan(team, owner, BUILD, "id: go, kind: decision, question: 'Ship?', options: [Ship, Hold]")
    claim = plan.claim("build")
    page = visit("plans/ship/")
    panel = page.locator("#node")
    plan.call("ask_person", "build", claim=claim, question="Drop v1?", options=["yes", "no"])
    expect(page.locator("#box-build-q1")).to_be_visible()
    expect(page.locator("#node-title")).to_have_text("Ship?")

    panel.get_by_label("Hold").check()
    page.keyboard.press("Enter")
    panel.get_by_label("Why").press_sequentially("Not yet")
    plan.call("ask_person", "build", claim=claim, question="Drop v2?")
    expect(page.locator("#box-build-q2")).to_be_visible()
    expect(page.locator("#node-title")).to_have_text("Ship?")
    expect(panel.locator("form")).to_have_count(1)
    panel.get_by_role("button", name="Stop").click()

    expect(panel).to_contain_text("The answer is 'Hold', which stops it.")
    assert plan.node("go")["evidence"]["reason"] == "Not yet"
    assert plan.statuses() == {
        "build-q1": "waiting",
        "build-q2": "waiting",
        "build": "waiting",
        "go": "failed",
    }


def test_a_no_that_lands_while_a_person_types_is_shown_before_their_yes_counts(visit, team, owner):
    plan = WorkedPlan(team, owner, BUILD, GO)
    plan.complete("build")
    page = visit("plans/ship/")
    page.get_by_label("Why").press_sequentially("Looks fine")
    plan.answer("go", "no", reason="The backup is not verified")
    expect(page.locator("#box-go")).to_contain_text("failed")

    page.get_by_role("button", name="yes").click()

    expect(page.get_by_role("alert")).to_contain_text("The backup is not verified")
    expect(page.get_by_label("Why")).to_have_value("Looks fine")
    assert plan.statuses()["go"] == "failed"


def test_back_puts_no_old_draft_under_a_question_that_has_changed(visit, team, owner):
    decision = "id: go, kind: decision, question: 'Which name?'"
    plan = WorkedPlan(team, owner, decision)
    page = visit("plans/ship/")
    page.get_by_label("Your answer").press_sequentially("Seven")
    page.get_by_role("link", name="Sessions").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sessions")
    plan.save_as_person(plan_text(decision.replace("name", "table")))

    page.go_back()

    expect(page.locator("#node-title")).to_have_text("Which table?")
    expect(page.get_by_label("Your answer")).to_have_value("")


def test_back_into_the_plan_editor_does_not_overwrite_an_edit_made_since(visit, team, owner):
    plan = WorkedPlan(team, owner, BUILD)
    page = visit("plans/ship/edit/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Plan, in YAML").fill(plan_text(BUILD, "id: mine, kind: task"))
    page.get_by_role("link", name="Sessions").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sessions")
    plan.save(BUILD, "id: theirs, kind: task")

    page.go_back()
    page.get_by_role("button", name="Save plan").click()

    expect(page.get_by_text(f"{owner.name} changed meanwhile")).to_be_visible()
    assert plan.statuses() == {"build": "ready", "theirs": "ready", "mine": "ready"}


def test_a_click_does_not_land_on_a_decision_that_has_just_moved_under_it(visit, team, owner):
    decisions = (
        f"id: {key}, kind: decision, question: '{key}?', options: [yes, no]" for key in ("keep", "drop")
    )
    plan = WorkedPlan(team, owner, *decisions)
    page = visit("inbox/")
    page.context.new_cdp_session(page).send(
        "Animation.setPlaybackRate", {"playbackRate": 0}
    )  # stops the clock
    aim = page.get_by_role("button", name="yes").first.bounding_box()
    plan.answer("keep", "yes")
    expect(page.get_by_role("heading", level=2)).to_have_text(["drop?"])
    assert page.get_by_role("button", name="yes").bounding_box() == aim
    assert page.evaluate("({x, y}) => document.elementFromPoint(x + 9, y + 9).tagName", aim) != "BUTTON"


def test_the_graph_is_live_and_tells_observed_from_asserted(visit, team, owner):
    owner.record("Build with the cache off", scope="global")
    plan = WorkedPlan(
        team, owner, f"{BUILD}, title: Build", "id: tests, kind: gate, run: make test, needs: [build]"
    )
    page = visit("plans/ship/?node=build")
    build, tests = page.locator("#box-build a"), page.locator("#box-tests a")
    expect(tests).to_contain_text("blocked")
    claim = plan.claim("build")
    expect(page.locator("#node")).to_contain_text("owner-agent")
    plan.call("report_node", "build", claim=claim, note="It compiles", done=True)
    plan.run_gate("tests", repository=None)
    expect(tests).to_contain_text("reported by the client that observed it")
    expect(build).to_contain_text("asserted")
    expect(tests).to_have_css("border-top-style", "solid")
    expect(build).to_have_css("border-top-style", "dashed")
    expect(page.locator("#reports")).to_contain_text("It compiles")
    expect(page.locator("#recalled")).to_contain_text("Build with the cache off")
    tests.click()
    expect(page.locator("#evidence")).to_contain_text("make test")
    expect(page.locator("#evidence")).to_contain_text(f"the client of {team.email('owner')} via owner-agent")
    expect(tests).to_be_focused()
    page.go_back()
    expect(page.locator("#node-title")).to_have_text("Build")


def test_the_editor_numbers_a_long_plan_and_goes_to_its_error_on_a_phone_too(visit):
    nodes = [f"id: n{number}, kind: task, title: 😀 {'long ' * 30}" for number in range(1000)]
    text = plan_text(*nodes).replace("  - {id: n900,", "\t- {id: n900,")
    page = visit("plans/-/new/", viewport={"width": 360, "height": 740}, has_touch=True)
    editor, mark = page.get_by_label("Plan, in YAML"), page.locator(".gutter mark")
    expect(page.locator(".gutter")).to_have_text("1 2 3 4 5 6 7")
    editor.evaluate("(field, text) => field.value = text", text)
    page.get_by_role("button", name="Save plan").click()

    expect(mark).to_have_text("903")
    expect(mark).to_be_in_viewport()
    expect(page.get_by_text("Line 903: is indented with a tab")).to_be_in_viewport()
    expect(editor).to_be_focused()
    assert editor.evaluate("field => field.value.slice(field.selectionStart)").startswith("\t- {id: n900,")
    place = mark.bounding_box()
    editor.press("ArrowUp")
    page.mouse.click(150, place["y"] + place["height"] / 2)
    assert editor.evaluate("field => field.value.slice(0, field.selectionStart)").count("\n") == 902
    editor.press("Enter")
    expect(mark).to_have_count(0)
    expect(page.locator(".gutter")).to_contain_text("1004")


def test_one_number_in_two_repositories_is_two_links_and_a_phone_lists_the_nodes(visit, team, owner):
    nodes = (f"id: {key}, kind: task, repository: {name}" for key, name in (("a", CORE), ("b", CONSOLE)))
    plan = WorkedPlan(team, owner.in_session("monday"), *nodes)
    for key in "ab":
        plan.call("report_node", key, claim=plan.claim(key), note="Opened", pull_requests=[44])
    page = visit("plans/ship/")
    expect(page.locator("#box-b")).to_contain_text("acme/console")
    expect(page.locator("#node-list")).to_be_hidden()

    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator(".graph")).to_be_hidden()
    page.locator("#node-list").get_by_role("link", name="acme/console").click()
    expect(page.locator("#node")).to_contain_text(CONSOLE)
    page.locator("#reports").get_by_role("link", name="owner-agent").first.click()

    for name in (CORE, CONSOLE):
        link = page.get_by_label("About this session").get_by_role("link", name=f"{name}#44")
        expect(link).to_have_attribute("href", f"https://{name}/pull/44")
