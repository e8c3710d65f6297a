import json
import re

import pytest
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from tests.support.teams import API, WEB, Agent


def test_the_api_starts_at_the_callers_teams(team, admin, sign_in, owner):
    assert [found["slug"] for found in admin.agent.request("GET", "/api/admin/teams/").json()] == [team.slug]
    assert [found["role"] for found in sign_in("viewer").get("/api/admin/teams/").json()] == ["viewer"]
    refused = owner.request("GET", "/api/admin/teams/")
    assert (refused.status_code, "admin token" in refused.json()["detail"]) == (401, True)


def test_a_login_writes_only_with_its_csrf_token(team, sign_in):
    browser = Client(HTTP_HOST="localhost", enforce_csrf_checks=True)
    browser.cookies = sign_in().cookies
    url, body = f"/api/admin/teams/{team.slug}/tokens/", {"name": "laptop"}
    csrf = re.search(r'data-csrf-token="(\w+)"', browser.get("/api/admin/docs/").text)[1]

    assert browser.post(url, body, "application/json").json()["status"] == 403
    assert browser.post(url, body, "application/json", headers={"X-CSRFToken": csrf}).status_code == 201


def test_members_are_invited_changed_and_removed_and_the_audit_log_names_the_token(team, admin, teammate):
    sent = admin.call("POST", "invitations/", email=team.email("new"))
    assert "#stoat_" in sent["link"]
    assert admin.call("GET", "invitations/") == [sent["invitation"]]
    admin.call("DELETE", f"invitations/{team.email('new')}/")

    assert admin.call("PATCH", f"members/{teammate.email}/", role="viewer")["role"] == "viewer"
    assert teammate.call("status")["access"] == "read"
    admin.call("DELETE", f"members/{teammate.email}/")

    assert teammate.email not in [member["email"] for member in admin.call("GET", "members/")]
    entries = admin.call("GET", "audit/", limit=4)["entries"]
    types = ["MemberRemoved", "MemberRoleChanged", "InvitationWithdrawn", "InvitationSent"]
    assert [(entry["type"], entry["actor"]["agent"]) for entry in entries] == [
        (name, admin.agent.name) for name in types
    ]


def test_a_token_is_made_limited_rotated_and_revoked(team, admin, http):
    made = admin.call("POST", "tokens/", name="ci", repositories=[API], expires_at="2999-01-01T00:00:00Z")
    path, first = f"tokens/{made['token']['id']}/", Agent(http, "", "", made["secret"], None)

    limited = admin.call("PATCH", path, access="read")
    assert limited == {**made["token"], "access": "read"}
    assert admin.call("PATCH", path, repositories=[WEB])["repositories"] == first.call("status")["limited_to"]
    assert admin.call("PATCH", path, repositories=None)["last_used_at"]

    second = Agent(http, "", "", admin.call("POST", path + "rotate/")["secret"], None)
    assert (first.refusal("status")["status"], second.call("status")["limited_to"]) == (401, None)
    admin.call("DELETE", path)
    assert second.refusal("status")["status"] == 401


def test_a_misspelt_limit_makes_no_token(admin):
    problem = admin.refusal("POST", "tokens/", name="ci", repository=API)

    assert (problem["field"], "repositories" in problem["detail"]) == ("repository", True)
    assert [token["name"] for token in admin.call("GET", "tokens/")] == [admin.agent.name]


@pytest.mark.parametrize("host", ["github", "gitlab"])
def test_a_code_hosts_token_is_set_and_never_shown_again(team, admin, sign_in, host):
    page, owner = f"/t/{team.slug}/settings/{host}/", sign_in()

    shown = admin.call("PUT", f"{host}/", token="made-up-for-this-test")

    assert (shown["has_token"], admin.agent.name in shown["set_by"]) == (True, True)
    assert "made-up" not in json.dumps([shown, owner.get(page).text, admin.call("GET", "audit/")])
    owner.post(page, {"remove": ""})
    assert admin.call("GET", f"{host}/")["has_token"] is False


