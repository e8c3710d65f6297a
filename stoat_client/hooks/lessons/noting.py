"""Writes the journal. Every tool call comes here, so what is slow to import loads only when it is needed."""

import os
import re
from pathlib import Path

from stoat_client.hooks.lessons import commands
from stoat_client.hooks.payloads import Payload
from stoat_client.sessions.journal import Journal, delete_old_journals

# For agents that do not give a command's status.
_FAILING_TOTAL = re.compile(r"\b[1-9]\d{0,5} (?:errors?|failed|failures?)\b|\bBUILD FAILED\b")


def note_prompt(payload: Payload) -> None:
    from stoat_client.hooks.lessons.rules import stated_rule
    from stoat_client.hooks.queries import short_and_scrubbed

    delete_old_journals()
    journal = Journal(payload.session)
    follows_work = any(entry.kind != "prompt" for entry in journal.entries())
    journal.add("prompt")
    rule = stated_rule(payload.prompt, follows_work=follows_work)
    if rule and "STOAT_PROMPT_FILE" not in os.environ:  # no person wrote a run-plan worker's prompt
        journal.add("rule", short_and_scrubbed(rule))


def note_edit(payload: Payload, files: list[Path]) -> None:
    for file in files:
        Journal(payload.session).add("edited", str(file))


def note_command(payload: Payload, error: str) -> bool:
    """`error` is the failure hook's query, if it found error lines. Returns whether the command passed."""
    journal, attempts = Journal(payload.session), commands.attempts(payload.finished_command)
    if commands.writes_a_file(payload.finished_command):
        journal.add("edited")
    if error or payload.states_failure or _FAILING_TOTAL.search(payload.failure_output()[-2_000:]):
        # Which part failed is unknown. The others mostly prepare for the last.
        for attempt in attempts[-1:]:
            journal.add("failed", error, *attempt)
        return False
    for attempt in attempts:
        journal.add("passed", "", *attempt)
    return True
