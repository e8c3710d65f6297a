from urllib.parse import urlencode

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.pages import LISTS, team_pages
from tests.support.plans import WorkedPlan

PHONE = {"width": 360, "height": 740}
SETTINGS = [
    "settings/members/",
    "settings/tokens/",
    "settings/audit/",
    "settings/recovery/?token=api-agent&since=2020-01-01",
]
MORE_SETTINGS = [
    "settings/repositories/",
    "settings/github/",
    "settings/notifications/",
    "settings/redact/",
    "settings/team/",
    "/account/",
]
HOSTILE = "\"'></textarea></title><script>ran()</script><img src=x onerror=ran()><i data-injected>"
HOSTILE_MARKDOWN = f"""{HOSTILE}

[link](javascript:ran()) <javascript:ran()> ![{HOSTILE}](https://images.example.com/a.png "{HOSTILE}")

```python {HOSTILE}
{HOSTILE}
```
"""


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [
        (page.url, fault["id"], fault["nodes"][0]["html"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


def faults_wide_and_narrow(page, paths):
    """Axe reads each page in one look, by turns wide in light and narrow in dark. Each must fit a phone."""
    wide, faults = page.viewport_size, []
    for turn, path in enumerate(paths):
        page.emulate_media(color_scheme="dark" if turn % 2 else "light")
        page.set_viewport_size(PHONE if turn % 2 else wide)
        assert page.goto(path if path.startswith("/") else f"./{path}").ok, path
        faults += serious_faults(page)
        page.set_viewport_size(PHONE)
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            faults.append((path, "is wider than a phone"))
    return faults


def test_a_full_team_has_no_serious_accessibility_fault_and_fits_a_phone(visit, sample):
    assert faults_wide_and_narrow(visit(), [*sample, *SETTINGS, *MORE_SETTINGS]) == []


def test_nor_has_an_empty_team_or_the_way_in(visit, open_browser):
    assert faults_wide_and_narrow(visit(), LISTS) == []
    assert faults_wide_and_narrow(open_browser(), ["/account/login/"]) == []


def test_script_in_every_text_field_stays_text(visit, team):
    agent = team.agent(name=HOSTILE[:60], session=HOSTILE)
    said = {
        "title": HOSTILE,
        "body": HOSTILE_MARKDOWN,
        "tags": [HOSTILE[:64]],
        "anchors": ["<i data-injected>.py"],
    }
    slug, other, gone = (agent.record(**said, slug=name) for name in ("hostile", "other", "gone"))
    agent.call("revise_memory", slug=slug, expected_version=1, body=f"{HOSTILE_MARKDOWN} {HOSTILE} payment")
    agent.call("link_memories", slug=slug, relation="contradicts", target=other)
    agent.call("archive_memory", slug=gone, reason=HOSTILE)
    agent.call("confirm_memory", slug=agent.record(HOSTILE, slug="unanchored"), reason=HOSTILE)
    words = {"title": HOSTILE, "description": HOSTILE_MARKDOWN}
    plan = WorkedPlan(
        team,
        agent,
        {"id": "task", "kind": "task", **words},
        {"id": "gate", "kind": "gate", "run": HOSTILE, **words},
        {"id": "go", "kind": "decision", "question": HOSTILE, "options": [HOSTILE, "no"], **words},
    )
    claim = plan.claim("task")
    plan.call("report_node", "task", claim=claim, note=HOSTILE, pull_requests=[HOSTILE])
    asked = plan.call("ask_person", "task", claim=claim, question=HOSTILE)["id"]
    plan.answer(asked, HOSTILE, reason=HOSTILE)

    page = visit()
    page.expose_function("ran", lambda: ran.append(page.url))
    ran, paths = [], team_pages(team, slug, plan.slug, ["task", "gate", "go", asked])
    recovery = f"settings/recovery/?{urlencode({'session': HOSTILE, 'since': '2020-01-01'})}"
    for path in [
        *paths,
        recovery,
        f"memories/{gone}/history/",
        f"memories/?q={HOSTILE}&tag={HOSTILE}",
        *SETTINGS,
    ]:
        assert page.goto(f"./{path}").ok, path
        assert (
            page.locator("[data-injected], [onerror], main script, main img, [href^=javascript]").count() == 0
        ), path
    page.goto(f"./memories/{slug}/")
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(page.get_by_role("article")).to_contain_text(HOSTILE)
    page.goto("./memories/-/new/")
    page.get_by_label("Body").fill(HOSTILE_MARKDOWN)
    expect(page.locator("#preview")).to_contain_text(HOSTILE)
    assert ran == []
