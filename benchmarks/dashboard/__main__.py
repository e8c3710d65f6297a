"""Times every page at 1,000 memories and at 100,000, and exits 1 if one misses the target."""

import argparse
import logging
import sys
import tempfile
from pathlib import Path

from benchmarks.scratch_cluster import scratch_cluster  # isort: skip (it sets Django up)

from django.conf import settings

from accounts.actions.team_removal import remove_team
from accounts.models import Team
from benchmarks.dashboard.fill import fill, tidy
from benchmarks.dashboard.pages import compare
from benchmarks.dashboard.usage import add_usage
from stoat_server.hosting.services.private_files import stored_secret

SMALL, LARGE = 1000, 100_000


def filled(work: Path, count: int) -> Team:
    team, finished = Team.objects.filter(slug=f"of-{count}").first(), work / f"filled-{count}"
    if team and finished.exists():
        return team
    if team:
        remove_team(team)
    team = fill(count)
    finished.touch()
    return team


def main(work: Path, large: int, rounds: int) -> int:
    work.mkdir(parents=True, exist_ok=True)
    settings.EMBEDDING_MODEL = "none"  # the recall benchmark has search with vectors
    settings.SECRET_KEY = stored_secret(work / "secret-key")
    logging.disable(logging.INFO)
    with scratch_cluster(webs=0, workers=0, data=work, STOAT_SECRET_KEY=settings.SECRET_KEY):
        teams = filled(work, SMALL), filled(work, large)
        for team in teams:
            add_usage(team)
        tidy()
        return int(not compare(*teams, rounds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dashboard", description=__doc__)
    parser.add_argument("memories", type=int, nargs="?", default=LARGE)
    parser.add_argument("--work", type=Path, help="A folder that keeps the filled teams for the next run.")
    parser.add_argument("--rounds", type=int, default=15)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(given.work or Path(scratch), given.memories, given.rounds))
