import json
import re

import pytest

from streams.operations.registry import OPERATIONS

NOTE = {"title": "Note", "body": "Text", "kind": "todo", "scope": "global"}


@pytest.mark.parametrize(
    ("content", "status", "says"),
    [
        (b"{not json", 400, "not JSON"),
        (b"\xff\xfe\xfa", 400, "not JSON"),
        (b"[1]", 400, "object"),
        (b"[" * 200_000, 400, "nested"),
        (b'{"tags": ' + b"[" * 100 + b"]" * 100 + b"}", 422, "nested"),
        (b'{"title": ' + b"9" * 10_000 + b"}", 400, "not JSON"),
        (b" " * (2**20 + 1), 413, "1 MB"),
        ([b" " * 2**19] * 3, 413, "1 MB"),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, bytes) else "",
)
@pytest.mark.parametrize("path", ["memories", "call/record_memory"])
def test_a_body_that_cannot_be_read_gets_a_problem_document(owner, path, content, status, says):
    response = owner.request(
        "POST", f"/api/v1/{path}", content=iter(content) if isinstance(content, list) else content
    )

    assert response.headers["Content-Type"] == "application/problem+json"
    assert (response.status_code, response.json()["status"]) == (status, status)
    assert says in response.json()["detail"]


def test_a_chunked_body_is_read_whole(owner):
    body = json.dumps(NOTE).encode()

    assert (
        owner.request("POST", "/api/v1/memories", content=iter([body[:9], body[9:]])).json()["slug"] == "note"
    )


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "nothing", 404),
        ("GET", "memories", 405),
        ("POST", "call/nothing", 404),
        ("GET", "call/recall", 405),
    ],
)
def test_a_wrong_route_or_method_gets_a_problem_document(owner, method, path, status):
    assert owner.request(method, f"/api/v1/{path}").json()["status"] == status


@pytest.mark.parametrize(
    ("mistake", "says"), [(lambda token: token[:-1], "copied whole"), (lambda token: "", "Bearer")]
)
def test_a_bad_token_is_told_what_is_wrong(owner, http, mistake, says):
    headers = {"Authorization": f"Bearer {mistake(owner.token)}"} if mistake(owner.token) else {}

    response = http.get("/api/v1/status", headers=headers)

    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, 'Bearer realm="stoat"')
    assert says in response.json()["detail"]


@pytest.mark.parametrize("path", ["recall", "call/recall", "await-memories"])
def test_a_request_for_another_host_is_refused(owner, path):
    response = owner.request("POST", f"/api/v1/{path}", json={}, headers={"Host": "elsewhere.example"})

    assert (response.status_code, response.headers["X-Content-Type-Options"]) == (400, "nosniff")
    assert "STOAT_PUBLIC_URL" in response.json()["detail"]


def test_a_route_takes_its_arguments_from_the_path_the_query_and_the_body(owner):
    slug = owner.record()
    archived = owner.request("POST", f"/api/v1/memories/{slug}/archive", json={"reason": "Old", "slug": "no"})
    restored = owner.request("POST", f"/api/v1/memories/{slug}/restore")
    query = "type=MemoryArchived&type=MemoryRestored&plan="

    assert (archived.json()["slug"], restored.json()["slug"]) == (slug, slug)
    events = owner.request("GET", f"/api/v1/events?{query}").json()["events"]
    assert [event["type"] for event in events] == ["MemoryArchived", "MemoryRestored"]


@pytest.mark.parametrize(
    ("method", "path", "body", "fields"),
    [
        ("GET", "events?limit=0&type=Nothing", None, ["type.0", "limit"]),
        ("GET", "journal?sesion=monday", None, ["sesion"]),
        ("GET", "status?verbose=1", None, ["verbose"]),
        ("GET", f"plans/{'x' * 300}", None, ["plan"]),
        ("POST", f"plans/{'x' * 300}/nodes/a/claim", {}, ["plan"]),
        ("POST", "memories", None, ["title", "body", "kind"]),
        ("POST", "call/record_memory", {**NOTE, "title": None, "kind": "How To"}, ["title"]),
    ],
)
def test_a_bad_argument_is_named_as_the_caller_knows_it(owner, method, path, body, fields):
    problem = owner.request(method, f"/api/v1/{path}", json=body).json()

    assert (problem["status"], problem["field"]) == (422, fields[0])
    assert [error["field"] for error in problem.get("errors", [problem])] == fields


def test_status_names_the_team_and_the_caller(team, owner):
    status = owner.request("GET", "/api/v1/status").json()

    assert (status["team"], status["caller"]["agent"], status["access"]) == (team.slug, owner.name, "write")


def test_the_openapi_schema_has_every_operation_and_its_page_needs_no_other_host(http):
    schema = http.get("/api/v1/openapi.json").json()
    documented = {entry["operationId"]: entry for path in schema["paths"].values() for entry in path.values()}
    assets = re.findall(r'(?:src|href)="([^"]+)"', http.get("/api/v1/docs").text)

    assert set(documented) == {*OPERATIONS, "call"}
    body = documented["record_memory"]["requestBody"]["content"]["application/json"]["schema"]
    body = schema["components"]["schemas"][body["allOf"][0]["$ref"].rpartition("/")[2]]
    assert body["required"] == ["title", "body", "kind"]
    assert assets
    assert all(asset.startswith("/static/") and http.get(asset).status_code == 200 for asset in assets)
