"""What one team can do to another that shares its web process."""

import asyncio
import json
import socket
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from itertools import cycle, islice

import psutil

from accounts.authentication import token_principal
from benchmarks.load.calls import Agent, Connection
from benchmarks.load.traffic import Sample
from memories.events import MemoryArchived
from stoat_server.hosting.services.process import LOOPBACK
from streams import log
from streams.tenancy import writing

MAX_SLOWDOWN = 3
MAX_WEB_MEGABYTES = 500
ROUNDS = 3
RECALLS_A_SECOND = 10
UNREAD_RESPONSES = 45

_Request = Callable[[Agent, Connection], Awaitable[int]]

_FINDING = {"state": "missing", "moved_to": "src/" + "folder/" * 14 + "file.py#name"}
_FINDINGS = {str(uuid.UUID(int=number)): _FINDING for number in range(5000)}


async def floods(flooders: list[Agent], other: Agent, seconds: float) -> bool:
    """Quiet and flooded spells alternate, so that a change in the machine's speed falls on both."""
    report = {"repository": flooders[0].repository, "id": "0" * 32, "findings": _FINDINGS}
    body = json.dumps(report).encode()

    async def send_report(agent: Agent, connection: Connection) -> int:
        return (await connection.post("report_checkout", body))[0]

    print("\n| One team sends | Its calls/s | Another's median ms: alone | Beside it | Ratio | Errors |")
    print("|---|---|---|---|---|---|")
    passed = True
    for name, request, connections in (
        ("Recalls", Agent.recall, 100),
        (f"{len(body) // 1000} KB checkout reports", send_report, 4),
    ):
        alone, beside, statuses, flooded_seconds = Sample(), Sample(), Counter[int](), 0.0
        for _ in range(ROUNDS):
            await _recall_steadily(other, seconds / ROUNDS, alone)
            started, stop = time.monotonic(), asyncio.Event()
            senders = islice(cycle(flooders), connections)
            flooding = asyncio.gather(*(_repeat(request, agent, statuses, stop) for agent in senders))
            await asyncio.sleep(1)
            await _recall_steadily(other, seconds / ROUNDS, beside)
            stop.set()
            await flooding
            flooded_seconds += time.monotonic() - started
        before, during = alone.percentile(50), beside.percentile(50)
        errors = alone.errors + beside.errors + statuses.total() - statuses[200]
        print(
            f"| {name} on {connections} connections | {statuses[200] / flooded_seconds:.1f} "
            f"| {before:.1f} | {during:.1f} | {during / before:.1f} | {errors} |",
            flush=True,
        )
        passed = passed and not errors and during <= MAX_SLOWDOWN * before
    return passed


async def _repeat(request: _Request, agent: Agent, statuses: Counter[int], stop: asyncio.Event) -> None:
    with closing(agent.connect()) as connection:
        while not stop.is_set():
            statuses[await request(agent, connection)] += 1


async def _recall_steadily(agent: Agent, seconds: float, sample: Sample) -> None:
    """Each is due at a random moment and does not wait for the last, so slow spells get their full share."""

    async def recall(delay: float) -> None:
        await asyncio.sleep(delay)
        with closing(agent.connect()) as connection:
            since = time.monotonic()
            sample.add(await agent.recall(connection), since)

    count = round(seconds * RECALLS_A_SECOND)
    await asyncio.gather(*(recall(agent.dice.uniform(0, seconds)) for _ in range(count)))


async def unread_pages(agent: Agent, web: psutil.Process) -> bool:
    with closing(agent.connect()) as connection:
        _, page = await connection.call("events", {"type": "MemoryRecorded", "limit": 1})
    after = await asyncio.to_thread(_append_large_events, agent, json.loads(page)["events"][0]["stream"])
    request = (
        f"GET /api/v1/events?after={after}&limit=1000 HTTP/1.1\r\nHost: {LOOPBACK}\r\n"
        f"Authorization: Bearer {agent.token}\r\n\r\n"
    )
    before = web.memory_info().rss / 1e6
    with ExitStack() as opened:
        readers = [
            opened.enter_context(socket.create_connection((LOOPBACK, agent.port), timeout=120))
            for _ in range(UNREAD_RESPONSES)
        ]
        for reader in readers:
            reader.sendall(request.encode())
        statuses = Counter(int(reader.recv(len("HTTP/1.1 200"))[-3:]) for reader in readers)
        held = web.memory_info().rss / 1e6
    print(
        f"\n{UNREAD_RESPONSES} unread pages of 32 KB events, {statuses[200]} of them served: "
        f"the web process went from {before:.0f} MB to {held:.0f} MB"
    )
    return statuses[200] > 0 and held < MAX_WEB_MEGABYTES


def _append_large_events(agent: Agent, stream: str) -> int:
    """Straight to the log, which spares the worker a thousand embeddings. Returns the earlier head."""
    principal, memory = token_principal(agent.token), uuid.UUID(stream)
    with writing(principal.team_id):
        for _ in range(1000):
            log.append(principal, memory, MemoryArchived(reason="x" * 32_000), subjects=[memory])
    return principal.as_of
