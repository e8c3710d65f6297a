import re

import pytest

from plans.actions.stream import append_to_node
from plans.events import NodeObserved
from plans.queries import access_board
from plans.references import references
from streams.tenancy import writing
from tests.support.plans import COMMIT, CONSOLE, CORE, WorkedPlan


@pytest.mark.parametrize(
    ("repository", "reported", "link"),
    [
        (CORE, "#44", f"https://{CORE}/pull/44"),
        (CORE, "acme/console#9", f"https://{CONSOLE}/pull/9"),
        ("", f"https://me:word@{CONSOLE}/pull/9/files?x=1", f"https://{CONSOLE}/pull/9"),
        ("gitlab.com/a/b/c", "!7", "https://gitlab.com/a/b/c/-/merge_requests/7"),
        ("gitlab.com/a/b/c", "a/b/d!7", "https://gitlab.com/a/b/d/-/merge_requests/7"),
        (CORE, "https://gitlab.com/a/b/-/merge_requests/7", "https://gitlab.com/a/b/-/merge_requests/7"),
        ("codeberg.org/a/b", "7", "https://codeberg.org/a/b/pulls/7"),
        ("", "44", None),
        ("example.com/a/b", "44", None),
        (CORE, "https://example.com/a/b/pull/1", None),
        (CORE, "javascript:ran()#1", None),
        (CORE, "see the other one#1", None),
    ],
)
def test_a_pull_request_links_only_to_an_address_built_for_a_known_host(repository, reported, link):
    assert next(iter(references(repository, pull_requests=[reported]).links.values()), None) == link


def test_numbers_in_a_journal_keep_their_repository_and_kind_and_are_listed_once(team, owner):
    plan = WorkedPlan(
        team,
        owner.in_session("monday"),
        f"id: a, kind: pr, repository: {CORE}",
        f"id: b, kind: pr, repository: {CONSOLE}",
        f"id: c, kind: issue, repository: {CORE}",
    )
    plan.call("report_node", "a", claim=plan.claim("a"), note="Up", pull_requests=[f"https://{CORE}/pull/44"])
    plan.call("report_node", "b", claim=plan.claim("b"), note="Up", number=44)
    plan.call("report_node", "c", claim=plan.claim("c"), note="Up", number=45)

    journal = owner.call("get_journal", session="monday")

    assert [journal["links"][name] for name in journal["pull_requests"] + journal["issues"]] == [
        f"https://{CORE}/pull/44",
        f"https://{CONSOLE}/pull/44",
        f"https://{CORE}/issues/45",
    ]


def test_evidence_links_to_commits_checks_releases_and_sessions(team, owner, sign_in, settings):
    settings.RELEASE_PAGES = {"npm": "https://packages.example.com/{package}/v/{version}"}
    plan = WorkedPlan(
        team,
        owner.in_session("monday"),
        f"id: task, kind: task, repository: {CORE}",
        f"id: ci, kind: gate, repository: {CORE}, checks: main",
        "id: out, kind: publish, registry: npm, package: '@acme/core', version: 7.0.0",
        f"id: bug, kind: issue, repository: {CORE}, number: 41",
    )
    plan.call("report_node", "task", claim=plan.claim("task"), note="Done", commits=[COMMIT], done=True)
    with writing(team.id):
        board = access_board(team.operator, plan.slug)
        for key, evidence in {
            "ci": {"ref": "main", "commit": COMMIT, "checks": 3},
            "out": {"version": "7.0.0"},
            "bug": {"url": "javascript:ran()"},
        }.items():
            append_to_node(team.operator, board, NodeObserved(node=key, state="done", evidence=evidence))
    client = sign_in("viewer")

    def links(page, after):
        text = client.get(f"/t/{team.slug}/{page}").text.partition(after)[2]
        return set(re.findall('<a class="link[^>]* href="([^"]+)"', text))

    commit = f"https://{CORE}/commit/{COMMIT}"
    session = f"/t/{team.slug}/sessions/{owner.principal.actor.token}/?session=monday"
    assert links("plans/ship/?node=task", 'id="evidence"') == {commit, session}
    assert links("plans/ship/?node=ci", 'id="evidence"') == {commit, f"{commit}/checks"}
    assert links("plans/ship/?node=out", 'id="evidence"') == {
        "https://packages.example.com/@acme/core/v/7.0.0"
    }
    assert links("plans/ship/?node=bug", 'id="node"') == {f"https://{CORE}/issues/41"}
    assert links("", 'class="activity"') >= {commit, session}
