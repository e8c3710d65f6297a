"""Weighs a change to anchored code against what its memory says. The server turns the result into `doubt`."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from stoat_client.anchors.diffs import changed_use, current_part, old_part
from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.mentions import Mentions, without_repeats
from stoat_client.anchors.neighbours import Neighbours
from stoat_client.anchors.origins import Anchor, origin
from stoat_client.anchors.state import AnchorRecord, Evidence, Finding, TreeFindings
from stoat_client.anchors.trees import Tree
from stoat_client.anchors.versions import is_key
from stoat_client.connection import Json
from stoat_client.fingerprints import Part, Source, Target, Unanchorable, quotations, quoted_moves
from stoat_client.fingerprints.formats import has_symbols
from stoat_common.anchors.conditions import BROKEN, parse_anchor
from stoat_common.anchors.doubt import MAX_NAME_LENGTH, MAX_NAMES

_MAX_COMPARED_BYTES = 1_000_000
_TOKEN = re.compile(r"\w+|\S")
_ASSIGNED_LITERAL = re.compile(r"""[^=]*=\s*(-?\d[\w.]*|"[^"]*"|'[^']*'|(?i:true|false))[;,]?""")


def unweighed(cached: TreeFindings, anchors: dict[str, AnchorRecord]) -> list[str]:
    """The anchors that have changed in a tree, and have yet to be weighed."""
    findings = ((anchor_id, entry["finding"]) for anchor_id, entry in cached["entries"].items())
    changed = [key for key, found in findings if found["state"] == "changed" and "evidence" not in found]
    return [key for key in changed if not (_is_marker(anchors[key]) or anchors[key].get("provisional"))]


def reworded_by(anchor_id: str, anchors: dict[str, AnchorRecord]) -> list[str]:
    """A marker's finding decides whether a pending wording holds, and so bears on its memory's anchors."""
    record = anchors[anchor_id]
    if not _is_marker(record):
        return []
    return [key for key, other in anchors.items() if other["slug"] == record["slug"]]


def _is_marker(record: AnchorRecord) -> bool:
    return "marker" in (record["fingerprints"] or {})


def weigh_again(cached: TreeFindings, anchor_ids: Iterable[str]) -> None:
    """For anchors that the server asks about again, as it does once their memory has changed."""
    for anchor_id in anchor_ids:
        if entry := cached["entries"].get(anchor_id):
            entry["finding"].pop("evidence", None)


def weigh(record: AnchorRecord, finding: Finding, tree: Tree, memory: Json) -> Evidence:
    """It names only what the memory itself says, so no source leaves this machine."""
    shown = {"target": record["target"], "moved_to": None, **finding}
    uses = [changed_use(name, shown, record) for name in finding.get("changed_uses", [])]
    mentions = Mentions(f"{memory['title']}\n{memory['body']}")
    evidence = Evidence(version=memory["version"])
    left: set[str] = set()
    entered: set[str] = set()
    for place, anchor in uses or [(shown, record)]:
        old, new = old_part(anchor, tree), current_part(place, tree)
        if _is_a_value(place["target"]) or (uses and not (old and new and _may_have_only_grown(old, new))):
            evidence["value_changed"] = True
        if old and new and _can_compare(*old) and _can_compare(*new):
            if (value := _literal(*old)) and value != _literal(*new):
                evidence["value_changed"] = True
            before, after = _found(mentions, *old), _found(mentions, *new)
            left |= _not_in_uses(before - after, mentions, *new)
            entered |= after - before
    if finding.get("reason") == BROKEN and (
        _nearly_holds(shown, record, tree, mentions) or _went_to_another_file(shown, Anchor.of(record), tree)
    ):
        evidence["nearly_holds"] = True
    evidence["left"], evidence["entered"] = _listed(left), _listed(entered)
    return evidence


def _is_a_value(anchor: str) -> bool:
    """Whether it is a key or a pin."""
    target, condition = parse_anchor(anchor)
    return is_key(target) and not condition


def _nearly_holds(shown: Json, record: AnchorRecord, tree: Tree, mentions: Mentions) -> bool:
    condition, now = parse_anchor(shown["target"]).condition, current_part(shown, tree)
    if not (condition and condition.verb == "contains" and now and _can_compare(*now)):
        return False
    with suppress(Unanchorable):
        return quotations.nearly_holds(
            condition.text,
            *now,
            kept=lambda name: bool(mentions.found_in(name, "")),
            outside=Anchor.of(record).baseline.outside,
        )
    return False


def _went_to_another_file(shown: Json, anchor: Anchor, tree: Tree) -> bool:
    """Code that is split up takes its quotations along, and what was said of it mostly stays true."""
    baseline, now = anchor.baseline, current_part(shown, tree)
    words = quoted_moves.quoted_words(baseline)
    if not (words and quoted_moves.can_follow(baseline) and now and _can_compare(*now)):
        return False
    has_another_value = _literal(*now) and not shown["moved_to"]
    if has_another_value or words[0] in _TOKEN.findall(now[0].excerpt(now[1])):  # edited where it stood
        return False
    with suppress(FileUnavailable):
        if commit := origin(anchor, tree):
            files = Neighbours(tree, Target(baseline.path, words[0]), tree.changes_since(commit))
            return quoted_moves.has_spread(baseline, files, partial(tree.history.read, commit))
    return False


def _may_have_only_grown(old: tuple[Source, Part], new: tuple[Source, Part]) -> bool:
    """Not so for a constant of one line, or a function that only returns one, that has lost a token."""
    was, now = ("".join(source.outline.value_of(part.name)).strip() for source, part in (old, new))
    return "\n" in was or Counter(_TOKEN.findall(was)) <= Counter(_TOKEN.findall(now))


def _literal(source: Source, part: Part) -> str:
    """The number, string or truth value that a constant is set to, if the part is such a constant."""
    values = source.outline.value_of(part.name) if _is_symbol(source, part) else []
    assigned = _ASSIGNED_LITERAL.fullmatch(values[0].strip()) if values else None
    return assigned[1].replace("'", '"') if assigned else ""


def _is_symbol(source: Source, part: Part) -> bool:
    return bool(part.name) and has_symbols(source.path) and not Target(source.path, part.name).lines


def _can_compare(source: Source, part: Part) -> bool:
    sizes = (len(source.lines.view(*span)) for span in part.spans)
    return not source.is_binary and sum(sizes) <= _MAX_COMPARED_BYTES


def _found(mentions: Mentions, source: Source, part: Part) -> set[str]:
    return mentions.found_in(source.excerpt(part), source.path, strictly=True)


def _not_in_uses(names: set[str], mentions: Mentions, source: Source, part: Part) -> set[str]:
    """What went into a helper or a constant has not left."""
    if not (names and _is_symbol(source, part)):
        return names
    return names.difference(*(_found(mentions, source, used) for used in source.outline.uses(part.name)))


def _listed(names: set[str]) -> list[str]:
    return [name[:MAX_NAME_LENGTH] for name in sorted(without_repeats(names))[:MAX_NAMES]]
