"""One hook run's calls to the server, in a repository that the team has registered."""

import os
import threading
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from stoat_client import outbox
from stoat_client.agent_files import is_page, loaded_by
from stoat_client.anchors.background import start_sync
from stoat_client.anchors.cache import paths_with_memories
from stoat_client.anchors.history import History
from stoat_client.anchors.on_demand import Unsynced, hurried_sync
from stoat_client.anchors.staleness import untrusted_memories
from stoat_client.anchors.sync import Synced
from stoat_client.background import run_in_background
from stoat_client.connection import Json, Server, session_from_environment
from stoat_client.errors import StoatError
from stoat_client.git import Checkout, as_utf8, git_text
from stoat_client.hooks import messages, usage
from stoat_client.hooks.named_anchors import anchored_to, named_anchors
from stoat_client.hooks.offered import Offered, claim_with, forget_old_sessions
from stoat_client.hooks.own_work import OwnWork
from stoat_client.hooks.payloads import Payload
from stoat_client.hooks.queries import quotes_error
from stoat_client.logins import Login
from stoat_client.sessions.folders import note_hook
from stoat_client.sessions.given import Given
from stoat_client.sessions.journal import Journal
from stoat_client.sessions.turns import Turn
from stoat_common.ecosystems import ecosystems_of

SYNC_SECONDS = 0.7
# On recall's scale of relevance, which is the same for every query.
_MATCH, _STRONG, _CERTAIN = 0.4, 0.55, 0.6
_NEAR_THE_BEST = 0.9
_MATCHES, _PER_FILE, _PROVISIONAL = 3, 20, 2
_MOST_RESULTS = 50  # that recall gives
# In characters. Codex cuts a hook's answer at about 2,500 tokens.
_BRIEFED_MEMORIES, _BRIEFED_NODES, _REMINDED, _OWN_EDITS = 3_900, 900, 3_000, 2_000
_BRIEF_EXCERPT, _FULL_EXCERPT = 240, 400


