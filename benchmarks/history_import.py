"""Imports a clone's history into a scratch server, and times later syncs. Exits 1 past a target."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from benchmarks.hooks.workplace import BIN, Workplace, workplace
from benchmarks.sync import settle
from stoat_client.anchors.sync import sync
from stoat_client.fingerprints import parse_target
from stoat_client.git import find_checkout

MAX_SECONDS, MAX_MEGABYTES = 300, 500  # for 10,000 commits
RUNS = 21


def measured_import(place: Workplace) -> bool:
    """Processor time and peak memory are the client's, with its git processes."""
    command = [BIN / "stoat", "import", "--history", "--json"]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=place.folder, env=place.environment, stdout=subprocess.PIPE) as client:
        assert client.stdout
        report = json.load(client.stdout)
        _, _, usage = os.wait4(client.pid, 0)
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
    print(
        f"{report['commits']} commits, {len(report['added'])} added, "
        f"{len(report['skipped'])} skipped, {seconds:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {megabytes:.0f} MB"
    )
    return seconds <= MAX_SECONDS * max(report["commits"] / 10_000, 1) and megabytes <= MAX_MEGABYTES


def time_syncs(label: str, place: Workplace) -> None:
    """In processor time, with git's. Later syncs are as a recall makes them."""
    checkout = find_checkout(place.folder)
    assert checkout

    def timed_sync(*, may_defer: bool = False) -> float:
        started = processor_milliseconds()
        sync(place.server, checkout, may_defer=may_defer)
        return processor_milliseconds() - started

    first = timed_sync()
    settle(place)
    idle = statistics.median(timed_sync(may_defer=True) for _ in range(RUNS))
    print(f"{label}: the first sync {first:.0f} ms of CPU, an idle one {idle:.0f} ms")
    anchors = sync(place.server, checkout).state.anchors.values()
    for path, count in Counter(parse_target(anchor["target"]).path for anchor in anchors).most_common(1):
        with (place.folder / path).open("a") as file:
            file.write("\n")
        print(
            f"  after an edit to {path}, which has {count} of {len(anchors)} anchors: {timed_sync():.0f} ms"
        )


def processor_milliseconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return 1000 * sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a full clone, which is only read")
    clone = parser.parse_args().clone.resolve()
    with workplace("claude") as place:
        objects = place.run(
            "git", "-C", clone, "rev-parse", "--path-format=absolute", "--git-path", "objects"
        )
        (place.folder / ".git/objects/info/alternates").write_text(objects)
        tip = place.run("git", "-C", clone, "rev-parse", "HEAD").strip()
        place.run("git", "update-ref", "refs/remotes/origin/main", tip)
        place.run("git", "reset", "--hard", tip)
        time_syncs("before", place)
        is_within = measured_import(place)
        time_syncs("after", place)
    return int(not is_within)


if __name__ == "__main__":
    sys.exit(main())
