"""Plans to test with, and short ways to work them."""

import json

from accounts.authentication import person_principal
from plans.actions import claims, decisions, editing, reopening
from plans.queries import access_board
from plans.schemas import AnswerArguments, SaveArguments
from plans.seen import node_digest, plan_digest
from streams.tenancy import in_team, writing

CORE = "github.com/acme/core"
CONSOLE = "github.com/acme/console"
COMMIT = "1a2b3c4d" * 5

RELEASE = """\
plan: core-7
title: Ship core 7.0 and move the console to it
nodes:
  - {id: fix, kind: issue, repository: github.com/acme/core, number: 41}
  - {id: merge, kind: pr, repository: github.com/acme/core, number: 44, needs: [fix]}
  - {id: tests, kind: gate, repository: github.com/acme/core, run: make test, needs: [merge]}
  - {id: go, kind: decision, question: "Ship as 7.0?", options: [yes, no], proceed_on: [yes], needs: [tests]}
  - {id: release, kind: publish, registry: nuget, package: Acme.Core, version: 7.0.0, needs: [go]}
  - {id: bump, kind: task, repository: github.com/acme/console, title: Move to core 7, needs: [release]}
"""


def plan_text(*nodes, slug="ship"):
    """A node is the inside of a YAML flow mapping, or a dictionary. The first is on line 3."""
    lines = [json.dumps(node) if isinstance(node, dict) else f"{{{node}}}" for node in nodes]
    return f"plan: {slug}\nnodes:\n" + "".join(f"  - {line}\n" for line in lines)


def signed_in(team, role="member"):
    return person_principal(team.member(role).person, team.slug)


class WorkedPlan:
    """A saved plan, as one agent works it."""

    def __init__(self, team, agent, *nodes, slug="ship", text=None):
        self.team, self.agent = team, agent
        self.slug = agent.call("save_plan", yaml=text or plan_text(*nodes, slug=slug))["plan"]

    def call(self, operation, node, **arguments):
        return self.agent.call(operation, plan=self.slug, node=node, **arguments)

    def refusal(self, operation, node, **arguments):
        return self.agent.refusal(operation, plan=self.slug, node=node, **arguments)

    def save(self, *nodes, **arguments):
        return self.agent.call("save_plan", yaml=plan_text(*nodes, slug=self.slug), **arguments)

    def save_losing_progress(self, *nodes):
        refused = self.agent.refusal("save_plan", yaml=plan_text(*nodes, slug=self.slug))
        return self.save(*nodes, discard=refused["discard"])

    def node(self, key):
        return self.call("get_plan", key)["nodes"][0]

    def statuses(self):
        return {node["id"]: node["status"] for node in self.agent.call("get_plan", plan=self.slug)["nodes"]}

    def ready(self):
        return [node["id"] for node in self.agent.call("next_ready", plan=self.slug)["nodes"]]

    def events(self, *types):
        return self.agent.events(plan=self.slug, type=list(types))

    def claim(self, node, **arguments):
        return self.call("claim_node", node, **arguments)["claim"]

    def complete(self, node):
        return self.call("report_node", node, claim=self.claim(node), note="Finished", done=True)

    def run_gate(self, node, **arguments):
        run = {
            "command": ["make", "test"],
            "repository": CORE,
            "exit_code": 0,
            "commit": COMMIT,
            "clean": True,
        }
        return self.call("record_gate_run", node, **{**run, **arguments})

    def board(self):
        with in_team(self.team.id):
            return access_board(self.team.operator, self.slug)

    def seen(self, node):
        """What a page that was loaded now would send with an answer, or to end the claim."""
        return node_digest(self.board().node(node))

    def answer(self, node, answer, role="member", **arguments):
        person = signed_in(self.team, role)
        arguments = {"seen": self.seen(node), **arguments}
        with writing(self.team.id):
            return decisions.answer(
                person, AnswerArguments(plan=self.slug, node=node, answer=answer, **arguments)
            )

    def end_claim(self, node):
        person, seen = signed_in(self.team), self.seen(node)
        with writing(self.team.id):
            claims.end_claim(person, self.slug, node, seen)

    def reopen(self, node):
        person, board = signed_in(self.team), self.board()
        seen = node_digest(board.node(node), also=board.passed_guards_after(node))
        with writing(self.team.id):
            reopening.reopen(person, self.slug, node, seen)

    def set_archived(self, archived):
        person, seen = signed_in(self.team), plan_digest(self.board())
        with writing(self.team.id):
            editing.set_archived(person, self.slug, seen, archived=archived)

    def save_as_person(self, text, **arguments):
        person, version = signed_in(self.team), self.board().plan.version
        with writing(self.team.id):
            return editing.save(person, SaveArguments(yaml=text, expected_version=version, **arguments))