class HookRun:
    def __init__(self, payload: Payload, checkout: Checkout, login: Login) -> None:
        self.payload, self.checkout = payload, checkout
        self.server = Server(login, payload.stoat_session or session_from_environment())
        self.offered = Offered(self.server.login, payload.session, payload.text("agent_id"))
        self.turn = Turn(payload.session)
        self.given = Given(login, payload.stoat_session, payload.text("agent_id"))
        self._given_before = self.given.to_check()
        if payload.session:
            note_hook(checkout.root, payload.stoat_session)

    def brief(self) -> Json | None:
        if self.payload.context_was_reset:
            self.offered.forget()
        forget_old_sessions(self.server.login)
        notice = self._flush_outbox()
        briefing = self._find("briefing", self._surroundings())
        # Cursor and Copilot run Claude Code's hooks beside their own, and a second briefing would add more.
        if not (self.offered.claim("briefing") or self.payload.text("source") == "resume" or notice):
            return None
        memories, more_memories = self._offer_memories(
            briefing["memories"], _BRIEF_EXCERPT, _BRIEFED_MEMORIES, "briefing"
        )
        ready = {f"node {node['plan']}/{node['id']}": messages.node_entry(node) for node in briefing["ready"]}
        nodes, more_nodes = self._offer(ready, _BRIEFED_NODES)
        if not (memories or nodes or notice):
            return self._reply()
        more_memories += briefing["total_memories"] - len(briefing["memories"])
        more_nodes += briefing["total_ready"] - len(ready)
        text = messages.briefing(
            briefing["repository"],
            memories,
            more_memories,
            nodes,
            more_nodes,
            notice,
            keeps_unanswered=briefing["keeps_unanswered"],
        )
        return self._reply(text, notice)

    def _surroundings(self) -> Json:
        """Where the agent works, what it has read unasked, and the ecosystems that the checkout has."""
        root = self.checkout.root
        files = git_text(root, "ls-files", "-z")
        untracked_too = os.listdir(root)  # noqa: PTH208 (only the names are needed)
        return {
            "folder": as_utf8(Path(os.path.relpath(self.payload.folder.resolve(), root)).as_posix()),
            "loaded": self._loaded,
            "ecosystems": ecosystems_of([*files.split("\0"), *untracked_too]) if files else None,
        }

    @cached_property
    def _loaded(self) -> list[str]:
        return [
            as_utf8(path) for path in loaded_by(self.payload.agent, self.checkout.root, self.payload.folder)
        ]

    def about_prompt(self, query: str) -> Json | None:
        matches = _best(self._recall(query, _STRONG)) if query else []
        named = named_anchors(self.server.login, self.checkout, self.payload.prompt)
        paths = list(dict.fromkeys(target.path for target in named))[:_MATCHES]
        on_files = self._on_files(paths, _MOST_RESULTS)
        on_named_code = _with_few_commits(anchored_to(named, on_files))
        fresh = {offer_key(one): one for one in on_named_code if offer_key(one) not in self.offered}
        return self._remind("that match this request", [*matches, *list(fresh.values())[:_MATCHES]])

    def about_failure(self, query: str) -> Json | None:
        """Among many memories some are always on the same topic. One about this error mostly quotes it."""
        matches = [
            memory
            for memory in self._recall(query, _MATCH)
            if memory["relevance"] >= _CERTAIN
            or quotes_error(query, f"{memory['title']}\n{memory['excerpt']}")
        ]
        if matches and self.turn.is_open:
            Journal(self.payload.session).add("matched")
        reminder = self._reminder(
            "that match this error", _best(matches), answered=bool(matches), query=query
        )
        return self._reply(reminder)

    def about_files(self, paths: list[str]) -> Json | None:
        synced = self.synced  # before the list is read, since syncing renews it
        known = paths_with_memories(self.server.login, self.checkout, paths) or []
        found = [one for one in self._on_files(known, _PER_FILE) if not _only_repeats(one, paths)]
        reminder = self._reminder("on this code", _with_few_commits(found))
        if known and self.payload.is_edit and (not found or _changed_a_use(synced, known)):
            reminder = "\n\n".join(filter(None, [reminder, self.about_own_edits()]))
        return self._reply(reminder)

    def about_own_edits(self) -> str:
        """The memories that this turn's work has made stale, however the files were changed."""
        with History(self.checkout.root) as history:
            work = OwnWork(history, self.turn.start_in(self.checkout))
            if not work.exists():
                return ""
            synced = self.synced
            stale = [
                memory
                for memory in untrusted_memories(
                    self.server, synced, slugs=synced.state.slugs_on(work.touched)
                )
                if memory["trust"] == "stale"
                and offer_key(memory) not in self.offered
                and work.made_stale(memory, synced)
            ]
        entries, more = self._offer_memories(stale, _BRIEF_EXCERPT, _OWN_EDITS, "file")
        return messages.reminder("on code that this session has changed", entries, more) if entries else ""

    def corrections(self) -> str:
        """What others have changed in the memories that this session was given."""
        if not self._given_before:
            return ""
        reply = self._call("list_corrections", {"given": self._given_before})
        take = partial(self.given.take, self._given_before, reply)
        taken = claim_with(take, partial(self.given.give_back, self._given_before))
        return messages.corrections(taken) if taken else ""

    def _reply(self, context: str = "", notice: str = "") -> Json | None:
        with suppress(StoatError):  # `context` counts as offered by now
            context = "\n\n".join(filter(None, [self.corrections(), context]))
        return self.payload.reply(context, notice) if context else None

    def _find(self, operation: str, arguments: Json) -> Json:
        """What it finds is counted only once it is offered."""
        return self._call(operation, {**arguments, "counted": False})

    def _recall(self, query: str, bar: float) -> list[Json]:
        answer = self._find("recall", {"query": query, "min_relevance": bar})
        return list(answer["results"])

    def _on_files(self, paths: list[str], limit: int) -> list[Json]:
        answers = (self._find("recall", {"path": path, "limit": limit}) for path in paths)
        return [memory for answer in answers for memory in answer["results"]]

    def _remind(self, subject: str, memories: list[Json]) -> Json | None:
        return self._reply(self._reminder(subject, memories))

    def _reminder(self, subject: str, memories: list[Json], **search: object) -> str:
        news = [memory for memory in memories if not _only_repeats(memory, self._loaded)]
        entries, more = self._offer_memories(news, _FULL_EXCERPT, _REMINDED, self.payload.hook, **search)
        return messages.reminder(subject, entries, more) if entries else ""

    def _offer_memories(
        self, memories: list[Json], excerpt_length: int, room: int, route: str, **search: object
    ) -> tuple[list[str], int]:
        entries = {offer_key(memory): messages.memory_entry(memory, excerpt_length) for memory in memories}
        taken, more = self._offer(entries, room)
        offered = [memory for memory in memories if entries[offer_key(memory)] in taken]
        if self.payload.session:
            self.given.note(offered)
        # A session's start, and a failure, count even if nothing was found.
        if offered or search or route == "briefing":
            usage.note(self.payload, self.checkout, route, [memory["slug"] for memory in offered], **search)
        return taken, more

    def _offer(self, entries: dict[str, str], room: int) -> tuple[list[str], int]:
        """The first entries that fit and that this session has not had, and how many did not fit."""
        fresh = [(key, entry) for key, entry in entries.items() if key not in self.offered]
        taken: list[str] = []
        for position, (key, entry) in enumerate(fresh):
            room -= len(entry) + 1
            if room < 0:
                return taken, len(fresh) - position
            if self.offered.claim(key):
                taken.append(entry)
        return taken, 0

    def _call(self, operation: str, arguments: Json) -> Json:
        here = {**arguments, "repository": self.checkout.repository}
        return self.synced.ask(lambda name: self.server.call(operation, {**here, "checkout": name}))

    @cached_property
    def synced(self) -> Synced:
        """A slow sync continues in the background."""
        reported: list[Synced] = []

        def report() -> None:
            with suppress(StoatError):
                reported.append(hurried_sync(self.server, self.checkout, SYNC_SECONDS))

        reporting = threading.Thread(target=report, daemon=True)
        reporting.start()
        reporting.join(SYNC_SECONDS * 1.2)  # a sync heeds its deadline only between files
        if reporting.is_alive():
            start_sync(self.server.login, self.checkout)
        return reported[0] if reported else Unsynced(self.server, self.checkout)

    def _flush_outbox(self) -> str:
        """Sends what waits, and returns a notice of what was refused or lost."""
        entries = list(outbox.queued_for(self.server))
        if any(entry.refusal is None for entry in entries):
            run_in_background("stoat_client", "queue", "--send", cwd=self.checkout.root)
        notice = outbox.trouble_notice(entries, outbox.damaged())
        if stranded := outbox.orphaned():
            notice += f" Unsaved memories whose login is gone: {len(stranded)}. See `stoat queue`."
        return notice.strip() if notice and self.offered.claim("refusals") else ""


