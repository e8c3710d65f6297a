"""Work several teams while processes are killed or frozen and jobs fail, then check that nothing was lost.

Exits 1 on any violation. The seed fixes the faults and each agent's choices, but not their timing.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.faults.checker import violations
from benchmarks.faults.run import run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--teams", type=int, default=4)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--operations", type=int, default=50_000)
    parser.add_argument("--plant", action="store_true", help="make Postgres lose commits, to see it caught")
    parser.add_argument("--evidence", type=Path, metavar="FILE", help="keep what the checker was given")
    options = parser.parse_args()

    evidence = run(options.seed, options.teams, options.faults, options.operations, options.plant)
    if options.evidence:
        options.evidence.write_text(evidence.model_dump_json())
    told = [team.told for team in evidence.teams.values()]
    print(
        f"Checked {sum(len(t.wordings) for t in told):,} acknowledged writes, "
        f"{sum(len(t.holdings) for t in told):,} claims, {sum(len(t.trust) for t in told):,} anchor checks "
        f"and {sum(len(feed) for t in told for feed in t.feeds.values()):,} delivered events"
    )
    found = violations(evidence)
    print(*found[:50], f"{len(found)} violations", sep="\n")
    return 1 if found else 0


sys.exit(main())
