"""Syncs six months of a real history beside another version of Stoat, and times every command, hook and tool.

Exits 1 past a target. Ratios are of processor time, the client's and git's.
"""

import os
import statistics
import sys
import time
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.hooks.workplace import BIN, workplace
from benchmarks.large_repository import everything, large_file, memories
from benchmarks.large_repository.clone import MAX_MEGABYTES, Clone, Usage, show

MIN_SPEEDUP, MAX_IDLE_SYNCS = 2, 1.5
RUNS = 5


def pull(clone: Clone) -> Usage:
    clone.pull(clone.old)
    clone.stoat("sync")
    clone.pull(clone.new)
    return clone.stoat("sync")


def equal_trees(clone: Clone) -> float:
    """The dearer of an amend and a switch, in idle syncs. They take turns, so that all meet the same load."""
    clone.git("commit", "--allow-empty", "--message", "Not pushed")
    clone.git("branch", "--force", "twin")
    clone.stoat("sync")
    steps = {
        "idle": ("status",),
        "amend": ("commit", "--amend", "--allow-empty", "--message", "Amended"),
        "switch": ("checkout", "-"),
    }
    clone.git("checkout", "twin")
    clone.stoat("sync")
    taken: dict[str, list[float]] = {name: [] for name in steps}
    for run in range(RUNS):
        for name, step in steps.items():
            clone.git(*step, *([f"--message={run}"] if name == "amend" else []))
            taken[name].append(clone.stoat("sync").cpu_seconds)
    idle, amend, switch = map(statistics.median, taken.values())
    print(f"  an idle sync takes {idle:.2f} s of CPU")
    print(f"  an amend takes {amend / idle:.2f} idle syncs, and a switch {switch / idle:.2f}")
    return max(amend, switch) / idle


def wait_for_worker(clone: Clone) -> None:
    while clone.place.server.call("status")["pending_checks"]:
        time.sleep(0.5)


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.large_repository", description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone with its history, which is only read")
    parser.add_argument("other", type=Path, help="the bin folder of the version to compare with")
    parser.add_argument("--anchors", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--files", default="*.rs", help="those whose functions are anchored")
    parser.add_argument("--without", nargs="*", default=[], metavar="PATH", help="what not to check out")
    options = parser.parse_args()
    os.environ.setdefault("STOAT_EMBEDDING_MODEL", "none")
    targets, cost_of_one = {}, []
    with workplace("claude") as place:
        source = Clone.of(options.clone.resolve(), place, options.without)
        source.pull(source.old)
        anchors = memories.sample_anchors(source, options.files, max(options.anchors))
        for count in sorted(options.anchors):
            print(f"{count} anchored functions, from {source.old[:10]} to {source.new[:10]}", flush=True)
            named = source.named(f"with{count}")
            memories.record(named, anchors[:count])
            theirs = show("the pull, other version", pull(named.with_client(options.other.resolve())))
            clone = named.with_client(BIN)
            ours = show("the pull", pull(clone))
            speedup = theirs.cpu_seconds / ours.cpu_seconds
            print(f"  {speedup:.1f} times as fast, or {theirs.seconds / ours.seconds:.1f} by the clock")
            cost_of_one.append(ours.cpu_seconds / count)
            print(*(f"  {used.output.splitlines()[0]}" for used in (theirs, ours)), sep="\n")
            targets[f"twice as fast, at {count}"] = speedup >= MIN_SPEEDUP
            targets[f"within {MAX_MEGABYTES} MB, at {count}"] = ours.megabytes <= MAX_MEGABYTES
            targets[f"equal trees, at {count}"] = equal_trees(clone) <= MAX_IDLE_SYNCS
        targets["grows no faster than the anchors"] = cost_of_one[-1] <= cost_of_one[0]
        wait_for_worker(clone)
        targets |= everything.when_synced(clone)
        targets |= everything.during_a_sync(clone)
        targets |= large_file.hashed(Clone(place))
    for missed in (target for target, is_met in targets.items() if not is_met):
        print(f"Missed: {missed}")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
