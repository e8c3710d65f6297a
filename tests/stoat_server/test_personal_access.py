"""Walks every operation, page and admin route as those who must not see someone's personal memories."""

import re
from datetime import UTC, datetime

import pytest

from accounts.actions.tokens import create_token, rotate_token
from accounts.authentication import person_principal
from accounts.models import TokenAccess
from stoat_client.fingerprints import Source, Target, take_baseline
from stoat_server.tasks import run_maintenance
from streams.operations import registry
from tests.stoat_server.access_table import CHECKOUT, OPERATIONS, World
from tests.stoat_server.admin_table import ADMIN_ROUTES
from tests.stoat_server.page_table import TEAM_PAGES
from tests.stoat_server.test_access import by_name
from tests.stoat_server.test_page_access import METHODS, address
from tests.support.plans import COMMIT
from tests.support.sockets import events_socket, next_event
from tests.support.teams import API, Agent, Refused

PRIVATE = "zqmine"  # in every part of the personal memories but the one slug that others try
SLUG = "tried"
SINCE = datetime(2020, 1, 1, tzinfo=UTC).isoformat()


@pytest.fixture
def world(team, settings):
    """With a member's personal memories: revised, anchored, linked, alike, and in a session."""
    settings.EMBEDDING_MODEL = "none"
    world, me = World(team), team.teammate.in_session(f"{PRIVATE}-session")
    fingerprints = take_baseline(Target(PRIVATE), Source(PRIVATE, b"")).to_json()
    baseline = {"repository": API, "anchors": [{"target": PRIVATE, "fingerprints": fingerprints}]}
    mine = {"scope": "personal", "tags": [PRIVATE], "applies_to": [PRIVATE], "repository": API}
    world.shared = world.memory()
    me.record(f"thing {PRIVATE}", slug=SLUG, anchors=[PRIVATE], baselines=[baseline], **mine)
    me.call("revise_memory", slug=SLUG, expected_version=1, body=f"{PRIVATE} thing", reason=PRIVATE)
    twin = me.record(f"thing {PRIVATE}", **mine)
    me.call("link_memories", slug=twin, relation="contradicts", target=world.shared)
    me.call("link_memories", slug=SLUG, relation="supersedes", target=world.shared)
    [wanted] = team.teammate.call("report_checkout", **CHECKOUT)["wanted"]
    world.anchor = wanted["id"]
    findings = {world.anchor: {"state": "changed", "changed_uses": [f"{PRIVATE}-use"]}}
    team.teammate.call("report_team_view", repository=API, branch="main", commit=COMMIT, findings=findings)
    team.work()
    return world


def own_view(team):
    return team.teammate.get(SLUG, include_history=True)


def test_no_operation_shows_or_changes_anothers_personal_memory(team, world):
    before, world.caller = own_view(team), team.owner
    aimed = {"slug": SLUG, "target": SLUG, "anchors": [world.anchor], "session": f"{PRIVATE}-session"}
    for name, use in OPERATIONS.items():
        operation, arguments = registry.OPERATIONS[name], use.arguments(world)
        assert PRIVATE not in by_name(team.owner, operation, arguments)[1], name
        for field in arguments.keys() & aimed.keys():
            status, text = by_name(team.owner, operation, use.arguments(world) | {field: aimed[field]})
            assert PRIVATE not in text, name
            assert status == 404 or field == "anchors", (name, field, text)

    assert own_view(team)["history"] == before["history"]
    assert (
        team.owner.get(world.shared).items() >= {"superseded_by": [], "contradicts": [], "links": []}.items()
    )
    with events_socket(team.owner, after=0) as socket:
        assert [next_event(socket)["data"]["slug"] for _ in range(2)] == [world.shared, "thing-2"]