def _changed_a_use(synced: Synced, paths: list[str]) -> bool:
    """Whether an anchor in another file follows something in these that has changed."""
    names = (name for finding in synced.state.findings() for name in finding.get("changed_uses", []))
    return any(name.partition("#")[0] in paths for name in names)


def _only_repeats(memory: Json, read: list[str]) -> bool:
    """Whether it is sound, and in the words of a file that the agent has read, from which it was imported."""
    worded_by = memory["revised_by"] or memory["author"]
    if memory["trust"] == "stale" or not worded_by.get("imported", {}).get("document"):
        return False
    paths = (anchor["target"].partition("#")[0] for anchor in memory["anchors"])
    pages = filter(is_page, paths)  # and not the code that it names
    return any(f"{page}/".startswith(f"{place}/") for page in pages for place in read)


def _best(matches: list[Json]) -> list[Json]:
    bar = _NEAR_THE_BEST * max((memory["relevance"] for memory in matches), default=0)
    return [memory for memory in matches if memory["relevance"] >= bar][:_MATCHES]


def _with_few_commits(memories: list[Json]) -> list[Json]:
    provisional = [memory for memory in memories if memory.get("provisional")]
    return [memory for memory in memories if memory not in provisional] + provisional[:_PROVISIONAL]


def offer_key(memory: Json) -> str:
    """A session is offered a memory once, and again each time that it goes stale."""
    if memory["trust"] == "stale" and memory["judged"]:
        return f"stale {memory['slug']} {memory['judged']['baseline']}"
    return f"memory {memory['slug']}"
