"""The message that each service takes. People's text goes only where the service reads no markup."""

import html
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from notifications.notices import Notice, page_url

_MAX_ENTRIES = 10  # in a chat message, which counts the rest. Slack allows 50 blocks.
_TEAMS_BYTES = 20_000  # of about 28 KB, which includes what Teams wraps a card in
_DISCORD_CHARACTERS = 4096  # in an embed's description

_CARD_SCHEMA = "http://adaptivecards.io/schemas/adaptive-card.json"

Payload = dict[str, Any]


class Message(NamedTuple):
    id: UUID
    team: str
    notices: Sequence[Notice]  # none for a test


class _Entry(NamedTuple):
    heading: str  # Stoat's own words
    url: str
    text: str = ""


@dataclass(frozen=True)
class Service:
    label: str
    payload: Callable[[Message], Payload]
    stops_on: tuple[int, ...]  # the statuses after which its docs say not to try again
    query: dict[str, str] = field(default_factory=dict)
    max_notices: int | None = None  # the rest go in the next message
    signed: bool = False


def encode(payload: Payload) -> bytes:
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()


def _summary(message: Message) -> str:
    """Has none of people's text, so it can go where markup is read, as in a push notification."""
    if not message.notices:
        return "Stoat: a test"
    more = len(message.notices) - 1
    return f"Stoat: {message.notices[0].topic.label}" + (f", and {more} more" if more else "")


def _entries(message: Message, fits: Callable[[list[_Entry]], bool] = lambda entries: True) -> list[_Entry]:
    """As many of the first notices as fit, and a count of the others."""
    home = page_url("overview", message.team)
    if not message.notices:
        return [_Entry("This is a test", home, f"Notifications from the team {message.team} arrive here.")]
    first = [_Entry(one.topic.label, one.url, _defanged(one.text)) for one in message.notices[:_MAX_ENTRIES]]
    while True:
        more = len(message.notices) - len(first)
        entries = [*first, _Entry(f"And {more} more", home)] if more else first
        if fits(entries):
            return entries
        first.pop()


def _defanged(text: str) -> str:
    """Chat clients make links of bare addresses, even in plain text."""
    return re.sub(r"(?i):(?=//)|(?<=\bwww)\.", r"[\g<0>]", text)


def _slack(message: Message) -> Payload:
    blocks = []
    for entry in _entries(message):
        blocks.append({"type": "mrkdwn", "text": f"*<{entry.url}|{entry.heading}>*", "verbatim": True})
        if entry.text:
            blocks.append(
                {"type": "plain_text", "text": html.escape(entry.text, quote=False), "emoji": False}
            )
    return {
        "text": _summary(message),
        "blocks": [{"type": "section", "text": text} for text in blocks],
        "unfurl_links": False,
    }


def _teams(message: Message) -> Payload:
    return _teams_card(_entries(message, lambda entries: len(encode(_teams_card(entries))) <= _TEAMS_BYTES))


def _teams_card(entries: list[_Entry]) -> Payload:
    body: list[Payload] = []
    for entry in entries:
        body.append({"type": "TextBlock", "text": f"**[{entry.heading}]({entry.url})**", "wrap": True})
        if entry.text:
            # A TextRun reads no Markdown, but it does read {{DATE(...)}}.
            run = {"type": "TextRun", "text": re.sub(r"\{(?=\{)", "{ ", entry.text)}
            body.append({"type": "RichTextBlock", "inlines": [run], "spacing": "None"})
    card = {"$schema": _CARD_SCHEMA, "type": "AdaptiveCard", "version": "1.2", "body": body}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None}
    return {"type": "message", "attachments": [{**attachment, "content": card}]}


def _discord(message: Message) -> Payload:
    def fits(entries: list[_Entry]) -> bool:
        return len(_discord_text(entries).encode("utf-16-le")) // 2 <= _DISCORD_CHARACTERS

    return {
        "content": _summary(message),
        "embeds": [{"description": _discord_text(_entries(message, fits))}],
        "allowed_mentions": {"parse": []},
    }


def _discord_text(entries: list[_Entry]) -> str:
    """Discord reads Markdown everywhere but in a code span, which only a backtick can end."""
    lines = []
    for entry in entries:
        lines.append(f"**[{entry.heading}]({entry.url})**")
        if entry.text:
            lines.append("`{}`".format(entry.text.replace("`", "'")))
    return "\n".join(lines)


def _webhook(message: Message) -> Payload:
    notifications = [
        {
            "id": str(notice.id),
            "topic": notice.topic.value,
            "at": notice.at.isoformat(),
            "text": notice.text,
            "url": notice.url,
            "repositories": sorted(notice.repositories),
            **notice.names,
        }
        for notice in message.notices
    ]
    return {
        "type": "stoat.notifications" if notifications else "stoat.test",
        "timestamp": max((notice.at for notice in message.notices), default=timezone.now()).isoformat(),
        "data": {"team": message.team, "notifications": notifications},
    }


SERVICES = {
    "slack": Service("Slack", _slack, stops_on=(400, 403, 404, 410)),
    "teams": Service("Microsoft Teams", _teams, stops_on=(401, 403, 404)),
    # Without `wait`, Discord reports no error for a message that it did not save.
    "discord": Service("Discord", _discord, stops_on=(400, 401, 403, 404), query={"wait": "true"}),
    "webhook": Service("Signed JSON webhook", _webhook, stops_on=(410,), max_notices=25, signed=True),
}
