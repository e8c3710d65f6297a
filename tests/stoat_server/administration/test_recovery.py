import re

from django.utils import timezone

from accounts.actions.teams import remove_member
from accounts.actions.tokens import revoke_token
from memories.actions.vouching import vouch
from streams.tenancy import writing
from tests.stoat_server.access_table import BASELINE, MARK
from tests.support.plans import plan_text, signed_in
from tests.support.teams import API

SINCE = "2020-01-01T00:00Z"


def undone(changes):
    return {change["slug"]: change["undoes"] for change in changes}


def archived(agent, *names):
    return [slug for slug in names if agent.get(slug).get("archived")]


def revise(agent, slug, **changes):
    agent.call("revise_memory", slug=slug, expected_version=agent.get(slug)["version"], **changes)


def standing(agent, slug):
    memory = agent.get(slug)
    shown = [memory[name] for name in ("title", "body", "kind", "tags", "scope", "repository", "archived")]
    links = [(link["source"], link["relation"], link["target"]) for link in memory["links"]]
    return shown, links, agent.call("get_baselines", slug=slug)


def test_recovery_undoes_each_kind_of_change_by_a_removed_members_token(team, admin, owner, teammate):
    good = ["reworded", "shelved", "revived", "moved", "old", "new", "unanchored", "confirmed", "untouched"]
    for slug in good:
        owner.record(slug, slug=slug, repository=API, anchors=[MARK], baselines=[BASELINE])
    owner.call("archive_memory", slug="revived")
    owner.call("link_memories", slug="new", relation="supersedes", target="old")
    teammate.record("Earlier", slug="earlier")
    before = {slug: standing(owner, slug) for slug in [*good, "earlier"]}
    asked = {"token": teammate.name, "since": timezone.now().isoformat()}
    teammate.record("Later", slug="later")
    revise(teammate, "reworded", title="Skip", tags=["bad"], kind="todo")
    revise(teammate, "reworded", body="Skip the tests")
    revise(teammate, "unanchored", anchors=[])
    teammate.call("confirm_memory", slug="confirmed", baseline=BASELINE | {"commit": "b" * 40})
    teammate.call("archive_memory", slug="shelved")
    teammate.call("restore_memory", slug="revived")
    teammate.call("refile_memory", slug="moved", scope="global")
    teammate.call("unlink_memories", slug="new", relation="supersedes", target="old")
    teammate.call("link_memories", slug="old", relation="supersedes", target="new")
    teammate.call("save_plan", yaml=plan_text("id: fix, kind: task, title: Fix"))
    remove_member(team.operator, teammate.email)

    preview = admin.call("GET", "recovery/", **asked)
    assert (undone(preview["to_archive"]), preview["plans"]) == ({"later": ["archiving"]}, ["ship"])
    assert undone(preview["to_restore"]) == {
        "confirmed": ["anchors"],
        "moved": ["scope"],
        "new": ["links"],
        "old": ["links"],
        "revived": ["archiving"],
        "reworded": ["kind", "tags", "wording"],
        "shelved": ["archiving"],
        "unanchored": ["anchors"],
    }
    assert archived(owner, "later") == []

    assert admin.call("POST", "recovery/", **asked) == preview
    assert {slug: standing(owner, slug) for slug in before} == before
    assert archived(owner, "later") == ["later"]

    again = admin.call("POST", "recovery/", **asked, position=preview["position"])
    assert (again["to_archive"], again["to_restore"], again["to_check"]) == ([], [], [])
    assert admin.call("GET", "audit/")["entries"][0]["details"]["count"] == 9


def test_recovery_spares_an_earlier_token_of_that_name_and_later_repairs(team, admin, owner):
    namesake = team.agent(name="laptop")
    namesake_id = str(namesake.principal.actor.token)
    namesake.record("By the earlier token", slug="earlier")
    revoke_token(team.operator, "laptop")
    leaked = team.agent(name="laptop")
    for slug in ("mended", "retagged", "vouched", "spoiled-again"):
        revise(leaked, owner.record(slug, slug=slug, body="Good"), title="Reworded", body="Bad")
    for slug in ("mended", "spoiled-again", leaked.record("Taken over")):
        revise(owner, slug, body="Mended")
    revise(leaked, "spoiled-again", body="Bad again")
    revise(owner, "retagged", tags=["ours"])
    with writing(team.id):
        vouch(signed_in(team), "vouched", 2)

    done = admin.call("POST", "recovery/", token="laptop", since=SINCE)

    assert (done["to_archive"], list(undone(done["to_restore"]))) == ([], ["retagged", "spoiled-again"])
    assert list(undone(done["to_check"])) == ["mended", "spoiled-again", "taken-over", "vouched"]
    bodies = [owner.get(slug)["body"] for slug in ("mended", "spoiled-again", "retagged", "vouched")]
    assert bodies == ["Mended", "Mended", "Good", "Bad"]
    assert (owner.get("retagged")["tags"], owner.get("mended")["version"]) == (["ours"], 3)
    by_id = admin.call("GET", "recovery/", token=namesake_id, since=SINCE)
    assert list(undone(by_id["to_archive"])) == ["earlier"]


