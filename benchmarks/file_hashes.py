"""Times the docs' recipe on a large commit, and recall in the listing against recall in the team view."""

import json
import re
import statistics
import sys
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from benchmarks.hooks.workplace import REPOSITORY, Workplace, workplace
from benchmarks.sync import fill, milliseconds, settle
from stoat_client.anchors.sync import sync
from stoat_client.git import find_checkout

DOCS = Path(__file__).parents[1] / "docs/clientless.md"
RUNS = 41


def commit_files(place: Workplace, count: int) -> None:
    """Only in git's index, since the recipe reads no file."""
    blob = place.run("git", "hash-object", "-w", "--stdin", stdin="Filler\n").strip()
    paths = (f"services/part{number % 500}/src/components/Component{number}.tsx" for number in range(count))
    place.run(
        "git", "update-index", "--index-info", stdin="".join(f"100644 {blob}\t{one}\n" for one in paths)
    )
    place.run("git", "-c", "user.name=Owner", "-c", "user.email=owner@example.com", "commit", "-qm", "Fill")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    parser.add_argument("--anchored", type=int, default=1000)
    options = parser.parse_args()
    [recipe] = re.findall(r"```sh\n(files=.*?)```", DOCS.read_text(), re.DOTALL)
    with workplace("claude") as place:
        checkout, login = find_checkout(place.folder), place.server.login
        assert checkout
        fill(place, checkout, options.anchored, options.anchored)
        sync(place.server, checkout)
        commit_files(place, options.files - options.anchored)
        settle(place)
        start = time.perf_counter()
        printed = place.run(
            "sh", "-c", recipe, STOAT_URL=login.url, STOAT_TOKEN=login.token, REPOSITORY=REPOSITORY
        )
        print(f"the recipe, with {options.files:,} files: {time.perf_counter() - start:.1f} s")
        settle(place)
        query = {"query": "Steps are final", "repository": REPOSITORY}
        in_view = partial(place.server.call, "recall", query)
        in_listing = partial(place.server.call, "recall", query | {"checkout": json.loads(printed)})
        assert in_listing()["status"] == "FOUND"
        pairs = [(milliseconds(in_listing), milliseconds(in_view)) for _ in range(RUNS)]
        listed, viewed = (statistics.median(times) for times in zip(*pairs, strict=True))
        print(f"recall in it: {listed:.0f} ms, {listed / viewed:.1f} times the team view's ({viewed:.0f} ms)")
    return 0


if __name__ == "__main__":
    sys.exit(main())
