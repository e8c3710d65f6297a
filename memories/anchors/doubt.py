"""A stale memory's doubt and its cause, from the evidence that a client reported."""

from collections.abc import Iterator, Sequence

from memories.anchors.schemas import ShownAnchor
from stoat_common.anchors.doubt import Doubt

_NAMED_CAUSES = 3


def doubt_of(anchors: Sequence[ShownAnchor]) -> tuple[Doubt | None, str | None]:
    """The doubt and, if it is high, why. There is none for a change that no client has weighed."""
    causes = [cause for anchor in anchors for cause in _causes(anchor)]
    if causes:
        more = [f"and {len(causes) - _NAMED_CAUSES} more"] if len(causes) > _NAMED_CAUSES else []
        return "high", "; ".join(causes[:_NAMED_CAUSES] + more)
    return ("low" if any(anchor.evidence for anchor in anchors) else None), None


def _causes(anchor: ShownAnchor) -> Iterator[str]:
    if anchor.state == "missing":
        yield f"{anchor.target} is missing"
    if anchor.is_broken:
        if not (anchor.evidence and anchor.evidence.nearly_holds):
            yield f"{anchor.target} no longer holds"
        return
    if not anchor.evidence:
        return
    if anchor.changed_uses:  # the evidence is then about those
        if anchor.evidence.value_changed or anchor.evidence.left or anchor.evidence.entered:
            yield from (f"`{name}`, which {anchor.target} uses, changed" for name in anchor.changed_uses)
        return
    if anchor.evidence.value_changed:
        yield f"the value of {anchor.target} changed"
    for verb, names in (("left", anchor.evidence.left), ("entered", anchor.evidence.entered)):
        if names:
            yield f"{', '.join(f'`{name}`' for name in names)} {verb} {anchor.target}"
