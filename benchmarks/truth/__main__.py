"""Count how many false memories Stoat flags after a year, and how many of those it flags are false.

Exits 1 if a split misses a target, and 2 if a memory is unlabelled or an anchor is refused.
"""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.hooks.workplace import workplace
from benchmarks.truth import scores
from benchmarks.truth.data import SPLITS, Project, read_split
from benchmarks.truth.replay import refusals, verdicts
from stoat_client.errors import StoatError


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.truth", description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository, as OWNER+NAME")
    parser.add_argument("--split", choices=SPLITS, help="default: both")
    parser.add_argument("--check", action="store_true", help="only try the anchors at the old commits")
    parser.add_argument("--faults", action="store_true", help="list the misses and false alarms")
    options = parser.parse_args()

    splits = {split: read_split(split) for split in SPLITS if options.split in (None, split)}
    splits = {split: projects for split, projects in splits.items() if projects}
    projects = [project for split in splits.values() for project in split]
    memories = [memory for project in projects for memory in project.memories]
    if not memories:
        parser.error("there are no memories to measure")
    if options.check:
        return check(projects, options.clones)
    if unlabelled := [memory.title for memory in memories if memory.still_true is None or not memory.reason]:
        parser.error(f"{len(unlabelled)} memories lack still_true or a reason, such as {unlabelled[0]!r}")
    return measure(splits, options.clones, options.faults)


def check(projects: list[Project], clones: Path) -> int:
    with TemporaryDirectory() as home:
        os.environ["STOAT_HOME"] = home
        refused = [line for project in projects for line in refusals(project, clones)]
    print("\n".join(refused) or "Every anchor holds at its old commit.")
    return 2 if refused else 0


def measure(splits: dict[str, list[Project]], clones: Path, with_faults: bool) -> int:
    missed = False
    with workplace("claude") as place:
        for split, projects in splits.items():
            found = [verdict for project in projects for verdict in verdicts(place.server, project, clones)]
            count = sum(len(project.memories) for project in projects)
            print(f"\n{split}: {count} memories on {len(projects)} repositories\n")
            print(*scores.table(found), *(scores.faults(found) if with_faults else ()), sep="\n", flush=True)
            missed |= not scores.meets_targets(found)
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except StoatError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
