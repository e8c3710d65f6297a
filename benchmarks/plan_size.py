"""How reading a plan grows with its size. Run `python -m benchmarks.plan_size`; it fails past the target."""

import sys
import time
from statistics import median
from uuid import uuid4

import httpx2

from benchmarks.scratch_cluster import make_team, scratch_cluster  # sets Django up

# isort: split
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.authentication import token_principal
from plans.actions.stream import append_to_node
from plans.events import NodeClaimed, TaskCompleted
from plans.leases import lease_end
from plans.queries import access_board
from streams.operations.registry import OPERATIONS
from streams.tenancy import writing

SMALL, LARGE = 100, 1000
MOST_TIMES_SLOWER = 5
ROUNDS = 60
REPOSITORIES = 10


def release_train(size: int) -> str:
    """Ten chains side by side, each in a repository of its own and tied to its neighbour."""
    lines = [f"plan: of-{size}", "nodes:"]
    for index in range(size):
        needs = [f"n{need}" for need in (index - REPOSITORIES, index - REPOSITORIES - 1) if need >= 0]
        lines.append(
            f"  - {{id: n{index}, kind: task, title: Move part {index} to the new serializer, "
            f"repository: example.com/acme/part-{index % REPOSITORIES}, needs: [{', '.join(needs)}]}}"
        )
    return "\n".join(lines)


def timed(client: httpx2.Client, operation: str, **arguments: object) -> float:
    started = time.perf_counter()
    client.post(operation, json=arguments).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def complete_half(token: str, size: int) -> None:
    """Straight into the log, as claims and reports would leave it."""
    principal = token_principal(token, "benchmark")
    with writing(principal.team_id):
        board = access_board(principal, f"of-{size}")
        for key in list(board.nodes)[: size // 2]:
            for fact in (
                NodeClaimed(node=key, claim=uuid4(), minutes=30, expires_at=lease_end(30)),
                TaskCompleted(
                    node=key, state="done", reason="Its holder said so.", evidence={"note": "Moved"}
                ),
            ):
                append_to_node(principal, board, fact)


def count_queries(token: str, operation: str, size: int) -> int:
    principal = token_principal(token)
    with CaptureQueriesContext(connection) as captured:
        OPERATIONS[operation].call(principal, {"plan": f"of-{size}"})
    return len(captured)


def meets_the_target(client: httpx2.Client, token: str, operation: str) -> bool:
    # In turns, so that whatever else the machine does weighs on both alike.
    rounds = [[timed(client, operation, plan=f"of-{size}") for size in (SMALL, LARGE)] for _ in range(ROUNDS)]
    small, large = map(median, zip(*rounds, strict=True))
    queries = [count_queries(token, operation, size) for size in (SMALL, LARGE)]
    print(f"{operation}: {small:.1f} ms and {large:.1f} ms, {large / small:.1f} times; queries {queries}")
    return large <= MOST_TIMES_SLOWER * small and queries[0] == queries[1]


def main() -> int:
    with scratch_cluster(webs=1, workers=0, STOAT_RATE_LIMIT="0", STOAT_EMBEDDING_MODEL="none") as cluster:
        _, [token] = make_team("planners", agents=1)
        headers = {"Authorization": f"Bearer {token}"}
        with httpx2.Client(base_url=f"{cluster.urls[0]}/api/v1/call", headers=headers, timeout=60) as client:
            for size in (SMALL, LARGE):
                saving = timed(client, "save_plan", yaml=release_train(size))
                print(f"save_plan: {saving:.0f} ms for {size} nodes")
                complete_half(token, size)
            met = [meets_the_target(client, token, operation) for operation in ("get_plan", "next_ready")]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
