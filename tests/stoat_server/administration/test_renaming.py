"""A repository or a person takes a new name, or a member leaves, and what names them follows."""

import json
from importlib import import_module

from accounts.actions.teams import add_member, remove_member
from accounts.models import Role
from memories.models import Memory
from streams.postgres.connection import execute
from streams.tenancy import in_team
from tests.support.clones import RETRY
from tests.support.commands import printed
from tests.support.plans import plan_text
from tests.support.sockets import events_socket, next_event
from tests.support.teams import API, WEB

NEW = "github.com/acme-labs/service"


def test_a_repository_takes_its_new_name_with_its_memories_trust_plans_limits_and_exports(
    team, admin, owner, mine, outsider, sign_in
):
    slug = mine.record(RETRY)
    mine.sync()
    team.work()
    limited = team.agent(repositories=[API], session="s")
    limited.call("save_plan", yaml=plan_text(f"id: fix, kind: task, repository: {API}"))
    limited.call("claim_node", plan="ship", node="fix")
    before = owner.get(slug)

    renamed = admin.call("POST", "repositories/rename/", repository=API, name=f"https://{NEW}.git")

    assert renamed == admin.call("POST", "repositories/rename/", repository=API, name=NEW) == {"name": NEW}
    after = limited.get(slug)
    assert (after["repository"], after["version"], after["trust"]) == (NEW, before["version"], "trusted")
    for spelling in API, NEW:
        assert (
            limited.call("recall", query="retry attempts", repository=spelling)["results"][0]["slug"] == slug
        )
    assert limited.call("status")["limited_to"] == [NEW]
    assert limited.call("get_plan", plan="ship")["nodes"][0]["repository"] == NEW
    assert "NodeClaimed" in [event["type"] for event in limited.events()]
    assert slug in sign_in().get(f"/t/{team.slug}/memories/", {"repository": NEW, "trust": "trusted"}).text
    exported = limited.call("export_memories", repository=NEW)["memories"]
    assert API not in json.dumps(exported)
    assert exported[0]["history"][0]["arguments"]["anchors"] == [RETRY]
    outsider.call("import_memories", steps=exported[0]["history"])
    assert outsider.get(slug)["repository"] == NEW
    commit = mine.push({"other.txt": "x"})  # from a clone that still has the old remote
    mine.sync()
    assert (owner.get(slug)["judged"]["commit"], mine.get(slug)["trust"]) == (commit, "trusted")


def test_the_page_and_the_command_rename_but_never_onto_another_repository(team, admin, owner, sign_in):
    owner.record(repository=API), owner.record("Other", repository=WEB)
    person, page = sign_in("admin"), f"/t/{team.slug}/settings/repositories/{API}/"

    assert "fold it" in person.post(page, {"action": "rename", "name": WEB}).text
    assert (
        person.post(page, {"action": "rename", "name": NEW}).url
        == person.get(page).url
        == page.replace(API, NEW)
    )
    printed("renamerepository", team.slug, NEW, API)

    listed = [
        (found["name"], found["aliases"], found["memories"]) for found in admin.call("GET", "repositories/")
    ]
    assert listed == [(API, [NEW], 1), (WEB, [], 1)]


def test_a_redaction_brings_back_no_old_name_and_no_ended_vouch(team, admin, owner, sign_in):
    def vouch(slug):
        sign_in("member").post(
            f"/t/{team.slug}/memories/{slug}/vouch/", {"version": owner.get(slug)["version"]}
        )

    def redact(secret):
        receipt = admin.call("POST", "redactions/preview/", secret=secret)["receipt"]
        admin.call("POST", "redactions/", secret=secret, receipt=receipt, reason="Leak", wait=0)
        team.work()
        assert secret not in owner.get(slug)["body"]

    slug = owner.record("Keys", body="They are first-made-up and second-made-up.", repository=API)
    other = owner.record("Another")
    vouch(slug)
    remove_member(team.operator, team.email("member"))
    printed("setemail", owner.email, team.email("new"))
    printed("renamerepository", team.slug, API, NEW)

    redact("first-made-up")

    memory = owner.get(slug)
    assert (memory["repository"], memory["author"]["person"], memory["vouched_by"]) == (
        NEW,
        team.email("new"),
        [],
    )
    add_member(team.operator, team.email("member"), Role.MEMBER)
    vouch(other)
    redact("second-made-up")
    assert owner.get(other)["vouched_by"] == [team.email("member")]


def test_an_open_subscription_follows_its_repository_to_the_new_name(team, owner):
    owner.record(repository=API)
    with events_socket(owner, repository=API) as socket:
        printed("renamerepository", team.slug, API, NEW)
        slug = owner.record("After the rename", repository=NEW)

        assert next_event(socket)["data"]["slug"] == slug


def test_recovery_knows_that_a_vouch_was_withdrawn_under_a_new_address(team, admin, owner, teammate, sign_in):
    slug, person = owner.record(body="Good"), sign_in("admin")
    teammate.call("revise_memory", slug=slug, expected_version=1, body="Bad")
    person.post(f"/t/{team.slug}/memories/{slug}/vouch/", {"version": 2})
    printed("setemail", team.email("admin"), team.email("new"))
    person.post(f"/t/{team.slug}/memories/{slug}/withdraw-vouch/", {"version": 3})

    admin.call("POST", "recovery/", token=teammate.name, since="2020-01-01T00:00Z")

    assert owner.get(slug)["body"] == "Good"


def test_an_upgrade_ends_the_vouches_that_a_replay_would(team, owner, sign_in):
    slug, roles = owner.record(), ["owner", "admin", "member"]

    def vouch(role):
        sign_in(role).post(f"/t/{team.slug}/memories/{slug}/vouch/", {"version": owner.get(slug)["version"]})

    for role in roles:
        vouch(role)
    for role in roles[1:]:
        remove_member(team.operator, team.email(role))
    vouch("member")  # who has joined again
    with in_team(team.id):
        Memory.objects.update(vouched_by=[team.email(role) for role in roles])  # as 0.1.0 left it
        execute(import_module("memories.migrations.0023_vouches_of_removed_members").END_VOUCHES, {})

    assert owner.get(slug)["vouched_by"] == [team.email("owner"), team.email("member")]


def test_links_and_open_forms_follow_a_repositorys_new_name(team, admin, owner, sign_in):
    person, home = sign_in(), f"/t/{team.slug}/"
    filed, moved = owner.record("Filed there", repository=API), owner.record("To be moved", scope="global")
    admin.call("POST", "repositories/rename/", repository=API, name=NEW)

    assert filed in person.get(f"{home}memories/", {"repository": API}).text
    person.post(f"{home}memories/{moved}/refile/", {"place": f"repository:{API}", "version": 1})
    assert owner.get(moved)["repository"] == NEW
    token = {"access": "write", "repositories": [API]}
    refused = person.post(f"{home}settings/tokens/", token)  # shown again, it must keep its limit
    assert refused.context["form"]["repositories"].value() == [NEW]
    made = person.post(f"{home}settings/tokens/", {**token, "name": "limited"})
    assert made.context["token"].repositories == [NEW]
