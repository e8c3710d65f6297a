"""A short fault run, and faults planted in its evidence to show that the checker sees each kind."""

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from benchmarks.faults.checker import violations
from benchmarks.faults.evidence import Evidence

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def short_run(tmp_path_factory):
    kept = tmp_path_factory.mktemp("faults") / "evidence.json"
    sizes = ["--teams=2", "--faults=13", "--operations=900", f"--evidence={kept}"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.faults", *sizes],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return kept.read_text()


def test_every_kind_of_fault_leaves_no_violation(short_run):
    evidence = Evidence.model_validate_json(short_run)

    assert violations(evidence) == []
    for team in evidence.teams.values():
        assert all([team.told.wordings, team.told.holdings, team.told.trust, *team.told.feeds.values()])


def first(stored, event_type):
    return next(event for event in stored.events if event.type == event_type)


def claim_again(told, stored):
    claimed = first(stored, "NodeClaimed")
    stored.events.insert(stored.events.index(claimed), claimed)


def hold_together(told, stored):
    holding = told.holdings[0]
    told.holdings += [holding._replace(until=holding.since + timedelta(seconds=1))] * 2


PLANTED = {
    "lost the acknowledged write": lambda told, stored: stored.events.remove(first(stored, "MemoryRecorded")),
    "doubled the write": lambda told, stored: stored.events.append(first(stored, "MemoryRecorded")),
    "the log has a gap": lambda told, stored: stored.events.pop(1),
    "the log and the snapshot differ": lambda told, stored: stored.memories.pop(),
    "replay changed": lambda told, stored: stored.changed_by_replay.append("Memory"),
    "websocket missed 1 events": lambda told, stored: told.feeds["websocket"].pop(3),
    "heard an event twice": lambda told, stored: told.feeds["long poll"].append(told.feeds["long poll"][-1]),
    "that are not stored": lambda told, stored: stored.events.remove(first(stored, "NodeClaimed")),
    "held twice": claim_again,
    "two agents held": hold_together,
    "never embedded": lambda told, stored: stored.embedded.clear(),
    "the anchor check of": lambda told, stored: stored.trust.clear(),
    "holds text of team1x": lambda told, stored: first(stored, "MemoryRecorded").data.update(title="team1x"),
}


@pytest.mark.parametrize("named", PLANTED)
def test_the_checker_names_a_planted_fault(short_run, named):
    evidence = Evidence.model_validate_json(short_run)
    team = evidence.teams["team0x"]

    PLANTED[named](team.told, team.stored)

    assert any(named in violation for violation in violations(evidence))
