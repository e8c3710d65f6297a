"""At the end of a turn that taught something, the agent is asked once to record it."""

import time

import pytest
import time_machine

from stoat_client.hooks.lessons.commands import attempts
from stoat_client.hooks.lessons.rules import stated_rule
from stoat_client.sessions.journal import KEPT_SECONDS, MAX_BYTES, Journal
from tests.support.clones import APP, EDITED, RETRY

ERROR = "OperationalError: deadlock detected in ledger"
RULE = "No, we always store money as integer cents."


@pytest.fixture
def session(mine, start_session):
    mine.record(title="Deploys are frozen on Fridays")
    return start_session(mine)


def run(session, command, error=""):
    outcome = {"error": f"Exit code 1\n{error}"} if error else {"tool_response": {"interrupted": False}}
    return session.hook("failure", tool_name="Bash", tool_input={"command": command}, **outcome)


def edit(session, path, text):
    session.clone.write({path: text})
    session.after_edit(path)


def struggle(session, error=ERROR):
    run(session, "pytest -x", error)
    run(session, "pip install -U psycopg")
    run(session, "cd . && uv run pytest tests/test_ledger.py", error)
    edit(session, "src/app.py", EDITED)
    run(session, "pytest -q")


def journals(clone):
    return "".join(file.read_text() for file in clone.home.rglob("journals/*"))


def test_a_hard_won_fix_is_asked_about_once_with_its_error_and_the_symbols_edited_for_it(mine, session):
    edit(session, "README.md", "# Unrelated\n")
    struggle(session)
    mine.commit()

    asked = session.stop()
    assert f"  | {ERROR}\n  Suggested anchors, from your edits: {RETRY}\n" in asked
    assert "just finish" in asked
    assert session.stop(stop_hook_active=True) == ""
    session.hook("prompt", prompt=asked)  # as Cursor passes it on
    assert session.stop() == ""
    session.prompt()
    struggle(session)
    assert session.stop() == ""


def test_a_rule_is_asked_about_unless_it_was_recorded_and_no_other_record_counts(mine, session):
    session.hook("prompt", prompt=RULE)
    session.tool("record_memory", title="Money is kept in cents", body="Floats round.", kind="convention")
    assert session.stop() == ""

    session.hook("prompt", prompt="Never call retry from a view. It blocks.")
    mine.write({"src/app.py": EDITED, "new.txt": "text"})
    session.tool("record_memory", title="Releases are tagged", body="By CI.", kind="how-to")
    assert session.stop(stop_hook_active=True) == ""
    asked = session.stop()
    assert [text for text in ("| Never call retry from a view. It blocks.", RETRY) if text not in asked] == []
    assert "cents" not in asked


def test_red_then_green_a_retry_and_a_failure_that_a_memory_explains_are_not_asked_about(mine, session):
    edit(session, "tests/test_new.py", "def test_new(): ...\n")
    struggle(session, "E   AssertionError: assert 1 == 2")
    for error in ("error: connection reset", "error: connection reset", ""):
        run(session, "sleep 5; npm ci", error)
    assert session.stop() == ""

    session.prompt()
    run(session, "pytest", "error: the workers crashed")
    mine.record(title=ERROR, body=f"On {ERROR}, lock accounts in order.")
    run(session, "pytest --forked", ERROR)
    edit(session, "src/app.py", APP)
    run(session, "pytest")
    assert session.stop() == ""

    session.prompt()
    struggle(session)  # this time the memory's advice is not enough
    assert ERROR in session.stop()


def test_a_read_only_token_the_off_switch_and_an_unregistered_repository_get_no_question(
    mine, session, make_clone, owner, team, start_session
):
    mine.git("config", "stoat.stopHook", "false")
    elsewhere = make_clone(owner, url="https://github.com/acme/unregistered.git")
    reader = make_clone(team.agent(access="read"))
    for silent in (session, start_session(elsewhere), start_session(reader)):
        silent.hook("prompt", prompt=RULE)
        assert silent.stop() == ""
    assert ["cents" in journals(clone) for clone in (mine, elsewhere, reader)] == [False, False, True]


def test_the_journal_holds_no_secret_command_or_ordinary_prompt_and_none_of_it_is_sent(
    mine, gateway, start_session
):
    mine.record(title="Deploys are frozen on Fridays")
    mine.environment["STOAT_URL"] = gateway.url
    session = start_session(mine)
    session.hook("prompt", prompt="Tell me about the walrus")
    session.hook("prompt", prompt="Remember that staging needs password=hunter2 to log in")
    run(session, "TOKEN=hunter2 ./deploy hunter2", "error: denied for postgres://me:hunter2@db/app")
    gateway.requests.clear()

    assert "staging needs" in session.stop()
    assert "staging" not in str(gateway.requests)
    kept = journals(mine)
    assert ("denied" in kept, "hunter2" in kept, "walrus" in kept) == (True, False, False)


def test_a_journal_stays_small_survives_damage_and_expires(session, mine):
    with mine.logged_in():
        journal = Journal("long")
        for number in range(400):
            journal.add("failed", f"{number} {'x' * 400}")
        file = max(mine.home.rglob("journals/*"), key=lambda file: file.stat().st_size)
        assert file.stat().st_size < MAX_BYTES + 1000
        file.write_bytes(b'["fail\xff\n' + file.read_bytes())
        assert journal.entries()[-1].text.startswith("399 ")
    with time_machine.travel(time.time() + KEPT_SECONDS + 60):
        session.prompt()
    assert not file.exists()


@pytest.mark.parametrize(
    ("prompt", "is_rule"),
    [
        (RULE, True),
        ("Add the column. Keep in mind that old pods keep running.", True),
        ("we don\u2019t push to main", True),
        ("Should we always use transactions?", False),
        ("no, the other file", False),
        ("Never mind. We don't run it for now.", False),
        ('Why does it say\n```\nNever run pip as root.\n```\nand "always use a venv" here', False),
        ("<task-notification>Always run the tests.</task-notification>", False),
        pytest.param("we use " * 50_000, False, id="enormous"),
    ],
)
def test_only_a_persons_own_lasting_rule_counts(prompt, is_rule):
    assert bool(stated_rule(prompt, follows_work=True)) == is_rule


def test_a_command_is_recognised_however_it_is_launched_and_looking_is_no_attempt():
    def command(text):
        return attempts(text)[-1].command

    launched = ["cd api && CI='a b' uv run pytest -x 2>&1 | tail", ".venv/bin/python -m pytest a.py; echo $?"]
    assert {command(text) for text in launched} == {command("pytest")}
    assert command("npm run test") == command("npm test") != command("npm run build")
    assert command("npx playwright install") != command("npx playwright test login")
    assert (
        attempts("python -c 'import a; a.b()'; docker compose logs web\ncat > a.sh <<'END'\nmake\nEND\nls")
        == []
    )
