import json
import signal
import subprocess

import anyio
from mcp import Client, StdioServerParameters

from tests.support.checkouts import BIN
from tests.support.clones import EDITED, RETRY
from tests.support.teams import WEB


def test_check_lists_the_memories_in_use_that_are_stale_here(mine, theirs):
    slug, archived = mine.record(RETRY), mine.record(RETRY, title="Archived")
    mine.tool("archive_memory", slug=archived)
    mine.write({"new.py": "x = 1\n"})
    mine.record("new.py", title="Not merged yet")
    clean = theirs.stoat("check")
    assert (clean.returncode, clean.stdout) == (0, "No memory has gone stale here.\n")

    theirs.write({"src/app.py": EDITED})

    stale = theirs.stoat("check")
    assert stale.returncode == 1
    assert stale.stdout.splitlines()[:-1] == [
        f"{slug}: Retry gives up after three attempts",
        f"  changed: {RETRY}",
    ]


def test_check_with_a_base_lists_only_what_this_branch_made_stale(mine):
    mine.record("README.md", title="Stale before")
    ours = mine.record(RETRY)
    mine.commit({"README.md": "Other\n"})
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    mine.switch("main")
    mine.commit({"src/app.py": "# gone since\n"})
    mine.switch("feature")

    done = mine.stoat("check", "--base", "main", "--json")

    assert (done.returncode, [memory["slug"] for memory in json.loads(done.stdout)["stale"]]) == (1, [ours])
    assert mine.stoat("check", "--base", "HEAD").returncode == 0
    assert "is no commit in this clone" in mine.stoat("check", "--base=--all").stderr


def test_check_with_a_base_tells_code_that_the_branch_lost_from_code_that_was_gone_before(mine):
    kept, lost = "def kept():\n    return 1\n", "def lost():\n    return 2\n"
    mine.commit({"old.py": f"x = 1\n{kept}{lost}"})
    mine.record("old.py#kept", title="Moved first", slug="kept")
    mine.record("old.py#lost", title="Gone before", slug="lost")
    mine.commit({"old.py": "x = 1\n", "new.py": kept})

    def stale_since(commit):
        return [
            one["slug"] for one in json.loads(mine.stoat("check", "--base", commit, "--json").stdout)["stale"]
        ]

    mine.write({"new.py": "y = 1\n"})
    assert stale_since("HEAD") == ["kept"]
    mine.commit({"new.py": "y = 2\n"})
    assert stale_since("HEAD~") == ["kept"]


def test_check_writes_github_annotations_in_which_text_stays_text(mine):
    mine.commit({"a,b.py": "\n\ndef f():\n    return 1\n"})
    mine.record("a,b.py#f", title="::error::100% sure", slug="sure")
    mine.write({"a,b.py": "\n\ndef f():\n    return 2\n"})

    [annotation, _] = mine.stoat("check", "--format", "github").stdout.splitlines()

    assert annotation.startswith(
        "::warning file=a%2Cb.py,line=3,title=Stale memory sure::::error::100%25 sure%0A"
    )


def test_an_annotation_does_not_advise_confirming_code_that_is_gone(mine):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": "x = 1\n"})

    assert f"stoat revise {slug}" in mine.stoat("check", "--format", "github").stdout


def test_check_does_not_pass_with_a_token_that_cannot_see_the_repository(mine, make_clone, team):
    mine.record(RETRY)
    blind = make_clone(team.agent(repositories=[WEB]))
    blind.write({"src/app.py": EDITED})

    done = blind.stoat("check")

    assert (done.returncode, done.stdout) == (2, "")
    assert f"this token is limited to {WEB}" in done.stderr


def test_check_cannot_judge_a_repository_that_the_team_does_not_know(mine):
    mine.record(RETRY)
    assert mine.stoat("check").stderr == ""
    mine.git("config", "stoat.repository", "acme/misspelt")

    done = mine.stoat("check")

    assert done.returncode == 2
    assert "the team has no repository acme/misspelt" in done.stderr


def test_check_in_a_shallow_clone_judges_what_it_can_and_names_the_fetch_for_the_rest(mine, make_clone, team):
    slug, reader = mine.record(RETRY), team.agent(access="read")
    mine.record("README.md", title="Intact")
    mine.push({"src/app.py": EDITED})
    assert make_clone(reader, "--depth=1").stoat("check").returncode == 1
    mine.push({"other.txt": "x"})
    shallow = make_clone(reader, "--depth=1")

    done = shallow.stoat("check")

    assert (done.returncode, done.stdout.splitlines()[-1]) == (2, "1 memory could not be judged.")
    assert done.stdout.startswith(slug)
    assert "git fetch --unshallow" in done.stderr
    annotated = shallow.stoat("check", "--format", "github").stdout
    assert annotated.startswith(f"::warning title=Memory not judged::{slug}: ")
    assert shallow.stoat("check", "--base", "HEAD").returncode == 0
    mine.sync()  # now the team view knows this commit
    assert shallow.stoat("check").returncode == 1


