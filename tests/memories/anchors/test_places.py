"""A memory goes where its author meant it to, or nowhere, and recall says where it looked."""

import json
import os

from stoat_client.anchors.cache import anchored_paths
from stoat_client.git import find_checkout
from tests.support.clones import EDITED, RETRY
from tests.support.teams import API, WEB

RENAMED = "github.com/acme/backend"


def names(agent):
    return {one["name"]: one["aliases"] for one in agent.call("list_repositories")["repositories"]}


def test_a_failure_of_git_is_an_error_with_its_reason(owner, make_checkout):
    client = make_checkout(owner)

    for command in (["record", "x"], ["record", "x", "--scope", "global"], ["recall", "x"]):
        done = client.stoat(*command, GIT_TEST_ASSUME_DIFFERENT_OWNER="1")
        assert (done.returncode, "dubious ownership" in done.stderr) == (1, True)
    (client.folder / ".git/config").write_text("[broken")
    assert "bad config line" in client.stoat("record", "x").stderr
    assert owner.events() == []


def test_a_folder_of_clones_or_a_nameless_one_gives_no_place(owner, make_checkout, tmp_path):
    client = make_checkout(owner, remote="/srv/api.git")
    for name in ("api", "web"):
        client.git("clone", "--quiet", ".", tmp_path / name)
    (tmp_path / "note.md").write_text("# Use tabs\n")

    assert "git config stoat.repository" in client.stoat("record", "x").stderr
    for command in (["record", "x"], ["import", "note.md"]):
        done = client.stoat(*command, cwd=tmp_path)
        assert (done.returncode, "holds these clones: api, web" in done.stderr) == (1, True)
    assert owner.events() == []

    assert "(global)" in client.stoat("record", "x", "--scope", "global", cwd=tmp_path).stdout
    assert "holds these clones: api, web" in client.stoat("recall", "x", cwd=tmp_path).stdout


def test_recall_over_rest_says_where_it_looked_and_what_it_could_not(team, owner):
    owner.record(repository=API)

    found = owner.in_session("monday").call("recall", repository="acme/api")
    assert (
        found["searched"].items()
        >= {"scopes": ["global", "repository", "session", "personal"], "repository": API}.items()
    )
    assert found["notice"] is None
    nowhere = owner.call("recall")
    assert nowhere["searched"].items() >= {"scopes": ["global", "personal"], "repository": None}.items()
    assert "Give a repository" in nowhere["notice"]
    assert API not in owner.call("recall", repository=WEB)["notice"]
    for alike in ("github.com/acme/api-server", "github.com/acme-corp/api"):
        assert f"`stoat alias {API}`" in owner.call("recall", repository=alike)["notice"]
    owner.record(repository=WEB)
    assert (
        f"like {API}" not in team.agent(repositories=[WEB]).call("recall", repository="acme/api2")["notice"]
    )


def test_only_what_is_filed_there_tells_the_team_an_unregistered_name(mine, gateway):
    mine.environment["STOAT_URL"] = gateway.url
    slug = mine.record(scope="global")
    mine.get(slug)
    mine.tool("await_memories", after=0)
    reply = mine.tool("recall")

    assert [memory["slug"] for memory in reply["results"]] == [slug]
    assert "has not registered" in reply["notice"]
    assert "not registered" in mine.stoat("sync").stderr
    assert "Nothing was checked" in mine.stoat("check").stderr
    assert "acme" not in gateway.sent

    mine.record(title="Another")
    assert mine.tool("recall")["notice"] is None
    gateway.requests.clear()
    mine.tool("recall")
    assert gateway.operations == ["recall"]


def test_a_path_in_an_unregistered_repository_is_not_that_path_in_another(mine, owner, make_checkout):
    mine.record("README.md", scope="global")
    elsewhere = make_checkout(owner, {"README.md": "Text"}, remote=f"https://{WEB}")

    assert elsewhere.call("recall", path="README.md")["results"] == []


