"""The kinds of node. All that differs between them is in `KINDS`; no other module tests a kind's name."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from memories.schemas import Title
from plans.fields import (
    MAX_NODES,
    Anchor,
    Command,
    Description,
    GitRef,
    Name,
    Number,
    Options,
    Question,
    Repository,
    Resource,
)
from plans.observers.catalog import REGISTRIES, host_of
from plans.observers.observations import Observation
from plans.observers.protocol import ChecksQuery, Observer, Registry
from plans.observers.requests import ApiClient
from streams.operations.arguments import CHOICE, LINE, Arguments

KindName = Literal["task", "issue", "pr", "publish", "landed", "gate", "decision"]


class NodeSpec(BaseModel, frozen=True):
    """A node as it is stored. Fields that its kind does not have are empty."""

    id: str
    kind: KindName
    title: str = ""
    description: str = ""
    repository: str = ""
    needs: tuple[str, ...] = ()
    number: int | None = None
    run: str = ""
    checks: str = ""
    required_checks: tuple[str, ...] = ()
    question: str = ""
    options: tuple[str, ...] = ()
    proceed_on: tuple[str, ...] = ()
    registry: str | None = None
    package: str = ""
    version: str = ""
    holds: str = ""
    resource: str = ""

    @property
    def rules(self) -> "Kind":
        return KINDS[self.kind]

    def criteria(self) -> dict[str, object]:
        """The fields that say what makes the node done."""
        fields = self.model_dump(exclude={"id", "title", "description", "needs", "resource"})
        return {**fields, "proceed_on": self.proceeding_options()}

    def label(self) -> str:
        """The title, or what the node is about if it has none."""
        return self.title or self.rules.label(self) or self.id

    def proceeding_options(self) -> tuple[str, ...]:
        """The answers to a decision that let the plan proceed. With none, whoever answers says if it does."""
        if not self.proceed_on and {option.casefold() for option in self.options} == {"yes", "no"}:
            return tuple(option for option in self.options if option.casefold() == "yes")
        return self.proceed_on


class NodeFields(Arguments):
    id: Name
    kind: Annotated[KindName, CHOICE]
    title: Title = ""
    description: Description = ""
    repository: Repository = ""
    needs: Annotated[list[str], Field(max_length=MAX_NODES)] = []


class WorkFields(NodeFields):
    """Of the kinds that agents claim."""

    resource: Resource = ""


class LandedFields(WorkFields):
    repository: Repository
    holds: Anchor


class NumberedFields(WorkFields):
    repository: Repository
    number: Number | None = None


class PublishFields(WorkFields):
    registry: Annotated[str, CHOICE]
    package: Annotated[str, Field(max_length=214), LINE]
    version: Annotated[str, Field(max_length=128), LINE]

    @field_validator("registry")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in REGISTRIES:
            *others, last = map(repr, REGISTRIES)
            raise ValueError(f"must be {', '.join(others)} or {last}.")
        return name

    @field_validator("package")
    @classmethod
    def _is_a_package(cls, package: str, info: ValidationInfo) -> str:
        name = info.data.get("registry")
        if name and not re.fullmatch(REGISTRIES[name].package_pattern, package):
            raise ValueError(f"is not a package's name on {name}. A plan never gives a registry's address.")
        return package

    @field_validator("version")
    @classmethod
    def _is_a_version(cls, version: str, info: ValidationInfo) -> str:
        name = info.data.get("registry")
        if name and REGISTRIES[name].normalize_version(version) is None:
            raise ValueError(f"must be one exact version as {name} writes it, such as 7.0.0.")
        return version


class GateFields(WorkFields):
    run: Command = ""
    checks: GitRef = ""
    required_checks: Annotated[list[Title], Field(min_length=1, max_length=50)] = []

    @field_validator("checks")
    @classmethod
    def _excludes_run(cls, ref: str, info: ValidationInfo) -> str:
        if info.data.get("run"):
            raise ValueError("a gate has `run` or `checks`, not both. Make two gates.")
        if not info.data.get("repository"):
            raise ValueError("needs the gate's `repository`.")
        return ref

    @field_validator("required_checks")
    @classmethod
    def _needs_checks(cls, names: list[str], info: ValidationInfo) -> list[str]:
        if not info.data.get("checks"):
            raise ValueError("needs the gate's `checks`, the branch that they run on.")
        return sorted(set(names))


class DecisionFields(NodeFields):
    question: Question
    options: Options = []
    proceed_on: Annotated[Options, Field(min_length=1)] = []

    @field_validator("proceed_on")
    @classmethod
    def _among_the_options(cls, answers: list[str], info: ValidationInfo) -> list[str]:
        options = {option.casefold(): option for option in info.data.get("options", [])}
        for answer in answers:
            if answer.casefold() not in options:
                raise ValueError(f"'{answer}' is not among the decision's `options`.")
        return [options[answer.casefold()] for answer in answers]


@dataclass(frozen=True, kw_only=True)
class Kind:
    fields: type[NodeFields]  # what a plan may give it
    done_when: str  # completes "It is done when"
    instructions: str = ""  # for the agent that claims it, which finds the node in `work`
    label: Callable[[NodeSpec], str] = lambda node: ""  # stands in for a missing title
    details: Callable[[NodeSpec], dict[str, str]] = lambda node: {}  # for its page
    # Equal for two nodes that stand for the same work, and None if that cannot be told.
    identity: Callable[[NodeSpec], Hashable] = lambda node: None

    done_by_holder: bool = False
    done_by_answer: bool = False  # a signed-in person's; nobody claims it
    done_by_run: bool = False  # of `stoat gate`
    done_by_team_view: bool = False  # as clients report on its `holds`
    is_guard: bool = False  # holds other work back, and only a signed-in person may weaken it
    is_pull_request: bool = False  # takes its number from a report's `pull_requests`

    # The service that is polled for it, if any, and one poll. `read` gets the commit that passed, if any.
    observer: Callable[[NodeSpec], Observer | None] = lambda node: None
    read: Callable[[NodeSpec, ApiClient, str | None], Observation] | None = None
    stays_done: bool = False  # so polling can stop
    withdrawn_reason: str = ""  # if set, going back to open is a failure


def _numbered_label(node: NodeSpec) -> str:
    sign = host_of(node.repository).pull_request_sign if node.rules.is_pull_request else "#"
    return f"{node.repository}{sign}{node.number}" if node.number else node.repository


def _numbered_identity(node: NodeSpec) -> Hashable:
    return (node.repository, node.number) if node.number else None


def _numbered_host(node: NodeSpec) -> Observer | None:
    return host_of(node.repository) if node.number else None


def _read_issue(node: NodeSpec, api: ApiClient, passed_commit: str | None) -> Observation:
    assert node.number
    return host_of(node.repository).read_issue(api, node.repository, node.number)


def _read_pull_request(node: NodeSpec, api: ApiClient, passed_commit: str | None) -> Observation:
    assert node.number
    return host_of(node.repository).read_pull_request(api, node.repository, node.number)


def _read_checks(node: NodeSpec, api: ApiClient, passed_commit: str | None) -> Observation:
    query = ChecksQuery(node.checks, node.required_checks, passed_commit)
    return host_of(node.repository).read_checks(api, node.repository, query)


def _registry(node: NodeSpec) -> Registry:
    assert node.registry
    return REGISTRIES[node.registry]


def _release_label(node: NodeSpec) -> str:
    return f"{node.package} {node.version} on {node.registry}"


def _release_identity(node: NodeSpec) -> Hashable:
    registry = _registry(node)
    return registry.name, registry.normalize_package(node.package), registry.normalize_version(node.version)


KINDS: dict[str, Kind] = {
    "task": Kind(
        fields=WorkFields,
        done_when="its holder says so",
        instructions="Do the task in `work`. Only when it is finished, report with `done: true`.",
        identity=lambda node: (node.repository, node.title.casefold()) if node.title else None,
        done_by_holder=True,
    ),
    "issue": Kind(
        fields=NumberedFields,
        done_when="its code host shows the issue `number` closed as completed",
        instructions="Resolve the issue in `work`. If it has no number, open it and report its `number`. "
        "Stoat sees for itself when it is closed.",
        label=_numbered_label,
        identity=_numbered_identity,
        observer=_numbered_host,
        read=_read_issue,
    ),
    "pr": Kind(
        fields=NumberedFields,
        done_when="its code host shows the pull request `number` merged",
        instructions="Make the pull request in `work` ready to merge. If it has no number, open it and "
        "report its `number`. Stoat sees for itself when it is merged.",
        label=_numbered_label,
        identity=_numbered_identity,
        is_pull_request=True,
        observer=_numbered_host,
        read=_read_pull_request,
        stays_done=True,
    ),
    "publish": Kind(
        fields=PublishFields,
        done_when="the `registry` serves that `package` and `version`",
        instructions="Publish the release in `work`, in the way that this repository publishes. "
        "Stoat sees for itself when the registry serves it.",
        label=_release_label,
        details=lambda node: {"Package": _release_label(node)},
        identity=_release_identity,
        observer=_registry,
        read=lambda node, api, _: _registry(node).read_release(api, node.package, node.version),
        withdrawn_reason="The release was withdrawn: it is no longer served.",
    ),
    "landed": Kind(
        fields=LandedFields,
        done_when="`stoat sync` shows its anchor `holds` holding on the repository's default branch",
        instructions="Make the anchor `holds` in `work` true on the default branch, in the way that this "
        "repository takes changes. Stoat sees it when a clone that has fetched the merge runs `stoat sync`.",
        label=lambda node: node.holds,
        details=lambda node: {"Holds": node.holds},
        identity=lambda node: (node.repository, node.holds),
        done_by_team_view=True,
    ),
    "gate": Kind(
        fields=GateFields,
        done_when="its `run` passes in `stoat gate` on a clean commit, or the `checks` that it follows do",
        instructions="Make the gate in `work` pass, without weakening any test. On a clean commit, run "
        "`stoat gate PLAN/NODE -- COMMAND`, where COMMAND is its `run` or, with none, this repository's "
        "tests.",
        label=lambda node: f"checks on {node.checks}" if node.checks else node.run,
        details=lambda node: {
            "Runs": node.run,
            "Checks on": node.checks,
            "Required checks": ", ".join(node.required_checks),
        },
        done_by_run=True,
        is_guard=True,
        observer=lambda node: host_of(node.repository) if node.checks else None,
        read=_read_checks,
    ),
    "decision": Kind(
        fields=DecisionFields,
        done_when="a person answers the `question` with one of `proceed_on`, or else chooses Proceed",
        label=lambda node: node.question,
        details=lambda node: {"Proceeds on": ", ".join(node.proceeding_options())},
        done_by_answer=True,
        is_guard=True,
    ),
}


def question_spec(key: str, question: str, options: list[str], why: str) -> NodeSpec:
    """The node that `ask_person` adds."""
    return NodeSpec(id=key, kind="decision", question=question, options=tuple(options), description=why)
