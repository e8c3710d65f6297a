"""The server's tools with local context added. `stoat mcp` and the commands all call them through here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from stoat_client import outbox, registrations
from stoat_client.anchors import calls, inferring, review, settling
from stoat_client.anchors.sync import synced_checkout_name
from stoat_client.api import TIMEOUT_SECONDS
from stoat_client.connection import Json, Server
from stoat_client.errors import InvalidArgument, StoatError, Unreachable
from stoat_client.git import Checkout, checked_repository, find_checkout, superproject, why_no_repository
from stoat_client.output import warn
from stoat_client.plans.committed_work import check_report
from stoat_client.sessions.given import Given
from stoat_client.sessions.journal import note_record
from stoat_client.teams import Ask
from stoat_client.unregistered import Unregistered, find_unregistered, require_registered

_LONGEST_WAIT_SECONDS = 50
_SYNC_SECONDS = 25
_LONGEST_SESSION = 200


def call_from(start: Path, name: str, arguments: Mapping[str, Any], session: str | None = None) -> Json:
    """Calls the team of the folder `start`, or of `workdir` or `repository` if the arguments hold one."""
    call = ToolCall.parse(name, arguments, start)
    return call.tool.run(call, Server.of(call.checkout, session, call.given_repository, call.tool.ask))


def call_tool(server: Server, name: str, arguments: Mapping[str, Any], start: Path) -> Json:
    """As `call_from`, for a caller that has chosen the team."""
    call = ToolCall.parse(name, arguments, start)
    return call.tool.run(call, server)


@dataclass
class ToolCall:
    name: str
    arguments: Json  # as the caller gave them
    workdir: Path
    checkout: Checkout | None
    unregistered: Unregistered | None = None  # set by `prepare`
    request: calls.Send | None = None  # made in place of the tool's own

    @classmethod
    def parse(cls, name: str, arguments: Mapping[str, Any], start: Path) -> Self:
        given = {key: value for key, value in arguments.items() if value is not None}
        workdir = given.pop("workdir", "")
        if not (isinstance(workdir, str) and (start / workdir).is_dir()):
            raise StoatError("workdir: must be a folder on this machine.")
        if given.get("repository") and isinstance(given["repository"], str):
            given["repository"] = checked_repository(given["repository"])
        return cls(name, given, start / workdir, find_checkout(start / workdir))

    @property
    def tool(self) -> "LocalTool":
        return LOCAL_TOOLS.get(self.name, LocalTool())

    @property
    def given_repository(self) -> str | None:
        given = self.arguments.get("repository")
        return given if given and isinstance(given, str) else None

    def given(self, server: Server) -> Given | None:
        return Given.for_tools(server.login, server.session, self.checkout) if server.session else None

    def prepare(self, server: Server, *, offline_too: bool = False) -> tuple[Checkout | None, Json]:
        """The checkout and the arguments to send. An unregistered name is sent only to store data there."""
        checkout = self.checkout if self.name in LOCAL_TOOLS else None
        if checkout and not checkout.repository:
            checkout = checkout._replace(repository=self.given_repository)
        elif checkout:
            self.unregistered = find_unregistered(server, checkout, offline_too=offline_too)
        named = checkout
        if self.unregistered and not self.tool.registers(self):
            named = None
        elif self.unregistered and self.given_repository != self.unregistered.repository:
            self.unregistered.refuse_fork()
        arguments = self.arguments | self.tool.local_arguments(self.arguments, checkout, self.workdir)
        if named and named.repository and self.tool.takes_repository and not arguments.get("repository"):
            arguments["repository"] = named.repository
        return named, arguments

    def send(self, server: Server, checkout: Checkout | None, arguments: Json) -> Json:
        wait = _LONGEST_WAIT_SECONDS if self.name.startswith("await_") else 0
        send = self.request or partial(server.call, self.name, timeout=TIMEOUT_SECONDS + wait)
        return self.tool.in_checkout(server, checkout, arguments, send) if checkout else send(arguments)


def _run(call: ToolCall, server: Server) -> Json:
    result = _after_queue(server, lambda: call.send(server, *call.prepare(server)))
    if server.session and (given := call.given(server)):
        given.note_session(server.session)
        given.note(call.tool.gives(result))
    return result


def _run_with_corrections(call: ToolCall, server: Server) -> Json:
    """The one request also asks what others have changed in the memories that the session was given."""
    given = call.given(server)
    if given and given.session != server.session:
        call.arguments["hook_session"] = given.session[:_LONGEST_SESSION]
    asked = given.to_check() if given else None
    if not (given and asked):
        return _run(call, server)
    call.arguments["given"] = asked
    result = _run(call, server)
    if corrections := given.take(asked, result.pop("corrected")):
        result["corrections"] = corrections
    return result


def _after_queue(server: Server, request: Callable[[], Json]) -> Json:
    """Delivers queued memories first, so that the request finds them."""
    undelivered = outbox.deliver(server)
    result = request()
    if notice := outbox.announce_trouble(server, undelivered):
        warn(f"stoat: {notice}")
        result["tell_the_user"] = notice
    return result


def _record(call: ToolCall, server: Server) -> Json:
    """Queues the memory if the server is unreachable."""
    checkout, arguments = call.prepare(server, offline_too=True)
    if not (arguments.get("scope") or arguments.get("repository")):
        raise InvalidArgument(
            "scope",
            f"say where this belongs. {why_no_repository(call.workdir, checkout)} Work in a checkout, "
            "or give workdir, a repository, or scope global if it is for the whole team.",
        )

    def send(with_key: Json) -> Json:
        return _after_queue(server, lambda: call.send(server, checkout, with_key))

    inferred = inferring.inferred_anchors(arguments, checkout)
    result = outbox.record_or_queue(server, arguments | inferred, send)
    note_record(arguments)
    if inferred and (result.get("created") or result.get("queued")):
        result = inferring.announced(result, inferred["anchors"])
    if checkout and call.unregistered and result.get("repository") == call.unregistered.repository:
        registrations.note_seen(server.login, checkout)
        if call.unregistered.lookalikes:
            notices = [call.unregistered.registered_notice(), result.get("notice")]
            result["notice"] = " ".join(filter(None, notices))
    return result


def _revise(call: ToolCall, server: Server) -> Json:
    result = _run(call, server)
    note_record(call.arguments)
    return result


def _recall(call: ToolCall, server: Server) -> Json:
    """Explains why the caller's repository was not searched, where the client knows more than the server."""
    try:
        result = _run_with_corrections(call, server)
    except Unreachable as error:
        raise Unreachable(f"{error} Nothing was searched, so work from the repository for now.") from error
    if call.given_repository:
        return result
    reasons = [call.unregistered.advice()] if call.unregistered else []
    if not call.arguments.get("everywhere"):
        if call.unregistered and call.arguments.get("path"):
            # Given no repository, the server matched that path in the others.
            result |= {"status": "NO_MATCH", "results": [], "leads": [], "omitted": 0}
        if not (call.checkout and call.checkout.repository):
            reasons.append(f"{why_no_repository(call.workdir, call.checkout)} Give workdir or a repository.")
        if reasons:
            reasons.insert(0, "No repository's memories were searched.")
        if call.checkout and (outer := superproject(call.checkout)):
            reasons.append(
                f"This is a submodule of {outer}, whose memories were not searched: give it as workdir."
            )
    if reasons:
        result["notice"] = " ".join(reasons)
    return result