def test_a_rename_is_noticed_in_old_and_fresh_clones_and_one_command_joins_the_names(mine, theirs, owner):
    slug = mine.record(RETRY)
    for clone in (mine, theirs):
        clone.git("config", "stoat.repository", RENAMED)
        assert f"`stoat alias {API}`" in clone.tool("recall")["notice"]
        assert "Nothing was saved" in clone.refusal("record_memory", title="A", body="B", kind="todo")
    assert f"`stoat alias {API}`" in mine.stoat("hook", "session-start", stdin="{}").stdout
    assert mine.stoat("setup", "--agent", "claude").returncode == 1
    assert "Nothing was saved" in mine.stoat("import", "README.md").stderr
    assert names(owner) == {API: []}

    assert theirs.stoat("alias", API).returncode == 0

    reply = mine.tool("recall")
    assert (reply["notice"], reply["searched"]["repository"]) == (None, API)
    assert [(memory["slug"], memory["trust"]) for memory in reply["results"]] == [(slug, "trusted")]
    assert names(owner) == {API: [RENAMED]}


def test_a_new_remote_is_noticed_offline_too_and_can_be_registered_as_new(owner, make_checkout, gateway):
    client = make_checkout(owner)
    client.environment["STOAT_URL"] = gateway.url
    client.stoat("record", "First")
    client.git("remote", "set-url", "origin", f"https://{RENAMED}")

    for gateway.mode in ("down", "up"):
        assert f"`stoat alias {API}`" in client.stoat("record", "Second").stderr
    assert client.stoat("setup", "--new", "--agent", "claude").returncode == 0
    assert f"({RENAMED})" in client.stoat("record", "Second").stdout
    assert "an admin can fold it" in client.stoat("alias", API).stderr


def test_recall_in_a_submodule_says_that_the_outer_repository_was_not_searched(owner, make_checkout):
    outer, inner = make_checkout(owner), make_checkout(owner, {"lib.py": ""})
    outer.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner.folder, "lib")
    outer.git("-C", "lib", "remote", "set-url", "origin", f"https://{WEB}")
    as_in_a_hook = {"GIT_DIR": str(outer.folder / ".git"), "GIT_INDEX_FILE": ".git/index"}

    assert f"({WEB})" in outer.stoat("record", "Inner", cwd=outer.folder / "lib", **as_in_a_hook).stdout
    assert f"submodule of {outer.folder}" in outer.call("recall", workdir="lib")["notice"]


def test_commands_work_from_a_subfolder_inside_a_hook_of_a_worktree(mine, tmp_path):
    slug = mine.record(RETRY)
    mine.git("worktree", "add", "--quiet", tmp_path / "tree")
    hook = mine.folder / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\ncd src && stoat recall --json --path app.py > {tmp_path}/reply.json\n")
    hook.chmod(0o755)
    (tmp_path / "tree/src/app.py").write_text(EDITED)

    with mine.logged_in():
        mine.git("-C", tmp_path / "tree", "commit", "--quiet", "--all", "--message", "Edit")

    reply = json.loads((tmp_path / "reply.json").read_text())
    assert reply["checkout"]["path"] == os.path.realpath(tmp_path / "tree")
    assert [(memory["slug"], memory["trust"]) for memory in reply["results"]] == [(slug, "stale")]


def test_a_damaged_cache_is_rebuilt(mine):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})
    damages = [
        lambda content: b"\xff\x00",
        lambda content: b"5",
        lambda content: b"[[1], null]",
        lambda content: content.replace(b'"entries"', b'"entriez"'),
        lambda content: content.replace(b'"changed"', b'"valid"'),
    ]
    for damage in damages:
        for path in [path for path in mine.home.rglob("*") if path.is_file()]:
            path.write_bytes(damage(path.read_bytes()))
        assert mine.state(slug) == "changed"
        with mine.logged_in() as server:
            assert anchored_paths(server.login, find_checkout(mine.folder)) == {"src/app.py"}
