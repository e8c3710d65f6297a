"""The simulated agents' calls, on a client light enough that the server is what is measured."""

import asyncio
import json
import random
from dataclasses import dataclass, field
from typing import Any

from stoat_server.hosting.services.process import LOOPBACK

_THINGS = "cache queue schema proxy token index migration webhook build release session upload".split()  # noqa: SIM905
_TROUBLES = ["times out", "leaks memory", "drops writes", "deadlocks", "returns stale rows", "fails to start"]
_OCCASIONS = ["after a restart", "under load", "on Windows", "behind the proxy", "at midnight", "in CI"]


class Connection:
    def __init__(self, port: int, token: str) -> None:
        self._port, self._token = port, token
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, operation: str, arguments: dict[str, Any]) -> tuple[int, bytes]:
        return await self.post(operation, json.dumps(arguments).encode())

    async def post(self, operation: str, body: bytes) -> tuple[int, bytes]:
        """The status, or 0 if the connection failed, and the body."""
        head = (
            f"POST /api/v1/call/{operation} HTTP/1.1\r\nHost: {LOOPBACK}\r\n"
            "Content-Type: application/json\r\n"
            f"Authorization: Bearer {self._token}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        try:
            reader, writer = self._streams = self._streams or await asyncio.open_connection(
                LOOPBACK, self._port
            )
            writer.write(head.encode() + body)
            answer = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(answer.partition(b"content-length:")[2].split()[0])
            return int(answer.split()[1]), await reader.readexactly(length)
        except (OSError, EOFError):
            self.close()
            return 0, b""

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


@dataclass
class Agent:
    team: int
    token: str
    repository: str
    port: int
    dice: random.Random
    slugs: list[str] = field(default_factory=list)

    def connect(self) -> Connection:
        return Connection(self.port, self.token)

    async def act(self, connection: Connection) -> int:
        """Eight calls in ten are recalls, one reads a memory and one records."""
        throw = self.dice.random()
        if throw < 0.1:
            return await self.record(connection)
        if throw < 0.2:
            return (await connection.call("get_memory", {"slug": self.dice.choice(self.slugs)}))[0]
        return await self.recall(connection)

    async def recall(self, connection: Connection) -> int:
        return (await connection.call("recall", {"query": self._trouble(), "repository": self.repository}))[0]

    async def record(self, connection: Connection) -> int:
        title = f"{self._trouble()} (E{self.dice.randrange(10**6)})"
        body = " ".join(f"Check whether {self._trouble()}." for _ in range(4))
        memory = {"title": title, "body": body, "kind": "gotcha", "repository": self.repository}
        status, answer = await connection.call("record_memory", memory)
        if status == 200:
            self.slugs.append(json.loads(answer)["slug"])
        return status

    def _trouble(self) -> str:
        pick = self.dice.choice
        return f"the {pick(_THINGS)} {pick(_THINGS)} {pick(_TROUBLES)} {pick(_OCCASIONS)}"
