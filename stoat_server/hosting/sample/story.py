from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import yaml

from accounts.actions.teams import add_member
from accounts.actions.tokens import create_token
from accounts.authentication import person_principal, token_principal
from accounts.models import Membership, Role, Team
from memories.actions.vouching import vouch
from memories.models import Memory
from memories.tasks import check_reports, find_duplicates, read_stale_spells
from stoat_server.hosting.sample.history import AGE, add_history
from streams.operations.registry import find_operation
from streams.tenancy import current, writing
from streams.tenancy.principal import Principal

_API = "example.com/shop/api"
_WEB = "example.com/shop/web"
_OLD_COMMIT = "8fdb02385ab7d29ed916935c66c0c4aa32a6d122"
_NEW_COMMIT = "6486fd10d2658980d28a8730a4fa8a3b86fb7a64"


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


def fill_sample_team(team: Team) -> None:
    """For a new team. It needs no worker."""
    content = yaml.safe_load(files(__package__).joinpath("content.yaml").read_text("utf-8"))
    operator = Principal.server(team.pk)
    backend = add_member(operator, "backend@example.com", Role.MEMBER)
    frontend = add_member(operator, "frontend@example.com", Role.MEMBER)
    api_agent = _Agent.of(backend, "api-agent", "refunds")
    web_agent = _Agent.of(frontend, "web-agent", "refund-form")

    for memory in content["memories"]:
        baselines = [_baseline(memory["anchors"], content["anchors"])] if "anchors" in memory else None
        author = api_agent if memory.get("repository") == _API else web_agent
        with writing(team.pk):
            author.call("record_memory", **memory, baselines=baselines)
            if memory["slug"] in content["forgotten"]:
                _backdate(memory["slug"])
    api_agent.call("revise_memory", **content["revision"])
    for link in content["links"]:
        api_agent.call("link_memories", **link)
    with writing(team.pk):
        vouch(person_principal(backend.person, team.slug), "invoice-numbers", 1)

    _sync(api_agent, content["anchors"])
    check_reports(team.pk)
    find_duplicates(team.pk)
    _work_on_plan(content["plan"], api_agent, web_agent)
    read_stale_spells(team.pk)
    add_history(content, [_API, _WEB], [api_agent.principal, web_agent.principal])


def _backdate(slug: str) -> None:
    """For a memory that this transaction has just recorded. Its event moves too, so that a replay agrees."""
    event = current().unsaved_events[-1]
    event.at -= AGE
    Memory.objects.filter(slug=slug).update(created_at=event.at, updated_at=event.at)


def _baseline(targets: list[str], anchors: dict[str, Any]) -> dict[str, Any]:
    listed = [
        {"target": target, "fingerprints": anchors[target]["fingerprints"], "committed": True}
        for target in targets
    ]
    return {"repository": _API, "commit": _OLD_COMMIT, "branch": "main", "anchors": listed}


def _sync(agent: _Agent, anchors: dict[str, Any]) -> None:
    """What `stoat sync` reports from a checkout that is a commit behind."""
    checkout = {"repository": _API, "id": _OLD_COMMIT, "name": "api", "branch": "refunds"}
    wanted = agent.call("report_checkout", **checkout)["wanted"]
    in_checkout = {anchor["id"]: {"state": "valid"} for anchor in wanted}
    on_main = {anchor["id"]: anchors[anchor["target"]]["on_main"] for anchor in wanted}
    agent.call("report_checkout", **checkout, commit=_OLD_COMMIT, findings=in_checkout)
    agent.call("report_team_view", repository=_API, branch="main", commit=_NEW_COMMIT, findings=on_main)


def _work_on_plan(text: str, api_agent: _Agent, web_agent: _Agent) -> None:
    plan = api_agent.call("save_plan", yaml=text)["plan"]

    def report(agent: _Agent, node: str, note: str, **more: Any) -> None:
        claim = agent.call("claim_node", plan=plan, node=node, minutes=240)["claim"]
        agent.call("report_node", plan=plan, node=node, claim=claim, note=note, **more)

    report(
        api_agent,
        "model",
        "Refunds reuse `split`, so the parts always add up.",
        commits=[_NEW_COMMIT],
        done=True,
    )
    report(web_agent, "form", "The form renders. Checking the amount against the order is next.")
    run = {"command": ["make", "test"], "exit_code": 0, "commit": _NEW_COMMIT, "clean": True}
    tests = {"passed": 412, "failed": 0, "skipped": 3}
    api_agent.call("record_gate_run", plan=plan, node="tests", repository=_API, tests=tests, **run)