def _rate(call: ToolCall, server: Server) -> Json:
    """A session must not call a memory wrong for words that someone has since corrected."""
    given, slug = call.given(server), call.arguments.get("slug")
    asked = given.to_check() if given and calls.says_wrong(call.arguments) else None
    if given and asked and isinstance(slug, str) and slug in asked["memories"]:
        asked |= {"memories": {slug: asked["memories"][slug]}, "checked_at": None}
        checkout, _ = call.prepare(server)
        place = {"checkout": synced_checkout_name(server, checkout, _SYNC_SECONDS)} if checkout else {}
        reply = server.call("list_corrections", {"given": asked, **place})
        # The rest of what it was given has not been checked.
        for correction in given.take(asked, reply | {"checked_at": None}):
            raise InvalidArgument(
                "slug",
                f"was {correction['change']} after you were given it. Read it again before you rate it.",
            )
    return _run(call, server)


def _review(call: ToolCall, server: Server) -> Json:
    if call.checkout and not call.given_repository:
        require_registered(server, call.checkout)
    return _run(call, server)


def _settle(call: ToolCall, server: Server) -> Json:
    def run_tool(name: str, arguments: Json, request: calls.Send) -> Json:
        single = ToolCall(name, arguments, call.workdir, call.checkout, request=request)
        return single.tool.run(single, server)

    checkout, arguments = call.prepare(server)
    if not checkout:
        return _run(call, server)
    return _after_queue(server, lambda: settling.settle(server, checkout, arguments, run_tool))


