from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.db import DatabaseError, IntegrityError, connection

from memories.models import Link, Memory
from streams.models import TeamRow
from streams.tenancy import in_team, writing

READ_BEFORE_A_TEAM_IS_KNOWN = {
    "streams_loghead",
    "accounts_membership",
    "accounts_token",
    "accounts_invitation",
}


def rows(sql, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else cursor.rowcount


def test_the_serving_role_cannot_bypass_row_level_security(services):
    assert rows("SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user") == [
        (False, False)
    ]


def test_every_table_of_team_content_is_under_forced_row_level_security(services):
    guarded = rows(
        "SELECT relname FROM pg_class JOIN pg_policy ON polrelid = pg_class.oid "
        "WHERE relrowsecurity AND relforcerowsecurity"
    )
    with_a_team = {
        model._meta.db_table
        for model in apps.get_models()
        if issubclass(model, TeamRow) or any(field.name == "team" for field in model._meta.fields)
    }

    assert with_a_team - {name for (name,) in guarded} == READ_BEFORE_A_TEAM_IS_KNOWN


def test_sql_with_no_filter_sees_one_team_inside_it_and_nothing_outside(team, outsider):
    team.owner.record("Ours")
    outsider.record("Theirs")

    with in_team(team.id):
        assert rows("SELECT title FROM memories_memory") == [("Ours",)]
    assert rows("SELECT title FROM memories_memory") == []


def test_a_query_outside_a_team_fails_loudly(services):
    with pytest.raises(RuntimeError, match="in_team"):
        Memory.objects.count()


def test_a_row_cannot_be_handed_to_another_team(team, outsider):
    team.owner.record()
    theirs = outsider.principal.team_id

    with pytest.raises(DatabaseError, match="row-level security"), writing(team.id):
        rows("UPDATE memories_memory SET team_id = %s", theirs)


def test_a_foreign_key_cannot_reach_into_another_team(team, outsider):
    team.owner.record()
    outsider.record()
    ours, theirs = team.owner.events()[0]["stream"], outsider.events()[0]["stream"]

    with pytest.raises(IntegrityError, match="link_target"), writing(team.id):
        Link.objects.create(team_id=team.id, source_id=ours, relation="explains", target_id=theirs)


def test_interleaved_writes_from_two_teams_never_cross(owner, outsider):
    agents = {"ours": owner, "theirs": outsider}
    titles = [f"{side} {number}" for number in range(50) for side in agents]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda title: agents[title.split()[0]].record(title), titles))

    for side, agent in agents.items():
        assert {event["data"]["title"] for event in agent.events()} == {f"{side} {n}" for n in range(50)}


def test_another_teams_slug_answers_exactly_as_one_that_does_not_exist(owner, outsider):
    own = outsider.record("Own")
    calls = [
        ("get_memory", {"slug": "secret"}),
        ("revise_memory", {"slug": "secret", "expected_version": 1, "body": "x"}),
        ("link_memories", {"slug": own, "relation": "explains", "target": "secret"}),
    ]
    before = [outsider.refusal(name, **arguments) for name, arguments in calls]

    owner.record("Secret")

    assert [outsider.refusal(name, **arguments) for name, arguments in calls] == before
    assert {problem["status"] for problem in before} == {404}
    assert outsider.record("Secret") == "secret"
