"""Imports a clone's history into a scratch server, and times later syncs. Exits 1 past a target."""

import json
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from benchmarks.hooks.workplace import BIN, Workplace, workplace
from benchmarks.sync import milliseconds, settle
from stoat_client.anchors.sync import sync
from stoat_client.git import find_checkout

MAX_SECONDS, MAX_MEGABYTES = 300, 500  # for 10,000 commits
RUNS = 21


def measured_import(label: str, place: Workplace) -> bool:
    """Processor time and peak memory are the client's, with its git processes."""
    command = [BIN / "stoat", "import", "--history", "--json"]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=place.folder, env=place.environment, stdout=subprocess.PIPE) as client:
        assert client.stdout
        report = json.load(client.stdout)
        _, _, usage = os.wait4(client.pid, 0)
    seconds, megabytes = time.perf_counter() - started, usage.ru_maxrss / 1024
    print(
        f"{label}: {report['commits']} commits, {len(report['added'])} added, "
        f"{len(report['skipped'])} skipped, {seconds:.0f} s, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {megabytes:.0f} MB"
    )
    return seconds <= MAX_SECONDS * max(report["commits"] / 10_000, 1) and megabytes <= MAX_MEGABYTES


def time_syncs(label: str, place: Workplace) -> None:
    checkout = find_checkout(place.folder)
    assert checkout
    run_sync = partial(sync, place.server, checkout, may_defer=True)
    first = milliseconds(run_sync)
    settle(place)
    later = statistics.median(milliseconds(run_sync) for _ in range(RUNS))
    print(f"{label}: the first sync {first:.0f} ms, later ones {later:.0f} ms")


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
        is_within = [measured_import("import", place), measured_import("again", place)]
        time_syncs("after", place)
    return int(not all(is_within))


if __name__ == "__main__":
    sys.exit(main())
