import io

import pytest
from django.core.management import call_command

from plans.actions.credentials import host_settings, remove_host_token, set_host_token
from plans.models import Credential, Watch
from plans.observers.github import GITHUB, GitHub
from streams.models import Event
from streams.refusals import Forbidden, Invalid
from streams.tenancy import in_team
from tests.support.plans import CORE, WorkedPlan, signed_in

ISSUE = f"id: fix, kind: issue, repository: {CORE}, number: 41"
LATER = "id: later, kind: task"
TOKEN = "made-up-token-for-tests"


@pytest.fixture
def plan(team, owner, github):
    return WorkedPlan(team, owner, ISSUE, f"{LATER}, needs: [fix]")


def test_the_token_is_stored_encrypted_used_at_once_and_only_for_its_team(
    team, make_team, plan, github, monkeypatch
):
    team.work()
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{TOKEN}\r\n"))
    call_command("setgithubtoken", team.slug, stdout=io.StringIO())
    team.work()
    other = make_team()
    WorkedPlan(other, other.owner, ISSUE)
    other.work()

    with in_team(team.id):
        assert TOKEN not in str(
            [*Credential.objects.values(), *Event.objects.values(), *Watch.objects.values()]
        )
    assert host_settings(team.operator, GITHUB).has_token
    remove_host_token(team.operator, GITHUB)
    team.work()
    sent = [request.headers.get("Authorization") for request in github.requests]
    assert sent == [None, f"Bearer {TOKEN}", None, None]


def test_only_an_admin_sets_the_token_and_only_a_token(team):
    with pytest.raises(Forbidden):
        set_host_token(signed_in(team), GITHUB, TOKEN)
    with pytest.raises(Invalid):
        set_host_token(signed_in(team, "admin"), GITHUB, f"Bearer {TOKEN}")

    set_host_token(signed_in(team, "admin"), GITHUB, TOKEN)

    assert host_settings(team.operator, GITHUB).set_by.person == team.email("admin")


def test_a_token_that_cannot_be_decrypted_is_said(team, plan, github):
    set_host_token(team.operator, GITHUB, TOKEN)
    with in_team(team.id):
        Credential.objects.update(encrypted="damaged")

    team.work()

    assert "STOAT_SECRET_KEY" in plan.node("fix")["reason"]


def test_a_renamed_repository_is_followed_with_the_token(team, plan, github):
    set_host_token(team.operator, GITHUB, TOKEN)
    github.serve(github.ISSUE, status=301, headers={"Location": f"{github.url}/repositories/9/issues/41"})
    github.serve("/repositories/9/issues/41", {"state": "closed", "state_reason": "completed"})

    team.work()

    assert plan.statuses()["fix"] == "done"
    assert {request.headers["Authorization"] for request in github.requests} == {f"Bearer {TOKEN}"}


def test_each_host_has_a_token_of_its_own_and_is_sent_no_other(team, plan, github, nuget):
    class OtherHost(GitHub):
        name = "other"

    WorkedPlan(team, team.owner, "id: a, kind: publish, registry: nuget, package: A, version: 1", slug="more")
    set_host_token(team.operator, OtherHost(), "token-of-another-host")
    set_host_token(team.operator, GITHUB, TOKEN)
    team.work()
    remove_host_token(team.operator, GITHUB)
    team.work()

    assert [request.headers.get("Authorization") for request in github.requests] == [f"Bearer {TOKEN}", None]
    assert {request.headers.get("Authorization") for request in nuget.requests} == {None}
    assert host_settings(team.operator, OtherHost()).has_token
