"""The prompt hook reads the whole prompt on the client, and sends little of it."""

from stoat_client.hooks.queries import MAX_QUERY, prompt_query
from tests.support.clones import RETRY

PASTED = "".join(f"The release train left on day {day} with everything on board.\n" for day in range(300))
QUESTION = "Why do invoice totals round half to even?"


def test_a_prompt_that_names_anchored_code_brings_its_memories_wherever_the_name_stands(
    mine, gateway, start_session
):
    mine.record(RETRY, title="Vendors allow three calls, says ALBATROSS")
    mine.record("src/app.py#greet", title="Legal chose the wording, says BADGER")
    mine.environment["STOAT_URL"] = gateway.url
    session = start_session(mine)

    def heard(prompt):
        session.name += " again"  # which has had no briefing
        reply = session.hook("prompt", prompt=prompt)
        return [word for word in ("ALBATROSS", "BADGER") if word in reply]

    assert heard("fix retry()") == ["ALBATROSS"]
    assert heard("Tidy up app.py a bit") == ["ALBATROSS", "BADGER"]
    assert heard("Please retry the upload and greet the team") == []
    gateway.requests.clear()
    assert heard(f"{PASTED}The walrus wants `greet` in French.\n{PASTED}") == ["BADGER"]
    assert "walrus" not in str(gateway.requests)


def test_a_long_prompt_is_searched_by_its_question_and_its_error_wherever_they_stand(mine, start_session):
    mine.record(title="Deploys are frozen on Fridays")
    session = start_session(mine)
    mine.record(title="Invoice totals round half to even", body="They use banker's rounding.")
    assert "banker's" in session.hook("prompt", prompt=f"{PASTED}{QUESTION}\n{PASTED}")

    error = "error NU1102: no package for password=hunter2 there"
    assert prompt_query(f"{PASTED}{error}\n{PASTED}Can you fix it?") == (
        "Can you fix it? error NU1102: no package for there"
    )
    vague = prompt_query(f"{PASTED}Can you fix it?")
    assert ("release train" in vague, len(vague) <= MAX_QUERY) == (True, True)
