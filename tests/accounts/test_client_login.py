import json
import os
import re
import subprocess

import pytest
from django.utils import timezone

from accounts.models import LoginRequest
from tests.support.checkouts import BIN
from tests.support.teams import API, Agent


@pytest.fixture
def started(http):
    return http.post("/account/client/start", json={"machine": "Laptop.local"}).json()


def poll(http, started):
    return http.post("/account/client/poll", json={"token": started["token"]})


def approval_page(person, code):
    return person.get("/account/client/", {"code": code}).url


def test_stoat_login_waits_for_approval_and_stores_the_token(team, sign_in, server_url, tmp_path):
    team.owner.record(repository=API)
    teammate, environment = sign_in("member"), {**os.environ, "STOAT_HOME": str(tmp_path)}
    command = [BIN / "stoat", "login", server_url, "--browser", "--json"]
    with subprocess.Popen(
        command,
        env=environment,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as login:
        try:
            page = teammate.get(re.search(r"/account/\S+", login.stderr.readline())[0]).url
            teammate.post(page, {"name": "laptop", "access": "read", "repositories": [API]})
            status = json.loads(login.communicate(timeout=120)[0])
        finally:
            login.kill()

    assert (status["team"], status["access"], status["limited_to"]) == (team.slug, "read", [API])
    assert (status["caller"]["person"], status["caller"]["agent"]) == (team.email("member"), "laptop")
    assert "stoat_" in (tmp_path / "logins.json").read_text()


def test_the_secret_opens_nothing_until_it_is_approved(http, sign_in, started):
    agent, teammate = Agent(http, "", "", started["token"], None), sign_in("member")
    page = approval_page(teammate, started["code"].lower().replace("-", " "))

    assert teammate.get(page).context["form"]["name"].value() == "laptop"
    assert teammate.post(page, {"name": "laptop", "access": "admin"}).context["form"].errors
    assert (poll(http, started).json(), agent.refusal("status")["status"]) == ({"approved": False}, 401)

    teammate.post(page, {"name": "laptop", "access": "write"})
    assert (poll(http, started).json(), agent.call("status")["access"]) == ({"approved": True}, "write")
    assert teammate.post(page, {"name": "again", "access": "write"}).status_code == 404


def test_a_taken_name_leaves_the_login_waiting(team, http, sign_in, started):
    team.agent(name="laptop")
    teammate = sign_in("member")
    page = approval_page(teammate, started["code"])

    assert "already has a token" in teammate.post(page, {"name": "laptop", "access": "write"}).text
    assert teammate.get(page).context["form"]["name"].value().startswith("laptop-")
    assert poll(http, started).json() == {"approved": False}


@pytest.mark.parametrize("ending", ["refused", "expired"])
def test_a_login_that_is_not_approved_ends(http, sign_in, started, ending):
    teammate = sign_in("member")
    if ending == "refused":
        teammate.post(approval_page(teammate, started["code"]), {"refuse": ""})
    else:
        LoginRequest.objects.filter(code=started["code"]).update(expires_at=timezone.now())

    assert "refused, or was not approved in time" in poll(http, started).json()["detail"]
    assert "No login is waiting" in teammate.get("/account/client/", {"code": started["code"]}).text


@pytest.mark.parametrize(("call", "field"), [("start", "machine"), ("poll", "token")])
def test_a_login_call_with_a_bad_body_is_told_what_is_wrong(http, call, field):
    def refusal(body):
        response = http.post(f"/account/client/{call}", content=body)
        assert response.headers["Content-Type"] == "application/problem+json"
        return response.status_code, response.json().get("field")

    assert refusal("{}") == refusal(json.dumps({field: "a\0"})) == (422, field)
    assert refusal(json.dumps({field: "a", "other": 1})) == (422, "other")
    assert refusal("[]") == refusal("{") == (400, None)
    assert refusal("") == (422, field)


def test_with_nothing_piped_in_login_says_what_to_do(make_checkout, server_url):
    done = make_checkout(None).stoat("login", server_url, stdin="")

    assert (done.returncode, "--browser" in done.stderr) == (1, True)
