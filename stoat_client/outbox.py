"""New memories that could not be sent, kept until the server that they were meant for takes them."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from stoat_client.api import TIMEOUT_SECONDS
from stoat_client.connection import Json, Server
from stoat_client.errors import Refused, StoatError, Unreachable
from stoat_client.home import home, write_private
from stoat_client.logins import known_names, known_team, stored_logins, usable_logins
from stoat_client.teams import team_of
from stoat_common.secrets import describe_secret

# These are not about the memory itself, so it stays queued.
_RETRY_LATER = (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)
_DELIVERY_SECONDS = 5  # an agent is waiting for its own call
_SCANNED_FIELDS = ("title", "body", "slug", "tags", "applies_to")


class QueueEntry(NamedTuple):
    id: str
    queued_at: str
    url: str
    login: str  # a `Login.key`
    team: str | None  # None if this login had never reached its server
    session: str | None
    arguments: Json  # as first sent: with the anchors' hashes of that moment, and an idempotency key
    refusal: str | None = None
    announced: bool = False
    failure: str | None = None  # why it could not be sent while the server answered other calls

    @property
    def path(self) -> Path:
        return home() / "queue" / f"{self.id}.json"

    def save(self) -> None:
        write_private(self.path, json.dumps(self._asdict()), durable=True)

    def drop(self) -> None:
        self.path.unlink(missing_ok=True)


class Undelivered(NamedTuple):
    entry: QueueEntry
    error: StoatError


def queued() -> list[QueueEntry]:
    """Oldest first, for every login. A damaged file holds up no other."""
    entries = filter(None, map(_read, _files("json")))
    return sorted(entries, key=lambda entry: entry.queued_at)


def damaged() -> list[Path]:
    """The files that no longer hold a whole memory. Those that have been announced end in `.damaged`."""
    return [*_files("damaged"), *(path for path in _files("json") if not _read(path) and path.exists())]


def _files(ending: str) -> list[Path]:
    return sorted((home() / "queue").glob(f"*.{ending}"))


def _read(path: Path) -> QueueEntry | None:
    with suppress(OSError, ValueError, TypeError, KeyError):
        entry = QueueEntry(**json.loads(path.read_bytes()))
        texts = (entry.queued_at, entry.url, entry.arguments["title"], entry.arguments["body"])
        if entry.id == path.stem and all(isinstance(text, str) for text in texts):
            return entry
    return None


def record_or_queue(server: Server, arguments: Json, send: Callable[[Json], Json]) -> Json:
    # The key goes with the first try too, which may be stored even if its reply is lost.
    arguments = {**arguments, "idempotency_key": arguments.get("idempotency_key") or os.urandom(16).hex()}
    try:
        return send(arguments)
    except Unreachable as error:
        _validate_offline(arguments)
        login, now = server.login, datetime.now(UTC).isoformat(timespec="microseconds")
        entry = QueueEntry(
            os.urandom(4).hex(), now, login.url, login.key, known_team(login), server.session, arguments
        )
        entry.save()
        detail = f"Queued as {entry.id}, and not saved yet. {error} It will be sent when the server is back."
        return {"queued": True, "queue_id": entry.id, "detail": detail}


def _validate_offline(arguments: Json) -> None:
    """Catches mistakes while the author can still fix them, and keeps secrets off the disk."""
    for field in ("title", "body", "kind"):
        value = arguments.get(field)
        if not (isinstance(value, str) and value.strip()):
            raise StoatError(f"{field}: is required, as text.")
    for field in _SCANNED_FIELDS:
        if found := describe_secret(str(arguments.get(field))):
            raise StoatError(f"{field}: {found}")


def queued_for(server: Server) -> Iterator[QueueEntry]:
    for entry in queued():
        if entry.url == server.login.url and (
            entry.login == server.login.key
            or (entry.team and entry.team in (team_of(server.login), *known_names(server.login)))
        ):
            yield entry


def deliver(server: Server) -> Undelivered | None:
    """Stops at the first that cannot be sent. Needs no lock: the server takes each idempotency key once."""
    with suppress(StoatError, OSError):
        waiting = [entry for entry in queued_for(server) if entry.refusal is None]
        # One that fails by itself must not hold up the rest.
        for entry in sorted(waiting, key=lambda entry: entry.failure is not None):
            try:
                send(server, entry, _DELIVERY_SECONDS)
            except StoatError as error:
                return Undelivered(entry, error)
    return None


def send(server: Server, entry: QueueEntry, timeout: float = TIMEOUT_SECONDS) -> Json | None:
    """The server's answer, or None if it refused the memory, which then stays with the reason."""
    try:
        recorded = Server(server.login, entry.session).call("record_memory", entry.arguments, timeout)
    except Refused as refusal:
        if refusal.status in _RETRY_LATER or refusal.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise
        entry._replace(refusal=str(refusal), announced=False).save()
        return None
    entry.drop()
    return recorded


def orphaned() -> list[QueueEntry]:
    """The entries that none of this machine's logins can send."""
    entries = queued()
    for login in {*stored_logins(), *usable_logins()} if entries else ():
        names = known_names(login)
        entries = [
            entry
            for entry in entries
            if not (entry.url == login.url and (entry.login == login.key or entry.team in names))
        ]
    return entries


def trouble_notice(entries: list[QueueEntry], damaged_files: list[Path]) -> str:
    """A message about refused, failing and damaged entries. Empty if all are just waiting."""
    refused = [(entry, entry.refusal) for entry in entries if entry.refusal]
    failing = [(entry, entry.failure) for entry in entries if entry.failure and not entry.refusal]
    which = "of the memories that were queued while its server was unreachable"
    sentences = []
    if refused:
        sentences.append(f"Stoat refused {len(refused)} {which}: {_reasons(refused)}.")
    if failing:
        sentences.append(
            f"Stoat could not deliver {len(failing)} {which}, and keeps trying: {_reasons(failing)}."
        )
    if damaged_files:
        sentences.append(f"Stoat lost {len(damaged_files)} {which}, to a damaged file.")
    if sentences:
        sentences.append("They are not saved. `stoat queue` shows them in full.")
    return " ".join(sentences)


def _reasons(failures: list[tuple[QueueEntry, str]]) -> str:
    return "; ".join(f'"{entry.arguments["title"][:80]}" ({reason})' for entry, reason in failures[:3])


def announce_trouble(server: Server, undelivered: Undelivered | None) -> str:
    """Returns a notice of new problems, and marks them announced. Call it after a successful request."""
    unannounced = []
    files = [path for path in damaged() if path.suffix == ".json"]
    with suppress(StoatError, OSError):
        if undelivered and not undelivered.entry.failure:
            undelivered.entry._replace(failure=str(undelivered.error)).save()
        unannounced = [
            one for one in queued_for(server) if (one.refusal or one.failure) and not one.announced
        ]
        for entry in unannounced:
            entry._replace(announced=True).save()
        for path in files:
            path.replace(path.with_suffix(".damaged"))
    return trouble_notice(unannounced, files)