def test_the_schema_is_valid_and_its_docs_load_nothing_from_elsewhere(http):
    validate_schema(http.get("/api/admin/schema/").json())

    assert not GENERATOR_STATS  # its warnings
    assets = re.findall(r'(?:src|href)="([^"]+)"', http.get("/api/admin/docs/").text)
    assert assets
    assert all(asset.startswith("/static/") and http.head(asset).is_success for asset in assets)


GOOD = {
    ("POST", "invitations/"): {"email": "new@example.com", "role": "viewer", "by_mail": False},
    ("POST", "tokens/"): {
        "name": "ci",
        "access": "read",
        "repositories": [API],
        "expires_at": None,
        "holder": "x",
    },
    ("POST", "aliases/"): {"repository": API, "alias": WEB},
    ("POST", "repositories/fold/"): {"repository": API, "into": WEB},
    ("POST", "repositories/reset-view/"): {"repository": API, "branch": "main"},
    ("PUT", "github/"): {"token": "x"},
    ("POST", "recovery/"): {"token": "owner-agent", "session": "s", "since": "2020-01-01T00:00:00Z"},
    ("POST", "redactions/"): {"slug": "kept", "secret": "nowhere", "reason": "Leak"},
}
ODD = ["\0", "\ud800", "x" * 5000, "0001-01-01T00:00:00+14:00", 10**30, [[]], {"a": None}]


@pytest.mark.parametrize(("method", "path"), GOOD)
def test_odd_input_is_never_a_server_error(team, admin, method, path):
    team.owner.record(slug="kept", repository=API)
    good = GOOD[method, path]
    bodies = [json.dumps({**good, field: odd}) for field in good for odd in ODD]
    client = Client(HTTP_HOST="localhost", headers=admin.agent.headers)

    for body in ["[]", "{", "[" * 5000, b"\xff", '{"\\ud800": 1}', *bodies]:
        response = client.generic(method, f"/api/admin/teams/{team.slug}/{path}", body)
        assert response.status_code < 300 or response.json()["status"] == response.status_code < 500, body[
            :80
        ]


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("DELETE", "members/%00/", 404),
        ("GET", "audit/?before=x", 422),
        ("PUT", "members/", 405),
        ("GET", "x/", 404),
    ],
)
def test_an_odd_address_gets_a_problem_document(team, admin, method, path, status):
    response = admin.agent.request(method, f"/api/admin/teams/{team.slug}/{path}")

    assert (response.json()["status"], response.headers["Content-Type"]) == (
        status,
        "application/problem+json",
    )


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 2), ("MAX_BYTES", 500)])
def test_a_list_too_long_for_one_answer_is_paged_and_never_silently_cut(
    team, admin, monkeypatch, limit, value
):
    for number in range(5):
        admin.call("POST", "tokens/", name=f"ci-{number}")
    whole = admin.call("GET", "tokens/")
    monkeypatch.setattr(f"stoat_server.administration.api.pagination.{limit}", value)

    pages = [admin.send("GET", "tokens/", offset=0)]
    while "next" in pages[-1].links:
        pages.append(admin.agent.request("GET", pages[-1].links["next"]["url"]))

    assert admin.refusal("GET", "tokens/")["field"] == "offset"
    assert len(pages) > 1
    assert [token for page in pages for token in page.json()] == whole
    assert admin.call("GET", "tokens/", offset=10**30) == []


def test_an_audit_page_ends_at_its_byte_limit_and_the_next_goes_on_from_there(admin, monkeypatch):
    whole = admin.call("GET", "audit/")["entries"]
    monkeypatch.setattr("streams.log.feed.MAX_PAGE_BYTES", 1)

    pages = [admin.call("GET", "audit/")]
    while pages[-1]["before"]:
        pages.append(admin.call("GET", "audit/", before=pages[-1]["before"]))

    assert [page["entries"] for page in pages] == [[entry] for entry in whole]
