import json
import re

from markdown_it import MarkdownIt

from notifications.services import SERVICES
from tests.support.chat import destinations
from tests.support.plans import WorkedPlan

CARD_SCHEMA = "http://adaptivecards.io/schemas/adaptive-card.json"
HOSTILE = (
    "<!channel> <@U1> @everyone <at>Al</at> *b* `x` [go](https://a.example) <https://a.example|go> "
    "www.a.example\n# & {{DATE(2027-01-01T00:00:00Z)}} \\"
)


def ask_everywhere(chat, team, owner, *questions):
    for service in SERVICES:
        chat.add(team, service)
    quoted = [json.dumps(question, ensure_ascii=False) for question in questions]
    nodes = [f"id: q{n}, kind: decision, question: {text}" for n, text in enumerate(quoted)]
    WorkedPlan(team, owner, *nodes)
    messages = chat.deliver(team)
    assert [destination.status for destination in destinations(team)] == ["working"] * len(SERVICES)
    return {service: [one for one in messages if one.service == service] for service in SERVICES}


def test_peoples_text_mentions_nobody_and_makes_no_markup_or_link(chat, team, owner, server_url):
    sent = ask_everywhere(chat, team, owner, HOSTILE)
    [slack], [teams], [discord] = sent["slack"], sent["teams"], sent["discord"]
    page = f"{server_url}/t/{team.slug}/plans/ship/nodes/q0/answer/"
    for post in (slack, teams, discord):
        assert re.findall(r"\w+://[^|)]+|www\.", post.text.replace(CARD_SCHEMA, "")) == [page]

    heading, words = (block["text"] for block in slack.json["blocks"])
    assert slack.json["text"] == discord.json["content"] == "Stoat: A decision is waiting"
    assert heading["text"] == f"*<{page}|A decision is waiting>*"
    assert words["type"] == "plain_text"
    assert words["text"].startswith("ship asks: &lt;!channel&gt; &lt;@U1&gt;")

    card = teams.json["attachments"][0]["content"]
    heading, words = card["body"]
    assert heading["text"] == f"**[A decision is waiting]({page})**"
    assert (words["type"], "msteams" in card, "{{" in teams.text) == ("RichTextBlock", False, False)
    assert "<at>Al</at> *b*" in words["inlines"][0]["text"]

    assert discord.json["allowed_mentions"] == {"parse": []}
    assert discord.path.endswith("?thread_id=2&wait=true")
    [inline] = MarkdownIt().parseInline(discord.json["embeds"][0]["description"])
    assert [token.content for token in inline.children if token.type == "text" and token.content] == [
        "A decision is waiting"
    ]
    assert (inline.children[-1].type, "@everyone" in inline.children[-1].content) == ("code_inline", True)


def test_a_burst_is_one_chat_message_within_the_limits_and_a_webhook_gets_all_of_it(chat, team, owner):
    sent = ask_everywhere(chat, team, owner, *["🚢" * 400] * 40)
    for service in ("slack", "teams", "discord"):
        [post] = sent[service]
        shown = post.text.count("ship asks")
        assert shown >= 5
        assert f"And {40 - shown} more" in post.text
    nodes = [one["node"] for post in sent["webhook"] for one in post.json["data"]["notifications"]]
    assert nodes == [f"q{n}" for n in range(40)]
