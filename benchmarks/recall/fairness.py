"""Times how long a team's new memory waits for its vectors while another imports 10,000. Exits 1 past 5 s.

python -m benchmarks.recall.fairness SUITES
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.recall.servers import Agent, running
from benchmarks.recall.suites import read_suites

IMPORTED, BATCH, MAX_SECONDS = 10_000, 50, 5


def bring_in(importer: Agent, suites: Path) -> None:
    notes = islice(cycle(note for suite in read_suites(suites) for note in suite.notes), IMPORTED)
    steps = (
        {
            "type": "MemoryRecorded",
            "arguments": {"title": f"{note['title'][:190]} {number}", "body": note["body"], "kind": "gotcha"},
        }
        for number, note in enumerate(notes)
    )
    while batch := list(islice(steps, BATCH)):
        outcomes = importer.post("import", steps=batch)["outcomes"]
        assert any(step["outcome"] == "added" for step in outcomes), outcomes


def main(suites: Path) -> bool:
    with (
        tempfile.TemporaryDirectory() as folder,
        running(Path(folder)) as server,
        ThreadPoolExecutor() as pool,
    ):
        server.run("createteam", "importer", "--owner", "owner@example.com")
        agent, importer = Agent(server, "starter"), Agent(server, "importer")
        agent.wait_for_worker()
        importing = pool.submit(bring_in, importer, suites)
        waits: list[float] = []
        while not importing.done():
            agent.post(
                "memories",
                title=f"Fresh note {len(waits)}",
                body="It waits its turn.",
                kind="gotcha",
                scope="global",
            )
            started = time.perf_counter()
            agent.wait_for_worker()
            waits.append(time.perf_counter() - started)
            time.sleep(1)
        importing.result()
        backlog = importer.post("call/status")["pending_embeddings"]
    print(f"{len(waits)} notes waited {median(waits):.2f} s at the median and {max(waits):.2f} s at most.")
    print(f"The importing team still had {backlog:,} memories to embed.")
    return max(waits) <= MAX_SECONDS


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1])))
