"""The edits that only a signed-in person may make: those that remove, weaken or bypass a gate or decision."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plans.format.definition import GUARDS, NodeSpec
from plans.format.graph import Ancestry
from plans.format.packages import normal_package, normal_version


class GuardedChange(NamedTuple):
    node: str  # where to point in the new plan, if it is still there
    what: str


class _Edit:
    def __init__(self, before: Sequence[NodeSpec], after: Sequence[NodeSpec]) -> None:
        self.old, self.new = {node.id: node for node in before}, {node.id: node for node in after}
        self.was, self.now = Ancestry(before), Ancestry(after)
        self.added = [key for key in self.new if key not in self.old]
        old_keys: dict[object, str] = {_subject(node): node.id for node in before}
        # Nodes that now stand for the same release, pull request, issue or task as another did before.
        self.twins = {
            node.id: twin
            for node in after
            if (subject := _subject(node))
            and (twin := old_keys.get(subject))
            and not (node.id in self.old and _subject(self.old[node.id]) == subject)
        }


def first_weakening(before: Sequence[NodeSpec], after: Sequence[NodeSpec]) -> GuardedChange | None:
    edit = _Edit(before, after)
    guards = [node for node in before if node.kind in GUARDS]
    for check in (_of_itself, _of_what_follows, _of_what_precedes):
        for guard in guards:
            if weakening := next(check(edit, guard), None):
                return weakening
    return None


def _subject(node: NodeSpec) -> object:
    if node.registry:
        return (
            node.registry,
            normal_package(node.registry, node.package),
            normal_version(node.registry, node.version),
        )
    if node.number:
        return node.repository, node.number
    return (node.repository, node.title.casefold()) if node.kind == "task" and node.title else None


def _name(guard: NodeSpec) -> str:
    return f"the {guard.kind} '{guard.id}'"


def _of_itself(edit: _Edit, guard: NodeSpec) -> Iterator[GuardedChange]:
    if guard.id not in edit.new:
        yield GuardedChange(guard.id, f"removes {_name(guard)}")
        return
    # A gate that took any command, or any repository, only gets stricter by naming one.
    may_gain = (
        {"repository"} if guard.run or guard.checks else {"repository", "run", "checks", "required_checks"}
    )
    now = edit.new[guard.id].criteria()
    for name, value in guard.criteria().items():
        if now[name] != value and (value or name not in may_gain):
            yield GuardedChange(guard.id, f"changes the `{name}` of {_name(guard)}")


def _of_what_follows(edit: _Edit, guard: NodeSpec) -> Iterator[GuardedChange]:
    # Work behind a guard may be renamed or split, as long as all that takes its place is behind it too.
    replaced_behind = bool(edit.added) and all(edit.now.needs(key, guard.id) for key in edit.added)
    for key in edit.old:
        if not edit.was.needs(key, guard.id):
            continue
        if key not in edit.new and not replaced_behind:
            yield GuardedChange(guard.id, f"takes '{key}' from behind {_name(guard)}, which would bypass it")
        if key in edit.new and not edit.now.needs(key, guard.id):
            yield GuardedChange(key, f"lets '{key}' bypass {_name(guard)}")
    for key, twin in edit.twins.items():
        if edit.was.needs(twin, guard.id) and not edit.now.needs(key, guard.id):
            yield GuardedChange(key, f"lets '{key}' do the work of '{twin}' and bypass {_name(guard)}")


def _of_what_precedes(edit: _Edit, guard: NodeSpec) -> Iterator[GuardedChange]:
    replacements = {edit.new[key].kind for key in edit.added if edit.now.needs(guard.id, key)}
    for key, node in edit.old.items():
        if not edit.was.needs(guard.id, key):
            continue
        if key not in edit.new:
            kinds = replacements
        else:
            kinds = {edit.new[key].kind} if edit.now.needs(guard.id, key) else set()
        # Anything can stand in for a task, which is only asserted. What is observed must stay so.
        if not (kinds if node.kind == "task" else node.kind in kinds):
            yield GuardedChange(guard.id, f"lets {_name(guard)} go ahead without the {node.kind} '{key}'")
