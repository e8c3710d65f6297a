import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import yaml

from accounts.actions.teams import add_member
from accounts.actions.tokens import create_token
from accounts.authentication import person_principal, token_principal
from accounts.models import Membership, Role, Team
from memories.actions.vouching import vouch
from memories.tasks import check_reports, find_duplicates
from stoat_client import fingerprints
from streams.operations.registry import find_operation
from streams.tenancy import writing
from streams.tenancy.principal import Principal

_API = "example.com/shop/api"


@dataclass(frozen=True)
class _Agent:
    principal: Principal

    @classmethod
    def of(cls, member: Membership, name: str, session: str) -> "_Agent":
        """Nobody keeps the token, so nobody else can use it."""
        _, secret = create_token(Principal.server(member.team_id), member, name)
        return cls(token_principal(secret, session))

    def call(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        return find_operation(operation).call(self.principal, arguments).model_dump(mode="json")


class _Tree:
    """The files of one commit, which exist only here."""

    def __init__(self, texts: Mapping[str, str | None]) -> None:
        self.commit = hashlib.sha256(repr(texts).encode()).hexdigest()[:40]
        self.sources = {
            path: fingerprints.Source(path, text.encode()) for path, text in texts.items() if text
        }

    def baseline(self, anchors: list[str]) -> dict[str, Any]:
        targets = map(fingerprints.parse_target, anchors)
        taken = [fingerprints.take_baseline(target, self.sources[target.path]) for target in targets]
        listed = [
            {"target": str(one.target), "fingerprints": one.to_json(), "committed": True} for one in taken
        ]
        return {"repository": _API, "commit": self.commit, "branch": "main", "anchors": listed}

    def finding(self, stored: dict[str, Any]) -> dict[str, str]:
        baseline = fingerprints.Baseline.from_json(stored)
        found = fingerprints.judge(baseline, self.sources.get(baseline.path), self.sources.values())
        return {"state": found.state, "moved_to": str(found.moved_to or "")}


def fill_sample_team(team: Team) -> None:
    """For a new team. It needs no worker."""
    content = yaml.safe_load(files(__package__).joinpath("content.yaml").read_text("utf-8"))
    operator = Principal.server(team.pk)
    backend = add_member(operator, "backend@example.com", Role.MEMBER)
    frontend = add_member(operator, "frontend@example.com", Role.MEMBER)
    api_agent = _Agent.of(backend, "api-agent", "refunds")
    web_agent = _Agent.of(frontend, "web-agent", "refund-form")
    before, after = _Tree(content["files"]), _Tree(content["files"] | content["merged"])

    for memory in content["memories"]:
        baselines = [before.baseline(memory["anchors"])] if "anchors" in memory else None
        author = api_agent if memory.get("repository") == _API else web_agent
        author.call("record_memory", **memory, baselines=baselines)
    api_agent.call("revise_memory", **content["revision"])
    for link in content["links"]:
        api_agent.call("link_memories", **link)
    with writing(team.pk):
        vouch(person_principal(backend.person, team.slug), "invoice-numbers", 1)

    _sync(api_agent, before, after)
    check_reports(team.pk)
    find_duplicates(team.pk)
    _work_on_plan(content["plan"], api_agent, web_agent, after.commit)


def _sync(agent: _Agent, checked_out: _Tree, default_branch: _Tree) -> None:
    """What `stoat sync` reports from a checkout that is a commit behind."""
    checkout = {"repository": _API, "id": checked_out.commit, "name": "api", "branch": "refunds"}
    wanted = agent.call("report_checkout", **checkout)["wanted"]

    def report(tree: _Tree) -> dict[str, Any]:
        findings = {anchor["id"]: tree.finding(anchor["fingerprints"]) for anchor in wanted}
        return {"commit": tree.commit, "findings": findings}

    agent.call("report_checkout", **checkout, **report(checked_out))
    agent.call("report_team_view", repository=_API, branch="main", **report(default_branch))


def _work_on_plan(text: str, api_agent: _Agent, web_agent: _Agent, commit: str) -> None:
    plan = api_agent.call("save_plan", yaml=text)["plan"]

    def report(agent: _Agent, node: str, note: str, **more: Any) -> None:
        claim = agent.call("claim_node", plan=plan, node=node, minutes=240)["claim"]
        agent.call("report_node", plan=plan, node=node, claim=claim, note=note, **more)

    report(
        api_agent, "model", "Refunds reuse `split`, so the parts always add up.", commits=[commit], done=True
    )
    report(web_agent, "form", "The form renders. Checking the amount against the order is next.")
    run = {"command": ["make", "test"], "exit_code": 0, "commit": commit, "clean": True}
    tests = {"passed": 412, "failed": 0, "skipped": 3}
    api_agent.call("record_gate_run", plan=plan, node="tests", repository=_API, tests=tests, **run)
