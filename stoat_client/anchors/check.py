"""What became of one anchor in one tree."""

from typing import Any, NamedTuple

from stoat_client.anchors import origins
from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.neighbours import Neighbours, successor
from stoat_client.anchors.origins import Anchor, Witness
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import AnchorResult, Source, State, Target, judge
from stoat_common.anchors.states import DRIFTED

# What git stores in place of a file that Git LFS or git-crypt manages.
_STAND_INS = (b"version https://git-lfs.github.com/spec/", b"\0GITCRYPT\0")


class Outcome(NamedTuple):
    state: State
    reason: str = ""
    unreached: str = ""  # why drifted code is not known ever to have been in this tree
    moved_to: Target | None = None
    changed_uses: tuple[str, ...] = ()

    @classmethod
    def of(cls, finding: AnchorResult) -> "Outcome":
        return cls(finding.state, finding.reason or "", "", finding.moved_to, finding.changed_uses)

    def report(self) -> dict[str, Any]:
        """As the server takes it: names, and no content."""
        fields = self._asdict() | {"moved_to": str(self.moved_to or ""), "changed_uses": [*self.changed_uses]}
        return {name: value for name, value in fields.items() if value}


def examine(sent: dict[str, Any], tree: Tree, witness: Witness | None = None) -> Outcome:
    if sent["fingerprints"] is None:
        return Outcome("unverified", "no_baseline")
    try:
        return _examine(Anchor.of(sent), tree, witness)
    except FileUnavailable as problem:
        return Outcome("unverified", problem.reason)
    except origins.MALFORMED:
        return Outcome("unverified", "unreadable")  # one bad baseline must not stop every teammate's sync


def _examine(anchor: Anchor, tree: Tree, witness: Witness | None) -> Outcome:
    baseline = anchor.baseline
    source = tree.read(baseline.path)
    if source and source.fingerprint == baseline.file:
        return Outcome("valid")
    if source and source.content.startswith(_STAND_INS):
        return Outcome("unverified", "filtered")
    finding = judge(baseline, source)
    if finding.state == "valid" or (finding.state == "moved" and baseline.landmarks):
        return Outcome.of(finding)
    origin = origins.origin(anchor, tree)
    edited_in_place = finding.state == "changed" and (baseline.landmarks or not finding.moved_to)
    outcome = Outcome.of(finding) if edited_in_place else _search(anchor, tree, source, origin)
    if outcome.state in DRIFTED and not origin:
        return outcome._replace(unreached=origins.why_unreached(anchor, tree, witness, outcome.moved_to))
    return outcome


def _search(anchor: Anchor, tree: Tree, source: Source | None, origin: str) -> Outcome:
    """Judges again, with the old files and the ones that the code may have moved to."""
    baseline, history = anchor.baseline, tree.history
    base = origin or (anchor.commit if history.has(anchor.commit) else "")
    old = origins.old_source(anchor, history, origin)

    def before(path: str) -> Source | None:
        return old if path == baseline.path else history.read(base, path)

    changes = tree.changes_since(base) if base else dict.fromkeys(tree.paths(), False)
    renamed_to = successor(tree, baseline, old, changes) if old and source is None else None
    twins = {twin.path: False for twin in baseline.twins if origins.is_inside(twin.path)}
    candidates = Neighbours(tree, baseline.target, twins | changes)
    finding = judge(baseline, source, candidates, renamed_to=renamed_to, before=before if base else None)
    if finding.state == "missing" and candidates.withheld:
        return Outcome("unverified", candidates.withheld)
    return Outcome.of(finding)
