"""Checks one anchor against one tree."""

from typing import NamedTuple, cast

from stoat_client.anchors import origins
from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.markers import Marker, arrival
from stoat_client.anchors.neighbours import Neighbours, find_rename
from stoat_client.anchors.origins import Anchor, Witness
from stoat_client.anchors.state import AnchorRecord, Finding
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import AnchorResult, Source, State, Target, judge
from stoat_common.anchors.states import DRIFTED

# What git stores in place of a file that Git LFS or git-crypt manages.
_PLACEHOLDER_PREFIXES = (b"version https://git-lfs.github.com/spec/", b"\0GITCRYPT\0")


class Outcome(NamedTuple):
    state: State
    reason: str = ""
    unreached: str = ""  # why drifted code is not known ever to have been in this tree
    moved_to: Target | None = None
    changed_uses: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: AnchorResult) -> "Outcome":
        return cls(result.state, result.reason or "", "", result.moved_to, result.changed_uses)

    def report(self) -> Finding:
        """As the server takes it: names, and no content."""
        fields = self._asdict() | {"moved_to": str(self.moved_to or ""), "changed_uses": [*self.changed_uses]}
        return cast(Finding, {name: value for name, value in fields.items() if value})


def is_placeholder(source: Source) -> bool:
    return source.content.startswith(_PLACEHOLDER_PREFIXES)


def check_anchor(record: AnchorRecord, tree: Tree, witness: Witness | None = None) -> Outcome:
    if record["fingerprints"] is None:
        return Outcome("unverified", "no_baseline")
    try:
        if marker := Marker.of(record):
            state = arrival(marker, tree)
            return Outcome(state) if state else Outcome("changed", unreached="awaiting_merge")
        return _check(Anchor.of(record), tree, witness)
    except FileUnavailable as problem:
        return Outcome("unverified", problem.reason)
    except origins.MALFORMED:
        return Outcome("unverified", "unreadable")  # one bad baseline must not stop every teammate's sync


def _check(anchor: Anchor, tree: Tree, witness: Witness | None) -> Outcome:
    baseline = anchor.baseline
    source = tree.read(baseline.path)
    if source and source.fingerprint == baseline.file:
        return Outcome("valid")
    if source and is_placeholder(source):
        return Outcome("unverified", "filtered")
    result = judge(baseline, source)
    if result.state == "valid" or (result.state == "moved" and baseline.landmarks):
        return Outcome.of(result)
    origin = origins.origin(anchor, tree)
    edited_in_place = result.state == "changed" and (baseline.landmarks or not result.moved_to)
    outcome = Outcome.of(result) if edited_in_place else _search_other_files(anchor, tree, source, origin)
    if outcome.state in DRIFTED and not origin:
        return outcome._replace(unreached=origins.why_unreached(anchor, tree, witness, outcome.moved_to))
    return outcome


def _search_other_files(anchor: Anchor, tree: Tree, source: Source | None, origin: str) -> Outcome:
    """Judges again, with the old files and the ones that the code may have moved to."""
    baseline, history = anchor.baseline, tree.history
    base = origin or (anchor.commit if history.has(anchor.commit) else "")
    old = origins.old_source(anchor, history, origin)

    def before(path: str) -> Source | None:
        return old if path == baseline.path else history.read(base, path)

    changes = tree.changes_since(base) if base else dict.fromkeys(tree.paths(), False)
    renamed_to = find_rename(tree, baseline, old, changes) if old and source is None else None
    twins = {twin.path: False for twin in baseline.twins if origins.is_inside(twin.path)}
    candidates = Neighbours(tree, baseline.target, twins | changes)
    result = judge(baseline, source, candidates, renamed_to=renamed_to, before=before if base else None)
    if result.state == "missing" and candidates.withheld:
        return Outcome("unverified", candidates.withheld)
    return Outcome.of(result)
