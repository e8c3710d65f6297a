import json
import signal
import stat
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.checkouts import BIN
from tests.support.teams import API


@pytest.fixture
def other_server():
    """Notes what it is sent, and redirects it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(
                str(self.headers) + self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            )
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_a_login_is_stored_privately_and_sent_to_its_own_server_only(team, make_checkout, other_server):
    client = make_checkout(None)
    home = {"STOAT_HOME": str(client.home / "José Díaz")}
    other_url, requests = other_server

    assert (
        team.slug
        in client.stoat("login", team.owner.url + "/", stdin=team.owner.token + "\r\n", **home).stdout
    )
    assert json.loads(client.stoat("status", "--json", **home).stdout)["team"] == team.slug
    assert stat.S_IMODE((client.home / "José Díaz/logins.json").stat().st_mode) == 0o600

    assert "No token is stored" in client.stoat("status", STOAT_URL=other_url, **home).stderr
    assert requests == []
    client.stoat("logout", **home)
    assert "Not logged in" in client.stoat("status", **home).stderr


def test_a_login_that_fails_is_not_stored(owner, make_checkout):
    client = make_checkout(None)

    done = client.stoat("login", owner.url, "--token", owner.token[:-1])

    assert (done.returncode, list(client.home.iterdir())) == (1, [])
    assert "copied whole" in done.stderr


def test_credentials_in_a_remote_stay_here_and_a_redirect_is_not_followed(
    owner, make_checkout, other_server, gateway
):
    url, requests = other_server
    remote = "https://user:hunter2@github.com/acme/api.git"
    client = make_checkout(owner, remote=remote)

    for options in ([], ["--repository", remote]):
        assert "HTTP 302" in client.stoat("refile", "note", "repository", *options, STOAT_URL=url).stderr
        client.stoat("refile", "note", "repository", *options, STOAT_URL=gateway.url)

    assert len(requests) == 2
    assert (gateway.sent.count(API), "hunter2" in gateway.sent) == (2, False)


@pytest.mark.parametrize(
    ("setup", "repository"),
    [
        ([("remote", "add", "upstream", "https://github.com/team/api")], "github.com/team/api"),
        ([("remote", "rename", "origin", "work")], API),
        ([("config", "stoat.repository", "Acme/Named")], "acme/named"),
        ([("config", "url./srv/mirror/.insteadOf", "git@github.com:")], API),
        (
            [
                ("remote", "set-url", "origin", "gh:acme/api"),
                ("config", "url.https://github.com/.insteadOf", "gh:"),
            ],
            API,
        ),
    ],
)
def test_a_checkout_is_named_by_its_setting_or_its_remotes(owner, make_checkout, setup, repository):
    client = make_checkout(owner)
    for command in setup:
        client.git(*command)

    assert client.call("record_memory", title="Note", body="Text", kind="todo")["repository"] == repository


def test_a_person_works_with_memories_from_the_command_line(owner, make_checkout):
    stoat = make_checkout(owner).stoat

    recorded = stoat(
        "record", "Old → new", "-k", "How To", "-t", "db", "-b", "-", stdin="\ufeffFirst\r\nline"
    )
    stoat("record", "Other", STOAT_SESSION="José's")
    steps = [
        stoat("revise", "old-new", "--tag", "ops"),
        stoat("link", "old-new", "supersedes", "other"),
        stoat("refile", "old-new", "global"),
        stoat("archive", "old-new", "--reason", "Too soon"),
        stoat("restore", "old-new"),
        stoat("unlink", "old-new", "supersedes", "other"),
    ]
    shown = stoat("show", "old-new", "--history", PYTHONIOENCODING="cp1252").stdout

    assert recorded.stdout == f"Recorded old-new ({API}).\n"
    assert [step.stdout for step in steps] == [f"old-new is at version {n}.\n" for n in range(2, 8)]
    for text in ("Old \\u2192 new", "how-to, global", "#ops", "  | First\n  | line", "Too soon", owner.email):
        assert text in shown
    assert (
        json.loads(stoat("show", "old-new", "--json", PYTHONIOENCODING="cp1252").stdout)["title"]
        == "Old → new"
    )


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["get_memory", '{"slug": "absent"}'], "no memory 'absent'"),
        (["get_memory", '{"slug": "\\ud800"}'], "slug: holds a NUL"),
        (["get_memory", '{"slug": "x", "workdir": "absent"}'], "workdir"),
        (["get_memory", "{slug"], "not JSON"),
        (["get_memory", "[]"], "JSON object"),
        (["forget"], "record_memory"),
    ],
)
def test_call_prints_a_refusal_and_exits_with_1(owner, make_checkout, arguments, says):
    done = make_checkout(owner).stoat("call", *arguments)

    assert done.returncode == 1
    assert says in done.stderr
    assert says in json.loads(done.stdout)["detail"]


def test_watch_prints_the_backlog_then_live_events_until_interrupted(owner, make_checkout):
    owner.record("Before")
    command = [BIN / "stoat", "watch", "--after", "0", "--json"]

    with subprocess.Popen(command, env=make_checkout(owner).environment, stdout=subprocess.PIPE) as watch:
        try:
            printed = [watch.stdout.readline()]
            owner.record("After")
            printed.append(watch.stdout.readline())
        finally:
            watch.send_signal(signal.SIGINT)

    assert [json.loads(line) for line in printed] == owner.events()
    assert watch.returncode == 130


def test_recall_says_how_to_search_for_a_word_that_looks_like_an_option(owner, make_checkout):
    checkout, slug = make_checkout(owner), owner.record("Restore with --no-http-cache")

    assert "the options, then --, then all the words" in checkout.stoat("recall", "--no-http-cache").stderr
    assert slug in checkout.stoat("recall", "--", "--no-http-cache").stdout


def test_a_command_to_run_that_lacks_its_dashes_is_told_so(make_checkout):
    assert "Put -- before" in make_checkout(None).stoat("gate", "plan/node", "make", "test").stderr
