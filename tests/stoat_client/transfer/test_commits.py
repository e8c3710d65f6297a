import json
from datetime import UTC, datetime

import pytest

from stoat_client.transfer.commits import messages
from stoat_client.transfer.commits.log import Commit, reverted
from tests.support.clones import APP, RETRY

WHY = "The payment gateway locks an account after four failures, so we stop early."
PAUSING = APP.replace('    return "gave up"', '        pause(attempt)\n    return "gave up"')
TEMPLATE = f"""\
Stop retrying early (#12)

<!-- Say why, because reviewers need to know. -->
## Description

{WHY}

* Fix lint

## Checklist

- [x] I added tests, because the guide says so

Tested by hand.

## Related
Closes #11
See merge request acme/apps/api!12
Signed-off-by: A <a@example.com>
"""


def commit_of(message, author="A Developer", parents=1, id="a" * 40):
    return Commit(id, ["b" * 40] * parents, author, "a@example.com", datetime.now(UTC), message)


def commit(clone, message, files, date="2024-05-06T10:00:00Z"):
    clone.write(files)
    clone.git("add", "--all")
    clone.git("commit", "--quiet", "--author", "A Developer <a@example.com>", "--date", date, "-m", message)
    return clone.git("rev-parse", "HEAD")


def import_history(clone, *options):
    done = clone.stoat("import", "--history", "--json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("message", "details", "reason"),
    [
        (f"Stop early\n\n{WHY}", {}, None),
        ("Stop after three tries because the gateway locks an account after four", {}, None),
        (
            "Stop early\n\n## Motivation\n\nThe gateway locks any account after four failures in a row.",
            {},
            None,
        ),
        (
            "再試行を減らす\n\n決済ゲートウェイは四回失敗すると口座を凍結するため、三回で止める必要があります。",
            {},
            None,
        ),
        (f"Stop early\n\n{WHY}", {"parents": 2}, "merges"),
        (f"Stop early\n\n{WHY}", {"author": "renovate[bot]"}, "by bots"),
        (f"Stop early\n\n{WHY}", {"author": "project_7_bot_1f2e"}, "by bots"),
        (f"build: Bump requests from 2.1 to 2.2\n\n{WHY}", {}, "routine"),
        (
            "Add a pause\n\nThis adds a call to pause in the loop of the retry function.",
            {},
            "with no reason given",
        ),
        (TEMPLATE.replace(WHY, ""), {}, "with no reason given"),
        ("Stop early\n\nFixes" + " #1," * 2000 + " x", {}, "with no reason given"),
    ],
    ids=range(11),
)
def test_only_a_message_that_gives_a_reason_is_kept(message, details, reason):
    assert messages.why_left_out(commit_of(message, **details)) == reason


def test_trailers_and_a_pull_requests_template_are_cut_out():
    assert messages.explanation(commit_of(TEMPLATE)) == WHY


def test_reverted_work_is_left_out_unless_the_revert_was_reverted():
    newest_first = [
        commit_of(f"Reapply one\n\nThis reverts commit {'3' * 40}.", id="5" * 40),
        commit_of('Revert "Two" (#9)', id="4" * 40),
        commit_of(f'Revert "One"\n\nThis reverts commit {"1" * 40}.', id="3" * 40),
        commit_of("Two", id="2" * 40),
        commit_of("One", id="1" * 40),
    ]

    assert list(reverted(newest_first)) == ["3" * 40, "2" * 40]


def test_a_bug_report_finds_the_commit_and_what_has_changed_since_even_after_a_rename(mine):
    chosen = commit(mine, f"Pause between retries\n\n{WHY}", {"src/app.py": PAUSING})
    mine.git("mv", "src/app.py", "src/main.py")
    mine.commit()
    mine.push({"src/main.py": PAUSING.replace("pause(attempt)", "pause(0)")})

    [slug] = import_history(mine)["added"]

    found = mine.tool("recall", query="the gateway locks accounts when we retry")["results"][0]
    [anchor] = found["anchors"]
    assert (found["slug"], found["kind"], found["trust"]) == (slug, "decision", "stale")
    assert anchor["target"] == "src/main.py#retry"
    assert "-        pause(attempt)\n+        pause(0)" in anchor["diff"]
    assert found["author"]["imported"]["person"] == "A Developer"
    assert found["updated_at"].startswith("2024-05-06")
    assert chosen[:12] in found["excerpt"]
    mine.tool("confirm_memory", slug=slug)
    assert mine.get(slug)["trust"] == "trusted"


