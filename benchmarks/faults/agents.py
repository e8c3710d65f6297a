"""What the agents do. Each function is one step, which a thread repeats."""

import random
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.faults.caller import Caller
from benchmarks.faults.evidence import Heard, Holding, Wording
from stoat_client.fingerprints import Source, parse_target, take_baseline
from stoat_server.hosting.services.process import LOOPBACK

REPOSITORY = "github.com/acme/api"  # the same in every team, as are the plan and the contested slugs
CONTESTED = ["contested-1", "contested-2"]
NODES = ["a", "b"]
_CHECKOUT = {"repository": REPOSITORY, "id": "c" * 16, "state": "5"}
_WORDS = "cache deploy restore index token queue schema worker timeout proxy release branch".split()  # noqa: SIM905


def set_up(agent: Caller) -> None:
    nodes = ", ".join(f"{{id: {node}, kind: task, title: {agent.team.slug}}}" for node in NODES)
    agent.call("save_plan", yaml=f"{{plan: work, nodes: [{nodes}]}}")
    for slug in CONTESTED:
        record(agent, slug=slug)


def _new_words(agent: Caller) -> str:
    """They end with a code that nothing else holds."""
    return f"{agent.team.slug} {' '.join(agent.dice.sample(_WORDS, 5))} ZQ{agent.dice.getrandbits(48)}"


def record(agent: Caller, **more: Any) -> Wording | None:
    words = _new_words(agent)
    memory = {"title": words, "body": words, "kind": "gotcha", "repository": REPOSITORY, **more}
    # With a key or without, sending it again must be safe.
    answer = agent.call("record_memory", **memory, **agent.dice.choice([{}, {"idempotency_key": words}]))
    if not answer:
        agent.team.told.surprises.append(f"'{words}' was refused")
        return None
    agent.team.told.wordings.append(wording := Wording(answer["slug"], 1, words))
    return wording


def write(agent: Caller) -> None:
    if agent.dice.random() < 0.5:
        record(agent)
    elif memory := agent.call("get_memory", slug=agent.dice.choice(CONTESTED)):
        slug, words = memory["slug"], _new_words(agent)
        if answer := agent.call("revise_memory", slug=slug, expected_version=memory["version"], body=words):
            agent.team.told.wordings.append(Wording(slug, answer["version"], words))


def recall(agent: Caller, wording: Wording | None = None) -> None:
    """What was acknowledged must be found at once, on any web process."""
    wording = wording or agent.dice.choice(agent.team.told.wordings[-20:])
    answer = agent.call("recall", query=wording.body.split()[-1], repository=REPOSITORY)
    if answer and wording.slug not in [*CONTESTED, *(result["slug"] for result in answer["results"])]:
        agent.team.told.surprises.append(f"recall did not find {wording.slug}")


def anchor_and_report(agent: Caller) -> None:
    """Anchors a memory now and then, and reports on the anchors that the server asks about."""
    path = f"src/{agent.dice.getrandbits(32)}.txt"
    taken = take_baseline(parse_target(path), Source(path, path.encode()), []).to_json()
    anchor = {"target": path, "fingerprints": taken, "committed": True}
    record(agent, anchors=[path], baselines=[{"repository": REPOSITORY, "anchors": [anchor]}])
    asked = agent.call("report_checkout", **_CHECKOUT, after=_CHECKOUT["state"]) or {}
    if not asked.get("accepted"):  # the first report has nothing to amend
        asked = agent.call("report_checkout", **_CHECKOUT) or {}
    for wanted in asked.get("wanted", []):
        for state, trust in agent.dice.sample([("valid", "trusted"), ("changed", "stale")], 2):
            findings = {wanted["id"]: {"state": state}}
            agent.call("report_checkout", **_CHECKOUT, after=_CHECKOUT["state"], findings=findings)
            agent.team.told.trust[wanted["slug"]] = trust


def claim(agent: Caller) -> None:
    node = agent.dice.choice(NODES)
    if granted := agent.call("claim_node", plan="work", node=node, minutes=0.05):
        since, until = datetime.now(UTC), datetime.fromisoformat(granted["expires_at"])
        time.sleep(agent.dice.uniform(0, 0.2))
        releases = agent.dice.random() < 0.95  # otherwise the lease lapses
        until = min(until, datetime.now(UTC)) if releases else until
        agent.team.told.holdings.append(Holding(node, granted["claim"], since, until))
        if releases:
            agent.call("release_node", plan="work", node=node, claim=granted["claim"])
    else:
        time.sleep(0.1)


def _feed(agent: Caller) -> tuple[list[Heard], int]:
    heard = agent.team.told.feeds.setdefault(agent.name, [])
    return heard, heard[-1].position if heard else 0


def _heard(event: dict[str, Any]) -> Heard:
    return Heard(event["position"], event["stream"], event["version"])


def long_poll(agent: Caller) -> None:
    heard, after = _feed(agent)
    page = agent.call("events", after=after, wait=2, limit=50) or {}
    heard.extend(map(_heard, page.get("events", [])))
    time.sleep(0.1)


def listen(agent: Caller) -> None:
    heard, after = _feed(agent)
    address = f"ws://{LOOPBACK}:{random.choice(agent.team.ports)}/ws/events?after={after}"
    with (
        suppress(OSError, WebSocketException),
        connect(address, additional_headers=agent.headers, proxy=None) as socket,
    ):
        while not agent.team.stop_listening.is_set():
            with suppress(TimeoutError):
                heard.append(_heard(agent.read(str(socket.recv(timeout=0.5)))))
    time.sleep(0.2)


WORKERS = {
    "writer 1": write,
    "writer 2": write,
    "recaller": recall,
    "reporter": anchor_and_report,
    "claimer 1": claim,
    "claimer 2": claim,
    "claimer 3": claim,
}
SUBSCRIBERS = {"long poll": long_poll, "websocket": listen}
