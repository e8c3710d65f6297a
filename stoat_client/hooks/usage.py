"""Tells the server which memories reached the agent. A hook drops some that it finds, so only it knows.

Run as a module, it sends the reports on its standard input, so that no hook waits for that.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from stoat_client.background import run_in_background
from stoat_client.git import Checkout, find_checkout
from stoat_client.home import write_cache
from stoat_client.hooks.lessons.commands import attempts
from stoat_client.hooks.payloads import Payload
from stoat_client.sessions.folders import session_folder

Report = dict[str, Any]

_FIX_SECONDS = 3600  # after this, a command that passes says little about the memory
_noted: list[Report] = []  # for the reply that this process is making


def note(payload: Payload, checkout: Checkout, route: str, slugs: list[str], **more: object) -> None:
    arguments = {"repository": checkout.repository, "route": route, "slugs": slugs, **more}
    report = {"root": str(checkout.root), "session": payload.stoat_session, "arguments": arguments}
    if route == "failure" and slugs and payload.session:
        # Which part failed is unknown. The others mostly prepare for the last.
        report["awaits"] = [str(file) for file in _offer_files(payload)[-1:]]
    _noted.append(report)


def note_pass(payload: Payload) -> None:
    """A command has passed. If memories were offered when it failed, that is an outcome."""
    for file in _offer_files(payload):
        with suppress(OSError, ValueError):
            report, offered_at = json.loads(file.read_bytes()), file.stat().st_mtime
            file.unlink()  # only one hook can
            if offered_at > time.time() - _FIX_SECONDS:
                _noted.append(report)


def _offer_files(payload: Payload) -> list[Path]:
    """One for each part of the command, named by a digest that never leaves this machine."""
    parts = attempts(payload.finished_command, same_arguments=True)
    return [session_folder(payload.session) / f"offered-for-{part.command}" for part in parts]


def take_noted() -> list[Report]:
    taken = _noted.copy()
    _noted.clear()
    return taken


def send(reports: list[Report]) -> None:
    """For a reply that is going to the agent now."""
    for report in reports:
        for file in report.pop("awaits", []):
            outcome = {name: report["arguments"][name] for name in ("repository", "slugs")}
            write_cache(Path(file), json.dumps({**report, "arguments": {**outcome, "route": "fixed"}}))
    if reports:
        with suppress(OSError):
            run_in_background(__name__, stdin=json.dumps(reports).encode())


if __name__ == "__main__":
    from stoat_client.connection import Server

    for one in json.load(sys.stdin):
        Server.of(find_checkout(Path(one["root"])), one["session"]).call("report_usage", one["arguments"])