def test_what_is_gone_unmerged_secret_or_no_code_stays_out_and_no_clone_adds_a_commit_twice(
    mine, make_clone, teammate
):
    commit(mine, f"Add a helper\n\n{WHY}", {"src/app.py": APP + "\n\ndef helper():\n    return 1\n"})
    commit(mine, f"Pause between retries\n\n{WHY}", {"src/app.py": PAUSING})
    commented = PAUSING.replace("pause(attempt)", "pause(attempt)  # briefly")
    commit(mine, f"Comment\n\n{WHY}", {"src/app.py": commented, "tests/test_app.py": "X = 1\n"})
    commit(mine, f"Log in\n\n{WHY} Use ghp_{'aB3dE6gH9' * 4}", {"src/login.py": "def login(): pass\n"})
    commit(mine, f"Deploy in one step\n\n{WHY}", {"deploy.sh": "set -e\nmake deploy\n"})
    mine.branch("shouting")
    commit(mine, f"Shout\n\n{WHY}", {"src/app.py": commented.replace("Hello", "HELLO")})
    mine.switch("main")
    mine.git("merge", "--no-ff", "--no-edit", "shouting")
    mine.git("revert", "--no-edit", "--mainline", "1", "HEAD")
    commit(mine, f"Deploy quietly\n\n{WHY}", {"src/deploy.py": "QUIET = True\n"})
    mine.git("push", "--quiet", "origin", "HEAD")
    commit(mine, f"Greet twice\n\n{WHY}", {"src/app.py": commented.replace("Hello", "Hello hello")})

    assert import_history(mine, "--since", "2999-01-01")["commits"] == 0
    dry_run = mine.stoat("import", "--history", "--dry-run").stdout
    report = import_history(mine)

    assert "Would add pause-between-retries" in dry_run
    assert "1 whose code is gone" in dry_run
    assert report["added"] == ["deploy-quietly", "deploy-in-one-step", "pause-between-retries"]
    assert report["left_out"] == {
        "with no reason given": 2,
        "reverted": 2,
        "that change no code": 1,
        "whose code is gone": 1,
    }
    assert [one["reason"] for one in report["skipped"]] == ["its message holds a secret."]
    anchors = [anchor for slug in report["added"][1:] for anchor in mine.get(slug)["anchors"]]
    assert [(one["target"], one["state"]) for one in anchors] == [
        ("deploy.sh#L1-L2", "valid"),
        (RETRY, "valid"),
    ]

    mine.git("push", "--quiet", "origin", "HEAD")
    again = import_history(make_clone(teammate, "--depth", "3"))
    assert (again["added"], again["present"]) == (["greet-twice"], ["deploy-quietly"])
    assert "shallow" in again["notices"][0]
    assert len(import_history(mine, "--undo")["archived"]) == 4


def test_a_function_that_was_rewritten_or_left_only_a_namesake_is_gone(mine):
    def body(word):
        return "def total():\n" + "".join(f"    {word}({number})\n" for number in range(8))

    commit(
        mine, f"Add up\n\n{WHY}", {"sum.py": body("add"), "shop.py": "class Cart:\n  def pay(self): pass\n"}
    )
    mine.push({"sum.py": body("fold"), "shop.py": "class Bank:\n  def pay(self): return 1\n"})

    assert import_history(mine)["left_out"]["whose code is gone"] == 1


def test_options_that_do_not_fit_history_are_refused(mine):
    assert "--since: must be a date" in mine.stoat("import", "--history", "--since", "soon").stderr
    assert "--global" in mine.stoat("import", "--history", "--global").stderr
    assert "--history" in mine.stoat("import", "README.md", "--since", "2024-01-01").stderr


def test_setup_ends_by_saying_what_there_is_to_import(mine):
    files = {
        "CLAUDE.md": "## Testing\n\nRun make.\n",
        "docs/adr/1-queue.md": "# Queue\n",
        "src/app.py": PAUSING,
    }
    commit(mine, f"Pause between retries\n\n{WHY}", files)
    mine.git("push", "--quiet", "origin", "HEAD")

    assert mine.stoat("setup", "--agent", "claude").stdout.splitlines()[-3:] == [
        "  stoat import CLAUDE.md  # instructions for agents",
        "  stoat import docs/adr  # 1 file",
        "  stoat import --history  # reasons in 1 of the latest 2 commits",
    ]
