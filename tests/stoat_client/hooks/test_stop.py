"""An agent is told when its edit makes a memory stale, and is asked to settle it before its turn ends."""

import json
import re

import pytest

from stoat_client.errors import Unreachable
from stoat_client.hooks.payloads import Payload
from tests.support.clones import APP, EDITED, RETRY

GREETED = APP.replace("Hello", "Hi")
BOTH = EDITED.replace("Hello", "Hi")


@pytest.fixture
def mine(mine):
    mine.record(RETRY, title="Retry", body="It returns `gave up` after three attempts.")
    mine.record("src/app.py#greet", title="Greet")
    return mine


def listed(text):
    return sorted(re.findall(r"^- ([\w-]+):", text, re.MULTILINE))


def settle(session, slug, action, **more):
    item = {"slug": slug, "expected_version": session.clone.get(slug)["version"], "action": action, **more}
    [outcome] = session.tool("settle_memories", items=[item])["outcomes"]
    assert outcome["status"] != "refused", outcome


def test_a_briefed_memory_is_offered_again_once_an_edit_makes_it_stale(mine, start_session):
    session = start_session(mine)
    assert listed(session.briefing) == ["greet", "retry"]
    assert session.after_edit("src/app.py") == ""

    mine.write({"src/app.py": EDITED})
    told = session.after_edit("src/app.py")
    assert (listed(told), "STALE" in told) == (["retry"], True)
    mine.write({"src/app.py": EDITED.replace("failed", "lost")})
    assert session.after_edit("src/app.py") + session.after_shell() == ""

    (mine.folder / "src/app.py").unlink()
    told = session.after_shell()
    assert (listed(told), "missing: src/app.py#greet" in told) == (["greet"], True)
    assert session.after_shell() == ""


def test_the_turns_end_does_not_ask_to_revise_an_immutable_memory(mine, start_session):
    mine.record(RETRY, title="Fixed", immutable=True)
    session = start_session(mine)
    mine.write({"src/app.py": EDITED})

    asked = session.stop()

    assert listed(asked) == ["fixed", "retry"]
    assert re.findall(r"- (\w+): .*immutable, so confirm or archive it", asked) == ["fixed"]


def test_the_turns_end_asks_once_with_the_text_and_the_diff_and_again_for_a_later_break(mine, start_session):
    session = start_session(mine)
    mine.write({"src/app.py": EDITED})

    asked = session.stop()
    assert listed(asked) == ["retry"]
    assert "retry: version 1; high doubt" in asked
    assert "  | It returns `gave up` after three attempts." in asked
    assert '  | -    return "gave up"\n  | +    return "failed"' in asked
    session.hook("session-start", source="compact")
    assert session.stop(stop_hook_active=True) + session.stop() == ""

    settle(session, "retry", "confirm")
    session.prompt()
    assert session.stop() == ""
    session.prompt()
    mine.write({"src/app.py": EDITED.replace("failed", "lost")})
    assert listed(session.stop()) == ["retry"]


def test_an_edit_to_an_imported_constant_that_a_memory_mentions_is_the_agents_own(mine, start_session):
    mine.push({"caps.py": "SIZE = 30\n", "page.py": "from caps import SIZE\ndef size(): return SIZE\n"})
    mine.record("page.py#size", title="Page", body="The default is 30.")
    session = start_session(mine)
    mine.write({"caps.py": "SIZE = 60\n"})

    assert "it uses caps.py#SIZE, which changed" in session.after_edit("caps.py")
    assert "  | -SIZE = 30\n  | +SIZE = 60" in session.stop()


def test_an_imported_constant_is_noticed_in_a_file_that_has_memories_of_its_own(mine, start_session):
    caps = "SIZE = 30\nDEPTH = 2\n"
    mine.push({"caps.py": caps, "page.py": "from caps import SIZE\ndef size(): return SIZE\n"})
    mine.record("page.py#size", title="Page", body="The default is 30.")
    mine.record("caps.py#DEPTH", title="Trees are shallow")
    session = start_session(mine)
    mine.write({"caps.py": caps.replace("30", "60")})

    assert "it uses caps.py#SIZE, which changed" in session.after_edit("caps.py")


def test_what_breaks_while_a_stop_hook_keeps_the_agent_going_waits_for_the_next_turn(mine, start_session):
    session = start_session(mine)
    mine.write({"src/app.py": EDITED})
    assert session.stop(stop_hook_active=True) == ""
    session.prompt()
    assert listed(session.stop()) == ["retry"]


@pytest.mark.parametrize("command", ["pull --rebase origin main", "pull --no-rebase --no-edit origin main"])
def test_own_commits_count_and_what_git_brought_does_not(mine, theirs, start_session, command):
    theirs.push({"src/app.py": GREETED})
    session = start_session(mine)
    mine.commit({"src/app.py": EDITED})
    mine.git(*command.split())

    assert listed(session.after_shell()) == ["retry"]
    assert listed(session.stop()) == ["retry"]
    assert mine.get("greet")["trust"] == "stale"


