"""Gets a hook's reply to the agent: now if it is ready in time, and otherwise with the session's next hook.

Run as a module, it finishes the work of a hook that ran out of time.
"""

import json
import sys
from contextlib import suppress
from typing import Any

from stoat_client.background import run_in_background
from stoat_client.hooks import usage
from stoat_client.hooks.offered import withdraw_claims
from stoat_client.hooks.payloads import Payload, context_of
from stoat_client.hooks.responses import Reply, respond
from stoat_client.hooks.undelivered import Undelivered

# The hooks whose reply is plain context, and so can be joined to another's.
CARRIERS = ("session-start", "prompt", "file", "failure")
_ROOM = 9_500  # characters. Claude Code, Codex and Copilot all cut a reply at about 10,000.
_RETRY_SECONDS = 60  # so that a server that hangs does not delay every hook


class Delivery:
    def __init__(self, payload: Payload) -> None:
        self.payload, self.undelivered = payload, Undelivered(payload)
        self.is_carrier = payload.hook in CARRIERS and payload.accepts_context
        self.tasks = [payload]
        self.replies: list[Reply] = []
        self.briefed = self.finished = False

    def plan(self) -> None:
        """A briefing is owed from the start, since the agent may end this process at any moment."""
        if self.payload.hook == "session-start":
            self.undelivered.owe_briefing(self.payload.text("source"))
        elif self.is_carrier and (source := self.undelivered.due_briefing()) is not None:
            self.tasks.insert(0, Payload("session-start", {**self.payload.fields, "source": source}))

    def work(self) -> None:
        for task in self.tasks:
            with suppress(Exception):  # `stoat doctor` reports faults
                self.replies.append(respond(task))
                self.briefed |= task.hook == "session-start"
        self.finished = True

    def reply(self) -> Reply:
        """Called once, when the work has finished or the time is up."""
        if self.finished:
            replies = self._settle()
            usage.send(usage.take_noted())
        else:
            replies = []
            withdraw_claims()
            self._finish_in_background()
            if len(self.tasks) > 1:  # it tried the owed briefing too
                self.undelivered.retry_briefing(_RETRY_SECONDS)
        if not self.is_carrier:
            return next(iter(replies), None)
        replies[:0] = self.undelivered.take(_ROOM - sum(len(context_of(reply)) for reply in replies))
        usage.send([report for reply in replies for report in reply.get("usage", [])])
        notice = " ".join(reply["systemMessage"] for reply in replies if "systemMessage" in reply)
        return self.payload.reply("\n\n".join(map(context_of, replies)), notice) if replies else None

    def finish_late(self, tasks: list[Payload]) -> None:
        self.tasks = tasks
        self.work()
        for reply in self._settle():
            self.undelivered.add({**reply, "usage": usage.take_noted()})  # counted once it is delivered
        usage.send(usage.take_noted())

    def _settle(self) -> list[dict[str, Any]]:
        if self.briefed:
            self.undelivered.settle_briefing()
        elif self.payload.hook == "session-start":
            self.undelivered.retry_briefing(0)
        return [reply for reply in self.replies if reply]

    def _finish_in_background(self) -> None:
        if not (self.is_carrier and self.payload.session):
            return
        from tempfile import TemporaryFile  # slow to import

        with suppress(OSError), TemporaryFile() as tasks:
            tasks.write(json.dumps(self.tasks).encode())
            tasks.seek(0)
            run_in_background(__name__, stdin=tasks)


if __name__ == "__main__":
    unfinished = [Payload(*task) for task in json.load(sys.stdin)]
    Delivery(unfinished[-1]).finish_late(unfinished)
