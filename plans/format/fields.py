"""The fields that suit each kind of node."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from memories.schemas import Title
from plans.format.definition import MAX_NODES, Kind, Registry
from plans.format.packages import check_package, check_version
from stoat_common.gate_commands import command_for
from stoat_common.remotes import repository_name
from streams.operations.arguments import CHOICE, LINE, PROSE, Arguments

MAX_ID_LENGTH = 64


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\W_]+(?:[-_.][^\W_]+)*", text):
        raise ValueError("must be letters and digits joined by hyphens, such as ship-core-7.")
    return text


def _repository(spelling: str) -> str:
    if name := repository_name(spelling):
        return name
    raise ValueError("must be a remote URL, host/org/name or org/name. A local path names no repository.")


def _number(value: Any) -> Any:
    return value.strip().removeprefix("#") if isinstance(value, str) else value


def _ref(ref: str) -> str:
    if not re.fullmatch(r"\w[\w+@-]*(?:[./][\w+@-]+)*", ref):
        raise ValueError("must be a branch, a tag or a commit, such as main.")
    return ref


def _runnable(run: str) -> str:
    command_for(run)
    return run.strip()


def _distinct_options(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("holds the same option twice.")
    return options


Name = Annotated[str, Field(max_length=MAX_ID_LENGTH), LINE, AfterValidator(_name)]
Description = Annotated[str, Field(max_length=8000), PROSE, AfterValidator(str.strip)]
Repository = Annotated[str, Field(max_length=1000), LINE, AfterValidator(_repository)]
Number = Annotated[int, Field(ge=1, lt=2**31), BeforeValidator(_number)]
Question = Annotated[str, Field(max_length=2000), PROSE, AfterValidator(str.strip)]
Options = Annotated[list[Title], Field(max_length=20), AfterValidator(_distinct_options)]


class PlanFields(Arguments):
    plan: Annotated[Name, AfterValidator(str.lower)]
    title: Title = ""
    description: Description = ""


class TaskFields(Arguments):
    id: Name
    kind: Annotated[Kind, CHOICE]
    title: Title = ""
    description: Description = ""
    repository: Repository = ""
    needs: Annotated[list[str], Field(max_length=MAX_NODES)] = []


class GitHubFields(TaskFields):
    repository: Repository
    number: Number | None = None


class PublishFields(TaskFields):
    registry: Annotated[Registry, CHOICE]
    package: Annotated[str, Field(max_length=214), LINE]
    version: Annotated[str, Field(max_length=128), LINE]

    @field_validator("package", "version")
    @classmethod
    def _suits_the_registry(cls, text: str, info: ValidationInfo) -> str:
        if registry := info.data.get("registry"):
            (check_package if info.field_name == "package" else check_version)(registry, text)
        return text


class GateFields(TaskFields):
    run: Annotated[str, Field(max_length=2000), PROSE, AfterValidator(_runnable)] = ""
    checks: Annotated[str, Field(max_length=250), LINE, AfterValidator(_ref)] = ""
    required_checks: Annotated[list[Title], Field(min_length=1, max_length=50)] = []

    @field_validator("checks")
    @classmethod
    def _stands_alone(cls, ref: str, info: ValidationInfo) -> str:
        if info.data.get("run"):
            raise ValueError("a gate has `run` or `checks`, not both. Make two gates.")
        if not info.data.get("repository"):
            raise ValueError("needs the gate's `repository`.")
        return ref

    @field_validator("required_checks")
    @classmethod
    def _on_a_ref(cls, names: list[str], info: ValidationInfo) -> list[str]:
        if not info.data.get("checks"):
            raise ValueError("needs the gate's `checks`, the branch that they run on.")
        return sorted(set(names))


class DecisionFields(TaskFields):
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


FIELDS_BY_KIND: dict[str, type[TaskFields]] = {
    "task": TaskFields,
    "issue": GitHubFields,
    "pr": GitHubFields,
    "publish": PublishFields,
    "gate": GateFields,
    "decision": DecisionFields,
}
