"""What a plan says, once it has been read and checked."""

from typing import Literal

from pydantic import BaseModel

Kind = Literal["task", "issue", "pr", "publish", "gate", "decision"]
Registry = Literal["nuget", "pypi", "npm"]

MAX_NODES = 1000
# The kinds that hold other work back, and that only a signed-in person may take out of its way.
GUARDS = ("gate", "decision")


class NodeSpec(BaseModel, frozen=True):
    id: str
    kind: Kind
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
    registry: Registry | None = None
    package: str = ""
    version: str = ""

    def criteria(self) -> dict[str, object]:
        """The fields that say what makes the node done."""
        fields = self.model_dump(exclude={"id", "title", "description", "needs"})
        return {**fields, "proceed_on": self.proceeding_options()}

    def label(self) -> str:
        """The title, or what the node is about if it has none."""
        if self.title:
            return self.title
        match self.kind:
            case "issue" | "pr":
                return f"{self.repository}#{self.number}" if self.number else self.repository
            case "publish":
                return f"{self.package} {self.version} on {self.registry}"
            case _:
                return self.question or self.run or (self.checks and f"checks on {self.checks}") or self.id

    def proceeding_options(self) -> tuple[str, ...]:
        """The answers to a decision that let the plan proceed. With none, whoever answers says if it does."""
        if not self.proceed_on and {option.casefold() for option in self.options} == {"yes", "no"}:
            return tuple(option for option in self.options if option.casefold() == "yes")
        return self.proceed_on


class Definition(BaseModel, frozen=True):
    slug: str
    title: str
    description: str
    nodes: list[NodeSpec]
    source: str
    lines: dict[str, int]  # where each node starts
