"""Many agents and parked subscribers on one server: latency, memory, saturation, and a flooding team.

Exits 1 on any error under the steady load, if its p95 passes 8 times the unloaded median, if a flood slows
another team's median recall more than 3 times, or if unread pages take a web process past 500 MB.
Needs Linux.
"""

import argparse
import sys

from benchmarks.load.run import run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--teams", type=int, default=20, help="of 10 agents each (default: 20)")
    parser.add_argument("--repositories", type=int, default=10, help="in each team (default: 10)")
    parser.add_argument("--memories", type=int, default=200, help="in each team at first (default: 200)")
    parser.add_argument("--subscribers", type=int, default=2000)
    parser.add_argument("--webs", type=int, default=2, help="web processes (default: 2)")
    parser.add_argument("--minutes", type=float, default=10, help="of steady load (default: 10)")
    parser.add_argument("--step-seconds", type=float, default=16, help="of each later phase (default: 16)")
    parser.add_argument("--short", action="store_true", help="a small run of about a minute and a half")
    if parser.parse_args().short:
        parser.set_defaults(teams=3, memories=100, subscribers=60, webs=1, minutes=0.2, step_seconds=6)
    return 0 if run(parser.parse_args()) else 1


if __name__ == "__main__":
    sys.exit(main())
