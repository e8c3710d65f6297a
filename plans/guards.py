"""The edits that only a signed-in person may make: those that remove, weaken or bypass a gate or decision."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plans.format.graph import Ancestry
from plans.kinds import NodeSpec


class GuardedChange(NamedTuple):
    node: str  # where to point in the new plan, if it is still there
    what: str


class _Edit:
    def __init__(self, before: Sequence[NodeSpec], after: Sequence[NodeSpec]) -> None:
        self.old, self.new = {node.id: node for node in before}, {node.id: node for node in after}
        self.was, self.now = Ancestry(before), Ancestry(after)
        self.added = [key for key in self.new if key not in self.old]
        old_keys = {node.rules.identity(node): node.id for node in before}
        # Nodes that now stand for the same work as another did before, with the id of that other.
        self.duplicates: dict[str, str] = {}
        for node in after:
            identity, earlier = node.rules.identity(node), self.old.get(node.id)
            unchanged = earlier and earlier.rules.identity(earlier) == identity
            if identity and identity in old_keys and not unchanged:
                self.duplicates[node.id] = old_keys[identity]


def first_weakening(before: Sequence[NodeSpec], after: Sequence[NodeSpec]) -> GuardedChange | None:
    edit = _Edit(before, after)
    guards = [node for node in before if node.rules.is_guard]
    for check in (_changed_guard, _bypassed_guard, _dropped_prerequisites):
        for guard in guards:
            if weakening := next(check(edit, guard), None):
                return weakening
    return None


def _name(guard: NodeSpec) -> str:
    return f"the {guard.kind} '{guard.id}'"


def _changed_guard(edit: _Edit, guard: NodeSpec) -> Iterator[GuardedChange]:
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


def _bypassed_guard(edit: _Edit, guard: NodeSpec) -> Iterator[GuardedChange]:
    # Work behind a guard may be renamed or split, as long as all that takes its place is behind it too.
    replaced_behind = bool(edit.added) and all(edit.now.needs(key, guard.id) for key in edit.added)
    for key in edit.old:
        if not edit.was.needs(key, guard.id):
            continue
        if key not in edit.new and not replaced_behind:
            yield GuardedChange(guard.id, f"takes '{key}' from behind {_name(guard)}, which would bypass it")
        if key in edit.new and not edit.now.needs(key, guard.id):
            yield GuardedChange(key, f"lets '{key}' bypass {_name(guard)}")
    for key, original in edit.duplicates.items():
        if edit.was.needs(original, guard.id) and not edit.now.needs(key, guard.id):
            yield GuardedChange(key, f"lets '{key}' do the work of '{original}' and bypass {_name(guard)}")


def _dropped_prerequisites(edit: _Edit, guard: NodeSpec) -> Iterator[GuardedChange]:
    replacements = {edit.new[key].kind for key in edit.added if edit.now.needs(guard.id, key)}
    for key, node in edit.old.items():
        if not edit.was.needs(guard.id, key):
            continue
        if key not in edit.new:
            kinds = replacements
        else:
            kinds = {edit.new[key].kind} if edit.now.needs(guard.id, key) else set()
        # Anything can stand in for a task, which is only asserted. What is observed must stay so.
        if not (kinds if node.rules.done_by_holder else node.kind in kinds):
            yield GuardedChange(guard.id, f"lets {_name(guard)} go ahead without the {node.kind} '{key}'")
