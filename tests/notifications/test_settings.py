from zipfile import ZipFile

from accounts.audit import audit_log
from accounts.models import Team
from stoat_server.hosting.archives.saving import export_team
from streams.models import Event
from streams.tenancy import in_team
from tests.stoat_server.administration.conftest import Administrator
from tests.support.chat import CREDENTIAL, SIGNING_SECRET, destinations
from tests.support.teams import API


def test_an_admin_adds_tests_changes_and_removes_a_destination_in_settings(chat, team, owner, sign_in):
    owner.record(repository=API)
    admin, path = sign_in("admin"), f"/t/{team.slug}/settings/notifications/"
    pages = []

    def post(to, **fields):
        pages.append(admin.post(to, fields, follow=True).text)
        return pages[-1]

    fields = {**chat.fields("webhook"), "topics": ["gate_failed"]}
    assert "24 to 64 bytes" in post(path, **{**fields, "secret": "whsec_short"})
    assert "Added webhook." in post(path, **fields)
    assert "Another destination has this name." in post(path, **fields)
    own = f"{path}{destinations(team)[0].id}/"
    chat.fail("webhook", 500)
    assert "testing" in post(f"{own}test/")
    chat.work(team)
    pages += [admin.get(own).text, admin.get(path).text]
    assert "It answered HTTP 500." in pages[-1]
    assert "It can be tried again <time" in pages[-1]
    chat.errors.clear()
    assert "Saved builds." in post(own, name="builds", topics=["plan_done"], repositories=[API])
    post(f"{own}test/"), post(f"{own}test/")
    [test] = chat.deliver(team)
    assert test.json["type"] == "stoat.test"
    assert [(one.topics, one.repositories) for one in destinations(team)] == [(["plan_done"], [API])]
    assert "Removed builds." in post(f"{own}remove/")
    assert "It may have been removed." in post(f"{own}remove/")
    assert [page for page in pages if CREDENTIAL in page or SIGNING_SECRET in page] == []


def test_an_old_page_replaces_no_change_unseen_and_the_audit_log_shows_each(chat, team, sign_in):
    admin = sign_in("admin")
    page = f"/t/{team.slug}/settings/notifications/{chat.add(team, topics=['plan_stuck']).id}/"
    fields = {"name": "slack", "position": admin.get(page).wsgi_request.position}
    sign_in().post(page, {**fields, "topics": ["plan_done"]})

    assert "topics: plan_done" in admin.post(page, {**fields, "topics": ["gate_failed"]}).text

    assert destinations(team)[0].topics == ["plan_done"]
    with in_team(team.id):
        assert ("topics", "plan_stuck", "plan_done") in audit_log(team.operator).entries[0].changes


def test_with_no_listed_host_the_page_says_what_the_operator_must_set(team, sign_in):
    page = sign_in("admin").get(f"/t/{team.slug}/settings/notifications/").text
    assert ("STOAT_WEBHOOK_HOSTS=" in page, "Add destination" in page) == (True, False)


def test_the_api_does_the_same_and_no_reply_row_event_or_export_holds_an_address(chat, team, tmp_path):
    admin, fields = Administrator(team, "admin"), chat.fields("webhook")
    for field, value in [
        ("url", "https://unlisted.example/a"),
        ("secret", SIGNING_SECRET[:20]),
        ("name", fields["url"]),
        ("topics", []),
        ("repositories", ["acme/unknown"]),
        ("service", "pager"),
    ]:
        assert admin.refusal("POST", "destinations/", **{**fields, field: value})["field"] == field
    added = admin.call("POST", "destinations/", **fields)
    own = f"destinations/{added['id']}/"
    assert (len(added["topics"]), added["repositories"], added["status"]) == (6, [], "untested")
    assert admin.refusal("PATCH", own, url="https://unlisted.example/a")["field"] == "url"
    admin.call("PATCH", own, topics=["plan_done"], url=fields["url"])
    assert admin.call("POST", f"{own}test/")["status"] == "testing"
    chat.work(team)
    [listed] = admin.call("GET", "destinations/")
    assert (listed["status"], listed["topics"]) == ("working", ["plan_done"])
    audit = admin.call("GET", "audit/")["entries"]
    assert audit[0]["details"]["changed"] == ["topics", "url"]

    export_team(Team.objects.get(pk=team.id), tmp_path / "team.zip")
    with ZipFile(tmp_path / "team.zip") as export, in_team(team.id):
        assert [name for name in export.namelist() if "notifications_" in name] == []
        stored = repr([added, listed, *Event.objects.values(), vars(destinations(team)[0])])
    assert (CREDENTIAL in stored, SIGNING_SECRET in stored) == (False, False)
    admin.call("DELETE", own)
    assert admin.refusal("GET", own)["status"] == 404
