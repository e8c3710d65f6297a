"""What an agent reads is mostly the memories' own words."""

import json
from unittest import mock

import anyio
import pytest

from stoat_client.hooks.payloads import Payload, context_of
from stoat_client.hooks.responses import respond
from tests.stoat_server.api.test_mcp import over_http, over_stdio
from tests.support.clones import EDITED, RETRY
from tests.support.teams import API

ALWAYS = {"slug", "title", "kind", "scope", "trust", "version", "relevance"}
NOTES = [
    {
        "title": "Payment retries stop after three attempts",
        "body": "Do not raise the limit. The payment provider locks a card for an hour after a fourth failed "
        "attempt, and the customer then sees `card_velocity_exceeded` on every other shop too. If a charge "
        "still fails, leave it to the nightly job, which asks the customer for another card by email.",
        "anchors": [RETRY],
    },
    {
        "title": "Payment webhooks are verified against the raw body",
        "body": "Read the request's bytes before any middleware parses them. Parsing the JSON reorders its "
        "keys, and the check then fails with `No signatures found matching the expected signature for "
        "payload`. It passes locally because the test client sends sorted keys, so try it on staging.",
        "anchors": ["src/app.py#greet"],
    },
    {
        "title": "Payment tests need the clock set to UTC",
        "body": "Run them with `TZ=UTC`. Settlement dates are cut at midnight UTC, so in any other zone the "
        "fixtures fall on the wrong day for part of the evening, and the totals differ by one order. Do not "
        "update the snapshots to match: CI runs in UTC and will fail on them the next morning.",
        "anchors": [],
    },
]


@pytest.fixture
def clone(mine, settings):
    settings.EMBEDDING_MODEL = "none"
    for note in NOTES:
        mine.tool("record_memory", kind="gotcha", **note)
    return mine


def own_share(text):
    """The share of `text` that is the notes' titles and bodies, or the starts of them."""
    words = [note[field] for note in NOTES for field in ("title", "body")]
    shown = [max(length for length in range(len(one) + 1) if one[:length] in text) for one in words]
    return sum(length for length in shown if length > 30) / len(text)


@pytest.mark.parametrize("connect", [over_http, over_stdio])
def test_half_of_a_reply_over_mcp_is_the_memories_own_words(clone, connect):
    async def session():
        async with connect(clone, "auto") as client:  # which checks each reply against the output schema

            async def call(tool, **arguments):
                reply = await client.call_tool(tool, arguments)
                assert json.loads(reply.content[0].text) == reply.structured_content
                return reply.content[0].text

            await client.list_tools()
            found = await call("recall", query="payment", repository=API)
            read = await call("get_memory", slug="payment-retries-stop-after-three-attempts")
            missed = await call("recall", query="kubernetes", repository=API)
            clone.push({"src/app.py": EDITED})
            clone.sync()
            return found, read, missed, await call("recall", query="retries", repository=API)

    found, read, missed, stale = anyio.run(session)

    assert own_share(found) >= 0.5
    results = json.loads(found)["results"]
    assert len(results) == 3
    assert all(result.keys() >= ALWAYS for result in results)
    assert [result.get("author") for result in results] == [{"person": mock.ANY}, None, None]
    assert json.loads(read)["body"] == NOTES[0]["body"]
    assert json.loads(missed) == {
        "status": "NO_MATCH",
        "semantic": False,
        "results": [],
        "searched": {"scopes": mock.ANY, "repository": API},
    }
    [doubted] = json.loads(stale)["results"]
    assert (doubted["anchors"][0]["state"], bool(doubted["judged"]["commit"])) == ("changed", True)


def test_rest_and_stoat_call_keep_every_field(clone, owner):
    for caller in (owner, clone):
        reply = caller.call("recall", query="retries", repository=API)
        assert (reply["leads"], reply["omitted"], reply["notice"]) == ([], 0, None)
        assert reply["results"][0].keys() >= {"score", "integrity", "tags", "plan", "judged", "updated_at"}


def test_half_of_the_briefing_is_the_memories_own_words(clone, monkeypatch):
    monkeypatch.setattr("stoat_client.hooks.run.SYNC_SECONDS", 120)
    with clone.logged_in():
        reply = respond(Payload("session-start", {"session_id": "one", "cwd": str(clone.folder)}))

    assert own_share(context_of(reply)) >= 0.5
