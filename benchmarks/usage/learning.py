"""Shows what ratings do to the briefing, and what one person can do by repeating theirs."""

import statistics
import sys
from argparse import ArgumentParser

from benchmarks.scratch_cluster import scratch_cluster

SCENARIOS = {
    "Nobody rates": {"rates": False},
    "Sessions rate": {},
    "A seventh person also rates against the truth, once a memory": {"repeats": 1},
    "They do so five times a memory, in made-up sessions": {"repeats": 5},
}


def main() -> int:
    from benchmarks.usage.simulation import Outcome, Scenario, Simulation  # once Django is set up

    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(1, parser.parse_args().seeds + 1)
    print("| | Useful | Junk | New ones briefed |\n|---|---|---|---|")
    means = []
    with scratch_cluster(0, 0):
        for name, options in SCENARIOS.items():
            outcomes = [Simulation(Scenario(seed=seed, **options)).run() for seed in seeds]
            means.append(Outcome(*map(statistics.mean, zip(*outcomes, strict=True))))
            print(f"| {name} | {' | '.join(f'{share:.0%}' for share in means[-1])} |", flush=True)
    unrated, rated, once, often = means
    learns = rated.useful > unrated.useful and rated.junk < unrated.junk
    return int(not (learns and rated.new_briefed >= 0.9 * unrated.new_briefed and often == once))


if __name__ == "__main__":
    sys.exit(main())