def test_no_page_or_admin_route_shows_anothers_personal_memory(team, world, sign_in):
    client, world.caller = sign_in("owner"), team.member("owner")
    token = str(team.teammate.principal.actor.token)
    queries = [{}, {"q": "thing"}, {"token": token, "since": SINCE}, {"slug": SLUG}]
    for route, page in (TEAM_PAGES | ADMIN_ROUTES).items():
        if "memories/<slug>" in route:
            for method in filter(lambda method: getattr(page, method), METHODS):
                response = getattr(client, method)(address(route, team=team.slug, slug=SLUG), {"version": 3})
                assert response.status_code in (404, 422), (route, method)
        if page.get:
            url = address(route, team=team.slug, **page.path(world))
            for query in queries if re.search("memories/$|recovery|redact", route) else [{}]:
                assert PRIVATE not in client.get(url, query).text, (route, query)
    for shown in ("drifted", "contradictions", "duplicates"):
        assert PRIVATE not in client.get(f"/t/{team.slug}/review/", {"show": shown}).text
    assert PRIVATE in sign_in("member").get(f"/t/{team.slug}/review/").text
    assert "Only you" in sign_in("member").get(f"/t/{team.slug}/memories/{SLUG}/").text


def test_counts_leave_out_anothers_personal_memories(team, world, sign_in):
    overview = sign_in("owner").get(f"/t/{team.slug}/").context
    listing = sign_in("owner").get(f"/t/{team.slug}/memories/").context

    assert (overview["total"], sum(overview["to_review"].values()), len(overview["events"])) == (1, 0, 1)
    assert [(option.value, option.number) for option in listing["facets"]["scope"]] == [("repository", 1)]
    assert team.owner.call("briefing", repository=API)["total_memories"] == 1
    assert team.owner.call("list_sessions")["sessions"] == []
    assert team.owner.call("get_team_view", repository=API)["unreported"] == []
    alike = team.owner.call(
        "record_memory", title=f"thing {PRIVATE}", body="thing", kind="todo", scope="global"
    )
    assert (alike["slug"], [one["slug"] for one in alike["similar"] if one["slug"] != world.shared]) == (
        f"thing-{PRIVATE}",
        [],
    )


def test_redaction_cuts_a_secret_from_personal_memories_and_says_nothing_of_them(team, world):
    admin, url = team.agent("owner", access="admin"), f"/api/admin/teams/{team.slug}/redactions/"

    def preview(**leak):
        return admin.request("POST", url + "preview/", json=leak)

    assert preview(slug=SLUG).status_code == 404
    assert preview(secret=PRIVATE).json()["detail"] == preview(secret="zqnowhere").json()["detail"]
    quoting = team.owner.record("Quote", body=f"{PRIVATE} thing")
    found = preview(secret=f"{PRIVATE} thing").json()
    assert (found["cut_from"], found["unlisted"]) == ([f"memory {quoting}"], 0)
    order = {"secret": f"{PRIVATE} thing", "reason": "Leak", "receipt": found["receipt"], "wait": 0}
    job = admin.request("POST", url, json=order).json()["job"]["id"]
    run_maintenance(team.id)

    assert (
        admin.request("GET", f"/api/admin/teams/{team.slug}/jobs/{job}/").json()["result"]["cut_events"] == 1
    )
    assert own_view(team)["body"] == "REDACTED"


def test_a_token_whose_secret_an_owner_obtained_does_not_reach_personal_memories(team, world):
    def agent(secret):
        return Agent(team.http, "", "", secret, None)

    owner, member = (person_principal(team.member(role).person, team.slug) for role in ("owner", "member"))
    made = agent(create_token(owner, team.member("member"), "made", TokenAccess.WRITE)[1])
    rotated = agent(rotate_token(owner, team.agent().name)[1])

    for borrowed in (made, rotated):
        assert borrowed.refusal("get_memory", slug=SLUG)["status"] == 404
        assert PRIVATE not in str(borrowed.events())
    with pytest.raises(Refused, match="stoat login"):
        made.record(scope="personal")
    assert agent(rotate_token(member, "made")[1]).get(SLUG)