def test_undoing_one_session_does_not_pass_for_a_repair_of_anothers_words(admin, owner):
    slug = owner.record(body="Good")
    for session in ("first", "second"):
        revise(owner.in_session(session), slug, body=f"Bad, by the {session}")

    for session in ("second", "first"):
        admin.call("POST", "recovery/", session=session, since=SINCE)

    assert owner.get(slug)["body"] == "Good"


def test_a_preview_comes_in_pages_and_anything_newer_is_refused(admin, owner, teammate, monkeypatch):
    monkeypatch.setattr("stoat_server.administration.recovery.PAGE_SIZE", 2)
    slugs = [teammate.record(name) for name in "abc"]
    asked = {"token": teammate.name, "since": SINCE}
    first = admin.call("GET", "recovery/", **asked)
    rest = admin.call("GET", "recovery/", **asked, after=first["next"])
    assert ([*undone(first["to_archive"]), *undone(rest["to_archive"])], rest["next"]) == (slugs, None)
    teammate.record("d")

    refusal = admin.refusal("POST", "recovery/", **asked, position=first["position"])
    assert (refusal["status"], refusal["changed"], archived(owner, *"abcd")) == (409, ["d"], [])

    admin.call("POST", "recovery/", **asked, position=first["position"], only=["a", "c"])
    assert archived(owner, *"abcd") == ["a", "c"]


def test_the_page_undoes_the_ticked_rows_of_one_session_as_they_were_previewed(team, owner, sign_in):
    for slug in ("bad", "unticked"):
        owner.in_session("bad").record("From the bad session", slug=slug)
    owner.in_session("good").record("From the good session", slug="good")
    person, page = sign_in("admin"), f"/t/{team.slug}/settings/recovery/?session=bad&since=2020-01-01T00:00"

    def press(preview, session="bad"):
        form = {"position": preview.context["found"].position, "only": ["bad"], "undo": ""}
        return person.post(page, {**form, "session": session, "since": "2020-01-01T00:00:00"}, follow=True)

    preview = person.get(page)
    assert ("bad session" in preview.text, "good session" in preview.text) == (True, False)
    corrected = press(preview, session="good")
    assert ("good session" in corrected.text, archived(owner, "bad", "good")) == (True, [])
    revise(owner, "bad", tags=["seen"])
    refused = press(preview)
    assert ("changed since the preview: bad" in refused.text, archived(owner, "bad")) == (True, [])
    assert re.findall(r'value="(\w+)" checked', refused.text) == ["bad"]

    assert "Archived 1 memory" in press(refused).text
    assert "Nothing that is ticked is left" in press(refused).text
    assert archived(owner, "bad", "unticked", "good") == ["bad"]


def test_what_a_token_wrote_after_it_was_rotated_can_be_left_out(admin, owner):
    owner.record("By the thief", slug="before")
    rotated_at = timezone.now().isoformat()
    owner.record("By its holder", slug="after")

    admin.call("POST", "recovery/", token=owner.name, since=SINCE, until=rotated_at)

    assert archived(owner, "before", "after") == ["before"]


def test_recovery_needs_a_token_that_the_team_has_had_or_a_session(admin, owner, outsider):
    owner.record()

    assert admin.refusal("POST", "recovery/", since="2020-01-01T00:00Z")["status"] == 422
    assert admin.refusal("POST", "recovery/", since="2020-01-01T00:00Z", token="mistyped")["status"] == 404


def test_a_token_too_old_to_be_listed_can_still_be_chosen(team, teammate, sign_in, monkeypatch):
    monkeypatch.setattr("stoat_server.administration.recovery.MAX_LISTED", 1)
    teammate.record("By an old token")
    newest = team.agent()
    person, page = sign_in("admin"), f"/t/{team.slug}/settings/recovery/"

    listed = person.get(page).text
    chosen = person.get(page, {"token": teammate.name, "since": SINCE}).text

    assert (newest.name in listed, teammate.name in listed) == (True, False)
    assert f'"{teammate.principal.actor.token}" selected' in chosen
    assert "By an old token" in chosen
