"""Anchors a new memory that was given no anchors to what its text names."""

from contextlib import suppress

from stoat_client.anchors.baselines import hash_anchors
from stoat_client.anchors.history import History
from stoat_client.anchors.naming import named_targets
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import Checkout

_MAX_TEXT = 33_000  # the server refuses more


def inferred_anchors(arguments: Json, checkout: Checkout | None) -> Json:
    """The arguments to add to record_memory's. A failure here only leaves the memory unanchored."""
    if not (checkout and checkout.repository) or arguments.get("repository") != checkout.repository:
        return {}
    # A team-wide memory that says package.json means every repository's.
    is_global = str(arguments.get("scope")).strip().lower() == "global"
    if is_global or arguments.keys() & {"anchors", "baselines"} or arguments.get("commit"):
        return {}
    text = f"{arguments.get('title', '')}\n{arguments.get('body', '')}"[:_MAX_TEXT]
    with suppress(StoatError), History(checkout.root) as history:
        if targets := named_targets(WorkingTree(history), text):
            hashed = hash_anchors(checkout, [str(target) for target in targets], text=text)
            return hashed | {"anchors_inferred": True}
    return {}


def announced(result: Json, anchors: list[str]) -> Json:
    """The reply to record_memory, saying what was inferred."""
    said = (
        f"Anchored to {', '.join(anchors)}, which its text names. "
        "If it does not depend on that, revise it with other anchors or none."
    )
    return result | {"anchored_to": anchors, "notice": " ".join(filter(None, [said, result.get("notice")]))}