@pytest.mark.parametrize(
    "command",
    [
        "merge origin/main",
        "merge --no-ff --no-commit origin/main",
        "merge --squash origin/main",
        "cherry-pick origin/main",
        "switch --detach origin/main",
    ],
)
def test_drift_that_only_git_brought_is_not_mentioned(mine, theirs, start_session, command):
    theirs.push({"src/app.py": GREETED})
    mine.git("fetch")
    session = start_session(mine)
    mine.git(*command.split())
    mine.write({"src/app.py": GREETED + "\n\nOTHER = 1\n"})

    assert session.after_shell() + session.stop() == ""
    assert mine.get("greet")["trust"] == "stale"


def test_drift_from_before_the_session_or_from_between_turns_is_not_the_agents(mine, start_session):
    mine.write({"src/app.py": GREETED})
    session = start_session(mine)
    mine.write({"src/app.py": GREETED + "\n\nOTHER = 1\n"})
    assert session.stop() == ""

    mine.write({"src/app.py": BOTH})  # the person, in their editor
    session.prompt()
    mine.commit({"src/app.py": BOTH + "\n\nOTHER = 2\n"})
    assert session.stop() == ""
    assert [mine.get(slug)["trust"] for slug in ("greet", "retry")] == ["stale", "stale"]


def test_a_revision_that_awaits_its_merge_is_asked_about_only_by_the_turn_that_breaks_it(mine, start_session):
    mine.branch("reword")
    mine.commit({"src/app.py": EDITED})
    first = start_session(mine)
    settle(first, "retry", "revise", body="It returns `failed`.")
    lost = EDITED.replace("failed", "lost")
    mine.write({"src/app.py": lost})
    assert "  | It returns `failed`." in first.stop()

    mine.commit()
    second = start_session(mine, "two")
    mine.write({"src/app.py": lost + "\n\nOTHER = 1\n"})
    assert second.stop() == ""


def test_a_memory_that_the_agent_recorded_and_then_broke_is_asked_about(mine, start_session):
    session = start_session(mine)
    mine.write({"src/new.py": "def run():\n    return 1\n"})
    session.tool("record_memory", title="Run", body="One.", kind="gotcha", anchors=["src/new.py#run"])
    mine.commit({"src/new.py": "def run():\n    return 2\n"})
    assert listed(session.stop()) == ["run"]


def test_work_in_a_worktree_that_was_entered_during_the_turn_counts(mine, start_session, tmp_path):
    session = start_session(mine)
    mine.git("worktree", "add", "--quiet", str(tmp_path / "other"))
    (tmp_path / "other/src/app.py").write_text(EDITED)
    assert listed(session.stop(cwd=str(tmp_path / "other"))) == ["retry"]


def test_many_memories_fit_a_hooks_reply_and_the_rest_are_counted(mine, start_session):
    for number in range(6):
        mine.record(RETRY, title=f"Long {number}", body="<b>\n" * 700)
    session = start_session(mine)
    mine.write({"src/app.py": EDITED})
    asked = session.stop()
    assert len(asked) < 10_000
    assert "<b>" not in asked
    assert f"{7 - len(listed(asked))} more are left out" in asked


def test_it_is_silent_with_no_work_no_server_or_the_switch_off_and_forgets_nothing(
    mine, gateway, start_session
):
    mine.environment["STOAT_URL"] = gateway.url
    session = start_session(mine)
    gateway.requests.clear()
    assert (session.stop(), gateway.operations) == ("", ["list_repositories"])

    session.prompt()
    mine.write({"src/app.py": EDITED})
    gateway.mode = "down"
    done = mine.stoat("hook", "stop", stdin=json.dumps({"session_id": "one"}))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    with pytest.raises(Unreachable):
        session.stop()
    gateway.mode = "up"
    assert session.stop(session_id="") == ""
    assert session.stop(cursor_version="3", status="aborted") == ""
    mine.git("config", "stoat.stopHook", "off")
    assert session.stop() == ""

    mine.git("config", "--unset", "stoat.stopHook")
    session.prompt()
    assert listed(session.stop()) == ["retry"]


BLOCK = {"decision": "block", "reason": "Why"}


@pytest.mark.parametrize(
    ("fields", "reply"),
    [
        ({"hook_event_name": "Stop"}, BLOCK),  # Claude Code, and Codex, which refuses any other field
        ({"hook_event_name": "AfterAgent", "timestamp": "now"}, BLOCK),
        ({"hook_event_name": "stop", "cursor_version": "3"}, {"followup_message": "Why"}),
        (
            {"hook_event_name": "Stop", "timestamp": "now"},
            {**BLOCK, "hookSpecificOutput": {"hookEventName": "Stop", **BLOCK}},
        ),
    ],
)
def test_each_agent_is_kept_going_in_its_own_terms(fields, reply):
    assert Payload("stop", fields).keep_going("Why") == reply
