"""Who may use each operation and route. `test_access` fails for one that is not listed here."""

from collections.abc import Callable
from typing import NamedTuple

from stoat_client.fingerprints import Source, Target, take_baseline
from tests.support.plans import COMMIT, plan_text
from tests.support.teams import API, Refused

# In everything that a `World` holds, and so in no answer to a stranger.
MARK = "zqprivate"
CHECKOUT = {"repository": API, "id": "0" * 32}
BASELINE = {
    "repository": API,
    "anchors": [{"target": MARK, "fingerprints": take_baseline(Target(MARK), Source(MARK, b"")).to_json()}],
}


class World:
    """A team's things in the repository API, made anew for each call so that the call can succeed."""

    def __init__(self, team):
        self.team = team
        self.made = 0
        self.caller = None

    def name(self):
        self.made += 1
        return f"thing-{self.made}"

    def memory(self):
        slug = self.name()
        return self.team.owner.record(f"{MARK} {slug}", slug=slug, repository=API)

    def anchored(self):
        slug = self.name()
        return self.team.owner.record(slug, slug=slug, repository=API, anchors=[MARK], baselines=[BASELINE])

    def link(self):
        return {"slug": self.memory(), "relation": "explains", "target": self.memory()}

    def plan(self):
        slug = self.name()
        nodes = [f"id: {kind}, kind: {kind}, title: {MARK}, repository: {API}" for kind in ("task", "gate")]
        self.team.owner.in_session("planning").call("save_plan", yaml=plan_text(*nodes, slug=slug))
        return {"plan": slug}

    def node(self):
        return {**self.plan(), "node": "task"}

    def gate(self):
        return {**self.plan(), "node": "gate", "command": ["make"], "repository": API}

    def claim(self):
        """Held by `caller`, if that agent can claim."""
        node = self.node()
        try:
            return {**node, "claim": self.caller.call("claim_node", **node)["claim"]}
        except Refused:
            return {**node, "claim": self.team.owner.call("claim_node", **node)["claim"]}

    def session(self):
        self.plan()
        return {"session": "planning"}


class Use(NamedTuple):
    needs: str  # "read" or "write"
    arguments: Callable[[World], dict] = lambda world: {}
    # What another team's token gets, and a token limited to another repository.
    outsider: int = 404
    elsewhere: int = 404
    limited: int = 200  # what a token limited to this repository gets


