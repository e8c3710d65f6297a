"""The server's tools with local context added. `stoat mcp` and the commands all call them through here."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from stoat_client import outbox, registrations
from stoat_client.anchors.calls import add_local_arguments, call_in_checkout
from stoat_client.connection import TIMEOUT_SECONDS, Json, Server
from stoat_client.errors import InvalidArgument, StoatError, Unreachable
from stoat_client.git import Checkout, checked_repository, find_checkout, superproject, why_no_repository
from stoat_client.output import warn
from stoat_client.teams import Ask
from stoat_client.unregistered import Unregistered, find_unregistered

# The tools whose answer depends on the checkout, and so are offered `workdir`.
LOCAL_TOOLS = frozenset(
    {
        "await_memories",
        "claim_node",
        "confirm_memory",
        "get_memory",
        "recall",
        "record_memory",
        "refile_memory",
        "revise_memory",
    }
)
_TAKE_REPOSITORY = frozenset({"await_memories", "recall", "record_memory", "refile_memory"})
_LONGEST_WAIT_SECONDS = 50


def call_from(start: Path, name: str, arguments: Mapping[str, Any], session: str | None = None) -> Json:
    """Calls the team of the folder `start`, or of `workdir` or `repository` if the arguments hold one."""
    call = _Call.of(name, arguments, start)
    ask: Ask = "always" if name == "record_memory" else "if_unsure"
    return call.send(Server.of(call.checkout, session, call.given_repository, ask))


def call_tool(server: Server, name: str, arguments: Mapping[str, Any], start: Path) -> Json:
    """As `call_from`, for a caller that has chosen the team."""
    return _Call.of(name, arguments, start).send(server)


@dataclass
class _Call:
    name: str
    arguments: Json
    workdir: Path
    checkout: Checkout | None

    @classmethod
    def of(cls, name: str, arguments: Mapping[str, Any], start: Path) -> "_Call":
        given = {key: value for key, value in arguments.items() if value is not None}
        workdir = _workdir(start, given.pop("workdir", ""))
        if given.get("repository") and isinstance(given["repository"], str):
            given["repository"] = checked_repository(given["repository"])
        return cls(name, given, workdir, find_checkout(workdir))

    @property
    def given_repository(self) -> str | None:
        given = self.arguments.get("repository")
        return given if given and isinstance(given, str) else None

    def send(self, server: Server) -> Json:
        if self.name == "record_memory":
            return self._record(server)
        undelivered = outbox.deliver(server)  # first, so that this call finds what was queued
        try:
            checkout, arguments, unregistered = self._placed(server)
            result = self._request(server, checkout, arguments)
        except Unreachable as error:
            if self.name == "recall":
                raise Unreachable(
                    f"{error} Nothing was searched, so work from the repository for now."
                ) from error
            raise
        if self.name == "recall" and (notice := self._recall_notice(unregistered)):
            result["notice"] = notice
            if (
                unregistered
                and arguments.get("path")
                and not (self.given_repository or arguments.get("everywhere"))
            ):
                # Told no repository, the server matched that path in the others.
                result |= {"status": "NO_MATCH", "results": [], "omitted": 0}
        return _with_queue_notice(server, undelivered, result)

    def _record(self, server: Server) -> Json:
        checkout, arguments, unregistered = self._placed(server)
        if not (arguments.get("scope") or arguments.get("repository")):
            raise InvalidArgument(
                "scope",
                f"say where this belongs. {why_no_repository(self.workdir, checkout)} Work in a checkout, "
                "or give workdir, a repository, or scope global if it is for the whole team.",
            )

        def send(keyed: Json) -> Json:
            undelivered = outbox.deliver(server)
            return _with_queue_notice(server, undelivered, self._request(server, checkout, keyed))

        result = outbox.record_or_queue(server, arguments, send)
        if checkout and unregistered and result.get("repository") == unregistered.repository:
            registrations.note_seen(server.login, checkout)
            if unregistered.lookalikes:
                result["notice"] = unregistered.registered_notice()
        return result

    def _placed(self, server: Server) -> tuple[Checkout | None, Json, Unregistered | None]:
        """The checkout and the arguments to send. An unregistered name goes only with what is filed there."""
        checkout = self.checkout if self.name in LOCAL_TOOLS else None
        arguments, unregistered = dict(self.arguments), None
        if checkout and not checkout.repository:
            checkout = checkout._replace(repository=self.given_repository)
        elif checkout:
            unregistered = find_unregistered(server, checkout, offline_too=self.name == "record_memory")
        named = checkout
        if unregistered and not self._files_here():
            named = None
        elif unregistered and self.given_repository != unregistered.repository:
            unregistered.refuse_fork()
        if named and named.repository and self.name in _TAKE_REPOSITORY and not arguments.get("repository"):
            arguments["repository"] = named.repository
        add_local_arguments(self.name, arguments, checkout, self.workdir)
        return named, arguments, unregistered

    def _files_here(self) -> bool:
        """Whether this is a write that files a memory or its anchors under the checkout's repository."""
        if self.name in ("record_memory", "revise_memory") and self.arguments.get("anchors"):
            return True
        scope = str(self.arguments.get("scope", "")).strip().lower()
        filing = self.name in ("record_memory", "refile_memory") and scope not in ("global", "plan")
        return filing and not self.given_repository

    def _request(self, server: Server, checkout: Checkout | None, arguments: Json) -> Json:
        waits = _LONGEST_WAIT_SECONDS if self.name.startswith("await_") else 0
        call = partial(server.call, self.name, timeout=TIMEOUT_SECONDS + waits)
        return call_in_checkout(server, self.name, arguments, checkout, call) if checkout else call(arguments)

    def _recall_notice(self, unregistered: Unregistered | None) -> str:
        """Why the caller's repository was not searched, where this machine knows more than the server."""
        if self.given_repository:
            return ""
        reasons = [unregistered.advice()] if unregistered else []
        if self.arguments.get("everywhere"):
            return " ".join(reasons)
        if not (self.checkout and self.checkout.repository):
            reasons.append(f"{why_no_repository(self.workdir, self.checkout)} Give workdir or a repository.")
        if reasons:
            reasons.insert(0, "No repository's memories were searched.")
        if self.checkout and (outer := superproject(self.checkout)):
            reasons.append(
                f"This is a submodule of {outer}, whose memories were not searched: give it as workdir."
            )
        return " ".join(reasons)


def _with_queue_notice(server: Server, undelivered: outbox.Undelivered | None, result: Json) -> Json:
    if notice := outbox.announce_trouble(server, undelivered):
        warn(f"stoat: {notice}")
        result["tell_the_user"] = notice
    return result


def _workdir(start: Path, given: Any) -> Path:
    if not isinstance(given, str) or not (folder := start / given).is_dir():
        raise StoatError("workdir: must be a folder on this machine.")
    return folder
