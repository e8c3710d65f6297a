"""An agent's connection, which tries the web processes in turn until one gives a final answer."""

import json
import random
import time
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from threading import Event
from typing import Any

from benchmarks.faults.evidence import Told
from stoat_server.hosting.services.process import LOOPBACK

PATIENCE_SECONDS = 180


@dataclass
class TeamRun:
    slug: str
    id: int
    tokens: list[str]
    others: list[str]
    ports: list[int]
    told: Told = field(default_factory=Told)
    stop_working: Event = field(default_factory=Event)
    stop_listening: Event = field(default_factory=Event)


class Caller:
    def __init__(self, team: TeamRun, name: str, seed: int) -> None:
        self.team, self.name = team, name
        self.dice = random.Random(f"{seed} {team.slug} {name}")
        self.headers = {"Authorization": f"Bearer {team.tokens.pop()}", "Content-Type": "application/json"}
        self.answered = self.retried = 0
        self._connections = [HTTPConnection(LOOPBACK, port, timeout=60) for port in team.ports]

    def call(self, operation: str, **arguments: Any) -> dict[str, Any] | None:
        """None for a conflict, which rivals and repeats must expect."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # Not the dice, whose throws must not depend on faults.
            status, text = self.attempt(operation, arguments, random.randrange(len(self._connections)))
            if status in (200, 409):
                self.answered += 1
                return self.read(text) if status == 200 else None
            if status != 503:
                self.team.told.surprises.append(f"{operation} answered {status}: {text[:200]}")
                if status < 500:
                    return None
            self.retried += 1
            time.sleep(0.2)
        raise TimeoutError(f"{operation} got no answer in {PATIENCE_SECONDS} seconds")

    def read(self, text: str) -> Any:
        for other in self.team.others:
            if other in text:
                self.team.told.surprises.append(f"{self.name} was shown text of {other}")
        return json.loads(text)

    def attempt(self, operation: str, arguments: dict[str, Any], web: int) -> tuple[int, str]:
        """One request to one web process. No answer at all is 503 with no text."""
        connection = self._connections[web]
        try:
            connection.request(
                "POST", f"/api/v1/call/{operation}", json.dumps(arguments).encode(), self.headers
            )
            response = connection.getresponse()
            return response.status, response.read().decode()
        except (OSError, HTTPException):
            connection.close()
            return 503, ""