OPERATIONS = {
    "status": Use("read", outsider=200, elsewhere=200),
    "list_tools": Use("read", outsider=200, elsewhere=200),
    "events": Use("read", outsider=200, elsewhere=200),
    "list_repositories": Use("read", outsider=200, elsewhere=200),
    "briefing": Use("read", lambda world: {"repository": world.memory() and API}),
    "register_repository": Use("write", lambda world: {"repository": API}, outsider=200, elsewhere=403),
    "alias_repository": Use(
        "write",
        lambda world: {"repository": world.memory() and API, "alias": f"acme/{world.name()}"},
        elsewhere=403,
        limited=403,  # or it could take a future repository's name, and with it its memories
    ),
    "recall": Use(
        "read",
        lambda world: {"query": "thing", "everywhere": True, "min_relevance": 0},
        outsider=200,
        elsewhere=200,
    ),
    "record_memory": Use(
        "write",
        lambda world: {"title": world.name(), "body": "thing", "kind": "todo", "repository": API},
        outsider=200,
        elsewhere=403,
    ),
    "get_memory": Use("read", lambda world: {"slug": world.memory(), "include_history": True}),
    "revise_memory": Use(
        "write", lambda world: {"slug": world.memory(), "expected_version": 1, "body": "New"}
    ),
    "refile_memory": Use("write", lambda world: {"slug": world.memory(), "scope": "repository"}),
    "link_memories": Use("write", World.link),
    "unlink_memories": Use("write", World.link),
    "archive_memory": Use("write", lambda world: {"slug": world.memory()}),
    "restore_memory": Use("write", lambda world: {"slug": world.memory()}),
    "confirm_memory": Use("write", lambda world: {"slug": world.anchored(), "baseline": BASELINE}),
    "rate_memory": Use("write", lambda world: {"slug": world.memory(), "verdict": "wrong", "note": "No"}),
    "report_usage": Use(
        "read",
        lambda world: {"repository": API, "route": "file", "slugs": [world.memory()]},
        outsider=200,  # and nothing is counted
        elsewhere=200,
    ),
    "get_insights": Use("read", lambda world: {"repository": world.memory() and API}),
    "list_by_usage": Use("read", lambda world: {"repository": world.memory() and API, "show": "useful"}),
    "review_memories": Use("read", lambda world: world.anchored() and {}, outsider=200, elsewhere=200),
    "settle_memories": Use(
        "write",
        lambda world: {"items": [{"slug": world.memory(), "expected_version": 1, "action": "archive"}]},
        outsider=200,  # with the item refused
        elsewhere=200,
    ),
    "get_baselines": Use("read", lambda world: {"slug": world.anchored()}),
    "report_checkout": Use("read", lambda world: world.anchored() and CHECKOUT, outsider=200, elsewhere=200),
    "get_anchored_texts": Use("read", lambda world: world.anchored() and {"repository": API, "anchors": []}),
    "list_corrections": Use(
        "read", lambda world: {"given": {"memories": {world.anchored(): ""}}}, outsider=200, elsewhere=200
    ),
    "list_stale": Use("read", lambda world: {"checkout": CHECKOUT}, outsider=200, elsewhere=200),
    "report_team_view": Use("write", lambda world: {"repository": API, "branch": "main", "commit": COMMIT}),
    "dispute_team_view": Use(
        "write", lambda world: {"repository": API, "commit": COMMIT, "disputes": COMMIT}
    ),
    "push_file_hashes": Use(
        "read", lambda world: world.anchored() and {"repository": API, "commit": COMMIT, "files": {}}
    ),
    "report_baseline": Use(
        "write",
        lambda world: {"repository": API, "slug": world.anchored(), "anchor": "0" * 32, "commit": COMMIT},
    ),
    "report_blobs": Use("write", lambda world: world.anchored() and {"repository": API}),
    "get_team_view": Use("read", lambda world: {"repository": API}),
    "export_memories": Use("read", outsider=200, elsewhere=200),
    "undo_import": Use("write", lambda world: {"source": "notes"}, outsider=200, elsewhere=200),
    "import_memories": Use("write", lambda world: {"steps": []}, outsider=200, elsewhere=200),
    "await_memories": Use("read", lambda world: {"after": 0, "timeout": 0}, outsider=200, elsewhere=200),
    "save_plan": Use(
        "write",
        lambda world: {"yaml": plan_text(f"id: a, kind: task, repository: {API}", slug=world.name())},
        outsider=200,
        elsewhere=403,
    ),
    "list_plans": Use("read", lambda world: world.plan() and {}, outsider=200, elsewhere=200),
    "next_ready": Use("read", lambda world: world.plan() and {}, outsider=200, elsewhere=200),
    "get_plan": Use("read", lambda world: {**world.node(), "include_yaml": True}),
    "claim_node": Use("write", World.node),
    "renew_claim": Use("write", World.claim),
    "release_node": Use("write", World.claim),
    "report_node": Use("write", lambda world: {**world.claim(), "note": "Going well"}),
    "ask_person": Use("write", lambda world: {**world.claim(), "question": "Go on?"}),
    "await_node": Use("read", World.node),
    "report_landed": Use("write", lambda world: {"repository": API, "commit": COMMIT, "findings": {}}),
    "check_gate": Use("write", World.gate),
    "record_gate_run": Use(
        "write", lambda world: {**world.gate(), "exit_code": 0, "commit": COMMIT, "clean": True}
    ),
    "list_sessions": Use("read", lambda world: world.plan() and {}, outsider=200, elsewhere=200),
    "get_journal": Use("read", World.session),
}

# Routes that hold no team's data, with what anyone gets for a GET.
PUBLIC = {
    "healthz": 200,
    "metrics": 404,
    "readyz": 200,
    "api/v1/": 404,
    "api/v1/docs": 200,
    "api/v1/openapi.json": 200,
}
