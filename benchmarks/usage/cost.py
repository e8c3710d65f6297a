"""Times recalls that are counted against recalls that are not, in alternating spells of one run."""

import statistics
import sys
import time
from argparse import ArgumentParser

from benchmarks.scratch_cluster import make_team, scratch_cluster
from stoat_client.connection import Server
from stoat_client.logins import Login

REPOSITORY = "github.com/acme/api"
TARGET = 1.05
MEMORIES = 200
# A spell is timed once the counts of the one before are saved, and is long enough for saves of its own.
LEAD_IN_SECONDS, TIMED_SECONDS = 3, 5


def mean_milliseconds(server: Server, seconds: float, *, counted: bool) -> float:
    """The mean, so that the few calls which a save holds up are felt."""
    calls, start = 0, time.perf_counter()
    while time.perf_counter() < start + seconds:
        query = {"query": f"retry the job {calls % MEMORIES}", "repository": REPOSITORY, "counted": counted}
        assert server.call("recall", query)["results"]
        calls += 1
    return (time.perf_counter() - start) / calls * 1000


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with scratch_cluster(1, 1, STOAT_RATE_LIMIT="100000") as cluster:
        _, [token] = make_team("usage", 1)
        server = Server(Login(cluster.urls[0], token), "one")
        for number in range(MEMORIES):
            text = f"Retry the job {number} after a timeout"
            server.call(
                "record_memory", {"title": text, "body": text, "kind": "gotcha", "repository": REPOSITORY}
            )
        while server.call("status")["pending_embeddings"]:
            time.sleep(1)
        times: dict[bool, list[float]] = {False: [], True: []}
        for counted in [False, True] * options.rounds:
            mean_milliseconds(server, LEAD_IN_SECONDS, counted=counted)
            times[counted].append(mean_milliseconds(server, TIMED_SECONDS, counted=counted))
        delivered = server.memory("retry-the-job-0-after-a-timeout")["usage"]["delivered"]
    assert delivered
    ratio = statistics.median(one / other for one, other in zip(times[True], times[False], strict=True))
    print(f"not counted: {statistics.median(times[False]):.2f} ms")
    print(f"counted: {statistics.median(times[True]):.2f} ms, {ratio:.3f} times as long (target: {TARGET})")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
