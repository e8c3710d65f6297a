import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from stoat_client import outbox, rendering
from stoat_client.commands import Run
from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.logins import usable_logins
from stoat_client.output import add_json_option, show, warn
from stoat_common.text import quoted


def queue(parser: ArgumentParser) -> Run:
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--send",
        metavar="ID",
        nargs="?",
        const="",
        help="send those that wait, each to its team; with ID, send that one even if it was refused: "
        "to STOAT_TEAM, else to its own team, else to this folder's",
    )
    action.add_argument("--drop", metavar="ID", help="delete one without sending it")
    add_json_option(parser)

    def run(options: Namespace) -> int:
        if options.drop is not None:
            _drop(options.drop)
        sent = options.send is None or (_send_one(_find(options.send)) if options.send else _send_all())
        entries = [_entry_json(entry) for entry in outbox.queued()]
        show(
            options,
            {"queued": entries, "damaged": [_damaged_json(path) for path in outbox.damaged()]},
            _lines,
        )
        return int(not sent)

    return run


def _find(queue_id: str) -> outbox.QueueEntry:
    for entry in outbox.queued():
        if entry.id == queue_id:
            return entry
    raise StoatError(f"Nothing is queued as '{queue_id}'. See `stoat queue`.")


def _drop(queue_id: str) -> None:
    files = [path for path in outbox.damaged() if path.stem == queue_id]
    for path in files or [_find(queue_id).path]:
        path.unlink(missing_ok=True)


def _send_all() -> bool:
    sent = True
    for server in map(Server, usable_logins()):
        for entry in outbox.queued_for(server):
            try:
                sent &= bool(entry.refusal or outbox.send(server, entry))
            except StoatError as error:
                warn(f"stoat: {entry.id}: {error}")
                sent = False
                if not entry.failure:
                    break  # the rest wait, in order
    return sent


def _send_one(entry: outbox.QueueEntry) -> bool:
    """To its own team, unless another is named or this machine has no login for that one."""
    own = [server for server in map(Server, usable_logins()) if entry in outbox.queued_for(server)]
    server = own[0] if own and not os.environ.get("STOAT_TEAM") else Server.current()
    return bool(outbox.send(server, entry))


def _damaged_json(path: Path) -> Json:
    return {"id": path.stem, "path": str(path), "remains": path.read_text("utf-8", errors="replace")}


def _entry_json(entry: outbox.QueueEntry) -> Json:
    kept = {name: getattr(entry, name) for name in ("id", "queued_at", "url", "team", "refusal", "failure")}
    return {**kept, **{name: entry.arguments.get(name) for name in ("title", "body", "kind", "repository")}}


def _lines(result: Json) -> Iterator[str]:
    if not (result["queued"] or result["damaged"]):
        yield "Nothing is queued."
    for entry in result["queued"]:
        team = f"the team {entry['team']}" if entry["team"] else "the token that queued it"
        yield f"{entry['id']}  {entry['title']}"
        yield f"  queued {rendering.moment(entry['queued_at'])} for {team} at {entry['url']}"
        yield f"  refused: {entry['refusal']}" if entry["refusal"] else "  waiting"
        if entry["failure"] and not entry["refusal"]:
            yield f"  could not be delivered: {entry['failure']}"
        yield quoted(entry["body"])
    for file in result["damaged"]:
        yield f"{file['id']}  damaged, and cannot be sent. Record it again from what is left, then drop it:"
        yield quoted(file["remains"])