def test_check_of_a_shallow_pull_request_needs_only_the_tip_of_its_base(mine, make_clone, team):
    mine.record(RETRY)
    mine.push({"other.txt": "x"})
    mine.branch("feature")
    mine.push({"src/app.py": EDITED})
    shallow = make_clone(team.agent(access="read"), "--depth=1", "--branch=feature")
    without_base = shallow.stoat("check", "--base", "origin/main")
    assert (without_base.returncode, "fetch-depth: 0" in without_base.stderr) == (2, True)

    shallow.git("fetch", "--quiet", "--depth=1", "origin", "main:refs/remotes/origin/main")

    assert shallow.stoat("check", "--base", "origin/main").returncode == 1


def test_check_cannot_judge_a_file_that_is_left_out_or_without_a_login(mine):
    mine.record(RETRY)
    mine.git("sparse-checkout", "set", "docs")

    done = mine.stoat("check", "--json")

    assert (done.returncode, len(json.loads(done.stdout)["unjudged"])) == (2, 1)
    assert "sparse-checkout disable" in done.stderr
    assert mine.stoat("check", STOAT_TOKEN="stoat_" + "0" * 40).returncode == 2


def test_a_memory_of_one_line_is_shown_once_and_retitled_whole(mine):
    mine.stoat("record", "Wait 30 seconds", "--slug", "wait")
    mine.stoat("record", "Pause 30 seconds", "--slug", "pause", "--body", "The gateway asks for it.")

    for slug in ("wait", "pause"):
        mine.stoat("revise", slug, "--title", "Wait 60 seconds")

    assert [mine.get(slug)["body"] for slug in ("wait", "pause")] == [
        "Wait 60 seconds",
        "The gateway asks for it.",
    ]
    assert mine.stoat("show", "wait").stdout.count("seconds") == 1


def test_the_present_body_is_not_shown_as_part_of_the_previous_wording(mine, theirs):
    slug = mine.record(RETRY, title="Old title", body="Old body")
    mine.push({"src/app.py": EDITED})
    mine.stoat("revise", slug, "--body", "New body", "--anchor", RETRY)

    assert theirs.stoat("show", slug).stdout.splitlines()[-4:] == [
        "  | New body",
        "  until its code arrives, version 1 may be the one that holds:",
        "  | Old title",
        "  | Old body",
    ]


def test_diff_shows_what_changed_and_says_when_nothing_did(mine):
    slug = mine.record(RETRY, "README.md#Install", "src/app.py#greet")
    mine.commit({"src/app.py": EDITED, "README.md": "# App\n"})

    lines = mine.stoat("diff", slug).stdout.splitlines()

    assert lines[0].endswith("is stale.")
    for line in (
        '+    return "failed"',
        "missing: README.md#Install",
        "-Run make.",
        "valid: src/app.py#greet",
    ):
        assert line in lines


def test_sync_watch_reports_each_edit_until_it_is_interrupted(mine):
    mine.record(RETRY)
    command = [BIN / "stoat", "sync", "--watch", "--json"]
    with subprocess.Popen(command, cwd=mine.folder, env=mine.environment, stdout=subprocess.PIPE) as watcher:
        try:
            first = json.loads(watcher.stdout.readline())
            (mine.folder / "src/app.py").unlink()
            second = json.loads(watcher.stdout.readline())
        finally:
            watcher.send_signal(signal.SIGINT)

    assert (first["anchors"], second["anchors"]) == ({"valid": 1}, {"missing": 1})
    assert first["team_view"] == {"branch": "main", "commit": first["commit"], "disputed": False}
    assert watcher.returncode == 130


def test_an_agent_on_stdio_sees_the_diff_and_confirms_in_one_session(mine):
    command = StdioServerParameters(
        command=str(BIN / "stoat"), args=["mcp"], env=mine.environment, cwd=mine.folder
    )

    async def session():
        async with Client(command) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            await client.list_tools()
            await call("record_memory", title="Retry", body="Gives up.", kind="gotcha", anchors=[RETRY])
            mine.write({"src/app.py": EDITED})
            stale = await call("recall", query="retry")
            await call("confirm_memory", slug="retry")
            return stale, await call("recall", query="retry")

    stale, confirmed = anyio.run(session)

    assert (stale["status"], confirmed["status"]) == ("FALLBACK_REQUIRED", "FOUND")
    assert '+    return "failed"' in stale["results"][0]["anchors"][0]["diff"]
