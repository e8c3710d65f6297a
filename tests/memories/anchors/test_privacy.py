import json

import pytest
from django.db import connection

from memories.anchors.models import Anchor
from stoat_client import api, cli
from stoat_client.anchors.history import History
from stoat_client.anchors.trees import WorkingTree
from stoat_server.administration.redaction.request import request_redaction
from streams.log.replay import rebuild
from streams.tenancy import in_team, writing
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.teams import API, WEB


@pytest.fixture
def traffic(monkeypatch):
    """Every request of the client, on its way to the real server."""
    sent, post = [], api.post

    def noting(url, path, body, headers, timeout):
        sent.append(json.dumps([url, path, body, headers]))
        return post(url, path, body, headers, timeout)

    monkeypatch.setattr(api, "post", noting)
    return sent


def test_no_file_content_and_no_remote_password_is_in_any_request(make_clone, owner, traffic, monkeypatch):
    clone = make_clone(owner, url="https://user:zqpassword@github.com/acme/api.git")
    files = {
        "a.py": 'LIMIT = "zq1"\n\ndef run(zq2):\n    # zq3\n    return LIMIT + zq2\n',
        "a.md": "# Install\n\nzq4 text\n",
        "package.json": '{"dependencies": {"react": "zq5"}, "zq6": 1}',
        "a.sh": "echo zq7\necho zq8\n",
    }
    clone.push(files)
    slug = clone.record("a.py#run", "a.md#Install", "package.json#react", "a.sh#L2", "a.py")
    clone.push({name: text.replace("zq", "zqx") for name, text in files.items()})

    assert "zqx" in json.dumps(clone.tool("recall", query="retry"))
    monkeypatch.chdir(clone.folder)
    for name in ("STOAT_HOME", "STOAT_URL", "STOAT_TOKEN"):
        monkeypatch.setenv(name, clone.environment[name])
    for command in (["sync"], ["check"], ["check", "--base", "HEAD~"], ["diff", slug], ["confirm", slug]):
        monkeypatch.setattr("sys.argv", ["stoat", *command])
        assert cli.main() == (command[0] == "check")

    everything = "".join(traffic).replace(owner.token, "")
    assert "report_team_view" in everything
    assert "zq" not in everything
    assert str(clone.folder.parent) not in everything


def test_another_token_can_neither_read_nor_overwrite_a_checkout_by_its_id(mine, team, owner, teammate):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})
    mine.sync()
    with History(mine.folder) as history:
        checkout = {"repository": API, "id": WorkingTree(history).key}
    assert state(teammate.get(slug, checkout=checkout)) == "not_reported"

    [wanted] = teammate.call("report_checkout", **checkout)["wanted"]
    teammate.call("report_checkout", **checkout, findings={wanted["id"]: {"state": "valid"}})

    assert state(owner.get(slug, checkout=checkout)) == "changed"


def test_a_limited_token_learns_nothing_of_another_repository_through_anchors(mine, make_clone, team, owner):
    slug = mine.record(RETRY, "README.md", scope="global")
    filed_there = mine.record(RETRY, title="Retry matters to the web app", repository=WEB)
    commit = mine.push({"src/app.py": EDITED})
    mine.sync()
    team.work()
    mine.tool("confirm_memory", slug=slug)
    limited = team.agent(repositories=[WEB])
    stolen = {"repository": API, "id": "0" * 32}

    answers = [
        limited.get(slug, include_history=True),
        limited.get(filed_there, checkout=stolen),
        limited.call("recall", query="retry", everywhere=True),
        limited.call("get_baselines", slug=slug),
        limited.call("report_checkout", **stolen),
        limited.call("list_stale", checkout=stolen),
        limited.events(),
        make_clone(limited, url=f"https://{WEB}").refusal("confirm_memory", slug=filed_there),
    ]

    for private in ("acme/api", "app.py", "README", commit, "AnchorDrifted"):
        assert private not in json.dumps(answers)
    assert [(one["trust"], state(one)) for one in answers[:2]] == [("unverified", "other_repository")] * 2
    assert limited.call("recall", path="src", everywhere=True)["results"] == []
    assert (limited.call("status")["pending_checks"], owner.call("status")["pending_checks"]) == (0, 2)
    assert len(owner.call("recall", path="src", everywhere=True)["results"]) == 2


def test_a_limited_token_is_not_sent_the_anchors_of_memories_that_it_cannot_see(mine, make_clone, team):
    mine.record(RETRY, repository=WEB)
    mine.record("README.md", title="Readme")

    reply = team.agent(repositories=[API]).call("report_checkout", repository=API, id="0" * 32)

    assert [anchor["slug"] for anchor in reply["wanted"]] == ["readme"]


def test_what_a_server_sends_is_never_an_option_or_a_path_outside(mine, theirs, team, tmp_path):
    outside, written = tmp_path / "app.py", tmp_path / "written"
    outside.write_text(APP)
    slugs = [mine.record(RETRY, title=f"Memory {number}") for number in range(4)]
    with in_team(team.id):
        rows = [Anchor.objects.get(memory__slug=slug) for slug in slugs]
        rows[0].commit = f"--output={written}"
        rows[1].fingerprints["path"] = str(outside)
        rows[2].fingerprints["twins"] = [[f"../../../../../..{outside}", "retry"]]
        rows[3].fingerprints["landmarks"] = {"probe": 1}
        for row in rows:
            row.save()
    theirs.commit({"src/app.py": ""})

    states = [theirs.state(slug) for slug in slugs]

    rebuild(team.id)
    assert states == ["missing", "unreadable", "missing", "unreadable"]
    assert not written.exists()


def test_redaction_erases_paths_and_symbol_names_everywhere(mine, team, owner):
    mine.push({"zqfile.py": "ZQUSED = 1\n\ndef zqname():\n    return ZQUSED\n"})
    slug = mine.record("zqfile.py#zqname")
    mine.tool("confirm_memory", slug=slug)
    mine.git("mv", "zqfile.py", "zqmoved.py")
    mine.push()
    mine.sync()
    team.work()

    def tables_that_hold_them():
        with in_team(team.id), connection.cursor() as cursor:
            found = []
            for table in connection.introspection.table_names():
                if table.startswith(("memories_", "streams_event")):
                    cursor.execute(f"SELECT 1 FROM {table} row WHERE row::text ILIKE '%zq%'")
                    found += [table] if cursor.fetchone() else []
            return found

    assert {"streams_event", "memories_anchor", "memories_finding", "memories_verdict"} <= set(
        tables_that_hold_them()
    )
    with writing(team.id):
        request_redaction(team.operator, "Leaked", slug)
    team.work()

    assert tables_that_hold_them() == []
    mine.sync()
    assert not any("zq" in path.read_text() for path in (mine.home / "anchors/checkouts").iterdir())
