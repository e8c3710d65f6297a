"""The places in other files that set a pin's version: a catalog, a workspace, a parent or a property."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from stoat_client.anchors.history import FileUnavailable
from stoat_client.anchors.neighbours import MAX_BYTES
from stoat_client.anchors.origins import is_inside
from stoat_client.anchors.trees import Tree
from stoat_client.fingerprints import Part, Source, Target, Unanchorable
from stoat_client.fingerprints.documents.pins import Elsewhere, Pin, WithPins, npm_overrides
from stoat_client.fingerprints.formats import format_of
from stoat_client.fingerprints.quotations import holds
from stoat_common.anchors.conditions import Condition

_PROPERTY = re.compile(r"\$[{(]([\w.-]+)")

Place = tuple[Source, Part]


@dataclass
class Versions:
    tree: Tree
    tried: set[str] = field(default_factory=set)  # the paths that were looked at, with or without a file

    def places(self, source: Source, part: Part, *, required: bool = False) -> list[Place]:
        """If `required`, refuses a pin whose version cannot be found: no upgrade would make it stale."""
        found = list(self._resolved(source, part, {source.path}, required))
        if posixpath.basename(source.path) == "package.json":
            leads = map(npm_overrides, dict.fromkeys(pin.package for pin in _pins(source, part)))
            found += filter(None, (self._nearest(source.path, lead, set()) for lead in leads))
        return found

    def _resolved(self, source: Source, part: Part, seen: set[str], required: bool) -> Iterator[Place]:
        pins = _pins(source, part)
        leads = dict.fromkeys(pin.elsewhere for pin in pins)
        found = [place for lead in leads if lead and (place := self._nearest(source.path, lead, seen))]
        if required and pins and all(leads) and not found and _is_package(source, part):
            advice = " or ".join(lead.advice for lead in leads if lead)
            raise Unanchorable(f"The version of {part.name} is not in {source.path}. Anchor it in {advice}.")
        for file, setter in found:
            yield file, setter
            # A module's own property overrides the one that its parent would use.
            overrides = map(source.outline.find, dict.fromkeys(_PROPERTY.findall(file.excerpt(setter))))
            yield from ((source, own) for own in overrides if own)
            yield from self._resolved(file, setter, seen | {file.path}, required)

    def _nearest(self, origin: str, lead: Elsewhere, seen: set[str]) -> Place | None:
        for folder in PurePosixPath(origin).parents:
            for name, selector in lead.places:
                path = posixpath.normpath(folder / name)
                self.tried.update(filter(is_inside, [path]))
                with suppress(FileUnavailable, Unanchorable):
                    file = self.tree.read(path, MAX_BYTES) if is_inside(path) and path not in seen else None
                    if file and (part := file.outline.find(selector)):
                        return file, part
        return None


def quoted_place(tree: Tree, source: Source, part: Part, condition: Condition | None) -> Place:
    """The part itself, unless what is quoted from a pin is only in a file that sets its version."""
    if not (condition and condition.verb == "contains"):
        return source, part
    places = [(source, part), *Versions(tree).places(source, part)]
    return next((place for place in places if holds(condition, *place)), places[0])


def is_about_version(condition: Condition | None) -> bool:
    """A quotation without a number, such as a feature's name, outlives an upgrade."""
    return not condition or condition.verb != "contains" or bool(re.search(r"\d", condition.text))


def is_key(target: Target) -> bool:
    """Or a pin."""
    format_ = format_of(target.path)
    return bool(target.selector and not target.lines and format_ and format_.parts == "keys")


def _pins(source: Source, part: Part) -> list[Pin]:
    outline = source.outline if is_key(Target(source.path, part.name)) else None
    return outline.pins_of(part) if isinstance(outline, WithPins) else []


def _is_package(source: Source, part: Part) -> bool:
    """And not a key, which may be anchored for another reason than its version."""
    return isinstance(source.outline, WithPins) and bool(source.outline.pins(part.name))
