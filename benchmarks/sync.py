"""Times a sync against `git status` in a large checkout, on a real server. Exits 1 past a target."""

import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.hooks.workplace import REPOSITORY, Workplace, workplace
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.anchors.sync import sync
from stoat_client.fingerprints import sources
from stoat_client.git import Checkout, find_checkout

MAX_RATIO = 5
RUNS = 41
ANCHORS_PER_MEMORY = 10
FUNCTIONS_PER_FILE = 20


def path(number: int) -> str:
    return f"package{number % 20}/area{number % 350}/module{number}.py"


def write(folder: Path, number: int, result: str = "total") -> None:
    functions = (
        f"def step{number}_{index}(items):\n    total = sum(item * {number} for item in items)\n"
        f"    return {result if index == 0 else index}\n"
        for index in range(FUNCTIONS_PER_FILE)
    )
    (folder / path(number)).parent.mkdir(parents=True, exist_ok=True)
    (folder / path(number)).write_text("\n\n".join(functions))


def fill(place: Workplace, checkout: Checkout, files: int, anchored: int) -> None:
    for number in range(files):
        write(place.folder, number)
    place.commit()
    for first in range(0, anchored, ANCHORS_PER_MEMORY):
        targets = [f"{path(number)}#step{number}_0" for number in range(first, first + ANCHORS_PER_MEMORY)]
        wording = dict.fromkeys(("title", "body"), f"Steps from {first} on are final")
        arguments = {"kind": "gotcha", "repository": REPOSITORY, **wording, **hash_anchors(checkout, targets)}
        place.server.call("record_memory", arguments)


def settle(place: Workplace) -> None:
    """Until the worker is idle, and git has noted that no file is newer than its index."""
    while (status := place.server.call("status"))["pending_checks"] or status["pending_embeddings"]:
        time.sleep(0.5)
    time.sleep(2)
    place.run("git", "status")


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def ratio(label: str, place: Workplace, run_sync: Callable[[], object]) -> float:
    """Of the medians of runs that take turns, so that both meet the same load."""
    status = partial(subprocess.run, ["git", "status", "--porcelain"], cwd=place.folder, capture_output=True)
    settle(place)
    pairs = [(milliseconds(run_sync), milliseconds(status)) for _ in range(RUNS)]
    ours, gits = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{label}: {ours:.0f} ms, {ours / gits:.1f} times git status ({gits:.0f} ms)")
    return ours / gits


def parsed_by(label: str, run_sync: Callable[[], object]) -> int:
    with mock.patch.object(sources, "read_outline", wraps=sources.read_outline) as reader:
        print(f"{label}: {milliseconds(run_sync):.0f} ms, {reader.call_count} files parsed")
    return reader.call_count


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=7000)
    parser.add_argument("--anchored", type=int, default=1000)
    options = parser.parse_args()
    with workplace("claude") as place:
        checkout = find_checkout(place.folder)
        assert checkout
        fill(place, checkout, options.files, options.anchored)
        run_sync = partial(sync, place.server, checkout)
        parsed_by("first sync", run_sync)
        ratios = [ratio("nothing changed", place, run_sync)]
        write(place.folder, 0, result="-total")
        parsed = parsed_by("one edit", run_sync)
        for number in range(1, 100):
            write(place.folder, number, result="-total")
        for number in range(100, 120):
            (place.folder / path(number)).unlink()
        place.commit()
        parsed_by("a commit that edits 100 anchored files and deletes 20", run_sync)
        ratios.append(ratio("nothing changed since", place, run_sync))
    return int(max(ratios) > MAX_RATIO or parsed != 1)


if __name__ == "__main__":
    sys.exit(main())