def _has_anchors(call: ToolCall) -> bool:
    return bool(call.arguments.get("anchors"))


def _is_scoped_here(call: ToolCall) -> bool:
    scope = str(call.arguments.get("scope", "")).strip().lower()
    return scope not in ("global", "plan", "personal") and not call.given_repository


@dataclass(frozen=True)
class LocalTool:
    """What the client adds to one of the server's tools. The defaults add nothing."""

    # Whether `repository` defaults to the checkout's.
    takes_repository: bool = False
    # Arguments to add or replace. It uses no server, so that a memory can be queued with its hashes.
    local_arguments: Callable[[Json, Checkout | None, Path], Json] = lambda arguments, checkout, workdir: {}
    # Wraps the request when there is a checkout, such as with a sync.
    in_checkout: Callable[[Server, Checkout, Json, calls.Send], Json] = (
        lambda server, checkout, arguments, send: send(arguments)
    )
    # Whether this call stores something under the checkout's repository, which registers a new one.
    registers: Callable[[ToolCall], bool] = lambda call: False
    # The memories in a result, whose later corrections the session is to hear.
    gives: Callable[[Json], list[Json]] = lambda result: []
    ask: Ask = "if_unsure"
    # Replaces the whole call.
    run: Callable[[ToolCall, Server], Json] = _run


# Every tool that depends on the checkout. `stoat mcp` offers each a `workdir` argument.
LOCAL_TOOLS = {
    "archive_memory": LocalTool(in_checkout=calls.change_memory),
    "await_memories": LocalTool(takes_repository=True),
    "claim_node": LocalTool(
        in_checkout=partial(calls.read_memories, key="memories"), gives=itemgetter("memories")
    ),
    "confirm_memory": LocalTool(in_checkout=calls.confirm),
    "get_memory": LocalTool(in_checkout=calls.read_memories, gives=lambda memory: [memory]),
    "link_memories": LocalTool(in_checkout=calls.change_memory),
    "rate_memory": LocalTool(in_checkout=calls.rate, run=_rate),
    "recall": LocalTool(
        takes_repository=True,
        local_arguments=calls.path_from_root,
        in_checkout=partial(calls.read_memories, key="results", may_defer=True),
        gives=itemgetter("results"),
        run=_recall,
    ),
    "record_memory": LocalTool(
        takes_repository=True,
        local_arguments=calls.anchor_hashes,
        in_checkout=calls.write_anchors,
        registers=lambda call: _has_anchors(call) or _is_scoped_here(call),
        ask="always",
        run=_record,
    ),
    "refile_memory": LocalTool(takes_repository=True, registers=_is_scoped_here),
    "report_node": LocalTool(local_arguments=check_report),
    "review_memories": LocalTool(takes_repository=True, in_checkout=review.review_memories, run=_review),
    "settle_memories": LocalTool(run=_settle),
    "revise_memory": LocalTool(
        local_arguments=calls.anchor_hashes,
        in_checkout=calls.change_memory,
        registers=_has_anchors,
        run=_revise,
    ),
}
