"""Checks one anchor against one tree."""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

from stoat_client.anchors import origins
from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.markers import Marker, arrival
from stoat_client.anchors.neighbours import Neighbours, find_rename
from stoat_client.anchors.origins import Anchor, Witness
from stoat_client.anchors.rivals import find_rivals
from stoat_client.anchors.state import AnchorRecord, Finding
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import AnchorResult, Source, State, Target, judge, quoted_moves
from stoat_common.anchors.conditions import BROKEN, CHANGED_AROUND, NO_FILE, Claim, Condition
from stoat_common.anchors.states import DRIFTED, INTACT

# What git stores in place of a file that Git LFS or git-crypt manages.
_PLACEHOLDER_PREFIXES = (b"version https://git-lfs.github.com/spec/", b"\0GITCRYPT\0")
_OLD_SPELLINGS = re.compile(rb"\b(Optional|Union|List|Dict|Set|FrozenSet|Tuple|Type)\[")


class Outcome(NamedTuple):
    state: State
    reason: str = ""
    unreached: str = ""  # why drifted code is not known ever to have been in this tree
    moved_to: Target | None = None
    changed_uses: tuple[str, ...] = ()
    condition: Condition | None = None
    depends_on: tuple[str, ...] = ()  # paths

    @classmethod
    def of(cls, result: AnchorResult) -> "Outcome":
        reason = CHANGED_AROUND if result.changed_around else result.reason or ""
        return cls(result.state, reason, "", result.moved_to, result.changed_uses)

    def report(self) -> Finding:
        """As the server takes it: names, and no content."""
        fields = {
            "state": self.state,
            "reason": self.reason,
            "unreached": self.unreached,
            "moved_to": self.moved_to and str(Claim(self.moved_to, self.condition)),
            "changed_uses": [*self.changed_uses],
        }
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
        return _check_claim(Anchor.of(record), tree, witness)
    except FileUnavailable as problem:
        return Outcome("unverified", problem.reason)
    except origins.MALFORMED:
        return Outcome("unverified", "unreadable")  # one bad baseline must not stop every teammate's sync


def _check_claim(anchor: Anchor, tree: Tree, witness: Witness | None) -> Outcome:
    """The anchor's own place and then, if that is intact, each use that it follows."""
    baseline = anchor.baseline
    own = _check(anchor, tree, witness)._replace(condition=baseline.condition, depends_on=(baseline.path,))
    if own.state not in INTACT:
        return own._replace(reason=BROKEN) if baseline.condition and own.state == "changed" else own
    if baseline.condition == NO_FILE:
        return _check_no_folder(anchor, tree, witness, own)
    uses = {used.baseline.target: _check(used, tree, witness) for used in anchor.followed()}
    places = [*uses, *(use.moved_to for use in uses.values() if use.moved_to)]
    rivals, searched = find_rivals(anchor, tree, own.moved_to or baseline.target)
    own = own._replace(depends_on=(baseline.path, *(place.path for place in places), *sorted(searched)))
    drifted = {use.moved_to or place: use for place, use in uses.items() if use.state in DRIFTED}
    drifted = drifted or {rival: Outcome("changed") for rival in rivals if rival not in places}
    if drifted:
        home = (own.moved_to or baseline.target).path
        names = tuple(place.selector if place.path == home else str(place) for place in drifted)
        unreached = min(use.unreached for use in drifted.values())
        return own._replace(state="changed", reason="", unreached=unreached, changed_uses=names)
    unverified = next((use for use in uses.values() if use.state == "unverified"), None)
    return own._replace(state="unverified", reason=unverified.reason) if unverified else own


def _check_no_folder(anchor: Anchor, tree: Tree, witness: Witness | None, no_file: Outcome) -> Outcome:
    folder = f"{anchor.baseline.path}/"
    outcome = no_file._replace(depends_on=(*no_file.depends_on, folder))
    if not tree.stamp(folder):
        return outcome
    has_arrived = anchor.committed and tree.history.is_ancestor(anchor.commit, tree.commit)
    unreached = "" if has_arrived else origins.why_unreached(anchor, tree, witness, None)
    return outcome._replace(state="changed", reason=BROKEN, unreached=unreached)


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
    if source and result.state == "changed" and _only_types_were_respelt(anchor, tree, source, origin):
        return Outcome("valid")
    edited_in_place = result.state == "changed" and (baseline.landmarks or not result.moved_to)
    outcome = Outcome.of(result) if edited_in_place else _search_other_files(anchor, tree, source, origin)
    if outcome.state in DRIFTED and quoted_moves.can_follow(baseline):
        outcome = _follow_quotation(anchor, tree, origin, outcome) or outcome
    if outcome.state in DRIFTED and not origin:
        return outcome._replace(unreached=origins.why_unreached(anchor, tree, witness, outcome.moved_to))
    return outcome


def _follow_quotation(anchor: Anchor, tree: Tree, origin: str, drifted: Outcome) -> Outcome | None:
    baseline = anchor.baseline
    path, name = drifted.moved_to or (baseline.path, baseline.name)
    now = tree.read(path)
    old = origins.old_source(anchor, tree.history, origin)
    if not old:
        return None
    place = None
    if now and (
        holder := quoted_moves.new_holder(baseline, old, now, name if drifted.state == "changed" else None)
    ):
        place = Target(path, holder.name)
    elif drifted.state == "missing" and origin and (words := quoted_moves.quoted_words(baseline)):
        files = Neighbours(tree, Target(baseline.path, words[0]), tree.changes_since(origin))
        found = quoted_moves.holder_elsewhere(baseline, old, files, partial(tree.history.read, origin))
        place = found.target if found else None
    return Outcome("moved", CHANGED_AROUND, moved_to=place) if place else None


def _only_types_were_respelt(anchor: Anchor, tree: Tree, source: Source, origin: str) -> bool:
    """A baseline from before blob ids also lacks the hash of newer spellings, so the old code is hashed."""
    baseline = anchor.baseline
    if baseline.blobs or not baseline.fingerprint.startswith("python") or baseline.condition:
        return False
    old = origins.old_source(anchor, tree.history, origin)
    was = judge(baseline, old) if old and _OLD_SPELLINGS.search(old.content) else None
    if not (old and was and was.part and was.state == "valid"):
        return False
    return judge(replace(baseline, fingerprint=old.part(was.part.name).fingerprint), source).state == "valid"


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
