"""`stoat hook`. An agent waits for it and takes exit status 2 as a veto, so it ends soon, and with 0."""

import gc
import json
import os
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any, NoReturn

from stoat_client.commands import Run
from stoat_client.hooks.delivery import Delivery
from stoat_client.hooks.duplicates import is_duplicate
from stoat_client.hooks.payloads import Payload
from stoat_client.hooks.responses import server_answered

HOOKS = ("session-start", "prompt", "file", "failure", "stop", "permission")
SECONDS = 1.5  # of the 2 that are promised; the rest is for Python to start
# More for the briefing and the stop hook, once the server is known to answer. Agents wait for 5 seconds.
EXTRA_SECONDS = 2.0
_MAX_INPUT_BYTES = 16 * 2**20


def hook(parser: ArgumentParser) -> Run:
    parser.add_argument("hook", choices=HOOKS, help="the agent's JSON goes on standard input")

    def refuse(message: str) -> NoReturn:
        parser.exit(0, f"stoat hook: {message}\n")

    parser.error = refuse  # type: ignore[method-assign]

    def run(options: Namespace) -> NoReturn:
        gc.disable()  # the process ends within seconds, and its imports would set off many collections
        deliveries: list[Delivery] = []
        # In a thread, so that the deadline holds even if input, git, DNS or the server hangs.
        work = threading.Thread(target=_work, args=(options.hook, deliveries), daemon=True)
        try:
            work.start()
            work.join(SECONDS)
            if server_answered.is_set():
                work.join(EXTRA_SECONDS)
            if deliveries and (reply := deliveries[0].reply()):
                print(json.dumps(reply), flush=True)
        finally:
            os._exit(0)

    return run


def _work(name: str, deliveries: list[Delivery]) -> None:
    with suppress(Exception):  # bad input
        fields = _read_input()
        if fields is not None and not is_duplicate(name, fields):
            delivery = Delivery(Payload(name, fields))
            delivery.plan()
            deliveries.append(delivery)
            delivery.work()


def _read_input() -> dict[str, Any] | None:
    """Stops at the end of the object, whether or not the agent closes the pipe."""
    received = bytearray()
    while len(received) < _MAX_INPUT_BYTES and (chunk := os.read(0, 2**20)):
        received += chunk
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return dict(json.loads(received.decode("utf-8-sig", "replace")))
    return None
