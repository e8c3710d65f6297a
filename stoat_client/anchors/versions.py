"""The places in other files that set a pin's version: a catalog, a workspace, a parent or a property."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.neighbours import MAX_BYTES
from stoat_client.anchors.origins import is_inside
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import Part, Source, Target, Unanchorable
from stoat_client.fingerprints.documents.pins import Elsewhere, WithPins
from stoat_client.fingerprints.quotations import holds
from stoat_common.anchors.conditions import Condition

_PROPERTY = re.compile(r"\$[{(]([\w.-]+)")

Place = tuple[Source, Part]


def version_places(tree: Tree, source: Source, part: Part) -> list[Place]:
    """Refuses a pin whose version cannot be found, since it would stay valid through every upgrade."""
    return list(_resolved(tree, source, part, {source.path}, required=True))


def quoted_place(tree: Tree, source: Source, part: Part, condition: Condition | None) -> Place:
    """The part itself, unless what is quoted from a pin is only in a file that sets its version."""
    if not (condition and condition.verb == "contains"):
        return source, part
    places = [(source, part), *_resolved(tree, source, part, {source.path}, required=False)]
    return next((place for place in places if holds(condition, *place)), places[0])


def _resolved(tree: Tree, source: Source, part: Part, seen: set[str], required: bool) -> Iterator[Place]:
    if not part.name or Target(source.path, part.name).lines or not isinstance(source.outline, WithPins):
        return
    pins = source.outline.pins(part.name)
    leads = dict.fromkeys(pin.elsewhere for pin in pins or source.outline.pins_at_key(part))
    found = [place for lead in leads if lead and (place := _nearest(tree, source.path, lead, seen))]
    if required and pins and all(leads) and not found:
        advice = " or ".join(lead.advice for lead in leads if lead)
        raise Unanchorable(f"The version of {part.name} is not in {source.path}. Anchor it in {advice}.")
    for file, setter in found:
        yield file, setter
        # A module's own property overrides the one that its parent would use.
        overrides = map(source.outline.find, dict.fromkeys(_PROPERTY.findall(file.excerpt(setter))))
        yield from ((source, own) for own in overrides if own)
        yield from _resolved(tree, file, setter, seen | {file.path}, required)


def _nearest(tree: Tree, origin: str, lead: Elsewhere, seen: set[str]) -> Place | None:
    for folder in PurePosixPath(origin).parents:
        for name, selector in lead.places:
            path = posixpath.normpath(folder / name)
            with suppress(FileUnavailable, Unanchorable):
                file = tree.read(path, MAX_BYTES) if is_inside(path) and path not in seen else None
                if file and (part := file.outline.find(selector)):
                    return file, part
    return None
