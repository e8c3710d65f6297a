"""Weighs a change to anchored code against what its memory says. The server turns the result into `doubt`."""

from collections.abc import Iterable

from stoat_client.anchors.diffs import current_part, old_part
from stoat_client.anchors.mentions import Mentions, without_repeats
from stoat_client.anchors.state import AnchorRecord, Evidence, Finding, TreeFindings
from stoat_client.anchors.trees import Tree
from stoat_client.connection import Json
from stoat_client.fingerprints.formats import format_of
from stoat_common.anchors.conditions import parse_anchor
from stoat_common.anchors.doubt import MAX_NAME_LENGTH, MAX_NAMES

_MAX_COMPARED_CHARACTERS = 1_000_000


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
    evidence = Evidence(version=memory["version"])
    target, condition = parse_anchor(record["target"])
    file_format = format_of(target.path)
    if target.selector and not target.lines and file_format and file_format.parts == "keys" and not condition:
        evidence["value_changed"] = True
    shown = {"target": record["target"], "moved_to": None, **finding}
    old, new = old_part(record, tree), current_part(shown, tree)
    if not (old and new) or old[0].is_binary or new[0].is_binary:
        return evidence
    texts = [source.excerpt(part) for source, part in (old, new)]
    if max(map(len, texts)) <= _MAX_COMPARED_CHARACTERS:
        mentions = Mentions(f"{memory['title']}\n{memory['body']}")
        before, after = (mentions.found_in(text, target.path) for text in texts)
        evidence["left"], evidence["entered"] = _listed(before - after), _listed(after - before)
    return evidence


def _listed(names: set[str]) -> list[str]:
    return [name[:MAX_NAME_LENGTH] for name in sorted(without_repeats(names))[:MAX_NAMES]]
