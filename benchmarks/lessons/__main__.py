"""Counts the scripted sessions in which the stop hook asks for a memory. Exits 1 past a target."""

import os
import sys
from argparse import ArgumentParser

from benchmarks.hooks.workplace import Workplace, workplace
from benchmarks.lessons.replay import Replay
from benchmarks.lessons.sessions import sessions

LEAST_WITH_A_LESSON, MOST_WITHOUT = 0.8, 0.1


def meets_targets(place: Workplace, agent: str, half: str) -> bool:
    played = sessions(held_out=half == "held-out")
    asked = {session.name: Replay(place, agent).is_asked(session) for session in played}
    lessons = [asked[session.name] for session in played if session.has_lesson]
    others = [asked[session.name] for session in played if not session.has_lesson]
    print(
        f"{half}, as {agent}: asked in {sum(lessons)} of {len(lessons)} with a lesson, "
        f"and {sum(others)} of {len(others)} without"
    )
    print("  wrong:", *(one.name for one in played if asked[one.name] != one.has_lesson), flush=True)
    return sum(lessons) >= LEAST_WITH_A_LESSON * len(lessons) and sum(others) <= MOST_WITHOUT * len(others)


parser = ArgumentParser(prog="python -m benchmarks.lessons", description=__doc__)
parser.add_argument("halves", nargs="+", choices=("tuning", "held-out"))
halves = parser.parse_args().halves
with workplace("claude") as wired:
    os.environ.update(STOAT_URL=wired.server.login.url, STOAT_TOKEN=wired.server.login.token)
    wired.run("stoat", "sync")
    met = [meets_targets(wired, agent, half) for half in halves for agent in ("claude", "codex")]
    sys.exit(not all(met))
