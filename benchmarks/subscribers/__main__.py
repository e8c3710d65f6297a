"""Parks 2,000 subscribers on one web process, by websocket and then by long poll. Exits 1 past a target."""

import asyncio
import json
import os
import resource
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import psutil
from websockets.asyncio.client import connect

os.environ["DJANGO_SETTINGS_MODULE"] = "stoat_server.settings"

from stoat_server.hosting.up.scratch import ScratchServer, scratch_server

SUBSCRIBERS, TEAM_SIZE, MEMORIES, ROUNDS = 2000, 10, 500, 60
MAX_KB_EACH = 100
WORDS = ("cache", "restore", "token", "deploy", "index", "queue", "retry", "schema", "lock", "build", "proxy")

# Parks, and gives what to await for the next event's position.
Subscriber = Callable[[int], Awaitable[Awaitable[int]]]


class Caller:
    """HTTP on a bare connection, so that the benchmark's own client takes next to none of the time."""

    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token

    async def open(self) -> "Caller":
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        return self

    def call(self, operation: str, **arguments: Any) -> Awaitable[Any]:
        body = json.dumps(arguments)
        head = f"POST /api/v1/call/{operation} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
        self.writer.write(f"{head}\r\nAuthorization: Bearer {self.token}\r\n\r\n{body}".encode())
        return self._answer()

    async def _answer(self) -> Any:
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        body = await self.reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        assert head.startswith(b"http/1.1 200"), body
        return json.loads(body)


async def by_websocket(port: int, token: str) -> Subscriber:
    headers = {"Authorization": f"Bearer {token}"}
    socket = await connect(f"ws://127.0.0.1:{port}/ws/events", additional_headers=headers, proxy=None)

    async def position() -> int:
        return json.loads(await socket.recv())["position"]

    async def park(after: int) -> Awaitable[int]:
        return asyncio.ensure_future(position())

    return park


async def by_long_poll(port: int, token: str) -> Subscriber:
    caller = await Caller(port, token).open()

    async def position(after: int) -> int:
        while not (feed := await caller.call("events", after=after, wait=50))["events"]:
            pass
        return feed["events"][0]["position"]

    async def park(after: int) -> Awaitable[int]:
        return asyncio.ensure_future(position(after))

    return park


class Footprint(NamedTuple):
    kilobytes: float
    threads: int
    database_connections: int


def footprint(server: ScratchServer) -> Footprint:
    family = psutil.Process(server.process.pid).children(recursive=True)
    web = next(
        p
        for p in family
        if any(c.status == "LISTEN" and c.laddr.port == server.port for c in p.net_connections())
    )
    postgres = {c.laddr.port for p in family if p.name() == "postgres" for c in p.net_connections()}
    connections = sum(bool(c.raddr) and c.raddr.port in postgres for c in web.net_connections())
    return Footprint(web.memory_info().rss / 1000, web.num_threads(), connections)


def phrase(number: int) -> str:
    return " ".join(WORDS[number // step % len(WORDS)] for step in (1, 3, 7, 13, 29))


async def record(writer: Caller, number: int) -> None:
    await writer.call(
        "record_memory",
        title=f"{phrase(number)} {number}",
        body=phrase(number * 5),
        kind="gotcha",
        scope="global",
    )


async def settle(caller: Caller) -> int:
    while (status := await caller.call("status"))["pending_embeddings"] or not status["semantic"]:
        await asyncio.sleep(0.1)
    await asyncio.sleep(0.1)
    return status["position"]


async def measure(server: ScratchServer, subscribe: Callable[[int, str], Awaitable[Subscriber]]) -> bool:
    server.run("createteam", "crowd", "--owner", "owner@example.com")
    ours, theirs = (server.run("createtoken", team, "benchmark") for team in ("starter", "crowd"))
    writer, other = await Caller(server.port, ours).open(), await Caller(server.port, theirs).open()
    for number in range(MEMORIES):
        await record(writer, number)
    await settle(writer)
    await writer.call("recall", query=phrase(0))

    before, crowd_at, crowd = footprint(server), await settle(other), []
    for _ in range(SUBSCRIBERS - TEAM_SIZE):
        crowd.append(await (await subscribe(server.port, theirs))(crowd_at))
    team = [await subscribe(server.port, ours) for _ in range(TEAM_SIZE)]
    await asyncio.sleep(5)

    wakes, recalls = [], []
    for number in range(MEMORIES, MEMORIES + ROUNDS):
        cursor = await settle(writer)
        parked = [await park(cursor) for park in team]
        await asyncio.sleep(0.15)
        started = time.perf_counter()
        await writer.call("recall", query=phrase(number * 11))
        recalls.append(time.perf_counter() - started)
        await record(writer, number)
        written = time.perf_counter()
        assert set(await asyncio.gather(*parked)) == {cursor + 1}
        wakes.append(time.perf_counter() - written)
    after = footprint(server)

    await record(other, 0)
    assert set(await asyncio.gather(*crowd)) == {crowd_at + 1}, "every subscriber was still there"
    each = (after.kilobytes - before.kilobytes) / SUBSCRIBERS
    wake, recall = statistics.median(wakes) * 1000, statistics.median(recalls) * 1000
    print(
        f"{subscribe.__name__}: {each:.0f} KB each; threads {before.threads} -> {after.threads}; "
        f"database connections {before.database_connections} -> {after.database_connections}; "
        f"ten woken in {wake:.2f} ms, {wake / recall:.2f} of a median recall ({recall:.2f} ms)"
    )
    return each < MAX_KB_EACH and wake < recall and max(after.threads, after.database_connections) < 50


def main() -> int:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    met = []
    for subscribe in (by_websocket, by_long_poll):
        with scratch_server(STOAT_RATE_LIMIT="0", STOAT_CONNECTION_LIMIT="0") as server:
            met.append(asyncio.run(measure(server, subscribe)))
    return 0 if all(met) else 1


sys.exit(main())
